"""Opens the files that the ink analysis reads."""
