//! The kernel of an operator project becomes one kernel for each tiling key, named `FUNCTION_KEY`.
//!
//! They are copies of its text in one source, so what they share is compiled once. That is not possible if the key is
//! used outside the function, or by the preprocessor. Each key is then compiled apart, with `TILING_KEY_VAR` defined.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use crate::kernels::{self, Kernel};
use crate::keys::{self, Choice, KEY};
use crate::notes::List;
use crate::rewrite::Edits;
use crate::tokens::{Token, tokenize};

const STRUCT: &str = "npushim_tiling_struct";
/// By `ASCENDC_TPL_` number, and by the end of the `KERNEL_TYPE_` name.
const CORES: [(u64, &str, &str); 6] = [
    (0, "AIV_ONLY", "0, 1"),
    (1, "AIC_ONLY", "1, 0"),
    (4, "MIX_AIV_1_0", "0, 1"),
    (5, "MIX_AIC_1_0", "1, 0"),
    (6, "MIX_AIC_1_1", "1, 1"),
    (7, "MIX_AIC_1_2", "1, 2"),
];

pub struct Source<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    notes: Vec<List<'a>>,
    kernel: Kernel<'a>,
    pub keys: BTreeMap<u64, Choice>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token<'a>], function: &str) -> Result<Self> {
        let mut kernels = kernels::find(tokens)?;
        let names: Vec<_> = kernels.iter().map(|kernel| kernel.name).collect();
        let index = names.iter().position(|&name| name == function).with_context(|| {
            let others = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let file = tokens.last().map_or("", |token| token.file);
            format!("{file}: the operator's kernel must be a __global__ function named {function}, and the file has {others}")
        })?;
        let notes = List::notes(tokens);
        let mut keys = keys::of_template(&notes)?;
        if keys.is_empty() {
            keys = keys::compared(tokens)?;
        }
        let mut kernel = kernels.swap_remove(index);
        // A note needs no semicolon, so it may seem to be a part of the function that follows.
        if let Some(note) = notes.iter().rfind(|note| kernel.head.contains(&note.whole.start)) {
            kernel.head.start = note.whole.end.min(kernel.head.end);
        }
        Ok(Self { text, tokens, notes, kernel, keys })
    }

    pub fn place(&self) -> String {
        let Token { file, line, .. } = self.tokens[self.kernel.head.end];
        format!("{file}:{line}")
    }

    pub fn parameter_count(&self) -> usize {
        self.kernel.parameters.len()
    }

    fn function(&self) -> Range<usize> {
        self.kernel.head.start..self.kernel.close + 1
    }

    fn is_used_outside(&self, marker: &str) -> bool {
        self.tokens.iter().enumerate().any(|(index, token)| token.text == marker && !self.function().contains(&index))
    }

    /// Whether each key needs a compilation of its own. `files` gives the text of those that the source is made of.
    pub fn needs_each_key_apart(&self, mut files: impl Iterator<Item = String>) -> bool {
        let tests_key = |text: String| {
            let text = text.replace("\\\r\n", "").replace("\\\n", "");
            text.lines().filter_map(|line| line.trim_start().strip_prefix('#')).any(|directive| {
                let directive = directive.trim_start();
                let is_test = directive.starts_with("if") || directive.starts_with("elif");
                directive.contains("TILING_KEY_VAR") || is_test && directive.contains("TILING_KEY_IS")
            })
        };
        let structs: BTreeSet<_> = self.keys.iter().map(|(&key, choice)| self.tiling_struct(key, choice)).collect();
        self.is_used_outside(KEY) || structs.len() > 1 && self.is_used_outside(STRUCT) || files.any(tests_key)
    }

    fn noted(&self, kind: &'static str) -> impl DoubleEndedIterator<Item = &List<'a>> {
        self.notes.iter().filter(move |note| note.is(kind))
    }

    /// What `GET_TILING_DATA` declares.
    fn tiling_struct(&self, key: u64, choice: &Choice) -> Option<String> {
        if choice.tiling.is_some() {
            return choice.tiling.clone();
        }
        let Some(registered) = self.noted("registered").next() else {
            let generated = |key: &str| self.noted("generated").find(|note| note.text(1) == key);
            return generated(&key.to_string()).or_else(|| generated("any")).map(|note| note.text(2));
        };
        Some(self.noted("conditional").rev().fold(registered.text(1), |otherwise, note| {
            let condition = note.text(1).replace('"', "").replace("TILING_KEY_VAR", &format!("{key}UL"));
            format!("::std::conditional_t<({condition}), {}, {otherwise}>", note.text(2))
        }))
    }

    fn cores(&self, key: u64, choice: &Choice) -> Result<Option<&'static str>> {
        let mut stated = None;
        for note in self.noted("cores") {
            if note.number(1)? == key {
                stated = Some(note.text(2));
            }
        }
        let is_meant = |&&(number, name, _): &&(u64, &str, &str)| {
            choice.cores == Some(number) || stated.as_ref().is_some_and(|stated| stated.ends_with(name))
        };
        Ok(CORES.iter().find(is_meant).map(|&(.., counts)| counts))
    }

    /// Edits that put `key` into these tokens.
    fn bind(&self, range: Range<usize>, key: u64, choice: &Choice, edits: &mut Edits) -> Result<()> {
        let has_own_struct = self.noted("registered").chain(self.noted("unregistered")).next().is_some();
        for note in self.notes.iter().filter(|note| range.contains(&note.whole.start)) {
            edits.blank(&self.tokens[note.whole.clone()]);
            if note.is("using") && !has_own_struct {
                edits.insert(self.tokens[note.whole.start].start, format!("using namespace {};", note.text(1)));
            }
        }
        for token @ Token { file, line, .. } in &self.tokens[range] {
            match token.text {
                KEY => edits.replace(token, format!("{key}UL")),
                STRUCT => {
                    let name = self.tiling_struct(key, choice).with_context(|| {
                        format!(
                            "{file}:{line}: GET_TILING_DATA has no struct; name one with REGISTER_TILING_DEFAULT \
                             here, or with REGISTER_TILING_DATA_CLASS on the host"
                        )
                    })?;
                    edits.replace(token, name);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn copy(&self, key: u64, choice: &Choice) -> Result<String> {
        let (Self { tokens, kernel, .. }, mut edits) = (self, Edits::default());
        let (first, name) = (tokens[kernel.head.start], format!("{}_{key}", kernel.name));
        self.bind(self.function(), key, choice, &mut edits)?;
        edits.replace(&tokens[kernel.head.end], name.clone());
        if let Some(counts) = self.cores(key, choice)? {
            let head = &tokens[kernel.head.clone()];
            let marker = head.iter().find(|token| token.text == "__global__").unwrap_or(&first);
            edits.insert(marker.start, format!("__mix__({counts}) "));
        }
        let text = edits.apply_to(self.text, first.start..tokens[kernel.close].end());
        let mut copy = format!("\n# {} \"{}\"\n{text}", first.line, first.file);
        if !choice.arguments.is_empty() {
            copy += &format!(" auto *npushim_{name} = &{name}<{}>;", choice.arguments.join(", "));
        }
        Ok(copy)
    }

    /// The source with a kernel for each of `wanted`. The function itself stays declared, for host code that names it.
    pub fn for_keys(&self, wanted: &[u64]) -> Result<String> {
        let (Self { tokens, kernel, .. }, mut edits, plain) = (self, Edits::default(), Choice::default());
        let is_template = tokens[kernel.head.clone()].iter().any(|token| token.text == "template");
        ensure!(
            !is_template || self.noted("declared").next().is_some(),
            "{}: {} is a template, so it needs ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL",
            self.place(),
            kernel.name
        );
        // With TILING_KEY_VAR defined, TILING_KEY_IS leaves no trace.
        let choice = |key: &u64| self.keys.get(key).unwrap_or(&plain);
        let first = wanted.first().context("--operator needs --tiling-keys or --list-keys")?;
        for outside in [0..kernel.head.start, kernel.close + 1..tokens.len()] {
            self.bind(outside, *first, choice(first), &mut edits)?;
        }
        let copies = wanted.iter().map(|key| self.copy(*key, choice(key))).collect::<Result<String>>()?;
        edits.replace_range(tokens[kernel.open].start..tokens[kernel.close].end(), format!(";{copies}"));
        Ok(edits.apply(self.text))
    }
}

pub fn for_keys(text: &str, function: &str, wanted: &[u64]) -> Result<String> {
    Source::new(text, &tokenize(text), function)?.for_keys(wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMPARED: &str = r#"# 1 "a.cpp"
npushim_note(generated, any, Plain) npushim_note(generated, 16, Wide)
extern "C" __global__ void op(char *tiling) { npushim_tiling_struct data; npushim_note(cores, 0x10UL, KERNEL_TYPE_MIX_AIC_1_1);
    if ((npushim_key == (3))) Three(); else if ((npushim_key == ((0x10UL)))) Sixteen(); }
"#;
    const SELECTED: &str = r#"# 1 "a.cpp"
npushim_note(declared, (type, T, C_DT_FLOAT16, C_DT_BF16), (number, N, 3, 2, 1, 4, 6, 9), (flag, B, 0, 1),);
npushim_note(selected, ((flag, B, true), (type, T, C_DT_BF16), (number, N, 1, 5, 9), (tiling, Own)));
template <class T, int N, bool B> __global__ void op(char *tiling) { npushim_tiling_struct data; }
"#;

    fn keys(text: &str) -> Result<Vec<u64>> {
        Ok(Source::new(text, &tokenize(text), "op")?.keys.into_keys().collect())
    }

    #[test]
    fn each_compared_key_has_a_copy_with_its_struct_and_cores() {
        assert_eq!(keys(COMPARED).unwrap(), [3, 16]);
        let text = for_keys(COMPARED, "op", &[3, 16]).unwrap();
        for part in [
            "\"C\" __global__ void op_3(char *tiling) { Plain data",
            "__mix__(1, 1) __global__ void op_16",
            "{ Wide data",
            "(16UL == (3))",
        ] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
        assert!(!text.contains("npushim_"), "{text}");
    }

    #[test]
    fn a_templates_key_has_types_as_they_are_and_numbers_by_their_index() {
        let (five, nine) = (27 + (1 << 8) + (1 << 11), 27 + (3 << 8) + (1 << 11));
        assert_eq!(keys(SELECTED).unwrap(), [five, nine]);
        let text = for_keys(SELECTED, "op", &[nine]).unwrap();
        assert!(text.contains("{ Own data; }") && text.contains("<bfloat16_t, 9, 1>"), "{text}");
        let error = keys(&SELECTED.replace("1, 5, 9", "1, 7")).unwrap_err().to_string();
        assert_eq!(error, "a.cpp:2: 7 is not a declared value of N");
    }

    #[test]
    fn damaged_source_is_copied_or_refused() {
        let mut random = fastrand::Rng::with_seed(5);
        for source in [COMPARED, SELECTED] {
            let words: Vec<_> = source.split_inclusive(|mark: char| !mark.is_alphanumeric() && mark != '_').collect();
            let odd = ["", "é", "18446744073709551615,", "64,"];
            let mut copied = 0;
            for _ in 0..500 {
                let mut damaged = words.clone();
                for _ in 0..random.usize(1..4) {
                    let at = random.usize(..damaged.len());
                    let others = if random.bool() { &odd[..] } else { &words };
                    damaged[at] = others[random.usize(..others.len())];
                }
                let text = damaged.concat();
                let outcome = keys(&text).and_then(|keys| for_keys(&text, "op", &keys[..keys.len().min(4)]));
                copied += usize::from(outcome.is_ok());
            }
            assert!((1..500).contains(&copied));
        }
    }
}
