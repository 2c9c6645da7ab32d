//! Writes the calls of tests/robustness/hostile: for each function of the API table, a C function that calls it with
//! hostile arguments, and the list `functions` of those. `arguments.rules` there says where arguments come from.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use regex_lite::Regex;

use crate::api_table::{Function, Kind, Parameter, Status, Table};
use crate::files;

/// Only our own facades call the entry points of this library.
const INTERNAL: &str = "internal";

pub fn write(rules: &Path, tables: &[PathBuf], out: &Path) -> Result<()> {
    let mut all = Table::default();
    for path in tables {
        let table = Table::read(path)?;
        all.types.extend(table.types);
        all.functions.extend(table.functions);
    }
    Ok(fs::write(out, source(&files::read_text(rules)?, &all)?)?)
}

fn source(rules: &str, table: &Table) -> Result<String> {
    let mut writer = CallWriter {
        rules: parse_rules(rules)?,
        kinds: table.types.iter().map(|named| (bare(&named.name), named.kind)).collect(),
    };
    let functions: Vec<_> = table.functions.iter().filter(|function| function.library != INTERNAL).collect();

    let mut text = "#include \"hostile.h\"\n".to_owned();
    for header in functions.iter().filter_map(|function| function.header.as_ref()).collect::<BTreeSet<_>>() {
        writeln!(text, "#include \"{header}\"")?;
    }
    for function in &functions {
        writer.write_call(function, &mut text)?;
    }
    text += "const function functions[] = {\n";
    for Function { name, status, .. } in functions {
        writeln!(text, "    {{\"{name}\", call_{name}, {}}},", *status == Status::Simulated)?;
    }
    text += "};\nconst size_t function_count = COUNT(functions);\n";

    if let Some(rule) = writer.rules.iter().find(|rule| !rule.is_used) {
        bail!("this rule fits nothing: {}", rule.line);
    }
    Ok(text)
}

struct Rule<'a> {
    line: &'a str,
    function: Regex,
    parameter: Regex,
    expression: &'a str,
    is_used: bool,
}

fn parse_rules(text: &str) -> Result<Vec<Rule<'_>>> {
    let whole = |pattern| Regex::new(&format!("^(?:{pattern})$"));
    let mut rules = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let columns: Vec<_> = line.split("  ").map(str::trim).filter(|column| !column.is_empty()).collect();
        let [function, parameter, expression] = columns[..] else {
            bail!("this rule does not have three columns: {line}");
        };
        rules.push(Rule { line, function: whole(function)?, parameter: whole(parameter)?, expression, is_used: false });
    }
    Ok(rules)
}

/// A type as the rules write it: `const struct x *const *` is `x**`.
fn bare(c_type: &str) -> String {
    let spaced = c_type.replace('*', " * ");
    spaced.split_whitespace().filter(|word| !matches!(*word, "const" | "enum" | "struct" | "union")).collect()
}

struct CallWriter<'a> {
    rules: Vec<Rule<'a>>,
    kinds: BTreeMap<String, Kind>,
}

impl CallWriter<'_> {
    fn write_call(&mut self, function: &Function, text: &mut String) -> Result<()> {
        let Function { name, returned, parameters, .. } = function;
        // Some functions have no header. For the others, the compiler checks that the header agrees with the table.
        let types: Vec<_> = parameters.iter().map(|parameter| parameter.c_type.as_str()).collect();
        writeln!(text, "{returned} {name}({});", if types.is_empty() { "void".to_owned() } else { types.join(", ") })?;

        // One statement for each argument fixes the order of the draws, and lets a rule name an earlier one.
        writeln!(text, "static bool call_{name}(void) {{")?;
        let mut arguments = Vec::new();
        for parameter in parameters.iter().filter(|parameter| parameter.c_type != "...") {
            writeln!(text, "    {} {} = {};", parameter.c_type, parameter.name, self.argument(name, parameter))?;
            arguments.push(parameter.name.as_str());
        }
        let call = format!("{name}({})", arguments.join(", "));
        Ok(writeln!(text, "    return {};\n}}", self.verdict(function).replace('@', &call))?)
    }

    fn argument(&mut self, function: &str, parameter: &Parameter) -> String {
        let ty = bare(&parameter.c_type);
        if let Some(expression) = self.rule(function, &format!("{ty} {}", parameter.name)) {
            return expression.replace('@', &format!("\"{}\"", parameter.name));
        }
        if self.is_handle(&ty) {
            return format!("any_handle(\"{ty}\")");
        }
        match (ty.strip_suffix('*'), self.kinds.get(&ty)) {
            (Some(target), _) if self.is_handle(target) => format!("any_slot(\"{target}\")"),
            (Some(_), _) => "any_words()".to_owned(),
            (None, Some(Kind::Callback)) => format!("({ty})any_callback()"),
            (None, Some(Kind::Struct | Kind::Union)) => format!("*({} *)words()", parameter.c_type),
            (None, _) => "any_number()".to_owned(),
        }
    }

    /// The expression that says whether the call, `@`, succeeded.
    fn verdict(&mut self, function: &Function) -> String {
        let ty = bare(&function.returned);
        match self.rule(&function.name, &format!("return {ty}")) {
            Some(expression) => expression,
            None if self.is_handle(&ty) => format!("keep(\"{ty}\", @)"),
            None => "((void)@, true)".to_owned(),
        }
    }

    /// The expression of the first rule that fits.
    fn rule(&mut self, function: &str, parameter: &str) -> Option<String> {
        let fits = |rule: &&mut Rule| rule.parameter.is_match(parameter) && rule.function.is_match(function);
        let rule = self.rules.iter_mut().find(fits)?;
        rule.is_used = true;
        Some(rule.expression.to_owned())
    }

    fn is_handle(&self, ty: &str) -> bool {
        match ty.strip_suffix('*') {
            Some(target) => self.kinds.get(target) == Some(&Kind::Opaque),
            None => self.kinds.get(ty) == Some(&Kind::Handle),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(rules: &str) -> Result<String> {
        let table = "format|1\ntype|stream|handle|a.h\ntype|tensor|opaque|a.h\ntype|struct pair|struct|a.h\n\
            function|f|rt|unsupported|a.h|s|tensor *|made|stream *|out|1|t|const tensor *|-|-|p|struct pair|-|-|n|int|-|-\n\
            function|ours|internal|simulated|-|s|void\n";
        source(rules, &Table::parse(&table.replace('|', "\t"))?)
    }

    #[test]
    fn arguments_go_by_the_first_rule_that_fits_or_else_by_type() {
        let expected = r#"#include "hostile.h"
#include "a.h"
tensor * f(stream *, const tensor *, struct pair, int);
static bool call_f(void) {
    stream * made = any_slot("stream");
    const tensor * t = any_handle("tensor*");
    struct pair p = *(struct pair *)words();
    int n = named("n");
    return keep("tensor*", f(made, t, p, n));
}
const function functions[] = {
    {"f", call_f, false},
};
const size_t function_count = COUNT(functions);
"#;
        assert_eq!(calls("# A comment\n\nf|g   int .*  named(@)\n").unwrap(), expected);
    }

    #[test]
    fn a_rule_that_fits_nothing_or_lacks_a_column_is_an_error() {
        let error = |rules| calls(rules).unwrap_err().to_string();
        assert_eq!(error("f  int n  1\n.*  int .*  2"), "this rule fits nothing: .*  int .*  2");
        assert_eq!(error("f  int n 1"), "this rule does not have three columns: f  int n 1");
    }
}
