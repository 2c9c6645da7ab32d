//! The rules of fused operators. A card finds a broken one while it plans the kernel's tiles.

use ops::{Objection, Plan, Tensor};

use crate::element_types::{Card, Products};

/// Holds, or says what is wrong.
pub type Rule = Result<(), String>;

/// Returns the broken [`Rule`] unless the condition holds.
macro_rules! rule {
    ($holds:expr, $($reason:tt)*) => {
        if !$holds {
            return Err(format!($($reason)*));
        }
    };
}
pub(crate) use rule;

pub fn is_on(products: Products) -> bool {
    Card::current().is_ok_and(|card| card.is_among(products))
}

/// All have the type of the first.
pub fn one_type(tensors: &[&Tensor]) -> Rule {
    let (name, dtype) = (tensors[0].name(), tensors[0].dtype());
    for tensor in tensors {
        rule!(tensor.dtype() == dtype, "{} is {}, and must be {dtype} like {name}", tensor.name(), tensor.dtype());
    }
    Ok(())
}

pub trait Ruled {
    /// Objects if the rule is broken.
    fn under(self, rule: Rule) -> Self;
}

impl Ruled for Plan {
    fn under(self, rule: Rule) -> Self {
        match rule {
            Ok(()) => self,
            Err(reason) => Ok(self?.objecting(Objection::Tiling(reason))),
        }
    }
}
