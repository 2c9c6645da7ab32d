//! The manifest: a TOML file that declares what a compiled model takes, gives and needs.

use std::collections::HashMap;
use std::path::Path;

use input::document::{self, Field};
use input::{Mistake, name, quote};
use machine::{GIB, Houmo, HoumoProduct};
use model::manifest::{one_or_more, word};

use crate::model::{Format, Info, ModelError, Port, PortDirection, Quant, element};

const MAX_MEMORY: u64 = 1024 * GIB;
const MAX_CORES: u32 = 64;

/// It starts with the keys that every manifest has.
const KEYS: [&str; 16] = [
    "sha256",
    "onnx",
    "recordings",
    "function",
    "library",
    "made_up",
    "product",
    "devices",
    "cores",
    "weights",
    "weights_id",
    "workspace",
    "version",
    "custom_message",
    "[[input]]",
    "[[output]]",
];
const PORT_KEYS: [&str; 11] =
    ["name", "type", "shape", "format", "stride", "span", "scale", "zero_point", "block_shape", "split", "state"];

#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub common: model::Manifest,
    pub product: Option<&'static HoumoProduct>,
    pub devices: usize,
    pub cores: u32,
    /// Bytes over all devices. The default is the model's own size.
    pub weights: Option<u64>,
    /// Models with the same id and size of weights have equal weights.
    pub weights_id: Option<String>,
    /// Bytes on each device.
    pub workspace: u64,
    pub version: String,
    pub custom_message: String,
    /// The inputs, then the outputs.
    pub ports: Vec<Port>,
}

impl AsRef<model::Manifest> for Manifest {
    fn as_ref(&self) -> &model::Manifest {
        &self.common
    }
}

impl Manifest {
    pub fn load(path: &Path) -> Result<Self, ModelError> {
        Self::parse(&model::Manifest::source(path)?, path)
    }

    /// `path` is where the text is from.
    pub fn parse(source: &str, path: &Path) -> Result<Self, ModelError> {
        let manifest = document::read(source, KEYS, |fields| read(fields, path));
        manifest.map_err(|mistake| ModelError::Invalid(mistake.in_file(path)))
    }
}

fn read(fields: [Option<Field>; KEYS.len()], path: &Path) -> Result<Manifest, Mistake> {
    let [
        common @ ..,
        product,
        devices,
        cores,
        weights,
        weights_id,
        workspace,
        version,
        custom_message,
        inputs,
        outputs,
    ] = fields;
    let common = model::Manifest::of_fields(common, path)?;
    let devices = devices.map_or(Ok(1), |field| field.number("a count", 1..=Houmo::MAX_DEVICES))? as usize;
    let ports = read_ports(inputs, outputs, devices)?;
    let read_product = |field: Field| {
        HoumoProduct::find(field.text()).ok_or_else(|| field.is_not(format!("one of: {}", HoumoProduct::names())))
    };
    Ok(Manifest {
        common,
        product: product.map(read_product).transpose()?,
        devices,
        cores: cores.map_or(Ok(1), |field| field.number("a count", 1..=MAX_CORES))?,
        weights: weights.map(|field| field.size(0..=MAX_MEMORY)).transpose()?,
        weights_id: weights_id.map(word).transpose()?,
        workspace: workspace.map_or(Ok(0), |field| field.size(0..=MAX_MEMORY))?,
        version: version.map(word).transpose()?.unwrap_or_default(),
        custom_message: custom_message.map_or(Ok(""), |field| field.string())?.to_owned(),
        ports,
    })
}

fn read_ports(inputs: Option<Field>, outputs: Option<Field>, devices: usize) -> Result<Vec<Port>, Mistake> {
    let mut ports = Vec::new();
    let mut by_file = HashMap::new();
    for (direction, tables) in [(PortDirection::Input, inputs), (PortDirection::Output, outputs)] {
        for table in one_or_more(tables) {
            if ports.len() == model::Port::MAX_COUNT {
                return Err(table.mistake(format!("a model has at most {} inputs and outputs", model::Port::MAX_COUNT)));
            }
            let port = read_port(&table, direction, devices)?;
            if let Some(twin) = by_file.insert(port.file_name(), ports.len()) {
                return Err(table.mistake(format!("{port} cannot be told from the earlier {}", ports[twin])));
            }
            ports.push(port);
        }
    }
    if ports.iter().all(|port| port.direction == PortDirection::Input) {
        return Err(Mistake::of_whole_file("a model needs an [[output]] table, with name, type and shape"));
    }
    Ok(ports)
}

fn read_port(table: &Field, direction: PortDirection, devices: usize) -> Result<Port, Mistake> {
    let [name, dtype, shape, format, stride, span, scale, zero_point, block_shape, split, state] =
        table.table(PORT_KEYS)?;
    let missing = |key: &str| table.mistake(format!("give a `{key}`"));
    let name = name.map(word).transpose()?.filter(|name| !name.is_empty() && !name.contains('\0'));
    let name = name.ok_or_else(|| missing("name"))?;
    let element = choose(&dtype.ok_or_else(|| missing("type"))?, &element::ALL, element::name)?;
    let format = format.map_or(Ok(Format::Nd), |field| choose(&field, &Format::ALL, |format| format.to_string()))?;
    let shape = whole_numbers(Some(shape.ok_or_else(|| missing("shape"))?))?;
    let strides = whole_numbers(stride)?;
    let span = span.map(|field| whole_number(&field)).transpose()?;

    let invalid = |error: ModelError| table.mistake(format!("{}: {error}", quote(&name)));
    let bare = Info::new(format, element, &shape, &strides, 0).map_err(invalid)?;
    // A device pads the last row like the others.
    let padded =
        std::iter::zip(&shape, &strides).filter(|_| format == Format::Nd).map(|(n, stride)| n.saturating_mul(*stride));
    let span = span.unwrap_or_else(|| padded.max().unwrap_or(0).saturating_sub(bare.mem_size()));
    let mut info = Info::new(format, element, &shape, &strides, span).map_err(invalid)?;
    if scale.is_some() || zero_point.is_some() || block_shape.is_some() {
        let scales = reals(scale)?;
        let mut zero_points = reals(zero_point)?;
        if zero_points.len() <= 1 {
            zero_points = vec![zero_points.first().copied().unwrap_or(0.0); scales.len()];
        }
        info = info
            .with_quant(Quant { zero_points, scales, block_shape: whole_numbers(block_shape)? })
            .map_err(invalid)?;
    }

    let read_state = |field: Field| match direction {
        PortDirection::Input => choose(&field, &[false, true], |state| state.to_string()),
        PortDirection::Output => Err(field.mistake("only an input can hold state")),
    };
    let split = split.map(|field| read_split(&field, &info, devices)).transpose()?;
    Ok(Port { direction, name, info, split, state: state.map_or(Ok(false), read_state)? })
}

fn read_split(field: &Field, info: &Info, devices: usize) -> Result<usize, Mistake> {
    if devices == 1 || info.format() != Format::Nd || !info.is_contiguous() {
        return Err(field.mistake("only a dense ND tensor of a model with several `devices` can be split"));
    }
    let axis = whole_number(field)?;
    let mut shape = info.shape().to_vec();
    match shape.get_mut(axis) {
        Some(extent) if *extent % devices == 0 => *extent /= devices,
        _ => return Err(field.is_not(format!("an axis of {shape:?} that {devices} devices can divide evenly"))),
    }
    info.resized(&shape).map(|_| axis).map_err(|error| field.mistake(error.to_string()))
}

fn choose<T: Copy>(field: &Field, choices: &[T], name_of: impl Fn(T) -> String) -> Result<T, Mistake> {
    let names: Vec<_> = choices.iter().map(|&choice| name_of(choice).to_lowercase()).collect();
    let index = names.iter().position(|known| name::same(known, field.text()));
    index.map(|index| choices[index]).ok_or_else(|| field.is_not(format!("one of: {}", name::list(&names))))
}

fn whole_number(field: &Field) -> Result<usize, Mistake> {
    field.integer().map(|number| number as usize).ok_or_else(|| field.is_not("a whole number, 0 or more"))
}

fn whole_numbers(field: Option<Field>) -> Result<Vec<usize>, Mistake> {
    let items = field.map(|field| field.items("a list of whole numbers, such as [1, 3, 224, 224]")).transpose()?;
    items.iter().flatten().map(whole_number).collect()
}

fn reals(field: Option<Field>) -> Result<Vec<f32>, Mistake> {
    let real = |field: &Field| field.text().trim().replace('_', "").parse().map_err(|_| field.is_not("a number"));
    one_or_more(field).iter().map(real).collect()
}
