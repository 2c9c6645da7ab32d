//! The inputs of a model: their shapes, ranges, gears and types.

use std::iter::zip;

use anyhow::{Context, Result, bail, ensure};
use ascend::abi::{aclDataType, aclFormat};
use ascend::elements::to_acl;
use ascend::om::{GearKind, Gears, Tensor};
use dtype::DType;
use input::{name, quote, show};
use model::onnx::{Onnx, Value};

use crate::flags::{Flags, parts};

const MAX_GEARS: usize = 100;
const ANY: [i64; 2] = [0, -1];

fn size(text: &str) -> Result<i64> {
    let size = text.trim().parse().ok().filter(|size| (0..=i32::MAX.into()).contains(size));
    size.with_context(|| format!("{} is not a size{}", quote(text), show::lookalike(text)))
}

/// The least and the greatest size of a dimension.
fn range(text: &str) -> Result<[i64; 2]> {
    ensure!(text != "-2", "npushim does not convert an input of unknown rank; give -1 for each dimension");
    match text.split_once('~') {
        None if text == "-1" => Ok(ANY),
        None => Ok([size(text)?; 2]),
        Some((least, "-1")) => Ok([size(least)?, -1]),
        Some((least, most)) => {
            let range = [size(least)?, size(most)?];
            ensure!(range.is_sorted(), "the range {} is empty", quote(text));
            Ok(range)
        }
    }
}

/// The index of the model's input that a flag names.
pub fn find<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Result<usize> {
    let all = || name::list(names.clone().take(32).map(quote));
    let found = names.clone().position(|name| name == wanted);
    found.with_context(|| format!("the model has no input {}; it has {}", quote(wanted), all()))
}

fn names(values: &[Value]) -> impl Iterator<Item = &str> + Clone {
    values.iter().map(|value| &*value.name)
}

/// Each input that `list` names, with its ranges.
fn stated(list: &str, values: &[Value]) -> Result<Vec<(usize, Vec<[i64; 2]>)>> {
    let mut all: Vec<(usize, _)> = Vec::new();
    for part in parts(list, ';') {
        let form = || format!("{} is not NAME:SIZES{}", quote(part), show::lookalike(part));
        let (name, dims) = part.rsplit_once(':').with_context(form)?;
        let input = find(names(values), name.trim())?;
        ensure!(all.iter().all(|&(other, _)| other != input), "it names {} twice", quote(name));
        all.push((input, parts(dims.trim().trim_matches(['[', ']']), ',').map(range).collect::<Result<_>>()?));
    }
    Ok(all)
}

fn gear_values(flags: &Flags) -> Result<Option<(GearKind, Vec<Vec<i64>>)>> {
    let lists = [
        (GearKind::Batch, "--dynamic_batch_size", &flags.dynamic_batch_size, ','),
        (GearKind::ImageSize, "--dynamic_image_size", &flags.dynamic_image_size, ';'),
        (GearKind::Dims, "--dynamic_dims", &flags.dynamic_dims, ';'),
    ];
    let mut given = lists.into_iter().filter(|(_, _, list, _)| !list.is_empty());
    let Some((kind, flag, list, separator)) = given.next() else { return Ok(None) };
    if let Some((_, other, ..)) = given.next() {
        bail!("give {flag} or {other}, not both");
    }
    let gears = parts(list, separator).map(|gear| parts(gear, ',').map(size).collect());
    let gears: Vec<Vec<i64>> = gears.collect::<Result<_>>().context(flag)?;
    ensure!((2..=MAX_GEARS).contains(&gears.len()), "{flag} takes 2 to {MAX_GEARS} gears, not {}", gears.len());
    for (index, gear) in gears.iter().enumerate() {
        ensure!(
            !gear.contains(&0) && !gears[..index].contains(gear),
            "{flag}: the gear {gear:?} has a 0, or is there twice"
        );
    }
    Ok(Some((kind, gears)))
}

fn check_gears(gears: &Gears, inputs: &[Tensor]) -> Result<()> {
    let mut count = 0;
    for input in inputs.iter().filter(|input| input.dims.contains(&-1)) {
        let name = quote(&input.name);
        let open: Vec<_> = (0..input.dims.len()).filter(|&axis| input.dims[axis] < 0).collect();
        ensure!(
            open.iter().all(|&axis| input.ranges[axis] == ANY),
            "input {name} has a range, which does not go with gears"
        );
        match gears.kind {
            GearKind::Batch => {
                ensure!(open == [0], "with --dynamic_batch_size, only the first size of {name} may be -1")
            }
            GearKind::ImageSize => {
                let is_image = input.dims.len() == 4 && (open == [2, 3] || open == [1, 2]);
                ensure!(
                    is_image,
                    "with --dynamic_image_size, the height and the width of {name} must be -1, and no other"
                );
            }
            GearKind::Dims => {}
        }
        count = if gears.kind == GearKind::Dims { count + open.len() } else { open.len() };
    }
    ensure!(count > 0, "gears need a -1 in --input_shape");
    match gears.values.iter().find(|gear| gear.len() != count) {
        Some(gear) => bail!("the gear {gear:?} has {} sizes, and --input_shape asks for {count}", gear.len()),
        None => Ok(()),
    }
}

fn format(flags: &Flags, rank: usize) -> Result<aclFormat> {
    Ok(match (&*flags.input_format, rank) {
        ("" | "NCHW", 4) => aclFormat::ACL_FORMAT_NCHW,
        ("NCDHW", 5) => aclFormat::ACL_FORMAT_NCDHW,
        ("" | "NCHW" | "NCDHW" | "ND", _) => aclFormat::ACL_FORMAT_ND,
        (other, _) => bail!("--input_format is {}, and an ONNX model takes NCHW, NCDHW or ND", quote(other)),
    })
}

pub fn data_type(element: DType) -> i32 {
    to_acl(element).unwrap_or(aclDataType::ACL_DT_UNDEFINED).0
}

/// The graph's inputs without their sizes, and the gears without their outputs.
pub fn read(flags: &Flags, onnx: &Onnx) -> Result<(Vec<Tensor>, Option<Gears>)> {
    let values = onnx.inputs();
    ensure!(
        flags.input_shape.is_empty() || flags.input_shape_range.is_empty(),
        "give --input_shape or --input_shape_range, not both"
    );
    let stated = match &*flags.input_shape_range {
        "" => stated(&flags.input_shape, values).context("--input_shape")?,
        list => stated(list, values).context("--input_shape_range")?,
    };
    let mut ranges = vec![None; values.len()];
    stated.iter().for_each(|(input, own)| ranges[*input] = Some(own.clone()));
    let mut inputs = Vec::new();
    for (value, ranges) in zip(values, ranges) {
        let declared = || value.shape.as_ref()?.iter().map(|extent| Some([extent.fixed()? as i64; 2])).collect();
        let open =
            || format!("the model leaves the shape of input {} open; give it with --input_shape", quote(&value.name));
        let ranges: Vec<_> = ranges.or_else(declared).with_context(open)?;
        inputs.push(Tensor {
            name: value.name.clone(),
            data_type: data_type(value.element.unwrap_or(DType::F32)),
            format: format(flags, ranges.len())?.0,
            dims: ranges.iter().map(|&[least, most]| if least == most { least } else { -1 }).collect(),
            ranges,
            ..Tensor::default()
        });
    }
    for name in parts(&flags.input_fp16_nodes, ';') {
        inputs[find(names(values), name).context("--input_fp16_nodes")?].data_type = data_type(DType::F16);
    }

    let order = stated.into_iter().map(|(input, _)| input).collect();
    let gears = gear_values(flags)?.map(|(kind, values)| Gears { kind, values, order, outputs: Vec::new() });
    if let Some(gears) = &gears {
        check_gears(gears, &inputs)?;
        ensure!(gears.kind != GearKind::Dims || flags.input_format == "ND", "--dynamic_dims needs --input_format=ND");
    }
    inputs
        .iter_mut()
        .filter(|input| gears.is_some() || !input.dims.contains(&-1))
        .for_each(|input| input.ranges.clear());
    Ok((inputs, gears))
}
