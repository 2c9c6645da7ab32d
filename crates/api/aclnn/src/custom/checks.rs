//! What the first phase looks for that a card lets through.

use check::{Finding, FindingKind, Severity};
use ffi::{current_call, process};
use input::operator::{Config, Definition, types};

use super::arguments::{CustomArguments, Data, Member};
use super::host::{Host, Inferred, Tiling};

pub const SYSTEM_WORKSPACE: usize = 16 << 20;
pub const ADD_SYSTEM_PART: &str = "in tiling, add PlatformAscendC::GetLibApiWorkSpaceSize() to the workspace's size";

pub fn finding(kind: FindingKind, severity: Severity, message: String, fix: &str) -> Finding {
    Finding::new(kind, severity, current_call().name, message)
        .whatever_the_numbers()
        .here("called")
        .fixed_by(fix.to_owned())
}

/// Working operators have placeholders for inference. A kernel that really leaves its memory has an error of its own.
fn warn(message: String, fix: &str) {
    process::report(&finding(FindingKind::Operator, Severity::Warning, message, fix));
}

fn compare(operator: &str, name: &str, given: &Member, inferred: &Inferred) {
    let fix = "give the output what the operator infers, or correct its inference, which a graph would trust";
    // Inference gives the one dimension -2 if it says nothing, and -1 for one that it cannot know.
    if let dims = &inferred.dims
        && dims[..] != [-2]
        && (dims.len() != given.dims.len()
            || dims.iter().zip(&given.dims).any(|(&own, &given)| own >= 0 && own != given))
    {
        warn(format!("output {name} has the shape {:?}, and {operator} infers {dims:?}", given.dims), fix);
    }
    if let Some(inferred) = types::of(inferred.element).filter(|inferred| inferred.number != given.element) {
        let given = types::type_name(given.element);
        warn(format!("output {name} is {given}, and {operator} infers {}", inferred.name), fix);
    }
}

pub fn outputs(host: Host, definition: &Definition, arguments: &CustomArguments) {
    let operator = &definition.name;
    match host.infer(definition, arguments) {
        Ok(inferred) => {
            let outputs = definition.outputs.iter().zip(&arguments.members[definition.inputs.len()..]);
            let given = outputs.flat_map(|(output, members)| members.iter().map(move |member| (output, member)));
            for ((output, member), inferred) in given.zip(&inferred).filter(|((it, _), _)| !it.shape_depends_on_compute)
            {
                compare(operator, &output.name, member, inferred);
            }
        }
        Err(reason) => {
            let message = format!("tiling takes these arguments, and the inference of {operator} fails: {reason}");
            warn(message, "correct the inference, which a graph would run");
        }
    }
}

/// `is_packed` says which operands the kernel gets a dense copy of.
pub fn strides(config: &Config, arguments: &CustomArguments, is_packed: impl Fn(usize) -> bool) {
    let is_wanted = |name: &str| config.inputs.iter().any(|input| input.name == name && input.ignore_contiguous);
    for member in arguments.members.iter().flatten() {
        if let Data::Device(number) = member.data
            && let tensor = &arguments.operands[number].placeholder
            && !(tensor.is_empty() || tensor.layout().is_dense() || is_packed(number) || is_wanted(tensor.name()))
        {
            let (name, strides) = (tensor.name(), tensor.layout().strides());
            let message = format!("{name} has the strides {strides:?}, and the kernel gets only its address");
            let fix = "pass a dense tensor; or give an input AutoContiguous(), or IgnoreContiguous() if the kernel is told its strides";
            warn(message, fix);
        }
    }
}

/// Operators that never use their workspace ask for a few bytes too. If this one does, its launch fails.
pub fn workspace(definition: &Definition, tiling: &Tiling) {
    if (1..SYSTEM_WORKSPACE).contains(&tiling.workspace) {
        let (name, size) = (&definition.name, tiling.workspace);
        let message = format!(
            "the tiling of {name} asks for a workspace of {size} bytes, and the kernel's own part starts after the system's 16 MiB"
        );
        process::report(&finding(FindingKind::Tiling, Severity::Warning, message, ADD_SYSTEM_PART));
    }
}
