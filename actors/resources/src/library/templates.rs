//! Reads prompt templates, which Claude Code calls commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rutter_core::protocol::{ResourceScope, ResourceWarning};
use rutter_core::text::one_line;
use rutter_core::tool::Effect;

use super::{arguments, read_markdown};
use crate::agents::files_in;
use crate::front_matter::Document;
use crate::plugin::Plugin;

const MAX_BYTES: usize = 64 << 10;
const DESCRIPTION_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    /// Its file's, after its folders' and a colon for each.
    pub name: String,
    pub description: String,
    pub argument_hint: Option<String>,
    /// What it cannot do without.
    pub requires: Vec<Effect>,
    /// Absent if it is built in.
    pub path: Option<PathBuf>,
    pub(super) body: String,
}

pub(super) fn load(
    folders: &[(ResourceScope, PathBuf)],
    warnings: &mut Vec<ResourceWarning>,
) -> Vec<Template> {
    let mut templates = BTreeMap::new();
    for (_, folder) in folders {
        for path in files_in(folder) {
            let name = name_of(path.strip_prefix(folder).unwrap_or(&path));
            match read_markdown(&path).and_then(|document| Template::of(&name, document)) {
                Ok(template) => {
                    _ = templates.entry(name).or_insert(Template { path: Some(path), ..template })
                }
                Err(problem) => {
                    warnings.push(ResourceWarning { name: format!("/{name}"), path, problem })
                }
            }
        }
    }
    if let Ok(init) =
        Document::parse(include_str!("init.md")).and_then(|document| Template::of("init", document))
    {
        templates.entry(init.name.clone()).or_insert(init);
    }
    templates.into_values().collect()
}

/// Each goes by `PLUGIN:COMMAND`.
pub(super) fn of_plugin(plugin: &Plugin, warnings: &mut Vec<ResourceWarning>) -> Vec<Template> {
    let mut templates = Vec::new();
    for place in &plugin.commands {
        let folder = place.parent().filter(|_| place.is_file()).unwrap_or(place);
        for path in crate::agents::files_at(place) {
            let name = format!(
                "{}:{}",
                plugin.name(),
                name_of(path.strip_prefix(folder).unwrap_or(&path))
            );
            match read_markdown(&path).and_then(|document| Template::of(&name, document)) {
                Ok(one) => templates.push(Template {
                    path: Some(path),
                    body: plugin.filled(&one.body),
                    ..one
                }),
                Err(problem) => {
                    warnings.push(ResourceWarning { name: format!("/{name}"), path, problem })
                }
            }
        }
    }
    templates
}

impl Template {
    fn of(name: &str, document: Document) -> Result<Self, String> {
        if document.body.is_empty() {
            return Err("it has no text; write the prompt below its settings".to_owned());
        }
        if document.body.len() > MAX_BYTES {
            return Err(format!("it is over the limit of {} KiB", MAX_BYTES >> 10));
        }
        let required = document.text("requires").unwrap_or_default().to_lowercase();
        let effects = [("write", Effect::Write), ("process", Effect::Process)].into_iter();
        let description = document
            .text("description")
            .unwrap_or_else(|| document.body.trim_start_matches('#').to_owned());
        Ok(Self {
            name: name.to_owned(),
            description: one_line(&description, DESCRIPTION_CHARS),
            argument_hint: document.text("argumenthint"),
            requires: effects
                .filter(|(word, _)| required.contains(word))
                .map(|(_, effect)| effect)
                .collect(),
            path: None,
            body: document.body,
        })
    }

    /// Arguments that have no placeholder go at the end.
    pub fn prompt(&self, arguments: &str) -> String {
        let appended = || format!("{}\n\n{arguments}", arguments::without_commands(&self.body));
        arguments::fill(&self.body, arguments).unwrap_or_else(appended).trim().to_owned()
    }
}

fn name_of(relative: &Path) -> String {
    let parts: Vec<_> = relative
        .with_extension("")
        .iter()
        .map(|part| part.to_string_lossy().to_lowercase())
        .collect();
    parts.join(":").replace(|letter: char| letter.is_whitespace() || letter.is_control(), "-")
}
