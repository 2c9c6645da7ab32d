//! A launch as a stream's task: its stand-in is called once for each block, in order, or else its compiled code runs.

use std::ffi::CString;
use std::sync::atomic::Ordering;

use ascend::failure::TaskError;
use ascend::kernel_fault::run_kernel;
use ffi::{current_call, process};
use machine::Product;
use sim::Call;
use sim::host::sanitizer;
use sim::memory::{Memory, Region};
use sim::stream::{Access, Blocking, ExecutionError, Op, Work};

use super::arguments::KernelArguments;
use super::binary::KernelFunction;
use super::stand_in::{self, KernelStandIn, KernelViews, RUNNING};
use crate::prelude::*;
use crate::transfer::Scratch;

const MAX_BLOCKS: u32 = 65_535;

/// Blocks in the grid, and threads in a block, along each axis.
#[derive(Clone, Copy)]
pub struct LaunchShape {
    pub grid: [u32; 3],
    pub threads: [u32; 3],
}

impl LaunchShape {
    pub fn linear(blocks: u32) -> Self {
        Self { grid: [blocks, 1, 1], threads: [1; 3] }
    }
}

pub struct KernelLaunch {
    runtime: &'static Runtime,
    function: Arc<KernelFunction>,
    stand_in: Option<KernelStandIn>,
    shape: LaunchShape,
    arguments: KernelArguments,
    device: Device,
    call: Call,
}

fn check_compiled(name: &str, shape: LaunchShape, product: &Product) -> Reply {
    ensure!(
        product.npu_arch == ascendc::NPU_ARCH,
        not_supported,
        "kernel {name:?} is compiled for Atlas A2 and A3, and the machine is {}; choose atlas-a2 or atlas-a3",
        product.title
    );
    ensure!(
        shape.grid[0] <= MAX_BLOCKS,
        bad_value,
        "kernel {name:?} has {} blocks, not 1 to {MAX_BLOCKS}",
        shape.grid[0]
    );
    Ok(())
}

impl KernelLaunch {
    /// `arguments` is called once the rest is known to be valid.
    pub fn submit(
        function: Arc<KernelFunction>,
        shape: LaunchShape,
        stream: aclrtStream,
        arguments: impl FnOnce() -> Reply<KernelArguments>,
    ) -> Reply {
        let stream = runtime()?.stream(stream)?;
        stream.submit(Op::Work(Arc::new(Self::new(function, shape, &stream, arguments)?)))
    }

    pub fn new(
        function: Arc<KernelFunction>,
        shape: LaunchShape,
        stream: &Stream,
        arguments: impl FnOnce() -> Reply<KernelArguments>,
    ) -> Reply<Self> {
        let runtime = runtime()?;
        let device = stream.context.device;
        let name = &function.name;
        let is_loaded = function.devices.load(Ordering::Relaxed) >> device.id & 1 == 1;
        ensure!(
            is_loaded,
            Rejection::with_code(ACL_ERROR_RT_INVALID_HANDLE),
            "kernel {name:?} is not on device {}; get its function there first",
            device.user
        );
        let missing =
            || not_supported(format!("kernel {name:?} has no stand-in, and {}", stand_in::how_to_register(name)));
        let stand_in = stand_in::find(name)?;
        if stand_in.is_none() {
            function.compiled.as_ref().ok_or_else(missing)?;
            check_compiled(name, shape, runtime.product())?;
        }
        Ok(Self { runtime, stand_in, shape, arguments: arguments()?, device, call: current_call(), function })
    }

    fn argument_region(&self) -> Option<Region> {
        match &self.arguments {
            KernelArguments::Host(_) => None,
            KernelArguments::Device(region) | KernelArguments::Uploaded(Scratch { region, .. }) => Some(*region),
        }
    }

    fn run_compiled(&self, kernel: &ascendc::Kernel, arguments: &[u8]) -> Result<(), String> {
        let sim = self.runtime.sim;
        let is_aborted = || sim.streams.own_task_was_aborted() != Some(false);
        let memory = sim.memory;
        let checker = process::checker().map(|(checker, _)| checker);
        let host =
            ::kernel::Host { memory, checker, report: &process::report, call: self.call, is_aborted: &is_aborted };
        let soc = ascend::hardware().map_err(|refusal| refusal.message().to_owned())?.soc;
        ascendc::run(kernel, self.shape.grid[0], arguments, soc, self.runtime.overflow(self.device), host)
    }

    /// Runs the blocks until the stream is aborted, or until one fails, and then gives its code and the reason.
    fn run_blocks(&self, stand_in: &KernelStandIn, arguments: &[u8], views: *mut c_void) -> Result<(), (i32, String)> {
        let name = CString::new(&*self.function.name).unwrap_or_default();
        let LaunchShape { grid, threads } = self.shape;
        let block_count = grid.iter().product();
        let is_wanted = |&index: &u32| index == 0 || self.runtime.sim.streams.own_task_was_aborted() == Some(false);
        for block_index in (0..block_count).take_while(is_wanted) {
            let launch = npushim_launch {
                name: name.as_ptr(),
                args: arguments.as_ptr().cast(),
                args_size: arguments.len(),
                block_index,
                block_count,
                grid,
                threads,
                device: self.device.user as i32,
                views,
            };
            // SAFETY: the program gave us this function for this pointer, and `launch` outlives the call.
            let call = || unsafe { (stand_in.function)(&launch, stand_in.user.handle()) };
            let (code, fault) = run_kernel(|| sanitizer::visible(call));
            let refused = RUNNING.with(views, |views| {
                views.open.clear();
                views.refused.take()
            });
            if let Some(reason) = fault {
                return Err((0, format!("block {block_index} failed: {reason}")));
            }
            match refused.unwrap_or_default() {
                Some(reason) => return Err((0, format!("block {block_index} was refused a view: {reason}"))),
                None if code != 0 => {
                    return Err((code, format!("its stand-in returned {code} in block {block_index}")));
                }
                None => {}
            }
        }
        Ok(())
    }
}

impl Work for KernelLaunch {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let arguments = match &self.arguments {
            KernelArguments::Host(bytes) => bytes,
            KernelArguments::Device(region) | KernelArguments::Uploaded(Scratch { region, .. }) => {
                &memory.bytes(region)?.to_vec()
            }
        };
        let outcome = match (&self.stand_in, &self.function.compiled) {
            (Some(stand_in), _) => {
                let views = RUNNING.insert(KernelViews::new(self.runtime.sim.memory, self.call));
                let outcome = self.run_blocks(stand_in, arguments, views);
                _ = RUNNING.remove(views);
                outcome
            }
            (None, Some(kernel)) => {
                let code = if kernel.is_for_vector_cores() { ACL_ERROR_RT_VECTOR_CORE_EXCEPTION } else { 0 };
                self.run_compiled(kernel, arguments).map_err(|reason| (code, reason))
            }
            (None, None) => Err((0, "it has no code".to_owned())),
        };
        let Err((returned, reason)) = outcome else { return Ok(()) };

        let usual =
            if self.function.is_for_ai_cpu { ACL_ERROR_RT_AICPU_EXCEPTION } else { ACL_ERROR_RT_AICORE_EXCEPTION };
        let code = if (ACL_ERROR_RT_INTERNAL_ERROR..508_000).contains(&returned) { returned } else { usual };
        let function = self.function.clone();
        let device = self.device;
        let failed = FailedLaunch {
            function,
            device,
            arguments: arguments.clone(),
            region: self.argument_region(),
            uploaded: Mutex::default(),
        };
        Err(TaskError {
            code,
            message: format!("kernel {:?}: {reason}", self.function.name),
            details: Some(Arc::new(failed)),
        }
        .into())
    }

    fn accesses(&self) -> Vec<Access> {
        if let KernelArguments::Device(region) = self.arguments { vec![Access::Read(region)] } else { Vec::new() }
    }

    fn arguments(&self) -> &[u8] {
        if let KernelArguments::Host(bytes) = &self.arguments { bytes } else { &[] }
    }

    fn blocking(&self) -> Blocking {
        Blocking::Program
    }
}

/// What exception callbacks may ask about a kernel.
pub struct FailedLaunch {
    pub function: Arc<KernelFunction>,
    device: Device,
    arguments: Vec<u8>,
    region: Option<Region>,
    uploaded: Mutex<Option<Scratch>>,
}

impl FailedLaunch {
    pub fn arguments_on_device(&self) -> Reply<Region> {
        let runtime = runtime()?;
        let mut uploaded = self.uploaded.lock();
        let live = self.region.filter(|region| runtime.sim.memory.bytes(region).is_ok());
        if let Some(region) = live.or(uploaded.as_ref().map(|scratch| scratch.region)) {
            return Ok(region);
        }
        let scratch = uploaded.insert(Scratch::new(runtime, self.device.place(), self.arguments.len())?);
        scratch.write(&self.arguments)?;
        Ok(scratch.region)
    }
}
