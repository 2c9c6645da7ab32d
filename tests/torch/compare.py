"""Runs one function on the CPU and on the NPU, with the same values, strides and offsets, and compares the results."""

import csv
import random
import re
from pathlib import Path

import pytest
import torch
from torch.utils._pytree import tree_leaves, tree_map

FLOATS = [torch.float32, torch.float16, torch.bfloat16]
INTEGERS = [torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8]
ROUNDS = 4

ON_350 = torch.npu.get_device_name().startswith("Ascend950")


def listed_types():
    """For each operator and parameter, the types that the vendor's sources list for this product."""
    with (Path(__file__).parents[1] / "conformance/aclnn/operator-types.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        return {(r["operator"], r["parameter"]): r["atlas-350" if ON_350 else "atlas-a2"].split(",") for r in rows}


LISTED = listed_types()
REFUSAL = re.compile(r"(aclnn\w+)GetWorkspaceSize returned 161002: (\w+) is (bool|u?int\d+), and must be .* on Atlas")


def is_refused_by_a_card(error):
    """Whether the error is about an integer or boolean type that the table leaves out. Every float type must run."""
    refusal = REFUSAL.search(str(error))
    if not refusal:
        return False
    operator, parameter, dtype = refusal.groups()
    # Two operands that are promoted share the first one's list.
    rows = [(operator, parameter), *((operator, first) for first in ["self", "selfRef"] if parameter == "other")]
    return any(row in LISTED and dtype.upper() not in LISTED[row] for row in rows)


def operators(*names):
    """Names the aclnn operators that a test runs. test_coverage.py wants each simulated one named, and seen to run."""
    return pytest.mark.operators(*names)


def case(operator, function):
    """A parameter that is a function, and reaches that operator."""
    return pytest.param(function, marks=operators(operator), id=operator)


def types(dtypes):
    return pytest.mark.parametrize("dtype", dtypes, ids=lambda dtype: str(dtype).removeprefix("torch."))


class Draw(random.Random):
    """Seeded shapes and CPU tensors. The `draw` fixture gives one, and repeats the test ROUNDS times."""

    def __init__(self, seed):
        super().__init__(seed)
        self.generator = torch.Generator().manual_seed(self.getrandbits(63))

    def shape(self, min_rank=0, max_rank=4, smallest=1, largest=6):
        return [self.randint(smallest, largest) for _ in range(self.randint(min_rank, max_rank))]

    def dim(self, shape):
        return self.randrange(-len(shape), len(shape))

    def broadcastable(self, shape):
        """A shape that broadcasts to `shape`."""
        return [self.choice([1, size, size]) for size in shape[self.randint(0, len(shape)) :]]

    def values(self, shape, dtype, low, high):
        if dtype == torch.bool:
            return torch.rand(shape, generator=self.generator) < 0.5
        if dtype.is_floating_point:
            return (low + (high - low) * torch.rand(shape, generator=self.generator, dtype=torch.float64)).to(dtype)
        return torch.randint(max(int(low), torch.iinfo(dtype).min), int(high), shape, generator=self.generator).to(
            dtype
        )

    def tensor(self, shape, dtype=torch.float32, low=-4, high=4):
        """Values in [low, high). Most tensors have permuted dimensions, gaps and an offset."""
        if self.random() < 0.3:
            return self.values(list(shape), dtype, low, high)
        order = self.sample(range(len(shape)), len(shape))
        cuts = [(self.randint(0, 1), self.choice([1, 1, 2])) for _ in order]
        whole = self.values(
            [start + shape[dim] * step for dim, (start, step) in zip(order, cuts, strict=True)], dtype, low, high
        )
        view = whole[tuple(slice(start, None, step) for start, step in cuts)]
        return view.permute([order.index(dim) for dim in range(len(shape))])


def storage_of(tensor):
    return tensor.detach().as_strided([tensor.untyped_storage().nbytes() // tensor.element_size()], [1], 0)


def twin(value, device, dtype=None):
    """A copy of a tensor with its strides, its offset and the bytes around it. Anything else is passed on."""
    if not isinstance(value, torch.Tensor):
        return value
    storage = storage_of(value).to(device, dtype if value.is_floating_point() else None, copy=True)
    copy = storage.as_strided(value.shape, value.stride(), value.storage_offset())
    return copy.detach().requires_grad_(value.requires_grad)


def to_cpu(value):
    """Fetches with plain copies, so that a test depends on no operator but its own."""
    return twin(value, "cpu").detach() if isinstance(value, torch.Tensor) else value


def evaluate(function, args, device, dtype=None):
    """The results, then the gradients of the arguments that ask for one, then the arguments' whole storage."""
    args = tree_map(lambda value: twin(value, device, dtype), args)
    tensors = [value for value in tree_leaves(args) if isinstance(value, torch.Tensor)]
    results = [value for value in tree_leaves(function(*args)) if value is not None]
    if leaves := [tensor for tensor in tensors if tensor.requires_grad]:
        # Multiples of 1/4 are exact in every type.
        seed = Draw(0).values(list(results[0].shape), torch.int8, -4, 5) / 4
        results += torch.autograd.grad(results[0], leaves, seed.to(results[0].dtype).to(device))
    return [to_cpu(value) for value in results + [storage_of(tensor) for tensor in tensors]]


def check(function, *args, reference=None, wide=False, **tolerance):
    """Compares `function` on the NPU with `reference`, by default the same function, on the CPU.

    The tolerance is PyTorch's for the type. `wide` computes the expected values in float64 and rounds them once, for
    operators whose CPU form rounds after each step. Where a card refuses a type, that refusal is the expected result.
    """
    try:
        actual = evaluate(function, args, "npu")
    except RuntimeError as error:
        if is_refused_by_a_card(error):
            return
        raise
    expected = evaluate(reference or function, args, "cpu", torch.float64 if wide else None)
    if wide:
        expected = [e.to(a.dtype) if e.is_floating_point() else e for a, e in zip(actual, expected, strict=True)]
    torch.testing.assert_close(actual, expected, equal_nan=True, **tolerance)
