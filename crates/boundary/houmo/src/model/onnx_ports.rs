//! The ports of a manifest that names an ONNX file: the file's own, with what the manifest's tables change.

use std::collections::{HashMap, HashSet};
use std::iter::zip;
use std::path::Path;

use dtype::{Category, DType};
use input::document::Field;
use input::{Mistake, quote};
use model::manifest::word;
use model::onnx::{Extent, Onnx, Value};

use crate::model::image::Window;
use crate::model::link::{Crop, Feed, Link, Picture, count};
use crate::model::port_table::{Table, choose, reals, whole_numbers};
use crate::model::{Format, ModelError, Port, PortDirection, element};

/// Begins the name of the input that the compiler adds for a dynamic resizer.
const CROP_PREFIX: &str = "resizer_crop_";

/// The manifest's keys that bear on every port.
pub struct Compiled<'a> {
    /// The key `onnx`.
    pub place: Field<'a>,
    pub float_type: Option<DType>,
    pub batch: usize,
    pub devices: usize,
}

/// A table, and the name of its tensor in the file.
type Sourced<'a> = (String, Table<'a>);

impl<'a> Compiled<'a> {
    pub fn read(
        &self,
        path: &Path,
        inputs: Vec<Table<'a>>,
        outputs: Vec<Table<'a>>,
    ) -> Result<(Vec<Port>, Link), Mistake> {
        let onnx = Onnx::open(path).map_err(|error| self.refusal(error))?;
        let values: HashMap<_, _> =
            onnx.inputs().iter().enumerate().map(|(at, value)| (&value.name, (at, value))).collect();
        let (inputs, others): (Vec<_>, Vec<_>) =
            sourced(inputs)?.into_iter().partition(|(name, _)| values.contains_key(name));
        let inputs = self.completed(inputs, onnx.inputs(), PortDirection::Input);
        let mut others: HashMap<_, _> = others.into_iter().map(|(_, table)| (table.name.clone(), table)).collect();

        let (mut ports, mut added, mut feeds) = (Vec::new(), Vec::new(), Vec::new());
        for (name, table) in &inputs {
            let (position, value) = values[name];
            let (port, mut feed) = self.input(table, value, ports.len())?;
            if table.format != Format::Nd {
                let picture = self.picture(table, &port, &feed.shape, inputs.len() + added.len())?;
                if let Crop::Dynamic(_) = picture.crop {
                    let name = format!("{CROP_PREFIX}{}", table.name);
                    let table =
                        others.remove(&name).unwrap_or_else(|| Table::blank(&table.place, table.direction, &name));
                    added.push(self.crop_port(&table, feed.shape[0] * self.batch)?);
                }
                feed.picture = Some(picture);
            }
            ports.push(port);
            feeds.push((position, feed));
        }
        if let Some(table) = others.values().min_by_key(|table| &table.name) {
            let names = input::name::list(onnx.inputs().iter().map(|value| quote(&value.name)));
            return Err(table.mistake(format!("the ONNX file has no such input; `onnx_name` picks one of {names}")));
        }
        ports.extend(added);
        feeds.sort_by_key(|&(position, _)| position);

        let outputs = self.completed(sourced(outputs)?, onnx.outputs(), PortDirection::Output);
        let link = Link {
            path: path.to_owned(),
            feeds: feeds.into_iter().map(|(_, feed)| feed).collect(),
            outputs: outputs.iter().map(|(name, _)| name.clone()).collect(),
            batch: self.batch,
        };
        ports.extend(self.outputs(onnx, &link, &outputs)?);
        Ok((ports, link))
    }

    fn refusal(&self, error: ModelError) -> Mistake {
        self.place.mistake(error.to_string())
    }

    /// The tables themselves, if they name all of `values` or something else. Otherwise one for each value.
    fn completed(&self, tables: Vec<Sourced<'a>>, values: &[Value], direction: PortDirection) -> Vec<Sourced<'a>> {
        let known: HashSet<_> = values.iter().map(|value| &value.name).collect();
        if tables.len() == values.len() || tables.iter().any(|(name, _)| !known.contains(name)) {
            return tables;
        }
        let mut tables: HashMap<_, _> = tables.into_iter().collect();
        let blank = |name: &String| (name.clone(), Table::blank(&self.place, direction, name));
        values.iter().map(|value| tables.remove_entry(&value.name).unwrap_or_else(|| blank(&value.name))).collect()
    }

    fn element(&self, table: &Table, source: DType) -> DType {
        match self.float_type {
            _ if table.format != Format::Nd => DType::U8,
            Some(float_type) if source.is_float() => float_type,
            _ => element::nearest(source),
        }
    }

    fn batched(&self, shape: &[usize]) -> Vec<usize> {
        match shape.split_first() {
            Some((first, rest)) => [&[first.saturating_mul(self.batch)], rest].concat(),
            None => Vec::from_iter((self.batch > 1).then_some(self.batch)),
        }
    }

    fn check_count(&self, table: &Table, port: &Port, source: &[usize]) -> Result<(), Mistake> {
        if count(port.info.shape()) == count(source).saturating_mul(self.batch) {
            return Ok(());
        }
        let (shape, batch) = (port.info.shape(), self.batch);
        Err(table
            .mistake(format!("its shape {shape:?} does not hold the ONNX file's {source:?}, with batch = {batch}")))
    }

    /// What one run of the file takes. An open extent is the table's, or for the first axis 1.
    fn source_shape(&self, table: &Table, value: &Value) -> Result<Vec<usize>, Mistake> {
        let given = table.shape.as_deref().unwrap_or_default();
        let [.., resize, _] = &table.picture;
        let resize = resize.as_ref().map(|field| numbers::<2>(field, "[height, width]")).transpose()?;
        let open = || table.mistake("the ONNX file leaves its shape open; give it an [[input]] table with a `shape`");
        let unknown = table.shape.as_ref().map(|shape| vec![Extent::Open; shape.len()]);
        let declared = value.shape.clone().or(unknown).ok_or_else(open)?;
        let extent = |(axis, declared): (usize, &Extent)| {
            let resized = resize.and_then(|size| size.get(axis.checked_sub(2)?).copied());
            match (declared.fixed(), resized) {
                (Some(fixed), Some(resized)) if fixed != resized => {
                    Err(table.mistake(format!("`resize` gives {resized} where the ONNX file takes {fixed}")))
                }
                (Some(extent), _) | (_, Some(extent)) => Ok(extent),
                _ if axis == 0 => Ok(given.first().map_or(1, |first| first.div_ceil(self.batch))),
                _ => given.get(axis).copied().ok_or_else(open),
            }
        };
        declared.iter().enumerate().map(extent).collect()
    }

    fn input(&self, table: &Table, value: &Value, index: usize) -> Result<(Port, Feed), Mistake> {
        let shape = self.source_shape(table, value)?;
        let element = self.element(table, value.element.unwrap_or(DType::F32));
        let port = table.port(element, &self.batched(&shape), self.devices)?;
        if table.format == Format::Nd {
            self.check_count(table, &port, &shape)?;
            if let Some(field) = table.picture.iter().flatten().next() {
                return Err(field.mistake("only an input with a YUV `format` has it"));
            }
        }
        check_scale(table, &port)?;
        let normalization = normalization(table, shape.get(1).copied().unwrap_or(1))?;
        if let Some(source) = value.element.filter(|source| !source.is_float()) {
            let is_unsigned = matches!(source, DType::U8 | DType::U16 | DType::U32 | DType::U64);
            let loses = |&[mean, deviation]: &[f32; 2]| deviation != 1.0 || is_unsigned && mean > 0.0;
            if normalization.iter().any(loses) {
                let cause = format!("the ONNX file takes {source}, which cannot hold (value - `mean`) / `deviation`");
                return Err(table.mistake(cause));
            }
        }
        Ok((port, Feed { port: index, shape, normalization, picture: None }))
    }

    /// `crop_port` is the index that the input of a dynamic resizer gets.
    fn picture(&self, table: &Table, port: &Port, source: &[usize], crop_port: usize) -> Result<Picture, Mistake> {
        let [channels, resizer, crop, _, pad_value] = &table.picture;
        let either = |field: &Option<Field>, words: [&str; 2]| {
            field
                .as_ref()
                .map_or(Ok(false), |field| choose(field, &[false, true], |which| words[usize::from(which)].into()))
        };
        let is_dynamic = either(resizer, ["static", "dynamic"])?;
        let (&[items @ (1..), 3, (1..), (1..)], &[images @ (1..), _, height @ (1..), width @ (1..)]) =
            (source, port.info.shape())
        else {
            return Err(
                table.mistake(format!("an image has pixels, and stands for [n, 3, height, width], not {source:?}"))
            );
        };
        let items = items.checked_mul(self.batch).ok_or_else(|| table.mistake("its batch overflows"))?;
        if items != images && !(is_dynamic && items.is_multiple_of(images)) {
            return Err(table
                .mistake(format!("it has {images} images, and with batch = {} the model takes {items}", self.batch)));
        }
        let crop = match crop {
            Some(field) if is_dynamic => return Err(field.mistake("a dynamic resizer takes its crop from an input")),
            None if is_dynamic => Crop::Dynamic(crop_port),
            None => Crop::Fixed(Window::whole(height, width)),
            Some(field) => {
                let [top, left, rows, columns] = numbers(field, "[top, left, height, width]")?;
                let crop = Window { top, left, height: rows, width: columns };
                crop.check_inside("the crop", height, width).map_err(|error| table.mistake(error))?;
                Crop::Fixed(crop)
            }
        };
        let pad_value = pad_value.as_ref().map_or(Ok(0), |field| field.number("a pixel's value", 0..=255))? as f32;
        Ok(Picture { is_bgr: either(channels, ["rgb", "bgr"])?, pad_value, crop })
    }

    fn crop_port(&self, table: &Table, items: usize) -> Result<Port, Mistake> {
        table.check_unprepared("a resizer's own input does not have it")?;
        let port = table.port(DType::I32, &[items, 10], self.devices)?;
        let fits = [4, 10].iter().any(|&row| count(&[items, row]) == count(port.info.shape()));
        if port.info.element() == DType::I32 && fits {
            return Ok(port);
        }
        Err(table.mistake(format!("it is int32, with 10 or 4 numbers for each of {items} pictures")))
    }

    fn outputs(&self, onnx: Onnx, link: &Link, tables: &[Sourced]) -> Result<Vec<Port>, Mistake> {
        let onnx = onnx.with_outputs(&link.outputs).map_err(|error| self.refusal(error))?;
        let mut inferred = Vec::new();
        let pairs = || zip(tables.iter().map(|(_, table)| table), onnx.outputs());
        if pairs().any(|(table, value)| table.shape.is_none() || value.element.is_none()) {
            match onnx.output_ports(&link.input_shapes()) {
                Ok(ports) => inferred = ports,
                Err(_) if pairs().all(|(it, value)| it.shape.is_some() && it.element.or(value.element).is_some()) => {}
                Err(error) => {
                    return Err(self
                        .place
                        .mistake(format!("give each [[output]] a `shape` and a `type`, since {error}")));
                }
            }
        }
        let port = |(index, ((_, table), value)): (usize, (&Sourced, &Value))| {
            table.check_unprepared("only an input has it")?;
            if table.format != Format::Nd {
                return Err(table.mistake("an ONNX file gives no YUV image"));
            }
            let source = inferred.get(index).map(|port| port.element).or(value.element);
            let source = source.or(table.element).unwrap_or(DType::F32);
            let shape = inferred.get(index).and_then(model::Port::fixed_shape);
            if shape.is_none() && table.shape.is_none() {
                return Err(table.mistake("its shape depends on the data; give it an [[output]] table with a `shape`"));
            }
            let batched = self.batched(shape.as_deref().unwrap_or_default());
            let port = table.port(self.element(table, source), &batched, self.devices)?;
            check_scale(table, &port)?;
            shape.map_or(Ok(()), |shape| self.check_count(table, &port, &shape))?;
            if source.category() == Category::Float && !port.info.element().is_float() && port.info.quant().is_none() {
                return Err(table.mistake("the ONNX file gives floats; give the `scale` that makes integers of them"));
            }
            Ok(port)
        };
        zip(tables, onnx.outputs()).enumerate().map(port).collect()
    }
}

/// A cast between floats takes no notice of a scale.
fn check_scale(table: &Table, port: &Port) -> Result<(), Mistake> {
    if port.info.quant().is_some() && port.info.element().is_float() {
        return Err(table.mistake("a `scale` is for integers; give the `type` too, such as int8"));
    }
    Ok(())
}

fn sourced(tables: Vec<Table<'_>>) -> Result<Vec<Sourced<'_>>, Mistake> {
    let mut seen = HashSet::new();
    let mut all = Vec::new();
    for table in tables {
        let name = table.onnx_name.clone().map_or(Ok(table.name.clone()), word)?;
        if !seen.insert(name.clone()) {
            return Err(table.mistake(format!("an earlier table has the ONNX file's {} too", quote(&name))));
        }
        all.push((name, table));
    }
    Ok(all)
}

fn numbers<const N: usize>(field: &Field, meaning: &str) -> Result<[usize; N], Mistake> {
    whole_numbers(field)?.try_into().map_err(|_| field.is_not(meaning))
}

fn normalization(table: &Table, channels: usize) -> Result<Vec<[f32; 2]>, Mistake> {
    let read = |field: &Option<Field>, allows: fn(&f32) -> bool, number: &str| {
        let values = reals(field)?;
        match field {
            Some(field) if ![1, channels].contains(&values.len()) || !values.iter().all(allows) => {
                Err(field.is_not(format!("{number}, or one for each of {channels} channels")))
            }
            _ => Ok(values),
        }
    };
    let [mean, deviation] = &table.normalization;
    let means = read(mean, |mean| mean.is_finite(), "a finite number")?;
    let deviations = read(deviation, |deviation| deviation.is_normal(), "a finite number other than 0")?;
    let at =
        |values: &[f32], channel: usize, default| values.get(channel).or(values.first()).copied().unwrap_or(default);
    Ok((0..means.len().max(deviations.len()))
        .map(|channel| [at(&means, channel, 0.0), at(&deviations, channel, 1.0)])
        .collect())
}
