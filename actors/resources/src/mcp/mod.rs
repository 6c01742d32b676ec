//! Finds the definitions of MCP servers. The first of a name wins: `--mcp-config`, the project's
//! configuration, its `.mcp.json`, the user's configuration, plugins', then Claude Code's.

mod definition;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use definition::target;
pub use definition::{Launch, OAuthSettings, Transport, check_definition};
use rutter_core::protocol::ResourceScope;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::config::{Config, ConfigError, ConfigFile};
use crate::locations;
use crate::plugin::Plugin;

type Servers = Map<String, Value>;

pub struct Sources<'a> {
    /// Each is JSON, or a file's path.
    pub flags: &'a [String],
    pub config: &'a Config,
    /// The project's part of `config`, if it is trusted.
    pub project_config: Option<&'a ConfigFile>,
    pub project_mcp: Option<&'a Result<ConfigFile, ConfigError>>,
    /// Claude Code's file is large, so it is left unread where nothing could start anyway.
    pub includes_claude: bool,
    pub plugins: &'a [Arc<Plugin>],
    pub project: &'a Path,
    pub env: &'a BTreeMap<String, String>,
}

#[derive(Clone, PartialEq)]
pub struct Definition {
    pub name: String,
    pub scope: ResourceScope,
    pub path: Option<PathBuf>,
    /// The keys that lead to it in that file, if Rutter may change the file.
    pub keys: Option<Vec<String>>,
    pub enabled: bool,
    /// Its command line or its address as written, so without any variable's value.
    pub target: String,
    pub launch: Result<Launch, String>,
}

/// What Rutter reads of `~/.claude.json`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ClaudeSettings {
    mcp_servers: Servers,
    projects: BTreeMap<PathBuf, ClaudeSettings>,
}

impl Sources<'_> {
    /// By name. A file that cannot be read stands in the list as one server that is invalid.
    pub fn load(&self) -> Vec<Definition> {
        let mut found = BTreeMap::new();
        let mut add = |definitions: Vec<Definition>| {
            definitions.into_iter().for_each(|one| _ = found.entry(one.name.clone()).or_insert(one))
        };
        for flag in self.flags {
            let file = match flag.trim_start().starts_with('{') {
                true => Ok(ConfigFile { path: "--mcp-config".into(), text: flag.clone() }),
                false => ConfigFile::read(Path::new(flag)).and_then(|file| {
                    file.ok_or_else(|| ConfigError {
                        origin: flag.clone(),
                        problem: "there is no such file".to_owned(),
                    })
                }),
            };
            add(self
                .in_file(&file, ResourceScope::Flag)
                .into_iter()
                .map(|one| Definition { keys: None, ..one })
                .collect());
        }
        let (project, personal) = self.configured();
        add(project);
        add(self
            .project_mcp
            .map(|file| self.in_file(file, ResourceScope::Project))
            .unwrap_or_default());
        add(personal);
        self.plugins.iter().for_each(|plugin| add(self.of_plugin(plugin)));
        if self.includes_claude && self.config.mcp.claude_servers {
            add(self.of_claude().unwrap_or_default());
        }
        found.into_values().collect()
    }

    fn configured(&self) -> (Vec<Definition>, Vec<Definition>) {
        let sections = [
            (&["mcpServers"][..], &self.config.mcp_servers),
            (&["mcp", "servers"], &self.config.mcp.servers),
        ];
        if sections.iter().all(|(_, servers)| servers.is_empty()) {
            return Default::default();
        }
        let own = locations::config_home(self.env).map(|home| home.join(locations::CONFIG_FILE));
        let project = self.project_config.and_then(|file| file.parse().ok()).unwrap_or_default();
        let all = sections
            .into_iter()
            .flat_map(|(section, servers)| servers.iter().map(move |server| (section, server)));
        let read = all.map(|(section, (name, value))| {
            match section.iter().fold(&project, |outer, key| &outer[key]).get(name) {
                Some(_) => self.define(
                    name,
                    value,
                    ResourceScope::Project,
                    self.project_config.map(|file| file.path.clone()),
                    Some(section),
                ),
                None => self.define(name, value, ResourceScope::User, own.clone(), Some(section)),
            }
        });
        read.partition(|one| one.scope == ResourceScope::Project)
    }

    fn in_file(
        &self,
        file: &Result<ConfigFile, ConfigError>,
        scope: ResourceScope,
    ) -> Vec<Definition> {
        let broken = |origin: &Path, problem: &str| Definition {
            name: origin.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            scope,
            path: Some(origin.to_owned()),
            keys: None,
            enabled: true,
            target: String::new(),
            launch: Err(format!("the file cannot be read: {problem}")),
        };
        let file = match file {
            Ok(file) => file,
            Err(error) => return vec![broken(Path::new(&error.origin), &error.problem)],
        };
        let (section, servers) = match servers_in(file) {
            Ok(found) => found,
            Err(problem) => return vec![broken(&file.path, &problem)],
        };
        let path = Some(file.path.clone()).filter(|path| path.is_absolute());
        servers
            .iter()
            .map(|(name, value)| self.define(name, value, scope, path.clone(), Some(section)))
            .collect()
    }

    /// Named as Claude Code names them, so that the plugin's agents and hooks find their tools.
    fn of_plugin(&self, plugin: &Plugin) -> Vec<Definition> {
        let define = |(name, value): (&String, &Value)| {
            let name = format!("plugin_{}_{name}", plugin.name());
            Definition {
                enabled: self.is_enabled(&name, value),
                name,
                scope: ResourceScope::Plugin,
                path: Some(plugin.root.clone()),
                keys: None,
                target: definition::target(value),
                launch: Launch::of_plugin(
                    value,
                    plugin,
                    &self.config.plugins,
                    self.project,
                    self.env,
                ),
            }
        };
        plugin.servers.iter().map(define).collect()
    }

    fn of_claude(&self) -> Option<Vec<Definition>> {
        let folder = |name| locations::absolute_path_in(self.env, name);
        let path = folder("CLAUDE_CONFIG_DIR").or(folder("HOME"))?.join(".claude.json");
        let file = File::open(Some(&path).filter(|path| path.is_file())?).ok()?;
        let mut settings: ClaudeSettings = serde_json::from_reader(BufReader::new(file)).ok()?;
        let local = settings.projects.remove(self.project).unwrap_or_default().mcp_servers;
        let servers = local.iter().chain(&settings.mcp_servers);
        Some(
            servers
                .map(|(name, value)| {
                    self.define(name, value, ResourceScope::User, Some(path.clone()), None)
                })
                .collect(),
        )
    }

    fn define(
        &self,
        name: &str,
        value: &Value,
        scope: ResourceScope,
        path: Option<PathBuf>,
        section: Option<&[&str]>,
    ) -> Definition {
        Definition {
            name: name.to_owned(),
            scope,
            path,
            keys: section.map(|section| {
                section.iter().chain([&name]).map(|key| (*key).to_owned()).collect()
            }),
            enabled: self.is_enabled(name, value),
            target: definition::target(value),
            launch: Launch::read(value, self.project, self.env),
        }
    }

    fn is_enabled(&self, name: &str, value: &Value) -> bool {
        let is_on = value["enabled"] != false && value["disabled"] != true;
        self.config.mcp.overrides.get(name).map_or(is_on, |switch| switch.enabled)
    }
}

/// The definition for an address, a command line, or the JSON that a server's documentation gives.
pub fn read_typed(typed: &str) -> Result<Value, String> {
    let text = typed.trim();
    // One entry of an `mcpServers` section, cut out of its file.
    let is_entry = text.starts_with('"') && text.trim_end_matches(',').ends_with('}');
    let text = if is_entry { format!("{{{text}}}") } else { text.to_owned() };
    if !text.starts_with('{') {
        let is_address = text.to_lowercase().starts_with("http") && text.contains("://");
        return Ok(if is_address {
            json!({"type": "http", "url": text})
        } else {
            read_command_line(text)
        });
    }
    let (_, servers) = servers_in(&ConfigFile { path: PathBuf::new(), text })?;
    if !servers.values().all(Value::is_object) {
        return Ok(servers.into());
    }
    let [only] = <[Value; 1]>::try_from(servers.into_values().collect::<Vec<_>>())
        .map_err(|_| "that does not define exactly one server; add them one at a time")?;
    Ok(only)
}

/// Variables may stand before the program, as in a shell.
fn read_command_line(line: String) -> Value {
    let words = shlex::split(&line).unwrap_or_default();
    let is_name =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let variables =
        words.iter().map_while(|word| word.split_once('=').filter(|(name, _)| is_name(name)));
    let variables: Vec<_> =
        variables.map(|(name, value)| (name.to_owned(), json!(value))).collect();
    match words[variables.len()..].split_first().filter(|_| !variables.is_empty()) {
        Some((program, args)) => {
            json!({"command": program, "args": args, "env": Map::from_iter(variables)})
        }
        None => json!({"command": line}),
    }
}

/// With the keys that they lie under: Claude Code's and Cursor's, VS Code's, or none.
pub fn servers_in(file: &ConfigFile) -> Result<(&'static [&'static str], Servers), String> {
    let mut root = file.parse()?;
    let sections: [&[&str]; 2] = [&["mcpServers"], &["servers"]];
    let is_empty = root.as_object().is_some_and(Map::is_empty);
    let section = sections.into_iter().find(|keys| is_empty || root.get(keys[0]).is_some());
    let servers = section.and_then(|keys| root.get_mut(keys[0])).map(Value::take).unwrap_or(root);
    match servers {
        Value::Object(mut servers) => {
            servers.remove("$schema");
            Ok((section.unwrap_or_default(), servers))
        }
        _ => Err("expected an object with each server under its name".to_owned()),
    }
}
