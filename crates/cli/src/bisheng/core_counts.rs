//! Which cores a block of a kernel has: as the kernel says, or else by the calls that it reaches, as the vendor's
//! compiler decides.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::kernels::Kernel;
use crate::tokens::{Token, closing, name_before};

const CUBE_NAMES: &[&str] = &["Mmad", "MmadWithSparse", "Fixpipe", "LoadData", "MatmulImpl", "StartMatmuls"];
const VECTOR_NAMES: &[&str] = &["VECIN", "VECOUT", "VECCALC", "LCM", "UB"];
/// What `REGIST_MATMUL_OBJ` has, unless it is for cube cores only.
const MATMUL_SERVER: &str = "ServesMatmuls";

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct CoreCounts {
    pub cubes: u8,
    pub vectors: u8,
}

impl CoreCounts {
    pub fn or(self, other: Self) -> Self {
        Self { cubes: self.cubes.max(other.cubes), vectors: self.vectors.max(other.vectors) }
    }
}

fn stated(tokens: &[Token]) -> Option<CoreCounts> {
    tokens.iter().enumerate().find_map(|(index, token)| {
        let number = |distance: usize| tokens.get(index + distance)?.text.parse::<u8>().ok();
        let (cubes, vectors) = match token.text {
            "__vector__" | "KERNEL_TYPE_AIV_ONLY" | "KERNEL_TYPE_MIX_AIV_1_0" => (0, 1),
            "__cube__" | "KERNEL_TYPE_AIC_ONLY" | "KERNEL_TYPE_MIX_AIC_1_0" => (1, 0),
            "KERNEL_TYPE_MIX_AIC_1_1" => (1, 1),
            "KERNEL_TYPE_MIX_AIC_1_2" => (1, 2),
            "__mix__" => (number(2)?.min(1), number(4)?.min(2)),
            _ => return None,
        };
        Some(CoreCounts { cubes, vectors: if cubes == 0 { 1 } else { vectors } })
    })
}

/// The class, function or alias that a definition with this head belongs to.
fn owner<'a>(head: &[Token<'a>]) -> Option<&'a str> {
    let (mut index, mut angles) = (0, 0);
    while let Some(token) = head.get(index) {
        match token.text {
            "<" => angles += 1,
            ">" => angles -= 1,
            _ if angles > 0 => {}
            "__attribute__" | "__mix__" => index = closing(head, index + 1)?,
            "class" | "struct" | "using" => return head.get(index + 1).map(|name| name.text),
            "typedef" => return head.last().map(|name| name.text),
            "(" => {
                let name = name_before(head, index)?;
                let is_method = name > 0 && head[name - 1].text == "::";
                return Some(head[if is_method { name_before(head, name - 1)? } else { name }].text);
            }
            _ => {}
        }
        index += 1;
    }
    None
}

/// The tokens of the definitions outside classes and functions, by their owners.
fn definitions<'a>(tokens: &[Token<'a>]) -> BTreeMap<&'a str, Vec<Range<usize>>> {
    let (mut found, mut start, mut index) = (BTreeMap::<_, Vec<_>>::new(), 0, 0);
    while let Some(token) = tokens.get(index) {
        let head = &tokens[start..index];
        let is_scope = || {
            head.iter().any(|token| token.text == "namespace") || head.last().is_some_and(|last| last.text == "\"C\"")
        };
        match token.text {
            "}" => start = index + 1,
            "{" if is_scope() => start = index + 1,
            "{" | ";" => {
                index = closing(tokens, index).unwrap_or(index);
                owner(head).into_iter().for_each(|owner| found.entry(owner).or_default().push(start..index));
                start = index + 1;
            }
            _ => {}
        }
        index += 1;
    }
    found
}

/// For each kernel. It has no core at all if it says nothing, and reaches no call that tells.
pub fn of(tokens: &[Token], kernels: &[Kernel]) -> Vec<CoreCounts> {
    let definitions = definitions(tokens);
    let counts = |kernel: &Kernel| {
        let (mut reached, mut ranges, mut said) = (BTreeSet::new(), vec![kernel.open..kernel.close; 1], None);
        while let Some(range) = ranges.pop() {
            said = said.or_else(|| stated(&tokens[range.clone()]));
            for token in tokens[range].iter().filter(|token| reached.insert(token.text)) {
                ranges.extend(definitions.get(token.text).into_iter().flatten().cloned());
            }
        }
        let has = |names: &[&str]| names.iter().any(|name| reached.contains(name));
        let cubes = u8::from(has(CUBE_NAMES));
        let vectors = u8::from(has(VECTOR_NAMES) || has(&[MATMUL_SERVER])) * (1 + cubes);
        stated(&tokens[kernel.head.clone()]).or(said).unwrap_or(CoreCounts { cubes, vectors })
    };
    kernels.iter().map(counts).collect()
}
