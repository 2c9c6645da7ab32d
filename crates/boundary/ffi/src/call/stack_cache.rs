//! Gives every call its whole stack without unwinding each time, which takes microseconds.
//!
//! Unwinding shows where on the thread's stack each return address lies. A later call that comes from the same place,
//! with the same stack pointer, only reads those words. Each one names a caller, and so says where the next one lies.

use std::collections::BTreeMap;

use check::stack::{self, Activation};
use check::{PythonStack, torch};
use parking_lot::Mutex;
use sim::Call;

use crate::arch::return_address_slot;

/// The cache starts anew at this size, which only a deep recursion reaches.
const MAX_NODES: usize = 1 << 16;

/// The return address, a place on the stack, and the entry point.
type Origin = (usize, usize, usize);

enum Node {
    /// The next return address lies at `slot`, and each that was seen there leads to a node. They are sorted.
    Caller { slot: usize, next: Vec<(usize, usize)> },
    /// The stack ends, and has this number.
    End(u32),
    /// The frame has had several sizes, so only unwinding finds its caller.
    Varies,
}

struct Cache {
    roots: BTreeMap<Origin, usize>,
    nodes: Vec<Node>,
}

static CACHE: Mutex<Cache> = Mutex::new(Cache { roots: BTreeMap::new(), nodes: Vec::new() });

/// The numbers of the stacks that have Python lines, by those lines, the number of the rest, and the return address.
static UNDER_PYTHON: Mutex<BTreeMap<(PythonStack, u32, usize), u32>> = Mutex::new(BTreeMap::new());

/// The number of this thread's stack, in the call of `entry` that returns to `site`. Not for a forked child.
#[inline]
pub fn current(entry: usize, site: usize) -> u32 {
    let Some(python) = PythonStack::current() else { return native(entry, site) };
    let native = if torch::is_caller(site) { 0 } else { native(entry, site) };
    *UNDER_PYTHON.lock().entry((python, native, site)).or_insert_with(|| {
        let addresses = stack::of(&Call { site, stack: native, ..Call::current() });
        stack::keep(stack::under_python(&addresses, python).into())
    })
}

#[inline(never)]
fn native(entry: usize, site: usize) -> u32 {
    let here = 0u8;
    let origin = (site, (&raw const here).addr(), entry);
    if let Some(number) = CACHE.lock().find(origin) {
        return number;
    }
    let activations = stack::activations(site);
    let outer = activations.get(1..).unwrap_or_default();
    let number = stack::keep([site].into_iter().chain(outer.iter().map(|call| call.return_address)).collect());
    // A signal's frame has no such word, so a stack with one is unwound each time.
    let word = |call: &Activation| Some((return_address_slot(call)?, call.return_address));
    if let Some(words) = activations.iter().map(word).collect::<Option<Vec<_>>>() {
        CACHE.lock().insert(origin, &words, number);
    }
    number
}

impl Cache {
    fn find(&self, origin: Origin) -> Option<u32> {
        let mut node = *self.roots.get(&origin)?;
        loop {
            match &self.nodes[node] {
                Node::End(number) => return Some(*number),
                Node::Varies => return None,
                Node::Caller { slot, next } => {
                    // SAFETY: the stack is at the same place as when `slot` was in it, and the same functions are
                    // active up to the one whose frame it is.
                    let address = unsafe { std::ptr::with_exposed_provenance::<usize>(*slot).read_volatile() };
                    node = next[next.binary_search_by_key(&address, |&(known, _)| known).ok()?].1;
                }
            }
        }
    }

    /// `words` has each return address's slot and value.
    fn insert(&mut self, origin: Origin, words: &[(usize, usize)], number: u32) {
        if self.nodes.len() >= MAX_NODES {
            self.roots.clear();
            self.nodes.clear();
        }
        let mut node = *self.roots.entry(origin).or_insert(self.nodes.len());
        for &(wanted, address) in words {
            if node == self.nodes.len() {
                self.nodes.push(Node::Caller { slot: wanted, next: Vec::new() });
            }
            let vacant = self.nodes.len();
            match &mut self.nodes[node] {
                Node::Caller { slot, next } if *slot == wanted => {
                    let position = next.binary_search_by_key(&address, |&(known, _)| known);
                    let position = position.inspect_err(|&at| next.insert(at, (address, vacant)));
                    node = next[position.unwrap_or_else(|at| at)].1;
                }
                other => {
                    *other = Node::Varies;
                    return;
                }
            }
        }
        if node == self.nodes.len() {
            self.nodes.push(Node::End(number));
        }
    }
}
