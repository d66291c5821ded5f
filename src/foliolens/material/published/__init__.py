"""The method of Reynolds, Dhali and Schomaker (2022), a function to each of its steps."""
