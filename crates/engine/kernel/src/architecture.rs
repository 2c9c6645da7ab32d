//! What a vendor's cores consist of, and how a launch's cores and their memory are named. Plain values.

use std::ops::Range;

/// The most pipes that a core has.
pub(crate) const PIPES: usize = 8;

/// Stands for the communication server among the numbers of cores.
pub(crate) const SERVER: u32 = u32::MAX;

/// A unit of a core that does its own instructions in order, and waits for another only when it is told to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pipe(pub u8);

impl Pipe {
    /// Runs the kernel's own code, and hands instructions to the others.
    pub const SCALAR: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

pub struct LocalMemory {
    pub name: &'static str,
    pub size: usize,
}

pub struct Architecture {
    /// By [`Pipe`].
    pub pipes: &'static [&'static str],
    /// By [`Space::Local`].
    pub memories: &'static [LocalMemory],
    /// How a kernel makes the second pipe wait for the first.
    pub order_pipes: fn(Pipe, Pipe) -> String,
    /// How it orders two cores.
    pub order_cores: &'static str,
    /// How it orders a core and the communication server.
    pub order_server: &'static str,
    /// Part of the path of the language's headers, whose frames a report leaves out.
    pub headers: &'static str,
}

/// The cores of a launch.
pub struct Grid {
    pub blocks: u32,
    /// What reports call each core of a block.
    pub members: &'static [&'static str],
    /// How many blocks the chip runs at once. The others start as those end.
    pub resident: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CoreId {
    pub block: u32,
    /// An index into [`Grid::members`].
    pub member: u32,
}

impl Grid {
    /// A core's place among all of the launch.
    pub(crate) fn number(&self, core: CoreId) -> u32 {
        core.block * self.members.len() as u32 + core.member
    }

    pub(crate) fn describe(&self, number: u32) -> String {
        match self.members {
            _ if number == SERVER => "the communication server".to_owned(),
            [_] => format!("block {number}"),
            members => {
                format!("{} of block {}", members[number as usize % members.len()], number as usize / members.len())
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    Global,
    Local(u8),
}

/// An address that an instruction is given, and what it was derived from.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub space: Space,
    pub address: usize,
    /// In local memory, what an access must stay inside. In global memory, the start is an address in the allocation
    /// that is meant.
    pub bounds: Range<usize>,
    /// The kernel chose the bounds itself, and nothing reserved them, so it may know that what follows is free.
    pub is_hand_placed: bool,
}

impl Buffer {
    /// An address that may be used to reach any part of its allocation or local memory.
    pub fn at(space: Space, address: usize) -> Self {
        Self {
            space,
            address,
            is_hand_placed: false,
            bounds: if space == Space::Global { address } else { 0 }..usize::MAX,
        }
    }
}
