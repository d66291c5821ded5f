"""Captures of several bands: their names, their grouping, and the cube formats."""
