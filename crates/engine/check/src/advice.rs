//! The calls that would mend a finding, in the words of the API that the program uses.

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

/// Finds the advice of the API that declares a function, given the function's name.
#[derive(Clone, Copy)]
pub struct Advisor(pub fn(&str) -> Option<&'static Advice>);

impl Advisor {
    pub(crate) fn about(self, function: &str) -> &'static Advice {
        self.0(function).unwrap_or(&GENERAL)
    }
}

impl Default for Advisor {
    fn default() -> Self {
        Self(|_| None)
    }
}
