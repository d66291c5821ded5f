"""Results to and from JSON."""

from typing import Any

import msgspec

from foliolens.evidence.ink import InkEvidence
from foliolens.evidence.material import MaterialEvidence
from foliolens.evidence.verse import VerseEvidence
from foliolens.findings import AnalysisName, PageResult

EVIDENCE_TYPES: dict[AnalysisName, type[Any]] = {
    "verse": VerseEvidence,
    "material": MaterialEvidence,
    "ink": InkEvidence,
}
_DECODERS: dict[AnalysisName, msgspec.json.Decoder[Any]] = {
    "verse": msgspec.json.Decoder(PageResult[VerseEvidence]),
    "material": msgspec.json.Decoder(PageResult[MaterialEvidence]),
    "ink": msgspec.json.Decoder(PageResult[InkEvidence]),
}


def _plain(value: Any) -> Any:
    """NumPy values and paths, which JSON has no type for."""
    return value.tolist() if hasattr(value, "tolist") else value.__fspath__()


_ENCODER = msgspec.json.Encoder(enc_hook=_plain)


def to_json(value: object) -> bytes:
    """One line of UTF-8 JSON, without the newline, for a result or any other dataclass of ours."""
    return _ENCODER.encode(value)


def result_from_json(line: bytes | str, analysis: AnalysisName) -> PageResult[Any]:
    result: PageResult[Any] = _DECODERS[analysis].decode(line)
    return result
