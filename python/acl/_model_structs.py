"""The structures of acl_mdl.h, and the dictionaries that pyACL has in their place."""

from __future__ import annotations

import os
from ctypes import Array, Structure, c_char, c_float, c_int8, c_int32, c_int64, c_size_t, c_uint64
from typing import Any

import _npushim_c as c

MOST = 128


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class IODims(Structure):
    _fields_ = [("name", c_char * 128), ("dimCount", c_size_t), ("dims", c_int64 * MOST)]


class DimsRange(Structure):
    _fields_ = [("rangeCount", c_size_t), ("range", c_int64 * 2 * MOST)]


class Batch(Structure):
    _fields_ = [("batchCount", c_size_t), ("batch", c_uint64 * MOST)]


class HW(Structure):
    _fields_ = [("hwCount", c_size_t), ("hw", c_uint64 * 2 * MOST)]


class AippDims(Structure):
    _fields_ = [("srcDims", IODims), ("srcSize", c_size_t), ("aippOutdims", IODims), ("aippOutSize", c_size_t)]


class AippInfo(Structure):
    _fields_ = [
        *_fields(c_int32, "inputFormat srcImageSizeW srcImageSizeH"),
        ("cropSwitch", c_int8),
        *_fields(c_int32, "loadStartPosW loadStartPosH cropSizeW cropSizeH"),
        ("resizeSwitch", c_int8),
        *_fields(c_int32, "resizeOutputW resizeOutputH"),
        ("paddingSwitch", c_int8),
        *_fields(c_int32, "leftPaddingSize rightPaddingSize topPaddingSize bottomPaddingSize"),
        *_fields(c_int8, "cscSwitch rbuvSwapSwitch axSwapSwitch singleLineMode"),
        *[(f"matrixR{row}C{column}", c_int32) for row in range(3) for column in range(3)],
        *[(f"{side}Bias{index}", c_int32) for side in ("output", "input") for index in range(3)],
        *[(f"meanChn{index}", c_int32) for index in range(4)],
        *[(f"{name}Chn{index}", c_float) for name in ("min", "varReci") for index in range(4)],
        *_fields(c_int32, "srcFormat srcDatatype"),
        *_fields(c_size_t, "srcDimNum shapeCount"),
        ("outDims", AippDims * MOST),
        ("aippExtend", c_uint64),
    ]


def plain(value: Any) -> Any:
    """A structure as a dictionary. Each of these has its count just before its array."""
    if isinstance(value, Structure):
        fields: dict[str, Any] = {}
        previous = 0
        for name, *_ in value._fields_:
            field = getattr(value, name)
            fields[name] = previous = plain(field[:previous] if isinstance(field, Array) else field)
        return fields
    if isinstance(value, (Array, list)):
        return [plain(item) for item in value]
    return os.fsdecode(value) if isinstance(value, bytes) else value


def io_dims(fields: dict[str, Any]) -> IODims:
    if not isinstance(fields, dict):
        raise TypeError(f"a dict is required, not {type(fields).__name__}")
    count, dims = c.int64(fields["dimCount"]), c.array(c_int64, c.int64, fields["dims"])
    if not 0 <= count <= min(len(dims), MOST):
        raise ValueError(f"dimCount is {count}; dims has {len(dims)} items, and ACL takes at most {MOST}")
    return IODims(c.text(fields.get("name", "")), count, tuple(dims[:count]))
