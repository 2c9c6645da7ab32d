//! The checks of arguments that several of these calls share.

use crate::prelude::*;

const MAX_COUNT: u64 = 0x7_ffff_ffff;

#[inline]
pub(super) fn checked_count(name: &str, count: u64) -> Reply<usize> {
    ensure!(count <= MAX_COUNT, invalid, "{name} is {count}, and may be at most {MAX_COUNT}");
    Ok(count as usize)
}

pub(super) fn check_distinct(send: Addr, receive: Addr) -> Reply {
    ensure!(send != receive || send.is_null(), invalid, "sendBuf and recvBuf are the same, which this call forbids");
    Ok(())
}
