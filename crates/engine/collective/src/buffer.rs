//! Makes one of this rank's buffers reachable for its peers, through a copy if they cannot map it.

use std::sync::Arc;

use sim::memory::{AccessError, BufferLocation, Bytes, Exposed, Memory, Region};

use crate::view::ByteView;

pub struct SharedBuffer {
    pub bytes: Arc<Bytes>,
    exposed: Exposed,
    /// The program's bytes, if peers work on a copy of them.
    original: Option<Bytes>,
}

impl SharedBuffer {
    /// The buffer itself, unless peers cannot map it.
    pub fn new(memory: &Memory, region: &Region) -> Result<Self, AccessError> {
        match memory.expose(region)? {
            Some(exposed) => Ok(Self { bytes: Arc::new(memory.bytes(region)?), exposed, original: None }),
            None => Self::copy_of(memory, region),
        }
    }

    pub fn copy_of(memory: &Memory, region: &Region) -> Result<Self, AccessError> {
        let original = memory.bytes(region)?;
        let copy = memory.shareable(region.size())?;
        let bytes = Arc::new(copy.view()?);
        bytes.copy_from(0, &original, 0, original.size());
        Ok(Self { bytes, exposed: copy.expose().expect("it is in our own file"), original: Some(original) })
    }

    pub fn location(&self) -> BufferLocation {
        self.exposed.location
    }

    pub fn view(&self) -> ByteView<'_> {
        ByteView::of(&self.bytes)
    }

    /// For an output, once the peers are done with it.
    pub fn write_back(&self) {
        if let Some(original) = &self.original {
            original.copy_from(0, &self.bytes, 0, original.size());
        }
    }
}
