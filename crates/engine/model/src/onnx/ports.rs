//! Choosing a graph's inputs and outputs, and finding the outputs' shapes without running it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::iter::zip;

use input::{ensure, quote};

use super::graph::Graph;
use super::schema::Message;
use super::subgraphs::{push_needs, with_open_extents};
use super::value::{Extent, MAX_RANK, Value};
use crate::error::ModelError;

impl Graph {
    pub(super) fn set_outputs(&mut self, names: &[String]) -> Result<(), ModelError> {
        ensure!(!names.is_empty(), "a model needs an output");
        let made: HashSet<_> = self.nodes.iter().flat_map(|node| &node.outputs).collect();
        let declared: HashMap<_, _> =
            self.values.iter().chain(&self.outputs).map(|value| (&value.name, value)).collect();
        let mut seen = HashSet::new();
        let describe = |name: &String| {
            let value = declared.get(name).map(|&value| value.clone());
            ensure!(value.is_some() || (!name.is_empty() && made.contains(name)), "no node gives {}", quote(name));
            ensure!(seen.insert(name.clone()), "{} is an output twice", quote(name));
            Ok(value.unwrap_or(Value { name: name.clone(), element: None, shape: None }))
        };
        self.outputs = names.iter().map(describe).collect::<Result<_, ModelError>>()?;
        self.values.retain(|value| !seen.contains(&value.name));
        self.prune();
        Ok(())
    }

    /// Drops the nodes that no output needs. A graph is often cut because those cannot run.
    fn prune(&mut self) {
        let mut makers = HashMap::new();
        for (at, node) in self.nodes.iter().enumerate() {
            makers.extend(node.outputs.iter().filter(|name| !name.is_empty()).map(|name| (name.as_str(), at)));
        }
        let mut wanted: Vec<_> = self.outputs.iter().map(|value| value.name.clone()).collect();
        let mut needed = vec![false; self.nodes.len()];
        while let Some(name) = wanted.pop() {
            if let Some(&at) = makers.get(name.as_str())
                && !std::mem::replace(&mut needed[at], true)
            {
                push_needs(&self.nodes[at].message, Message::Node, &mut wanted);
            }
        }
        let mut needed = needed.into_iter();
        self.nodes.retain(|_| needed.next() == Some(true));
    }

    /// Also updates what the file declares of other tensors.
    pub(super) fn set_input_shapes(&mut self, shapes: &[Vec<Option<usize>>]) -> Result<(), ModelError> {
        let count = self.inputs.len();
        ensure!(shapes.len() == count, "the model has {count} inputs, not {}", shapes.len());
        // `None` for a name that stays open, or is given two extents.
        let mut named = HashMap::new();
        let mut contradicts = false;
        for (input, shape) in zip(&mut self.inputs, shapes) {
            let name = quote(&input.name);
            let old = input.shape.take().unwrap_or_else(|| vec![Extent::Open; shape.len()]);
            ensure!(old.len() == shape.len(), "input {name} has {} dimensions, not {}", old.len(), shape.len());
            let fits = shape.len() <= MAX_RANK && shape.iter().flatten().all(|&extent| i64::try_from(extent).is_ok());
            ensure!(fits, "the shape of input {name} is too large");
            let replace = |(old, &new): (Extent, &Option<usize>)| {
                match &old {
                    Extent::Fixed(extent) => contradicts |= new != Some(*extent),
                    Extent::Named(name) => {
                        let known = named.entry(name.clone()).or_insert(new);
                        *known = new.filter(|_| *known == new);
                    }
                    Extent::Open => {}
                }
                new.map_or(if old.fixed().is_some() { Extent::Open } else { old }, Extent::Fixed)
            };
            input.shape = Some(zip(old, shape).map(replace).collect());
        }
        if contradicts {
            self.values.iter_mut().for_each(|value| value.shape = None);
        }
        for extent in self.outputs.iter_mut().flat_map(|output| output.shape.iter_mut().flatten()) {
            match extent {
                _ if contradicts => *extent = Extent::Open,
                Extent::Named(name) => {
                    if let Some(&Some(fixed)) = named.get(name) {
                        *extent = Extent::Fixed(fixed);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The engine takes declared extents for constants, and with an open input they may be stale.
    pub(super) fn for_running(&self) -> Cow<'_, Self> {
        let mut graph = Cow::Borrowed(self);
        if self.inputs.iter().flat_map(|input| input.shape.iter().flatten()).any(|extent| extent.fixed().is_none()) {
            let Self { values, outputs, nodes, .. } = graph.to_mut();
            values.iter_mut().chain(outputs).for_each(|value| value.shape = None);
            nodes.iter_mut().for_each(|node| node.message = with_open_extents(&node.message, Message::Node));
        }
        graph
    }

    /// Whether the engine could say no more of the outputs than the file does.
    pub(super) fn declares_outputs(&self) -> bool {
        let open: HashSet<_> = self.inputs.iter().flat_map(|input| input.shape.iter().flatten()).collect();
        let is_known = |extent: &Extent| match extent {
            Extent::Fixed(_) => true,
            Extent::Named(_) => open.contains(extent),
            Extent::Open => false,
        };
        let is_whole = |shape: &Vec<Extent>| shape.iter().all(is_known);
        self.outputs.iter().all(|output| output.element.is_some() && output.shape.as_ref().is_some_and(is_whole))
    }
}
