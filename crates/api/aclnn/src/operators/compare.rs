//! Comparisons and tests.

use ops::elementwise::test;
use ops::formulas::logic::*;
use ops::reduce::any_passes;

use crate::prelude::*;

/// `out = self == other`.
#[operator(eq_tensor)]
fn aclnnEqTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(EQUAL, [&self_, &other], &out)
}

/// `out = self == other`.
#[operator(eq_scalar)]
fn aclnnEqScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(EQUAL, [&self_, &other], &out)
}

/// `out = self != other`.
#[operator(ne_tensor)]
fn aclnnNeTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(UNEQUAL, [&self_, &other], &out)
}

/// `out = self != other`.
#[operator(ne_scalar)]
fn aclnnNeScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(UNEQUAL, [&self_, &other], &out)
}

/// `out = self < other`.
#[operator(lt_tensor)]
fn aclnnLtTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(LESS, [&self_, &other], &out)
}

/// `out = self < other`.
#[operator(lt_scalar)]
fn aclnnLtScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(LESS, [&self_, &other], &out)
}

/// `out = self <= other`.
#[operator(le_tensor)]
fn aclnnLeTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(AT_MOST, [&self_, &other], &out)
}

/// `out = self <= other`.
#[operator(le_scalar)]
fn aclnnLeScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(AT_MOST, [&self_, &other], &out)
}

/// `out = self > other`.
#[operator(gt_tensor)]
fn aclnnGtTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(LESS, [&other, &self_], &out)
}

/// `out = self > other`.
#[operator(gt_scalar)]
fn aclnnGtScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(LESS, [&other, &self_], &out)
}

/// `out = self >= other`.
#[operator(ge_tensor)]
fn aclnnGeTensor(self_: Input, other: Input, out: Output) -> Plan {
    test(AT_MOST, [&other, &self_], &out)
}

/// `out = self >= other`.
#[operator(ge_scalar)]
fn aclnnGeScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    test(AT_MOST, [&other, &self_], &out)
}

/// Sets the one element of `out` to whether the tensors have the same shape and elements.
#[operator(equal)]
fn aclnnEqual(self_: Input, other: Input, out: Output) -> Plan {
    if self_.shape() != other.shape() {
        out.expect_sizes(&[])?;
        return copy(&Scalar::from(0), &out);
    }
    any_passes(UNEQUAL, [&self_, &other], true, &out)
}

/// Whether `element` is among `testElements`.
#[operator(isin)]
fn aclnnIsInScalarTensor(element: Scalar, testElements: Input, assumeUnique: bool, invert: bool, out: Output) -> Plan {
    _ = assumeUnique;
    any_passes(EQUAL, [&testElements, &element], invert, &out)
}

/// Whether each element equals `testElement`.
#[operator(isin_tensor_scalar)]
fn aclnnIsInTensorScalar(element: Input, testElement: Scalar, assumeUnique: bool, invert: bool, out: Output) -> Plan {
    _ = assumeUnique;
    test(if invert { UNEQUAL } else { EQUAL }, [&element, &testElement], &out)
}

/// Whether each element is neither infinite nor NaN.
#[operator(isfinite)]
fn aclnnIsFinite(self_: Input, out: Output) -> Plan {
    test(IS_FINITE, [&self_], &out)
}

/// `|self - other| <= atol + rtol * |other|`. Infinities are close only to themselves.
#[operator(isclose)]
fn aclnnIsClose(self_: Input, other: Input, rtol: f64, atol: f64, equalNan: bool, out: Output) -> Plan {
    ensure!(rtol >= 0.0 && atol >= 0.0, "rtol is {rtol} and atol {atol}, and neither may be negative");
    let [rtol, atol, equal_nan] = [rtol, atol, f64::truth(equalNan)].map(Scalar::from);
    test(IS_CLOSE, [&self_, &other, &rtol, &atol, &equal_nan], &out)
}
