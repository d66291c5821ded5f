"""What a user can set for the verse analysis. Runs store this, so it holds plain values only."""

from dataclasses import dataclass
from typing import Literal

SnippetClassifier = Literal["mlp", "tree"]
TextChoice = Literal["auto", "source", "none"]


@dataclass(frozen=True)
class VerseOptions:
    threshold: float | None = None
    """Lowest score to report; None for the model's own."""
    blur: int | None = None
    """Published method: side of the averaging grid, 3, 5 or 7. None for the model's own; 5 in training."""
    consolidation: bool | None = None
    """Published method: whether rows are filled solid. None for the model's own; on in training."""
    classifier: SnippetClassifier | None = None
    """Published method: multilayer perceptron or decision tree. None for the model's own; mlp in training."""
    text: TextChoice = "auto"
    """`auto` for the best text that can be had, `source` for the ALTO or PDF text alone, `none` for none."""
