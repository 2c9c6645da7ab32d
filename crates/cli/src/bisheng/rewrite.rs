//! Turns the language's extensions into C++. No line moves, so errors and debug information point to the user's lines.
//!
//! A kernel's body becomes a function of a local class. The function that the user wrote then only queues that, with
//! the blocks and the stream that `<<<...>>>` has left for it. So overloads, templates and other files work as in C++.

use std::ops::Range;

use anyhow::{Context, Result, bail};

use crate::core_counts::CoreCounts;
use crate::kernels::{Kernel, WORKSPACE};
use crate::specializations::overload;
use crate::tokens::{Token, closing, join, name_before, split};

const DEVICE: &str = "::npushim::device::";

/// What each kernel's description says of its source.
#[derive(Clone, Copy)]
pub struct Origin {
    pub source: u64,
    pub is_cube_half: bool,
    pub has_auto_sync: bool,
    /// How far from the end the workspace is among the parameters, if the source's macros say.
    pub workspace_from_end: Option<usize>,
}

#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn insert(&mut self, at: usize, text: String) {
        self.0.push((at..at, text));
    }

    pub fn replace(&mut self, token: &Token, text: String) {
        self.replace_range(token.start..token.end(), text);
    }

    pub fn replace_range(&mut self, range: Range<usize>, text: String) {
        self.0.push((range, text));
    }

    pub fn blank(&mut self, tokens: &[Token]) {
        self.0.extend(tokens.iter().map(|token| (token.start..token.end(), " ".repeat(token.text.len()))));
    }

    pub fn apply(self, text: &str) -> String {
        self.apply_to(text, 0..text.len())
    }

    /// Gives the edited `part`, in which all edits must lie.
    pub fn apply_to(mut self, text: &str, part: Range<usize>) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut result, mut done) = (String::with_capacity(part.len()), part.start);
        for (range, new) in self.0 {
            result += text.get(done..range.start).unwrap_or_default();
            result += &new;
            done = done.max(range.end);
        }
        result + text.get(done..part.end).unwrap_or_default()
    }
}

fn define(edits: &mut Edits, tokens: &[Token], kernel: &Kernel, counts: CoreCounts, origin: Origin) {
    let (mut declarations, mut arguments) = (Vec::new(), String::new());
    for (index, parameter) in kernel.parameters.iter().enumerate() {
        let name = parameter.name(tokens, index);
        if parameter.name.is_none() {
            edits.insert(tokens[parameter.tokens.end.max(1) - 1].end(), format!(" {name}"));
        }
        declarations.push(format!("[[maybe_unused]] {} {name}", parameter.type_name(tokens)));
        arguments += &format!(", {name}{}", if parameter.has(tokens, "...") { "..." } else { "" });
    }
    let marked = kernel.parameters.iter().position(|parameter| parameter.has(tokens, WORKSPACE));
    let workspace = marked.or_else(|| kernel.parameters.len().checked_sub(origin.workspace_from_end?));
    let (name, workspace) = (kernel.name, workspace.map_or(-1, |index| index as i64));
    let (CoreCounts { cubes, vectors }, Origin { source, is_cube_half, has_auto_sync, .. }) = (counts, origin);
    edits.insert(
        tokens[kernel.open].start,
        format!("{{ struct NpushimKernel {{ static void {name}({}) ", declarations.join(", ")),
    );
    edits.insert(
        tokens[kernel.close].end(),
        format!(
            " static constexpr auto NpushimBody() {{ return &{name}; }} }}; \
             static constexpr npushim_device_kernel npushim_described = {DEVICE}Describe<NpushimKernel>(\"{name}\", \
             __PRETTY_FUNCTION__, {source}u, {cubes}, {vectors}, {has_auto_sync}, {is_cube_half}, {workspace}); \
             __attribute__((used)) static const npushim_device_kernel *const npushim_listed = &npushim_described; \
             {DEVICE}Submit(npushim_described{arguments}); }}"
        ),
    );
}

/// `f<<<a, b, c>>>(d)` becomes `(Configure(a, b, c), f(d), Launched())`. Gives the index of the last `>`.
fn launch(edits: &mut Edits, tokens: &[Token], open: usize) -> Option<usize> {
    let mut callee = name_before(tokens, open)?;
    while callee > 0 && tokens[callee - 1].text == "::" {
        let outer = name_before(tokens, callee - 1)
            .filter(|&at| tokens[at].is_name() && !["return", "else"].contains(&tokens[at].text));
        callee = outer.unwrap_or(callee - 1);
    }
    let is_end = |run: &[Token]| run.iter().map(|token| token.text).eq([">", ">", ">", "("]);
    let statement = &tokens[open..open + tokens[open..].iter().position(|token| token.text == ";")?];
    let close = open + statement.windows(4).position(is_end)?;
    edits.insert(tokens[callee].start, format!("({DEVICE}Configure({}), ", join(&tokens[open + 1..close])));
    edits.blank(&tokens[open..close + 3]);
    let end = closing(tokens, close + 3)?;
    // A literal, a list or a pack would change its meaning in a call.
    for argument in split(tokens, close + 4..end).into_iter().map(|range| &tokens[range]) {
        let count = |text| argument.iter().filter(|token| token.text == text).count();
        if let [first, .., last] | [first @ last] = argument
            && (first.is_name() && first.text != "__null" || first.text == "(")
            && count("...") == 0
            // But for a cast's, angle brackets may be comparisons that hide a comma.
            && count("<") == count(">")
            && (count("<") == 0 || first.text.ends_with("_cast") && last.text == ")")
        {
            edits.insert(first.start, format!("{DEVICE}Pass("));
            edits.insert(last.end(), ")".to_owned());
        }
    }
    edits.insert(tokens[end].end(), format!(", {DEVICE}Launched())"));
    Some(close + 2)
}

pub fn rewrite(
    text: &str,
    tokens: &[Token],
    kernels: &[Kernel],
    counts: &[CoreCounts],
    origin: Origin,
) -> Result<String> {
    let (mut edits, mut index) = (Edits::default(), 0);
    while let Some(Token { text, file, line, .. }) = tokens.get(index) {
        let follows = |wanted: &[&str]| {
            tokens[index + 1..].iter().map(|token| token.text).take(wanted.len()).eq(wanted.iter().copied())
        };
        let last = match *text {
            "__global__" | "__vector__" | "__cube__" | WORKSPACE => Some(index),
            "__mix__" | "__schedmode__" => closing(tokens, index + 1),
            "[" if follows(&["host", ",", "aicore", "]"]) => Some(index + 4),
            "[" if follows(&["aicore", "]"]) => Some(index + 2),
            "asm" | "__asm__" if follows(&["(", "\"trap\"", ")"]) || follows(&["volatile", "(", "\"trap\"", ")"]) => {
                edits.insert(tokens[index].start, format!("{DEVICE}Trap()"));
                closing(tokens, index + if follows(&["("]) { 1 } else { 2 })
            }
            "template" if follows(&["<", ">"]) => overload(tokens, index).map(|overload| {
                edits.insert(tokens[index].start, overload.head);
                edits.blank(&tokens[overload.argument]);
                index + 2
            }),
            "<<<" if index > 0 && tokens[index - 1].text != "operator" => {
                let close = launch(&mut edits, tokens, index);
                index = close.with_context(|| {
                    format!("{file}:{line}: write a launch as kernel<<<blocks, nullptr, stream>>>(arguments)")
                })?;
                None
            }
            "__simd_vf__" | "__simd_callee__" | "__simt_vf__" | "__simt_callee__" => {
                bail!("{file}:{line}: {text} is of the Ascend 950's register and SIMT APIs, which npushim lacks")
            }
            _ => None,
        };
        if let Some(last) = last {
            edits.blank(&tokens[index..=last]);
            index = last;
        }
        index += 1;
    }
    kernels.iter().zip(counts).for_each(|(kernel, &counts)| define(&mut edits, tokens, kernel, counts, origin));
    Ok(edits.apply(text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tokens::tokenize;
    use crate::{core_counts, kernels};

    const SOURCE: &str = r#"# 1 "a.asc"
namespace n { struct Op { void Run(); template <int K = 1> void operator()(); template <> void operator()<2>() {} };
void Op::Run() { Mmad(c, a, b); }
template <class T> __global__ void cube(T *, int n = 1) { Op op; } }
extern "C" __mix__(1, 1) __global__ void both(unsigned char *__kfc_workspace__ w) { asm("trap"); }
__global__ void plain(void) { TQue<VECIN, 1> queue; }
int main() { auto s = R"x(f<<<1>>>() ")x"; return n::cube<A<int>><<<f(1, 2), 0,
    s>>>(p, 1'000, const_cast<void *>(q), g<a, b>(r)); }
"#;

    fn rewritten(text: &str) -> Result<(String, Vec<(u8, u8)>)> {
        let tokens = tokenize(text);
        let kernels = kernels::find(&tokens)?;
        let counts = core_counts::of(&tokens, &kernels);
        let origin = Origin { source: 0, is_cube_half: false, has_auto_sync: true, workspace_from_end: None };
        Ok((
            rewrite(text, &tokens, &kernels, &counts, origin)?,
            counts.iter().map(|it| (it.cubes, it.vectors)).collect(),
        ))
    }

    #[test]
    fn extensions_become_plain_on_their_own_lines() {
        let (text, counts) = rewritten(SOURCE).unwrap();
        assert_eq!(counts, [(1, 0), (1, 1), (0, 1)]);
        assert_eq!(text.lines().count(), SOURCE.lines().count());
        for part in [
            "Configure(f(1, 2), 0, s), n::cube<A<int>> ",
            "Pass(p), 1'000, ::npushim::device::Pass(const_cast<void *>(q)), g<a, b>(r)), ::npushim",
            "f<<<1>>>()",
            "template <int K = 1> requires(K == (2))",
            "T * npushim_parameter_0,",
        ] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
    }

    #[test]
    fn damaged_source_is_rewritten_or_refused() {
        let mut random = fastrand::Rng::with_seed(3);
        let words: Vec<_> = SOURCE.split_inclusive(|mark: char| !mark.is_alphanumeric() && mark != '_').collect();
        for _ in 0..3000 {
            let mut damaged = words.clone();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..damaged.len());
                damaged[at] = if random.bool() {
                    ["", "é", "\\"][random.usize(..3)]
                } else {
                    words[random.usize(..words.len())]
                };
            }
            damaged.truncate(random.usize(damaged.len() / 2..2 * damaged.len()));
            if let Err(error) = rewritten(&damaged.concat()) {
                assert!(error.to_string().contains(": "), "{error} names no place");
            }
        }
    }
}
