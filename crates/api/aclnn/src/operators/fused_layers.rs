//! Normalizations, activations and other layers that language models fuse.

use ops::copy::reading_first;
use ops::formulas::activation::{EXACT_GELU, SWIGLU, TANH_GELU};
use ops::formulas::arithmetic::{ADD, MULTIPLY};
use ops::nn::normalization::Normalization;
use ops::{Real, formula};

use crate::prelude::*;

/// `xOut = x1 + x2`, and then `aclnnRmsNorm` of that. `rstdOut`, or both it and `xOut`, may be null.
#[operator(add_rms_norm)]
#[takes(x1, x2, gamma, yOut: FLOATS.on(RECENT | P310P))]
fn aclnnAddRmsNorm(
    x1: Input,
    x2: Input,
    gamma: Input,
    epsilon: f64,
    yOut: Output,
    rstdOut: Option<Output>,
    xOut: Option<Output>,
) -> Plan {
    x2.expect_shape(x1.shape())?;
    let sum = xOut.as_deref().cloned().unwrap_or_else(|| TensorMut::zeros(x1.dtype(), x1.shape()));
    sum.expect_shape(x1.shape())?;
    let normalization = Normalization::root_mean_square(&sum, gamma.shape())?;
    let normalize = normalization.forward([Some(gamma.clone()), None], epsilon, &yOut, [None, present(rstdOut)])?;
    let job = map(ADD, [&x1, &x2], &sum)?.then(normalize);
    Ok([&*x2, &gamma, &yOut, &sum].into_iter().fold(job, |job, tensor| insist_on_type(job, tensor, &x1)))
}

/// `aclnnRmsNorm` with the weights `1 + gamma`.
#[operator(gemma_rms_norm)]
#[takes(x, gamma, yOut: FLOATS.on(RECENT))]
fn aclnnGemmaRmsNorm(x: Input, gamma: Input, epsilon: f64, yOut: ConstOutput, rstdOut: ConstOutput) -> Plan {
    let weights = TensorMut::zeros(DType::F32, gamma.shape());
    let add_one = map_as(DType::F32, ADD, [&gamma, &Scalar::from(1.0)], &weights)?;
    let normalization = Normalization::root_mean_square(&x, gamma.shape())?;
    let normalize = normalization.forward([Some(weights.into()), None], epsilon, &yOut, [None, present(Some(rstdOut))]);
    Ok(add_one.then(normalize?)).under(one_type(&[&x, &gamma, &yOut]))
}

/// The halves of `x` along `dim`.
pub(super) fn halves(x: &Tensor, dim: i64) -> Result<[Tensor; 2]> {
    let dim = x.dim(dim)?;
    let x = x.at_least_1d();
    let size = x.shape()[dim];
    ensure!(size.is_multiple_of(2), "dimension {dim} of {} has the odd size {size}", x.name());
    Ok([0, size / 2].map(|start| x.narrow(dim, start, size / 2)))
}

/// `outGelu` is the GELU of one half of `self` along `dim`, and `out` is that times the other half.
/// `approximate` is as in `aclnnGeluV2`.
#[operator(geglu)]
#[takes(self_, out, outGelu: FLOATS)]
fn aclnnGeGluV3(self_: Input, dim: i64, approximate: i64, activateLeft: bool, out: Output, outGelu: Output) -> Plan {
    ensure!(matches!(approximate, 0 | 1), "approximate is {approximate}, and must be 0 or 1");
    let product = out.clone();
    let job = reading_first(halves(&self_, dim)?.into(), &outGelu, move |halves, gelu| {
        let activate =
            map(if approximate == 0 { EXACT_GELU } else { TANH_GELU }, [&halves[usize::from(!activateLeft)]], gelu)?;
        Ok(activate.then(map(MULTIPLY, [gelu, &halves[usize::from(activateLeft)]], &product)?))
    })?;
    Ok(insist_on_type(insist_on_type(job, &out, &self_), &outGelu, &self_))
}

/// The gradient of `aclnnSwiGlu`.
#[operator(swi_glu_grad)]
#[takes(yGrad, x, out: FLOATS.on(RECENT | P310P))]
fn aclnnSwiGluGrad(yGrad: Input, x: Input, dim: i64, out: ConstOutput) -> Plan {
    const OF_GATE: Formula<3> = formula!(float: |grad, a, b| grad * b * a.sigmoid() * (1.0 + a * (1.0 - a.sigmoid())));
    out.expect_shape(x.shape())?;
    let plan = reading_first(vec![yGrad.clone(), x.clone()], &out, move |inputs, out| {
        let (grad, [a, b]) = (&inputs[0], halves(&inputs[1], dim)?);
        grad.expect_shape(a.shape())?;
        let [of_a, of_b] = halves(out, dim)?.map(|half| out.writable(half));
        Ok(map(OF_GATE, [grad, &a, &b], &of_a)?.then(map(SWIGLU, [&a, grad], &of_b)?))
    });
    plan.under(one_type(&[&x, &yGrad, &out]))
}

/// `self * sigmoid(1.702 * self)`.
#[operator(fast_gelu)]
#[takes(self_, out: FLOATS)]
fn aclnnFastGelu(self_: Input, out: Output) -> Plan {
    map(formula!(float: |x| x * (1.702 * x).sigmoid()), [&self_], &out)
}

/// The gradient of `aclnnFastGelu`.
#[operator(fast_gelu_backward)]
#[takes(gradOutput, self_, gradInput: FLOATS)]
fn aclnnFastGeluBackward(gradOutput: Input, self_: Input, gradInput: Output) -> Plan {
    let slope = formula!(float: |grad, x| {
        let gate = (1.702 * x).sigmoid();
        grad * gate * (1.0 + 1.702 * x * (1.0 - gate))
    });
    map(slope, [&gradOutput, &self_], &gradInput)
}

/// Of each row of `logits`, keeps the `k` largest with their ties, and then the fewest that hold more than `p` of the
/// probability. The others become minus infinity. One of `p` and `k` may be null.
#[operator(apply_top_k_top_p)]
#[takes(logits, p: FLOATS.on(RECENT); k: I32.on(RECENT))]
fn aclnnApplyTopKTopP(logits: Input, p: Option<Input>, k: Option<Input>, out: Output) -> Plan {
    let [p, k] = [p, k].map(|limit| limit.as_deref().cloned());
    ensure!(p.is_some() || k.is_some(), "both p and k are null");
    let job = ops::nn::sampling::top_k_top_p(&logits, p.clone(), k, &out)?;
    Ok(insist_on_type(job, p.as_ref().unwrap_or(&logits), &logits))
}

/// Multiplies `[B, M, K]` by `[B, K, N]`, which are `x1` and `x2` after their permutations, into `[M, B, N]`. With a
/// `batchSplitFactor` f above 1, `out` is `[f, M, B * N / f]`. `scale` is not simulated.
#[operator(transpose_batch_mat_mul)]
#[takes(x1, x2: FLOATS.on(RECENT))]
fn aclnnTransposeBatchMatMul(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    scale: Option<Input>,
    permX1: Ints,
    permX2: Ints,
    permY: Ints,
    cubeMathType: i8,
    batchSplitFactor: i32,
    out: Output,
) -> Plan {
    ensure!(present::<Tensor>(bias).is_none(), "bias is given, and must be null");
    if present::<Tensor>(scale).is_some() {
        return Err(Error::Unsupported("a scale for a transposed product".to_owned()));
    }
    ensure!(matches!(permX1, [0, 1, 2] | [1, 0, 2]), "permX1 is {permX1:?}, and must be [0, 1, 2] or [1, 0, 2]");
    ensure!(matches!(permX2, [0, 1, 2] | [0, 2, 1]), "permX2 is {permX2:?}, and must be [0, 1, 2] or [0, 2, 1]");
    ensure!(permY == [1, 0, 2], "permY is {permY:?}, and must be [1, 0, 2]");
    x1.expect_rank(3)?;
    x2.expect_rank(3)?;
    let (a, b) = (x1.permute(&sizes(permX1)?), x2.permute(&sizes(permX2)?));
    let (batch, rows, columns, parts) = (a.shape()[0], a.shape()[1], b.shape()[2], batchSplitFactor.max(0) as usize);
    ensure!(b.shape()[0] == batch, "x1 has a batch of {batch}, and x2 of {}", b.shape()[0]);
    ensure!(
        parts > 0 && batch % parts == 0,
        "batchSplitFactor is {batchSplitFactor}, and must divide the batch of {batch}"
    );
    let each = batch / parts;
    out.expect_shape(&if parts == 1 { [rows, batch, columns] } else { [parts, rows, each * columns] })?;
    let result = if parts == 1 { out.unsqueeze(0) } else { out.split(2, each, columns) };
    let job = ops::matmul::matmul(&a.split(0, parts, each), &b.split(0, parts, each), &result.transpose(1, 2))?;
    Ok(insist_on_type(CubeRule::MATMUL.check(cubeMathType, &[&x1, &x2])?.then(job), &x2, &x1))
}
