//! Reading an `.om` file of either kind, and writing ours.

use std::hash::Hasher;
use std::io::{self, Seek, Write};
use std::ops::Range;

use ffi::{Rejection, Reply};
use input::{ensure, quote};
use model::ModelError;
use model::onnx::Onnx;
use twox_hash::XxHash3_64;

use super::container::{self, Container, Header, Source, damaged, unsupported};
use super::description::Description;
use super::graph;

/// How the user's bytes in the header of our files start. The format's number follows, in four bytes.
const MARK: &[u8; 28] = b"npushim: not for a real card";
const FORMAT: u32 = 1;

/// Kinds of partition: the vendor's graph, and our two.
const GRAPH: u32 = 0;
const DESCRIPTION: u32 = 0x6e70_0001;
const ONNX: u32 = 0x6e70_0002;

const MAX_GRAPH: u64 = 512 << 20;
const MAX_DESCRIPTION: u64 = 16 << 20;
/// Bytes hashed at a time.
const BLOCK: u64 = 256 << 10;

pub struct Om {
    pub description: Description,
    /// Where a file of ours has its ONNX model, and the hash of that.
    onnx: Option<(Range<u64>, u64)>,
}

fn refusal(error: ModelError) -> Rejection {
    if let ModelError::Unsupported(reason) = error { unsupported(reason) } else { damaged(error.to_string()) }
}

fn about(source: &Source) -> impl Fn(Rejection) -> Rejection {
    |cause| Rejection::because(cause.code(), format!("{}: {}", source.name(), cause.message()))
}

impl Description {
    pub fn from_json(json: &[u8]) -> Result<Self, String> {
        // The shortest item of a list takes two bytes, and becomes a vector.
        input::room::for_tree(json.len() * 16).map_err(|cause| cause.to_string())?;
        let unreadable =
            |cause: serde_json::Error| format!("its description is damaged: {}", quote(&cause.to_string()));
        let description: Self = serde_json::from_slice(json).map_err(unreadable)?;
        description.check().map(|()| description)
    }
}

impl Om {
    /// Reads the description alone.
    pub fn read(source: &Source) -> Reply<Self> {
        Container::read(source).and_then(|container| Self::of(&container, source)).map_err(about(source))
    }

    fn of(container: &Container, source: &Source) -> Reply<Self> {
        let partition = |kind, what, most| source.read(what, container.partition(kind, what)?, most);
        let Header { user, checksum, onnx_checksum, is_dynamic } = container.header;
        let Some(&[a, b, c, d]) = user.strip_prefix(MARK) else {
            let description = graph::describe(&partition(GRAPH, "graph", MAX_GRAPH)?, is_dynamic).map_err(refusal)?;
            description.check().map_err(damaged)?;
            return Ok(Self { description, onnx: None });
        };
        let format = u32::from_le_bytes([a, b, c, d]);
        ensure!(
            format == FORMAT,
            unsupported,
            "it has format {format}, and this npushim reads {FORMAT}; convert it again"
        );
        let json = partition(DESCRIPTION, "description", MAX_DESCRIPTION)?;
        ensure!(XxHash3_64::oneshot(&json) == checksum, damaged, "its description is damaged; convert it again");
        let description = Description::from_json(&json).map_err(damaged)?;
        Ok(Self { description, onnx: Some((container.partition(ONNX, "ONNX model")?, onnx_checksum)) })
    }

    /// The model inside a file of ours, or `None` for one of the vendor's.
    pub fn onnx(&self, source: &Source) -> Reply<Option<Onnx>> {
        let unpack = |range: Range<u64>| match source {
            Source::File { file, .. } => {
                let file = file.try_clone().map_err(ModelError::from).map_err(refusal)?;
                Onnx::unpack_file(file, range.start, range.end - range.start).map_err(refusal)
            }
            Source::Memory(_) => {
                input::room::for_blocks((range.end - range.start) as usize).map_err(|cause| refusal(cause.into()))?;
                Onnx::unpack(source.read("ONNX model", range, u64::MAX)?.into_owned()).map_err(refusal)
            }
        };
        let checked = |(range, checksum): (Range<u64>, u64)| {
            let mut hasher = XxHash3_64::new();
            for start in range.clone().step_by(BLOCK as usize) {
                hasher.write(&source.read("ONNX model", start..range.end.min(start + BLOCK), BLOCK)?);
            }
            ensure!(hasher.finish() == checksum, damaged, "its graph or its weights are damaged; convert it again");
            unpack(range)
        };
        self.onnx.clone().map(checked).transpose().map_err(about(source))
    }
}

/// Writes a file of ours, from its start.
pub fn write(description: &Description, onnx: &Onnx, out: &mut (impl Write + Seek)) -> io::Result<()> {
    let json = serde_json::to_vec(description)?;
    if json.len() as u64 > MAX_DESCRIPTION {
        return Err(io::Error::other("the model has too many outputs and gears"));
    }
    let mut user = [0; 32];
    user.copy_from_slice(&[&MARK[..], &FORMAT.to_le_bytes()].concat());
    let (checksum, is_dynamic) = (XxHash3_64::oneshot(&json), description.is_dynamic);
    let front = |onnx_size, onnx_checksum| {
        let header = Header { user, checksum, onnx_checksum, is_dynamic };
        container::front(&header, &[(DESCRIPTION, json.len() as u64), (ONNX, onnx_size)])
    };
    out.write_all(&front(0, 0))?;
    out.write_all(&json)?;
    let mut hashed = Hashed(out, XxHash3_64::new());
    let onnx_size = onnx.pack(&mut hashed)?;
    let Hashed(out, hasher) = hashed;
    out.rewind()?;
    out.write_all(&front(onnx_size, hasher.finish()))
}

struct Hashed<W>(W, XxHash3_64);

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1.write(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
