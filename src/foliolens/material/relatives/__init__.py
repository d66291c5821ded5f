"""Tells pieces of one manuscript by their hand, their line spacing and their surface."""
