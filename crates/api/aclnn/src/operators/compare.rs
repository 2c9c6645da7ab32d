//! Comparisons and tests.

use ops::elementwise::test;
use ops::rows::map_rows;

use crate::prelude::*;

const EQUAL: Formula<2> = formula!(|x, y| T::truth(x == y));
const UNEQUAL: Formula<2> = formula!(|x, y| T::truth(x != y));
const LESS: Formula<2> = formula!(|x, y| T::truth(x < y));
const AT_MOST: Formula<2> = formula!(|x, y| T::truth(x <= y));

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

/// Sets the one element of `out` to whether some element of `x` passes `formula` with `y`, or to the opposite.
fn test_any(formula: Formula<2>, [x, y]: [&Tensor; 2], invert: bool, out: &Tensor) -> Plan {
    out.expect_sizes(&[])?;
    let passed = Tensor::zeros(DType::Bool, x.shape());
    let any = map_rows::<f32>(1, &[&passed], &[out], move |passed, out| {
        out[0][0] = f32::truth(passed[0].contains(&1.0) != invert)
    });
    Ok(test(formula, [x, y], &passed)?.then(any))
}

/// Sets the one element of `out` to whether the tensors have the same shape and elements.
#[operator(equal)]
fn aclnnEqual(self_: Input, other: Input, out: Output) -> Plan {
    if self_.shape() != other.shape() {
        out.expect_sizes(&[])?;
        return copy(&Scalar::from(0), &out);
    }
    test_any(UNEQUAL, [&self_, &other], true, &out)
}

/// Whether `element` is among `testElements`.
#[operator(isin)]
fn aclnnIsInScalarTensor(element: Scalar, testElements: Input, assumeUnique: bool, invert: bool, out: Output) -> Plan {
    _ = assumeUnique;
    test_any(EQUAL, [&testElements, &element], invert, &out)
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
    test(formula!(|x| T::truth(x.to_f64().is_finite())), [&self_], &out)
}

/// `|self - other| <= atol + rtol * |other|`. Infinities are close only to themselves.
#[operator(isclose)]
fn aclnnIsClose(self_: Input, other: Input, rtol: f64, atol: f64, equalNan: bool, out: Output) -> Plan {
    ensure!(rtol >= 0.0 && atol >= 0.0, "rtol is {rtol} and atol {atol}, and neither may be negative");
    let formula = formula!(
        float: |x, y, rtol, atol, equal_nan| {
            let is_near = (x - y).is_finite() && (x - y).abs() <= atol + (rtol * y).abs();
            T::truth(x == y || is_near || equal_nan.is_true() && x.is_nan() && y.is_nan())
        }
    );
    let [rtol, atol, equal_nan] = [rtol, atol, f64::truth(equalNan)].map(Scalar::from);
    test(formula, [&self_, &other, &rtol, &atol, &equal_nan], &out)
}
