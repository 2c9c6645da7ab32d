//! Queues of data between the threads of one process. A channel is a queue of tensors.

mod broker;
mod channel;
mod dataset;
mod queue;
mod route;
mod shared_buffer;
mod value;
