"""Inks from visible and infrared bands."""
