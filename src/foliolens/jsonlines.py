"""Results as JSON."""

from typing import Any

import msgspec


def _plain(value: Any) -> Any:
    """NumPy values and paths, which JSON has no type for."""
    return value.tolist() if hasattr(value, "tolist") else value.__fspath__()


_ENCODER = msgspec.json.Encoder(enc_hook=_plain)


def to_json(value: object) -> bytes:
    """One line of UTF-8 JSON, without the newline, for a result or any other dataclass of ours."""
    return _ENCODER.encode(value)
