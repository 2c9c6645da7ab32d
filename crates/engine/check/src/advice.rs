//! The calls that would mend a finding, in the words of the API that the program uses.

pub struct Words {
    /// Makes the host wait for a stream.
    pub synchronize: &'static str,
    /// Makes the stream LATER wait for the stream EARLIER.
    pub order: &'static str,
    pub write: &'static str,
    pub copy: &'static str,
    pub free: &'static str,
}

const ASCEND: Words = Words {
    synchronize: "call aclrtSynchronizeStream or aclrtSynchronizeEvent",
    order: "between the two, call aclrtRecordEvent on EARLIER and aclrtStreamWaitEvent on LATER",
    write: "aclrtMemset or aclrtMemcpy",
    copy: "aclrtMemcpy",
    free: "aclrtFree or aclrtFreeHost",
};

const HOUMO: Words = Words {
    synchronize: "call Module::Sync or Stream::Sync",
    order: "between the two, call Stream::Sync on EARLIER, or do the work of LATER there too",
    write: "Buffer::CopyFromHost",
    copy: "Buffer::CopyToHost",
    free: "the destructor of its owner",
};

pub fn words(call: &str) -> &'static Words {
    if call.starts_with("tcim") { &HOUMO } else { &ASCEND }
}
