"""Linear algebra, beyond matrix products."""

import math

import pytest
import torch
from compare import FLOATS, INTEGERS, check, operators

CLOSE = {"rtol": 1e-4, "atol": 1e-4}


def matrices(draw, rows, columns):
    return draw.tensor([*draw.shape(0, 2, largest=3), rows, columns])


def well_conditioned(draw, size):
    """No matrix's largest elements are on its diagonal, so that elimination swaps rows."""
    x = matrices(draw, size, size)
    return x.add_(30 * torch.eye(size)[draw.sample(range(size), size)])


@operators("TriangularSolve")
@pytest.mark.parametrize("upper", [True, False])
def test_triangular_solve(draw, upper):
    size = draw.randint(1, 6)
    a = matrices(draw, size, size).div_(4).add_(3 * torch.eye(size))
    b = draw.tensor([*draw.broadcastable(a.shape[:-2]), size, draw.randint(0, 4)])
    unit, transpose = draw.random() < 0.5, draw.random() < 0.5
    check(lambda a, b: torch.linalg.solve_triangular(a, b, upper=upper, unitriangular=unit), a, b, **CLOSE)
    check(lambda a, b: torch.linalg.solve_triangular(a, b.mT, upper=upper, left=False), a, b, **CLOSE)
    if b.numel():
        check(lambda a, b: tuple(torch.triangular_solve(b, a, upper, transpose, unit)), a, b, **CLOSE)


@operators("Inverse", "Slogdet", "LinalgCholesky")
def test_inverse_determinant_and_cholesky(draw):
    a = well_conditioned(draw, draw.randint(1, 6))
    check(torch.inverse, a, **CLOSE)
    check(lambda a: tuple(torch.slogdet(a)), a, **CLOSE)
    check(lambda a: (torch.linalg.cholesky(a), torch.linalg.cholesky(a, upper=True)), a @ a.mT, **CLOSE)


def test_a_singular_matrix_has_the_sign_0():
    check(lambda a: tuple(torch.slogdet(a)), torch.tensor([[[1.0, 2], [2, 4]], [[0, 0], [0, -1]]]))


@operators("LinalgQr")
@pytest.mark.parametrize("mode", ["reduced", "complete", "r"])
def test_qr_has_the_signs_of_lapack(draw, mode):
    for a in [matrices(draw, draw.randint(1, 6), draw.randint(1, 6)), -torch.eye(3, 4), torch.zeros(3, 2)]:
        check(lambda a: tuple(torch.linalg.qr(a, mode)), a, wide=True, **CLOSE)


@operators("Svd")
@pytest.mark.parametrize("full", [True, False])
def test_svd(draw, full):
    def invariants(a):
        """The signs of the vectors are not specified."""
        u, s, vh = (part.cpu() for part in torch.linalg.svd(a, full))
        k = s.shape[-1]
        return s, torch.linalg.svdvals(a), u[..., :k] * s[..., None, :] @ vh[..., :k, :], u.mT @ u, vh @ vh.mT

    rows, columns = draw.randint(1, 7), draw.randint(1, 7)
    of_rank_one = draw.tensor([rows, 1]) @ draw.tensor([1, columns])
    for a in [matrices(draw, rows, columns), of_rank_one, torch.zeros(rows, columns), torch.ones(rows, columns)]:
        check(invariants, a, **CLOSE)


def test_svd_of_long_columns_that_nearly_depend_on_each_other(draw):
    u, v = (torch.linalg.qr(draw.values([rows, 37], torch.float64, -1, 1)).Q for rows in [50, 37])
    values = torch.logspace(0, -6, 37, dtype=torch.float64)
    a = (u * values @ v.T).float()
    u, s, vh = (part.cpu() for part in torch.linalg.svd(a.npu(), False))
    torch.testing.assert_close(s, torch.linalg.svdvals(a.double()).float(), rtol=1e-6, atol=0)
    torch.testing.assert_close([u * s @ vh, u.T @ u, vh @ vh.T], [a, torch.eye(37), torch.eye(37)])


def test_cholesky_of_long_rows(draw):
    a = draw.values([37, 37], torch.float32, -1, 1)
    check(torch.linalg.cholesky, a @ a.T + 10 * torch.eye(37), wide=True, **CLOSE)


@operators("LinalgCross", "Trace")
def test_cross_and_trace(draw):
    for dtype in [*FLOATS, *INTEGERS]:
        shape = draw.shape(1)
        dim = draw.dim(shape)
        shape[dim] = 3
        x, y = draw.tensor(shape, dtype), draw.tensor(shape, dtype)
        check(lambda x, y, dim: torch.linalg.cross(x, y, dim=dim), x, y, dim, wide=True)
        check(torch.trace, draw.tensor(draw.shape(2, 2, smallest=0), dtype), wide=True)


@operators("Renorm", "InplaceRenorm")
@pytest.mark.parametrize("p", [1, 2, 3.5, math.inf])
def test_renorm(draw, p):
    for dtype in FLOATS:
        shape = draw.shape(2, 3)
        x, dim = draw.tensor(shape, dtype), draw.dim(shape)
        check(lambda x, dim: (x.renorm(p, dim, 3.5), x.clone().renorm_(p, dim, 3.5)), x, dim, wide=True)


@operators("Cdist", "Pdist")
@pytest.mark.parametrize("p", [0, 0.5, 1, 2, 3, math.inf])
def test_distances(draw, p):
    width = draw.randint(1, 5)
    x, y = draw.tensor([2, 1, 4, width]), draw.tensor([1, 3, 5, width])
    check(lambda x, y: torch.cdist(x, y, p), x, y, wide=True)
    check(lambda x: torch.pdist(x.contiguous(), p), draw.tensor([5, width]), wide=True)


@operators("CdistBackward")
def test_the_gradient_of_distances(draw):
    x, y = draw.tensor([2, 4, 3]).requires_grad_(), draw.tensor([2, 5, 3]).requires_grad_()
    check(lambda x, y: torch.cdist(x, y, 3), x, y, **CLOSE)


@operators("LogSpace")
@pytest.mark.parametrize("steps", [0, 1, 7])
def test_logspace(steps):
    check(lambda x: torch.logspace(-1, 2.5, steps, 3, device=x.device), torch.zeros(1))


@operators("Addbmm", "Addr", "InplaceAddr")
def test_sums_of_products(draw):
    x = draw.tensor([4, 5])
    check(lambda *xs: torch.addbmm(*xs, beta=0.5, alpha=2), x, draw.tensor([3, 4, 2]), draw.tensor([3, 2, 5]), **CLOSE)
    a, b = draw.tensor([4]), draw.tensor([5])
    check(lambda x, a, b: (x[0].addr(a, b, beta=2, alpha=-3), x.addr_(a, b)), x, a, b)
    check(lambda x, a, b: x.addr(a, b, beta=0), torch.full([4, 5], math.nan), a, b)
