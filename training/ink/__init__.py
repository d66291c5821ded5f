"""Fits the shipped ink model to the simulator in `datasets.inks`."""
