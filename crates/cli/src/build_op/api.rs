//! The headers and sources of an operator's two-phase functions.

use std::collections::BTreeSet;

use anyhow::Result;
use input::operator::{Definition, Function, Passed, Role, Slot};

const LAUNCH: &str = "(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream)";
const SITE: &str = "__builtin_return_address(0)";

/// In camel case, with the vendor's endings.
fn parameter_name(function: &Function, slot: &Slot) -> String {
    let mut words = slot.name.split('_').filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default().to_owned();
    let name = words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..]);
    let is_pointer = ![Passed::Int, Passed::Float, Passed::Bool].contains(&slot.passed);
    let ending = match slot.role {
        Role::Output(_) => "Out",
        _ if is_updated(function, slot) => "Ref",
        _ => "",
    };
    format!("{name}{ending}{}", if slot.is_optional && is_pointer { "Optional" } else { "" })
}

fn is_updated(function: &Function, slot: &Slot) -> bool {
    function.definition.outputs.iter().any(|output| function.in_place(output).map(Role::Input) == Some(slot.role))
}

fn c_type(function: &Function, slot: &Slot) -> &'static str {
    let reshapes = || function.definition.outputs.iter().any(|output| output.shape_depends_on_compute);
    let is_changed = is_updated(function, slot) || matches!(slot.role, Role::Output(_)) && reshapes();
    match slot.passed {
        Passed::Tensor if is_changed => "aclTensor *",
        Passed::Tensor => "const aclTensor *",
        Passed::Tensors => "const aclTensorList *",
        Passed::Scalar => "const aclScalar *",
        Passed::Scalars => "const aclScalarList *",
        Passed::Ints => "const aclIntArray *",
        Passed::Floats => "const aclFloatArray *",
        Passed::Bools => "const aclBoolArray *",
        Passed::Int => "int64_t ",
        Passed::Float => "double ",
        Passed::Bool => "bool ",
        Passed::Text => "char *",
    }
}

/// With the header's names in comments, since the user's may be keywords, or the same twice.
fn first_phase(function: &Function, is_defined: bool) -> String {
    let parameter = |(index, slot): (usize, &Slot)| {
        let name = if is_defined { format!("p{index}") } else { format!("/* {} */", parameter_name(function, slot)) };
        format!("\n    {}{name},", c_type(function, slot))
    };
    let parameters: String = function.slots().iter().enumerate().map(parameter).collect();
    format!(
        "aclnnStatus {}({parameters}\n    uint64_t *workspaceSize, aclOpExecutor **executor)",
        function.first_phase()
    )
}

/// Only plain characters stand for themselves.
pub fn c_string(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn define(function: &Function) -> Result<String> {
    let word = |(index, slot): (usize, &Slot)| match slot.passed {
        Passed::Float => format!("Bits(p{index}), "),
        _ => format!("(uint64_t)p{index}, "),
    };
    let words: String = function.slots().iter().enumerate().map(word).collect();
    let (opener, text) = (format!("Open_{}", function.first_phase()), c_string(&serde_json::to_string(function)?));
    let first = first_phase(function, true);
    let mut source = format!(
        "\nstatic const npushim_operator *{opener}()\n{{\n    \
         static const npushim_operator *const it = npushim_open_operator({text});\n    return it;\n}}\n\n\
         {first}\n{{\n    const uint64_t arguments[] = {{{words}0}};\n    const npushim_operator *it = {opener}();\n    \
         return it ? it->plan(it, arguments, workspaceSize, executor, {SITE}) : ACLNN_ERR_INNER;\n}}\n"
    );
    if !function.takes_tensors {
        source += &format!(
            "\naclnnStatus {}{LAUNCH}\n{{\n    const npushim_operator *it = {opener}();\n    \
             return it ? it->launch(it, workspace, workspaceSize, executor, stream, {SITE}) : ACLNN_ERR_INNER;\n}}\n",
            function.name
        );
    }
    Ok(source)
}

/// A header and a source for each version, each as a name and a text. `prefix` is `aclnn`, unless wrappers have that.
pub fn generate(definition: &Definition, prefix: &str) -> Result<Vec<(String, String)>> {
    let mut definition = definition.clone();
    // The function's types follow the first combination, which perhaps only the SoCs give.
    if let Some(config) = definition.configs.first() {
        let own = definition.inputs.iter_mut().chain(&mut definition.outputs);
        own.zip(config.parameters())
            .filter(|(own, _)| own.types.is_empty())
            .for_each(|(own, given)| *own = given.clone());
    }
    let parameters = definition.inputs.iter().chain(&definition.outputs).map(|it| it.version);
    let versions: BTreeSet<_> =
        parameters.chain(definition.attributes.iter().map(|it| it.version)).chain([0]).collect();
    let mut files = Vec::new();
    for version in versions {
        let ending = |mark| if version == 0 { String::new() } else { format!("{mark}{version}") };
        let name = format!("{prefix}{}{}", definition.name, ending("V"));
        let stem = format!("{prefix}_{}{}", definition.stem(), ending("_v"));
        let function = |takes_tensors| Function::new(name.clone(), version, takes_tensors, definition.clone());
        let mut functions = vec![function(false)];
        functions.extend(definition.inputs.iter().any(|input| input.value_depend).then(|| function(true)));

        let (note, guard) =
            (format!("/* Generated by npushim from the definition of {}. */\n", definition.name), stem.to_uppercase());
        let declarations =
            functions.iter().map(|it| first_phase(it, false)).chain([format!("aclnnStatus {name}{LAUNCH}")]);
        let declarations: String =
            declarations.map(|it| format!("__attribute__((visibility(\"default\")))\n{it};\n\n")).collect();
        let header = format!(
            "{note}#ifndef {guard}_H_\n#define {guard}_H_\n\n#include \"aclnn/acl_meta.h\"\n\n\
             #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{declarations}#ifdef __cplusplus\n}}\n#endif\n\n#endif\n"
        );
        let source = format!(
            "{note}#include \"{stem}.h\"\n\n#include \"aclnn/opdev/op_errno.h\"\n#include \"npushim/operator_abi.h\"\n\n\
             static inline uint64_t Bits(double value)\n{{\n    uint64_t bits;\n    \
             __builtin_memcpy(&bits, &value, sizeof bits);\n    return bits;\n}}\n{}",
            functions.iter().map(define).collect::<Result<String>>()?
        );
        files.extend([(format!("{stem}.h"), header), (format!("{stem}.cpp"), source)]);
    }
    Ok(files)
}
