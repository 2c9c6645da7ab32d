import re

from launch import npushim


def test_every_simulated_operator_has_a_test(named_operators):
    rows = re.findall(r"^.*\baclnn\w+GetWorkspaceSize\b.*$", npushim("coverage").stdout, re.MULTILINE)
    simulated = {re.search(r"aclnn(\w+)GetWorkspaceSize", row)[1] for row in rows if "not simulated" not in row}
    assert simulated == named_operators
