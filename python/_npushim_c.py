"""How the vendors' Python modules reach the libraries of the SDK tree, and check what they pass to C."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from importlib.machinery import PathFinder
from operator import index
from pathlib import Path
from typing import Any

# This file is in the tree's python/site-packages.
TREE = Path(__file__).resolve().parents[2]


def offer_engine() -> None:
    """Lets models run on this interpreter's onnxruntime, which need not be that of the python3 on PATH."""
    package = PathFinder.find_spec("onnxruntime")
    for folder in package.submodule_search_locations or [] if package else []:
        for library in Path(folder, "capi").glob("libonnxruntime.so*"):
            os.environ.setdefault("NPUSHIM_ONNXRUNTIME", str(library))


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


def array(kind: Any, check: Callable[[Any], object], items: object) -> ctypes.Array[Any]:
    """A list or a tuple, as an array of that ctypes type."""
    if not isinstance(items, (list, tuple)):
        raise TypeError(f"a list is required, not {type(items).__name__}")
    values: ctypes.Array[Any] = (kind * len(items))(*map(check, items))
    return values


def text(value: str | bytes | os.PathLike[str]) -> bytes:
    """A name or a path."""
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{value!r} has a null character")
    return encoded


def decoded(value: bytes | None) -> str | None:
    """The reverse of `text`, for a result that may be null."""
    return None if value is None else os.fsdecode(value)
