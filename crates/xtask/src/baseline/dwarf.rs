//! Reads types, layouts and signatures out of debug information.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use gimli::{AttributeValue, DwAt, DwTag, Dwarf, EndianSlice, NativeEndian, constants as dw};
use object::{Object, ObjectSection};

use super::Facts;

/// Marks a variable that points to the function that the rest of its name gives.
pub const FUNCTION_PREFIX: &str = "pointer_to_";

/// A type, variable, function or scope in the debug information.
struct Entry {
    tag: DwTag,
    name: Option<String>,
    /// With the namespaces and classes around it.
    full_name: String,
    of_type: Option<usize>,
    numbers: BTreeMap<DwAt, i128>,
    is_wanted: bool,
    children: Vec<usize>,
}

/// By their offsets.
struct Entries(BTreeMap<usize, Entry>);

/// The public declarations of the files that `is_wanted` picks, from a shared object of one source.
pub fn facts(object: &[u8], is_wanted: impl Fn(&Path) -> bool) -> Result<Facts> {
    let entries = Entries::load(object, is_wanted)?;
    let unit = entries.0.values().next().context("the unit is empty")?;
    let mut facts = Facts::new();
    entries.describe_children(unit, &mut facts);
    Ok(facts)
}

impl Entries {
    fn load(object: &[u8], is_wanted: impl Fn(&Path) -> bool) -> Result<Self> {
        let file = object::File::parse(object)?;
        let dwarf = Dwarf::load(|id| {
            let data = file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
            data.map(|data| EndianSlice::new(data, NativeEndian::default()))
        })?;
        let unit = dwarf.unit(dwarf.units().next()?.context("the compiler wrote no debug information")?)?;
        let text = |value| Some(dwarf.attr_string(&unit, value).ok()?.to_string_lossy().into_owned());
        let sources = unit.line_program.as_ref().context("the compiler named no files")?.header();
        let source = |index| {
            let file = sources.file(index)?;
            Some(Path::new(&text(file.directory(sources)?)?).join(text(file.path_name())?))
        };

        let mut entries = BTreeMap::<usize, Entry>::new();
        let mut parents = Vec::new();
        let mut cursor = unit.entries();
        while let Some(found) = cursor.next_dfs()? {
            parents.truncate(found.depth() as usize);
            let name = found.attr_value(dw::DW_AT_name).and_then(text);
            let mut full_name = name.clone().unwrap_or_default();
            if let Some(parent) = parents.last().and_then(|parent| entries.get_mut(parent)) {
                parent.children.push(found.offset().0);
                if parent.tag != dw::DW_TAG_compile_unit && parent.name.is_some() {
                    full_name = format!("{}::{full_name}", parent.full_name);
                }
            }
            let number = |attribute: &gimli::Attribute<_>| match attribute.raw_value() {
                AttributeValue::Sdata(value) => Some((attribute.name(), value.into())),
                AttributeValue::Flag(value) => Some((attribute.name(), value.into())),
                other => Some((attribute.name(), other.udata_value()?.into())),
            };
            let numbers: BTreeMap<_, i128> = found.attrs().iter().filter_map(number).collect();
            let file = numbers.get(&dw::DW_AT_decl_file).and_then(|&index| source(index as u64));
            let of_type = match found.attr_value(dw::DW_AT_type) {
                Some(AttributeValue::UnitRef(offset)) => Some(offset.0),
                _ => None,
            };
            let is_wanted = file.is_some_and(|file| is_wanted(&file));
            let entry = Entry { tag: found.tag(), name, full_name, of_type, numbers, is_wanted, children: Vec::new() };
            entries.insert(found.offset().0, entry);
            parents.push(found.offset().0);
        }
        Ok(Self(entries))
    }

    fn children<'a>(&'a self, parent: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        let usual = if parent.tag == dw::DW_TAG_class_type { dw::DW_ACCESS_private } else { dw::DW_ACCESS_public };
        let is_public = move |child: &&Entry| {
            child.number(dw::DW_AT_accessibility).unwrap_or(usual.0.into()) == dw::DW_ACCESS_public.0.into()
        };
        parent.children.iter().map(|offset| &self.0[offset]).filter(is_public)
    }

    fn describe_children(&self, parent: &Entry, facts: &mut Facts) {
        for entry in self.children(parent).filter(|entry| entry.number(dw::DW_AT_artificial).is_none()) {
            let name = &entry.full_name;
            match entry.tag {
                dw::DW_TAG_namespace => self.describe_children(entry, facts),
                dw::DW_TAG_variable if name.starts_with(FUNCTION_PREFIX) => {
                    let function = self.target(entry).and_then(|pointer| self.target(pointer));
                    facts.insert(format!(
                        "function {}{}",
                        &name[FUNCTION_PREFIX.len()..],
                        self.signature(function.unwrap_or(entry))
                    ));
                }
                _ if !entry.is_wanted => {}
                dw::DW_TAG_enumeration_type => {
                    let value = |child: &Entry| child.number(dw::DW_AT_const_value).unwrap_or_default();
                    facts.extend(
                        self.children(entry).map(|child| format!("enum {} = {}", child.full_name, value(child))),
                    );
                }
                _ if entry.name.is_none() => {}
                dw::DW_TAG_structure_type | dw::DW_TAG_union_type if self.is_plain(entry) => {
                    facts.insert(format!("struct {name} {}", self.layout(entry)));
                }
                // Classes promise only that source keeps compiling.
                dw::DW_TAG_structure_type | dw::DW_TAG_class_type => self.describe_children(entry, facts),
                dw::DW_TAG_subprogram => {
                    facts.insert(format!("function {name}{}", self.signature(entry)));
                }
                dw::DW_TAG_typedef => {
                    facts.insert(format!("typedef {name} = {}", self.spell(self.target(entry))));
                }
                dw::DW_TAG_variable | dw::DW_TAG_member => {
                    let value = entry.number(dw::DW_AT_const_value).map(|value| format!(" = {value}"));
                    facts.insert(format!(
                        "value {name}: {}{}",
                        self.spell(self.target(entry)),
                        value.unwrap_or_default()
                    ));
                }
                _ => {}
            }
        }
    }

    fn is_plain(&self, record: &Entry) -> bool {
        self.children(record).all(|child| child.tag != dw::DW_TAG_subprogram)
    }

    fn target(&self, entry: &Entry) -> Option<&Entry> {
        self.0.get(&entry.of_type?)
    }

    fn layout(&self, record: &Entry) -> String {
        let field = |field: &Entry| {
            let offset = field.number(dw::DW_AT_data_member_location).unwrap_or_default();
            format!(" {} at {offset}: {};", field.name.as_deref().unwrap_or("_"), self.spell(self.target(field)))
        };
        let fields: String = self.children(record).filter(|child| child.tag == dw::DW_TAG_member).map(field).collect();
        format!("of {} bytes {{{fields} }}", record.number(dw::DW_AT_byte_size).unwrap_or_default())
    }

    fn signature(&self, function: &Entry) -> String {
        let parameter = |child: &Entry| match child.tag {
            dw::DW_TAG_formal_parameter => Some(self.spell(self.target(child))),
            dw::DW_TAG_unspecified_parameters => Some("...".to_owned()),
            _ => None,
        };
        let parameters: Vec<_> = self.children(function).filter_map(parameter).collect();
        format!("({}) -> {}", parameters.join(", "), self.spell(self.target(function)))
    }

    fn spell(&self, entry: Option<&Entry>) -> String {
        let Some(entry) = entry else { return "void".to_owned() };
        let inner = || self.spell(self.target(entry));
        match entry.tag {
            _ if entry.name.is_some() => entry.full_name.clone(),
            dw::DW_TAG_pointer_type => inner() + "*",
            dw::DW_TAG_reference_type => inner() + "&",
            dw::DW_TAG_rvalue_reference_type => inner() + "&&",
            dw::DW_TAG_const_type => inner() + " const",
            dw::DW_TAG_subroutine_type => format!("({})", self.signature(entry)),
            dw::DW_TAG_structure_type | dw::DW_TAG_union_type => self.layout(entry),
            dw::DW_TAG_array_type => self.children(entry).fold(inner(), |text, range| {
                format!("{text}[{}]", range.number(dw::DW_AT_upper_bound).map_or(0, |last| last + 1))
            }),
            _ => inner(),
        }
    }
}

impl Entry {
    fn number(&self, attribute: DwAt) -> Option<i128> {
        self.numbers.get(&attribute).copied()
    }
}
