"""Rebuilds the default material model: `python -m training.material`."""
