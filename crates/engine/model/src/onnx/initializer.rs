//! The tensors that an ONNX file holds, or keeps in files beside it.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use dtype::DType;
use input::{ensure, quote};

use super::schema::{self, tensor};
use super::span::Span;
use super::value::MAX_RANK;
use crate::error::ModelError;
use crate::tensor::byte_size;
use crate::wire;

/// Elements of up to this many bytes are kept in memory. Shapes and indices are among them.
pub const SMALL: u64 = 4096;

#[derive(Clone)]
pub struct Initializer {
    pub name: String,
    /// `None` for strings, and for some narrow types.
    pub element: Option<DType>,
    pub shape: Vec<usize>,
    /// Its `TensorProto`, without the elements if they are large. It names no file.
    pub message: Vec<u8>,
    /// Large elements, and the number of their field.
    pub(super) bulk: Option<(u32, Span)>,
}

/// Where a model's external weights may be.
pub struct Folder {
    /// The directory of the model's path, and that of the file itself if the path is a link, as in a download cache.
    /// Empty for a model that must stand alone.
    homes: Vec<PathBuf>,
    files: HashMap<String, Span>,
}

impl Folder {
    pub fn of(model: Option<&Path>) -> Result<Self, ModelError> {
        let mut homes = Vec::new();
        if let Some(model) = model {
            for path in [std::path::absolute(model)?, model.canonicalize()?] {
                homes.extend(path.parent().map(Path::canonicalize).transpose()?);
            }
        }
        Ok(Self { homes, files: HashMap::new() })
    }

    fn file(&mut self, location: &str) -> Result<Span, ModelError> {
        if let Some(file) = self.files.get(location) {
            return Ok(file.clone());
        }
        let refusal = |cause: &dyn ToString| {
            ModelError::Invalid(format!("its weights in {} cannot be read: {}", quote(location), cause.to_string()))
        };
        let outside = || refusal(&"they must be in the model's own folder");
        // A model that was saved on Windows has the other slash.
        let relative = PathBuf::from(location.replace('\\', "/"));
        let goes_down = relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let places = self.homes.iter().filter(|_| goes_down).map(|home| home.join(&relative).canonicalize());
        let path = places.reduce(Result::or).ok_or_else(outside)?.map_err(|cause| refusal(&cause))?;
        if !self.homes.iter().any(|home| path.starts_with(home)) {
            return Err(outside());
        }
        let file = Span::of_path(path).map_err(|cause| refusal(&cause))?;
        self.files.insert(location.to_owned(), file.clone());
        Ok(file)
    }
}

/// The `external_data` of a tensor.
#[derive(Default)]
struct External<'a> {
    location: &'a str,
    offset: u64,
    length: Option<u64>,
}

impl<'a> External<'a> {
    fn add(&mut self, entry: &'a [u8]) -> Result<(), ModelError> {
        let mut pair = ["", ""];
        for field in wire::fields(entry) {
            let field = field?;
            if let Some(part) = pair.get_mut(field.number as usize - 1) {
                *part = field.text()?;
            }
        }
        let [key, value] = pair;
        let number = || value.parse().map_err(|_| ModelError::Invalid(format!("{} is no {key}", quote(value))));
        match key {
            "location" => self.location = value,
            "offset" => self.offset = number()?,
            "length" => self.length = Some(number()?),
            _ => {}
        }
        Ok(())
    }

    /// `size` is what the tensor's type and shape call for.
    fn find(&self, size: Option<u64>, folder: &mut Folder) -> Result<Span, ModelError> {
        let file = folder.file(self.location)?;
        let length =
            self.length.filter(|&length| length > 0).or(size).unwrap_or(file.length.saturating_sub(self.offset));
        file.part(self.offset, length).ok_or_else(|| {
            ModelError::Invalid(format!(
                "its weights in {} are truncated: {length} bytes at offset {} do not fit in {}",
                quote(self.location),
                self.offset,
                file.length
            ))
        })
    }
}

impl Initializer {
    /// Reads a `TensorProto`, of which `bulk` has been left in its file.
    pub(super) fn decode(
        source: &[u8],
        mut bulk: Option<(u32, Span)>,
        folder: &mut Folder,
    ) -> Result<Self, ModelError> {
        let mut message = Vec::new();
        let (mut name, mut element, mut dims) = ("", None, Vec::new());
        let (mut external, mut is_external) = (External::default(), false);
        let mut raw_length = None;
        for field in wire::fields(source) {
            let field = field?;
            match field.number {
                tensor::NAME => name = field.text()?,
                tensor::DATA_TYPE => element = schema::element_of(field.integer()?),
                tensor::DIMS => field.push_integers(&mut dims, MAX_RANK)?,
                tensor::RAW_DATA => raw_length = Some(field.bytes()?.len() as u64),
                tensor::EXTERNAL_DATA => external.add(field.bytes()?)?,
                tensor::DATA_LOCATION => is_external = field.integer()? != 0,
                _ => {}
            }
            if !matches!(field.number, tensor::EXTERNAL_DATA | tensor::DATA_LOCATION) {
                message.extend(field.encoded);
            }
        }
        let shape: Option<Vec<usize>> = dims.iter().map(|&extent| extent.try_into().ok()).collect();
        let shape = shape.filter(|shape| byte_size(DType::Complex128, shape).is_some());
        let shape =
            shape.ok_or_else(|| ModelError::Invalid(format!("tensor {} has the shape {dims:?}", quote(name))))?;
        let size = element.and_then(|element| byte_size(element, &shape)).map(|size| size as u64);
        if is_external {
            bulk = Some((tensor::RAW_DATA, external.find(size, folder)?));
        }
        let raw_bulk = bulk.as_ref().filter(|(number, _)| *number == tensor::RAW_DATA).map(|(_, span)| span.length);
        if let (Some(size), Some(found)) = (size, raw_bulk.or(raw_length)) {
            ensure!(size == found, "it is damaged: tensor {} needs {size} bytes, and has {found}", quote(name));
        }
        if let Some((number, span)) = bulk.take_if(|(_, span)| span.length <= SMALL) {
            message.extend(wire::bytes_field(number, span.to_vec()?));
        }
        Ok(Self { name: name.to_owned(), element, shape, message, bulk })
    }

    pub(super) fn bulk_size(&self) -> u64 {
        self.bulk.as_ref().map_or(0, |(_, span)| span.length)
    }
}
