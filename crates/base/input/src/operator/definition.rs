//! What an operator's `ops::OpDef` says, as `npushim_host_describe` gives it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Where the operator's source says something.
#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Presence {
    Required,
    #[serde(alias = "ignore", alias = "virtual")]
    Optional,
    Dynamic,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct InitValue {
    /// An `ops::ScalarType`.
    #[serde(rename = "type")]
    kind: u32,
    pub bits: u64,
}

/// An input or an output.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: Presence,
    /// Entry `i` of each parameter's types and formats is one combination.
    pub types: Vec<u32>,
    pub formats: Vec<u32>,
    pub version: u32,
    pub scalar: bool,
    pub scalar_list: bool,
    /// Tiling reads its values.
    pub value_depend: bool,
    pub auto_contiguous: bool,
    pub ignore_contiguous: bool,
    pub shape_depends_on_compute: bool,
    /// None, one, or one for each combination.
    pub init_values: Vec<InitValue>,
}

/// In the order of `ops::AttrDataType`. Displayed as the vendor's files spell it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum AttributeKind {
    Bool,
    Float,
    Int,
    Str,
    ListBool,
    ListFloat,
    ListInt,
    ListListInt,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: AttributeKind,
    pub required: bool,
    pub version: u32,
    /// A float that is not finite is a string.
    pub default: Value,
}

/// The operator on one kind of SoC.
#[derive(Clone, Serialize, Deserialize)]
pub struct Config {
    /// Such as `ascend910b`.
    #[serde(rename = "soc")]
    pub unit: String,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub settings: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Definition {
    #[serde(rename = "type")]
    pub name: String,
    #[serde(flatten)]
    pub place: Place,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub attributes: Vec<Attribute>,
    pub configs: Vec<Config>,
    /// The attributes that name communicators.
    pub hccl_groups: Vec<String>,
    pub has_tiling: bool,
    pub strict_formats: bool,
    pub launches_with_empty_outputs: bool,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

impl InitValue {
    /// `None` for an integer.
    pub fn float(self) -> Option<f32> {
        (self.kind >= 8).then(|| f32::from_bits(self.bits as u32))
    }
}

impl Attribute {
    /// The default's elements: one, unless it is a list.
    pub fn defaults(&self) -> &[Value] {
        self.default.as_array().map_or(std::slice::from_ref(&self.default), Vec::as_slice)
    }
}

impl Config {
    /// The inputs, and then the outputs.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    /// The type and the format of each parameter, for each combination.
    pub fn combinations(&self) -> Vec<Vec<(u32, u32)>> {
        let count = self.parameters().map(|it| it.types.len().min(it.formats.len())).min().unwrap_or(0);
        (0..count).map(|index| self.parameters().map(|it| (it.types[index], it.formats[index])).collect()).collect()
    }
}

impl Definition {
    /// The name in snake case, by the vendor's rule.
    pub fn stem(&self) -> String {
        snake_case(&self.name)
    }

    pub fn config(&self, unit: &str) -> Option<&Config> {
        self.configs.iter().find(|config| config.unit == unit)
    }

    /// The stem of the kernel's file.
    pub fn kernel_file(&self, config: &Config) -> String {
        config.settings.get("opFile.value").cloned().unwrap_or_else(|| self.stem())
    }

    pub fn kernel_function(&self, config: &Config) -> String {
        config.settings.get("opInterface.value").cloned().unwrap_or_else(|| self.stem())
    }
}

/// `RMSNormV2` becomes `rms_norm_v2`.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    let mut text = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let starts_word = |before: &char| {
            !before.is_ascii_uppercase() || letters.get(index + 1).is_some_and(char::is_ascii_lowercase)
        };
        if letter.is_ascii_uppercase() && letters[..index].last().is_some_and(starts_word) {
            text.push('_');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_become_the_vendors_stems() {
        for (name, stem) in [("AddCustom", "add_custom"), ("RMSNormV2", "rms_norm_v2"), ("Conv2DLike", "conv2_d_like")]
        {
            assert_eq!(super::snake_case(name), stem);
        }
    }
}
