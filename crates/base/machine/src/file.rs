//! Loads a machine by its name or from a machine file.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use input::document::{self, Field};
use input::{Mistake, file, show};

use crate::preset::Preset;
use crate::{Ascend, GIB, Houmo, HoumoProduct, KIB, MIB, Machine, Soc};

const MAX_BYTES: u64 = 64 * KIB;
const MEMORY: RangeInclusive<u64> = 2 * MIB..=1024 * GIB;

/// A machine that cannot be loaded. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MachineError {
    #[error(
        "machine {spec:?} is not a file, a preset ({}, {}) or a SoC name (such as Ascend910B4)",
        Preset::names(),
        HoumoProduct::names()
    )]
    Unknown { spec: PathBuf },
    #[error("machine {spec:?} has two products of one vendor; join one of Ascend's and one of Houmo's, as in a3,m50")]
    SameVendor { spec: PathBuf },
    #[error("{}: {cause}", show::path(.path))]
    Unreadable { path: PathBuf, cause: String },
    #[error("{}", .mistake.in_file(.path))]
    Invalid { path: PathBuf, mistake: Mistake },
}

impl Machine {
    /// The machine that a preset's name, a SoC's name or a file's path stands for. A name wins over a file.
    pub fn load(spec: &OsStr) -> Result<Self, MachineError> {
        match Self::named(spec) {
            Some(machine) => Ok(machine),
            None if Self::each_named(spec).is_some() => Err(MachineError::SameVendor { spec: spec.into() }),
            None => read_file(Path::new(spec)),
        }
    }
}

fn read_file(path: &Path) -> Result<Machine, MachineError> {
    let source = file::read_text(path, "a machine file", MAX_BYTES).map_err(|error| match error.kind() {
        ErrorKind::NotFound => MachineError::Unknown { spec: path.to_owned() },
        _ => MachineError::Unreadable { path: path.to_owned(), cause: error.to_string() },
    })?;
    let invalid = |mistake| MachineError::Invalid { path: path.to_owned(), mistake };
    document::read(&source, ["[ascend]", "[houmo]"], read_machine).map_err(invalid)
}

fn read_machine([ascend, houmo]: [Option<Field>; 2]) -> Result<Machine, Mistake> {
    if ascend.is_none() && houmo.is_none() {
        return Err(Mistake::of_whole_file("the file has no devices; add an [ascend] or a [houmo] table"));
    }
    Ok(Machine { ascend: ascend.map(read_ascend).transpose()?, houmo: houmo.map(read_houmo).transpose()? })
}

fn read_ascend(table: Field) -> Result<Ascend, Mistake> {
    let [product, soc, devices, memory, reserved] = table.table(["product", "soc", "devices", "memory", "reserved"])?;
    let read_preset =
        |field: Field| Preset::find(field.text()).ok_or_else(|| field.is_not(format!("one of: {}", Preset::names())));
    let soc = match (product.map(read_preset).transpose()?, soc) {
        (preset, Some(soc)) => read_soc(&soc, preset)?,
        (Some(preset), None) => preset.soc(),
        (None, None) => return Err(table.mistake(format!("give a soc, or a product: {}", Preset::names()))),
    };
    let usual = Ascend::of(soc);
    let devices = devices.map_or(Ok(usual.devices), |field| field.number("a count", 1..=Ascend::MAX_DEVICES))?;
    // A stated size is exactly what is free, so a reserve comes on top of it.
    if let Some(memory) = memory {
        let memory = memory.size(MEMORY)?;
        let reserved = reserved.map_or(Ok(0), |field| field.size(0..=*MEMORY.end()))?;
        return Ok(Ascend { soc, devices, memory, reserved });
    }
    let reserved = reserved.map_or(Ok(usual.reserved), |field| field.size(0..=soc.memory - MEMORY.start()))?;
    Ok(Ascend { soc, devices, memory: soc.memory - reserved, reserved })
}

fn read_soc(field: &Field, preset: Option<&Preset>) -> Result<&'static Soc, Mistake> {
    let fits = |soc: &Soc| preset.is_none_or(|preset| preset.product == soc.product);
    Soc::find(field.text()).filter(|soc| fits(soc)).ok_or_else(|| {
        let scope = preset.map(|preset| format!(" the SoCs of {}", preset.product.name)).unwrap_or_default();
        field.is_not(format!("one of{scope}: {}", Soc::names(fits)))
    })
}

fn read_houmo(table: Field) -> Result<Houmo, Mistake> {
    let [product, devices, memory, ctc_groups, cards] =
        table.table(["product", "devices", "memory", "ctc_groups", "cards"])?;
    let product = product.ok_or_else(|| table.mistake(format!("give a product: {}", HoumoProduct::names())))?;
    let product = HoumoProduct::find(product.text())
        .ok_or_else(|| product.is_not(format!("one of: {}", HoumoProduct::names())))?;
    let devices = devices.map_or(Ok(Houmo::USUAL_DEVICES), |field| field.number("a count", 1..=Houmo::MAX_DEVICES))?;
    let mut sets = Sets { product, devices, placed: Vec::new() };
    let ctc_groups = sets.read(ctc_groups, 2)?;
    let cards = sets.read(cards, 1)?;
    let memory = memory.map_or(Ok(product.memory), |field| field.size(MEMORY))?;
    Ok(Houmo { memory, ..Houmo::linked(product, devices, &ctc_groups, &cards) })
}

/// Reads lists of devices, and holds each device to one list.
struct Sets {
    product: &'static HoumoProduct,
    devices: u32,
    placed: Vec<u32>,
}

impl Sets {
    fn read(&mut self, field: Option<Field>, least: usize) -> Result<Vec<Vec<u32>>, Mistake> {
        let Some(field) = field else { return Ok(Vec::new()) };
        let sets = field.items("a list of lists of device ids, such as [[0, 1], [2, 3]]")?;
        if !sets.is_empty() && !self.product.has_card_topology {
            return Err(field.mistake(format!("{} has no cards or CTC links; remove this key", self.product.name)));
        }
        sets.iter().map(|set| self.read_set(set, least)).collect()
    }

    fn read_set(&mut self, set: &Field, least: usize) -> Result<Vec<u32>, Mistake> {
        let members = set.items("a list of device ids; write the whole value like [[0, 1], [2, 3]]")?;
        if members.len() < least {
            return Err(set.is_not(format!("a list of {least} or more devices")));
        }
        members.iter().map(|member| self.place(member)).collect()
    }

    fn place(&mut self, member: &Field) -> Result<u32, Mistake> {
        let device = member.number("a device id", 0..=self.devices - 1)?;
        if self.placed.contains(&device) {
            return Err(
                member.mistake(format!("device {device} is listed twice; it can be in one CTC group or one card"))
            );
        }
        self.placed.push(device);
        Ok(device)
    }
}
