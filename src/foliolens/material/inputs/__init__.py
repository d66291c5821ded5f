"""Opens the files that the material analysis reads."""
