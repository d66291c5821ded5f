"""Each analysis joined to its input: reading a page, training and evaluating."""
