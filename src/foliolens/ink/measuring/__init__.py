"""Stage 2: finds the writing, and measures it against the support beside it."""
