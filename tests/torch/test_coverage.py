import re
from pathlib import Path

import calls
import pytest
from compare import ON_350
from launch import npushim

# torch_npu calls these on an Atlas 350, and others in their place elsewhere.
ONLY_ON_350 = {
    "GeluV2",
    "GeluBackwardV2",
    "FlashAttentionScoreV4",
    "FlashAttentionScoreGradV4",
    "FusedInferAttentionScoreV5",
    "BatchMatMulWeightNz",
    "WeightQuantBatchMatmulNz",
    "DropoutV3",
    "DropoutV3Grad",
    "MaxPool2dWithIndices",
    "MaxPool2dWithIndicesBackward",
    "Bucketize",
    "InplaceRandomWithoutFromTo",
    "InplaceRandomWithoutFromToTensor",
    "SimThreadExponential",
}


def test_every_simulated_operator_has_a_test():
    rows = re.findall(r"^.*\baclnn\w+GetWorkspaceSize\b.*$", npushim("coverage").stdout, re.MULTILINE)
    simulated = {re.search(r"aclnn(\w+)GetWorkspaceSize", row)[1] for row in rows if "not simulated" not in row}
    # Those that PyTorch never calls are tested from C.
    sources = [path.read_text() for path in (Path(__file__).parents[1] / "api/aclnn").glob("*.c")]
    from_c = re.findall(r"RUN\(aclnn(\w+)", "".join(sources))
    assert simulated == calls.NAMED | set(from_c)


@pytest.mark.varies
def test_every_operator_was_run_by_a_test_that_names_it():
    due = ONLY_ON_350 if ON_350 else calls.NAMED - ONLY_ON_350
    assert sorted(due - calls.DESELECTED - calls.RAN) == []
