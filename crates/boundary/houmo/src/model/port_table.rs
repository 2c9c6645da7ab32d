//! A manifest's `[[input]]` and `[[output]]` tables.

use dtype::DType;
use input::document::Field;
use input::{Mistake, name, quote};
use model::manifest::{one_or_more, word};

use crate::model::{Format, Info, ModelError, Port, PortDirection, Quant, element};

const KEYS: [&str; 19] = [
    "name",
    "type",
    "shape",
    "format",
    "stride",
    "span",
    "scale",
    "zero_point",
    "block_shape",
    "split",
    "state",
    "onnx_name",
    "mean",
    "deviation",
    "channels",
    "resizer",
    "crop",
    "resize",
    "pad_value",
];

/// A key that is left out takes its value from the ONNX file, if there is one.
pub struct Table<'a> {
    /// What a mistake is blamed on.
    pub place: Field<'a>,
    pub direction: PortDirection,
    pub name: String,
    pub element: Option<DType>,
    pub shape: Option<Vec<usize>>,
    pub format: Format,
    layout: [Option<Field<'a>>; 7],
    pub onnx_name: Option<Field<'a>>,
    /// `mean` and `deviation`.
    pub normalization: [Option<Field<'a>>; 2],
    /// `channels`, `resizer`, `crop`, `resize` and `pad_value`.
    pub picture: [Option<Field<'a>>; 5],
}

impl<'a> Table<'a> {
    /// `top_keys` are those of the whole file.
    pub fn read(place: Field<'a>, direction: PortDirection, top_keys: &[&str]) -> Result<Self, Mistake> {
        let misplaced = |mut mistake: Mistake| {
            if let Some(key) = top_keys.iter().find(|key| mistake.cause.starts_with(&format!("unknown key \"{key}\"")))
            {
                mistake.cause = format!("`{key}` is in an [[{direction}]] table here; move it above the first table");
            }
            mistake
        };
        let [
            name,
            dtype,
            shape,
            format,
            stride,
            span,
            scale,
            zero_point,
            block_shape,
            split,
            state,
            onnx_name,
            mean,
            deviation,
            picture @ ..,
        ] = place.table(KEYS).map_err(misplaced)?;
        let name = name.map(word).transpose()?.filter(|name| !name.is_empty() && !name.contains('\0'));
        Ok(Self {
            name: name.ok_or_else(|| place.mistake("give a `name`"))?,
            element: dtype.map(|field| choose(&field, &element::ALL, element::name)).transpose()?,
            shape: shape.as_ref().map(whole_numbers).transpose()?,
            format: format.map_or(Ok(Format::Nd), |field| choose(&field, &Format::ALL, |format| format.to_string()))?,
            layout: [stride, span, scale, zero_point, block_shape, split, state],
            normalization: [mean, deviation],
            place,
            direction,
            onnx_name,
            picture,
        })
    }

    /// For a port that has no table.
    pub fn blank(place: &Field<'a>, direction: PortDirection, name: &str) -> Self {
        Self {
            place: place.clone(),
            direction,
            name: name.to_owned(),
            element: None,
            shape: None,
            format: Format::Nd,
            layout: Default::default(),
            onnx_name: None,
            normalization: Default::default(),
            picture: Default::default(),
        }
    }

    pub fn mistake(&self, cause: impl std::fmt::Display) -> Mistake {
        self.place.mistake(format!("{}: {cause}", quote(&self.name)))
    }

    /// Refuses the keys that say how an ONNX file's input is prepared.
    pub fn check_unprepared(&self, reason: &str) -> Result<(), Mistake> {
        self.normalization
            .iter()
            .chain(&self.picture)
            .flatten()
            .next()
            .map_or(Ok(()), |field| Err(field.mistake(reason)))
    }

    /// The port of a manifest that names no ONNX file.
    pub fn port_alone(&self, devices: usize) -> Result<Port, Mistake> {
        let reason = "it needs an `onnx` file";
        self.check_unprepared(reason)?;
        self.onnx_name.as_ref().map_or(Ok(()), |field| Err(field.mistake(reason)))?;
        let missing = |key: &str| self.place.mistake(format!("give a `{key}`"));
        let element = self.element.ok_or_else(|| missing("type"))?;
        self.port(element, self.shape.as_ref().ok_or_else(|| missing("shape"))?, devices)
    }

    /// `element` and `shape` hold where the table gives none.
    pub fn port(&self, element: DType, shape: &[usize], devices: usize) -> Result<Port, Mistake> {
        let Self { format, direction, .. } = *self;
        let element = self.element.unwrap_or(element);
        let shape = self.shape.as_deref().unwrap_or(shape);
        let [stride, span, scale, zero_point, block_shape, split, state] = &self.layout;
        let list = |field: &Option<Field>| field.as_ref().map_or(Ok(Vec::new()), whole_numbers);
        let strides = list(stride)?;
        let span = span.as_ref().map(whole_number).transpose()?;

        let invalid = |error: ModelError| self.mistake(error);
        let bare = Info::new(format, element, shape, &strides, 0).map_err(invalid)?;
        // A device pads the last row like the others.
        let padded = std::iter::zip(shape, &strides)
            .filter(|_| format == Format::Nd)
            .map(|(n, stride)| n.saturating_mul(*stride));
        let span = span.unwrap_or_else(|| padded.max().unwrap_or(0).saturating_sub(bare.mem_size()));
        let mut info = Info::new(format, element, shape, &strides, span).map_err(invalid)?;
        if scale.is_some() || zero_point.is_some() || block_shape.is_some() {
            let scales = reals(scale)?;
            let mut zero_points = reals(zero_point)?;
            if zero_points.len() <= 1 {
                zero_points = vec![zero_points.first().copied().unwrap_or(0.0); scales.len()];
            }
            info = info.with_quant(Quant { zero_points, scales, block_shape: list(block_shape)? }).map_err(invalid)?;
        }

        let read_state = |field: &Field| match direction {
            PortDirection::Input => choose(field, &[false, true], |state| state.to_string()),
            PortDirection::Output => Err(field.mistake("only an input can hold state")),
        };
        let split = split.as_ref().map(|field| read_split(field, &info, devices)).transpose()?;
        Ok(Port {
            direction,
            name: self.name.clone(),
            info,
            split,
            state: state.as_ref().map_or(Ok(false), read_state)?,
        })
    }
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

pub fn choose<T: Copy>(field: &Field, choices: &[T], name_of: impl Fn(T) -> String) -> Result<T, Mistake> {
    let names: Vec<_> = choices.iter().map(|&choice| name_of(choice).to_lowercase()).collect();
    let index = names.iter().position(|known| name::same(known, field.text()));
    index.map(|index| choices[index]).ok_or_else(|| field.is_not(format!("one of: {}", name::list(&names))))
}

fn whole_number(field: &Field) -> Result<usize, Mistake> {
    field.integer().map(|number| number as usize).ok_or_else(|| field.is_not("a whole number, 0 or more"))
}

pub fn whole_numbers(field: &Field) -> Result<Vec<usize>, Mistake> {
    field.items("a list of whole numbers, such as [1, 3, 224, 224]")?.iter().map(whole_number).collect()
}

pub fn reals(field: &Option<Field>) -> Result<Vec<f32>, Mistake> {
    let real = |field: &Field| field.text().trim().replace('_', "").parse().map_err(|_| field.is_not("a number"));
    one_or_more(field.clone()).iter().map(real).collect()
}
