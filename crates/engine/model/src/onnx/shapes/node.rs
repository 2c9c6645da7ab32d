//! A node as the rules see it: its attributes, and what is known of its inputs.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;

use super::fact::{Fact, MAX_VALUES, UNKNOWN, floats, is_known, small_count};
use crate::onnx::schema::node;
use crate::wire;

#[derive(Default)]
struct Attribute<'a> {
    /// One or a list, whole or not.
    numbers: Vec<f64>,
    /// A text or a tensor.
    bytes: &'a [u8],
    /// Apart from those, since the reader bounds the nesting of this field alone.
    graph: &'a [u8],
}

impl<'a> Attribute<'a> {
    fn decode(message: &'a [u8]) -> Option<(&'a str, Self)> {
        let (mut name, mut attribute, mut integers) = ("", Self::default(), Vec::new());
        for field in wire::fields(message) {
            let field = field.ok()?;
            match field.number {
                1 => name = field.text().ok()?,
                2 | 7 if attribute.numbers.len() <= MAX_VALUES => attribute.numbers.extend(floats(&field)),
                3 | 8 => field.push_integers(&mut integers, MAX_VALUES).ok()?,
                4 | 5 => attribute.bytes = field.bytes().ok()?,
                6 => attribute.graph = field.bytes().ok()?,
                _ => {}
            }
        }
        attribute.numbers.extend(integers.iter().map(|&integer| integer as f64));
        (attribute.numbers.len() <= MAX_VALUES).then_some((name, attribute))
    }
}

/// `'a` is the graph's lifetime, and `'f` that of the facts.
#[derive(Default)]
pub struct Node<'a, 'f> {
    pub name: &'a str,
    /// Empty if it is not one of ONNX's own.
    pub operator: &'a str,
    pub opset: i64,
    /// `None` for one that is left out.
    pub inputs: Vec<Option<&'f Fact>>,
    pub outputs: Vec<&'a str>,
    attributes: HashMap<&'a str, Attribute<'a>>,
    /// A rule needed values that are the same in every run, and that were not followed.
    pub is_lost: Cell<bool>,
    /// Why no run can get past this node.
    pub mismatch: OnceCell<String>,
}

impl<'a, 'f> Node<'a, 'f> {
    /// Reads a `NodeProto`. `None` if it is damaged, or has an input that nothing gives.
    pub fn decode(message: &'a [u8], opset: i64, facts: &'f HashMap<&'a str, Fact>) -> Option<Self> {
        let mut node = Self { opset, ..Self::default() };
        let mut domain = "";
        for field in wire::fields(message) {
            let field = field.ok()?;
            match field.number {
                node::INPUT => node.inputs.push(match field.text().ok()? {
                    "" => None,
                    name => Some(facts.get(name)?),
                }),
                node::OUTPUT => node.outputs.push(field.text().ok()?),
                node::NAME => node.name = field.text().ok()?,
                node::OP_TYPE => node.operator = field.text().ok()?,
                node::DOMAIN => domain = field.text().ok()?,
                node::ATTRIBUTE => {
                    let attribute = Attribute::decode(field.bytes().ok()?);
                    node.is_lost.set(node.is_lost.get() || attribute.is_none());
                    node.attributes.extend(attribute);
                }
                _ => {}
            }
        }
        if !matches!(domain, "" | "ai.onnx") || node.is_lost.get() {
            node.operator = "";
        }
        Some(node)
    }

    pub fn input(&self, index: usize) -> Option<&'f Fact> {
        *self.inputs.get(index)?
    }

    pub fn shape(&self, input: usize) -> Option<&'f [f64]> {
        self.input(input)?.shape.as_deref()
    }

    pub fn numbers(&self, attribute: &str) -> Option<&[f64]> {
        Some(&self.attributes.get(attribute)?.numbers)
    }

    /// The attribute's number at `index`, or the default.
    pub fn nth(&self, attribute: &str, index: usize, default: f64) -> f64 {
        self.numbers(attribute).and_then(|numbers| numbers.get(index).copied()).unwrap_or(default)
    }

    pub fn number(&self, attribute: &str, default: f64) -> f64 {
        self.nth(attribute, 0, default)
    }

    pub fn is_set(&self, attribute: &str) -> bool {
        self.number(attribute, 0.0) != 0.0
    }

    /// Empty if it is not there.
    pub fn bytes(&self, attribute: &str) -> &'a [u8] {
        self.attributes.get(attribute).map_or(&[], |attribute| attribute.bytes)
    }

    /// Empty if it is not there.
    pub fn graph(&self, attribute: &str) -> &'a [u8] {
        self.attributes.get(attribute).map_or(&[], |attribute| attribute.graph)
    }

    /// The values of an input, some or all of which may be unknown.
    pub fn values(&self, input: usize) -> Option<Vec<f64>> {
        let fact = self.input(input)?;
        if !fact.varies && !fact.values.as_deref().is_some_and(is_known) {
            self.is_lost.set(true);
        }
        fact.values.clone().or_else(|| Some(vec![UNKNOWN; small_count(fact.shape.as_ref()?)?]))
    }

    pub fn scalar(&self, input: usize) -> f64 {
        self.values(input).and_then(|values| values.first().copied()).unwrap_or(UNKNOWN)
    }

    /// What older operator sets give as an attribute, and newer ones as an input. It is empty if it is left out.
    pub fn list(&self, attribute: &str, input: usize) -> Option<Vec<f64>> {
        match self.numbers(attribute) {
            None if self.input(input).is_some() => self.values(input),
            numbers => Some(numbers.unwrap_or_default().to_vec()),
        }
    }

    /// The attribute `axis`, of a tensor of that rank.
    pub fn axis(&self, default: f64, rank: usize) -> Option<usize> {
        axis(self.number("axis", default), rank)
    }

    /// Notes that the node cannot take its inputs.
    pub fn refuse<T>(&self, reason: String) -> Option<T> {
        _ = self.mismatch.set(reason);
        None
    }
}

/// An axis that may count from the end.
pub fn axis(number: f64, rank: usize) -> Option<usize> {
    let number = if number < 0.0 { number + rank as f64 } else { number };
    (0.0..rank as f64).contains(&number).then_some(number as usize)
}

pub fn axes(numbers: &[f64], rank: usize) -> Option<Vec<usize>> {
    numbers.iter().map(|&number| axis(number, rank)).collect()
}

/// As [`axes`], where none stands for all.
pub fn axes_or_all(numbers: &[f64], rank: usize) -> Option<Vec<usize>> {
    if numbers.is_empty() { Some((0..rank).collect()) } else { axes(numbers, rank) }
}

/// A shape in a message.
pub fn show(shape: &[f64]) -> String {
    let extents = shape.iter().map(|extent| if extent.is_nan() { "?".to_owned() } else { extent.to_string() });
    format!("[{}]", extents.collect::<Vec<_>>().join(", "))
}
