//! Operators that make complex numbers, or take them apart.
//!
//! A body serves for real tensors, and `crate::complex` has the rest.

use std::f64::consts::PI;

use ops::formula;

use crate::prelude::*;

fn refuse_real(out: &Tensor) -> Plan {
    Err(Error::Invalid(format!("out is {}, which cannot hold a complex result", out.dtype())))
}

/// `out = real + i * imag`.
#[operator(complex)]
#[takes(real, imag: F16 + F32 + F64; out: COMPLEX + C32)]
fn aclnnComplex(real: Input, imag: Input, out: Output) -> Plan {
    _ = (real, imag);
    refuse_real(&out)
}

/// `out = input * (cos(angle) + i * sin(angle))`.
#[operator(polar)]
#[takes(input, angle: F32; out: C64)]
fn aclnnPolar(input: Input, angle: Input, out: Output) -> Plan {
    _ = (input, angle);
    refuse_real(&out)
}

/// The real part of each element.
#[operator(real)]
#[takes(self_: C64 + C128.except(P350) + F16.on(RECENT) + F32.on(RECENT) + C32.on(RECENT))]
fn aclnnReal(self_: Input, out: Output) -> Plan {
    out.expect_shape(self_.shape())?;
    out.expect_dtype(&[self_.dtype()])?;
    copy(&self_, &out)
}

/// The angle of each element, from -pi to pi. That of a real number is pi if it is negative, and otherwise 0.
#[operator(angle_v2)]
#[takes(x: (FLOATS + INTEGERS + BOOL + C64).on(RECENT | P910))]
fn aclnnAngleV2(x: Input, out: ConstOutput) -> Plan {
    map(formula!(float: |x| if x.is_nan() { x } else { T::truth(x < 0.0) * T::of(PI) }), [&x], &out)
}
