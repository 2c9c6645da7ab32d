//! What a finding tells a program that uses TCIM to call.

use ffi::Advice;

pub const ADVICE: Advice = Advice {
    synchronize: "call Module::Sync or Stream::Sync",
    order: "between the two, call Stream::Sync on EARLIER, or do the work of LATER there too",
    write: "Buffer::CopyFromHost",
    copy: "Buffer::CopyToHost",
    free: "the destructor of its owner",
};
