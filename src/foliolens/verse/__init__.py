"""Poems on pages."""
