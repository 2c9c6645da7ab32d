//! The manifest: a TOML file that declares what a compiled model takes, gives and needs.

use std::collections::HashMap;
use std::path::Path;

use dtype::DType;
use input::Mistake;
use input::document::{self, Field};
use machine::{GIB, Houmo, HoumoProduct};
use model::manifest::{one_or_more, word};

use crate::model::onnx_ports::Compiled;
use crate::model::port_table::{Table, choose};
use crate::model::{Link, ModelError, Port, PortDirection, element};

const MAX_MEMORY: u64 = 1024 * GIB;
const MAX_CORES: u32 = 64;
const MAX_BATCH: u32 = 4096;

/// It starts with the keys that every manifest has.
const KEYS: [&str; 18] = [
    "sha256",
    "onnx",
    "recordings",
    "function",
    "library",
    "made_up",
    "float_type",
    "batch",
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
    /// If it names an ONNX file.
    pub link: Option<Link>,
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

    /// Succeeds if the file has a manifest's keys, even though its values or its ONNX file may be wrong.
    pub fn recognize(path: &Path) -> Result<(), ModelError> {
        let has_outputs =
            |[_, onnx, .., outputs]: [Option<Field>; KEYS.len()]| onnx.or(outputs).map(drop).ok_or_else(no_outputs);
        let outcome = document::read(&model::Manifest::source(path)?, KEYS, has_outputs);
        outcome.map_err(|mistake| ModelError::Invalid(mistake.in_file(path)))
    }

    /// `path` is where the text is from. The ONNX file that it names is read too.
    pub fn parse(source: &str, path: &Path) -> Result<Self, ModelError> {
        let manifest = document::read(source, KEYS, |fields| read(fields, path));
        manifest.map_err(|mistake| ModelError::Invalid(mistake.in_file(path)))
    }
}

fn read(fields: [Option<Field>; KEYS.len()], path: &Path) -> Result<Manifest, Mistake> {
    let [
        common @ ..,
        float_type,
        batch,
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
    let [_, onnx, ..] = common.clone();
    let common = model::Manifest::of_fields(common, path)?;
    let devices = devices.map_or(Ok(1), |field| field.number("a count", 1..=Houmo::MAX_DEVICES))? as usize;
    let inputs = read_tables(inputs, PortDirection::Input)?;
    let outputs = read_tables(outputs, PortDirection::Output)?;
    let (ports, link) = if let Some((place, path)) = onnx.zip(common.onnx.as_deref()) {
        let float_type =
            float_type.map(|field| choose(&field, &[DType::F16, DType::F32], element::name)).transpose()?;
        let batch = batch.map_or(Ok(1), |field| field.number("a count", 1..=MAX_BATCH))? as usize;
        let compiled = Compiled { place, float_type, batch, devices };
        let (ports, link) = compiled.read(path, inputs, outputs)?;
        check_ports(&ports, |_| &compiled.place)?;
        if let Some(port) = ports.iter().find(|port| port.state && common.function.is_none() && !common.made_up) {
            return Err(compiled
                .place
                .mistake(format!("an ONNX file cannot update the `state` of {port}; name a `function`")));
        }
        (ports, Some(link))
    } else {
        if let Some(field) = float_type.or(batch) {
            return Err(field.mistake("it needs an `onnx` file"));
        }
        let tables: Vec<_> = inputs.into_iter().chain(outputs).collect();
        let ports = tables.iter().map(|table| table.port_alone(devices)).collect::<Result<Vec<_>, _>>()?;
        check_ports(&ports, |index| &tables[index].place)?;
        (ports, None)
    };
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
        link,
    })
}

fn read_tables(tables: Option<Field<'_>>, direction: PortDirection) -> Result<Vec<Table<'_>>, Mistake> {
    // One too many is enough for `check_ports` to refuse.
    let tables = one_or_more(tables).into_iter().take(model::Port::MAX_COUNT + 1);
    tables.map(|table| Table::read(table, direction, &KEYS)).collect()
}

fn no_outputs() -> Mistake {
    Mistake::of_whole_file("a model needs an [[output]] table, with name, type and shape, or an `onnx` file")
}

/// `place` gives what to blame for a port.
fn check_ports<'a>(ports: &[Port], place: impl Fn(usize) -> &'a Field<'a>) -> Result<(), Mistake> {
    let most = model::Port::MAX_COUNT;
    if ports.len() > most {
        return Err(place(most).mistake(format!("a model has at most {most} inputs and outputs")));
    }
    let mut by_file = HashMap::new();
    for (index, port) in ports.iter().enumerate() {
        if let Some(twin) = by_file.insert(port.file_name(), port) {
            return Err(place(index).mistake(format!("{port} cannot be told from the earlier {twin}")));
        }
    }
    if ports.iter().all(|port| port.direction == PortDirection::Input) {
        return Err(no_outputs());
    }
    Ok(())
}
