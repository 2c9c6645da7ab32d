import re
from pathlib import Path

from launch import npushim


def test_every_simulated_operator_has_a_test(named_operators):
    rows = re.findall(r"^.*\baclnn\w+GetWorkspaceSize\b.*$", npushim("coverage").stdout, re.MULTILINE)
    simulated = {re.search(r"aclnn(\w+)GetWorkspaceSize", row)[1] for row in rows if "not simulated" not in row}
    # Those that PyTorch never calls are tested from C.
    from_c = re.findall(r"RUN\(aclnn(\w+)", (Path(__file__).parents[1] / "aclnn/values.c").read_text())
    assert simulated == named_operators | set(from_c)
