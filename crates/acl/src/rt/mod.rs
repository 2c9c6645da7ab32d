//! The functions of `acl_rt.h`.
