//! The loop of every instruction whose results each depend on the same element of its sources.

use dtype::DType;
use kernel::Outcome;

use super::walk::{OWN, Walk};
use crate::call::{Call, misuse};
use crate::values::{Lane, Values};

/// Replaces each element of the first input by the result.
pub type Loop<T> = fn(&mut [T], &[T], &[T]);

/// Computes the first tensor from the others. Where those are fewer than `inputs`, the instruction's own numbers are
/// scalars that follow them. `finish` gives what is stored.
pub fn each<T: Lane, U: Lane>(
    call: &mut Call,
    inputs: usize,
    compute: Loop<T>,
    finish: impl Fn(Values<T>) -> Values<U>,
) -> Outcome {
    let tensors = call.vector_operands::<4>()?;
    let tensors = &tensors[..call.operands.len()];
    let walk = Walk::new(call, tensors)?;
    let operands: Vec<_> =
        tensors.iter().enumerate().map(|(index, tensor)| walk.strided(call, tensor, index)).collect();
    let (target, sources) = (&operands[0], &operands[1..]);
    let mut loaded: [Values<T>; 3] = Default::default();
    for repeats in walk.batches(target, sources) {
        let count = walk.count(repeats.clone());
        for (index, input) in loaded.iter_mut().enumerate().take(inputs) {
            match sources.get(index) {
                Some(source) => *input = call.load_runs(&source.tensor, &walk.runs(source, repeats.clone()))?,
                None => input.values.resize(count, T::from_number(call.number(OWN + index - sources.len()))),
            }
        }
        let [first, second, third] = &mut loaded;
        let mut result = std::mem::take(first);
        compute(&mut result.values, &second.values, &third.values);
        result.depend_on(&second.marks);
        result.depend_on(&third.marks);
        let result = call.computed(finish(result));
        call.place_runs(&target.tensor, &walk.runs(target, repeats), &result)?;
    }
    Ok(())
}

/// Reports it if a card has no form of the instruction for `dtype`. The result is computed all the same.
pub fn check_type(call: &mut Call, dtype: DType, allowed: &[DType]) {
    if !allowed.contains(&dtype) {
        let names: Vec<_> = allowed.iter().map(|dtype| dtype.name()).collect();
        let message = format!("Atlas A2 and A3 do this for {}, not for {}", names.join(", "), dtype.name());
        call.step.report(misuse(message, "Cast the tensor to one of those first"));
    }
}
