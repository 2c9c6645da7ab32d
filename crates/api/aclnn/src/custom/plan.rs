//! The first phase: the combination of types, tiling, and the workspace.

use std::sync::Arc;

use ffi::pointer::Out;
use ffi::{Rejection, Reply, process};
use input::operator::Config;

use super::arguments::{CustomArguments, Data};
use super::checks;
use super::launch::CustomPlan;
use super::package::{Operator, not_found};
use crate::abi::aclOpExecutor;
use crate::codes::ACLNN_ERR_INNER_TILING_ERROR;
use crate::errors::invalid;
use crate::executor::{EXECUTORS, Executor};
use crate::workspace;

/// A refusal lists at most this many combinations.
const SHOWN: usize = 6;

/// The first of the best.
fn best<T>(candidates: impl DoubleEndedIterator<Item = (T, Option<usize>)>) -> Option<T> {
    candidates.rev().filter(|(_, fit)| fit.is_some()).max_by_key(|(_, fit)| *fit).map(|(candidate, _)| candidate)
}

/// The operands that the kernel gets a dense copy of, each with its place in the workspace, after `size`.
fn packed(config: &Config, arguments: &CustomArguments, size: &mut usize) -> Vec<(usize, usize)> {
    let mut packed = Vec::new();
    if config.inputs.iter().any(|input| input.auto_contiguous) {
        let inputs = config.inputs.iter().zip(&arguments.members).filter(|(input, _)| !input.ignore_contiguous);
        for member in inputs.flat_map(|(_, members)| members) {
            if let Data::Device(number) = member.data
                && let tensor = &arguments.operands[number].placeholder
                && !tensor.layout().is_dense()
                && !tensor.is_empty()
            {
                packed.push((number, workspace::room(*size)));
                *size = workspace::room(*size).saturating_add(tensor.count().saturating_mul(tensor.dtype().size()));
            }
        }
    }
    packed
}

/// `None` if there is nothing to compute.
fn decide(operator: &'static Operator, arguments: &mut CustomArguments) -> Reply<Option<(CustomPlan, usize)>> {
    let (definition, config) = (&operator.function.definition, operator.config()?);
    let (name, combinations) = (&definition.name, config.combinations());
    let fit = |combination: &[(u32, u32)]| arguments.fit(combination, definition.strict_formats);
    let (column, combination) = best(combinations.iter().enumerate().map(|it| (it, fit(it.1)))).ok_or_else(|| {
        let taken: Vec<_> = combinations.iter().take(SHOWN).map(|it| arguments.show(config, Some(it))).collect();
        let more = if combinations.len() > SHOWN { "; and more" } else { "" };
        invalid(format!("{name} does not take {}; it takes {}{more}", arguments.show(config, None), taken.join("; ")))
    })?;
    let mut outputs = arguments.members[config.inputs.len()..].iter().flatten().peekable();
    if outputs.peek().is_some() && outputs.all(|it| it.dims.contains(&0)) && !definition.launches_with_empty_outputs {
        return Ok(None);
    }

    let package = operator.package(config)?;
    // The vendor's older build leaves out a combination that differs from another only in optional parameters.
    let rated = package
        .indices
        .iter()
        .map(|it| (it, fit(&it.combination).map(|_| usize::from(it.combination == *combination))));
    let index = best(rated).ok_or_else(|| {
        not_found(format!(
            "{:?} has no kernel for {}; build it for these types",
            package.folder,
            arguments.show(config, None)
        ))
    })?;
    arguments.settle(combination)?;
    let failed =
        |reason| Rejection::new(ACLNN_ERR_INNER_TILING_ERROR, format!("the tiling of {name} failed: {reason}"));
    let tiling = package.host.tile(definition, arguments).map_err(failed)?;
    let mut size = tiling.workspace;
    let packed = packed(config, arguments, &mut size);
    if process::checker().is_some() {
        checks::outputs(package.host, definition, arguments);
        checks::strides(config, arguments, |number| packed.iter().any(|&(known, _)| known == number));
        checks::workspace(definition, &tiling);
    }
    let (members, attributes) = (std::mem::take(&mut arguments.members), std::mem::take(&mut arguments.attributes));
    Ok(Some((CustomPlan { definition, config, column, package, index, tiling, members, attributes, packed }, size)))
}

/// # Safety
/// `words` are the arguments of the operator's function.
pub unsafe fn plan(
    operator: &'static Operator,
    words: &[u64],
    workspace_size: Out<u64>,
    executor: Out<*mut aclOpExecutor>,
) -> Reply {
    workspace_size.required()?.set(0);
    let executor = executor.required()?;
    // SAFETY: the caller's promise.
    let mut arguments = unsafe { CustomArguments::copy(&operator.function, words) }?;
    let (plan, size) = decide(operator, &mut arguments)?.map_or((None, 0), |(plan, size)| (Some(Arc::new(plan)), size));
    workspace_size.set_optional(size as u64);
    executor.set(EXECUTORS.insert(Executor::custom(&operator.function.name, arguments.operands, plan, size)));
    Ok(())
}
