"""Stage 3: parts the inks, gives each its probabilities, and compares them."""
