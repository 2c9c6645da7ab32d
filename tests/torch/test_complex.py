"""Complex numbers."""

import pytest
import torch
from compare import case, check, operators, types

COMPLEX = [torch.complex64, torch.complex128]


def numbers(draw, shape, dtype=torch.complex64):
    """A strided view, of sizes from 0.1 to 2."""
    view = draw.tensor(shape, dtype.to_real())
    count = view.untyped_storage().nbytes() // view.element_size()
    whole = torch.polar(draw.values([count], view.dtype, 0.1, 2), draw.values([count], view.dtype, -3, 3))
    return whole.as_strided(view.shape, view.stride(), view.storage_offset())


def in_place(method):
    return lambda z, *others: getattr(z, method)(*others)


UNARY = ["abs", "neg", "sgn", "reciprocal", "sqrt", "rsqrt", "exp", "log", "log2", "log10", "sigmoid"]
TRIGONOMETRY = ["sin", "cos", "tan", "sinh", "cosh", "asinh", "acosh", "atanh"]


@types(COMPLEX)
def test_functions_of_one_number(draw, dtype):
    for name in UNARY + TRIGONOMETRY:
        if (name, dtype) != ("abs", torch.complex128):
            check(getattr(torch, name), numbers(draw, draw.shape(), dtype))
    for method in ["reciprocal_", "sqrt_", "exp_", "log_", "sin_", "zero_"]:
        check(in_place(method), numbers(draw, draw.shape(), dtype))


BINARY = [
    lambda z, w: torch.add(z, w, alpha=2),
    lambda z, w: torch.sub(z, w, alpha=0.5),
    lambda z, w: (z * w, w * z, z / w, w - z, z**w),
    lambda z, w: (z == w, z != w, z == z),  # noqa: PLR0124
    *map(in_place, ["add_", "sub_", "mul_", "div_"]),
]


@types(COMPLEX)
def test_arithmetic(draw, dtype):
    for function in BINARY:
        shape = draw.shape(1)
        for other in [numbers(draw, draw.broadcastable(shape), dtype), draw.tensor(shape, low=1), 0.5 - 2j, 3]:
            check(function, numbers(draw, shape, dtype), other, rtol=1e-5, atol=1e-5)


def test_real_tensors_with_complex_scalars(draw):
    check(lambda x: (x * 1j, x + (2 - 1j), (x * 1j).exp()), draw.tensor([3, 4]))
    check(lambda z: (z == 0.1 + 0.2j, z != 0.1), torch.tensor([0.1 + 0.2j, 0.1, 0.2j]))


def test_an_operand_that_overlaps_the_result(draw):
    z = numbers(draw, [4, 4]).contiguous()
    check(lambda z: z.mul_(z), z)
    check(lambda z: z.mul_(z.mT), z, reference=lambda z: z.mul_(z.mT.clone()))


MOVES = [
    lambda z: (z.contiguous(), z.clone(), z.flip(0), z.repeat(2, 1), z.take(z.new_ones(2, dtype=torch.long))),
    lambda z: (torch.cat([z.cfloat(), z.real.float()], 1), torch.stack([z, -z])),
    lambda z: z.index_select(1, z.new_ones(2, dtype=torch.long)),
    lambda z: (z.fill_(1 - 2j), z.new_zeros(2), z.new_full([2], 3j), torch.nn.functional.pad(z, [1, 2], value=4)),
    lambda z: torch.where(z.real > 0, z, z.imag),
    lambda z: z.scatter_add(0, z.new_zeros(z.shape, dtype=torch.long), z),
    lambda z: (z.sum(), z.sum(0), z.mean(1, keepdim=True), z.cumsum(1), z.prod(), z.prod(0), z.trace()),
    lambda z: (z.conj().resolve_conj(), z.conj() * z, z.real.clone(), z.imag.clone(), z.mH.contiguous()),
    lambda z: (z.to(torch.complex64), z.to(torch.complex128), z.real.to(z.dtype), z.real.long().to(z.dtype)),
    lambda z: (z.float(), (z - z.real).bool(), z.new_zeros(2).bool(), z.copy_(z.imag[0].clone())),
]


@pytest.mark.filterwarnings("ignore:Casting complex values")
@pytest.mark.parametrize("function", MOVES)
@types(COMPLEX)
def test_moves_conversions_and_sums(draw, function, dtype):
    check(function, numbers(draw, [3, 4], dtype))


PARTS = [
    case("Complex", torch.complex),
    case("Polar", torch.polar),
    case("AngleV2", lambda x, y: (torch.complex(x, y).angle(), x.angle(), x.int().angle())),
]


@pytest.mark.parametrize("function", PARTS)
def test_making_and_taking_apart(draw, function):
    shape = draw.shape(1)
    check(function, draw.tensor(shape), draw.tensor(draw.broadcastable(shape)))


@operators("Polar")
@types([torch.float32, torch.bfloat16])
def test_the_rotary_embedding_of_llama(draw, dtype):
    def rotate(x):
        steps = 1 / 10000 ** (torch.arange(0, 8, 2, device=x.device).float() / 8)
        angles = torch.outer(torch.arange(5, device=x.device).float(), steps)
        turns = torch.polar(torch.ones_like(angles), angles)
        pairs = torch.view_as_complex(x.float().reshape(*x.shape[:-1], -1, 2))
        return torch.view_as_real(pairs * turns.view(1, 5, 1, 4)).flatten(3).type_as(x)

    check(rotate, draw.values([2, 5, 3, 8], dtype, -4, 4).requires_grad_())


def test_an_operator_with_no_complex_form_says_so(draw):
    z = numbers(draw, [2, 2]).contiguous().npu()
    with pytest.raises(RuntimeError, match="does not simulate aclnnLinalgQr on complex numbers"):
        torch.linalg.qr(z).R.cpu()


@pytest.mark.parametrize("mode", ["reflect", "replicate"])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_padding_and_its_gradient(draw, mode, rank):
    z = numbers(draw, [2, 2] + [3] * rank).requires_grad_()
    check(lambda z: torch.nn.functional.pad(z, [1, 2] * rank, mode), z)
