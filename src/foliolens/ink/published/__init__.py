"""Kokla, Psarrou and Konstantinou, "Probability analysis in art conservation" (VISAPP 2006)."""
