"""Rebuilds the network that finds fragments: `python -m training.fragments`."""
