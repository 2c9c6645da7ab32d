"""Matrix products."""

import pytest
import torch
from compare import FLOATS, check, operators, types


def sizes(draw, count):
    return [draw.choice([1, 1, 2, 3, 7, 17, 33]) for _ in range(count)]


def factor(draw, shape, dtype):
    return draw.tensor(shape, dtype, -1, 1)


@operators("Matmul")
@types(FLOATS)
def test_matmul(draw, dtype):
    (m, k, n), batch = sizes(draw, 3), draw.shape(0, 2, largest=3)
    for left in [[k], [m, k], [*batch, m, k]]:
        for right in [[k], [k, n], [*draw.broadcastable(batch), k, n], [2, *batch, k, n]]:
            check(torch.matmul, factor(draw, left, dtype), factor(draw, right, dtype), wide=True)


@operators("Mm", "BatchMatMul", "Mv", "Dot")
@types(FLOATS)
def test_products_of_fixed_rank(draw, dtype):
    b, m, k, n = sizes(draw, 4)
    for function, *shapes in [
        (torch.mm, [m, k], [k, n]),
        (torch.bmm, [b, m, k], [b, k, n]),
        (torch.mv, [m, k], [k]),
        (torch.dot, [k], [k]),
    ]:
        check(function, *(factor(draw, shape, dtype) for shape in shapes), wide=True)


@operators("Dot")
@types([torch.int8, torch.uint8, torch.int32])
def test_dot_of_integers(draw, dtype):
    check(torch.dot, *(draw.tensor([33], dtype, -99, 99) for _ in range(2)))


@operators("Addmm", "Baddbmm", "Addmv")
@pytest.mark.parametrize(("beta", "alpha"), [(1, 1), (0.5, -2), (0, 3)])
@types(FLOATS)
def test_products_with_an_addend(draw, dtype, beta, alpha):
    b, m, k, n = sizes(draw, 4)
    for function, *shapes in [
        (torch.addmm, draw.broadcastable([m, n]), [m, k], [k, n]),
        (torch.baddbmm, draw.broadcastable([b, m, n]), [b, m, k], [b, k, n]),
        (torch.addmv, [m], [m, k], [k]),
    ]:
        addend, *factors = (factor(draw, shape, dtype) for shape in shapes)
        if beta == 0:
            addend.fill_(torch.nan)
        check(lambda *args, f=function: f(*args, beta=beta, alpha=alpha), addend, *factors, wide=True)


@pytest.mark.parametrize(("m", "k", "n"), [(0, 3, 2), (2, 0, 3), (130, 300, 515), (515, 300, 70), (1, 900, 5000)])
def test_empty_and_large_products(draw, m, k, n):
    check(torch.addmm, *(factor(draw, shape, torch.float32) for shape in [[n], [m, k], [k, n]]), rtol=0, atol=1e-4)


def test_expanded_factors(draw):
    check(lambda x, y: x.expand(5, 40) @ y.expand(40, 9), factor(draw, [5, 1], torch.float32), torch.ones(9))
