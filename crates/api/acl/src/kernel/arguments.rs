//! A kernel's argument block.

use sim::memory::Region;

use crate::prelude::*;
use crate::transfer::Scratch;

const MAX_PARAMETERS: usize = 128;
const MAX_BYTES: usize = 64 << 10;
const POINTER: usize = size_of::<u64>();

pub enum KernelArguments {
    /// Copied at the launch.
    Host(Vec<u8>),
    /// In the program's device memory, and read when the kernel runs.
    Device(Region),
    /// Copied to the device at the launch, because they point into themselves.
    Uploaded(Scratch),
}

impl KernelArguments {
    /// Copies a host block. Each placeholder's pointer is rewritten to the device's copy of its data.
    pub fn from_host(mut bytes: Vec<u8>, placeholders: &[aclrtPlaceHolderInfo]) -> Reply<Self> {
        if placeholders.is_empty() {
            return Ok(Self::Host(bytes));
        }
        let runtime = runtime()?;
        let size = bytes.len();
        let scratch = Scratch::new(runtime, runtime.device()?.place(), size)?;
        for placeholder in placeholders {
            let pointer = placeholder.addrOffset as usize;
            let data = placeholder.dataOffset as usize;
            let is_inside = pointer + POINTER <= size && data <= size;
            ensure!(
                is_inside,
                bad_value,
                "a placeholder's offsets, {pointer} and {data}, leave the {size} bytes of arguments"
            );
            bytes[pointer..][..POINTER].copy_from_slice(&(scratch.region.addr().get() + data).to_ne_bytes());
        }
        scratch.write(&bytes)?;
        Ok(Self::Uploaded(scratch))
    }
}

struct Parameter {
    offset: usize,
    size: usize,
    /// A placeholder's data. The program writes it through a pointer, so it is never resized.
    data: Option<Vec<u8>>,
}

/// Lays arguments out one at a time.
pub struct ArgumentsBuilder {
    alignment: usize,
    bytes: Vec<u8>,
    parameters: Vec<Parameter>,
    accepts_more: bool,
    is_final: bool,
}

impl ArgumentsBuilder {
    pub fn alignment(is_for_ai_cpu: bool) -> usize {
        if is_for_ai_cpu { 1 } else { 8 }
    }

    pub fn new(is_for_ai_cpu: bool) -> Self {
        Self {
            alignment: Self::alignment(is_for_ai_cpu),
            bytes: Vec::new(),
            parameters: Vec::new(),
            accepts_more: true,
            is_final: false,
        }
    }

    /// Checks that `more` bytes fit, before anyone reads that many.
    pub fn check_room(&self, more: usize) -> Reply {
        let data: usize = self.parameters.iter().filter_map(|parameter| parameter.data.as_ref()).map(Vec::len).sum();
        let used = self.bytes.len().next_multiple_of(self.alignment) + data;
        ensure!(
            used.saturating_add(more) <= MAX_BYTES,
            bad_value,
            "{more} more bytes take the arguments past {MAX_BYTES}"
        );
        Ok(())
    }

    /// Adds a value, or with `None` a placeholder, and returns its index.
    pub fn append(&mut self, value: Option<&[u8]>) -> Reply<usize> {
        ensure!(
            self.accepts_more,
            not_supported,
            "no argument can follow aclrtKernelArgsFinalize or a placeholder's buffer"
        );
        ensure!(self.parameters.len() < MAX_PARAMETERS, bad_value, "a kernel has at most {MAX_PARAMETERS} arguments");
        let bytes = value.unwrap_or(&[0; POINTER]);
        self.check_room(bytes.len())?;
        let offset = self.bytes.len().next_multiple_of(self.alignment);
        self.bytes.resize(offset, 0);
        self.bytes.extend_from_slice(bytes);
        self.parameters.push(Parameter { offset, size: bytes.len(), data: value.is_none().then(Vec::new) });
        Ok(self.parameters.len() - 1)
    }

    pub fn has(&self, index: usize) -> bool {
        index < self.parameters.len()
    }

    pub fn placeholder_buffer(&mut self, index: usize, size: usize) -> Reply<*mut u8> {
        ensure!(!self.is_final, not_supported, "the arguments are finalized");
        self.check_room(size)?;
        let data = self.parameters[index].data.as_mut().filter(|data| data.is_empty());
        let data = data.ok_or_else(|| bad_value("the argument is not a placeholder, or has its buffer already"))?;
        data.resize(size, 0);
        self.accepts_more = false;
        Ok(data.as_mut_ptr())
    }

    /// Replaces a value of `size` bytes with what `read` gives.
    pub fn update(&mut self, index: usize, size: usize, read: impl FnOnce() -> Reply<Vec<u8>>) -> Reply {
        let parameter = &self.parameters[index];
        ensure!(parameter.data.is_none(), bad_value, "a placeholder cannot be updated");
        ensure!(
            size == parameter.size,
            bad_value,
            "paramSize is {size}, and the argument has {} bytes",
            parameter.size
        );
        self.bytes[parameter.offset..][..size].copy_from_slice(&read()?);
        self.is_final = false;
        Ok(())
    }

    pub fn finalize(&mut self) {
        self.accepts_more = false;
        self.is_final = true;
    }

    pub fn build(&self) -> Reply<KernelArguments> {
        ensure!(self.is_final, bad_value, "call aclrtKernelArgsFinalize after the last change of the arguments");
        let mut bytes = self.bytes.clone();
        let mut placeholders = Vec::new();
        for parameter in &self.parameters {
            if let Some(data) = &parameter.data {
                bytes.resize(bytes.len().next_multiple_of(POINTER), 0);
                placeholders
                    .push(aclrtPlaceHolderInfo { addrOffset: parameter.offset as u32, dataOffset: bytes.len() as u32 });
                bytes.extend_from_slice(data);
            }
        }
        KernelArguments::from_host(bytes, &placeholders)
    }
}
