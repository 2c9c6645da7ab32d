//! What the macros of `npushim/operator.h` leave in an operator's preprocessed kernel.

use std::ops::Range;

use anyhow::{Context, Result};
use input::operator::types;

use crate::tokens::{Token, closing, join, split};

/// A list in round brackets. A note is one, and so may its items be.
#[derive(Clone)]
pub struct List<'a> {
    tokens: &'a [Token<'a>],
    /// From its start to after its closing bracket.
    pub whole: Range<usize>,
    items: Vec<Range<usize>>,
}

impl<'a> List<'a> {
    fn at(tokens: &'a [Token<'a>], start: usize, open: usize) -> Option<Self> {
        let close = closing(tokens, open).filter(|&close| close > open)?;
        let items = split(tokens, open + 1..close).into_iter().filter(|item| !item.is_empty()).collect();
        Some(Self { tokens, whole: start..close + 1, items })
    }

    pub fn notes(tokens: &'a [Token<'a>]) -> Vec<Self> {
        let starts = (0..tokens.len()).filter(|&index| tokens[index].text == "npushim_note");
        starts.filter_map(|start| Self::at(tokens, start, start + 1)).collect()
    }

    pub fn place(&self) -> String {
        let Token { file, line, .. } = self.tokens[self.whole.start];
        format!("{file}:{line}")
    }

    pub fn text(&self, item: usize) -> String {
        self.items.get(item).map(|item| join(&self.tokens[item.clone()])).unwrap_or_default()
    }

    pub fn is(&self, kind: &str) -> bool {
        self.text(0) == kind
    }

    /// The items from `first` on, each a list itself.
    pub fn lists(&self, first: usize) -> Result<Vec<Self>> {
        let list = |(index, item): (usize, &Range<usize>)| {
            Self::at(self.tokens, item.start, item.start)
                .with_context(|| format!("{}: {} is no ASCENDC_TPL_ macro", self.place(), self.text(index)))
        };
        self.items.iter().enumerate().skip(first).map(list).collect()
    }

    /// The items from `first` on.
    pub fn numbers(&self, first: usize) -> Result<Vec<u64>> {
        (first..self.items.len()).map(|item| self.number(item)).collect()
    }

    pub fn number(&self, item: usize) -> Result<u64> {
        let value = self.items.get(item).and_then(|item| number(&self.tokens[item.clone()]));
        value.with_context(|| format!("{}: {} must be a number, or a macro for one", self.place(), self.text(item)))
    }
}

fn literal(text: &str) -> Option<u64> {
    if let Some(name) = text.strip_prefix("C_FORMAT_") {
        return types::find_format(name).map(u64::from);
    }
    if let Some(name) = text.strip_prefix("C_") {
        return types::find(name).map(|known| known.number.into());
    }
    let digits = text.to_lowercase().trim_end_matches(['u', 'l']).replace('\'', "");
    match digits.as_bytes() {
        b"true" => Some(1),
        b"false" => Some(0),
        [b'0', b'x', ..] => u64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', b'b', ..] => u64::from_str_radix(&digits[2..], 2).ok(),
        [b'0', ..] => u64::from_str_radix(&digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}

/// A literal, or a sum of them. The vendor's build, too, reads keys before any constant is known.
pub fn number(tokens: &[Token]) -> Option<u64> {
    let plain: Vec<_> = tokens.iter().map(|token| token.text).filter(|text| !["(", ")"].contains(text)).collect();
    plain.split(|&text| text == "+").try_fold(0u64, |sum, term| match term {
        [text] => sum.checked_add(literal(text)?),
        _ => None,
    })
}
