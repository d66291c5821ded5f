"""A run of verse as a bibliography: a table of poems, TEI, CSL-JSON and counts."""
