//! Arithmetic on two or three operands.

use crate::prelude::*;

/// `out = self + alpha * other`.
#[operator(add)]
fn aclnnAdd(self_: Input, other: Input, alpha: Scalar, out: Output) -> Plan {
    map_as(promote(&[&self_, &other]), formula!(|x, y, alpha| x.plus(alpha.times(y))), [&self_, &other, &alpha], &out)
}

#[operator(add)]
fn aclnnAdds(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan;

#[operator(clamp)]
fn aclnnClamp(self_: Input, clipValueMin: Scalar, clipValueMax: Scalar, out: Output) -> Plan;

#[operator(clamp)]
fn aclnnClampMin(self_: Input, clipValueMin: Scalar, out: Output) -> Plan;

#[operator(div)]
fn aclnnDiv(self_: Input, other: Input, out: Output) -> Plan;

#[operator(div)]
fn aclnnDivs(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(floor_divide)]
fn aclnnFloorDivides(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(add)]
fn aclnnInplaceAdd(selfRef: ConstInOut, other: Input, alpha: Scalar) -> Plan;

#[operator(addcdiv)]
fn aclnnInplaceAddcdiv(selfRef: ConstInOut, tensor1: Input, tensor2: Input, value: Scalar) -> Plan;

#[operator(addcmul)]
fn aclnnInplaceAddcmul(selfRef: ConstInOut, tensor1: Input, tensor2: Input, value: Scalar) -> Plan;

#[operator(add)]
fn aclnnInplaceAdds(selfRef: ConstInOut, other: Scalar, alpha: Scalar) -> Plan;

#[operator(clamp)]
fn aclnnInplaceClampMax(selfRef: ConstInOut, clipValueMax: Scalar) -> Plan;

#[operator(div)]
fn aclnnInplaceDiv(selfRef: InOut, other: Input) -> Plan;

#[operator(div)]
fn aclnnInplaceDivs(selfRef: InOut, other: Scalar) -> Plan;

#[operator(lerp_scalar)]
fn aclnnInplaceLerps(selfRef: InOut, end: Input, weight: Scalar) -> Plan;

#[operator(mul)]
fn aclnnInplaceMul(selfRef: InOut, other: Input) -> Plan;

#[operator(mul)]
fn aclnnInplaceMuls(selfRef: InOut, other: Scalar) -> Plan;

#[operator(pow_tensor_tensor)]
fn aclnnInplacePowTensorTensor(self_: ConstInOut, exponent: Input) -> Plan;

#[operator(sub)]
fn aclnnInplaceSub(selfRef: InOut, other: Input, alpha: Scalar) -> Plan;

#[operator(sub)]
fn aclnnInplaceSubs(selfRef: InOut, other: Scalar, alpha: Scalar) -> Plan;

#[operator(maximum)]
fn aclnnMaximum(self_: Input, other: Input, out: Output) -> Plan;

#[operator(minimum)]
fn aclnnMinimum(self_: Input, other: Input, out: Output) -> Plan;

#[operator(mul)]
fn aclnnMul(self_: Input, other: Input, out: Output) -> Plan;

#[operator(mul)]
fn aclnnMuls(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(pow)]
fn aclnnPowScalarTensor(self_: Scalar, exponent: Input, out: ConstOutput) -> Plan;

#[operator(pow)]
fn aclnnPowTensorScalar(self_: Input, exponent: Scalar, out: ConstOutput) -> Plan;

#[operator(remainder)]
fn aclnnRemainderTensorScalar(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(rsub)]
fn aclnnRsubs(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan;

#[operator(sub)]
fn aclnnSub(self_: Input, other: Input, alpha: Scalar, out: Output) -> Plan;

#[operator(sub)]
fn aclnnSubs(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan;
