"""Compiles the few loops that no library has."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def compiled(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """With Numba, on the first call. The machine code is kept for later runs wherever it can be written."""
    try:
        kernel = numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:  # A read-only install, and no home folder either.
        kernel = numba.njit(nogil=True)(function)
    return cast(Callable[Parameters, Result], kernel)
