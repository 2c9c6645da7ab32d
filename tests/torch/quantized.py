"""Makes the arguments of quantized products, in plain PyTorch."""

import torch
import torch_npu

HALVES = [torch.float16, torch.bfloat16]
NZ, NZ_16_WIDE = 29, 50


def codes(draw, *shape, bits=8):
    return draw.values(shape, torch.int8, -(2 ** (bits - 1)), 2 ** (bits - 1))


def pack_int4(values):
    """Eight to an int32, from the low bits up."""
    return (values[..., ::2] & 15 | values[..., 1::2] << 4).contiguous().view(torch.int32)


def unpack_int4(words):
    pairs = words.cpu().view(torch.int8)
    return torch.stack([pairs << 4 >> 4, pairs >> 4], -1).flatten(-2)


def pack_scale(scale):
    return scale.view(torch.int32).long()


def truncated(scale):
    """What the matrix unit keeps of a packed scale."""
    return (scale.view(torch.int32) & ~0x1FFF).view(torch.float32)


def in_tiles(tensor):
    """Without this setting, torch_npu leaves every tensor in ND."""
    torch.npu.config.allow_internal_format = True
    try:
        tiled = torch_npu.npu_format_cast(tensor.npu(), NZ)
    finally:
        torch.npu.config.allow_internal_format = False
    assert torch_npu.get_npu_format(tiled) in (NZ, NZ_16_WIDE)
    return tiled


def as_weight(values, transposed=False, tiled=False, bits=8):
    """On the device, stored by rows or by columns. vllm-ascend tiles the int4 of experts as bytes."""
    stored = values.mT.contiguous() if transposed else values
    if not tiled:
        weight = (pack_int4(stored) if bits == 4 else stored).npu()
    elif bits == 8:
        weight = in_tiles(stored)
    elif stored.dim() == 2:
        weight = torch_npu.npu_convert_weight_to_int4pack(in_tiles(stored.int()))
    else:
        weight = in_tiles(pack_int4(stored).view(torch.int8)).view(torch.int32)
    return weight.mT if transposed else weight


def assert_close(actual, expected, dtype):
    """One rounding to `dtype`, after sums in fp32."""
    assert actual.dtype == dtype
    tolerance = {"rtol": max(torch.finfo(dtype).eps, 1e-5), "atol": 1e-5 * expected.abs().max().item()}
    torch.testing.assert_close(actual.cpu().double(), expected.double(), **tolerance)
