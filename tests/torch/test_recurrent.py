"""LSTM and GRU."""

from contextlib import nullcontext

import pytest
import torch
from compare import check, operators, types
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

SAMPLES, FEATURES, UNITS = 3, 4, 5
# Sums of some hundred terms, which the operators take in fp32.
SUMS = {torch.float32: {"rtol": 1e-5, "atol": 2e-5}, torch.float16: {"rtol": 2e-3, "atol": 2e-3}}


def leaves(draw, dtype, shapes):
    return [draw.tensor(shape, dtype, -1, 1).requires_grad_() for shape in shapes]


def parameters(draw, dtype, gates, layers=1, directions=1, biases=True):
    shapes = []
    for features in [FEATURES] * directions + [directions * UNITS] * (layers - 1) * directions:
        shapes += [[gates * UNITS, features], [gates * UNITS, UNITS], *[[gates * UNITS]] * 2 * biases]
    return leaves(draw, dtype, shapes)


def joined(function):
    """One result, so that the gradient flows in through the output and the last states alike."""
    return lambda *args: torch.cat([result.flatten() for result in function(*args)])


def arguments(draw, dtype, gates):
    """For torch.lstm or torch.gru."""
    layers, directions, biases, batch_first = (
        draw.randint(1, 3),
        draw.randint(1, 2),
        draw.random() < 0.7,
        draw.random() < 0.5,
    )
    states = [[layers * directions, SAMPLES, UNITS]] * (gates - 2)
    x, *states = leaves(draw, dtype, [[SAMPLES, 6, FEATURES] if batch_first else [6, SAMPLES, FEATURES], *states])
    weights = parameters(draw, dtype, gates, layers, directions, biases)
    return x, states if gates == 4 else states[0], weights, biases, layers, 0.0, True, directions == 2, batch_first


@operators("LSTM", "LstmBackward")
@types(SUMS)
def test_lstm(draw, dtype):
    def lstm(*args):
        """torch.lstm would send all but a single plain layer to the graph engine."""
        return torch.ops.npu._lstm_npu(*args[:-1], batch_first=args[-1])[:3]

    check(joined(lstm), *arguments(draw, dtype, 4), reference=joined(torch.lstm), wide=True, **SUMS[dtype])


@operators("GRU", "GRUBackward")
@types(SUMS)
def test_gru(draw, dtype):
    check(joined(torch.gru), *arguments(draw, dtype, 3), wide=True, **SUMS[dtype])


@pytest.mark.parametrize("name", ["lstm", "gru"])
def test_sequences_of_several_lengths(draw, name):
    """On the NPU a packed sequence keeps its padding, and only an LSTM takes one."""

    def padded(x, states, weights):
        sizes = (torch.tensor(lengths) > torch.arange(6)[:, None]).sum(1).npu()
        operator = getattr(torch.ops.npu, f"_{name}_npu")
        return operator(x.flatten(0, 1), states, weights, *settings, batch_sizes=sizes)[: gates - 1]

    def packed(x, states, weights):
        x = pack_padded_sequence(x, lengths)
        output, *last = getattr(torch, name)(x.data, x.batch_sizes, states, weights, *settings)
        return pad_packed_sequence(x._replace(data=output))[0], *last

    gates, settings = 4 if name == "lstm" else 3, (True, 2, 0.0, True, True)
    lengths = [6, *sorted(draw.choices(range(1, 6), k=SAMPLES - 1), reverse=True)]
    x, *states = leaves(draw, torch.float32, [[6, SAMPLES, FEATURES], *[[4, SAMPLES, UNITS]] * (gates - 2)])
    tensors = x, states if name == "lstm" else states[0], parameters(draw, torch.float32, gates, 2, 2)
    with pytest.raises(RuntimeError, match="batchSizes is given, and must be null") if name == "gru" else nullcontext():
        check(joined(padded), *tensors, reference=joined(packed), wide=True, **SUMS[torch.float32])


@operators("ThnnFusedLstmCell", "ThnnFusedLstmCellBackward")
@pytest.mark.parametrize("biases", [False, True])
def test_lstm_cell(draw, biases):
    def fused(x, states, weights, recurrent_weights, *biases):
        return torch.ops.aten._thnn_fused_lstm_cell(x @ weights.T, states[0] @ recurrent_weights.T, states[1], *biases)[
            :2
        ]

    x, *states = leaves(draw, torch.float32, [[SAMPLES, FEATURES], [SAMPLES, UNITS], [SAMPLES, UNITS]])
    tensors = x, states, *parameters(draw, torch.float32, 4, biases=biases)
    check(joined(fused), *tensors, reference=joined(torch.lstm_cell), wide=True)
