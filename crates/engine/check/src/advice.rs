//! The calls that would mend a finding, in the words of the API that the program uses.

use sim::Call;

use crate::torch;

/// Phrases that go into a finding's fix. Each vendor's API supplies its own.
pub struct Advice {
    /// Makes the host wait for a stream.
    pub synchronize: &'static str,
    /// Makes the stream LATER wait for the stream EARLIER.
    pub order: &'static str,
    pub write: &'static str,
    pub copy: &'static str,
    pub free: &'static str,
}

/// For a call that belongs to no API, such as the simulator's own.
const GENERAL: Advice = Advice {
    synchronize: "synchronize the stream",
    order: "between the two, make LATER wait for EARLIER",
    write: "a fill or a copy",
    copy: "a copy call",
    free: "the API's free call",
};

const PYTORCH: Advice = Advice {
    synchronize: "call torch.npu.synchronize(), or synchronize() of the stream or of an event,",
    order: "between the two, call later.wait_stream(earlier), where later is LATER and earlier is EARLIER",
    write: "torch.zeros in place of torch.empty, or Tensor.zero_()",
    copy: "Tensor.cpu()",
    free: "del",
};

/// `fix` with ACL's functions under the names that pyACL has for them.
pub(crate) fn in_pyacl_words(fix: &str) -> String {
    const PARTS: [(&str, &str); 3] = [("aclrt", "acl.rt."), ("aclmdl", "acl.mdl."), ("acldvpp", "acl.media.dvpp_")];
    let translate = |word: &str| {
        let (rest, part) = PARTS.iter().find_map(|(prefix, part)| Some((word.strip_prefix(prefix)?, part)))?;
        let mut name = (*part).to_owned();
        for (index, letter) in rest.char_indices() {
            name.extend((index > 0 && letter.is_ascii_uppercase()).then_some('_'));
            name.push(letter.to_ascii_lowercase());
        }
        Some(name)
    };
    Vec::from_iter(fix.split(' ').map(|word| translate(word).unwrap_or_else(|| word.to_owned()))).join(" ")
}

/// Finds the advice of the API that declares a function, given the function's name.
#[derive(Clone, Copy)]
pub struct Advisor(pub fn(&str) -> Option<&'static Advice>);

impl Advisor {
    pub(crate) fn about(self, call: Call) -> &'static Advice {
        if torch::is_caller(call.site) { &PYTORCH } else { self.0(call.name).unwrap_or(&GENERAL) }
    }
}

impl Default for Advisor {
    fn default() -> Self {
        Self(|_| None)
    }
}
