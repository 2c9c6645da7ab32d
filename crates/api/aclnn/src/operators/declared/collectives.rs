//! Operators that are fused with a collective.

use crate::prelude::*;

#[operator(allto_allv_grouped_mat_mul)]
fn aclnnAlltoAllvGroupedMatMul(
    gmmX: Input, gmmWeight: Input, sendCountsTensorOptional: Input, recvCountsTensorOptional: Input, mmXOptional: Input,
    mmWeightOptional: Input, group: Str, epWorldSize: i64, sendCounts: Ints, recvCounts: Ints, transGmmWeight: bool,
    transMmWeight: bool, permuteOutFlag: bool, gmmY: Output, mmYOptional: Output, permuteOutOptional: Output,
) -> Plan;

#[operator(distribute_barrier)]
fn aclnnDistributeBarrier(xRef: InOut, group: Str, worldSize: i64) -> Plan;

#[operator(grouped_mat_mul_allto_allv)]
fn aclnnGroupedMatMulAlltoAllv(
    gmmX: Input, gmmWeight: Input, sendCountsTensorOptional: Input, recvCountsTensorOptional: Input, mmXOptional: Input,
    mmWeightOptional: Input, group: Str, epWorldSize: i64, sendCounts: Ints, recvCounts: Ints, transGmmWeight: bool,
    transMmWeight: bool, y: Output, mmYOptional: Output,
) -> Plan;

#[operator(moe_distribute_combine)]
fn aclnnMoeDistributeCombine(
    expandX: Input, expertIds: Input, expandIdx: Input, epSendCounts: Input, expertScales: Input, tpSendCounts: Input,
    xActiveMask: Input, activationScale: Input, weightScale: Input, groupList: Input, expandScales: Input, groupEp: Str,
    epWorldSize: i64, epRankId: i64, moeExpertNum: i64, groupTp: Str, tpWorldSize: i64, tpRankId: i64,
    expertShardType: i64, sharedExpertNum: i64, sharedExpertRankNum: i64, globalBs: i64, outDtype: i64,
    commQuantMode: i64, groupListType: i64, x: Output,
) -> Plan;

#[operator(moe_distribute_combine_add_rms_norm)]
fn aclnnMoeDistributeCombineAddRmsNorm(
    expandX: Input, expertIds: Input, assistInfoForCombine: Input, epSendCounts: Input, expertScales: Input,
    residualX: Input, gamma: Input, tpSendCountsOptional: Input, xActiveMaskOptional: Input,
    activationScaleOptional: Input, weightScaleOptional: Input, groupListOptional: Input, expandScalesOptional: Input,
    sharedExpertXOptional: Input, groupEp: Str, epWorldSize: i64, epRankId: i64, moeExpertNum: i64, groupTp: Str,
    tpWorldSize: i64, tpRankId: i64, expertShardType: i64, sharedExpertNum: i64, sharedExpertRankNum: i64,
    globalBs: i64, outDtype: i64, commQuantMode: i64, groupListType: i64, commAlg: Str, normEps: f32, yOut: Output,
    rstdOut: Output, xOut: Output,
) -> Plan;

#[operator(moe_distribute_combine_v2)]
fn aclnnMoeDistributeCombineV2(
    expandX: Input, expertIds: Input, assistInfoForCombine: Input, epSendCounts: Input, expertScales: Input,
    tpSendCountsOptional: Input, xActiveMaskOptional: Input, activationScaleOptional: Input, weightScaleOptional: Input,
    groupListOptional: Input, expandScalesOptional: Input, sharedExpertXOptional: Input, groupEp: Str, epWorldSize: i64,
    epRankId: i64, moeExpertNum: i64, groupTp: Str, tpWorldSize: i64, tpRankId: i64, expertShardType: i64,
    sharedExpertNum: i64, sharedExpertRankNum: i64, globalBs: i64, outDtype: i64, commQuantMode: i64,
    groupListType: i64, commAlg: Str, xOut: Output,
) -> Plan;

#[operator(moe_distribute_dispatch)]
fn aclnnMoeDistributeDispatch(
    x: Input, expertIds: Input, scales: Input, xActiveMask: Input, expertScales: Input, groupEp: Str, epWorldSize: i64,
    epRankId: i64, moeExpertNum: i64, groupTp: Str, tpWorldSize: i64, tpRankId: i64, expertShardType: i64,
    sharedExpertNum: i64, sharedExpertRankNum: i64, quantMode: i64, globalBs: i64, expertTokenNumsType: i64,
    expandX: Output, dynamicScales: Output, expandIdx: Output, expertTokenNums: Output, epRecvCounts: Output,
    tpRecvCounts: Output, expandScales: Output,
) -> Plan;

#[operator(moe_distribute_dispatch_v2)]
fn aclnnMoeDistributeDispatchV2(
    x: Input, expertIds: Input, scalesOptional: Input, xActiveMaskOptional: Input, expertScalesOptional: Input,
    groupEp: Str, epWorldSize: i64, epRankId: i64, moeExpertNum: i64, groupTp: Str, tpWorldSize: i64, tpRankId: i64,
    expertShardType: i64, sharedExpertNum: i64, sharedExpertRankNum: i64, quantMode: i64, globalBs: i64,
    expertTokenNumsType: i64, commAlg: Str, expandXOut: Output, dynamicScalesOut: Output,
    assistInfoForCombineOut: Output, expertTokenNumsOut: Output, epRecvCountsOut: Output, tpRecvCountsOut: Output,
    expandScalesOut: Output,
) -> Plan;

#[operator(moe_update_expert)]
fn aclnnMoeUpdateExpert(
    expertIds: Input, eplbTable: Input, expertScalesOptional: Input, pruningThresholdOptional: Input,
    activeMaskOptional: Input, localRankId: i64, worldSize: i64, balanceMode: i64, balancedExpertIds: Output,
    balancedActiveMask: Output,
) -> Plan;

#[operator(quant_matmul_all_reduce)]
fn aclnnQuantMatmulAllReduce(
    x1: Input, x2: Input, bias: Input, x3: Input, dequantScale: Input, group: Str, reduceOp: Str, commTurn: i64,
    streamMode: i64, output: Input,
) -> Plan;

#[operator(quant_matmul_all_reduce_v2)]
fn aclnnQuantMatmulAllReduceV2(
    x1: Input, x2: Input, biasOptional: Input, x3Optional: Input, dequantScale: Input, pertokenScaleOptional: Input,
    group: Str, reduceOp: Str, commTurn: i64, streamMode: i64, output: Input,
) -> Plan;

#[operator(quant_matmul_all_reduce_v3)]
fn aclnnQuantMatmulAllReduceV3(
    x1: Input, x2: Input, biasOptional: Input, x3Optional: Input, dequantScale: Input, pertokenScaleOptional: Input,
    commQuantScale1Optional: Input, commQuantScale2Optional: Input, group: Str, reduceOp: Str, commTurn: i64,
    streamMode: i64, output: Input,
) -> Plan;

#[operator(quant_matmul_all_reduce_v4)]
fn aclnnQuantMatmulAllReduceV4(
    x1: Input, x2: Input, biasOptional: Input, x3Optional: Input, x1ScaleOptional: Input, x2Scale: Input,
    commQuantScale1Optional: Input, commQuantScale2Optional: Input, group: Str, reduceOp: Str, commTurn: i64,
    streamMode: i64, groupSize: i64, commQuantMode: i64, output: Input,
) -> Plan;

#[operator(weight_quant_matmul_all_reduce)]
fn aclnnWeightQuantMatmulAllReduce(
    x1: Input, x2: Input, bias: Input, antiquantScale: Input, antiquantOffset: Input, x3: Input, group: Str,
    reduceOp: Str, commTurn: i64, streamMode: i64, antiquantGroupSize: i64, output: Input,
) -> Plan;
