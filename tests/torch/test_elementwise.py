"""Arithmetic, functions of one element, comparisons, logic, copies and fills."""

import math

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, INTEGERS, ON_350, case, check, operators, types

NUMBERS = [*FLOATS, *INTEGERS]
EVERY = [*NUMBERS, torch.bool]
SPECIAL = torch.tensor([0.0, -0.0, 1.0, -1.5, 1e-40, 3e38, -3e38, math.inf, -math.inf, math.nan])


def pair(draw, first, second=None, low=-4):
    """Two tensors of at least one dimension, where the second broadcasts to the first."""
    shape = draw.shape(1, smallest=draw.choice([0, 1, 1, 1]))
    return draw.tensor(shape, first, low), draw.tensor(draw.broadcastable(shape) or [1], second or first, low)


def without_zero(x):
    return x.masked_fill(x.abs() < 0.1, 3)


MIXED_TYPES = [
    case("Add", lambda x, y: x + y),
    case("Mul", lambda x, y: x * y),
    case("Div", lambda x, y: y / x),
    case("Maximum", torch.maximum),
    case("Minimum", torch.minimum),
    case("EqTensor", torch.eq),
    case("NeTensor", torch.ne),
    case("LtTensor", torch.lt),
    case("LeTensor", torch.le),
    case("GtTensor", torch.gt),
    case("GeTensor", torch.ge),
    case("LogicalAnd", torch.logical_and),
    case("LogicalOr", torch.logical_or),
    case("InplaceCopy", lambda x, y: x.copy_(y)),
]


@pytest.mark.parametrize("function", MIXED_TYPES)
def test_operands_of_any_two_types(draw, function):
    for dtype in EVERY:
        check(function, *pair(draw, dtype, draw.choice(EVERY), low=0))


@pytest.mark.parametrize("function", MIXED_TYPES)
def test_infinities_and_nan(function):
    check(function, SPECIAL.repeat(len(SPECIAL), 1), SPECIAL[:, None])


ANY_NUMBER = [
    case("Sub", lambda x, y: torch.sub(x, y, alpha=2)),
    case("InplaceAdd", lambda x, y: x.add_(y, alpha=2)),
    case("InplaceSub", lambda x, y: x.sub_(y, alpha=2)),
    case("InplaceMul", lambda x, y: x.mul_(y)),
    case("InplaceAddcmul", lambda x, y: x.addcmul_(y, y, value=2)),
    case("Rsub", lambda x, y: torch.rsub(x, y, alpha=2)),
    case("Addcmul", lambda x, y: x.addcmul(y, y, value=2)),
    case("FloorDivide", lambda x, y: x // without_zero(y)),
    case("RemainderTensorTensor", lambda x, y: x % without_zero(y)),
    case("DivMod", lambda x, y: [x.div(without_zero(y), rounding_mode=mode) for mode in ["trunc", "floor"]]),
    case("DivMods", lambda x, _: [x.div(2, rounding_mode=mode) for mode in ["trunc", "floor"]]),
    case("PowTensorTensor", lambda x, y: x ** y.abs()),
    case("InplacePowTensorScalar", lambda x, _: x.pow_(3)),
    case("ClampMax", lambda x, _: x.clamp_max(1)),
    case("Floor", lambda x, _: x.floor()),
    case("Trunc", lambda x, _: x.trunc()),
    case("Round", lambda x, _: x.round()),
    case("Adds", lambda x, _: x + 3),
    case("Subs", lambda x, _: x - 0.5),
    case("Rsubs", lambda x, _: torch.rsub(x, 3, alpha=2)),
    case("Muls", lambda x, _: x * 1.7),
    case("Divs", lambda x, _: x / 3),
    case("InplaceAdds", lambda x, _: x.add_(3)),
    case("InplaceSubs", lambda x, _: x.sub_(3)),
    case("InplaceMuls", lambda x, _: x.mul_(100)),
    case("FloorDivides", lambda x, _: (x // 3, x // (-2 if x.dtype.is_signed else 2))),
    case("RemainderTensorScalar", lambda x, _: (x % 3, x % (-2 if x.dtype.is_signed else 2))),
    case("PowTensorScalar", lambda x, _: (x**2, x**3, x**5)),
    case("Clamp", lambda x, _: (x.clamp(1, 2), x.clamp(max=1), x.clamp(3, 1))),
    case("ClampMin", lambda x, _: x.clamp_min(1)),
    case("InplaceClampMax", lambda x, _: x.clamp_max_(1)),
    case("Abs", lambda x, _: x.abs()),
    case("Neg", lambda x, _: -x),
    case("Sign", lambda x, _: x.sign()),
    case("Ceil", lambda x, _: x.ceil()),
    case("Relu", lambda x, _: x.relu()),
    case("InplaceRelu", lambda x, _: x.relu_()),
    case("InplaceThreshold", lambda x, _: F.threshold_(x, 1, 7)),
    case("EqScalar", lambda x, _: (x == 1, x == 1.5)),
    case("NeScalar", lambda x, _: x != 1),
    case("LtScalar", lambda x, _: (x < 1, x < 1.5)),
    case("LeScalar", lambda x, _: x <= 1),
    case("GtScalar", lambda x, _: x > 1),
    case("GeScalar", lambda x, _: x >= 1),
    case("LogicalNot", lambda x, _: x.logical_not()),
    case("IsInTensorScalar", lambda x, _: (torch.isin(x, 1), torch.isin(x, 1, invert=True))),
    case("IsInScalarTensor", lambda x, _: [torch.isin(1, x.contiguous(), invert=no) for no in (False, True)]),
    case("Equal", lambda x, y: torch.tensor([x.equal(y), x.equal(x), x.equal(x.flip(0))])),
    case("InplaceZero", lambda x, _: x.zero_()),
    case("InplaceOne", lambda x, _: torch.ones(x.shape, dtype=x.dtype, device=x.device)),
    case("InplaceFillScalar", lambda x, _: x.fill_(2.5)),
    case("InplaceFillTensor", lambda x, y: x.fill_(y.new_full([], 3))),
    case("SWhere", lambda x, y: torch.where(y > 0, x, y)),
    case("InplaceMaskedFillScalar", lambda x, y: x.masked_fill_(y > 0, 9)),
    case("InplaceMaskedFillTensor", lambda x, y: x.masked_fill_(y > 0, y.new_full([], 9))),
]


@pytest.mark.parametrize("function", ANY_NUMBER)
def test_integers_and_floats(draw, function):
    for dtype in NUMBERS:
        check(function, *pair(draw, dtype), wide=dtype.is_floating_point)


FLOAT_ONLY = [
    case("InplaceDiv", lambda x, y: x.div_(y)),
    case("InplaceDivs", lambda x, _: x.div_(3)),
    case("InplaceAddcdiv", lambda x, y: x.addcdiv_(x, y, value=0.3)),
    case("InplaceLerps", lambda x, y: x.lerp_(y, 0.75)),
    case("InplaceLerps", lambda x, y: x.lerp_(y, 0.1)),
    case("InplacePowTensorTensor", lambda x, y: x.pow_(y)),
    case("PowTensorScalar", lambda x, _: (x**0.5, x**-0.5, x**-1, x**1.3)),
    case("PowScalarTensor", lambda x, _: 1.5**x),
    case("Addcdiv", lambda x, y: x.addcdiv(x, y, value=0.3)),
    case("Lerps", lambda x, y: x.lerp(y, 0.3)),
    case("Erf", lambda x, _: x.erf()),
    case("Exp", lambda x, _: x.exp()),
    case("InplaceReciprocal", lambda x, _: x.reciprocal_()),
    case("InplaceSqrt", lambda x, _: x.sqrt_()),
    case("InplaceRsqrt", lambda x, _: x.rsqrt_()),
    case("InplaceLog", lambda x, _: x.log_()),
    case("InplaceTanh", lambda x, _: x.tanh_()),
    case("InplaceExp", lambda x, _: x.exp_()),
    case("InplaceSin", lambda x, _: x.sin_()),
    case("InplaceCos", lambda x, _: x.cos_()),
    case("Silu", lambda x, _: F.silu(x)),
    case("Elu", lambda x, _: F.elu(x, 0.7)),
    case("LeakyRelu", lambda x, _: F.leaky_relu(x, 0.2)),
    case("Hardsigmoid", lambda x, _: F.hardsigmoid(x)),
    case("Hardswish", lambda x, _: F.hardswish(x)),
    case("Softplus", lambda x, _: F.softplus(x, 2, 5)),
]


@pytest.mark.parametrize("function", FLOAT_ONLY)
def test_floats(draw, function):
    for dtype in FLOATS:
        check(function, *pair(draw, dtype), wide=True)


FLOAT_RESULT = [
    case("Expm1", torch.expm1),
    case("Log1p", torch.log1p),
    case("Log2", torch.log2),
    case("Log10", torch.log10),
    case("Log", torch.log),
    case("Sin", torch.sin),
    case("Cos", torch.cos),
    case("Tanh", torch.tanh),
    case("Sqrt", torch.sqrt),
    case("Rsqrt", torch.rsqrt),
    case("Sigmoid", torch.sigmoid),
    case("Reciprocal", torch.reciprocal),
    case("IsFinite", torch.isfinite),
]


@pytest.mark.parametrize("function", FLOAT_RESULT)
def test_functions_of_one_element(draw, function):
    for dtype in NUMBERS:
        check(function, draw.tensor(draw.shape(), dtype), wide=dtype.is_floating_point)
    check(function, SPECIAL)


BITWISE = [
    case("BitwiseAndTensor", lambda x, y: x & y),
    case("BitwiseOrTensor", lambda x, y: x | y),
    case("BitwiseAndScalar", lambda x, _: x & (True if x.dtype == torch.bool else 6)),
    case("BitwiseOrScalar", lambda x, _: x | True),
    case("BitwiseXorTensor", lambda x, y: x ^ y),
    case("BitwiseXorScalar", lambda x, _: x ^ True),
    case("InplaceBitwiseAndTensor", torch.Tensor.bitwise_and_),
    case("InplaceBitwiseAndScalar", lambda x, _: x.bitwise_and_(True)),
    case("BitwiseNot", lambda x, _: ~x),
]


@pytest.mark.parametrize("function", BITWISE)
def test_bitwise(draw, function):
    for dtype in [*INTEGERS, torch.bool]:
        check(function, *pair(draw, dtype))


@pytest.mark.varies
@operators("Gelu", "GeluV2")
@pytest.mark.parametrize("approximate", ["none", "tanh"])
@types(FLOATS)
def test_gelu_is_approximate_unless_the_product_has_both_forms(draw, dtype, approximate):
    check(
        lambda x: F.gelu(x, approximate=approximate),
        draw.tensor(draw.shape(), dtype),
        reference=lambda x: F.gelu(x, approximate=approximate if ON_350 else "tanh"),
        wide=True,
    )


@operators("SwiGlu")
@types(FLOATS)
def test_swiglu(draw, dtype):
    def reference(x, dim):
        gate, value = x.chunk(2, dim)
        return F.silu(gate) * value

    shape = [2 * size for size in draw.shape(1, 3)]
    check(torch.ops.npu.npu_swiglu, draw.tensor(shape, dtype), draw.dim(shape), reference=reference, wide=True)


@operators("IsClose")
def test_isclose(draw):
    check(lambda x, y: torch.isclose(x, y, 0.3, 0.5), *pair(draw, torch.float32))
    check(lambda x: (x.isclose(x[:, None]), x.isclose(x[:, None], equal_nan=True)), SPECIAL)


@operators("Cast")
@types(EVERY)
def test_cast(draw, dtype):
    for target in EVERY:
        x = draw.tensor(draw.shape(), dtype, 0, 100)
        check(torch.ops.npu.npu_dtype_cast, x, target, reference=torch.Tensor.to, rtol=0, atol=0)


@operators("Arange")
@types([*FLOATS, torch.int64, torch.int32])
def test_arange(draw, dtype):
    start, step = draw.randint(-9, 9), draw.choice([1, 3, -2, *([0.25, -1.5] if dtype.is_floating_point else [])])
    end = start + step * draw.randint(0, 20) + (step if step > 0 else -1)
    check(lambda x: torch.arange(start, end, step, dtype=dtype, device=x.device), torch.zeros(1))


@operators("Eye", "Linspace")
def test_eye_and_linspace(draw):
    rows, columns, steps = draw.randint(0, 5), draw.randint(1, 5), draw.randint(0, 9)
    check(lambda x: torch.eye(rows, columns, device=x.device), torch.zeros(1))
    check(lambda x: torch.linspace(2, -1.5, steps, device=x.device), torch.zeros(1))


def test_a_type_that_a_card_refuses_raises_and_the_device_stays_usable():
    x = torch.ones(3, dtype=torch.int16).npu()
    with pytest.raises(RuntimeError, match=r"self is int16, and must be int8, int32, int64, .* on Atlas A2"):
        x.neg()
    assert x.int().neg().tolist() == [-1] * 3


def test_large_integers_stay_exact():
    x = torch.tensor([2**62 + 1, -(2**62) - 3, 2**63 - 1, -(2**63)])
    check(lambda x: (x + 1, x * 3, x // 7, x % 7, x == 2**62, x.abs(), x.clone()), x)


def test_a_scalar_is_compared_in_the_type_of_the_tensor():
    check(lambda x: x == 0.1, torch.tensor([0.1, 0.2], dtype=torch.float16))


def test_tensors_that_are_split_between_threads(draw):
    x, y = draw.tensor([301, 1031]), draw.tensor([1031])
    check(lambda x, y: (x * y + 1, x.half().float(), x.t().contiguous(), x.mul_(x), torch.full_like(x, 2)), x, y)
