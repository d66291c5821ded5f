"""The recipe for the default verse model: `python -m training.verse --help`."""
