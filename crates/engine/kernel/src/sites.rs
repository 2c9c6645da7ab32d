//! The places in a kernel's source where instructions were issued.

use std::collections::BTreeMap;

use check::stack::{self, Frame};
use sim::Call;

use crate::fiber::Position;

#[derive(Default)]
pub(crate) struct Sites {
    /// By a hash of the stack.
    numbers: BTreeMap<u64, u32>,
    /// The instruction's name, and its return addresses.
    known: Vec<(&'static str, Vec<usize>)>,
}

impl Sites {
    /// Equal for equal stacks.
    #[inline]
    pub fn number(&mut self, name: &'static str, position: Position) -> u32 {
        let mix = |hash: u64, word: usize| (hash.rotate_left(23) ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = position.return_addresses().fold(name.as_ptr().addr() as u64, mix);
        *self.numbers.entry(hash).or_insert_with(|| {
            self.known.push((name, position.return_addresses().collect()));
            self.known.len() as u32 - 1
        })
    }

    pub fn name(&self, site: u32) -> &'static str {
        self.known[site as usize].0
    }

    /// The site as a finding shows it, without the frames that lie wholly in the language's `headers`.
    pub fn call(&self, site: u32, headers: &str) -> Call {
        let (name, addresses) = &self.known[site as usize];
        let own: Vec<_> = addresses.iter().copied().filter(|&address| own_frame(address, headers).is_some()).collect();
        let shown = if own.is_empty() { addresses.clone() } else { own };
        Call { name, site: shown.first().copied().unwrap_or(0), stack: stack::keep(shown.into()), ..Call::current() }
    }

    pub fn source_line(&self, site: u32, headers: &str) -> String {
        source_line(&self.known[site as usize].1, headers)
    }
}

fn own_frame(address: usize, headers: &str) -> Option<Frame> {
    let is_own = |file: &String| !file.contains(headers) && !file.ends_with(".rs");
    stack::resolve(&[address]).into_iter().find(|frame| frame.file.as_ref().is_some_and(is_own))
}

/// " at FILE:LINE" for the innermost of the kernel's own frames, or nothing.
pub(crate) fn source_line(return_addresses: &[usize], headers: &str) -> String {
    let frame = return_addresses.iter().find_map(|&address| own_frame(address, headers));
    frame.and_then(|frame| Some(format!(" at {}:{}", frame.file?, frame.line?))).unwrap_or_default()
}
