"""How the vendors' Python modules reach the libraries of the SDK tree, and check what they pass to C."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from operator import index
from pathlib import Path
from typing import Any

# This file is in the tree's python/site-packages.
TREE = Path(__file__).resolve().parents[2]


class Library:
    """A library of this tree's lib64, whatever the loader's search path says."""

    def __init__(self, file: str) -> None:
        try:
            self._library = ctypes.CDLL(str(TREE / "lib64" / file))
        except OSError as error:
            raise ImportError(f"npushim cannot load its {file}: {error}") from None

    def function(self, name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
        """The C function with these ctypes types. Other Python threads run during a call."""
        function = self._library[name]
        function.restype = result
        function.argtypes = parameters
        return function


# ctypes would cut a number to size, and take text for an address. These raise TypeError, OverflowError or ValueError.


def integer(bits: int) -> Callable[[int], int]:
    """The check for an integer of that width. It takes either sign, as C does, so -1 is the largest size_t."""
    least, end = -(1 << (bits - 1)), 1 << bits

    def check(value: int) -> int:
        if least <= (number := index(value)) < end:
            return number
        raise OverflowError(f"{number} does not fit in {bits} bits")

    return check


int8, int16, int32, int64 = map(integer, (8, 16, 32, 64))


def real(value: float) -> float:
    return ctypes.c_double(value).value


def text(value: str | bytes | os.PathLike[str]) -> bytes:
    """A name or a path."""
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{value!r} has a null character")
    return encoded


def decoded(value: bytes | None) -> str | None:
    """The reverse of `text`, for a result that may be null."""
    return None if value is None else os.fsdecode(value)
