"""Loading and running Houmo models. Each call does what the C++ method of that name does."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from ctypes import c_char_p, c_int, c_int64
from typing import TYPE_CHECKING, Any

import _npushim_c as c

from . import _abi
from ._abi import INPUT, OUTPUT, expect
from ._tensors import DataFmt, Tensor, TensorInfo, dense_array, over

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = [
    "DataFmt",
    "DevManager",
    "Module",
    "Option",
    "RunOption",
    "Stream",
    "Tensor",
    "TensorInfo",
    "WeightManager",
    "get_device_num",
    "get_version",
    "load",
]


def get_version() -> str:
    return _abi.get_version()


def get_device_num(backend_name: str = "") -> int:
    return _abi.get_device_num(c.text(backend_name)).value


class DevManager:
    """The devices that a model runs on."""

    def __init__(self, devices: int | Iterable[int] = 0, backend_name: str = "") -> None:
        self._ids = _abi.numbers(devices if isinstance(devices, Iterable) else [devices], c_int)
        self._backend = c.text(backend_name)
        _abi.check_devices(*self._ids, self._backend)


def _devices(device: int | DevManager) -> DevManager:
    return device if isinstance(device, DevManager) else DevManager([device])


class WeightManager:
    """Modules that are loaded through one manager share equal weights."""

    def __init__(self, device: int | DevManager = 0) -> None:
        self._devices = _devices(device)
        self._lock = threading.Lock()
        self._handle: _abi.Handle | None = None

    def _started(self) -> _abi.Handle:
        # It starts at the first load, since programs hand a manager to a process that they fork.
        with self._lock:
            self._handle = self._handle or _abi.weight_manager_create()
            return self._handle


class Option:
    """Where and how to load."""

    def __init__(self, device: int | DevManager | WeightManager = 0) -> None:
        self._weights = device if isinstance(device, WeightManager) else None
        self._devices = device._devices if isinstance(device, WeightManager) else _devices(device)
        self._dummies: list[bytes] = []

    def set_dummy_tensors(self, names: Iterable[str]) -> Option:
        """These tensors get no memory until some is bound."""
        if isinstance(names, (str, bytes)):
            raise TypeError("names must be a list of names, not one name")
        self._dummies = [c.text(name) for name in names]
        return self


class RunOption:
    def __init__(self, rounds: int = 1) -> None:
        self._rounds = _abi.signed(rounds, c_int64)


class Stream:
    """A queue of runs, which modules can share. Cores are not modelled, so there is nothing to yield."""

    def __init__(self, auto_yield: bool = True) -> None:
        self._handle = _abi.stream_create()

    def sync(self) -> None:
        _abi.stream_sync(self._handle)


class Module:
    """A loaded model. npushim runs what its manifest names."""

    def __init__(self, path: str | os.PathLike[str], option: Option | None = None) -> None:
        option = Option() if option is None else expect(option, Option, "option")
        devices = option._devices
        weights = option._weights._started().address if option._weights else None
        dummies = (c_char_p * len(option._dummies))(*option._dummies)
        options = _abi.LoadOptions(*devices._ids, devices._backend, weights, dummies, len(dummies))
        self._handle = _abi.module_load(_abi.ModelSource(c.text(path)), options)
        self._description = _abi.module_describe(self._handle)

    def get_num_inputs(self) -> int:
        return int(self._description.input_count)

    def get_num_outputs(self) -> int:
        return int(self._description.output_count)

    def get_core_num(self) -> int:
        return int(self._description.core_count)

    def get_custom_msg(self) -> str:
        return c.decoded(self._description.custom_message) or ""

    def get_input_name(self, index: int) -> str:
        return c.decoded(_abi.module_get_name(self._handle, INPUT, _abi.signed(index)).value) or ""

    def get_output_name(self, index: int) -> str:
        return c.decoded(_abi.module_get_name(self._handle, OUTPUT, _abi.signed(index)).value) or ""

    def get_input_info(self, name: str) -> TensorInfo:
        return TensorInfo(_abi.module_get_info(self._handle, INPUT, c.text(name)))

    def get_output_info(self, name: str) -> TensorInfo:
        return TensorInfo(_abi.module_get_info(self._handle, OUTPUT, c.text(name)))

    def set_input(self, name: str, data: NDArray[Any] | Tensor) -> None:
        """Copies an array or a host tensor before it returns, or binds a device tensor."""
        if isinstance(data, Tensor):
            _abi.module_set_input(self._handle, c.text(name), data._handle)
        else:
            info = self.get_input_info(name)
            dense = dense_array(info, data)
            _abi.module_set_input(self._handle, c.text(name), over(info, dense))

    def get_output(self, name: str, info: TensorInfo | None = None) -> Tensor:
        """A contiguous host copy, of the type of `info`. It does not wait: call `sync` first."""
        output = Tensor._of(_abi.module_get_output(self._handle, c.text(name)))
        if info is None:
            return output
        if expect(info, TensorInfo, "info").shape != output.info.shape:
            raise ValueError(f"output {name!r} has the shape {output.info.shape}, not {info.shape}")
        return output if info.dtype == output.info.dtype else output.astype(info.dtype)

    def get_dev_input(self, name: str) -> Tensor:
        """The module's own tensor, not a copy."""
        return Tensor._of(_abi.module_get_tensor(self._handle, INPUT, c.text(name)))

    get_input = get_dev_input

    def get_dev_output(self, name: str) -> Tensor:
        """The module's own tensor, not a copy."""
        return Tensor._of(_abi.module_get_tensor(self._handle, OUTPUT, c.text(name)))

    def set_dev_input(self, name: str, tensor: Tensor) -> None:
        _abi.module_bind(self._handle, INPUT, c.text(name), expect(tensor, Tensor, "tensor")._handle)

    def set_dev_output(self, name: str, tensor: Tensor) -> None:
        _abi.module_bind(self._handle, OUTPUT, c.text(name), expect(tensor, Tensor, "tensor")._handle)

    def run(self, sync: bool = False, option: RunOption | None = None) -> None:
        """Only queues the run, unless `sync`."""
        rounds = 1 if option is None else expect(option, RunOption, "option")._rounds
        _abi.module_run(self._handle, bool(_abi.signed(sync)), rounds, 0)

    def sync(self) -> None:
        _abi.module_sync(self._handle)

    def set_stream(self, stream: Stream) -> None:
        _abi.module_set_stream(self._handle, expect(stream, Stream, "stream")._handle)


def load(path: str | os.PathLike[str], option: Option | None = None) -> Module:
    return Module(path, option)
