//! Reads a plugin: a folder in Claude Code's layout. Reading runs nothing.
//!
//! A part that is at fault is named in `problems`, and costs no other.

mod about;
mod contributions;
pub mod hooks;
mod index;
mod mistakes;
mod options;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use about::{about, check_name, icon};
pub use contributions::{Contribution, Contributions};
use hooks::Hook;
pub use index::{Edition, Index};
pub use options::{SECRET_MARK, secret_name};
use rutter_core::id::Digest;
use rutter_core::protocol::{PluginAbout, PluginInfo, PluginPart, PluginPartKind, ResourceWarning};
use rutter_core::text::one_line;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::config::{ConfigFile, PluginSettings};
use crate::{agents, library, locations, mcp};

pub const MANIFEST: &str = ".claude-plugin/plugin.json";
pub const RECEIPT: &str = ".rutter-install.json";
const HOOKS: &str = "hooks/hooks.json";
const SERVERS: &str = ".mcp.json";
/// Under the plugins' folder.
pub const INSTALLED: &str = "installed";
pub const DATA: &str = "data";
const ROOT_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
pub const DATA_VARIABLE: &str = "CLAUDE_PLUGIN_DATA";
pub const INSTALL_VARIABLE: &str = "RUTTER_PLUGIN_INSTALL";
const COMMAND_CHARS: usize = 300;
/// Each with its key in a manifest, and its usual place.
const UNSUPPORTED: [(&str, &str, &str); 9] = [
    ("language servers", "lspServers", ".lsp.json"),
    ("output styles", "outputStyles", "output-styles"),
    ("monitors", "monitors", "monitors"),
    ("themes", "themes", "themes"),
    ("workflows", "workflows", "workflows"),
    ("default settings", "settings", "settings.json"),
    ("programs in bin/, which is not put in PATH", "", "bin"),
    ("channels", "channels", ""),
    ("other plugins that it depends on, which you must install", "dependencies", ""),
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plugin {
    pub about: PluginAbout,
    pub root: PathBuf,
    pub receipt: Option<Receipt>,
    /// Files or folders.
    pub commands: Vec<PathBuf>,
    pub agents: Vec<PathBuf>,
    pub skills: Vec<PathBuf>,
    #[serde(skip)]
    pub hooks: Vec<Hook>,
    pub servers: Map<String, Value>,
    pub contributions: Contributions,
    pub unsupported: Vec<String>,
    pub problems: Vec<String>,
    /// Its `userConfig`.
    options: Map<String, Value>,
    /// What `hooks` were read from.
    hook_sections: Vec<Value>,
    #[serde(skip)]
    offer: OnceLock<Offer>,
}

/// What every run tells its model of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub skills: Vec<library::Skill>,
    pub skill_warnings: Vec<ResourceWarning>,
    pub agents: Vec<agents::Found>,
}

/// What installing leaves in a plugin's folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// New with each install, so that its servers start afresh.
    pub id: String,
    pub source: String,
    /// Of its files as they came, which tells an update where there is no version.
    pub content: Option<Digest>,
    /// Its catalog's entry, which fills in what its manifest lacks.
    pub entry: Map<String, Value>,
}

impl Plugin {
    pub fn read(root: &Path) -> Self {
        let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut plugin = Self {
            root: root.to_owned(),
            about: PluginAbout { name, ..PluginAbout::default() },
            ..Self::default()
        };
        if let Err(problem) = plugin.fill() {
            plugin.problems.push(problem);
        }
        plugin
    }

    pub fn name(&self) -> &str {
        &self.about.name
    }

    /// What its hooks and servers get besides the user's environment, and may refer to.
    pub fn variables(
        &self,
        settings: &PluginSettings,
        env: &BTreeMap<String, String>,
    ) -> BTreeMap<String, String> {
        let data = self
            .data_folder(env)
            .map(|data| (DATA_VARIABLE.to_owned(), data.display().to_string()));
        let install =
            self.receipt.as_ref().map(|receipt| (INSTALL_VARIABLE.to_owned(), receipt.id.clone()));
        let options = self.option_values(settings).flat_map(|(key, text)| {
            [
                (format!("user_config.{key}"), text.clone()),
                (format!("CLAUDE_PLUGIN_OPTION_{}", key.to_uppercase()), text),
            ]
        });
        [(ROOT_VARIABLE.to_owned(), self.root.display().to_string())]
            .into_iter()
            .chain(data)
            .chain(install)
            .chain(options)
            .collect()
    }

    /// It outlasts updates.
    pub fn data_folder(&self, env: &BTreeMap<String, String>) -> Option<PathBuf> {
        Some(self.data_folder_in(&locations::plugins(env)?))
    }

    pub(crate) fn data_folder_in(&self, plugins_home: &Path) -> PathBuf {
        plugins_home.join(DATA).join(self.name())
    }

    /// It is read when it is first wanted.
    pub(crate) fn offer(&self) -> &Offer {
        self.offer.get_or_init(|| {
            let mut skill_warnings = Vec::new();
            let skills = library::read_skills_of(self, &mut skill_warnings);
            Offer { skills, skill_warnings, agents: agents::read_plugin(self).collect() }
        })
    }

    /// The text of one of its commands, skills or agents, with its folder filled in.
    pub(crate) fn filled(&self, text: &str) -> String {
        text.replace(&format!("${{{ROOT_VARIABLE}}}"), &self.root.display().to_string())
    }

    /// It reads all of its Markdown.
    pub fn describe(&self) -> PluginInfo {
        let (library, agents) = (library::of_plugin(self), agents::of_plugin(self));
        let named = |kind, name: &str| PluginPart { kind, name: name.to_owned(), title: None };
        let parts = (library.templates.iter().map(|one| named(PluginPartKind::Command, &one.name)))
            .chain(agents.agents.iter().map(|one| named(PluginPartKind::Agent, &one.id)))
            .chain(library.skills.iter().map(|one| named(PluginPartKind::Skill, &one.info.name)))
            .chain(self.hooks.iter().map(|one| named(PluginPartKind::Hook, one.moment.name())))
            .chain(self.servers.keys().map(|name| named(PluginPartKind::Server, name)))
            .chain(self.contributions.parts());
        let servers = self
            .servers
            .iter()
            .map(|(name, value)| (&**name, value))
            .chain(self.contributions.server.iter().map(|value| ("rutter.server", value)));
        let faults = servers.clone().filter_map(|(name, value)| {
            Some(format!("the server {name}: {}", mcp::check_definition(value).err()?))
        });
        let files = library.warnings.iter().map(|warning| (&warning.path, &warning.problem)).chain(
            agents
                .warnings
                .iter()
                .filter_map(|warning| Some((warning.path.as_ref()?, &warning.problem))),
        );
        let files = files.map(|(path, problem)| {
            format!("{}: {problem}", path.strip_prefix(&self.root).unwrap_or(path).display())
        });
        let mut runs: Vec<_> = self
            .hooks
            .iter()
            .map(Hook::line)
            .chain(servers.map(|(_, value)| mcp::target(value)))
            .map(|line| one_line(&line, COMMAND_CHARS))
            .collect();
        runs.dedup();
        PluginInfo {
            about: PluginAbout { icon: icon(&self.root), ..self.about.clone() },
            path: self.root.clone(),
            source: self.receipt.as_ref().map(|receipt| receipt.source.clone()),
            enabled: true,
            options: self.describe_options(&PluginSettings::default()),
            parts: parts.collect(),
            runs,
            unsupported: self.unsupported.clone(),
            problems: self
                .problems
                .iter()
                .cloned()
                .chain(faults)
                .chain(files)
                .chain(self.likely_mistakes())
                .collect(),
            ..PluginInfo::default()
        }
    }

    /// A path that it names, which must be there and within it.
    pub fn own(&self, path: &str) -> Result<PathBuf, String> {
        let (joined, root): (PathBuf, _) = (
            self.root.join(path).components().collect(),
            self.root.canonicalize().map_err(|error| error.to_string())?,
        );
        match joined.canonicalize() {
            Ok(real) if real.starts_with(root) => Ok(joined),
            Ok(_) => Err(format!("{path:?} leads out of the plugin")),
            Err(_) => Err(format!("it names {path:?}, which is not there")),
        }
    }

    fn fill(&mut self) -> Result<(), String> {
        if !self.root.is_dir() {
            return Err(format!("{} is not a folder", self.root.display()));
        }
        self.receipt = self.json(RECEIPT)?.and_then(|receipt| serde_json::from_value(receipt).ok());
        let mut fields =
            self.receipt.as_ref().map(|receipt| receipt.entry.clone()).unwrap_or_default();
        match self.json(MANIFEST)? {
            Some(Value::Object(own)) => fields.extend(own),
            Some(_) => return Err(format!("{MANIFEST} is not an object, in braces")),
            None => {}
        }
        fields.entry("name").or_insert_with(|| self.name().into());
        let manifest = Value::Object(fields);
        self.about = about(&manifest)?;
        self.commands = self.places(&manifest, "commands", false);
        self.agents = self.places(&manifest, "agents", false);
        // Entries that share a catalog's root share its `skills` too, so each has only those it lists.
        let is_shared = matches!(manifest["source"].as_str(), Some("." | "./"));
        self.skills = self.places(&manifest, "skills", !is_shared);
        for section in self.sections(&manifest["hooks"], HOOKS) {
            let section = section.get("hooks").unwrap_or(&section);
            let read = hooks::read(section);
            self.hook_sections.push(section.clone());
            self.hooks.extend(read.hooks);
            self.unsupported.extend(read.unsupported);
            self.problems.extend(read.problems);
        }
        for section in self.sections(&manifest["mcpServers"], SERVERS) {
            let servers =
                section.get("mcpServers").unwrap_or(&section).as_object().into_iter().flatten();
            self.servers.extend(
                servers
                    .filter(|(_, value)| value.is_object())
                    .map(|(name, value)| (name.clone(), value.clone())),
            );
        }
        self.options = manifest["userConfig"].as_object().cloned().unwrap_or_default();
        let has = |(_, key, place): &&(&str, &str, &str)| {
            manifest.get(key).or(manifest["experimental"].get(key)).is_some()
                || (!place.is_empty() && self.root.join(place).exists())
        };
        let passed_over: Vec<_> =
            UNSUPPORTED.iter().filter(has).map(|(name, ..)| (*name).to_owned()).collect();
        self.unsupported.extend(passed_over);
        self.unsupported.extend(Contributions::unknown_keys(&manifest["rutter"]));
        match Contributions::read(&manifest["rutter"], self) {
            Ok(contributions) => self.contributions = contributions,
            Err(problem) => self.problems.push(problem),
        }
        Ok(())
    }

    fn json(&self, path: &str) -> Result<Option<Value>, String> {
        let file = ConfigFile::read(&self.root.join(path)).map_err(|error| error.problem);
        file.and_then(|file| file.map(|file| file.parse()).transpose())
            .map_err(|problem| format!("{path}: {problem}"))
    }

    /// The manifest's paths stand in for the folder of the key's name, unless they only add to it.
    fn places(&mut self, manifest: &Value, key: &str, adds: bool) -> Vec<PathBuf> {
        let usual = Some(self.root.join(key))
            .filter(|usual| (adds || manifest[key].is_null()) && usual.is_dir());
        let mut places = Vec::from_iter(usual);
        for named in one_or_many(&manifest[key]) {
            match named.as_str().map(|path| self.own(path)) {
                Some(Ok(place)) => places.push(place),
                Some(Err(problem)) => self.problems.push(problem),
                None => self.unsupported.push(format!("{key} that are written into the manifest")),
            }
        }
        places
    }

    /// The usual file, then each that the manifest names or holds. Published plugins write `{}` to have none.
    fn sections(&mut self, named: &Value, usual: &str) -> Vec<Value> {
        let mut found = Vec::from_iter((*named != json!({})).then(|| self.json(usual)));
        for section in one_or_many(named) {
            found.push(match section.as_str() {
                Some(path) if path.trim_start_matches("./") == usual => continue,
                Some(path) => self.own(path).and_then(|_| self.json(path)),
                None => Ok(Some(section.clone())),
            });
        }
        found
            .into_iter()
            .filter_map(|one| one.map_err(|problem| self.problems.push(problem)).ok()?)
            .collect()
    }
}

fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        one => std::slice::from_ref(one),
    }
}
