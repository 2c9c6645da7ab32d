//! A launch of a compiled kernel: its cores, its workspace, and the way from an instruction's name to its function.

use std::ffi::{CStr, c_char, c_void};
use std::rc::Rc;

use dtype::Overflow;
use hccl::compiled::{HcclCalls, LaunchPeers};
use kernel::{CLEAN, CoreId, Grid, Host, InstructionSet, Mistake, Occasion, Outcome, Port, Server, Step};
use machine::Soc;

use crate::abi::{npushim_core, npushim_instruction};
use crate::call::{Call, Handler, Setting, Table, misuse};
use crate::chip::{self, ARCHITECTURE, CoreKind, SYSTEM_WORKSPACE};
use crate::compiled::Kernel;
use crate::registers::Registers;
use crate::{copies, cube, library, mc2, queues, scalar, sync, tiling, vector};

/// These keep books on every core. Any other instruction does nothing on a core that lacks one of its memories.
const EVERYWHERE: [Table; 3] = [sync::TABLE, queues::TABLE, mc2::TABLE];
const FAMILIES: [&[Table]; 5] =
    [&[scalar::TABLE, tiling::TABLE], &[copies::TABLE], vector::TABLES, cube::TABLES, library::TABLES];
const CACHED: usize = 251;

#[derive(Clone, Copy)]
struct Known {
    /// The address of the name in the kernel's module.
    key: usize,
    name: &'static str,
    handler: Handler,
    is_everywhere: bool,
}

struct Program<'a> {
    kernel: &'a Kernel,
    arguments: Rc<[u8]>,
    setting: Setting,
    known: [Option<Known>; CACHED],
    spare: Vec<Vec<f32>>,
    hccl: HcclCalls,
}

unsafe extern "C" fn issue(port: *const c_void, instruction: *mut npushim_instruction, frame: *const c_void) {
    // SAFETY: the kernel passes back the port of its own core.
    unsafe { &*port.cast::<Port>() }.call(instruction.cast(), frame);
}

/// # Safety
/// `name` is a C string.
#[cold]
unsafe fn look_up(name: *const c_char) -> Outcome<Known> {
    // SAFETY: the caller's promise.
    let wanted = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let tables = EVERYWHERE.iter().chain(FAMILIES.into_iter().flatten()).enumerate();
    let mut entries = tables.flat_map(|(index, table)| table.iter().map(move |entry| (index, entry)));
    let (index, &(full, handler)) = entries.find(|(_, (name, _))| *name == wanted).ok_or_else(|| {
        Mistake::failure(format!("this npushim lacks the instruction {wanted}; compile the kernel with its bisheng"))
    })?;
    let short = full.split_once('.').map_or(full, |(short, _)| short);
    Ok(Known { key: name.addr(), name: short, handler, is_everywhere: index < EVERYWHERE.len() })
}

/// # Safety
/// Unless `count` is 0, `start` is that many values, which last.
unsafe fn slice<'a, T>(start: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count as usize) } }
}

impl InstructionSet for Program<'_> {
    type Registers = Registers;

    fn program(&self, core: CoreId) -> Box<dyn FnOnce(&Port)> {
        let is_cube = self.setting.kind(core.member) == CoreKind::Cube;
        let half = if is_cube { self.kernel.cube_half } else { self.kernel.vector_half };
        // The program outlives its fibers, which may be abandoned and so must own nothing.
        let arguments = self.arguments.as_ptr().cast();
        Box::new(move |port| {
            let (stack_start, stack_size) = (port.stack.start, port.stack.len());
            let core = npushim_core { issue, port: std::ptr::from_ref(port).cast(), stack_start, stack_size };
            // SAFETY: `Kernel::new` was promised the compiler's description, and `run` has checked the arguments' size.
            half.enter.into_iter().for_each(|enter| unsafe { enter(&half, &core, arguments) });
        })
    }

    #[inline]
    unsafe fn execute(&mut self, step: &mut Step, registers: &mut Registers, instruction: *mut c_void) -> Outcome {
        // SAFETY: the headers pass an instruction and its arrays on the stack of the fiber, which is suspended.
        let (instruction, operands, numbers) = unsafe {
            let it = &mut *instruction.cast::<npushim_instruction>();
            let (operands, numbers) = (slice(it.operands, it.operand_count), slice(it.numbers, it.number_count));
            (it, operands, numbers)
        };
        let known = match &mut self.known[instruction.name.addr() % CACHED] {
            Some(known) if known.key == instruction.name.addr() => *known,
            // SAFETY: the headers pass a literal.
            place => *place.insert(unsafe { look_up(instruction.name) }?),
        };
        step.name(known.name);
        let setting = &Setting { overflow: registers.overflow.unwrap_or(self.setting.overflow), ..self.setting };
        let kind = setting.kind(step.core().member);
        if !known.is_everywhere
            && let Some(foreign) = operands.iter().find(|it| !kind.has_position(it.position))
        {
            if setting.cubes == 0 || setting.vectors == 0 {
                let memory = chip::memory(chip::space(foreign.position)).name;
                let fix = "declare the kernel with __mix__(1, 2), or as the other kind, or leave the call out";
                step.report(
                    misuse(format!("no core of this kernel has {memory}, so the call does nothing"), fix).warning(),
                );
            }
            return Ok(());
        }
        let results = &mut instruction.results;
        (known.handler)(&mut Call {
            step,
            registers,
            hccl: &mut self.hccl,
            setting,
            operands,
            numbers,
            results,
            spare: &mut self.spare,
            mark: CLEAN,
        })
    }

    fn serve(&mut self, server: &mut Server, occasion: Occasion) -> Result<bool, String> {
        self.hccl.serve(server, occasion)
    }
}

/// Runs `blocks` blocks of `kernel` on this thread. An error says why the launch has failed.
pub fn run(
    kernel: &Kernel,
    blocks: u32,
    arguments: &[u8],
    soc: &Soc,
    overflow: Overflow,
    host: Host,
) -> Result<(), String> {
    let described = kernel.vector_half;
    if arguments.len() < kernel.argument_bytes() {
        return Err(format!(
            "it takes {} bytes of arguments, and was given {}",
            kernel.argument_bytes(),
            arguments.len()
        ));
    }
    let contexts = mc2::hidden_contexts(arguments, kernel.argument_bytes());
    let mut arguments = arguments.to_vec();
    let mut system_workspace = 0;
    if let Some(parameter) = usize::try_from(described.workspace).ok().and_then(|index| kernel.parameters.get(index))
        && let Ok(bytes) = <&mut [u8; 8]>::try_from(&mut arguments[parameter.offset..][..parameter.size])
    {
        system_workspace = u64::from_ne_bytes(*bytes);
        if system_workspace != 0 {
            *bytes = system_workspace.wrapping_add(SYSTEM_WORKSPACE).to_ne_bytes();
        } else if described.cubes > 0 && described.vectors > 0 {
            return Err("its workspace is null, so on a card it would return at once".to_owned());
        }
    }
    let members: &[&str] = match (described.cubes, described.vectors) {
        (0, _) => &["the vector core"],
        (_, 0) => &["the cube core"],
        (_, 1) => &["the cube core", "the vector core"],
        _ => &["the cube core", "vector core 0", "vector core 1"],
    };
    let grid = Grid { blocks, members, resident: if described.cubes == 0 { soc.vector_cores } else { soc.cube_cores } };
    let (cubes, vectors, auto_sync) = (described.cubes.into(), described.vectors.into(), described.auto_sync != 0);
    let setting = Setting { cubes, vectors, auto_sync, overflow, system_workspace, contexts };
    let peers = Rc::new(LaunchPeers::new(&kernel.name, &contexts));
    let hccl = HcclCalls::new(peers.clone(), host.call);
    let mut program =
        Program { kernel, arguments: arguments.into(), setting, known: [None; CACHED], spare: Vec::new(), hccl };
    let outcome = kernel::run(&kernel.name, host, &ARCHITECTURE, &grid, &*peers, &mut program);
    if outcome.is_err() || peers.has_any() && (host.is_aborted)() {
        peers.give_up();
    }
    // SAFETY: the description allows this, which a core that has crashed could not do.
    described.enter.into_iter().for_each(|enter| unsafe { enter(&described, std::ptr::null(), std::ptr::null()) });
    outcome
}
