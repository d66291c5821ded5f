"""Tells reprints of one poem from poems that are only alike."""
