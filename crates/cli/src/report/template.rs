//! Fills the templates of the page and of JUnit. Every value is escaped, so a user's text stays text.

use anyhow::Result;
use input::show;
use minijinja::value::{Serde, Value};
use minijinja::{AutoEscape, Environment, UndefinedBehavior, escape_formatter};

/// With what XML cannot hold, or what would reorder the text around it, spelled out.
fn visible(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(show::escape).collect();
    lines.join("\n").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Renders the first of `templates`, which are names and sources.
pub fn render(templates: &[(&'static str, &'static str)], values: &serde_json::Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => escape_formatter(out, state, &Value::from(visible(text))),
        None => escape_formatter(out, state, value),
    });
    for (name, source) in templates {
        environment.add_template(name, source)?;
    }
    Ok(environment.get_template(templates[0].0)?.render(Serde(values))? + "\n")
}
