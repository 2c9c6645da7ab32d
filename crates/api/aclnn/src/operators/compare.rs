//! Comparisons and tests.

use ops::elementwise::test;
use ops::formulas::logic::*;
use ops::reduce::any_passes;

use crate::prelude::*;

/// `out = self == other`.
#[operator(eq_tensor)]
#[takes(self_: ORDINARY + U32 + U64.on(OLDER | P350))]
#[takes(other: ORDINARY + U64 + (U16 + U32).on(OLDER | A2) + BF16.on(P310P | P310B))]
#[takes(out: ORDINARY + (U32 + U64).on(OLDER | P350) + U16.on(P350))]
fn aclnnEqTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(EQUAL, [&self_, &other], &out)
}

/// `out = self == other`.
#[operator(eq_scalar)]
#[takes(self_: ORDINARY + U32 + U64.on(P350 | P910) + BF16.on(P310P | P310B) + C32)]
#[takes(out: ORDINARY + (U32 + U64).on(P350 | P910) + BF16.on(P310P | P310B) + U16.on(P350) + C32)]
fn aclnnEqScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(EQUAL, [&self_, &other], &out)
}

/// `out = self != other`.
#[operator(ne_tensor)]
#[takes(self_, other: ORDINARY + U64.on(P350); out: ORDINARY + WIDE_UNSIGNED.on(P350))]
fn aclnnNeTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(UNEQUAL, [&self_, &other], &out)
}

/// `out = self != other`.
#[operator(ne_scalar)]
#[takes(self_: ORDINARY + U64.on(P350) + C32; out: ORDINARY + WIDE_UNSIGNED.on(P350) + C32)]
fn aclnnNeScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(UNEQUAL, [&self_, &other], &out)
}

/// `out = self < other`.
#[operator(lt_tensor)]
#[takes(self_, other: EVERY - COMPLEX; out: REALS + BOOL + WIDE_UNSIGNED + COMPLEX.on(P350))]
fn aclnnLtTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(LESS, [&self_, &other], &out)
}

/// `out = self < other`.
#[operator(lt_scalar)]
#[takes(self_: EVERY - COMPLEX + C32; out: REALS + BOOL + WIDE_UNSIGNED + COMPLEX.on(P350) + C32)]
fn aclnnLtScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(LESS, [&self_, &other], &out)
}

/// `out = self <= other`.
#[operator(le_tensor)]
#[takes(self_, other: REALS + BOOL + U16 + U64.on(P350))]
#[takes(out: REALS + BOOL + U16 + (U32 + U64 + COMPLEX).on(P350))]
fn aclnnLeTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(AT_MOST, [&self_, &other], &out)
}

/// `out = self <= other`.
#[operator(le_scalar)]
#[takes(self_: REALS + BOOL + U16 + U64.on(P350) + C32)]
#[takes(out: REALS + BOOL + U16 + (U32 + U64 + COMPLEX).on(P350) + C32)]
fn aclnnLeScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(AT_MOST, [&self_, &other], &out)
}

/// `out = self > other`.
#[operator(gt_tensor)]
#[takes(self_: EVERY - COMPLEX; other: EVERY + BF16.on(P310P | P310B); out: EVERY)]
fn aclnnGtTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(LESS, [&other, &self_], &out)
}

/// `out = self > other`.
#[operator(gt_scalar)]
#[takes(self_: EVERY - COMPLEX + C32; out: EVERY + C32)]
fn aclnnGtScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(LESS, [&other, &self_], &out)
}

/// `out = self >= other`.
#[operator(ge_tensor)]
#[takes(self_: EVERY - COMPLEX)]
fn aclnnGeTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(AT_MOST, [&other, &self_], &out)
}

/// `out = self >= other`.
#[operator(ge_scalar)]
#[takes(self_: EVERY + BF16.on(OLDER) - COMPLEX.on(P350) + C32)]
fn aclnnGeScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(AT_MOST, [&other, &self_], &out)
}

/// Sets the one element of `out` to whether the tensors have the same shape and elements.
#[operator(equal)]
#[takes(self_: EVERY - COMPLEX; out: BOOL)]
fn aclnnEqual(self_: Input, other: Input, out: Output) -> Plan {
    if self_.shape() != other.shape() {
        out.expect_sizes(&[])?;
        return copy(&Scalar::from(0), &out);
    }
    any_passes(UNEQUAL, [&self_, &other], true, &out)
}

/// Whether `element` is among `testElements`.
#[operator(isin)]
#[takes(testElements: ORDINARY + U16; out: BOOL)]
fn aclnnIsInScalarTensor(element: Scalar, testElements: Input, assumeUnique: bool, invert: bool, out: Output) -> Plan {
    _ = assumeUnique;
    any_passes(EQUAL, [&testElements, &element], invert, &out)
}

/// Whether each element equals `testElement`.
#[operator(isin_tensor_scalar)]
#[takes(element: ORDINARY + U16 + C32; out: BOOL)]
fn aclnnIsInTensorScalar(element: Input, testElement: Scalar, assumeUnique: bool, invert: bool, out: Output) -> Plan {
    _ = assumeUnique;
    test(if invert { UNEQUAL } else { EQUAL }, [&element, &testElement], &out)
}

/// Whether each element is neither infinite nor NaN.
#[operator(isfinite)]
#[takes(self_: REALS + BOOL; out: BOOL)]
fn aclnnIsFinite(self_: Input, out: Output) -> Plan {
    test(IS_FINITE, [&self_], &out)
}

/// `|self - other| <= atol + rtol * |other|`. Infinities are close only to themselves.
#[operator(isclose)]
#[takes(self_, other: REALS + BOOL)]
fn aclnnIsClose(self_: Input, other: Input, rtol: f64, atol: f64, equalNan: bool, out: Output) -> Plan {
    ensure!(rtol >= 0.0 && atol >= 0.0, "rtol is {rtol} and atol {atol}, and neither may be negative");
    let [rtol, atol, equal_nan] = [rtol, atol, f64::truth(equalNan)].map(Scalar::from);
    test(IS_CLOSE, [&self_, &other, &rtol, &atol, &equal_nan], &out)
}

/// Whether each element is infinite.
#[operator(is_inf)]
#[takes(x: FLOATS.on(RECENT | P310P); out: BOOL.on(RECENT | P310P))]
fn aclnnIsInf(x: Input, out: ConstOutput) -> Plan {
    test(IS_INFINITE, [&x], &out)
}

/// Whether each element is positive infinity.
#[operator(isposinf)]
#[takes(self_: (REALS + BOOL - F64).on(RECENT | P310P); out: BOOL.on(RECENT | P310P))]
fn aclnnIsPosInf(self_: Input, out: Output) -> Plan {
    test(EQUAL, [&self_, &Scalar::from(f32::INFINITY)], &out)
}

/// Whether each element is negative infinity.
#[operator(isneginf)]
#[takes(self_: (REALS + BOOL - F64).on(RECENT | P310P); out: BOOL.on(RECENT | P310P))]
fn aclnnIsNegInf(self_: Input, out: Output) -> Plan {
    test(EQUAL, [&self_, &Scalar::from(f32::NEG_INFINITY)], &out)
}

/// Whether each element is negative, or is -0.
#[operator(signbit)]
#[takes(self_, out: EVERY - COMPLEX)]
fn aclnnSignbit(self_: Input, out: Output) -> Plan {
    test(HAS_SIGN_BIT, [&self_], &out)
}

/// `aclnnEqTensor` in place.
#[operator(eq_tensor)]
#[takes(selfRef: EVERY - U16 - U32.on(RECENT) - U64.on(A2))]
#[takes(other: EVERY + BF16.on(P310P | P310B) - (U16 + U32).on(P350))]
fn aclnnInplaceEqTensor(selfRef: ConstInOut, other: Input) -> Plan {
    test(EQUAL, [&selfRef, &other], &selfRef)
}

/// `aclnnEqScalar` in place.
#[operator(eq_scalar)]
#[takes(selfRef: ORDINARY + U32.on(P910) + U64.on(P350 | P910) + BF16.on(P310P | P310B))]
fn aclnnInplaceEqScalar(selfRef: ConstInOut, other: Scalar) -> Plan {
    test(EQUAL, [&selfRef, &other], &selfRef)
}

/// `aclnnNeTensor` in place.
#[operator(ne_tensor)]
#[takes(selfRef, other: ORDINARY + U64.on(P350))]
fn aclnnInplaceNeTensor(selfRef: InOut, other: Input) -> Plan {
    test(UNEQUAL, [&selfRef, &other], &selfRef)
}

/// `aclnnNeScalar` in place.
#[operator(ne_scalar)]
#[takes(selfRef: ORDINARY + U64.on(P350))]
fn aclnnInplaceNeScalar(selfRef: InOut, other: Scalar) -> Plan {
    test(UNEQUAL, [&selfRef, &other], &selfRef)
}

/// `aclnnLtTensor` in place.
#[operator(lt_tensor)]
#[takes(selfRef, other: EVERY - COMPLEX)]
fn aclnnInplaceLtTensor(selfRef: ConstInOut, other: Input) -> Plan {
    test(LESS, [&selfRef, &other], &selfRef)
}

/// `aclnnLtScalar` in place.
#[operator(lt_scalar)]
#[takes(selfRef: EVERY - COMPLEX)]
fn aclnnInplaceLtScalar(selfRef: ConstInOut, other: Scalar) -> Plan {
    test(LESS, [&selfRef, &other], &selfRef)
}

/// `aclnnLeTensor` in place.
#[operator(le_tensor)]
#[takes(selfRef, other: REALS + BOOL + U16 + U64.on(P350))]
fn aclnnInplaceLeTensor(selfRef: InOut, other: Input) -> Plan {
    test(AT_MOST, [&selfRef, &other], &selfRef)
}

/// `aclnnLeScalar` in place.
#[operator(le_scalar)]
#[takes(selfRef: REALS + BOOL + U16 + U64.on(P350))]
fn aclnnInplaceLeScalar(selfRef: InOut, other: Scalar) -> Plan {
    test(AT_MOST, [&selfRef, &other], &selfRef)
}

/// `aclnnGtTensor` in place.
#[operator(gt_tensor)]
#[takes(selfRef: EVERY - COMPLEX.on(OLDER | A2); other: EVERY + BF16.on(P310P | P310B))]
fn aclnnInplaceGtTensor(selfRef: ConstInOut, other: Input) -> Plan {
    test(LESS, [&other, &selfRef], &selfRef)
}

/// `aclnnGtScalar` in place.
#[operator(gt_scalar)]
#[takes(selfRef: EVERY - COMPLEX)]
fn aclnnInplaceGtScalar(selfRef: InOut, other: Scalar) -> Plan {
    test(LESS, [&other, &selfRef], &selfRef)
}

/// `aclnnGeTensor` in place.
#[operator(ge_tensor)]
#[takes(selfRef | other: EVERY - COMPLEX.on(OLDER | A2))]
fn aclnnInplaceGeTensor(selfRef: InOut, other: Input) -> Plan {
    test(AT_MOST, [&other, &selfRef], &selfRef)
}

/// `aclnnGeScalar` in place.
#[operator(ge_scalar)]
#[takes(selfRef: EVERY - COMPLEX)]
fn aclnnInplaceGeScalar(selfRef: InOut, other: Scalar) -> Plan {
    test(AT_MOST, [&other, &selfRef], &selfRef)
}
