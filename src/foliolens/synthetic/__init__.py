"""Synthetic documents, for the demo and the tests."""
