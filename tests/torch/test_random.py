"""Random operators, by their distributions. The device's own numbers are not published."""

import math

import pytest
import torch
import torch.nn.functional as F
from compare import FLOATS, INTEGERS, case, operators, types

COUNT = 20_000


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(1)


def assert_frequencies(outcomes, probabilities):
    """Each count is within five standard deviations."""
    counts = torch.bincount(outcomes.cpu().long().flatten(), minlength=len(probabilities))
    for count, p in zip(counts.tolist(), probabilities, strict=True):
        assert abs(count - outcomes.numel() * p) <= 5 * math.sqrt(outcomes.numel() * p * (1 - p))


def assert_standard_normal(x):
    edges = torch.tensor([-math.inf, -3, -2, -1, 0, 1, 2, 3, math.inf])
    assert_frequencies(torch.bucketize(x.cpu(), edges) - 1, torch.special.ndtr(edges).diff().tolist())


def blank(dtype):
    return torch.empty(COUNT, dtype=dtype, device="npu")


@operators("InplaceUniform")
@types(FLOATS)
def test_uniform(dtype):
    x = blank(dtype).uniform_(-1, 3).cpu()
    assert x.min() >= -1 and x.max() < 3
    assert_frequencies(x.floor() + 1, [0.25] * 4)


@operators("InplaceNormal")
@types(FLOATS)
def test_normal(dtype):
    assert_standard_normal((blank(dtype).normal_(1, 2).cpu().float() - 1) / 2)


@operators("InplaceRandom")
@types([*INTEGERS, torch.float32])
def test_integers(dtype):
    assert_frequencies(blank(dtype).random_(2, 7), [0, 0] + [0.2] * 5)


@operators("InplaceBernoulli")
@pytest.mark.parametrize("p", [0, 0.3, 1])
@types([*FLOATS, torch.int32, torch.bool])
def test_bernoulli(dtype, p):
    assert_frequencies(blank(dtype).bernoulli_(p), [1 - p, p])


@operators("Randperm")
def test_permutations():
    assert sorted(torch.randperm(1000, device="npu").tolist()) == list(range(1000))
    assert_frequencies(torch.stack([torch.randperm(4, device="npu").cpu()[0] for _ in range(400)]), [0.25] * 4)


@operators("Multinomial")
@types(FLOATS)
def test_multinomial(dtype):
    weights = torch.tensor([1, 0, 3, 4], dtype=dtype)
    assert_frequencies(torch.multinomial(weights.npu(), COUNT, replacement=True), [1 / 8, 0, 3 / 8, 4 / 8])
    rows = torch.multinomial(weights.repeat(COUNT, 1).npu(), 3).cpu()
    assert_frequencies(rows[:, 0], [1 / 8, 0, 3 / 8, 4 / 8])
    assert_frequencies(rows[rows[:, 0] == 3, 1], [1 / 4, 0, 3 / 4, 0])
    assert rows.sort().values.unique(dim=0).tolist() == [[0, 2, 3]]


def test_a_seed_repeats_and_successive_draws_do_not_overlap():
    first, second = torch.randn(100, device="npu").tolist(), torch.randn(100, device="npu").tolist()
    assert not set(first) & set(second)
    torch.manual_seed(1)
    assert torch.randn(100, device="npu").tolist() == first


def test_only_the_view_is_filled():
    x = torch.zeros(10, 10, device="npu")
    x[1:, ::2].uniform_(1, 2)
    assert torch.equal(x.cpu() != 0, (torch.arange(10)[:, None] > 0) & (torch.arange(10) % 2 == 0))


@operators("DropoutGenMaskV2", "DropoutDoMask", "DropoutV3", "DropoutV3Grad")
@pytest.mark.varies
@types(FLOATS)
def test_dropout(dtype):
    host = (1 + torch.rand(131, 77)).to(dtype)
    x = host.npu().requires_grad_()
    y = F.dropout(x.t(), 0.75).t()
    y.backward(host.npu())
    kept = y.cpu() != 0
    assert_frequencies(kept, [0.75, 0.25])
    torch.testing.assert_close([y.cpu(), x.grad.cpu()], [host * kept * 4] * 2)


@operators("InplaceBernoulliTensor")
@types(FLOATS)
def test_bernoulli_with_a_chance_for_each_element(dtype):
    chances = [0, 0.25, 1]
    drawn = torch.tensor(chances, dtype=dtype).npu().expand(COUNT, 3).bernoulli()
    for column, chance in enumerate(chances):
        assert_frequencies(drawn[:, column], [1 - chance, chance])


@operators("NormalFloatFloat", "NormalTensorFloat", "NormalFloatTensor", "NormalTensorTensor")
def test_normal_with_a_mean_and_a_deviation_for_each_element():
    mean, std = torch.arange(COUNT).npu() % 7.0, 1 + torch.arange(COUNT).npu() % 3.0
    assert_standard_normal((torch.normal(1, 2, [COUNT], device="npu") - 1) / 2)
    for pair in [(mean, 2), (1, std), (mean, std)]:
        assert_standard_normal((torch.normal(*pair) - pair[0]) / pair[1])


@operators("SimThreadExponential", "InplaceRandomWithoutFromTo")
@pytest.mark.varies
def test_exponential_and_integers_of_the_whole_type():
    assert_frequencies((blank(torch.float32).exponential_(2) / math.log(2) * 2).clamp(max=2), [0.5, 0.25, 0.25])
    assert_frequencies(blank(torch.int32).random_() // 2**29, [0.25] * 4)


@operators("RReluWithNoise", "InplaceRReluWithNoise")
@pytest.mark.parametrize("inplace", [False, True])
def test_random_leaky_relu(inplace):
    x = torch.tensor([-2.0, 3]).repeat(COUNT, 1).npu().requires_grad_()
    y = F.rrelu(x * 1, 0.25, 0.75, training=True, inplace=inplace)
    y.sum().backward()
    assert_frequencies(y[:, 0] * -4 - 2, [0.25] * 4)
    assert y[:, 1].eq(3).all() and torch.equal(x.grad * x, y)
    assert F.rrelu(x[0] * 1, 0.25, 0.75, inplace=inplace).tolist() == [-1, 3]


def dropout_and_its_gradient(x):
    x = x.detach().requires_grad_()
    y = F.dropout(x, 0.75)
    return y + torch.autograd.grad(y.sum(), x)[0]


CAPTURED = [
    case("DropoutGenMaskV2Tensor", dropout_and_its_gradient),
    case("InplaceUniformTensor", torch.rand_like),
    case("InplaceNormalTensor", torch.randn_like),
    case("InplaceRandomTensor", lambda x: torch.randint_like(x, 100)),
    case("MultinomialTensor", lambda x: x.multinomial(50)),
    pytest.param(
        lambda x: x.int().random_(), marks=[operators("InplaceRandomWithoutFromToTensor"), pytest.mark.varies]
    ),
]


@pytest.mark.parametrize("function", CAPTURED)
def test_each_replay_of_a_graph_draws_what_a_new_call_would(function):
    x = torch.ones(200, device="npu")
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        out = function(x)
    torch.manual_seed(2)
    replays = [graph.replay() or out.tolist() for _ in range(3)]
    torch.manual_seed(2)
    assert replays == [function(x).tolist() for _ in range(3)]
    assert replays[0] != replays[1] != replays[2]
