"""Model files: an NPZ archive of arrays with JSON metadata. Nothing in one is ever executed as Python."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UsageError

FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 1 << 30
SHIPPED_FOLDER = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True)
class Model:
    analysis: str
    method: str
    metadata: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]
    """An ONNX graph is kept as its bytes, in a uint8 array."""

    @cached_property
    def model_id(self) -> str:
        """Such as `verse-default@1f3a9c`; any change to the content changes it."""
        digest = hashlib.sha256(json.dumps(self.metadata, sort_keys=True).encode())
        for name in sorted(self.arrays):
            digest.update(name.encode())
            digest.update(np.ascontiguousarray(self.arrays[name]).data)
        return f"{self.analysis}-{self.method}@{digest.hexdigest()[:10]}"


def save_model(model: Model, path: Path, *, compressed: bool = True) -> None:
    """A large network loads faster if it is not `compressed`, and takes little more room."""
    header = {
        "format": FORMAT_VERSION,
        "analysis": model.analysis,
        "method": model.method,
        "metadata": model.metadata,
    }
    members: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), **model.arrays}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        (np.savez_compressed if compressed else np.savez)(file, **members)
    partial.replace(path)


def load_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UsageError(f"{path} unpacks to more than the limit of 1 GiB for a model")
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
        if header["format"] > FORMAT_VERSION:
            raise UsageError(f"{path} was written by a newer foliolens; upgrade to use it")
        if header["format"] < FORMAT_VERSION:
            raise UsageError(f"{path} is from before the first release of foliolens; train it again")
        if not all(np.isfinite(array).all() for array in arrays.values() if array.dtype.kind in "fc"):
            raise UsageError(f"{path} is damaged: it holds numbers that are not finite")
        return Model(header["analysis"], header["method"], header["metadata"], arrays)
    except OSError as error:
        raise UsageError(f"cannot read the model {path}: {error.strerror}") from error
    except UsageError:
        raise
    except Exception as error:  # zipfile, zlib, NumPy and json each have their own.
        raise UsageError(f"{path} is damaged, or is not a model from `foliolens train`") from error


@cache
def shipped_model(name: str) -> Model:
    """One of the package's own models, such as `verse-default`."""
    return load_model(SHIPPED_FOLDER / f"{name}.npz")
