//! Sets of attributes. They keep the kinds that a simulated operator reads; other setters only check their arguments.

use std::collections::BTreeMap;
use std::ffi::c_int;

use crate::prelude::*;

#[derive(Clone, Default)]
pub struct Attributes(BTreeMap<String, i64>);

impl Attributes {
    /// An integer, or the number of a type.
    pub fn integer(&self, name: &str) -> Option<i64> {
        self.0.get(name).copied()
    }
}

static ATTRIBUTES: Objects<Attributes, aclopAttr> =
    Objects::new("attr", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclopDestroyAttr").called("attribute set");

/// Null stands for none.
pub(super) fn of(attr: *const aclopAttr) -> Reply<Attributes> {
    if attr.is_null() { Ok(Attributes::default()) } else { ATTRIBUTES.get(attr) }
}

fn set_integer(attr: *mut aclopAttr, name: Text, value: i64) -> Reply {
    ATTRIBUTES.with(attr, |attributes| name.lossy().map(|name| _ = attributes.0.insert(name, value)))?
}

fn set<T>(attr: *mut aclopAttr, name: Text, _value: T) -> Reply {
    ATTRIBUTES.get(attr)?;
    name.bytes().map(drop)
}

/// Makes an empty set of attributes.
#[entry(ascendcl)]
pub fn aclopCreateAttr() -> *mut aclopAttr {
    ATTRIBUTES.insert(Attributes::default())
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
    set_integer(attr, attrName, attrValue)
}

/// Sets a number.
#[entry(ascendcl)]
pub fn aclopSetAttrFloat(attr: *mut aclopAttr, attrName: Text, attrValue: f32) -> Reply {
    set(attr, attrName, attrValue)
}

/// Sets an element type.
#[entry(ascendcl)]
pub fn aclopSetAttrDataType(attr: *mut aclopAttr, attrName: Text, attrValue: aclDataType) -> Reply {
    set_integer(attr, attrName, attrValue.0.into())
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
