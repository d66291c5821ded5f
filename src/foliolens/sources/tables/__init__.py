"""Lists of sources, and tables of labels."""
