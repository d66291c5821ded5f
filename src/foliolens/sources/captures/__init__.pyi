from .gathering import capture_from_bands, list_captures
from .opening import as_capture, open_capture

__all__ = ["as_capture", "capture_from_bands", "list_captures", "open_capture"]
