//! Goes through a graph's nodes in order, and into the branches of each `If`.

use std::collections::HashMap;

use dtype::DType;
use input::quote;

use super::elements::element;
use super::fact::{Fact, MAX_VALUES};
use super::node::{Node, show};
use super::sizes::shapes;
use super::values::values;
use crate::error::ModelError;
use crate::onnx::graph::Graph;
use crate::onnx::schema::graph;
use crate::onnx::value::{MAX_RANK, Value};
use crate::wire;

/// Beyond it, an `f64` skips whole numbers.
const MAX_EXTENT: f64 = (1u64 << 53) as f64;

/// An element type, and extents of which some may differ between runs.
pub type Inferred = (DType, Vec<Option<usize>>);

/// What each output is, or `None` where an engine may know more. It fails if the inputs' shapes cannot run.
pub fn outputs(graph: &Graph) -> Result<Vec<Option<Inferred>>, ModelError> {
    let declared = graph.values.iter().chain(&graph.outputs).map(|value| (value.name.as_str(), value)).collect();
    let mut walk = Walk { opset: graph.opset, declared, facts: HashMap::new() };
    walk.facts.extend(graph.initializers.iter().filter_map(|tensor| Fact::constant(&tensor.message)));
    walk.facts.extend(graph.inputs.iter().map(|input| (input.name.as_str(), Fact::declared(input))));
    graph.nodes.iter().try_for_each(|node| walk.visit(&node.message))?;
    // A declaration does not fill an open extent, since it may be only that of the exporter's example.
    let infer = |output: &Value| {
        let fact = walk.facts.get(output.name.as_str()).filter(|it| !it.is_lost || it.has_known_shape())?.clone();
        Some((fact.element?, fact.shape?.into_iter().map(|it| (!it.is_nan()).then_some(it as usize)).collect()))
    };
    Ok(graph.outputs.iter().map(infer).collect())
}

struct Walk<'a> {
    opset: i64,
    declared: HashMap<&'a str, &'a Value>,
    /// One table serves all subgraphs, which may not use an outer name again.
    facts: HashMap<&'a str, Fact>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, message: &'a [u8]) -> Result<(), ModelError> {
        let Some(node) = Node::decode(message, self.opset, &self.facts) else { return Ok(()) };
        let names = node.outputs.clone();
        let facts = match node.operator {
            "If" => {
                let (condition, is_lost) =
                    (node.scalar(0), node.is_lost.get() || node.input(0).is_none_or(|it| it.is_lost));
                let branches = ["then_branch", "else_branch"].map(|name| node.graph(name));
                self.choose(condition, is_lost, branches)?
            }
            "Constant" => constant(&node).into_iter().collect(),
            _ => apply(&node)?,
        };
        let mut facts = facts.into_iter();
        for name in names {
            let mut fact = facts.next().unwrap_or(Fact { varies: true, is_lost: true, ..Fact::default() });
            if let Some(value) = self.declared.get(name).filter(|_| fact.is_lost) {
                fact.complete(Fact::declared(value));
            }
            self.facts.insert(name, fact);
        }
        Ok(())
    }

    fn choose(&mut self, condition: f64, is_lost: bool, [yes, no]: [&'a [u8]; 2]) -> Result<Vec<Fact>, ModelError> {
        if !condition.is_nan() {
            return self.branch(if condition != 0.0 { yes } else { no });
        }
        let facts = match [yes, no].map(|branch| self.branch(branch)) {
            [Ok(yes), Ok(no)] => std::iter::zip(yes, no).map(|(yes, no)| yes.either(no)).collect(),
            // No run can take a branch that does not fit these shapes.
            [yes, no] => yes.or(no)?,
        };
        Ok(facts.into_iter().map(|fact| Fact { is_lost: fact.is_lost || is_lost, ..fact }).collect())
    }

    /// The outputs of a `GraphProto`. The reader has bounded how deep those nest.
    fn branch(&mut self, message: &'a [u8]) -> Result<Vec<Fact>, ModelError> {
        let parts = |number| {
            wire::fields(message).flatten().filter(move |field| field.number == number).filter_map(|it| it.bytes().ok())
        };
        self.facts.extend(parts(graph::INITIALIZER).filter_map(Fact::constant));
        parts(graph::NODE).try_for_each(|node| self.visit(node))?;
        let output = |message| self.facts.get(Value::decode(message).ok()?.name.as_str()).cloned();
        Ok(parts(graph::OUTPUT).map_while(output).collect())
    }
}

fn constant(node: &Node) -> Option<Fact> {
    let forms = [("value_int", DType::I64), ("value_float", DType::F32)];
    let plain = forms.into_iter().find_map(|(name, element)| {
        let scalar = node.numbers(name).map(|one| Fact::list(element, Vec::new(), one.to_vec()));
        scalar.or_else(|| {
            node.numbers(&format!("{name}s")).map(|all| Fact::list(element, vec![all.len() as f64], all.to_vec()))
        })
    });
    plain.or_else(|| Some(Fact::constant(node.bytes("value"))?.1))
}

fn apply(node: &Node) -> Result<Vec<Fact>, ModelError> {
    let shapes = shapes(node).unwrap_or_default();
    if let Some(shape) = shapes.iter().find(|shape| shape.iter().any(|&extent| extent < 0.0)) {
        node.refuse::<()>(format!("its output would be {}", show(shape)));
    }
    let inputs = || node.inputs.iter().flatten();
    let is_lost = node.is_lost.get() || inputs().any(|input| input.is_lost);
    // A declaration that the rules have fallen back on may be stale.
    if let Some(reason) = node.mismatch.get().filter(|_| !is_lost) {
        let name = quote(if node.name.is_empty() { node.outputs.first().unwrap_or(&"") } else { node.name });
        let operator = input::show::escape(node.operator);
        return Err(ModelError::Invalid(format!(
            "with these input shapes, the {operator} node {name} fails: {reason}"
        )));
    }
    let varies = match node.operator {
        "Shape" | "Size" => !inputs().all(|input| input.has_known_shape()),
        name => name.starts_with("Random") || inputs().any(|input| input.varies),
    };
    let is_sound = |shape: &&Vec<f64>| {
        shape.len() <= MAX_RANK
            && shape.iter().all(|it| it.is_nan() || (0.0..MAX_EXTENT).contains(it) && it.fract() == 0.0)
    };
    let mut facts = Vec::new();
    for output in 0..node.outputs.len() {
        let Some(shape) = shapes.get(output).or(shapes.last()).filter(is_sound) else { break };
        let element = element(node, output);
        let is_small = node.inputs.len().max(node.outputs.len()) <= MAX_VALUES;
        let values = element.filter(|_| is_small).and_then(|element| values(node, element, shape, &facts));
        facts.push(Fact { element, shape: Some(shape.clone()), values, varies, is_lost });
    }
    Ok(facts)
}
