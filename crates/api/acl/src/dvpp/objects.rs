//! What DVPP's handles stand for.

use sim::memory::Region;

use super::limits::limits;
use super::pixels::{Filter, Matrix, Size};
use crate::prelude::*;
use crate::transfer::Scratch;

pub static CHANNELS: Objects<Channel, acldvppChannelDesc> = Objects::new("channelDesc", ACL_ERROR_INVALID_PARAM)
    .destroyed_by("acldvppDestroyChannelDesc")
    .called("channel description");
pub static PICTURES: Objects<Described, acldvppPicDesc> = Objects::new("picDesc", ACL_ERROR_INVALID_PARAM)
    .destroyed_by("acldvppDestroyPicDesc")
    .called("picture description");
/// The members of batches, which the program never destroys.
pub static MEMBERS: Objects<Described, acldvppPicDesc> = Objects::new("picDesc", ACL_ERROR_INVALID_PARAM);
pub static BATCHES: Objects<Batch, acldvppBatchPicDesc> = Objects::new("batchPicDesc", ACL_ERROR_INVALID_PARAM)
    .destroyed_by("acldvppDestroyBatchPicDesc")
    .called("batch description");
pub static AREAS: Objects<Edges, acldvppRoiConfig> =
    Objects::new("config", ACL_ERROR_INVALID_PARAM).destroyed_by("acldvppDestroyRoiConfig").called("region");
/// The interpolation of each.
pub static RESIZINGS: Objects<u32, acldvppResizeConfig> = Objects::new("resizeConfig", ACL_ERROR_INVALID_PARAM)
    .destroyed_by("acldvppDestroyResizeConfig")
    .called("resize configuration");
/// The level of each.
pub static ENCODINGS: Objects<u32, acldvppJpegeConfig> = Objects::new("jpegeConfig", ACL_ERROR_INVALID_PARAM)
    .destroyed_by("acldvppDestroyJpegeConfig")
    .called("JPEG configuration");
pub static BORDERS: Objects<BorderConfig, acldvppBorderConfig> = Objects::new("borderConfig", ACL_ERROR_INVALID_PARAM)
    .destroyed_by("acldvppDestroyBorderConfig")
    .called("border configuration");

/// As on a card, a description has a copy in device memory, which tasks read. So its early end is a finding.
pub fn device_copy() -> Reply<Scratch> {
    let runtime = runtime()?;
    Scratch::new(runtime, runtime.device()?.place(), 64)
}

#[derive(Clone, Copy)]
pub struct ChannelSettings {
    pub id: u64,
    pub mode: u32,
    pub matrix: acldvppCscMatrix,
    pub largest: [u32; 2],
    pub precision: acldvppJpegdPrecisionMode,
}

impl ChannelSettings {
    pub fn matrix(&self) -> Matrix {
        Matrix::of(self.matrix).unwrap_or(Matrix::JPEG)
    }
}

pub struct Channel {
    pub settings: ChannelSettings,
    /// While the channel exists: the settings that it was created with.
    pub open: Option<(ChannelSettings, Scratch)>,
}

/// What a picture's description says.
#[derive(Clone, Copy)]
pub struct Description {
    pub data: Addr,
    pub bytes: u32,
    pub format: acldvppPixelFormat,
    pub size: [u32; 2],
    pub strides: [u32; 2],
    pub code: u32,
}

impl Default for Description {
    fn default() -> Self {
        Self { data: Addr::default(), bytes: 0, format: acldvppPixelFormat(0), size: [0; 2], strides: [0; 2], code: 0 }
    }
}

pub fn widened(pair: [u32; 2]) -> Size {
    pair.map(|number| number as usize)
}

/// A description, which tasks write their results to.
pub type Shared = Arc<Mutex<Description>>;

#[derive(Clone)]
pub struct Described {
    pub description: Shared,
    pub on_device: Arc<Scratch>,
}

impl Described {
    pub fn find(handle: *const acldvppPicDesc, name: &str) -> Reply<Self> {
        MEMBERS.get_named(handle, name).or_else(|_| PICTURES.get_named(handle, name))
    }

    pub fn now(&self) -> Description {
        *self.description.lock()
    }

    pub fn region(&self) -> Region {
        self.on_device.region
    }
}

/// The handle of each member.
pub type Batch = Vec<(Key, Described)>;

/// A region that includes its edges, or the widths of a border.
#[derive(Clone, Copy, Default)]
pub struct Edges {
    pub left: u16,
    pub right: u16,
    pub top: u16,
    pub bottom: u16,
}

#[derive(Clone, Copy)]
pub struct BorderConfig {
    pub kind: acldvppBorderType,
    pub widths: Edges,
    pub values: [f64; 4],
}

pub fn filter(config: *const acldvppResizeConfig) -> Reply<Filter> {
    Ok(limits()?.filters[RESIZINGS.get(config)? as usize])
}

/// In the form that a transform takes.
pub fn area(config: *const acldvppRoiConfig, name: &str) -> Reply<Option<Edges>> {
    AREAS.get_named(config, name).map(Some)
}

/// The vendor takes a null, and does nothing.
pub fn destroy<T: Send, C>(objects: &Objects<T, C>, handle: *const C) -> Reply {
    if handle.is_null() { Ok(()) } else { objects.remove(handle).map(drop) }
}

/// For a getter, which has no code to return.
pub fn or_default<T: Default>(found: Reply<T>) -> T {
    found.inspect_err(ffi::process::report_rejected).unwrap_or_default()
}
