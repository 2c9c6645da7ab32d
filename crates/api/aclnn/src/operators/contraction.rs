//! Operators that are matrix products under other names.

use ops::formulas::arithmetic::MULTIPLY;
use ops::matmul::{add_matmul, matmul};
use ops::{broadcast_shapes, formula};

use super::linalg::of_one_type;
use crate::prelude::*;

/// `out = alpha * (A @ B) + beta * C`, where `A` and `B` may be transposed. If `beta` is 0, `C` is not read.
#[operator(gemm)]
#[takes(A, B, C, out: FLOATS)]
#[on_card(ReadsViews)]
fn aclnnGemm(
    A: Input,
    B: Input,
    C: Input,
    alpha: f32,
    beta: f32,
    transA: i64,
    transB: i64,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    let factor = |matrix: &Tensor, transposed: i64| {
        matrix.expect_rank(2).map(|()| if transposed == 0 { matrix.clone() } else { matrix.transpose(0, 1) })
    };
    let checked = CubeRule::MATMUL.check(cubeMathType, &[&A, &B])?;
    Ok(checked.then(add_matmul(&C, beta.into(), &factor(&A, transA)?, &factor(&B, transB)?, alpha.into(), &out)?))
}

/// `out = beta * self + alpha * (batch1 @ batch2)`, summed over the batch. If `beta` is 0, `self` is not read.
#[operator(addbmm)]
#[takes(self_, batch1, batch2, out: FLOATS)]
fn aclnnAddbmm(
    self_: Input,
    batch1: Input,
    batch2: Input,
    beta: Scalar,
    alpha: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    batch1.expect_rank(3)?;
    batch2.expect_rank(3)?;
    // The sum over the batch is a part of one longer inner product.
    let count = broadcast_shapes(&[&batch1.shape()[..1], &batch2.shape()[..1]])?[0];
    let (rows, inner, columns) = (batch1.shape()[1], batch1.shape()[2], batch2.shape()[2]);
    let (left, right) = (batch1.broadcast_to(&[count, rows, inner])?, batch2.broadcast_to(&[count, inner, columns])?);
    ensure!(batch2.shape()[1] == inner, "batch2 has {} rows, and must have {inner}", batch2.shape()[1]);
    let wide = TensorMut::zeros(left.dtype(), &[rows, count * inner]);
    let tall = TensorMut::zeros(right.dtype(), &[count * inner, columns]);
    let job = CubeRule::MATMUL.check(cubeMathType, &[&batch1, &batch2])?;
    let job = job.then(copy(&left.transpose(0, 1), &wide.split(1, count, inner))?);
    let job = job.then(copy(&right, &tall.split(0, count, inner))?);
    of_one_type(job.then(add_matmul(&self_, beta.get(), &wide, &tall, alpha.get(), &out)?), &self_, &[&out])
}

fn add_outer(x: &Tensor, vectors: [&Tensor; 2], factors: [Option<Scalar>; 2], out: &TensorMut) -> Plan {
    const ADD_OUTER: Formula<5> = formula!(|x, a, b, beta, alpha| alpha.times(a).times(b).plus(if beta.is_true() {
        beta.times(x)
    } else {
        beta
    }));
    let [a, b] = vectors;
    a.expect_rank(1)?;
    b.expect_rank(1)?;
    out.expect_shape(&[a.count(), b.count()])?;
    let [beta, alpha] = factors.map(|factor| factor.unwrap_or_else(|| Scalar::from(1)));
    let job = map_as(promote(&[x, a, b]), ADD_OUTER, [x, &a.unsqueeze(1), b, &beta, &alpha], out)?;
    Ok(job.needing_all(beta.get::<f64>() != 0.0))
}

/// `out = beta * self + alpha * outer(vec1, vec2)`. A null factor is 1. If `beta` is 0, `self` does not count.
#[operator(addr)]
#[takes(self_, vec1, vec2, out: REALS + BOOL)]
fn aclnnAddr(
    self_: Input,
    vec1: Input,
    vec2: Input,
    betaOptional: Option<Scalar>,
    alphaOptional: Option<Scalar>,
    out: Output,
) -> Plan {
    add_outer(&self_, [&vec1, &vec2], [betaOptional, alphaOptional], &out)
}

/// `aclnnAddr` in place.
#[operator(addr)]
#[takes(selfRef, vec1, vec2: REALS + BOOL)]
fn aclnnInplaceAddr(
    selfRef: InOut,
    vec1: Input,
    vec2: Input,
    betaOptional: Option<Scalar>,
    alphaOptional: Option<Scalar>,
) -> Plan {
    add_outer(&selfRef, [&vec1, &vec2], [betaOptional, alphaOptional], &selfRef)
}

/// `equation` with its letters renamed to a, b and so on, as they first come.
fn canonical(equation: &str) -> String {
    let mut letters = Vec::new();
    let mut renamed = String::new();
    for symbol in equation.chars() {
        if symbol.is_ascii_alphabetic() && !letters.contains(&symbol) {
            letters.push(symbol);
        }
        let place = letters.iter().position(|&letter| letter == symbol);
        renamed.push(place.map_or(symbol, |place| char::from(b'a' + place as u8)));
    }
    renamed
}

/// One of the two equations that the vendor has: "a,b->ab" or "abcd,abced->abce", with any letters.
#[operator(einsum)]
#[takes(tensors, output: F16 + F32.on(RECENT) + I16 + INDICES + WIDE_UNSIGNED)]
fn aclnnEinsum(tensors: Inputs, equation: Str, output: Output) -> Plan {
    let [x, y] = &tensors[..] else {
        return Err(Error::Invalid(format!("tensors has {} members, and must have 2", tensors.len())));
    };
    let job = match canonical(equation).as_str() {
        "a,b->ab" => {
            x.expect_rank(1)?;
            y.expect_rank(1)?;
            map(MULTIPLY, [&x.unsqueeze(1), y], &output)?
        }
        "abcd,abced->abce" => {
            x.expect_rank(4)?;
            y.expect_rank(5)?;
            output.expect_rank(4)?;
            let [a, b, c, e, d] = std::array::from_fn(|dim| y.shape()[dim]);
            x.expect_shape(&[a, b, c, d])?;
            output.expect_shape(&[a, b, c, e])?;
            // A device multiplies integers as fp16.
            let dtype = if x.dtype().is_float() { x.dtype() } else { DType::F16 };
            let [vectors, matrices, product] =
                [x.shape(), y.shape(), output.shape()].map(|shape| TensorMut::zeros(dtype, shape));
            let conversions = copy(x, &vectors)?.then(copy(y, &matrices)?);
            let multiplication = matmul(&matrices, &vectors.unsqueeze(4), &product.unsqueeze(4))?;
            conversions.then(multiplication).then(copy(&product, &output)?)
        }
        _ => {
            return Err(Error::Invalid(format!(
                r#"equation is {equation:?}, and must be like "a,b->ab" or "abcd,abced->abce""#
            )));
        }
    };
    of_one_type(job, x, &[y, &output])
}
