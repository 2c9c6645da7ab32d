//! Linear algebra, beyond matrix products.

use ops::{Objection, linalg};

use crate::prelude::*;

/// Objects unless each of `others` has the type of `model`.
pub(super) fn of_one_type(job: Job, model: &Tensor, others: &[&Tensor]) -> Plan {
    Ok(others.iter().fold(job, |job, other| insist_on_type(job, other, model)))
}

/// Solves `A @ xOut = self` from one triangle of `A`, or with `transpose`, `A.T @ xOut = self`. `mOut` gets `A`.
#[operator(triangular_solve)]
#[takes(self_, A, xOut, mOut: F32 + F64 + COMPLEX)]
fn aclnnTriangularSolve(
    self_: Input,
    A: Input,
    upper: bool,
    transpose: bool,
    unitriangular: bool,
    xOut: Output,
    mOut: Option<Output>,
) -> Plan {
    let matrices = if transpose && A.rank() >= 2 { A.transpose(A.rank() - 2, A.rank() - 1) } else { A.clone() };
    let mut job = linalg::solve_triangular(&matrices, &self_, upper != transpose, unitriangular, &xOut)?;
    if let Some(out) = mOut {
        job = insist_on_type(job.then(copy(&A, &out)?), &out, &self_);
    }
    if unitriangular && A.dtype() != DType::F32 {
        job = job.objecting(Objection::Argument(format!("A is {}, and with unitriangular must be fp32", A.dtype())));
    }
    of_one_type(job, &self_, &[&A, &xOut])
}

/// The inverse of each matrix. A singular one gives infinities or NaN.
#[operator(inverse)]
#[takes(self_: F16 + F32 + F64 + COMPLEX)]
fn aclnnInverse(self_: Input, out: Output) -> Plan {
    out.expect_float()?;
    linalg::inverse(&self_, &out)
}

/// The sign of each matrix's determinant, and the logarithm of its size. For matrices with no elements it writes nothing.
#[operator(slogdet)]
#[takes(self_, signOut, logOut: F32 + F64 + COMPLEX)]
fn aclnnSlogdet(self_: Input, signOut: Output, logOut: Output) -> Plan {
    let job = linalg::log_determinant(&self_, &signOut, &logOut)?;
    Ok(if self_.is_empty() { Job::default() } else { job })
}

/// The triangular factor `L` of `self = L @ L.T`, or with `upper` its transpose. It holds NaN unless `self` is
/// positive definite.
#[operator(linalg_cholesky)]
#[takes(self_: FLOATS.on(RECENT))]
fn aclnnLinalgCholesky(self_: Input, upper: bool, out: Output) -> Plan {
    of_one_type(linalg::cholesky(&self_, upper, &out)?, &self_, &[&out])
}

/// `self = Q @ R`, with LAPACK's signs. `mode` 0 is the reduced form, 1 has a square `Q`, and 2 gives only `R`.
#[operator(linalg_qr)]
#[takes(self_, Q, R: F16 + F32 + F64 + COMPLEX)]
fn aclnnLinalgQr(self_: Input, mode: i64, Q: Output, R: Output) -> Plan {
    ensure!((0..=2).contains(&mode), "mode is {mode}, and must be 0 to 2");
    linalg::qr(&self_, mode == 1, (mode != 2).then_some(&Q), &R)
}

/// `input = u @ diag(sigma) @ v.T`. The signs of the singular vectors may differ from a device's.
#[operator(svd)]
#[takes(input, sigma, u, v: F32 + F64 + COMPLEX)]
fn aclnnSvd(input: Input, fullMatrices: bool, computeUV: bool, sigma: Output, u: Output, v: Output) -> Plan {
    let job = linalg::svd(&input, fullMatrices, &sigma, computeUV.then_some([&u, &v]))?;
    of_one_type(job, &input, &[&sigma, &u, &v])
}

/// The cross products of the vectors of three along `dim`.
#[operator(linalg_cross)]
#[takes(self_: NUMBERS)]
fn aclnnLinalgCross(self_: Input, other: Input, dim: i64, out: Output) -> Plan {
    of_one_type(linalg::cross(&self_, &other, dim, &out)?, &self_, &[&other, &out])
}

/// The sum of a matrix's diagonal. That of integers is int64.
#[operator(trace)]
#[takes(self_: ORDINARY)]
fn aclnnTrace(self_: Input, out: Output) -> Plan {
    out.expect_dtype(&[if self_.dtype().is_float() { self_.dtype() } else { DType::I64 }])?;
    linalg::trace(&self_, &out)
}

/// Scales down each slice along `dim` whose norm of order `p` is over `maxNorm`.
#[operator(renorm)]
#[takes(self_, out: FLOATS + BF16.on(P310P | P310B))]
fn aclnnRenorm(self_: Input, p: Scalar, dim: i64, maxNorm: Scalar, out: Output) -> Plan {
    of_one_type(linalg::renormalize(&self_, p.get(), dim, &maxNorm, &out)?, &self_, &[&out])
}

/// `aclnnRenorm` in place.
#[operator(renorm)]
#[takes(selfRef: FLOATS + BF16.on(P310P | P310B))]
fn aclnnInplaceRenorm(selfRef: InOut, p: Scalar, dim: i64, maxNorm: Scalar) -> Plan {
    linalg::renormalize(&selfRef, p.get(), dim, &maxNorm, &selfRef)
}

/// The distance, in the norm of order `p`, from each row of `x1` to each row of `x2`.
#[operator(cdist)]
#[takes(x1, x2, out: FLOATS.on(RECENT))]
fn aclnnCdist(x1: Input, x2: Input, p: f32, compute_mode: i64, out: Output) -> Plan {
    let mut job = linalg::distances(&x1, &x2, p.into(), &out)?;
    if p == 2.0 && compute_mode != 2 {
        job = job.objecting(Objection::Argument(format!("compute_mode is {compute_mode}, and for p = 2 must be 2")));
    }
    of_one_type(job, &out, &[&x1, &x2])
}

/// The gradient of `aclnnCdist` for `x1`. A `p` of -1 stands for infinity.
#[operator(cdist_backward)]
#[takes(grad, x1, x2, cdist, out: FLOATS + BF16)]
fn aclnnCdistBackward(grad: Input, x1: Input, x2: Input, cdist: Input, p: f32, out: Output) -> Plan {
    cdist.expect_shape(grad.shape())?;
    let job = linalg::distances_backward(&grad, &x1, &x2, if p == -1.0 { f64::INFINITY } else { p.into() }, &out)?;
    of_one_type(job.reading([&*cdist]), &grad, &[&x1, &x2, &cdist, &out])
}

/// The distance, in the norm of order `p`, from each row to each later one.
#[operator(pdist)]
#[takes(self_, out: F16 + F32)]
fn aclnnPdist(self_: Input, p: f32, out: Output) -> Plan {
    of_one_type(linalg::pairwise_distances(&self_, p.into(), &out)?, &self_, &[&out])
}

/// `steps` powers of `base`, whose exponents are evenly spaced from `start` to `end`.
#[operator(logspace)]
#[takes(result: FLOATS + BF16)]
fn aclnnLogSpace(start: Scalar, end: Scalar, steps: i64, base: f64, result: ConstOutput) -> Plan {
    result.expect_sizes(&sizes(&[steps])?)?;
    let (start, end, last) = (start.get::<f64>(), end.get::<f64>(), (steps - 1).max(1) as f64);
    Ok(ops::copy::generate(&result, move |index| base.powf(start + (end - start) * index as f64 / last)))
}
