//! What a finding tells a program that uses ACL to call.

use ffi::Advice;

pub const ADVICE: Advice = Advice {
    synchronize: "call aclrtSynchronizeStream or aclrtSynchronizeEvent",
    order: "between the two, call aclrtRecordEvent on EARLIER and aclrtStreamWaitEvent on LATER",
    write: "aclrtMemset or aclrtMemcpy",
    copy: "aclrtMemcpy",
    free: "aclrtFree or aclrtFreeHost",
};
