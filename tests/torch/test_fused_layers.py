"""Fused normalizations and activations, against their formulas."""

import pytest
import torch
import torch.nn.functional as F
import torch_npu
from compare import FLOATS, check, operators, types
from formulas import rms_norm


@operators("AddRmsNorm")
@types(FLOATS)
def test_add_rms_norm(draw, dtype):
    shape = draw.shape(2, 3, largest=9)

    def formula(x, residual, gamma):
        total = (x + residual).to(dtype).double()
        return *rms_norm(total, gamma), total

    tensors = [draw.tensor(sizes, dtype) for sizes in [shape, shape, shape[-1:]]]
    check(torch_npu.npu_add_rms_norm, *tensors, reference=formula, wide=True)


@operators("GemmaRmsNorm")
@types(FLOATS)
def test_gemma_rms_norm(draw, dtype):
    shape = draw.shape(2, 3, largest=9)
    x, gamma = draw.tensor(shape, dtype), draw.tensor(shape[-1:], dtype)
    check(torch_npu.npu_gemma_rms_norm, x, gamma, reference=lambda x, gamma: rms_norm(x, 1 + gamma), wide=True)


def with_halves(draw, dtype):
    shape = draw.shape(1, 3)
    dim = draw.dim(shape)
    shape[dim] *= 2
    return draw.tensor(shape, dtype), dim


@operators("GeGluV3")
@pytest.mark.parametrize("is_left", [False, True])
@pytest.mark.parametrize("form", ["none", "tanh"])
def test_geglu(draw, form, is_left):
    x, dim = with_halves(draw, torch.float32)

    def formula(x):
        left, right = x.chunk(2, dim)
        gelu = F.gelu(left if is_left else right, approximate=form)
        return gelu * (right if is_left else left), gelu

    check(lambda x: torch_npu.npu_geglu(x, dim, int(form == "tanh"), is_left), x, reference=formula, wide=True)


@operators("SwiGluGrad")
@types(FLOATS)
def test_the_gradient_of_swiglu(draw, dtype):
    x, dim = with_halves(draw, dtype)

    def formula(x):
        gate, up = x.chunk(2, dim)
        return F.silu(gate) * up

    check(lambda x: torch_npu.npu_swiglu(x, dim), x.requires_grad_(), reference=formula, wide=True)


@operators("FastGelu", "FastGeluBackward")
@types(FLOATS)
def test_fast_gelu(draw, dtype):
    x = draw.tensor(draw.shape(1), dtype).requires_grad_()
    check(torch_npu.npu_fast_gelu, x, reference=lambda x: x * (1.702 * x).sigmoid(), wide=True)


@operators("ApplyTopKTopP")
@pytest.mark.parametrize("limits", ["k", "p", "kp"])
@types(FLOATS)
def test_top_k_top_p(draw, dtype, limits):
    k = draw.tensor([4], torch.int32, 1, 50) if "k" in limits else None
    p = draw.tensor([4], dtype, 0, 1) if "p" in limits else None

    def formula(logits, p, k):
        values, order = logits.sort(stable=True)
        if k is not None:
            values = values.masked_fill(values < values.gather(1, 49 - k[:, None].long()), -torch.inf)
        if p is not None:
            values[:, :-1].masked_fill_((values.softmax(-1).cumsum(-1) <= 1 - p[:, None])[:, :-1], -torch.inf)
        return values.scatter(1, order, values)

    check(torch_npu.npu_top_k_top_p, draw.tensor([4, 49], dtype), p, k, reference=formula, wide=True)


@operators("TransposeBatchMatMul")
@pytest.mark.parametrize("parts", [1, 2])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_transpose_batchmatmul(draw, order, parts):
    def fused(x, weight):
        options = {"perm_x1": order, "perm_y": (1, 0, 2), "batch_split_factor": parts}
        return torch_npu.npu_transpose_batchmatmul(x.permute(order), weight, **options)

    def formula(x, weight):
        product = (x @ weight).transpose(0, 1)
        return product if parts == 1 else product.reshape(3, parts, -1).transpose(0, 1)

    x, weight = (draw.tensor(shape, torch.bfloat16, -1, 1) for shape in [[4, 3, 32], [4, 32, 16]])
    check(fused, x, weight, reference=formula, wide=True)
