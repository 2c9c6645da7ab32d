//! The entry points for MC2 kernels: the vendor's on the host, and our own behind `AscendC::Hccl`.

mod client;
mod host;
