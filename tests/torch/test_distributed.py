from compare import operators
from launch import PROGRAMS, run


@operators("MatmulAllReduce", "AllGatherMatmul", "MatmulReduceScatter")
def test_collectives_data_parallel_and_fused_matmuls_on_two_ranks():
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", "2"]
    assert run(*torchrun, PROGRAMS / "two_ranks.py") == []
