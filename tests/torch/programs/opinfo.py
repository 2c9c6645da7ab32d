"""Runs PyTorch's OpInfo database in fp32 on the NPU and on the CPU, forward and backward, and compares the results.

Prints a line of JSON for each operator, with its name and what is wrong with each sample that is not right.
"""

import argparse
import json
import random
import re
import warnings
from contextlib import nullcontext
from unittest import mock

import torch
import torch_npu  # noqa: F401
from card_gelu import CardGelu
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

TOLERANCE = 1e-4
# Of a random sample, on each device.
DRAWS = 40
MOST_RANDOM_SAMPLES = 4
ERRORS = (AssertionError, IndexError, RuntimeError, TypeError, ValueError)


def moved(value, device, dtype):
    """A copy with the same strides. An argument that names the CPU names `device` instead."""
    if isinstance(value, (str, torch.device)) and str(value) == "cpu":
        return device
    if not isinstance(value, torch.Tensor):
        return value
    if value.layout != torch.strided:
        return value.detach().to(device, copy=True).requires_grad_(value.requires_grad)
    storage = value.detach().as_strided([value.untyped_storage().nbytes() // value.element_size()], [1], 0)
    storage = storage.to(device, dtype if value.dtype == torch.float32 else None, copy=True)
    return storage.as_strided(value.shape, value.stride(), value.storage_offset()).requires_grad_(value.requires_grad)


def differentiable(values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor) and value.requires_grad]


def dropout_arguments(gradient, mask, scale):
    """As a forward pass leaves them. A scale of 1 drops nothing, and torch_npu's mask is bits, in blocks of 128."""
    mask = mask.cpu() | (scale == 1)
    if gradient.is_npu:
        bits = torch.nn.functional.pad(mask.flatten(), (0, -mask.numel() % 128))
        mask = (bits.view(-1, 8) * 2 ** torch.arange(8)).sum(1).byte().npu()
    # PyTorch's second derivative would read those bits as booleans.
    return gradient.detach(), mask, scale


def evaluate(operator, sample, device, dtype=None, seed=0):
    """The results, and the gradients of the inputs."""
    args, kwargs = tree_map(lambda value: moved(value, device, dtype), ([sample.input, *sample.args], sample.kwargs))
    if operator.name == "tensor_split":
        args[1] = sample.args[0]  # It wants its indices on the CPU.
    if operator.name == "native_dropout_backward":
        args = dropout_arguments(*args)
    as_a_card = CardGelu if operator.name == "nn.functional.gelu" and device == "cpu" else nullcontext
    set_seed = torch.manual_seed
    # The database gives its random operators one seed of its own.
    with mock.patch("torch.manual_seed", lambda _: set_seed(seed)), as_a_card():
        results = operator(*args, **kwargs)
    results = tree_leaves(sample.output_process_fn_grad(results) if operator.supports_autograd else results)
    inputs, outputs, gradients = differentiable((args, kwargs)), differentiable(results), ()
    if inputs and outputs:
        generator = torch.Generator().manual_seed(0)
        weights = [torch.randn(out.shape, generator=generator).to(out.device, out.dtype) for out in outputs]
        gradients = torch.autograd.grad(outputs, inputs, weights, allow_unused=True)
    if re.match("(new_)?empty", operator.name):
        results = [result.zero_() for result in results]
    return {"result": results, "gradient": gradients}


def fetched(values):
    return [value.detach().cpu() if isinstance(value, torch.Tensor) else value for value in tree_leaves(values)]


def kinds(values):
    return tree_map_only(torch.Tensor, lambda value: torch.empty(value.shape, dtype=value.dtype, device="meta"), values)


def difference(actual, expected):
    """The error, unless all values of equal shapes are close. A sum may lose what its largest terms lose."""
    for pair in zip(tree_leaves(actual), tree_leaves(expected), strict=True):
        if getattr(pair[0], "shape", None) != getattr(pair[1], "shape", None):
            continue
        ours, theirs = fetched(pair)
        is_sized = isinstance(theirs, torch.Tensor) and theirs.is_floating_point() and theirs.numel()
        largest = theirs.to_dense().nan_to_num(0, 0, 0).abs().max().item() if is_sized else 0
        tolerance = {"rtol": TOLERANCE, "atol": max(TOLERANCE, 1e-5 * largest)}
        try:
            torch.testing.assert_close(ours, theirs, equal_nan=True, check_dtype=False, **tolerance)
        except AssertionError as error:
            return error
    return None


def moments(operator, sample, device):
    """A row for each draw, with the first element, the mean and the mean magnitude of each of its tensors."""
    draws = [fetched(evaluate(operator, sample, device, seed=seed)) for seed in range(DRAWS)]
    tensors = [[value.double().flatten() for value in draw if value is not None and value.numel()] for draw in draws]
    return torch.tensor([[each for x in draw for each in (x[0], x.mean(), x.abs().mean())] for draw in tensors])


def assert_same_distribution(actual, expected):
    """Kolmogorov and Smirnov's test of each column, at a level of one in 100,000."""
    for low, high in [(actual, expected), (expected, actual)]:
        low, high = low.sort(0).values[: DRAWS * 9 // 20], high.sort(0).values[DRAWS * 11 // 20 :]
        assert (low <= high + TOLERANCE * (1 + high.abs())).all(), "the distributions differ"


def check(operator, sample, expected):
    """Returns whether the sample is random, so that only distributions could be compared."""
    actual = evaluate(operator, sample, "npu")
    error = difference(actual, expected)
    # The CPU's own rounding may be the larger.
    differs = error and difference(actual, evaluate(operator, sample, "cpu", torch.float64))
    if differs:
        on_cpu = moments(operator, sample, "cpu")
        if torch.allclose(on_cpu, on_cpu[:1], 0, 0, equal_nan=True):
            raise error
        assert_same_distribution(moments(operator, sample, "npu"), on_cpu)
    # Last, so that a wrong shape hides no wrong value.
    torch.testing.assert_close(kinds(actual), kinds(expected))
    return bool(differs)


def judge(operator, most):
    """Of at most `most` samples. One that the CPU cannot run does not count."""
    samples = list(operator.sample_inputs("cpu", torch.float32, requires_grad=operator.supports_autograd))
    verdict = {"name": operator.full_name, "samples": 0, "random": 0, "faults": []}
    for index in sorted(random.Random(0).sample(range(len(samples)), min(most, len(samples)))):
        try:
            expected = evaluate(operator, samples[index], "cpu")
        except ERRORS:
            continue
        verdict["samples"] += 1
        try:
            verdict["random"] += check(operator, samples[index], expected)
        except ERRORS as error:
            verdict["faults"].append(f"sample {index}: {' '.join(str(error).split())}")
        if verdict["random"] == MOST_RANDOM_SAMPLES:
            break
    return verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that picks operators by name")
    parser.add_argument("--samples", type=int, default=24, help="the most samples of one operator")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    warnings.filterwarnings("default", ".*run on the CPU")
    for operator in op_db:
        if operator.supports_dtype(torch.float32, "cpu") and re.search(options.pattern, operator.full_name):
            print(json.dumps(judge(operator, options.samples)), flush=True)


main()
