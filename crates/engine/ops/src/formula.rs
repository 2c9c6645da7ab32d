//! Turns an expression on elements into loops over blocks of them.

/// Computes a block of results from a block of each operand.
pub type BlockLoop<T> = fn(&[&[T]], &mut [T]);

/// A function of `N` numbers. Make one with [`formula!`](crate::formula!).
#[derive(Clone, Copy)]
pub struct Formula<const N: usize>(pub BlockLoops);

/// A formula compiled for each type that it takes.
#[derive(Clone, Copy)]
pub struct BlockLoops {
    pub float: Option<(BlockLoop<f32>, BlockLoop<f64>)>,
    pub integer: Option<BlockLoop<i64>>,
    /// The loop on `f32` whose results are its first operand too, and which gets only the others.
    pub in_place: Option<BlockLoop<f32>>,
}

/// Makes a [`Formula`] from expressions, in which `T` is the [`Number`](crate::Number) type.
///
/// | Form | Integers and booleans |
/// | --- | --- |
/// | `formula!(\|x, y\| x.plus(y))` | use the same expression |
/// | `formula!(float: \|x\| x.sqrt())` | are computed as fp32 |
/// | `formula!(float: \|x\| x.ceil(), integer: x)` | have their own expression |
/// | `formula!(integer: \|x, y\| x & y)` | are all that it takes |
///
/// The loop on `f32` is vectorized unless the expression makes a call; [`Real`](crate::Real) has functions that do not.
#[macro_export]
macro_rules! formula {
    (|$($x:ident),+| $body:expr) => {
        $crate::formula!(float: |$($x),+| $body, integer: $body)
    };
    (float: |$($x:ident),+| $float:expr) => {
        $crate::formula!(@new [$($x),+] Some($crate::formula!(@floats [$($x),+] $float)), None)
    };
    (integer: |$($x:ident),+| $integer:expr) => {
        $crate::formula!(@new [$($x),+] None, Some($crate::formula!(@loop i64, scalar, [$($x),+] $integer)))
    };
    (float: |$($x:ident),+| $float:expr, integer: $integer:expr) => {
        $crate::formula!(@new [$($x),+]
            Some($crate::formula!(@floats [$($x),+] $float)),
            Some($crate::formula!(@loop i64, scalar, [$($x),+] $integer)))
    };
    (@new [$($x:ident),+] $float:expr, $integer:expr) => {
        $crate::formula::Formula::<{ [$(stringify!($x)),+].len() }>($crate::formula::BlockLoops {
            float: $float,
            integer: $integer,
            in_place: None,
        })
    };
    (@floats $names:tt $body:expr) => {
        ($crate::formula!(@loop f32, vector, $names $body), $crate::formula!(@loop f64, scalar, $names $body))
    };
    (@loop $type:ty, $form:ident, [$($x:ident),+] $body:expr) => {{
        type T = $type;
        #[inline(always)]
        fn element($($x: T),+) -> T {
            $body
        }
        fn block_loop(operands: &[&[T]], results: &mut [T]) {
            $crate::formula!(@$form operands, results, [$($x),+])
        }
        block_loop as $crate::formula::BlockLoop<T>
    }};
    (@vector $operands:ident, $results:ident, $names:tt) => {
        $crate::wide!(
            |$operands: &[&[T]], $results: &mut [T]| $crate::formula!(@each $operands, $results, $names),
            else $crate::formula!(@scalar $operands, $results, $names)
        )
    };
    (@scalar $operands:ident, $results:ident, $names:tt) => {
        $crate::formula!(@each $operands, $results, $names $crate::cpu::keep_scalar())
    };
    (@each $operands:ident, $results:ident, [$($x:ident),+] $($also:expr)?) => {{
        let len = $results.len();
        let &[$($x),+] = $operands else { $crate::formula::misfit() };
        if $($x.len() != len)||+ {
            $crate::formula::misfit()
        }
        let mut index = 0;
        while index < len {
            $results[index] = element($($x[index]),+);
            index += 1;
            $($also;)?
        }
    }};
}

/// As [`formula!`], with one more loop that spares a copy of the first operand where the result replaces it. That pays
/// for what optimizers and gradients do to whole models.
macro_rules! update {
    ($($kind:ident:)? |$x:ident, $($y:ident),+| $body:expr) => {{
        let mut formula = $crate::formula!($($kind:)? |$x, $($y),+| $body);
        formula.0.in_place = Some(|operands, results| {
            let &[$($y),+] = operands else { $crate::formula::misfit() };
            $crate::rows::each!(f32, for $x in results, $($y in $y),+ => $body)
        });
        formula
    }};
}
pub(crate) use update;

#[doc(hidden)]
#[cold]
#[inline(never)]
pub fn misfit() -> ! {
    panic!("a formula takes a block of each operand, as long as that of its results")
}
