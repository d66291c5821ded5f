"""Writing material, ink and poems from images of historical documents."""

import lazy_loader

from foliolens.release import VERSION

__version__ = VERSION
# The names are listed in __init__.pyi. Nothing heavy is imported until one is used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
