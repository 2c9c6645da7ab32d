//! A lock that gives up, for reports that must not hang the program.

use std::time::Duration;

use sim::host::fork;

const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Its holder may never release it: a signal handler may have interrupted it, and in a forked child it may not exist.
#[derive(Default)]
pub struct TimedMutex<T> {
    /// Where threads wait. A forked child keeps away from it, since `parking_lot`'s state does not survive `fork`.
    queue: parking_lot::Mutex<()>,
    /// Only ever tried, and so usable in a child.
    value: std::sync::Mutex<T>,
}

impl<T> TimedMutex<T> {
    pub const fn new(value: T) -> Self {
        Self { queue: parking_lot::Mutex::new(()), value: std::sync::Mutex::new(value) }
    }

    /// Runs `body` with the value, or with `None` if the lock cannot be had.
    pub fn with<R>(&self, body: impl FnOnce(Option<&mut T>) -> R) -> R {
        let _turn = if fork::in_child() { None } else { self.queue.try_lock_for(LONGEST_WAIT) };
        let mut value = self.value.try_lock().ok();
        body(value.as_deref_mut())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_take_turns() {
        let count = TimedMutex::new(0);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..1000).for_each(|_| count.with(|count| *count.unwrap() += 1)));
            }
        });
        assert_eq!(count.with(|count| count.copied()), Some(4000));
    }

    #[test]
    fn a_holder_that_cannot_go_on_is_given_up_on() {
        let lock = TimedMutex::new(());
        assert!(lock.with(|outer| outer.is_some() && lock.with(|inner| inner.is_none())));
    }
}
