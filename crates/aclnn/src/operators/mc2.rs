//! Matrix products fused with collectives.

use crate::prelude::*;

#[operator(all_gather_matmul)]
fn aclnnAllGatherMatmul(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    group: Str,
    gatherIndex: i64,
    commTurn: i64,
    streamMode: i64,
    output: ConstOutput,
    gatherOut: ConstOutput,
) -> Plan;

#[operator(matmul_all_reduce)]
fn aclnnMatmulAllReduce(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    group: Str,
    reduceOp: Str,
    commTurn: i64,
    streamMode: i64,
    output: ConstOutput,
) -> Plan;

#[operator(matmul_all_reduce_v2)]
fn aclnnMatmulAllReduceV2(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    x3: Input,
    group: Str,
    reduceOp: Str,
    commTurn: i64,
    streamMode: i64,
    output: ConstOutput,
) -> Plan;

#[operator(matmul_reduce_scatter)]
fn aclnnMatmulReduceScatter(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    group: Str,
    reduceOp: Str,
    commTurn: i64,
    streamMode: i64,
    output: ConstOutput,
) -> Plan;
