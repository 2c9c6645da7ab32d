//! What an `HcclRootInfo` holds, and its bytes.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use collective::ProcessId;
use network::Secret;

use crate::prelude::*;

const STAMP: [u8; 8] = *b"npushim1";
/// The stamp, the key, the creator, and the listener's address, port and secret.
const USED: usize = 8 + 8 + 8 + 16 + 2 + 32;

#[derive(Clone, Copy)]
pub struct RootKey {
    pub key: u64,
    pub creator: ProcessId,
    /// Where the creator listens, if its network is on.
    pub listener: Option<(SocketAddr, Secret)>,
}

impl RootKey {
    pub fn to_info(self) -> HcclRootInfo {
        let mut bytes = [STAMP, self.key.to_le_bytes(), self.creator.0.to_le_bytes()].concat();
        if let Some((address, secret)) = self.listener {
            let ip = match address.ip() {
                IpAddr::V4(ip) => ip.to_ipv6_mapped(),
                IpAddr::V6(ip) => ip,
            };
            bytes.extend([&ip.octets()[..], &address.port().to_le_bytes(), &secret.0].concat());
        }
        let mut internal = [0; HCCL_ROOT_INFO_BYTES as usize];
        internal.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte as c_char);
        HcclRootInfo { internal }
    }

    pub fn read(info: In<HcclRootInfo>) -> Reply<Self> {
        // SAFETY: an `HcclRootInfo` is longer than that.
        let bytes = unsafe { info.cast::<[u8; USED]>() }.read()?;
        Self::parse(&bytes)
            .ok_or_else(|| invalid("rootInfo did not come from HcclGetRootInfo; send all its bytes to each rank"))
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (key, rest) = bytes.strip_prefix(&STAMP)?.split_first_chunk()?;
        let (creator, rest) = rest.split_first_chunk()?;
        let (ip, rest) = rest.split_first_chunk::<16>()?;
        let (port, secret) = rest.split_first_chunk()?;
        let address = SocketAddr::new(Ipv6Addr::from(*ip).to_canonical(), u16::from_le_bytes(*port));
        let listener = (address.port() != 0).then_some((address, Secret(*secret.first_chunk()?)));
        Some(Self { key: u64::from_le_bytes(*key), creator: ProcessId(u64::from_le_bytes(*creator)), listener })
    }
}
