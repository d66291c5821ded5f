"""Rebuilds the model that tells reprints from parodies and quotations: `python -m training.reprints`."""
