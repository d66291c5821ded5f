"""Reads the print of a poem from its picture: rows, then letters, then the parts of the poem."""
