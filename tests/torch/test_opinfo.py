"""PyTorch's OpInfo database in fp32, forward and backward, against the CPU.

To look at some operators alone: `npushim run -- python tests/torch/programs/opinfo.py 'pool|conv'`.
"""

import json
import re
from pathlib import Path

import pytest
from launch import PROGRAMS, observe

CHANNELS_LAST = "Only contiguous_format or preserve_format"
NO_FP64 = "torch.float32 != torch.float64"
OWN_SHAPE = r"'shape' do not match.*\['result'\]\[1\]"
DILATION = "dilation is .*, and must be 1"

# The operators that are not right, and what every sample that fails must say.
KNOWN = {
    # torch_npu converts to no memory format but the contiguous one.
    "bfloat16 bool byte cdouble cfloat char float half int long short": CHANNELS_LAST,
    "nn.functional.max_unpool2d nn.functional.max_unpool2d.grad": "only supported contiguous memory format",
    # It gives fp32 for a conversion to fp64.
    "double float_power to": f"{NO_FP64}|{CHANNELS_LAST}",
    # It gives results of its own shapes and types: a bit mask or int32 for indices, and statistics that are not due.
    "nn.functional.max_pool1d nn.functional.max_pool2d": f"{OWN_SHAPE}|{DILATION}",
    "nn.functional.adaptive_max_pool3d nn.functional.max_pool3d": f"torch.int32 != torch.int64|{DILATION}",
    "_native_batch_norm_legit native_batch_norm native_layer_norm": OWN_SHAPE,
    # Its gradient of a product reshapes an empty factor with a size of -1.
    "__rmatmul__ linalg.pinv.singular matmul": "cannot reshape tensor of 0 elements",
    # It has no gradient for the target.
    "nn.functional.binary_cross_entropy_with_logits": r"None mismatch.*\['gradient'\]\[1\]",
    # It has no kernel for these sparse tensors.
    "sparse.mm.reduce sparse.sampled_addmm": "from the 'SparseCsrnpu' backend",
    # A card refuses the argument.
    "max_pool2d_with_indices_backward": DILATION,
    "log_softmax.with_dtype nn.functional.softmin.with_dtype softmax.with_dtype": "gradOutput is fp64, and must be",
    "gather": "index is uint8, and must be",
    "linalg.eig": "aclnnMatmul.* is complex64, and must be",
    "chalf": f"is complex32, and must be|{CHANNELS_LAST}",
    # npushim does not simulate aclStft, and torch_npu has no gradient for the window.
    "stft": "aclStft.* not in libopapi.so|with respect to argument 'window'",
}
CAUSES = {name: cause for names, cause in KNOWN.items() for name in names.split()}


@pytest.fixture(scope="module")
def sweep():
    """The faults of each operator that the CPU can run, the findings, and the kernels that fell back to the CPU."""
    options = ["--suppressions", Path(__file__).with_name("known.supp")]
    done, findings = observe(PROGRAMS / "opinfo.py", options=options)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-3000:]
    verdicts = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    fallbacks = set(re.findall(r"Warning: (.*) run on the CPU", done.stderr))
    return {verdict["name"]: verdict["faults"] for verdict in verdicts if verdict["samples"]}, findings, fallbacks


def test_only_the_listed_operators_are_not_right_and_only_for_their_cause(sweep):
    faults, *_ = sweep
    is_explained = lambda name, fault: name in CAUSES and re.search(CAUSES[name], fault)
    assert [f"{name}, {fault}" for name in faults for fault in faults[name] if not is_explained(name, fault)] == []
    assert sum(not found for found in faults.values()) >= 635


def test_no_listed_operator_has_become_right(sweep):
    faults, *_ = sweep
    assert [name for name in CAUSES if not faults[name]] == []


def test_no_other_kernel_falls_back_to_the_cpu(sweep):
    """Such a kernel is right whatever npushim does. torch_npu warns once about each."""
    *_, fallbacks = sweep
    assert len(fallbacks) == 98, "\n".join(sorted(fallbacks))


def test_the_checks_find_nothing(sweep):
    _, findings, _ = sweep
    assert findings == []
