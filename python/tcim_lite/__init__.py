"""Houmo's TCIM runtime for Python, over npushim's C ABI."""

from . import runtime

__all__ = ["runtime"]
