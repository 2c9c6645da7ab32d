//! The element types that operators take on each product: what `#[takes]` is written with, and how a call is held to it.
//!
//! ```text
//! #[takes(self_, other: ORDINARY + WIDE_UNSIGNED.on(P350); out: BOOL)]
//! ```
//!
//! Each of `self_, other` must have one of the types. Of `self_ | other`, one is enough: the vendor checks only the type
//! that they are promoted to. A parameter that is not named has no list of its own.

use ascend::abi::aclDataType;
use ffi::{Reply, card_rule};
use machine::Product;
use ops::DType;

use crate::errors::invalid;

/// The vendor's code chooses by architecture. A set of products has a bit for each of these.
const ARCHITECTURES: [u32; 5] = [
    Product::ATLAS_A2.npu_arch,
    Product::ATLAS_350.npu_arch,
    Product::ASCEND_310P.npu_arch,
    Product::ASCEND_310B.npu_arch,
    Product::ASCEND_910.npu_arch,
];

pub type Products = u8;

/// With the A3.
pub const A2: Products = 1;
pub const P350: Products = 2;
pub const P310P: Products = 4;
pub const P310B: Products = 8;
pub const P910: Products = 16;
pub const RECENT: Products = A2 | P350;
pub const OLDER: Products = P310P | P310B | P910;

/// A product, as the rules know it.
#[derive(Clone, Copy)]
pub struct Card {
    pub title: &'static str,
    column: usize,
}

impl Card {
    pub fn of(product: &Product) -> Self {
        let column = ARCHITECTURES.iter().position(|&architecture| architecture == product.npu_arch);
        Self { title: product.title, column: column.expect("each product's architecture is listed") }
    }

    pub fn current() -> Reply<Self> {
        Ok(Self::of(ascend::hardware()?.soc.product))
    }

    pub fn is_among(self, products: Products) -> bool {
        products >> self.column & 1 != 0
    }
}

/// A set of types for each architecture, with a bit for each [`DType`].
#[derive(Clone, Copy)]
pub struct Types([u32; ARCHITECTURES.len()]);

impl Types {
    const fn of(dtype: DType) -> Self {
        Self([1 << dtype as u32; ARCHITECTURES.len()])
    }

    /// `+` in a rule.
    pub const fn plus(mut self, other: Self) -> Self {
        let mut column = 0;
        while column < ARCHITECTURES.len() {
            self.0[column] |= other.0[column];
            column += 1;
        }
        self
    }

    /// `-` in a rule.
    pub const fn minus(mut self, other: Self) -> Self {
        let mut column = 0;
        while column < ARCHITECTURES.len() {
            self.0[column] &= !other.0[column];
            column += 1;
        }
        self
    }

    /// The same on `products`, and none on the others.
    pub const fn on(mut self, products: Products) -> Self {
        let mut column = 0;
        while column < ARCHITECTURES.len() {
            self.0[column] *= (products >> column & 1) as u32;
            column += 1;
        }
        self
    }

    pub const fn except(self, products: Products) -> Self {
        self.on(!products)
    }

    pub fn contains(self, card: Card, dtype: DType) -> bool {
        self.0[card.column] >> dtype as u32 & 1 != 0
    }

    #[cold]
    fn refuse(self, card: Card, name: &str, given: &str) -> Reply {
        let title = card.title;
        let names: Vec<_> =
            DType::ALL.iter().filter(|&&dtype| self.contains(card, dtype)).map(|it| it.name()).collect();
        card_rule::broken(invalid(match names.split_last() {
            None => format!("{name} is {given}, and this operator takes no type on {title}"),
            Some((only, [])) => format!("{name} is {given}, and must be {only} on {title}"),
            Some((last, others)) => {
                format!("{name} is {given}, and must be {} or {last} on {title}", others.join(", "))
            }
        }))
    }
}

pub const BOOL: Types = Types::of(DType::Bool);
pub const I8: Types = Types::of(DType::I8);
pub const I16: Types = Types::of(DType::I16);
pub const I32: Types = Types::of(DType::I32);
pub const I64: Types = Types::of(DType::I64);
pub const U8: Types = Types::of(DType::U8);
pub const U16: Types = Types::of(DType::U16);
pub const U32: Types = Types::of(DType::U32);
pub const U64: Types = Types::of(DType::U64);
pub const F16: Types = Types::of(DType::F16);
pub const BF16: Types = Types::of(DType::Bf16);
pub const F32: Types = Types::of(DType::F32);
pub const F64: Types = Types::of(DType::F64);
pub const C32: Types = Types::of(DType::Complex32);
pub const C64: Types = Types::of(DType::Complex64);
pub const C128: Types = Types::of(DType::Complex128);
pub const I4: Types = Types::of(DType::I4);
pub const FP4: Types = Types::of(DType::F4E2M1).plus(Types::of(DType::F4E1M2)).on(P350);
/// The 8-bit float that only scales others.
pub const E8M0: Types = Types::of(DType::F8E8M0).on(P350);
pub const FP8: Types =
    Types::of(DType::HiF8).plus(Types::of(DType::F8E4M3)).plus(Types::of(DType::F8E5M2)).plus(E8M0).on(P350);

pub const INDICES: Types = I32.plus(I64);
/// The five that PyTorch has always had.
pub const INTEGERS: Types = INDICES.plus(I8).plus(U8).plus(I16);
pub const WIDE_UNSIGNED: Types = U16.plus(U32).plus(U64);
/// What the vector unit computes in. The older products have no bf16.
pub const FLOATS: Types = F16.plus(F32).plus(BF16.on(RECENT));
pub const HALVES: Types = FLOATS.minus(F32);
pub const COMPLEX: Types = C64.plus(C128);
pub const INEXACT: Types = FLOATS.plus(F64).plus(COMPLEX);
pub const REALS: Types = INTEGERS.plus(FLOATS).plus(F64);
pub const NUMBERS: Types = REALS.plus(COMPLEX);
pub const ORDINARY: Types = NUMBERS.plus(BOOL);
pub const EVERY: Types = ORDINARY.plus(WIDE_UNSIGNED);
/// The vendor's sources do not say, so nothing is refused.
pub const UNKNOWN: Types = Types([u32::MAX; ARCHITECTURES.len()]);

/// One list of a `#[takes]`.
pub struct TypeRule {
    /// A bit for the position of each parameter that it names.
    pub parameters: u64,
    pub types: Types,
    /// Whether one of the parameters is enough.
    pub is_for_any: bool,
}

/// Holds the tensors of one call to an operator's rules, in the order of the parameters.
pub struct TypeCheck<'a> {
    rules: &'a [TypeRule],
    card: Card,
    /// The parameters that had one of their rule's types.
    passed: u64,
}

impl<'a> TypeCheck<'a> {
    pub fn new(rules: &'a [TypeRule], card: Card) -> Self {
        Self { rules, card, passed: 0 }
    }

    pub fn tensor(&mut self, position: usize, name: &str, number: aclDataType) -> Reply {
        // A number that is no type is refused by whatever would read the elements.
        let Some(dtype) = ascend::elements::from_acl(number) else { return Ok(()) };
        let bit = 1 << position;
        let is_common = ops::computes_with(dtype) && !ops::is_float8(dtype);
        let types = match self.rules.iter().find(|rule| rule.parameters & bit != 0) {
            Some(rule) if rule.types.contains(self.card, dtype) => {
                self.passed |= bit;
                return Ok(());
            }
            Some(rule) => {
                let another_may_pass = rule.parameters & self.passed != 0 || rule.parameters >> position > 1;
                if rule.is_for_any && another_may_pass && is_common {
                    return Ok(());
                }
                rule.types
            }
            None if is_common => return Ok(()),
            // What the operator takes nowhere is the caller's mistake, and no gap in the simulator.
            None => self.rules.iter().fold(EVERY.on(0), |all, rule| all.plus(rule.types)),
        };
        if types.contains(self.card, dtype) { Ok(()) } else { types.refuse(self.card, name, dtype.name()) }
    }
}
