"""Python objects that wait in C, which holds only a number for each."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

_waiting: dict[int, Any] = {}
_tickets = itertools.count(1)


def required(function: Callable[..., object]) -> Callable[..., object]:
    if not callable(function):
        raise TypeError(f"a function is required, not {type(function).__name__}")
    return function


def lend(value: object, call: Callable[[int], int]) -> int:
    """Makes a C call with a ticket for `value`, which its callback redeems. Gives the call's status."""
    ticket, status = next(_tickets), -1
    _waiting[ticket] = value
    try:
        status = call(ticket)
    finally:
        if status != 0:
            _waiting.pop(ticket, None)
    return status


def redeem(ticket: int) -> Any:
    return _waiting.pop(ticket, None)
