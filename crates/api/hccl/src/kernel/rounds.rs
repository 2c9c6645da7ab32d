//! The tasks in which all ranks take part: their checks, and what each round does.

use ascend::mc2::CcBlob;
use check::{FindingKind, Severity};
use collective::{Collective, CollectiveCall, CollectivePattern, Operation, Span, Transfer, TransferDirection};
use dtype::DType::{self, *};
use dtype::{ReduceOp, Reduction};

use super::server::{Declare, KernelServer};
use super::writes::{BatchItem, WindowWrite};
use crate::failure::{self, fatal};
use crate::prelude::*;
use crate::products::{Reducible, data_type};

const REDUCED: Reducible = Reducible { types: &[I8, I16, I32, F16, Bf16, F32], ops: &ReduceOp::ALL };
const CCU_ENGINES: [u8; 2] = [5, 6];
const CCU_TRANSFER: usize = 256 << 20;
const INPUT_IS_IN_WINDOW: u8 = 2;

/// An AllReduce, AllGather, ReduceScatter or AlltoAll.
pub struct EvenTask {
    pub op: HcclCMDType,
    pub send: Addr,
    pub receive: Addr,
    pub count: u64,
    pub stride: u64,
    pub element: HcclDataType,
    pub reduce_op: HcclReduceOp,
}

/// An AlltoAllV.
pub struct UnevenTask {
    pub send: Addr,
    pub receive: Addr,
    /// The send counts and displacements, and those for receiving.
    pub arrays: [Addr; 4],
    pub elements: [HcclDataType; 2],
}

pub enum RoundPlan {
    Rounds {
        call: CollectiveCall,
        send: Addr,
        receive: Addr,
        skips_own_block: bool,
    },
    /// In step t a rank sends to the one t above it, and receives from the one t below.
    Steps {
        call: CollectiveCall,
        send: Addr,
        receive: Addr,
        step_size: u32,
    },
    WindowWrite(WindowWrite),
    BatchWrite(Vec<BatchItem>),
}

/// On the CCU the blob's types and op beat the arguments. Only a blob can ask for a conversion.
fn is_for_ccu(server: &KernelServer, blob: &CcBlob) -> bool {
    server.rules.kernels.has_ccu && (CCU_ENGINES.contains(&blob.comm_engine) || blob.src_type != blob.dst_type)
}

/// The step size that the server accepts from `blob`, or 0.
fn step_size(server: &KernelServer, blob: &CcBlob) -> Reply<u32> {
    let steps = if server.rules.kernels.has_steps { blob.step_size.into() } else { 0 };
    let size = server.group.size();
    if steps > 0 {
        ensure!(blob.alg_config.ends_with(b":pairwise"), invalid, "a stepSize needs the pairwise AlltoAll algorithm");
        ensure!(
            size.next_multiple_of(steps) == size,
            invalid,
            "stepSize is {steps}, which does not divide {size} ranks"
        );
    }
    Ok(steps)
}

fn check_ranks(server: &KernelServer) -> Reply {
    let most = server.rules.kernels.max_all_to_all_ranks;
    let title = server.rules.product.title;
    ensure!(server.group.size() <= most, invalid, "on {title} a kernel's AlltoAll takes at most {most} ranks");
    Ok(())
}

impl EvenTask {
    pub(super) fn plan(&self, server: &KernelServer, blob: &CcBlob, repeat: u8) -> Reply<RoundPlan> {
        let pattern = match self.op {
            HcclCMDType::HCCL_CMD_ALLREDUCE => CollectivePattern::AllReduce,
            HcclCMDType::HCCL_CMD_ALLGATHER => CollectivePattern::AllGather,
            HcclCMDType::HCCL_CMD_REDUCE_SCATTER => CollectivePattern::ReduceScatter,
            HcclCMDType::HCCL_CMD_ALLTOALL => check_ranks(server).map(|()| CollectivePattern::AlltoAll)?,
            other => return Err(invalid(format!("op is {other:?}, which has a function of its own"))),
        };
        non_null([("sendBuf", self.send.is_null()), ("recvBuf", self.receive.is_null())])?;
        let count = self.count as usize;
        let stride = if self.stride == 0 { self.count } else { self.stride } as usize;
        ensure!(count > 0, invalid, "the count is 0");
        fatal(step_size(server, blob))?;

        let on_ccu = is_for_ccu(server, blob);
        let (input, output, op) = match on_ccu {
            true => (blob.src_type, blob.dst_type, HcclReduceOp(blob.reduce_type as _)),
            false => (self.element, self.element, self.reduce_op),
        };
        let input = server.rules.element("the data type", input)?;
        let output = data_type(output)?;
        let fits = !on_ccu || count.saturating_mul(input.size()) <= CCU_TRANSFER;
        ensure!(fits, invalid, "{count} elements of {input} are more than the 256 MiB of one transfer on the CCU");
        let reduces = matches!(pattern, CollectivePattern::AllReduce | CollectivePattern::ReduceScatter);
        ensure!(reduces || input == output, invalid, "only a reduction converts {input} into {output}");
        let op = reduces.then(|| fatal(reduce_op(server, input, output, op, on_ccu))).transpose()?;
        if repeat > 1 && input.size() < output.size() {
            let message = format!(
                "the outputs of {repeat} rounds overlap, since each starts {count} elements of {input} after the last, \
                 and holds {count} of {output}; prepare a task for each round"
            );
            failure::report(FindingKind::Tiling, Severity::Warning, message);
        }

        let takes =
            |patterns: [CollectivePattern; 2]| server.rules.kernels.has_skip_options && patterns.contains(&pattern);
        let in_window = takes([CollectivePattern::AllReduce, CollectivePattern::AlltoAll])
            && blob.skip_buffer_window_copy == INPUT_IS_IN_WINDOW;
        let window_offset = in_window.then(|| fatal(self.window_offset(server))).transpose()?;
        Ok(RoundPlan::Rounds {
            call: CollectiveCall { stride, output, op, window_offset, ..CollectiveCall::new(pattern, count, input) },
            send: self.send,
            receive: self.receive,
            skips_own_block: takes([CollectivePattern::AllGather, CollectivePattern::AlltoAll])
                && blob.skip_local_rank_copy == 1,
        })
    }

    fn window_offset(&self, server: &KernelServer) -> Reply<u64> {
        let window = server.window_address(server.group.rank());
        let offset = self.send.get().checked_sub(window).filter(|&offset| offset < server.window_size);
        let outside = || invalid("skipBufferWindowCopy is 2, and sendBuf is not in this rank's input window");
        offset.map(|offset| offset as u64).ok_or_else(outside)
    }
}

fn reduce_op(server: &KernelServer, input: DType, output: DType, op: HcclReduceOp, on_ccu: bool) -> Reply<ReduceOp> {
    let op = server.rules.reduce_op(&REDUCED, output, op)?;
    Reduction::converting(input, output, op)
        .map_err(|error| refuse(HcclResult::HCCL_E_NOT_SUPPORT, error.to_string()))?;
    let is_refused = op == ReduceOp::Prod || (op != ReduceOp::Sum && matches!(input, HiF8 | F8E4M3 | F8E5M2));
    ensure!(!(on_ccu && is_refused), not_supported, "the CCU has no {op} of {input}");
    Ok(op)
}

impl UnevenTask {
    pub(super) fn plan(&self, server: &KernelServer, blob: &CcBlob) -> Reply<RoundPlan> {
        let Self { send, receive, arrays, elements: [sent, received] } = *self;
        check_ranks(server)?;
        non_null([("sendBuf", send.is_null()), ("recvBuf", receive.is_null())])?;
        ensure!(sent == received, invalid, "sendType is {sent:?} and recvType {received:?}; they must be equal");
        let element = server.rules.element("sendType", if is_for_ccu(server, blob) { blob.src_type } else { sent })?;

        let read = |index: usize| {
            let name = ["sendCounts", "sdispls", "recvCounts", "rdispls"][index];
            let words = server.read_words(name, arrays[index], server.group.size() as usize)?;
            Reply::Ok(words.into_iter().map(|elements| elements.saturating_mul(element.size())))
        };
        let spans = |counts| {
            Reply::Ok(read(counts)?.zip(read(counts + 1)?).map(|(len, offset)| Span { offset, len }).collect())
        };
        let call = CollectiveCall {
            sends: spans(0)?,
            receives: spans(2)?,
            ..CollectiveCall::new(CollectivePattern::AlltoAllV, 0, element)
        };
        Ok(match fatal(step_size(server, blob))? {
            0 => RoundPlan::Rounds { call, send, receive, skips_own_block: false },
            step_size => RoundPlan::Steps { call, send, receive, step_size },
        })
    }
}

/// A listed block's place in round `round`.
fn advanced(span: Span, round: usize) -> Span {
    Span { offset: span.offset.saturating_add(span.len.saturating_mul(round)), ..span }
}

impl RoundPlan {
    pub fn step_size(&self) -> Option<u32> {
        if let Self::Steps { step_size, .. } = self { Some(*step_size) } else { None }
    }

    /// Whether the peers hear of a unit's failure in that same unit.
    pub fn fails_on_all_ranks(&self) -> bool {
        matches!(self, Self::Rounds { .. } | Self::WindowWrite(_))
    }

    pub fn units_per_round(&self) -> u32 {
        if let Self::Steps { call, step_size, .. } = self { call.sends.len() as u32 / step_size } else { 1 }
    }

    pub fn run(&self, server: &KernelServer, unit: u32, declare: Declare) -> Reply {
        let rank = server.group.rank();
        let size = server.group.size();
        match *self {
            Self::Rounds { ref call, send, receive, skips_own_block } => {
                let mut call = call.clone();
                call.sends.iter_mut().chain(&mut call.receives).for_each(|span| *span = advanced(*span, unit as usize));
                // The vendor steps through both buffers by the input's type, even when the output's is wider.
                let offset = (unit as usize).saturating_mul(call.count).saturating_mul(call.input.size());
                let [input, output] = call.sizes(rank, size);
                let buffers =
                    [server.buffer("sendBuf", send, offset, input), server.buffer("recvBuf", receive, offset, output)];
                // A rank with a bad buffer still takes part, so that the others hear of it.
                let buffer_error = buffers.iter().find_map(|buffer| buffer.clone().err());
                let [input, output] = buffers.map(Result::unwrap_or_default);
                let overflow = runtime()?.overflow(server.device);
                let has_bad_buffer = buffer_error.is_some();
                let collective = Collective { call, input, output, overflow, has_bad_buffer, skips_own_block };
                server.run(Operation::Collective(collective), declare).map_err(|error| buffer_error.unwrap_or(error))
            }
            Self::Steps { ref call, send, receive, step_size } => {
                let mut transfers = Vec::new();
                for step in unit * step_size..(unit + 1) * step_size {
                    let round = (step / size) as usize;
                    let to = (rank + step) % size;
                    let from = (rank + size - step % size) % size;
                    let ends = [
                        (TransferDirection::Send, to, "sendBuf", send, call.sends[to as usize]),
                        (TransferDirection::Receive, from, "recvBuf", receive, call.receives[from as usize]),
                    ];
                    for (direction, peer, name, base, span) in ends.into_iter().filter(|(.., span)| span.len > 0) {
                        let buffer = server.buffer(name, base, advanced(span, round).offset, span.len)?;
                        let count = span.len / call.input.size();
                        let element = call.input;
                        transfers.push(Transfer { direction, peer, count, element, buffer });
                    }
                }
                server.run(Operation::Transfers(transfers), declare)
            }
            Self::WindowWrite(ref write) => write.run(server, declare),
            Self::BatchWrite(ref writes) => writes.iter().try_for_each(|write| write.run(server, declare)),
        }
    }
}
