"""Rebuilds the network that finds ink: `python -m training.inkmask`."""
