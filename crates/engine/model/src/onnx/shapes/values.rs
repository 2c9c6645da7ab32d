//! The contents of small tensors, for the operators that exporters compute shapes with.

use std::iter::zip;

use dtype::DType;

use super::fact::{Fact, UNKNOWN, is_known, small_count};
use super::layout;
use super::node::{Node, axis};

/// The values of an output that has this type and `shape`. `earlier` are the node's outputs before it.
pub fn values(node: &Node, element: DType, shape: &[f64], earlier: &[Fact]) -> Option<Vec<f64>> {
    let count = small_count(shape)?;
    let all = |input| node.input(input)?.values.clone();
    let each = |value: &dyn Fn(Vec<f64>) -> Option<f64>| (0..count).map(|at| value(position(at, shape))).collect();
    let values: Option<Vec<f64>> = match node.operator {
        "Shape" => layout::measured(node).map(<[f64]>::to_vec),
        "Size" => Some(vec![node.shape(0)?.iter().product()]),
        "Identity" | "Cast" | "CastLike" | "Reshape" | "Flatten" | "Squeeze" | "Unsqueeze" => all(0),
        "ConstantOfShape" => {
            Some(Fact::constant(node.bytes("value")).map_or(Some(vec![0.0]), |(_, it)| it.values)?.repeat(count))
        }
        "Range" => each(&|at| Some(node.scalar(0) + at.first()? * node.scalar(2))),
        "ReduceProd" | "ReduceSum" | "ReduceMax" | "ReduceMin" if count == 1 => {
            let pair = match node.operator {
                "ReduceProd" => "Mul",
                other => &other["Reduce".len()..],
            };
            Some(vec![compute(pair, &all(0)?, node)?])
        }
        "Expand" | "Tile" => each(&|at| repeated(node.input(0)?, &at)),
        "Transpose" => each(&|at| {
            let mut from = at.clone();
            zip(layout::permutation(node, at.len())?, at).for_each(|(axis, index)| from[axis] = index);
            repeated(node.input(0)?, &from)
        }),
        "Slice" => {
            let slices = layout::slices(node)?;
            each(&|at| {
                repeated(node.input(0)?, &zip(&slices, at).map(|(it, at)| it.start + at * it.step).collect::<Vec<_>>())
            })
        }
        "Split" => {
            let axis = node.axis(0.0, shape.len())?;
            let start = earlier.iter().map(|part| part.shape.as_ref()?.get(axis)).sum::<Option<f64>>()?;
            each(&|mut at| {
                at[axis] += start;
                repeated(node.input(0)?, &at)
            })
        }
        "Gather" => each(&|mut at| {
            let (data, indices) = (node.shape(0)?, node.input(1)?);
            let along = node.axis(0.0, data.len())?;
            let picked = along..along + indices.shape.as_ref()?.len();
            let index = axis(repeated(indices, &at[picked.clone()])?, data[along] as usize)?;
            at.splice(picked, [index as f64]);
            repeated(node.input(0)?, &at)
        }),
        "Concat" => each(&|mut at| {
            let axis = node.axis(1.0, at.len())?;
            for part in node.inputs.iter().flatten() {
                let extent = part.shape.as_ref()?[axis];
                if at[axis] < extent {
                    return Some(repeated(part, &at).unwrap_or(UNKNOWN));
                }
                at[axis] -= extent;
            }
            None
        }),
        operator => each(&|at| {
            let operands = node.inputs.iter().map(|&input| repeated(input?, &at));
            compute(operator, &operands.collect::<Option<Vec<_>>>()?, node)
        }),
    };
    let rounded = |value: f64| match element {
        DType::Bool if !value.is_nan() => (value != 0.0).into(),
        DType::F32 => (value as f32).into(),
        DType::F64 => value,
        DType::I32 | DType::I64 => value.trunc(),
        _ => UNKNOWN,
    };
    Some(values.filter(|values| values.len() == count)?.into_iter().map(rounded).collect())
}

/// The indices of the element that is `at` places from the start.
fn position(mut at: usize, shape: &[f64]) -> Vec<f64> {
    let mut indices = shape.to_vec();
    for index in indices.iter_mut().rev() {
        let extent = (*index as usize).max(1);
        (*index, at) = ((at % extent) as f64, at / extent);
    }
    indices
}

/// The element at `indices` of a tensor that repeats along every axis, and so broadcasts.
fn repeated(fact: &Fact, indices: &[f64]) -> Option<f64> {
    let (shape, values) = (fact.shape.as_ref()?, fact.values.as_ref()?);
    let own = indices.get(indices.len().checked_sub(shape.len())?..)?;
    values.get(zip(shape, own).fold(0.0, |at, (extent, index)| at * extent + index % extent) as usize).copied()
}

fn compute(operator: &str, operands: &[f64], node: &Node) -> Option<f64> {
    let all = operands.iter().copied();
    let result = match (operator, operands) {
        ("Where", &[condition, yes, no]) if !condition.is_nan() => {
            return Some(if condition != 0.0 { yes } else { no });
        }
        ("Add" | "Sum", _) => all.sum(),
        ("Mul", _) => all.product(),
        ("Max", _) => all.reduce(f64::max)?,
        ("Min", _) => all.reduce(f64::min)?,
        ("Sub", [a, b]) => a - b,
        ("Div", [a, b]) => a / b,
        ("Mod", [a, b]) if node.is_set("fmod") => a % b,
        ("Mod", [a, b]) => a - (a / b).floor() * b,
        ("Pow", [a, b]) => a.powf(*b),
        ("Clip", [a, least, most]) => a.max(*least).min(*most),
        ("Equal", [a, b]) => (a == b).into(),
        ("Xor", [a, b]) => (a != b).into(),
        ("Less", [a, b]) => (a < b).into(),
        ("Greater", [a, b]) => (a > b).into(),
        ("LessOrEqual", [a, b]) => (a <= b).into(),
        ("GreaterOrEqual", [a, b]) => (a >= b).into(),
        ("And", [a, b]) => a * b,
        ("Or", [a, b]) => a + b,
        ("Not", [a]) => 1.0 - a,
        ("Neg", [a]) => -a,
        ("Abs", [a]) => a.abs(),
        ("Floor", [a]) => a.floor(),
        ("Ceil", [a]) => a.ceil(),
        ("Round", [a]) => a.round_ties_even(),
        ("Sqrt", [a]) => a.sqrt(),
        ("Reciprocal", [a]) => a.recip(),
        ("Relu", [a]) => a.max(0.0),
        ("Where", _) => UNKNOWN,
        _ => return None,
    };
    Some(if is_known(operands) { result } else { UNKNOWN })
}
