//! Turns an expression on elements into loops over blocks of them.

/// Computes a block of results from a block of each operand.
pub type BlockLoop<T> = fn(&[Vec<T>], &mut [T]);

/// A function of `N` numbers. Make one with [`formula!`](crate::formula!).
#[derive(Clone, Copy)]
pub struct Formula<const N: usize>(pub BlockLoops);

/// A formula compiled for each type that it takes.
#[derive(Clone, Copy)]
pub struct BlockLoops {
    pub float: Option<(BlockLoop<f32>, BlockLoop<f64>)>,
    pub integer: Option<BlockLoop<i64>>,
}

/// Makes a [`Formula`] from expressions, in which `T` is the [`Number`](crate::Number) type.
///
/// | Form | Integers and booleans |
/// | --- | --- |
/// | `formula!(\|x, y\| x.plus(y))` | use the same expression |
/// | `formula!(float: \|x\| x.sqrt())` | are computed as fp32 |
/// | `formula!(float: \|x\| x.ceil(), integer: x)` | have their own expression |
/// | `formula!(integer: \|x, y\| x & y)` | are all that it takes |
#[macro_export]
macro_rules! formula {
    (|$($x:ident),+| $body:expr) => {
        $crate::formula!(float: |$($x),+| $body, integer: $body)
    };
    (float: |$($x:ident),+| $float:expr) => {
        $crate::formula!(@new [$($x),+] Some($crate::formula!(@floats [$($x),+] $float)), None)
    };
    (integer: |$($x:ident),+| $integer:expr) => {
        $crate::formula!(@new [$($x),+] None, Some($crate::formula!(@loop i64, portable, [$($x),+] $integer)))
    };
    (float: |$($x:ident),+| $float:expr, integer: $integer:expr) => {
        $crate::formula!(@new [$($x),+]
            Some($crate::formula!(@floats [$($x),+] $float)),
            Some($crate::formula!(@loop i64, portable, [$($x),+] $integer)))
    };
    (@new [$($x:ident),+] $float:expr, $integer:expr) => {
        $crate::formula::Formula::<{ [$(stringify!($x)),+].len() }>($crate::formula::BlockLoops {
            float: $float,
            integer: $integer,
        })
    };
    (@floats $names:tt $body:expr) => {
        ($crate::formula!(@loop f32, vectorized, $names $body), $crate::formula!(@loop f64, portable, $names $body))
    };
    (@loop $type:ty, $run:ident, [$($x:ident),+] $body:expr) => {{
        fn block_loop(operands: &[Vec<$type>], results: &mut [$type]) {
            type T = $type;
            let [$($x),+] = operands else { unreachable!("a formula's type has the number of its operands") };
            $crate::cpu::$run(
                #[inline(always)]
                || {
                    $(let $x = &$x[..results.len()];)+
                    for index in 0..results.len() {
                        $(let $x: T = $x[index];)+
                        results[index] = $body;
                    }
                },
            )
        }
        block_loop as $crate::formula::BlockLoop<$type>
    }};
}
