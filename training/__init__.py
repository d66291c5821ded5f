"""Seeded recipes that rebuild every shipped weight file."""
