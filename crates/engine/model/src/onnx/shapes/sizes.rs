//! The shapes of a node's outputs: the list of operators, and the rules of those that compute.

use super::fact::{Shape, UNKNOWN, is_known};
use super::node::{Node, axes, axes_or_all, show};
use super::{layout, windows};

const LIKE_FIRST_INPUT: &str = "Abs Acos Acosh Asin Asinh Atan Atanh Bernoulli BitwiseNot Cast CastLike Ceil Celu Clip \
    Cos Cosh CumSum DequantizeLinear Dropout Elu Erf Exp EyeLike Floor Gelu GroupNormalization HardSigmoid HardSwish \
    Hardmax Identity InstanceNormalization IsInf IsNaN LRN LeakyRelu Log LogSoftmax LpNormalization \
    MeanVarianceNormalization Mish Neg Not PRelu QuantizeLinear RMSNormalization RandomNormalLike RandomUniformLike \
    Reciprocal Relu ReverseSequence RotaryEmbedding Round Scatter ScatterElements ScatterND Selu Shrink Sigmoid Sign \
    Sin Sinh Softmax Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu Trilu";
const BROADCASTING: &str = "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less \
    LessOrEqual Max Mean Min Mod Mul Or Pow Sub Sum Where Xor";

/// Some of the first outputs' shapes. The last stands for the remaining ones too.
pub fn shapes(node: &Node) -> Option<Vec<Shape>> {
    let is_among = |names: &str| names.split(' ').any(|name| name == node.operator);
    let first = || node.shape(0).map(<[f64]>::to_vec);
    let one = match node.operator {
        "Split" => return layout::split(node),
        "LSTM" | "GRU" | "RNN" => return recurrent(node),
        "DynamicQuantizeLinear" => return Some(vec![first()?, Vec::new()]),
        "BatchNormalization" => return Some(vec![first()?, node.shape(1)?.to_vec()]),
        "LayerNormalization" => {
            let mut statistics = first()?;
            let axis = node.axis(-1.0, statistics.len())?;
            statistics[axis..].fill(1.0);
            return Some(vec![first()?, statistics]);
        }
        "Shape" => vec![layout::measured(node).map_or(UNKNOWN, |extents| extents.len() as f64)],
        "Size" => Vec::new(),
        "ConstantOfShape" => node.values(0)?,
        "RandomNormal" | "RandomUniform" => node.numbers("shape")?.to_vec(),
        "Range" => {
            let count = ((node.scalar(1) - node.scalar(0)) / node.scalar(2)).ceil();
            vec![if count < 0.0 { 0.0 } else { count }]
        }
        "NonZero" => vec![first()?.len() as f64, UNKNOWN],
        "NonMaxSuppression" => vec![UNKNOWN, 3.0],
        "Expand" => broadcast(node, node.shape(0)?, &node.values(1)?)?,
        "MatMul" | "MatMulInteger" => product(node, 1)?,
        "QLinearMatMul" => product(node, 3)?,
        "Gemm" if first()?.len() == 2 => {
            let side = |input, name, axis| node.shape(input)?.get(axis ^ usize::from(node.is_set(name))).copied();
            agree(node, side(0, "transA", 1)?, side(1, "transB", 0)?)?;
            vec![side(0, "transA", 0)?, side(1, "transB", 1)?]
        }
        "Einsum" => einsum(node)?,
        "TopK" => {
            let mut shape = first()?;
            let axis = node.axis(-1.0, shape.len())?;
            shape[axis] = *node.list("k", 1)?.first()?;
            shape
        }
        "OneHot" => {
            let mut shape = first()?;
            shape.insert(node.axis(-1.0, shape.len() + 1)?, node.scalar(1).trunc());
            shape
        }
        "ArgMax" | "ArgMin" => reduced(node, &[node.axis(0.0, first()?.len())?])?,
        name if name.starts_with("Reduce") => match node.list("axes", 1)? {
            none if none.is_empty() && node.is_set("noop_with_empty_axes") => first()?,
            numbers => reduced(node, &axes_or_all(&numbers, first()?.len())?)?,
        },
        "Compress" => match node.numbers("axis") {
            Some(numbers) => {
                let mut shape = first()?;
                axes(numbers, shape.len())?.into_iter().for_each(|axis| shape[axis] = UNKNOWN);
                shape
            }
            None => vec![UNKNOWN],
        },
        // Before version 7, the second input is fitted to the first.
        _ if is_among(LIKE_FIRST_INPUT) || node.is_set("broadcast") => first()?,
        _ if is_among(BROADCASTING) => {
            (0..node.inputs.len()).try_fold(Vec::new(), |shape, input| broadcast(node, &shape, node.shape(input)?))?
        }
        _ => layout::shape(node).or_else(|| windows::shape(node))?,
    };
    Some(vec![one])
}

fn broadcast(node: &Node, left: &[f64], right: &[f64]) -> Option<Shape> {
    let rank = left.len().max(right.len());
    let at = |shape: &[f64], axis: usize| (axis + shape.len()).checked_sub(rank).map_or(1.0, |axis| shape[axis]);
    let extent = |axis| match (at(left, axis), at(right, axis)) {
        (1.0, other) | (other, 1.0) => Some(other),
        (a, b) if a == b || !is_known(&[a, b]) => Some(a.max(b)),
        _ => node.refuse(format!("the shapes {} and {} do not broadcast", show(left), show(right))),
    };
    (0..rank).map(extent).collect()
}

/// Checks the extents that a product sums over.
fn agree(node: &Node, left: f64, right: f64) -> Option<()> {
    if left != right && is_known(&[left, right]) {
        return node.refuse(format!("it multiplies {left} columns by {right} rows"));
    }
    Some(())
}

fn product(node: &Node, second: usize) -> Option<Shape> {
    let (left, right) = (node.shape(0)?, node.shape(second)?);
    let (left_batch, left_matrix) = left.split_at(left.len().saturating_sub(2));
    let (right_batch, right_matrix) = right.split_at(right.len().saturating_sub(2));
    let ((&columns, rows), (&depth, width)) = (left_matrix.split_last()?, right_matrix.split_first()?);
    agree(node, columns, depth)?;
    Some([&broadcast(node, left_batch, right_batch)?, rows, width].concat())
}

fn reduced(node: &Node, axes: &[usize]) -> Option<Shape> {
    let kept = (node.number("keepdims", 1.0) != 0.0).then_some(1.0);
    let extents = node.shape(0)?.iter().enumerate();
    Some(extents.filter_map(|(axis, &extent)| if axes.contains(&axis) { kept } else { Some(extent) }).collect())
}

fn recurrent(node: &Node) -> Option<Vec<Shape>> {
    let (&[first, second, _], &[directions, _, hidden]) = (node.shape(0)?, node.shape(2)?) else { return None };
    Some(if node.is_set("layout") {
        vec![vec![first, second, directions, hidden], vec![first, directions, hidden]]
    } else {
        vec![vec![first, directions, second, hidden], vec![directions, second, hidden]]
    })
}

fn einsum(node: &Node) -> Option<Shape> {
    let equation = str::from_utf8(node.bytes("equation")).ok().filter(|text| text.is_ascii() && text.len() < 1024)?;
    let equation = equation.replace(' ', "").replace("...", ".");
    let (terms, result) = equation.split_once("->").map_or((&*equation, None), |(terms, result)| (terms, Some(result)));
    // What each letter, and the dots, stand for.
    let mut extents = vec![Shape::new(); 128];
    for (input, term) in terms.split(',').enumerate() {
        let mut rest = node.shape(input)?;
        let dots = (rest.len() + 1).checked_sub(term.len())?;
        for letter in term.bytes().map(usize::from) {
            let part = rest.split_off(..if letter == usize::from(b'.') { dots } else { 1 })?;
            extents[letter] = broadcast(node, &extents[letter], part)?;
        }
    }
    let once = (b'A'..=b'z').filter(|&letter| terms.bytes().filter(|&other| other == letter).count() == 1);
    let letters: Vec<_> = result.map_or_else(|| [b'.'].into_iter().chain(once).collect(), |result| result.into());
    Some(letters.into_iter().flat_map(|letter| extents[usize::from(letter)].clone()).collect())
}
