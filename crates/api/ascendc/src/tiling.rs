//! An operator's kernel reads its tiling data, which is an allocation of its own.

use check::FindingKind;
use kernel::{Buffer, Mistake, Outcome};

use crate::call::{Call, Table};
use crate::chip::{GM, S};
use crate::scalar::text;

const SHARE: &str = "declare the struct once, in a header that the host and the kernel share, and read the one that \
                     tiling writes for this key";

pub const TABLE: Table = &[
    ("GET_TILING_DATA", read),
    ("GET_TILING_DATA.differs", |call| {
        let message = format!("the kernel's tiling struct has another layout than the host's: {}", text(call));
        call.step.report(Mistake::new(FindingKind::Tiling, message, SHARE));
        Ok(())
    }),
];

/// Takes the address, a size, where to copy to, and whether that is meant to be all of the data.
fn read(call: &mut Call) -> Outcome {
    let [address, wanted, target, is_whole] = std::array::from_fn(|index| call.number(index) as usize);
    let data = call.step.allocation(address).unwrap_or(address..usize::MAX);
    let (size, end) = (data.len(), address - data.start + wanted);
    // The host's size is rounded up like this.
    if end > size || is_whole != 0 && end.next_multiple_of(8) < size && data.end != usize::MAX {
        let message = format!("the kernel's tiling struct ends at byte {end}, and the host's tiling data has {size}");
        let mistake = Mistake::new(FindingKind::Tiling, message, SHARE);
        // Some operators append data that they read by pointer.
        call.step.report(if end > size { mistake } else { mistake.warning() });
    }
    call.step.on(S);
    let bytes = call.step.read(&Buffer::at(GM, address), 0, wanted.min(data.end - address))?.0;
    // SAFETY: the headers pass a variable of `wanted` bytes, on the stack of the fiber, which is suspended.
    let target = unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(target), wanted) };
    target.fill(0);
    target[..bytes.len()].copy_from_slice(bytes);
    call.results[0] = if address == data.start { size as i64 } else { 0 };
    Ok(())
}
