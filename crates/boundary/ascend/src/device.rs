//! Device ids. Programs pass user ids, which are positions in `ASCEND_RT_VISIBLE_DEVICES`.

use ffi::{Rejection, Reply};
use once_cell::race::OnceBox;
use sim::DeviceId;
use sim::memory::Place;

use crate::abi::*;
use crate::hardware::hardware;

const VARIABLE: &str = machine::Ascend::VISIBLE_DEVICES;

/// A device that the program may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    pub user: u32,
    /// The simulator's id. There is no container, so it is the logical id and the physical id too.
    pub id: DeviceId,
}

impl Device {
    pub fn from_user(user: impl Into<i64>) -> Reply<Self> {
        let user = user.into();
        let visible = visible_devices()?;
        let found = usize::try_from(user).ok().and_then(|position| visible.get(position));
        found.map(|&id| Self { user: user as u32, id }).ok_or_else(|| no_such_device(user, visible))
    }

    pub fn from_id(id: impl Into<i64>) -> Reply<Self> {
        let id = id.into();
        let visible = visible_devices()?;
        let position = visible.iter().position(|&other| i64::from(other) == id);
        position.map(|user| Self { user: user as u32, id: id as DeviceId }).ok_or_else(|| {
            Rejection::new(
                ACL_ERROR_RT_INVALID_DEVICEID,
                format!("card {id} is not among the visible ones, {visible:?}"),
            )
        })
    }

    pub fn place(self) -> Place {
        Place::Device(self.id)
    }
}

fn no_such_device(user: i64, visible: &[DeviceId]) -> Rejection {
    let count = visible.len();
    let message = match std::env::var_os(VARIABLE) {
        Some(list) => format!(
            "there is no device {user}: {VARIABLE}={list:?} leaves {count} visible, and ids are positions in that list, from 0"
        ),
        None => format!("there is no device {user}: the machine has {count}, numbered from 0"),
    };
    Rejection::new(ACL_ERROR_RT_INVALID_DEVICEID, message)
}

/// The visible devices, in the order of their user ids. The variable is read once.
pub fn visible_devices() -> Reply<&'static [DeviceId]> {
    static VISIBLE: OnceBox<Vec<DeviceId>> = OnceBox::new();
    let hardware = hardware()?;
    Ok(VISIBLE.get_or_init(|| Box::new(hardware.visible_devices())))
}
