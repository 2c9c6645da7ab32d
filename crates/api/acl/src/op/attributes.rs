//! Sets of attributes. Nothing reads them back, so a setter checks its arguments and keeps nothing.

use std::ffi::c_int;

use crate::prelude::*;

static ATTRIBUTES: Objects<(), aclopAttr> =
    Objects::new("attr", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclopDestroyAttr").called("attribute set");

fn set<T>(attr: *mut aclopAttr, name: Text, _value: T) -> Reply {
    ATTRIBUTES.get(attr)?;
    name.bytes().map(drop)
}

/// Makes an empty set of attributes.
#[entry(ascendcl)]
pub fn aclopCreateAttr() -> *mut aclopAttr {
    ATTRIBUTES.insert(())
}

/// Destroys the set, which may be NULL.
#[entry(ascendcl)]
pub fn aclopDestroyAttr(attr: *const aclopAttr) {
    _ = ATTRIBUTES.remove(attr);
}

/// Sets a boolean.
#[entry(ascendcl)]
pub fn aclopSetAttrBool(attr: *mut aclopAttr, attrName: Text, attrValue: u8) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets an integer.
#[entry(ascendcl)]
pub fn aclopSetAttrInt(attr: *mut aclopAttr, attrName: Text, attrValue: i64) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets a number.
#[entry(ascendcl)]
pub fn aclopSetAttrFloat(attr: *mut aclopAttr, attrName: Text, attrValue: f32) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets an element type.
#[entry(ascendcl)]
pub fn aclopSetAttrDataType(attr: *mut aclopAttr, attrName: Text, attrValue: aclDataType) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets a string.
#[entry(ascendcl)]
pub fn aclopSetAttrString(attr: *mut aclopAttr, attrName: Text, attrValue: Text) -> Reply {
    set(attr, attrName, attrValue.bytes()?)
}

/// Sets a list of booleans.
#[entry(ascendcl)]
pub fn aclopSetAttrListBool(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: InArray<u8>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of integers.
#[entry(ascendcl)]
pub fn aclopSetAttrListInt(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: InArray<i64>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of numbers.
#[entry(ascendcl)]
pub fn aclopSetAttrListFloat(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: InArray<f32>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of element types.
#[entry(ascendcl)]
pub fn aclopSetAttrListDataType(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: InArray<aclDataType>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of strings.
#[entry(ascendcl)]
pub fn aclopSetAttrListString(
    attr: *mut aclopAttr,
    attrName: Text,
    numValues: c_int,
    #[count(numValues)] values: MutInArray<*const c_char>,
) -> Reply {
    set(attr, attrName, values.to_vec()?)
}

/// Sets a list of lists of integers.
#[entry(ascendcl)]
pub fn aclopSetAttrListListInt(
    attr: *mut aclopAttr,
    attrName: Text,
    numLists: c_int,
    #[count(numLists)] numValues: InArray<c_int>,
    #[count(numLists)] values: InArray<*const i64>,
) -> Reply {
    set(attr, attrName, (numValues.to_vec()?, values.to_vec()?))
}
