"""The fitted mixtures as a model file."""

from collections.abc import Sequence

import numpy as np

from foliolens.errors import UsageError
from foliolens.ink.published.mixtures import Library, Mixtures
from foliolens.ink.published.thickest import LIGHTS
from foliolens.learning.models import Model


def library_model(library: Library, trained_on: Sequence[str] = ()) -> Model:
    names = {light: {"inks": list(one.inks), "layers": list(one.layers)} for light, one in library.items()}
    arrays = {
        str(light): np.stack([one.weights, one.means, one.deviations]) for light, one in library.items()
    }
    return Model("ink", "published", {"models": names, "trained_on": list(trained_on)}, arrays)


def library_of(model: Model) -> Library:
    library = {}
    for light in LIGHTS:
        if names := model.metadata["models"].get(light):
            parts = model.arrays[light]
            fits = parts.ndim == 3 and parts.shape[:2] == (3, len(names["inks"])) == (3, len(names["layers"]))
            if not fits or not np.isfinite(parts).all() or parts[2].min() <= 0:
                raise UsageError("the ink library is damaged; build it again with `foliolens train ink`")
            library[light] = Mixtures(tuple(names["inks"]), tuple(names["layers"]), *parts)
    return library
