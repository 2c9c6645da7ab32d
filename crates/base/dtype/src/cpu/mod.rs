//! Vector code, compiled for each instruction set and chosen at run time.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod arch;
mod interface;

pub use arch::{is_wide, prefetch, run};
pub use interface::{Cpu, Intent, LANES, VectorLoop};

/// Runs `body` with wide instructions, if the CPU has them. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    struct Closure<F>(F);

    impl<R, F: FnOnce() -> R> VectorLoop for Closure<F> {
        type Output = R;

        #[inline(always)]
        fn run<C: Cpu>(self) -> R {
            self.0()
        }
    }

    run(Closure(body))
}

/// In place of [`vectorized`], where speed is not worth compiling the code twice.
#[inline(always)]
pub fn portable<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// Keeps the loop that it is in from being vectorized or unrolled, which is most of what a loop costs to compile.
#[inline(always)]
pub fn keep_scalar() {
    std::hint::black_box(());
}

/// Evaluates `$body` with wide instructions if the CPU has them, and otherwise `$other`. Unlike the captures of
/// [`vectorized`]'s closure, the variables that it lists are known not to alias, so its loops need no second form.
#[macro_export]
macro_rules! wide {
    (|$($name:ident: $type:ty),*| $body:expr, else $other:expr) => {{
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,f16c,fma"))]
        fn wide($($name: $type),*) {
            $body
        }
        if $crate::cpu::is_wide() {
            #[allow(unsafe_code, unused_unsafe)]
            // SAFETY: the CPU has the features.
            unsafe {
                wide($($name),*)
            }
        } else {
            $other
        }
    }};
}

/// Replaces each result by `value` of it and of the operands' elements at its index, with wide instructions if the CPU
/// has them. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn set_each<T: Copy, const N: usize>(results: &mut [T], operands: [&[T]; N], value: impl Fn(T, [T; N]) -> T) {
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,f16c,fma"))]
    fn wide<T: Copy, const N: usize>(results: &mut [T], operands: [&[T]; N], value: impl Fn(T, [T; N]) -> T) {
        set_each_with(results, operands, value, || {});
    }
    if !is_wide() {
        return set_each_slowly(results, operands, value);
    }
    #[allow(unused_unsafe)]
    // SAFETY: the CPU has the features.
    unsafe {
        wide(results, operands, value);
    }
}

/// As [`set_each`], by a loop that is quick to compile.
#[inline(always)]
pub fn set_each_slowly<T: Copy, const N: usize>(
    results: &mut [T],
    operands: [&[T]; N],
    value: impl Fn(T, [T; N]) -> T,
) {
    set_each_with(results, operands, value, keep_scalar);
}

#[inline(always)]
fn set_each_with<T: Copy, const N: usize>(
    results: &mut [T],
    operands: [&[T]; N],
    value: impl Fn(T, [T; N]) -> T,
    also: impl Fn(),
) {
    for operand in operands {
        assert!(operand.len() == results.len());
    }
    for (index, result) in results.iter_mut().enumerate() {
        let mut elements = [*result; N];
        for (element, operand) in elements.iter_mut().zip(operands) {
            // SAFETY: the lengths are equal.
            *element = unsafe { *operand.get_unchecked(index) };
        }
        *result = value(*result, elements);
        also();
    }
}

/// While this lives, the thread rounds to nearest and keeps small numbers. A device does not see the program's mode.
pub struct DefaultFloatMode {
    before: u64,
}

impl DefaultFloatMode {
    #[inline]
    pub fn enter() -> Option<Self> {
        let before = arch::float_mode();
        // SAFETY: it was just read, and Rust's own code expects the default.
        (before & arch::FLOAT_OPTIONS != 0).then(|| unsafe {
            arch::set_float_mode(before & !arch::FLOAT_OPTIONS);
            Self { before }
        })
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        // SAFETY: `enter` read it.
        unsafe { arch::set_float_mode(self.before) }
    }
}
