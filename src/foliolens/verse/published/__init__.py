"""The method of Lorang, Soh, Datla and Kulwicki (2015), a function to each of its steps."""
