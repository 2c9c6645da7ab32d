//! The description of a model of the vendor's compiler, from the root graph in its file.

use dtype::DType;
use input::{ensure, quote};
use model::{ModelError, Port, wire};

use super::attributes::{Attributes, Dictionary, bytes, fields, integers, text, texts};
use super::description::{Description, GEAR_INPUT, GearKind, Gears, Image, Precision, Role, Tensor, dense_size};
use crate::abi::{aclDataType, aclFormat};
use crate::aipp::{Aipp, Block};
use crate::elements::to_acl;

/// Of a name, and of a shape.
const MAX_LEN: usize = 1024;

mod field {
    pub const GRAPH: u32 = 7;
    pub const MODEL_ATTRIBUTE: u32 = 11;
    pub const OPERATOR: u32 = 6;

    pub const NAME: u32 = 1;
    pub const TYPE: u32 = 2;
    pub const ATTRIBUTE: u32 = 10;
    pub const SOURCE_NAME: u32 = 24;
    pub const SOURCE_INDEX: u32 = 25;
    pub const INPUT: u32 = 33;
    pub const OUTPUT: u32 = 34;

    pub const ELEMENT: u32 = 2;
    pub const SHAPE: u32 = 3;
    pub const LAYOUT: u32 = 4;
    pub const TENSOR_ATTRIBUTE: u32 = 5;
    pub const SIZE: u32 = 10;
}

/// The graph's types count from 1 in this order, and are not `aclDataType`s.
const ELEMENTS: [DType; 12] = {
    use DType::*;
    [F32, F16, I8, U8, I16, U16, I32, I64, U32, U64, Bool, F64]
};
const BF16: i64 = 27;

const LAYOUTS: [(&str, aclFormat); 8] = [
    ("NCHW", aclFormat::ACL_FORMAT_NCHW),
    ("NHWC", aclFormat::ACL_FORMAT_NHWC),
    ("ND", aclFormat::ACL_FORMAT_ND),
    ("NC1HWC0", aclFormat::ACL_FORMAT_NC1HWC0),
    ("FRACTAL_Z", aclFormat::ACL_FORMAT_FRACTAL_Z),
    ("FRACTAL_NZ", aclFormat::ACL_FORMAT_FRACTAL_NZ),
    ("NDHWC", aclFormat::ACL_FORMAT_NDHWC),
    ("NCDHW", aclFormat::ACL_FORMAT_NCDHW),
];

struct Operator<'a> {
    message: &'a [u8],
    name: &'a str,
    attributes: Attributes<'a>,
}

pub fn describe(model: &[u8], is_dynamic: bool) -> Result<Description, ModelError> {
    let plain = Dictionary::default();
    let dictionary = Dictionary::of(&Attributes::read(model, field::MODEL_ATTRIBUTE, &plain)?)?;
    let attributes = Attributes::read(model, field::MODEL_ATTRIBUTE, &dictionary)?;
    let root = fields(model, field::GRAPH)?.first().map_or(Ok(&[][..]), |graph| graph.bytes())?;

    let (mut data, mut results, mut cases) = (Vec::new(), Vec::new(), Vec::new());
    for operator in wire::fields(root) {
        let operator = operator?;
        let message = if operator.number == field::OPERATOR { operator.bytes()? } else { continue };
        let list = match text(message, field::TYPE)? {
            "Data" | "AippData" | "RefData" => &mut data,
            "NetOutput" => &mut results,
            "Case" => &mut cases,
            _ => continue,
        };
        ensure!(list.len() < Port::MAX_COUNT, "it has more than {} inputs or outputs", Port::MAX_COUNT);
        let attributes = Attributes::read(message, field::ATTRIBUTE, &dictionary)?;
        let index = attributes.integer("index")?.unwrap_or(list.len() as i64);
        list.push((index, Operator { message, name: text(message, field::NAME)?, attributes }));
    }
    data.sort_by_key(|&(index, _)| index);
    let data: Vec<_> = data.into_iter().map(|(_, operator)| operator).collect();
    let [(_, result)] = &results[..] else {
        return Err(ModelError::Invalid("its graph has no NetOutput, or several".into()));
    };

    let size = |name| Ok::<_, ModelError>(attributes.integer(name)?.and_then(|it| it.try_into().ok()).unwrap_or(0));
    let command = attributes.text("atc_cmdline")?;
    let is_fp16 = !command.contains("precision_mode") || command.contains("force_fp16") || command.contains("_v2=fp16");
    let mut description = Description {
        soc: attributes.text("soc_version")?.to_owned(),
        inputs: data.iter().map(|operator| input(operator, &data, &dictionary)).collect::<Result<_, _>>()?,
        outputs: outputs(result, &attributes.texts("attr_model_out_nodes_name")?, &dictionary)?,
        gears: None,
        is_dynamic,
        precision: if is_fp16 && !command.is_empty() { Precision::Fp16 } else { Precision::Original },
        work_size: size("memory_size")?,
        weight_size: size("weight_size")?,
    };
    if let Some((_, case)) = cases.iter().find(|(_, case)| case.attributes.has("_batch_num")) {
        description.gears = Some(gears(&case.attributes, &result.attributes, &description)?);
    }
    Ok(description)
}

fn tensor(name: String, descriptor: &[u8], dictionary: &Dictionary) -> Result<Tensor, ModelError> {
    let element = match integers(descriptor, field::ELEMENT)?.pop().unwrap_or(0) {
        BF16 => Some(DType::Bf16),
        number => ELEMENTS.get((number as usize).wrapping_sub(1)).copied(),
    };
    let layout = text(descriptor, field::LAYOUT)?;
    let format = LAYOUTS.iter().find(|(name, _)| *name == layout).map_or(aclFormat::ACL_FORMAT_UNDEFINED, |row| row.1);
    let dims = integers(bytes(descriptor, field::SHAPE)?, 1)?;
    let ranges = Attributes::read(descriptor, field::TENSOR_ATTRIBUTE, dictionary)?.pairs("shape_range")?;
    ensure!(
        name.len().max(dims.len()).max(ranges.len()) <= MAX_LEN,
        "the name or the shape of {} is too long",
        quote(&name)
    );
    let largest = if ranges.is_empty() { dims.clone() } else { ranges.iter().map(|&[_, most]| most).collect() };
    // The size that the file states may include the card's padding.
    let stated = integers(descriptor, field::SIZE)?.pop().and_then(|size| size.try_into().ok());
    let size = element.map_or(stated, |element| dense_size(element, &largest)).unwrap_or(0);
    let data_type = element.and_then(to_acl).unwrap_or(aclDataType::ACL_DT_UNDEFINED);
    Ok(Tensor { name, data_type: data_type.0, format: format.0, dims, ranges, size, role: Role::Plain })
}

fn input(operator: &Operator, all: &[Operator], dictionary: &Dictionary) -> Result<Tensor, ModelError> {
    let Operator { message, name, attributes } = operator;
    let mut tensor = tensor((*name).to_owned(), bytes(message, field::INPUT)?, dictionary)?;
    for name in
        ["_mbatch_origin_input_dims", "_dynamic_aipp_input_dims"].into_iter().filter(|name| attributes.has(name))
    {
        tensor.dims = attributes.integers(name)?;
        ensure!(tensor.dims.len() <= MAX_LEN, "the shape of {} is too long", quote(&tensor.name));
    }
    if *name == GEAR_INPUT {
        tensor.role = Role::Gear;
    } else if text(message, field::TYPE)? == "AippData" {
        tensor.role = Role::AippSettings;
    } else if attributes.has("aipp") {
        let mut block = Block::default();
        for (key, value) in attributes.spelled("aipp")? {
            block
                .set(key, &value)
                .map_err(|cause| ModelError::Unsupported(format!("AIPP's {}: {cause}", quote(key))))?;
        }
        let linked = attributes.text("_data_aipp_data_name_map")?;
        let settings_input =
            all.iter().position(|other| other.name == linked).filter(|_| block.is_dynamic == Some(true));
        let settings = if settings_input.is_some() { Aipp::default() } else { block.settings() };
        let mut model_dims: [i64; 4] = tensor.dims.clone().try_into().unwrap_or([-1; 4]);
        if let Ok([width, height]) = settings.result() {
            model_dims = [model_dims[0], height.into(), width.into(), model_dims[3].min(3)];
        }
        let output = Attributes::read(bytes(message, field::OUTPUT)?, field::TENSOR_ATTRIBUTE, dictionary)?;
        let special = output.integer("_special_input_size")?.and_then(|size| size.try_into().ok());
        let is_nv12 = settings.format == crate::aipp::PixelFormat::Nv12 as u8;
        let usual =
            if settings_input.is_some() { block.max_source_bytes as usize } else { tensor.size >> u8::from(is_nv12) };
        tensor.size = special.filter(|&size| size > 0).unwrap_or(usual);
        tensor.role = Role::Image(Image { model_dims, channels_last: false, settings, settings_input }.into());
    }
    Ok(tensor)
}

fn outputs(result: &Operator, names: &[&str], dictionary: &Dictionary) -> Result<Vec<Tensor>, ModelError> {
    let descriptors = fields(result.message, field::INPUT)?;
    let (sources, indices) =
        (texts(result.message, field::SOURCE_NAME)?, integers(result.message, field::SOURCE_INDEX)?);
    let count = descriptors.len();
    ensure!(
        count <= sources.len().min(indices.len()).min(Port::MAX_COUNT),
        "its outputs are too many, or lack sources"
    );
    let name = |at: usize| match names.get(at).filter(|_| names.len() == count) {
        Some(&name) if name.contains(':') => name.to_owned(),
        Some(name) => format!("{name}:{}", indices[at]),
        None => format!("output_{at}_{}_{}", sources[at], indices[at]),
    };
    (0..count).map(|at| tensor(name(at), descriptors[at].bytes()?, dictionary)).collect()
}

fn gears(case: &Attributes, result: &Attributes, description: &Description) -> Result<Gears, ModelError> {
    let lists = (0..).map(|gear| format!("_pred_value_{gear}")).take_while(|name| case.has(name)).take(Gears::MAX + 1);
    let values = lists.map(|name| case.integers(&name)).collect::<Result<Vec<_>, _>>()?;
    let kind = match (case.integer("mbatch_dynamic_type")?, values.first().map(Vec::len)) {
        (Some(3), _) => GearKind::Dims,
        (_, Some(1)) => GearKind::Batch,
        _ => GearKind::ImageSize,
    };
    let Description { inputs, outputs, .. } = description;
    let named = case.texts("user_designate_shape_order")?.into_iter().take(inputs.len());
    let mut order: Vec<_> = named.filter_map(|name| inputs.iter().position(|input| input.name == name)).collect();
    if order.is_empty() {
        order = (0..inputs.len()).filter(|&input| inputs[input].is_of_graph()).collect();
    }
    let largest: Vec<_> = outputs.iter().map(|output| output.dims.clone()).collect();
    ensure!(
        values.len() * largest.iter().map(Vec::len).sum::<usize>() <= 1 << 20,
        "its gears have too many dimensions"
    );
    let mut outputs = vec![largest; values.len()];
    // Each is a gear, or -1 for all, an output and its dimensions, with commas between.
    for line in result.texts("_dynamic_output_dims")?.into_iter().filter(|line| line.len() <= MAX_LEN) {
        let numbers: Vec<i64> = line.split([',', ':']).filter_map(|number| number.trim().parse().ok()).collect();
        if let [gear, output, ref dims @ ..] = numbers[..]
            && let Some(place) = outputs.get_mut(gear as usize).and_then(|gear| gear.get_mut(output as usize))
        {
            *place = dims.to_vec();
        }
    }
    Ok(Gears { kind, values, order, outputs })
}
