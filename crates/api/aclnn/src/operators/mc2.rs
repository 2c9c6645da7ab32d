//! Matrix products fused with collectives.

use collective::CollectivePattern;
use ops::matmul::{add_matmul, matmul};

use crate::fused::{Fused, FusedStage, rank_count};
use crate::prelude::*;

/// Checks what the operators have in common, and returns the number of ranks.
fn check(tensors: [&Tensor; 3], group: &str, turn: i64, stream_mode: i64) -> Result<usize> {
    let [x1, x2, output] = tensors;
    x1.expect_dtype(&[DType::F16, DType::Bf16])?;
    [x2, output].iter().try_for_each(|tensor| tensor.expect_dtype(&[x1.dtype()]))?;
    x2.expect_rank(2)?;
    ensure!(turn == 0, "commTurn is {turn}, and must be 0");
    ensure!(stream_mode == 1, "streamMode is {stream_mode}, and must be 1");
    rank_count(group)
}

fn check_sum(reduce_op: &str) -> Result {
    ensure!(reduce_op == "sum", "reduceOp is {reduce_op:?}, and must be sum");
    Ok(())
}

/// The further rules of the operators that gather or scatter rows. The job checks that the bias is zero.
fn check_rows(x1: &Tensor, bias: Option<Input>, ranks: usize) -> Plan {
    x1.expect_rank(2)?;
    ensure!((256..65535).contains(&x1.shape()[1]), "x1 has {} columns, and must have 256 to 65534", x1.shape()[1]);
    ensure!(ranks > 1 && ranks.is_power_of_two(), "the group has {ranks} ranks, and must have 2, 4, 8 and so on");
    let bias = bias.as_deref().cloned();
    Ok(Job::default().reading(&bias).step(move || {
        let is_zero = |bias: &Tensor| bias.to_vec::<f32>().iter().all(|&value| value == 0.0);
        ensure!(bias.iter().all(is_zero), "bias is not zero, and this operator takes no other");
        Ok(())
    }))
}

/// The stage that only copies what was received.
fn deliver(output: TensorMut) -> FusedStage {
    let shape = output.shape().to_vec();
    FusedStage::receiving(&shape, move |received| copy(received, &output))
}

/// `gatherOut @ x2`, where `gatherOut` is the rows of every rank's `x1`. It may be null or empty.
#[operator(all_gather_matmul)]
#[takes(x1, x2, bias, output: F16 + BF16)]
fn aclnnAllGatherMatmul(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    group: Str,
    gatherIndex: i64,
    commTurn: i64,
    streamMode: i64,
    output: ConstOutput,
    gatherOut: Option<ConstOutput>,
) -> Result<Fused> {
    let ranks = check([&x1, &x2, &output], group, commTurn, streamMode)?;
    ensure!(gatherIndex == 0, "gatherIndex is {gatherIndex}, and must be 0");
    let bias_is_zero = check_rows(&x1, bias, ranks)?;
    let dtype = x1.dtype();
    let shape = x1.shape().to_vec();
    let x1 = x1.clone();
    let x2 = x2.clone();
    let output = output.clone();
    let gathered = gatherOut.as_deref().filter(|out| !out.is_empty()).cloned();
    let after = FusedStage::receiving(&[ranks.saturating_mul(shape[0]), shape[1]], move |rows| {
        let kept = gathered.map(|out| out.expect_shape(rows.shape()).and(copy(rows, &out)));
        [Ok(bias_is_zero), matmul(rows, &x2, &output)].into_iter().chain(kept).collect()
    });
    let before = FusedStage::sending(&shape, move |sent| copy(&x1, sent));
    Ok(Fused { group: group.to_owned(), pattern: CollectivePattern::AllGather, dtype, before, after })
}

/// The sum of every rank's `x1 @ x2 + bias`.
#[operator(matmul_all_reduce)]
#[takes(x1, x2, output: F16 + BF16.on(RECENT | P310B | P910))]
fn aclnnMatmulAllReduce(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    group: Str,
    reduceOp: Str,
    commTurn: i64,
    streamMode: i64,
    output: ConstOutput,
) -> Result<Fused> {
    check([&x1, &x2, &output], group, commTurn, streamMode)?;
    check_sum(reduceOp)?;
    ensure!(matches!(x1.rank(), 2 | 3), "x1 has shape {:?}, and must have 2 or 3 dimensions", x1.shape());
    let dtype = x1.dtype();
    let shape = [&x1.shape()[..x1.rank() - 1], &x2.shape()[1..]].concat();
    output.expect_shape(&shape)?;
    let x1 = x1.clone();
    let x2 = x2.clone();
    let bias = present(bias);
    let before = FusedStage::sending(&shape, move |sent| match bias {
        Some(bias) => bias.expect_shape(&x2.shape()[1..]).and(add_matmul(&bias, 1.0, &x1, &x2, 1.0, sent)),
        None => matmul(&x1, &x2, sent),
    });
    Ok(Fused {
        group: group.to_owned(),
        pattern: CollectivePattern::AllReduce,
        dtype,
        before,
        after: deliver(output.clone()),
    })
}

#[operator(matmul_all_reduce_v2)]
fn aclnnMatmulAllReduceV2(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    x3: Input,
    group: Str,
    reduceOp: Str,
    commTurn: i64,
    streamMode: i64,
    output: ConstOutput,
) -> Plan;

/// Gives rank r the r-th block of rows of the sum of every rank's `x1 @ x2`.
#[operator(matmul_reduce_scatter)]
#[takes(x1, x2, bias, output: F16 + BF16)]
fn aclnnMatmulReduceScatter(
    x1: Input,
    x2: Input,
    bias: Option<Input>,
    group: Str,
    reduceOp: Str,
    commTurn: i64,
    streamMode: i64,
    output: ConstOutput,
) -> Result<Fused> {
    let ranks = check([&x1, &x2, &output], group, commTurn, streamMode)?;
    check_sum(reduceOp)?;
    let bias_is_zero = check_rows(&x1, bias, ranks)?;
    let dtype = x1.dtype();
    let rows = x1.shape()[0];
    let columns = x2.shape()[1];
    ensure!(rows.is_multiple_of(ranks), "x1 has {rows} rows, which {ranks} ranks cannot share equally");
    output.expect_shape(&[rows / ranks, columns])?;
    let x1 = x1.clone();
    let x2 = x2.clone();
    let before = FusedStage::sending(&[rows, columns], move |sent| Ok(bias_is_zero.then(matmul(&x1, &x2, sent)?)));
    Ok(Fused {
        group: group.to_owned(),
        pattern: CollectivePattern::ReduceScatter,
        dtype,
        before,
        after: deliver(output.clone()),
    })
}
