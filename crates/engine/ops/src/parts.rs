//! Jobs that use a few parts of a large tensor, and learn which from other tensors when they run.

use std::ops::Range;

use crate::job::PartFinder;
use crate::scratch::{self, catch_exhaustion};
use crate::{Job, Result, Tensor};

impl Job {
    /// Says that no step uses more of `tensor` than `find` visits. It is still declared as read or written.
    pub(crate) fn using_parts(mut self, tensor: &Tensor, find: PartFinder) -> Self {
        self.parts.push((tensor.clone(), find));
        self
    }

    pub fn uses_parts_of(&self, tensor: &Tensor) -> bool {
        self.parts.iter().any(|(whole, _)| std::ptr::eq(whole.storage(), tensor.storage()))
    }

    /// Visits the bytes of the parts, as offsets in the tensor's span. Not for placeholders.
    pub fn for_each_part(&self, tensor: &Tensor, visit: &mut dyn FnMut(Range<usize>)) -> Result {
        let mut runs = Vec::new();
        for (_, find) in self.parts.iter().filter(|(whole, _)| std::ptr::eq(whole.storage(), tensor.storage())) {
            let mut add = |part: Tensor| {
                part.layout().for_each_stripe(&mut |stripe| {
                    scratch::reserve(&mut runs, stripe.count);
                    runs.extend(
                        (0..stripe.count)
                            .map(|row| stripe.start + row * stripe.pitch)
                            .map(|at| [at, at + stripe.width]),
                    );
                });
            };
            catch_exhaustion(|| find(&mut add))?;
        }
        runs.sort_unstable();
        runs.dedup_by(|next, last| {
            let is_joined = next[0] <= last[1];
            if is_joined {
                last[1] = last[1].max(next[1]);
            }
            is_joined
        });
        let size = tensor.dtype().size();
        runs.into_iter().for_each(|[start, end]| visit(start * size..end * size));
        Ok(())
    }
}
