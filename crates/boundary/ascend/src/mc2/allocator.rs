//! What `HcclAllocComResourceByTiling` refuses. It reads the blobs just before the kernel is launched.

use input::name::list;
use machine::Product;

use crate::abi::hccl::HcclResult;
use crate::mc2::blob::CcBlob;
use crate::mc2::names::{data_type, op, quoted};
use crate::mc2::products::{ALGORITHMS, ALL_REDUCE, Algorithms, Allocator, Mc2Rules, REDUCE_SCATTER, TypePairs};

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct AllocatorRefusal {
    pub code: HcclResult,
    /// Names the product, the setting and the allowed values.
    pub message: String,
}

/// The communicator that resources are asked of. The default stands for each task's own, on one server.
#[derive(Clone, Copy, Default)]
pub struct TargetCommunicator<'a> {
    pub name: Option<&'a [u8]>,
    pub spans_servers: bool,
}

pub fn check(product: &Product, tasks: &[CcBlob], communicator: TargetCommunicator) -> Result<(), AllocatorRefusal> {
    let refusal =
        |code, what: String| AllocatorRefusal { code, message: format!("on {} HCCL refuses {what}", product.title) };
    let unsupported = |what| refusal(HcclResult::HCCL_E_NOT_SUPPORT, what);
    let rules =
        Mc2Rules::of(product).ok_or_else(|| unsupported(format!("MC2 tiling; allowed: {}", Mc2Rules::titles())))?;

    let engine = tasks.first().map_or(0, |task| task.comm_engine);
    let applies = |allocator: &&Allocator| {
        allocator.engines.is_none_or(|engines| engines.contains(&engine))
            && (communicator.spans_servers || !allocator.across_servers)
    };
    let allocator = rules.allocators.iter().find(applies).ok_or_else(|| {
        let engines = rules.allocators.iter().filter_map(|allocator| allocator.engines).flatten();
        unsupported(format!("commEngine {engine} in the first cc blob; allowed: {}", list(engines)))
    })?;

    let is_read = |task: &&CcBlob| !allocator.own_group_only || communicator.name.is_none_or(|name| name == task.group);
    let of_task = |(index, task)| {
        op_type(allocator, task).or_else(|| alg_config(allocator, index, task)).or_else(|| data_types(allocator, task))
    };
    let fault = count(allocator, tasks.len()).or_else(|| tasks.iter().filter(is_read).enumerate().find_map(of_task));
    fault.map_or(Ok(()), |what| Err(refusal(HcclResult::HCCL_E_PARA, what)))
}

fn count(allocator: &Allocator, count: usize) -> Option<String> {
    let least = allocator.min_tasks;
    let most = allocator.max_tasks;
    (!(least..=most).contains(&count)).then(|| format!("{count} cc blobs; allowed: {least} to {most}"))
}

fn op_type(allocator: &Allocator, task: &CcBlob) -> Option<String> {
    let ops = allocator.ops.filter(|ops| !ops.contains(&task.op))?;
    Some(format!("opType {}; allowed: {}", op(task.op), list(ops.iter().copied().map(op))))
}

fn alg_config(allocator: &Allocator, index: usize, task: &CcBlob) -> Option<String> {
    let for_any_op = match allocator.algorithms {
        Algorithms::EachNamesItsOp => false,
        Algorithms::FirstIsEmptyOrKnown if index == 0 && !task.alg_config.is_empty() => true,
        Algorithms::FirstIsEmptyOrKnown | Algorithms::Ignored => return None,
    };
    let known = || ALGORITHMS.iter().filter(|(ops, _)| for_any_op || ops.contains(&task.op)).flat_map(|row| row.1);
    known().all(|known| known.as_bytes() != task.alg_config).then(|| {
        let given = quoted(&task.alg_config);
        format!("algConfig {given} for opType {}; allowed: {}", op(task.op), list(known().map(quoted)))
    })
}

fn data_types(allocator: &Allocator, task: &CcBlob) -> Option<String> {
    let src = task.src_type;
    let dst = task.dst_type;
    let types = if [ALL_REDUCE, REDUCE_SCATTER].contains(&task.op) {
        TypePairs::refuse(allocator.reduced_types, src, dst)
    } else {
        (!allocator.reduced_types.is_empty() && src != dst).then(|| {
            format!("srcDataType {} with dstDataType {}; allowed: equal types", data_type(src), data_type(dst))
        })
    };
    types.map(|types| format!("opType {} that has {types}", op(task.op)))
}
