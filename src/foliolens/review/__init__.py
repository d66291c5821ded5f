"""The local web app for looking at findings and correcting them."""
