//! The profiler. Nothing is measured, but the marks and ranges that a program makes go into a timeline.

mod components;
mod mstx;
mod session;
mod stamps;
mod tensors;
mod timeline;
mod unsupported;
