//! Makes the API table from the declarations, and spells their types as C does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use entry_syntax::{AsC, Direction, Service, Shape};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Fields, Item, Type};

use super::format::{Function, Kind, NamedType, Parameter, Status, Table};
use crate::declarations::{Declarations, Declared, EntryPoint};

/// The library of the entry points that name none.
const CORE: &str = "npushim";

/// Lines are in the order of the headers, so that the two phases of an operator follow each other.
pub fn build(declarations: &Declarations) -> Result<Table> {
    let types = Types::of(declarations);
    let mut table = Table::default();
    for (header, contents) in &declarations.headers {
        for declared in &contents.items {
            match declared {
                Declared::EntryPoint(entry_point) => table.functions.push(function(entry_point, Some(header), &types)?),
                Declared::Type(name, item) => {
                    let name = types.c_name(&name.to_string());
                    table.types.push(NamedType { name, kind: types.kind(item), header: header.clone() });
                }
                Declared::Constant(_) => {}
            }
        }
    }
    for entry_point in &declarations.undeclared {
        table.functions.push(function(entry_point, None, &types)?);
    }
    let mut names = BTreeSet::new();
    for Function { name, .. } in &table.functions {
        ensure!(names.insert(name), "{name} is declared twice");
    }
    Ok(table)
}

fn function(entry_point: &EntryPoint, header: Option<&String>, types: &Types) -> Result<Function> {
    let EntryPoint { arguments, declaration, returned } = entry_point;
    let name = &declaration.signature.ident;
    let describe = || -> Result<Function> {
        let parameters = declaration.c_parameters()?;
        Ok(Function {
            name: name.to_string(),
            library: arguments.library.as_ref().map_or(CORE.to_owned(), ToString::to_string),
            status: if arguments.service == Service::Unsupported { Status::Unsupported } else { Status::Simulated },
            header: header.cloned(),
            symbol: arguments.symbol(name),
            returned: types.spell(returned)?,
            parameters: parameters.iter().map(|declared| parameter(declared, types)).collect::<Result<_>>()?,
        })
    };
    describe().with_context(|| format!("in {name}"))
}

fn parameter(declared: &entry_syntax::Parameter, types: &Types) -> Result<Parameter> {
    let name = declared.name.unraw().to_string();
    let direction = declared.pointer.as_ref().map(|pointer| match pointer.direction {
        Direction::In => "in".to_owned(),
        Direction::Out => "out".to_owned(),
    });
    let count = declared.pointer.as_ref().map(|pointer| match pointer.shape {
        Shape::Value => "1".to_owned(),
        Shape::Text => "NUL".to_owned(),
        Shape::Array => declared.count.to_token_stream().to_string(),
    });
    // Rust reserves `self`.
    let name = if name == "self_" { "self".to_owned() } else { name };
    Ok(Parameter { name, c_type: types.spell(declared.ty)?, direction, count })
}

/// The types that the headers declare, by name.
struct Types<'a> {
    items: BTreeMap<String, &'a Item>,
    /// Those that have no typedef.
    tagged: BTreeSet<String>,
}

impl<'a> Types<'a> {
    fn of(declarations: &'a Declarations) -> Self {
        let mut types = Self { items: BTreeMap::new(), tagged: BTreeSet::new() };
        for contents in declarations.headers.values() {
            for declared in &contents.items {
                if let Declared::Type(name, item) = declared {
                    types.items.insert(name.to_string(), item);
                    if contents.header.uses_tags() && !matches!(**item, Item::Type(_)) {
                        types.tagged.insert(name.to_string());
                    }
                }
            }
        }
        types
    }

    fn kind(&self, item: &Item) -> Kind {
        match item {
            Item::Struct(structure) if matches!(structure.fields, Fields::Unit) => Kind::Opaque,
            Item::Union(_) => Kind::Union,
            Item::Enum(_) => Kind::Enum,
            Item::Type(alias) => match last_name(&alias.ty).as_deref() {
                Some("Option") => Kind::Callback,
                Some(name) => self.items.get(name).map_or(Kind::Number, |item| self.kind(item)),
                None if matches!(*alias.ty, Type::Ptr(_)) => Kind::Handle,
                None if matches!(*alias.ty, Type::Array(_)) => Kind::Struct,
                None => Kind::Callback,
            },
            _ => Kind::Struct,
        }
    }

    fn spell(&self, ty: &Type) -> Result<String> {
        let mut ty = ty.clone();
        AsC.visit_type_mut(&mut ty);
        self.spell_raw(&ty)
    }

    fn spell_raw(&self, ty: &Type) -> Result<String> {
        match ty {
            Type::Tuple(tuple) if tuple.elems.is_empty() => Ok("void".to_owned()),
            Type::Ptr(pointer) => {
                let target = self.spell_raw(&pointer.elem)?;
                Ok(match (target.ends_with('*'), pointer.const_token.is_some()) {
                    (false, false) => format!("{target} *"),
                    (false, true) => format!("const {target} *"),
                    (true, false) => format!("{target}*"),
                    (true, true) => format!("{target}const *"),
                })
            }
            _ => match last_name(ty) {
                Some(name) if name != "Option" => Ok(self.c_name(&name)),
                _ => bail!("give the type `{}` a name, with `pub type`", ty.to_token_stream()),
            },
        }
    }

    fn c_name(&self, name: &str) -> String {
        if self.tagged.contains(name) {
            let kind = self.kind(self.items[name]);
            return format!("{} {name}", if kind == Kind::Opaque { Kind::Struct } else { kind });
        }
        let c_name = match name {
            "c_void" => "void",
            "c_char" => "char",
            "c_uchar" => "unsigned char",
            "c_int" => "int",
            "c_uint" => "unsigned int",
            "c_long" => "long",
            "c_ulong" => "unsigned long",
            "c_longlong" => "long long",
            "c_ulonglong" => "unsigned long long",
            "f32" | "c_float" => "float",
            "f64" | "c_double" => "double",
            "i8" => "int8_t",
            "i16" => "int16_t",
            "i32" => "int32_t",
            "i64" => "int64_t",
            "isize" => "ptrdiff_t",
            "u8" => "uint8_t",
            "u16" => "uint16_t",
            "u32" => "uint32_t",
            "u64" => "uint64_t",
            "usize" => "size_t",
            other => other,
        };
        c_name.to_owned()
    }
}

fn last_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = ty else { return None };
    Some(path.path.segments.last()?.ident.to_string())
}
