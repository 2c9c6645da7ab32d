//! The stream task of one call, which has a step for each picture that it makes.

use ascend::failure::TaskError;
use ffi::Code;
use sim::memory::{Access, Memory, Region};
use sim::stream::{ExecutionError, Op, Rows, Work};

use super::limits::{Limits, card_rule, limits};
use super::objects::{CHANNELS, ChannelSettings, Described, Description, Shared};
use crate::prelude::*;

pub type Outcome = Result<(), ExecutionError>;

pub struct Step {
    pub uses: Vec<Rows>,
    pub run: Box<dyn Fn(&Memory) -> Outcome + Send + Sync>,
}

/// The failure of a step.
pub fn failed(reason: String) -> ExecutionError {
    TaskError::new(ACL_ERROR_RT_AICPU_EXCEPTION, reason).into()
}

pub fn refused(refusal: Rejection) -> ExecutionError {
    TaskError::new(<Api as ffi::Api>::number(refusal.code()), refusal.message()).into()
}

pub struct Task {
    pub limits: &'static Limits,
    pub channel: ChannelSettings,
    /// Whether the channel can serve the call.
    admission: Reply,
    /// The device's copies of the descriptions.
    descriptions: Vec<Region>,
    /// Each with the description that gets its code.
    steps: Vec<(Reply<Step>, Option<Shared>)>,
}

impl Task {
    pub fn new(channel: *const acldvppChannelDesc, unit: acldvppChannelMode) -> Reply<Self> {
        let open = CHANNELS.with(channel, |it| it.open.as_ref().map(|(settings, copy)| (*settings, copy.region)))?;
        let (channel, copy) = open.ok_or_else(|| invalid("channelDesc has no channel; call acldvppCreateChannel"))?;
        let limits = limits()?;
        let admission = card_rule(!limits.heeds_mode || channel.mode & unit.0 as u32 != 0, || {
            format!("the channel's mode is {}, which lacks {unit:?}", channel.mode)
        });
        Ok(Self { limits, channel, admission, descriptions: vec![copy], steps: Vec::new() })
    }

    /// What a description says now. The program must keep it until the task is done.
    pub fn take(&mut self, picture: &Described) -> Description {
        if self.descriptions.last() != Some(&picture.region()) {
            self.descriptions.push(picture.region());
        }
        picture.now()
    }

    /// A step that only the device would refuse fails when it runs. Any other refusal is the call's.
    pub fn add(&mut self, step: Reply<Step>, output: Option<&Described>) -> Reply {
        let step = match step {
            Err(refusal) if refusal.code() != Code::Vendor(ACL_ERROR_RT_AICPU_EXCEPTION) => return Err(refusal),
            step => self.admission.clone().and(step),
        };
        self.steps.push((step, output.map(|output| output.description.clone())));
        Ok(())
    }

    pub fn queue(self, stream: aclrtStream) -> Reply {
        runtime()?.stream(stream)?.submit(Op::Work(Arc::new(self)))
    }
}

impl Work for Task {
    fn run(&self, memory: &Memory) -> Outcome {
        let mut outcome = Ok(());
        for (step, output) in &self.steps {
            let result = step.as_ref().map_err(|refusal| refused(refusal.clone())).and_then(|step| (step.run)(memory));
            if let Some(output) = output {
                output.lock().code = if result.is_ok() { 0 } else { ACL_ERROR_RT_AICPU_EXCEPTION as u32 };
            }
            outcome = outcome.and(result);
        }
        outcome
    }

    fn accesses(&self) -> Vec<Access> {
        let mut accesses = Vec::new();
        self.for_each_rows(&mut |Rows { access, len, pitch }| {
            if len == pitch {
                return accesses.push(access);
            }
            let rows = (0..).map_while(|row| access.region().part(row * pitch, len));
            accesses.extend(rows.map(if access.writes() { Access::Write } else { Access::Read }));
        });
        accesses
    }

    fn for_each_rows(&self, visit: &mut dyn FnMut(Rows)) {
        self.steps.iter().flat_map(|(step, _)| step).flat_map(|step| &step.uses).for_each(|rows| visit(*rows));
        self.descriptions.iter().for_each(|copy| visit(Access::Read(*copy).into()));
    }
}
