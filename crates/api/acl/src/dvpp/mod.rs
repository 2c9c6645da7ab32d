//! DVPP, the card's image unit: its first API, `acl_dvpp.h`.
//!
//! From the top down:
//!
//! - `functions` has the entry points, with the checks that the vendor makes on the host.
//! - `transform` and `coding` plan the steps of a `task`, with the checks that the vendor makes on the device.
//! - `picture` is a picture in device memory, `objects` has what handles stand for, and `limits` the products' rules.
//! - `pixels` does the work, on the host's memory.

mod coding;
mod functions;
mod limits;
mod objects;
mod picture;
mod pixels;
mod task;
mod transform;
