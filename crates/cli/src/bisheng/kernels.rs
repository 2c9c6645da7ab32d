//! Finds the definitions of `__global__` functions among the tokens.

use std::ops::Range;

use anyhow::{Context, Result};

use crate::tokens::{Token, closing, join, name_before, split, statement_start};

/// These take arguments before a function's name.
const ATTRIBUTES: &[&str] = &["__attribute__", "__mix__", "__schedmode__", "__launch_bounds__", "alignas"];
const TYPE_WORDS: &[&str] = &[
    "const",
    "volatile",
    "unsigned",
    "signed",
    "int",
    "long",
    "short",
    "char",
    "float",
    "double",
    "bool",
    "void",
    "__restrict",
    "__restrict__",
];
pub const WORKSPACE: &str = "__kfc_workspace__";

pub struct Parameter {
    /// Without its default.
    pub tokens: Range<usize>,
    pub name: Option<usize>,
}

pub struct Kernel<'a> {
    pub name: &'a str,
    /// What stands before its name.
    pub head: Range<usize>,
    pub parameters: Vec<Parameter>,
    /// The indices of its braces.
    pub open: usize,
    pub close: usize,
    /// Each with `::` after it.
    pub namespaces: String,
}

impl Parameter {
    fn new(tokens: &[Token], range: Range<usize>) -> Self {
        let own = &tokens[range.clone()];
        let len = own.iter().position(|token| token.text == "=").unwrap_or(own.len());
        let is_part_of_type =
            |token: &Token| !["const", "volatile", "struct", "typename", WORKSPACE].contains(&token.text);
        let name = len.checked_sub(1).filter(|&last| {
            let (token, before) = (own[last], &own[..last]);
            token.is_name()
                && !TYPE_WORDS.contains(&token.text)
                && before.iter().any(is_part_of_type)
                && before.last().is_some_and(|token| token.text != "::")
        });
        Self { tokens: range.start..range.start + len, name: name.map(|last| range.start + last) }
    }

    pub fn has(&self, tokens: &[Token], text: &str) -> bool {
        tokens[self.tokens.clone()].iter().any(|token| token.text == text)
    }

    /// Its own name, or one for the parameter at `index`.
    pub fn name(&self, tokens: &[Token], index: usize) -> String {
        self.name.map_or_else(|| format!("npushim_parameter_{index}"), |name| tokens[name].text.to_owned())
    }

    pub fn type_name(&self, tokens: &[Token]) -> String {
        join(&tokens[self.tokens.start..self.name.unwrap_or(self.tokens.end)]).replace(WORKSPACE, "")
    }
}

fn parameters(tokens: &[Token], inside: Range<usize>) -> Vec<Parameter> {
    let given =
        split(tokens, inside).into_iter().filter(|range| !["", "void"].contains(&&*join(&tokens[range.clone()])));
    given.map(|range| Parameter::new(tokens, range)).collect()
}

/// The namespaces around the token at `index`, each with `::` after it.
pub fn namespaces(tokens: &[Token], index: usize) -> String {
    let mut open = Vec::new();
    for (at, token) in tokens[..index].iter().enumerate() {
        match token.text {
            "{" => {
                let head = tokens[..at]
                    .iter()
                    .rposition(|token| token.text == "namespace" || !token.is_name() && token.text != "::");
                let name = head.filter(|&head| tokens[head].text == "namespace" && head + 1 < at);
                open.push(name.map(|head| join(&tokens[head + 1..at]) + "::").unwrap_or_default());
            }
            "}" => _ = open.pop(),
            _ => {}
        }
    }
    open.concat()
}

/// `None` if the text breaks off. `Some(None)` for a declaration.
fn definition<'a>(tokens: &[Token<'a>], marker: usize) -> Option<Option<Kernel<'a>>> {
    let mut open = marker;
    while tokens.get(open)?.text != "(" {
        open = if ATTRIBUTES.contains(&tokens[open].text) { closing(tokens, open + 1)? } else { open } + 1;
    }
    let (name, close) = (name_before(tokens, open)?, closing(tokens, open)?);
    let body = close + tokens[close..].iter().position(|token| ["{", ";"].contains(&token.text))?;
    if tokens[body].text == ";" {
        return Some(None);
    }
    let start = statement_start(tokens, marker);
    Some(Some(Kernel {
        name: tokens[name].text,
        head: start..name.max(start),
        parameters: parameters(tokens, open + 1..close),
        open: body,
        close: closing(tokens, body)?,
        namespaces: namespaces(tokens, marker),
    }))
}

pub fn find<'a>(tokens: &[Token<'a>]) -> Result<Vec<Kernel<'a>>> {
    let mut kernels: Vec<Kernel> = Vec::new();
    for (index, Token { text, file, line, .. }) in tokens.iter().enumerate() {
        if *text == "__global__" && kernels.last().is_none_or(|last| last.close < index) {
            let found = definition(tokens, index);
            kernels.extend(found.with_context(|| {
                format!("{file}:{line}: this __global__ function has a bracket that is never closed")
            })?);
        }
    }
    Ok(kernels)
}
