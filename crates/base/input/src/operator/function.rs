//! A generated two-phase function. Its source holds this as JSON, and passes its arguments on in the order of `slots`.

use serde::{Deserialize, Serialize};

use super::definition::{AttributeKind, Definition, Parameter, Presence};
use super::package::{self, FORMAT};
use super::types::{BOOL, FLOAT};

#[derive(Serialize, Deserialize)]
pub struct Function {
    format: u32,
    /// Of the second phase.
    pub name: String,
    /// Parameters of a later version are left out.
    pub version: u32,
    /// Whether it takes tensors for the inputs whose values tiling reads.
    pub takes_tensors: bool,
    pub definition: Definition,
}

/// What C passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passed {
    Tensor,
    Tensors,
    Scalar,
    Scalars,
    Ints,
    Floats,
    Bools,
    Int,
    Float,
    Bool,
    Text,
}

/// With the index among the definition's inputs, attributes or outputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input(usize),
    Attribute(usize),
    Output(usize),
}

/// A parameter of the first phase.
pub struct Slot<'a> {
    pub name: &'a str,
    pub role: Role,
    pub passed: Passed,
    pub is_optional: bool,
}

impl Function {
    pub fn new(name: String, version: u32, takes_tensors: bool, definition: Definition) -> Self {
        Self { format: FORMAT, name, version, takes_tensors, definition }
    }

    pub fn parse(json: &[u8]) -> Result<Self, String> {
        package::parse(json)
    }

    pub fn first_phase(&self) -> String {
        format!("{}{}GetWorkspaceSize", self.name, if self.takes_tensors { "Tensor" } else { "" })
    }

    /// The input that this output is written into, if one has its name.
    pub fn in_place(&self, output: &Parameter) -> Option<usize> {
        self.definition.inputs.iter().position(|input| input.name == output.name)
    }

    fn passed(&self, parameter: &Parameter) -> Passed {
        match parameter.types.first() {
            _ if parameter.scalar => Passed::Scalar,
            _ if parameter.scalar_list => Passed::Scalars,
            _ if parameter.kind == Presence::Dynamic => Passed::Tensors,
            _ if !parameter.value_depend || self.takes_tensors => Passed::Tensor,
            Some(&FLOAT) => Passed::Floats,
            Some(&BOOL) => Passed::Bools,
            _ => Passed::Ints,
        }
    }

    pub fn slots(&self) -> Vec<Slot<'_>> {
        let Definition { inputs, attributes, outputs, .. } = &self.definition;
        let mut slots = Vec::new();
        for (index, input) in inputs.iter().enumerate().filter(|(_, it)| it.version <= self.version) {
            let is_optional = input.kind == Presence::Optional;
            slots.push(Slot { name: &input.name, role: Role::Input(index), passed: self.passed(input), is_optional });
        }
        for (index, attribute) in attributes.iter().enumerate().filter(|(_, it)| it.version <= self.version) {
            let passed = match attribute.kind {
                AttributeKind::Bool => Passed::Bool,
                AttributeKind::Int => Passed::Int,
                AttributeKind::Float => Passed::Float,
                AttributeKind::Str => Passed::Text,
                AttributeKind::ListBool => Passed::Bools,
                AttributeKind::ListInt => Passed::Ints,
                // The operator API has no type for it, and the build refuses it.
                AttributeKind::ListListInt => continue,
                AttributeKind::ListFloat => Passed::Floats,
            };
            let is_optional = !attribute.required;
            slots.push(Slot { name: &attribute.name, role: Role::Attribute(index), passed, is_optional });
        }
        for (index, output) in outputs.iter().enumerate().filter(|(_, it)| it.version <= self.version) {
            if self.in_place(output).is_none() {
                let (passed, is_optional) = (self.passed(output), output.kind == Presence::Optional);
                slots.push(Slot { name: &output.name, role: Role::Output(index), passed, is_optional });
            }
        }
        slots
    }
}
