//! How a call is refused: a cause that becomes the API's code, and a reason for the user.

use check::Finding;

/// The outcome of a call.
pub type Reply<T = ()> = Result<T, Rejection>;

/// Why a call was refused. Each API has its own number for the causes that all share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    /// A pointer is null.
    Null,
    /// An array's length is beyond what memory could hold.
    TooLong,
    /// An option or the machine file is wrong.
    Setup,
    /// The simulator lacks the function, or the vendor's library does.
    Unsupported,
    /// The vendor's library cannot be loaded.
    NoVendor,
    /// The process was forked after the simulator had started.
    Forked,
    /// We panicked.
    Internal,
    /// The vendor's own code.
    Vendor(i32),
}

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    message: String,
    quiet: bool,
    finding: Option<Finding>,
}

/// A refused call. Boxed, so that a successful [`Reply`] stays in registers.
#[derive(Clone, Debug)]
pub struct Rejection(Box<Details>);

impl Rejection {
    #[cold]
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self::because(Code::Vendor(code), message)
    }

    #[cold]
    pub fn because(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details { code, message: message.into(), quiet: false, finding: None }))
    }

    /// For `ensure!`: makes rejections with the vendor's `code`.
    pub fn with_code(code: i32) -> impl FnOnce(String) -> Self {
        move |message| Self::new(code, message)
    }

    pub fn null(name: &str) -> Self {
        Self::because(Code::Null, format!("{name} is null"))
    }

    pub fn not_simulated() -> Self {
        Self::because(
            Code::Unsupported,
            "npushim does not simulate this function; `npushim coverage` lists those it does",
        )
    }

    /// Marks an answer that is part of normal polling, which stays off stderr.
    #[must_use]
    pub fn quiet(mut self) -> Self {
        self.0.quiet = true;
        self
    }

    /// Adds the mistake behind this, which is reported if the program gets this answer.
    #[must_use]
    pub fn with_finding(mut self, finding: Finding) -> Self {
        self.0.finding = Some(finding);
        self
    }

    pub fn finding(&self) -> Option<&Finding> {
        self.0.finding.as_ref()
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn is_quiet(&self) -> bool {
        self.0.quiet
    }
}
