"""Adds to the default material model its two tests of the whole object: `python -m training.whole_object`."""
