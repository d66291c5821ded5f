"""Opens the files that the verse analysis reads."""
