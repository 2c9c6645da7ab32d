//! The element types of a node's outputs.

use dtype::DType;

use super::fact::Fact;
use super::node::Node;
use crate::onnx::schema;

/// For an operator whose shapes the rules know.
pub fn element(node: &Node, output: usize) -> Option<DType> {
    let of = |input| node.input(input)?.element;
    let named = |attribute| schema::element_of(node.number(attribute, 0.0) as i64);
    match (node.operator, output) {
        ("Cast", _) => named("to"),
        ("CastLike" | "Where", _) => of(1),
        ("OneHot", _) => of(2),
        ("ConstantOfShape", _) => Fact::constant(node.bytes("value")).map_or(Some(DType::F32), |(_, it)| it.element),
        ("Equal" | "Less" | "Greater" | "LessOrEqual" | "GreaterOrEqual" | "IsNaN" | "IsInf", _) | ("Dropout", 1) => {
            Some(DType::Bool)
        }
        ("Shape" | "Size" | "ArgMax" | "ArgMin" | "NonZero" | "NonMaxSuppression", _) | ("TopK" | "MaxPool", 1) => {
            Some(DType::I64)
        }
        ("MatMulInteger" | "ConvInteger", _) => Some(DType::I32),
        ("QLinearConv" | "QLinearMatMul", _) => of(7),
        ("QuantizeLinear", _) if node.is_set("output_dtype") => named("output_dtype"),
        ("QuantizeLinear", _) => node.input(2).map_or(Some(DType::U8), |zero| zero.element),
        ("DequantizeLinear", _) => named("output_dtype").or(of(1)),
        ("DynamicQuantizeLinear", 1) | ("LayerNormalization", 1..) => Some(DType::F32),
        ("DynamicQuantizeLinear", _) => Some(DType::U8),
        ("EyeLike" | "RandomNormalLike" | "RandomUniformLike" | "Bernoulli", _) => named("dtype").or(of(0)),
        ("RandomNormal" | "RandomUniform", _) => named("dtype").or(Some(DType::F32)),
        _ => of(0),
    }
}
