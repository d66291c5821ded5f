"""What a user can set for the verse analysis. Runs store this, so it holds plain values only."""

from dataclasses import dataclass


@dataclass(frozen=True)
class VerseOptions:
    threshold: float | None = None
    """Lowest score to report; None for the model's own."""
