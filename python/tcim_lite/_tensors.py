"""Tensors, their descriptions, and NumPy arrays in and out."""

from __future__ import annotations

import enum
from collections.abc import Iterable
from ctypes import c_int64
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _abi

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

# In the order of the vendor's numbers.
_TYPES = [np.dtype(name) for name in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float16", "float32")]


class DataFmt(enum.Enum):
    YUV420SP = 0
    YUV422SP = 1
    YUV444SP = 2
    ND = 5


def _type_number(dtype: DTypeLike) -> int:
    if np.dtype(dtype) not in _TYPES:
        raise TypeError(f"TCIM has no type {np.dtype(dtype)}; it has {', '.join(map(str, _TYPES))}")
    return _TYPES.index(np.dtype(dtype))


class TensorInfo:
    """A tensor's type, shape and layout. A module or a tensor gives one."""

    def __init__(self, handle: _abi.Handle) -> None:
        self._handle = _abi.expect(handle, _abi.Handle, "what a TensorInfo is made from")
        self._description = _abi.info_describe(handle)

    @property
    def shape(self) -> list[int]:
        return list(self._description.shape[: self._description.rank])

    @property
    def dtype(self) -> np.dtype[Any]:
        return _TYPES[int(self._description.data_type)]

    @property
    def format(self) -> DataFmt:
        return DataFmt(self._description.format)

    def ascontiguous(self) -> TensorInfo:
        return TensorInfo(_abi.info_as_contiguous(self._handle))

    def astype(self, dtype: DTypeLike) -> TensorInfo:
        return TensorInfo(_abi.info_as_type(self._handle, _type_number(dtype)))

    def __repr__(self) -> str:
        return _abi.info_text(self._handle)

    def _array_shape(self) -> list[int]:
        """An image is [n, rows, width], its UV rows after its Y rows."""
        if self.format is DataFmt.ND:
            return self.shape
        images, _, height, width = self.shape
        halves = {DataFmt.YUV420SP: 3, DataFmt.YUV422SP: 4, DataFmt.YUV444SP: 6}[self.format]
        return [images, height * halves // 2, width]


def dense_array(info: TensorInfo, array: NDArray[Any]) -> NDArray[Any]:
    """The elements of a tensor, from an array of any shape that has as many."""
    array = _abi.expect(array, np.ndarray, "the data")
    shape = info._array_shape()
    count = int(np.prod(shape))
    if array.size != count and array.size == np.prod(info.shape):
        # The vendor's tools pad each image to three bytes a pixel.
        array = array.reshape(shape[0], -1)[:, : count // shape[0]]
    if array.size != count:
        raise ValueError(f"the tensor has the shape {info.shape}, and the array has {list(array.shape)}")
    is_widened = array.dtype.kind == info.dtype.kind and np.can_cast(array.dtype, info.dtype)
    if not is_widened and (array.dtype.name, info.dtype.name) != ("int64", "int32"):
        raise TypeError(f"the tensor is {info.dtype}, and the array is {array.dtype}; convert it with astype")
    dense = np.ascontiguousarray(array, info.dtype)
    if not is_widened and not np.array_equal(dense.ravel(), array.ravel()):
        raise OverflowError("the tensor is int32, and the array has numbers that do not fit")
    return dense


def over(info: TensorInfo, array: NDArray[Any]) -> _abi.Handle:
    """A tensor in the memory of a dense array that holds it. The caller keeps the array alive."""
    return _abi.tensor_create_host(_abi.info_as_contiguous(info._handle), array.nbytes, array.ctypes.data)


class Tensor:
    """Host or device memory with a description."""

    def __init__(self, info: TensorInfo, data: NDArray[Any] | None = None) -> None:
        """A host tensor of zeros, or a contiguous one with a copy of `data`."""
        info = _abi.expect(info, TensorInfo, "info")
        if data is None:
            self._handle = _abi.tensor_create_host(info._handle, 0, None)
            self.set_zero()
        else:
            dense = dense_array(info, data)
            self._handle = _abi.tensor_clone(over(info, dense), True)

    @classmethod
    def _of(cls, handle: _abi.Handle) -> Tensor:
        tensor = cls.__new__(cls)
        tensor._handle = handle
        return tensor

    @property
    def info(self) -> TensorInfo:
        return TensorInfo(_abi.tensor_get_info(self._handle))

    def numpy(self) -> NDArray[Any]:
        """A copy of the stored elements."""
        info = self.info
        array = np.zeros(info._array_shape(), info.dtype)
        _abi.tensor_copy_to(self._handle, over(info, array))
        return array

    def to_host(self, to_contiguous: bool = False) -> Tensor:
        return Tensor._of(_abi.tensor_to_host(self._handle, bool(to_contiguous)))

    def astype(self, dtype: DTypeLike) -> Tensor:
        """A host tensor of another type. Floats are the real values of quantised integers."""
        number = _type_number(dtype)
        host = self.to_host(True)
        if _TYPES[number] == host.info.dtype:
            return host.clone()
        return Tensor._of(_abi.tensor_as_type(host._handle, number, True))

    cast = astype

    def cast_to(self, dst: Tensor) -> None:
        _abi.tensor_cast_to(self._handle, _abi.expect(dst, Tensor, "dst")._handle)

    def copy_to(self, dst: Tensor) -> None:
        _abi.tensor_copy_to(self._handle, _abi.expect(dst, Tensor, "dst")._handle)

    def clone(self) -> Tensor:
        return Tensor._of(_abi.tensor_clone(self._handle, True))

    def select_roi(self, start: Iterable[int], shape: Iterable[int]) -> Tensor:
        """A view of the same memory."""
        box = (*_abi.numbers(start, c_int64), *_abi.numbers(shape, c_int64))
        return Tensor._of(_abi.tensor_select_roi(self._handle, *box))

    def set_zero(self) -> None:
        _abi.tensor_set_zero(self._handle)
