//! Distinct elements.

use ops::unique::{Distinct, unique};

use crate::prelude::*;

/// What `aclnnUniqueConsecutive` takes for no dimension.
const NO_DIM: i64 = 1000;

fn outputs(values: &TensorMut, inverse: Option<&TensorMut>, counts: Option<&TensorMut>) -> Distinct {
    Distinct { values: values.clone(), inverse: inverse.cloned(), counts: counts.cloned() }
}

/// The distinct elements, always sorted, and where each element is among them. `valueOut` needs room for all; once
/// the stream is synchronized, `aclGetViewShape` gives its true shape.
#[operator(unique)]
#[takes(self_: EVERY - COMPLEX; inverseOut: I64)]
fn aclnnUnique(self_: Input, sorted: bool, returnInverse: bool, valueOut: Output, inverseOut: Output) -> Plan {
    _ = sorted;
    unique(&self_, None, true, outputs(&valueOut, returnInverse.then_some(&inverseOut), None))
}

/// As `aclnnUnique`, with how often each comes. `returnCounts` implies `returnInverse`.
#[operator(unique2)]
#[takes(self_: EVERY - COMPLEX; inverseOut, countsOut: I64)]
fn aclnnUnique2(
    self_: Input,
    sorted: bool,
    returnInverse: bool,
    returnCounts: bool,
    valueOut: Output,
    inverseOut: Output,
    countsOut: Output,
) -> Plan {
    _ = sorted;
    let inverse = (returnInverse || returnCounts).then_some(&*inverseOut);
    unique(&self_, None, true, outputs(&valueOut, inverse, returnCounts.then_some(&countsOut)))
}

/// As `aclnnUnique2`, of the slices along `dim`. It always gives the inverse and the counts.
#[operator(unique_dim)]
#[takes(self_: EVERY - COMPLEX; inverseOut, countsOut: I64)]
fn aclnnUniqueDim(
    self_: Input,
    sorted: bool,
    returnInverse: bool,
    dim: i64,
    valueOut: Output,
    inverseOut: Output,
    countsOut: Output,
) -> Plan {
    _ = (sorted, returnInverse);
    unique(&self_, Some(dim), true, outputs(&valueOut, Some(&inverseOut), Some(&countsOut)))
}

/// As `aclnnUniqueDim`, but it only joins equal neighbours. A `dim` of 1000 means single elements.
#[operator(unique_consecutive)]
#[takes(self_: EVERY; inverseOut, countsOut: I64)]
fn aclnnUniqueConsecutive(
    self_: Input,
    returnInverse: bool,
    returnCounts: bool,
    dim: i64,
    valueOut: Output,
    inverseOut: Output,
    countsOut: Output,
) -> Plan {
    let outs = outputs(&valueOut, returnInverse.then_some(&inverseOut), returnCounts.then_some(&countsOut));
    unique(&self_, (dim != NO_DIM).then_some(dim), false, outs)
}
