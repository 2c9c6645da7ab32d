//! Finds the files of a crate that import each other. A name counts for the file that defines it, whatever prelude or
//! re-export it came through.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::modules::{self, Module};

/// For each file, the files that it uses, with the names that it takes from each.
type Uses<'a> = BTreeMap<&'a Path, BTreeMap<&'a Path, BTreeSet<&'a str>>>;

/// One message for each group of files that all reach each other. Paths are shown from `base`.
pub fn faults(root_file: &Path, base: &Path) -> Result<Vec<String>> {
    let modules = modules::load(root_file)?;
    let uses = uses(&modules);
    let reached: BTreeMap<_, _> = uses.keys().map(|&file| (file, reached_from(&uses, file))).collect();
    let mut groups = BTreeSet::new();
    for (file, others) in &reached {
        let leads_back = |other: &&Path| reached.get(other).is_some_and(|found| found.contains(file));
        groups.insert(others.iter().copied().filter(leads_back).collect::<Vec<_>>());
    }

    let directory = root_file.parent().unwrap_or(base);
    let mut faults = Vec::new();
    for group in groups.iter().filter(|group| !group.is_empty()) {
        let mut message = format!("these files in {} import each other:", shown(directory, base));
        for file in group {
            for (used, names) in uses[file].iter().filter(|(used, _)| group.contains(used)) {
                let names = Vec::from_iter(names.iter().copied()).join(", ");
                write!(message, "\n  {} -> {}: {names}", shown(file, directory), shown(used, directory))?;
            }
        }
        faults.push(message);
    }
    Ok(faults)
}

fn shown(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).display().to_string()
}

fn uses(modules: &[Module]) -> Uses<'_> {
    let mut uses = Uses::new();
    for (index, module) in modules.iter().enumerate() {
        for path in &module.mentions {
            let mut resolver = Resolver { modules, open: Vec::new() };
            if let Some(Found::Item { module: owner, name }) = resolver.path(index, path, Wanted::Item)
                && modules[owner].file != module.file
            {
                uses.entry(&module.file).or_default().entry(&modules[owner].file).or_default().insert(name);
            }
        }
    }
    uses
}

/// It has `start` itself only if a circle leads back to it.
fn reached_from<'a>(uses: &Uses<'a>, start: &'a Path) -> BTreeSet<&'a Path> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(file) = pending.pop() {
        let used = uses.get(file).into_iter().flat_map(BTreeMap::keys).copied();
        pending.extend(used.filter(|used| reached.insert(*used)));
    }
    reached
}

#[derive(Clone, Copy)]
enum Found<'a> {
    Module(usize),
    Item { module: usize, name: &'a str },
}

/// A module and a function may have one name. A path's last segment is an item, and the others are modules if they can be.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    ModuleOrItem,
    Item,
}

struct Resolver<'a> {
    modules: &'a [Module],
    /// The look-ups under way. Globs may lead back to one of them.
    open: Vec<(usize, &'a str)>,
}

impl<'a> Resolver<'a> {
    /// Gives nothing for what is outside the crate.
    fn path(&mut self, mut module: usize, path: &'a [String], last: Wanted) -> Option<Found<'a>> {
        for (position, segment) in path.iter().enumerate() {
            let wanted = if position + 1 == path.len() { last } else { Wanted::ModuleOrItem };
            module = match segment.as_str() {
                "crate" => 0,
                "self" => module,
                "super" => self.modules[module].parent?,
                name => match self.name(module, name, wanted)? {
                    Found::Module(child) => child,
                    item => return Some(item),
                },
            };
        }
        Some(Found::Module(module))
    }

    fn name(&mut self, index: usize, name: &'a str, wanted: Wanted) -> Option<Found<'a>> {
        let module = &self.modules[index];
        if let Some(&child) = module.children.get(name).filter(|_| wanted == Wanted::ModuleOrItem) {
            return Some(Found::Module(child));
        }
        if module.definitions.contains(name) {
            return Some(Found::Item { module: index, name });
        }
        if self.open.contains(&(index, name)) {
            return None;
        }
        self.open.push((index, name));
        let found = self.imported(index, name, wanted);
        self.open.pop();
        found
    }

    fn imported(&mut self, index: usize, name: &'a str, wanted: Wanted) -> Option<Found<'a>> {
        let module = &self.modules[index];
        // An import by name hides those of globs, even if it comes from another crate.
        if module.imports.iter().any(|(imported, _)| imported == name) {
            let mut imports = module.imports.iter().filter(|(imported, _)| imported == name);
            return imports.find_map(|(_, path)| self.path(index, path, wanted));
        }
        // A glob does not bring in the start of its own path.
        let mut globs = module.globs.iter().filter(|glob| glob.first().is_some_and(|first| first != name));
        globs.find_map(|glob| match self.path(index, glob, Wanted::ModuleOrItem)? {
            Found::Module(source) => self.name(source, name, wanted),
            Found::Item { .. } => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    /// The lines that show the imports of each circle.
    fn circles(sources: &[(&str, &str)]) -> Vec<String> {
        let root = files::scratch_with(sources);
        let faults = faults(&root.path().join("lib.rs"), root.path()).unwrap();
        faults.iter().flat_map(|fault| fault.lines().skip(1)).map(|line| line.trim().to_owned()).collect()
    }

    /// `a.rs` defines `A` and `helper`, and uses `b.rs`. So any use of it in `b` closes a circle.
    fn with_b(b: &str) -> Vec<String> {
        circles(&[
            ("lib.rs", "mod a; mod b; mod prelude; pub use a::A as Public;"),
            ("prelude.rs", "pub use crate::a::*; pub use crate::b::B;"),
            ("a.rs", "pub struct A(crate::b::B); pub fn helper() {}"),
            ("b.rs", &format!("pub struct B; {b}")),
        ])
    }

    #[test]
    fn every_way_to_name_an_item_closes_a_circle() {
        for b in [
            "use crate::a::A;",
            "use super::a::{self as other}; fn f(_: other::A) {}",
            "fn f() { use crate::a::A as _; }",
            "fn f() { crate::Public::new(); }",
            "use crate::prelude::*; fn f(_: Vec<A>) {}",
            "fn f() { assert!(g(1, crate::a::A::new())); }",
            "macro_rules! m { () => { $crate::a::A }; }",
            "use crate::prelude::*; #[entry(x, unsupported)] fn f(a: A);",
            "mod inner { use super::super::a::A; }",
        ] {
            assert_eq!(with_b(b), ["a.rs -> b.rs: B", "b.rs -> a.rs: A"], "{b}");
        }
    }

    #[test]
    fn what_only_looks_like_a_use_closes_none() {
        for b in [
            "use crate::prelude::*; fn f(_: B) {}",
            "use crate::prelude::*; fn f(helper: u8) -> u8 { helper }",
            "use crate::prelude::*; fn f(b: B) { assert!(b.helper(), S { helper: 1 }); }",
            "use crate::prelude::*; use other_crate::A; fn f(_: A) {}",
            "#[cfg(test)] mod tests { use crate::a::A; }",
        ] {
            assert_eq!(with_b(b), [""; 0], "{b}");
        }
    }

    #[test]
    fn a_parent_is_in_a_circle_only_if_it_uses_its_child() {
        let with_parent =
            |parent| circles(&[("lib.rs", "mod p;"), ("p/mod.rs", parent), ("p/c.rs", "pub struct C(super::P);")]);
        assert_eq!(with_parent("mod c; pub use c::C; pub struct P;"), [""; 0]);
        assert_eq!(
            with_parent("mod c; pub use c::C; pub struct P(C);"),
            ["p/c.rs -> p/mod.rs: P", "p/mod.rs -> p/c.rs: C"]
        );
    }

    #[test]
    fn a_long_circle_is_shown_without_its_bystanders() {
        let found = circles(&[
            ("lib.rs", "mod a; mod b; mod c; mod leaf; use a::A;"),
            ("a.rs", "pub struct A(crate::b::B, crate::leaf::Leaf);"),
            ("b.rs", "pub struct B(crate::c::C);"),
            ("c.rs", "pub struct C(Box<crate::a::A>);"),
            ("leaf.rs", "pub struct Leaf;"),
        ]);
        assert_eq!(found, ["a.rs -> b.rs: B", "b.rs -> c.rs: C", "c.rs -> a.rs: A"]);
    }
}
