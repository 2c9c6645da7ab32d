import json
import subprocess
import sys

import pytest
from compare import operators
from launch import PROGRAMS, run

TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", "2"]
SKIPPED = 77


@operators("MatmulAllReduce", "AllGatherMatmul", "MatmulReduceScatter")
def test_collectives_data_parallel_and_fused_matmuls_on_two_ranks():
    assert run(*TORCHRUN, PROGRAMS / "two_ranks.py") == []


def test_two_hosts_train_to_the_losses_of_one(tmp_path):
    tests, program = PROGRAMS.parents[1], PROGRAMS / "two_hosts.py"
    hosts = ["bash", tests / "support/hosts.sh", "2", "bash", tests / "torch/two_hosts.sh"]
    command = [*hosts, sys.executable, program, tmp_path / "two"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
    if done.returncode == SKIPPED:
        pytest.skip(done.stdout)
    assert done.returncode == 0, done.stdout + done.stderr
    assert run(*TORCHRUN, program, tmp_path / "one") == []
    one, two = (json.loads((tmp_path / name).read_text()) for name in ["one", "two"])
    assert two == one
    assert two[-1] < two[0] / 2
