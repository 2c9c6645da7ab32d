"""What torch_npu asks of the graph engine although the aclnn operators exist."""

import copy

import acl
import pytest
import torch
import torch_npu
from compare import check, types
from torch import nn
from torch.nn import functional as F
from torch.utils._pytree import tree_leaves


@pytest.fixture(params=[False, True], ids=["plain", "tiled"])
def formats(request):
    torch.npu.config.allow_internal_format = request.param
    yield
    torch.npu.config.allow_internal_format = False


@pytest.fixture
def tiled():
    torch.npu.config.allow_internal_format = True
    yield
    torch.npu.config.allow_internal_format = False


def results_and_gradients(module, x):
    x = x.clone().requires_grad_()
    results = tree_leaves(module(x))
    seeds = [torch.arange(it.numel()).remainder(5).sub(2).view(it.shape).to(x.dtype).to(x.device) for it in results]
    gradients = torch.autograd.grad(results, [x, *module.parameters()], seeds)
    return [it.detach().cpu().double() for it in [*results, *gradients]]


def check_module(module, x, dtype, tolerance):
    """`tolerance` is a share of each tensor's largest value."""
    module, x = module.to(dtype), x.to(dtype)
    expected = results_and_gradients(copy.deepcopy(module).double(), x.double())
    for actual, wanted in zip(results_and_gradients(module.npu(), x.npu()), expected, strict=True):
        torch.testing.assert_close(actual, wanted, rtol=0, atol=tolerance * wanted.abs().max().item())


@pytest.mark.parametrize("options", [{"num_layers": 2}, {"bidirectional": True}, {"bias": False, "batch_first": True}])
def test_lstm(formats, options):
    torch.manual_seed(1)
    check_module(nn.LSTM(5, 7, **options), torch.randn(4, 3, 5), torch.float32, 1e-5)


def test_lstm_cell(formats):
    torch.manual_seed(5)
    check_module(nn.LSTMCell(5, 7), torch.randn(3, 5), torch.float32, 1e-5)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
@pytest.mark.parametrize("options", [{}, {"num_layers": 2, "bidirectional": True}])
def test_recurrent_layers_in_bf16(kind, options):
    torch.manual_seed(2)
    check_module(kind(5, 7, **options), torch.randn(4, 3, 5), torch.bfloat16, 0.03)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.float16, 2e-3)])
@pytest.mark.parametrize(
    "layer",
    [
        lambda: nn.Conv2d(6, 20, (3, 2), stride=(2, 1), padding=(1, 0), dilation=(1, 2), groups=2),
        lambda: nn.Conv2d(6, 6, 3, groups=6, bias=False),
        lambda: nn.ConvTranspose2d(6, 4, 3, stride=2, padding=1, output_padding=1, bias=False),
    ],
    ids=["grouped", "depthwise", "transposed"],
)
def test_convolution_with_tiled_formats_allowed(tiled, layer, dtype, tolerance):
    torch.manual_seed(3)
    check_module(layer(), torch.randn(2, 6, 7, 9), dtype, tolerance)


def test_convolution_in_one_dimension_with_tiled_formats_allowed(tiled):
    torch.manual_seed(4)
    check_module(nn.Conv1d(3, 5, 3, padding=1), torch.randn(2, 3, 8), torch.float32, 1e-5)


def test_a_change_of_format_gives_the_tiles_and_comes_back(tiled):
    x = torch.arange(2 * 20 * 3 * 2, dtype=torch.float16).view(2, 20, 3, 2)
    five = torch_npu.npu_format_cast(x.npu(), 3)
    assert torch_npu.get_npu_format(five) == 3
    stored = torch.empty(2, 2, 3, 2, 16, dtype=torch.float16)
    assert acl.rt.synchronize_device() == 0
    assert acl.rt.memcpy(stored.data_ptr(), stored.nbytes, five.data_ptr(), stored.nbytes, 2) == 0
    assert torch.equal(stored, F.pad(x, (0, 0, 0, 0, 0, 12)).view(2, 2, 16, 3, 2).permute(0, 1, 3, 4, 2))
    assert torch.equal(five.cpu(), x)


@types([torch.float16, torch.float32])
def test_scaled_masked_softmax(draw, dtype):
    x = draw.values([2, 2, 32, 32], dtype, -4, 4).requires_grad_()
    mask = draw.values([2, 1, 32, 32], torch.bool, 0, 1)

    def formula(x, mask):
        return F.softmax((x * 0.5).masked_fill(mask, -10000), -1)

    function = lambda x, mask: torch_npu.npu_scaled_masked_softmax(x, mask, 0.5)
    check(function, x, mask, reference=formula, wide=True, atol=1e-3 if dtype == torch.float16 else 1e-6, rtol=1e-3)


@pytest.mark.parametrize("order", [1, 2, float("inf")])
def test_the_gradient_of_distances(draw, order):
    x, y = (draw.values([2, rows, 3], torch.float32, -4, 4).requires_grad_() for rows in (4, 5))
    check(lambda x, y: torch.cdist(x, y, order), x, y)
