"""The operators on lists of tensors, and the fused optimizer."""

import pytest
import torch
from compare import FLOATS, check, evaluate, operators, types

# Each takes the name of a function of torch, and three lists.
FORMS = {
    "ForeachAddListV2": ("add", lambda f, a, b, c: f(a, b, alpha=-0.5)),
    "ForeachAddScalarV2": ("add", lambda f, a, b, c: f(a, 1.5)),
    "ForeachAddcdivScalarV2": ("addcdiv", lambda f, a, b, c: f(a, b, c, 0.25)),
    "ForeachAddcmulScalarV2": ("addcmul", lambda f, a, b, c: f(a, b, c, 0.25)),
    "ForeachDivScalarV2": ("div", lambda f, a, b, c: f(a, 1.5)),
    "ForeachDivScalarList": ("div", lambda f, a, b, c: f(a, [1.5 + index for index in range(len(a))])),
    "ForeachLerpScalar": ("lerp", lambda f, a, b, c: f(a, b, 0.75)),
    "ForeachMaximumList": ("maximum", lambda f, a, b, c: f(a, b)),
    "ForeachMaximumScalarV2": ("clamp_min", lambda f, a, b, c: f(a, 0.5)),
    "ForeachMinimumScalarV2": ("clamp_max", lambda f, a, b, c: f(a, 0.5)),
    "ForeachMulList": ("mul", lambda f, a, b, c: f(a, b)),
    "ForeachMulScalarV2": ("mul", lambda f, a, b, c: f(a, -1.5)),
    "ForeachPowScalarV2": ("pow", lambda f, a, b, c: f(a, 3.0)),
    "ForeachSqrt": ("sqrt", lambda f, a, b, c: f(a)),
    "ForeachSubListV2": ("sub", lambda f, a, b, c: f(a, b, alpha=-0.5)),
    "ForeachSubScalarV2": ("sub", lambda f, a, b, c: f(a, 1.5)),
}


def lists(draw, dtype, count, low=-4):
    """Dense, or torch_npu would call an operator for each tensor."""
    shapes = [draw.shape(1) for _ in range(draw.randint(1, 4))]
    return [[draw.values(shape, dtype, low, 4) for shape in shapes] for _ in range(count)]


@operators(*FORMS)
@pytest.mark.parametrize("suffix", ["", "_"], ids=["new", "in-place"])
@pytest.mark.parametrize("form", FORMS)
@types(FLOATS)
def test_foreach(draw, dtype, form, suffix):
    name, call = FORMS[form]
    check(call, getattr(torch, f"_foreach_{name}{suffix}"), *lists(draw, dtype, 3), wide=True)


@operators("ForeachAddcdivScalarList")
@types(FLOATS)
def test_addcdiv(draw, dtype):
    a, b, c = lists(draw, dtype, 3, low=1)
    check(lambda *args: torch._foreach_addcdiv(*args, torch.arange(1.0, len(a) + 1).to(dtype)), a, b, c, wide=True)


@operators("ForeachRoundOffNumberV2")
@pytest.mark.parametrize("name", ["round", "floor", "ceil", "trunc", "frac"])
def test_rounding(name):
    check(getattr(torch, f"_foreach_{name}"), [torch.tensor([-1.5, -0.25, 0.5]), torch.tensor([2.5, 2.75])])


@operators("ForeachCopy", "ForeachZeroInplace")
@types([*FLOATS, torch.int32])
def test_copy_and_zero(draw, dtype):
    a, b = lists(draw, dtype, 2)
    check(torch._foreach_copy_, a, b)
    check(torch._foreach_zero_, a)


@operators("ForeachNorm")
@pytest.mark.parametrize("order", [1, 2])
@types(FLOATS)
def test_norm(draw, dtype, order):
    check(torch._foreach_norm, *lists(draw, dtype, 1), order, wide=True)


@operators("ApplyAdamWV2")
@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("amsgrad", [False, True])
@types(FLOATS)
def test_fused_adamw(draw, dtype, amsgrad, maximize):
    def step(parameters, grads, means, squares, peaks, count):
        steps = [torch.tensor(count).to(parameters[0].device) for _ in parameters]
        options = {"lr": 0.125, "beta1": 0.75, "beta2": 0.875, "weight_decay": 0.25, "eps": 0.0625}
        peaks = peaks if amsgrad else []
        torch._fused_adamw_(
            parameters, grads, means, squares, peaks, steps, amsgrad=amsgrad, maximize=maximize, **options
        )

    *signed, squares, peaks = lists(draw, dtype, 5)
    check(step, *signed, [t.abs() for t in squares], [t.abs() for t in peaks], float(draw.randint(1, 9)), wide=True)


@pytest.mark.parametrize("name", ["SGD", "Adam", "Adamax", "NAdam", "RAdam", "RMSprop", "Rprop", "Adagrad", "Adadelta"])
def test_optimizers_with_clipped_gradients(name):
    def train(parameters):
        optimizer = getattr(torch.optim, name)([p.requires_grad_() for p in parameters], lr=0.01, foreach=True)
        for _ in range(3):
            optimizer.zero_grad()
            sum(p.square().sum() for p in parameters).backward()
            torch.nn.utils.clip_grad_value_(parameters, 2)
            optimizer.step()
        return [p.requires_grad_(False) for p in parameters]

    check(train, [torch.tensor([[0.5, -2]]), torch.tensor([0.25, 3, -1])])


@pytest.mark.parametrize("name", [name for name in dir(torch) if name.startswith("_foreach_")])
def test_every_function_of_lists_has_an_operator_or_a_fallback(name):
    """For most, torch_npu calls an operator for each tensor, but only if the one for lists is not exported."""
    a, b, c = ([torch.tensor([[0.25, 0.5]]) + shift, torch.tensor([0.125 + shift])] for shift in (0, 0.125, 0.25))
    scalars = [0.5, 2.0]
    for args in [[a], [a, b], [a, 0.5], [a, scalars], [0.5, a], [a, b, c], [a, b, 0.5], [a, b, c, scalars]]:
        try:
            evaluate(getattr(torch, name), args, "cpu")
        except (TypeError, RuntimeError):
            continue
        check(getattr(torch, name), *args)
