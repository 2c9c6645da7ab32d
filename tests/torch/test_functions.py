"""The rarer functions of one or two elements, activations with their gradients, and the in-place forms."""

import math

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, INTEGERS, case, check, operators, types

SPECIAL = torch.tensor([0.0, -0.0, 1.0, -1.0, 0.5, -3, 3, 6, 1e-30, 80, -80, math.inf, -math.inf, math.nan])


def pair(draw, dtype, low=-4, high=4):
    """The second broadcasts to the first, and has no zeros."""
    shape = draw.shape(1, smallest=draw.choice([0, 1, 1, 1]))
    other = draw.tensor(draw.broadcastable(shape) or [1], dtype, low, high)
    return draw.tensor(shape, dtype, low, high), other.masked_fill(other.abs() < 0.1, 3)


def both(operator, method, arguments=lambda y: ()):
    """A method of tensors, and its in-place form."""
    return [case(operator, lambda x, y: getattr(x, method)(*arguments(y))), in_place(operator, method, arguments)]


def in_place(operator, method, arguments=lambda y: ()):
    return case("Inplace" + operator, lambda x, y: getattr(x, method + "_")(*arguments(y)))


def of_tensor_and_scalar(operator, method):
    return [in_place(operator + "Tensor", method, lambda y: [y]), in_place(operator + "Scalar", method, lambda y: [3])]


CURVES = "Tan Asin Acos Atan Sinc Sinh Cosh Asinh Acosh Atanh Exp2 Erfc Erfinv Frac"
OF_FLOATS = [
    *(each for name in CURVES.split() for each in both(name, name.lower())),
    *(in_place(name, name.lower()) for name in ["Log2", "Log10", "Log1p", "Expm1", "Erf", "Ceil", "Floor", "Sigmoid"]),
    *both("Atan2", "atan2", lambda y: [y]),
    *both("NanToNum", "nan_to_num", lambda y: [1, 2, -3]),
    *both("XLogYScalarOther", "xlogy", lambda y: [2.5]),
    case("XLogYTensor", torch.xlogy),
    case("XLogYScalarSelf", lambda x, _: torch.xlogy(2, x)),
    case("LogAddExp", torch.logaddexp),
    case("LogAddExp2", torch.logaddexp2),
    case("IsPosInf", lambda x, _: x.isposinf()),
    case("IsNegInf", lambda x, _: x.isneginf()),
    case("Signbit", lambda x, _: x.nan_to_num().signbit()),
    case("InplaceLeakyRelu", lambda x, _: F.leaky_relu_(x, 0.25)),
    case("InplaceElu", lambda x, _: F.elu_(x, 0.75)),
    case("InplaceCelu", lambda x, _: F.celu_(x, 0.75)),
    case("InplaceHardsigmoid", lambda x, _: F.hardsigmoid(x, inplace=True)),
    case("InplaceHardswish", lambda x, _: F.hardswish(x, inplace=True)),
    case("InplaceMish", lambda x, _: F.mish(x, inplace=True)),
]


@pytest.mark.parametrize("function", OF_FLOATS)
def test_floats(draw, function):
    for dtype in FLOATS:
        check(function, *pair(draw, dtype, -2, 2), wide=True)


@pytest.mark.parametrize("function", OF_FLOATS)
def test_edges_infinities_and_nan(function):
    check(function, SPECIAL.repeat(len(SPECIAL), 1), SPECIAL[:, None], wide=True)


OF_NUMBERS = [
    *(each for name in ["Eq", "Ne", "Lt", "Le", "Gt", "Ge"] for each in of_tensor_and_scalar(name, name.lower())),
    *of_tensor_and_scalar("RemainderTensor", "remainder"),
    *both("FmodTensor", "fmod", lambda y: [y]),
    *both("FmodScalar", "fmod", lambda y: [3]),
    *both("ClampMinTensor", "clamp_min", lambda y: [y]),
    *both("ClampMaxTensor", "clamp_max", lambda y: [y]),
    in_place("FloorDivide", "floor_divide", lambda y: [y]),
    in_place("FloorDivides", "floor_divide", lambda y: [2]),
    in_place("LogicalAnd", "logical_and", lambda y: [y > 1]),
    in_place("LogicalOr", "logical_or", lambda y: [y > 1]),
    in_place("LogicalNot", "logical_not"),
    case("LogicalXor", lambda x, y: x.logical_xor(y > 1)),
    case("InplaceDivMod", lambda x, y: x.div_(y, rounding_mode="trunc")),
    case("InplaceDivMods", lambda x, _: x.div_(2, rounding_mode="floor")),
    case("RemainderScalarTensor", lambda _, y: torch.remainder(7, y)),
    case("ClampTensor", lambda x, y: (x.clamp(y, y * 2), x.clamp(min=y), x.clamp(max=y))),
    case("Hardtanh", lambda x, _: F.hardtanh(x, 1, 2)),
    case("InplaceHardtanh", lambda x, _: F.relu6(x, inplace=True)),
    case("Threshold", lambda x, _: F.threshold(x, 1, 7)),
    case("NanToNum", lambda x, _: x.nan_to_num()),
]


@pytest.mark.parametrize("function", OF_NUMBERS)
def test_integers_and_floats(draw, function):
    for dtype in [*FLOATS, *INTEGERS]:
        check(function, *pair(draw, dtype), wide=dtype.is_floating_point)


OF_INTEGERS = [
    *of_tensor_and_scalar("BitwiseXor", "bitwise_xor"),
    case("Gcd", lambda x, y: x.gcd(y * 6)),
    case("LeftShift", lambda x, y: x << y.abs()),
    case("LeftShifts", lambda x, _: x << 3),
    case("RightShift", lambda x, y: (x >> y.abs(), x >> 1)),
]


@pytest.mark.parametrize("function", OF_INTEGERS)
def test_integers(draw, function):
    for dtype in INTEGERS:
        check(function, *pair(draw, dtype, -70, 70))


def activation(function, *names):
    return pytest.param(function, marks=operators(*names), id=names[0])


ACTIVATIONS = [
    activation(lambda x: F.softplus(x, 2, 5), "SoftplusBackward"),
    activation(F.relu6, "HardtanhBackward"),
    activation(F.hardsigmoid, "HardsigmoidBackward"),
    activation(F.hardswish, "HardswishBackwardV2"),
    activation(lambda x: F.leaky_relu(x, 0.25), "LeakyReluBackward"),
    activation(F.selu, "EluBackward"),
    activation(lambda x: F.celu(x, 0.5), "Celu"),
    activation(F.mish, "Mish", "MishBackward"),
    activation(F.logsigmoid, "LogSigmoidForward", "LogSigmoidBackward"),
    activation(F.hardshrink, "Hardshrink", "HardshrinkBackward"),
    activation(F.softshrink, "Softshrink", "SoftshrinkBackward"),
    activation(lambda x: x.logit(0.125), "Logit", "LogitGrad"),
]


@pytest.mark.parametrize("function", ACTIVATIONS)
def test_activations_and_their_gradients(draw, function):
    for dtype in FLOATS:
        check(function, draw.tensor(draw.shape(), dtype, -7, 7).requires_grad_(), wide=True)
    check(function, SPECIAL[:-3].clone().requires_grad_())


def test_gradients_from_the_result_of_an_in_place_activation(draw):
    for function in [F.elu_, F.selu_, F.leaky_relu_]:
        check(lambda x, function=function: function(x * 1), draw.tensor(draw.shape()).requires_grad_())


def test_a_threshold_is_compared_in_fp32():
    check(lambda x: F.hardshrink(x, 0.3), torch.tensor([0.3, -0.3, 0.31]))


def test_logit_outside_its_domain():
    check(torch.logit, torch.tensor([-0.5, 0, 0.25, 1, 2]).requires_grad_())


@operators("Lerp", "InplaceLerp")
@types(FLOATS)
def test_lerp(draw, dtype):
    x, end = pair(draw, dtype)
    check(lambda x, end, weight: (x.lerp(end, weight), x.lerp_(end, weight)), x, end, end / 4, wide=True)


@operators("RoundDecimals", "InplaceRoundDecimals")
@pytest.mark.parametrize("decimals", [0, 3, -2])
def test_round_to_decimals(draw, decimals):
    x = torch.cat([draw.values([20], torch.float32, -999, 999), torch.tensor([0.0005, 0.0015, 150, 250])])
    check(lambda x: (x.round(decimals=decimals), x.round_(decimals=decimals)), x, rtol=0, atol=0)


def test_integers_have_no_decimals():
    x = torch.tensor([15, -25, 2**31 - 1], dtype=torch.int32)
    assert torch.equal(x.npu().round(decimals=2).cpu(), x)
    with pytest.raises(RuntimeError, match="561003.*negative decimals"):
        x.npu().round(decimals=-1)


@operators("InplaceAddmm")
@types(FLOATS)
def test_addmm_in_place(draw, dtype):
    m, n, k = draw.shape(3, 3)
    operands = [draw.tensor(shape, dtype) for shape in ([m, n], [m, k], [k, n])]
    check(lambda c, a, b: c.addmm_(a, b, beta=0.5, alpha=2), *operands, wide=True)
