//! Refusing an argument, with the reason.

/// A reason with no code of its own. An error type that converts from it gets the short form of [`ensure`](crate::ensure).
pub struct Invalid(pub String);

/// Returns an error unless the condition holds. The message is formatted only then.
///
/// - `ensure!(size > 0, "size is {size}")` converts an [`Invalid`] into the function's error.
/// - `ensure!(size > 0, refusal, "size is {size}")` gives the message to `refusal`, which makes the error.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $message:literal $($arguments:tt)*) => {
        $crate::ensure!($condition, |message| $crate::Invalid(message).into(), $message $($arguments)*)
    };
    ($condition:expr, $refusal:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            let refusal = $refusal;
            return Err(refusal(format!($($message)+)));
        }
    }};
}
