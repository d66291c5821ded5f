"""The Library of Congress: newspaper pages from its search, and other items from its JSON API."""
