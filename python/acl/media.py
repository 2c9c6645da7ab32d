"""DVPP: images, and on the vendor backend video too."""

from __future__ import annotations

import ctypes as _t
from collections import abc as _abc

import _npushim_c as _c

from . import _callbacks
from ._regular_media import *

_library = _c.Library("libacl_dvpp.so")
_CHANNEL_ID = 2
_FrameCallback = _t.CFUNCTYPE(None, _t.c_uint64, _t.c_uint64, _t.c_uint64)
# A channel may call one for as long as the process lives.
_frame_callbacks: list[object] = []


def _bind(name: str, count: int) -> _abc.Callable[..., int]:
    """A function whose parameters are all 64 bits wide."""
    return _library.function(name, _t.c_int32, *[_t.c_uint64] * count)


_encode = _bind("acldvppJpegEncodeAsync", 6)
_decode_frame, _encode_frame = _bind("aclvdecSendFrame", 5), _bind("aclvencSendFrame", 5)
_skip_frame = _bind("aclvdecSendSkippedFrame", 4)
_SETTING = _t.c_uint64, _t.c_int32, _t.c_size_t, _t.c_void_p
_set_setting = _library.function("acldvppSetChannelDescParam", _t.c_int32, *_SETTING)
_get_setting = _library.function("acldvppGetChannelDescParam", _t.c_int32, *_SETTING, _t.c_void_p)


def dvpp_jpeg_encode_async(
    channel: int, picture: int, data: int, size_address: int, config: int, stream: int, /
) -> int:
    """The 32 bits at `size_address` give the room at `data`, and the task replaces them with the file's length."""
    return _encode(*map(_c.int64, (channel, picture, data, size_address, config, stream)))


def dvpp_set_channel_desc_param(channel: int, setting: int, value: int, /) -> tuple[int, int]:
    return channel, _set_setting(_c.int64(channel), _c.int32(setting), 4, _t.byref(_t.c_uint32(_c.int32(value))))


def dvpp_get_channel_desc_param(channel: int, setting: int, /) -> tuple[int, int, int]:
    """The setting's size in bytes, its value, and the status."""
    value, length = _t.c_uint64() if setting == _CHANNEL_ID else _t.c_uint32(), _t.c_size_t()
    status = _get_setting(_c.int64(channel), _c.int32(setting), _t.sizeof(value), _t.byref(length), _t.byref(value))
    return length.value, value.value, status


def _batch(name: str, list_count: int, handle_count: int) -> _abc.Callable[..., tuple[int, int]]:
    """A call that takes so many lists with an item for each output, and then so many handles."""
    first = _t.c_uint64, _t.c_uint64, _t.c_void_p, _t.c_uint32, _t.c_uint64
    function = _library.function(name, _t.c_int32, *first, *[_t.c_void_p] * list_count, *[_t.c_uint64] * handle_count)

    def call(channel: int, inputs: int, roi_nums: list[int], outputs: int, /, *rest: object) -> tuple[int, int]:
        if len(rest) != list_count + handle_count:
            raise TypeError(f"{name} takes {4 + list_count + handle_count} arguments, not {4 + len(rest)}")
        counts = _c.array(_t.c_uint32, _c.int32, roi_nums)
        lists = [_c.array(_t.c_uint64, _c.int64, items) for items in rest[:list_count]]
        if any(len(items) < sum(counts) for items in lists):
            raise ValueError(f"roi_nums add up to {sum(counts)}, and a list has fewer items")
        handles = _c.array(_t.c_uint64, _c.int64, rest[list_count:])
        start = _c.int64(channel), _c.int64(inputs), counts, len(counts), _c.int64(outputs)
        return outputs, function(*start, *lists, *handles)

    return call


dvpp_vpc_batch_crop_async = _batch("acldvppVpcBatchCropAsync", 1, 1)
dvpp_vpc_batch_crop_resize_async = _batch("acldvppVpcBatchCropResizeAsync", 1, 2)
dvpp_vpc_batch_crop_and_paste_async = _batch("acldvppVpcBatchCropAndPasteAsync", 2, 1)
dvpp_vpc_batch_crop_resize_paste_async = _batch("acldvppVpcBatchCropResizePasteAsync", 2, 2)
dvpp_vpc_batch_crop_resize_make_border_async = _batch("acldvppVpcBatchCropResizeMakeBorderAsync", 2, 2)


def _callback_setter(name: str) -> _abc.Callable[[int, _abc.Callable[..., object]], int]:
    setter = _library.function(name, _t.c_int32, _t.c_uint64, _FrameCallback)

    def set_callback(channel: int, function: _abc.Callable[..., object], /) -> int:
        _callbacks.required(function)
        callback = _FrameCallback(lambda source, result, ticket: function(source, result, _callbacks.redeem(ticket)))
        _frame_callbacks.append(callback)
        return int(setter(_c.int64(channel), callback))

    return set_callback


vdec_set_channel_desc_callback = _callback_setter("aclvdecSetChannelDescCallback")
venc_set_channel_desc_callback = _callback_setter("aclvencSetChannelDescCallback")


def _send(function: _abc.Callable[..., int], handles: tuple[int, ...], user_data: object) -> int:
    return _callbacks.lend(user_data, lambda ticket: function(*map(_c.int64, handles), ticket))


def vdec_send_frame(channel: int, stream_desc: int, picture: int, config: int, user_data: object, /) -> int:
    return _send(_decode_frame, (channel, stream_desc, picture, config), user_data)


def vdec_send_skipped_frame(channel: int, stream_desc: int, config: int, user_data: object, /) -> int:
    return _send(_skip_frame, (channel, stream_desc, config), user_data)


def venc_send_frame(channel: int, picture: int, reserve: int, config: int, user_data: object, /) -> int:
    return _send(_encode_frame, (channel, picture, reserve, config), user_data)
