"""The operator suite. Sizes are those of distilgpt2 over 128 or 512 tokens, ResNet-50 and MobileNetV2."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

TYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
HIDDEN = [512, 768]
WIDE = [512, 3072]
HEADS = [1, 12, 256, 64]


@dataclass
class Case:
    name: str
    work: Callable[..., object]
    shapes: list[list[int]]
    dtype: torch.dtype = torch.float32


def in_types(name: str, work: Callable[..., object], shapes: list[list[int]], types: str) -> list[Case]:
    return [Case(f"{name}, {type_name}", work, shapes, TYPES[type_name]) for type_name in types.split()]


def convolution_gradients(grad: Tensor, x: Tensor, weight: Tensor) -> object:
    groups = x.shape[1] // weight.shape[1]
    ones, wanted = [1, 1], [True, True, False]
    return torch.ops.aten.convolution_backward(grad, x, weight, None, ones, ones, ones, False, [0, 0], groups, wanted)


def layer_norm_gradients(grad: Tensor, x: Tensor, statistic: Tensor, weight: Tensor) -> object:
    shape, wanted = weight.shape, [True] * 3
    return torch.ops.aten.native_layer_norm_backward(grad, x, shape, statistic, statistic, weight, weight, wanted)


ALL = "fp32 fp16 bf16"
CASES = [
    *in_types("product, Linear", F.linear, [[128, 768], [3072, 768], [3072]], ALL),
    Case("product, Conv1D", torch.addmm, [[768], [128, 3072], [3072, 768]]),
    Case("product, weight gradient", lambda grad, x: grad.T @ x, [[128, 3072], [128, 768]]),
    Case("product, batched", lambda q, k: q @ k.mT, [[48, 64, 64], [48, 64, 64]]),
    Case("product, 8 rows", F.linear, [[8, 768], [3072, 768]]),
    *in_types("one row, Linear", F.linear, [[1, 768], [3072, 768], [3072]], ALL),
    *in_types("one row, Conv1D", torch.addmm, [[3072], [1, 768], [768, 3072]], ALL),
    Case("convolution 3x3", partial(F.conv2d, padding=1), [[4, 128, 28, 28], [128, 128, 3, 3]]),
    Case("convolution 7x7, stride 2", partial(F.conv2d, stride=2, padding=3), [[1, 3, 224, 224], [64, 3, 7, 7]]),
    Case("convolution 1x1", F.conv2d, [[4, 256, 56, 56], [64, 256, 1, 1]]),
    Case("convolution 3x3, backward", convolution_gradients, [[4, 128, 28, 28], [4, 128, 28, 28], [128, 128, 3, 3]]),
    Case("depthwise 3x3", partial(F.conv2d, padding=1, groups=144), [[4, 144, 56, 56], [144, 1, 3, 3]]),
    Case("depthwise 3x3, backward", convolution_gradients, [[4, 192, 28, 28], [4, 192, 28, 28], [192, 1, 3, 3]]),
    *in_types("attention", partial(F.scaled_dot_product_attention, is_causal=True), [HEADS] * 3, "fp32 bf16"),
    Case("attention, long prompt", partial(F.scaled_dot_product_attention, is_causal=True), [[1, 2, 2048, 128]] * 3),
    *in_types(
        "attention, one token", F.scaled_dot_product_attention, [[4, 8, 1, 128], *[[4, 8, 1024, 128]] * 2], "fp32 bf16"
    ),
    *in_types("add", torch.add, [WIDE, WIDE], "fp32 bf16"),
    Case("multiply by a row", torch.mul, [WIDE, WIDE[1:]]),
    *in_types("gelu", F.gelu, [WIDE], "fp32 bf16"),
    Case("silu", F.silu, [WIDE]),
    Case("add in place", Tensor.add_, [WIDE, WIDE]),
    Case("multiply by a column", torch.mul, [WIDE, [WIDE[0], 1]]),
    Case("add a transpose", lambda x, y: x + y.T, [WIDE, WIDE[::-1]]),
    Case("masked fill", lambda x, y: x.masked_fill(y > 0, 0), [[12, 256, 256], [256, 256]]),
    *(Case(work.__name__, work, [WIDE]) for work in (torch.exp, torch.tanh, torch.sigmoid, torch.erf)),
    Case("sum of rows", lambda x: x.sum(1), [WIDE]),
    Case("sum of columns", lambda x: x.sum(0), [WIDE]),
    Case("sum of all", torch.sum, [WIDE]),
    Case("max of rows", lambda x: x.amax(1), [WIDE]),
    Case("max of columns", lambda x: x.amax(0), [WIDE]),
    Case("max of rows, with indices", lambda x: x.max(1), [WIDE]),
    Case("argmax of columns", lambda x: x.argmax(0), [WIDE]),
    Case("mean of a middle axis", lambda x: x.mean(2), [[4, 12, 256, 64]]),
    Case("norm of rows", lambda x: x.norm(dim=1), [WIDE]),
    Case("variance of rows", lambda x: x.var(1), [WIDE]),
    Case("softmax", lambda x: x.softmax(-1), [[12, 256, 256]]),
    Case("layer norm", lambda x, w, b: F.layer_norm(x, HIDDEN[1:], w, b), [HIDDEN, HIDDEN[1:], HIDDEN[1:]]),
    Case("softmax, backward", lambda grad, y: torch._softmax_backward_data(grad, y, -1, y.dtype), [WIDE, WIDE]),
    Case("layer norm, backward", layer_norm_gradients, [HIDDEN, HIDDEN, [HIDDEN[0], 1], HIDDEN[1:]]),
    Case("fill", torch.ones_like, [WIDE]),
    Case("cat of halves", lambda x: torch.cat([x[..., 32:], x[..., :32]], -1), [[4, 12, 256, 64]]),
    Case("embedding", lambda table, x: F.embedding((x.abs() * 50).long(), table), [WIDE, WIDE[:1]]),
    Case("gather", lambda x, y: x.gather(1, (y.abs() * 50).long().expand(HIDDEN)), [WIDE, HIDDEN[1:]]),
    Case("cast fp32 to bf16", Tensor.bfloat16, [WIDE]),
    Case("cast fp16 to fp32", Tensor.float, [WIDE], torch.float16),
    Case("transpose", lambda x: x.T.contiguous(), [WIDE]),
    Case("transpose of heads", lambda x: x.transpose(1, 2).contiguous(), [[1, 512, 12, 64]]),
]
