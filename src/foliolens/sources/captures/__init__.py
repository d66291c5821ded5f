"""Captures: finding them among files, and opening them. Only opening loads NumPy and the decoders."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
