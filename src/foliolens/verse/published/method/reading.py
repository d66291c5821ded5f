"""Reads pages with a fitted model."""

from foliolens.learning.models import Model, shipped_model
from foliolens.verse.inputs.reader import PoemReader
from foliolens.verse.options import VerseOptions
from foliolens.verse.published.detector import from_model

SHIPPED = "verse-published"


def load(model: Model | None, options: VerseOptions) -> PoemReader:
    model = model or shipped_model(SHIPPED)
    return PoemReader(model.model_id, from_model(model, options).analyse, options.text)
