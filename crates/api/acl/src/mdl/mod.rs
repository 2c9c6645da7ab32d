//! Offline models: the functions of `acl_mdl.h`.

mod unsupported;
