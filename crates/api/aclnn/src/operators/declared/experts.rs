//! Routing of experts.

use crate::prelude::*;

#[operator(moe_init_routing_v2)]
fn aclnnMoeInitRoutingV2(
    x: Input, expertIdx: Input, activeNumOptional: i64, expertCapacityOptional: i64, expertNumOptional: i64,
    dropPadModeOptional: i64, expertTokensCountOrCumsumFlagOptional: i64, expertTokensBeforeCapacityFlagOptional: bool,
    expandedXOut: Input, expandedRowIdxOut: Input, expertTokensCountOrCumsumOutOptional: Input,
    expertTokensBeforeCapacityOutOptional: Input,
) -> Plan;

#[operator(moe_token_permute_with_routing_map)]
fn aclnnMoeTokenPermuteWithRoutingMap(
    tokens: Input, routingMap: Input, probsOptional: Input, numOutTokens: i64, dropAndPad: bool,
    permuteTokensOut: Output, permuteProbsOutOptional: Output, sortedIndicesOut: Output,
) -> Plan;

#[operator(moe_token_permute_with_routing_map_grad)]
fn aclnnMoeTokenPermuteWithRoutingMapGrad(
    permutedTokenOutputGrad: Input, permutedProbsOutputGradOptional: Input, sortedIndices: Input,
    routingMapOptional: Input, numExperts: i64, tokensNum: i64, dropAndPad: bool, tokensGradOut: Output,
    probsGradOutOptional: Output,
) -> Plan;

#[operator(moe_token_unpermute_with_routing_map)]
fn aclnnMoeTokenUnpermuteWithRoutingMap(
    permutedTokens: Input, sortedIndices: Input, routingMapOptional: Input, probsOptional: Input, paddedMode: bool,
    restoreShapeOptional: Ints, unpermutedTokens: Output, outIndex: Output, permuteTokenId: Output,
    permuteProbs: Output,
) -> Plan;
