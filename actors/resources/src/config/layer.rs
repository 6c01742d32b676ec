//! Reads layers of configuration and merges them. Each is checked alone, so errors name it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use rutter_core::id::Digest;
use serde_json::{Map, Value, json};

use super::Config;
use crate::{locations, text_file};

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{origin}: {problem}; correct or remove it")]
pub struct ConfigError {
    pub(crate) origin: String,
    pub(crate) problem: String,
}

/// A file as it was read once, so that what is trusted is what is used.
#[derive(Clone, Debug, PartialEq)]
pub struct ConfigFile {
    pub path: PathBuf,
    pub text: String,
}

/// Configuration being built up, each layer over those before it.
#[derive(Debug)]
pub struct Layers<'a> {
    merged: Value,
    /// Settings for one run, which together are the top layer.
    settings: Value,
    env: &'a BTreeMap<String, String>,
}

impl ConfigFile {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, ConfigError> {
        let fail = |problem: String| ConfigError { origin: path.display().to_string(), problem };
        if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
            return Err(fail("the file is over the limit of 1 MiB".to_owned()));
        }
        let text =
            text_file::read(path, MAX_FILE_BYTES).map_err(|error| fail(error.to_string()))?;
        Ok(text.map(|text| Self { path: path.to_owned(), text }))
    }

    pub fn hash(&self) -> Digest {
        Digest::of(&self.text)
    }

    /// Whatever else it says, or gets wrong.
    pub fn asks_for_sandbox(&self) -> bool {
        self.parse().is_ok_and(|layer| layer["sandbox"]["mode"] == "workspace-write")
    }

    pub fn parse(&self) -> Result<Value, String> {
        let parsed: Option<Value> =
            jsonc_parser::parse_to_serde_value(&self.text, &ParseOptions::default())
                .map_err(|error| error.to_string())?;
        Ok(parsed.unwrap_or_else(|| json!({})))
    }
}

impl<'a> Layers<'a> {
    pub fn new(env: &'a BTreeMap<String, String>) -> Self {
        Self { merged: json!({}), settings: json!({}), env }
    }

    pub fn add_file(&mut self, file: &ConfigFile) -> Result<(), ConfigError> {
        self.add_file_with(file, |_| {})
    }

    /// Consent to MCP servers is the user's alone to give, however much they trust a project.
    pub fn add_project_file(&mut self, file: &ConfigFile) -> Result<(), ConfigError> {
        self.add_file_with(file, |layer| {
            layer.get_mut("mcp").and_then(Value::as_object_mut).map(|mcp| mcp.remove("allow"));
        })
    }

    fn add_file_with(
        &mut self,
        file: &ConfigFile,
        adjust: impl Fn(&mut Value),
    ) -> Result<(), ConfigError> {
        let fail = |problem| ConfigError { origin: file.path.display().to_string(), problem };
        let mut layer = file.parse().map_err(fail)?;
        check(&layer).map_err(fail)?;
        adjust(&mut layer);
        self.add(self.with_paths_resolved(layer, file.path.parent().unwrap_or(&file.path)));
        Ok(())
    }

    /// Adds `dotted.key=value`, where the value is JSON or else plain text.
    pub fn add_setting(&mut self, setting: &str, cwd: &Path) -> Result<(), ConfigError> {
        let fail = |problem| ConfigError { origin: format!("-c {setting}"), problem };
        let (key, text) =
            setting.split_once('=').ok_or_else(|| fail("expected key=value".to_owned()))?;
        let nest = |value| key.trim().rsplit('.').fold(value, |inner, name| json!({ name: inner }));
        let as_text = nest(text.into());
        let layer = match serde_json::from_str(text).map(nest) {
            Ok(as_json) if check(&as_json).is_ok() || check(&as_text).is_err() => as_json,
            _ => as_text,
        };
        check(&layer).map_err(fail)?;
        let layer = self.with_paths_resolved(layer, cwd);
        merge(&mut self.settings, layer);
        Ok(())
    }

    /// Whether a layer names the value at this JSON pointer.
    pub fn sets(&self, pointer: &str) -> bool {
        self.merged.pointer(pointer).or(self.settings.pointer(pointer)).is_some()
    }

    pub fn finish(mut self) -> Result<Config, ConfigError> {
        let settings = self.settings.take();
        self.add(settings);
        check(&self.merged)
            .map_err(|problem| ConfigError { origin: "the configuration".to_owned(), problem })
    }

    fn add(&mut self, layer: Value) {
        self.forget_redirected_profiles(&layer);
        self.forget_redefined(&layer);
        merge(&mut self.merged, layer);
    }

    fn with_paths_resolved(&self, mut layer: Value, base: &Path) -> Value {
        let resolve = |value: &mut Value| {
            if let Value::String(path) = value {
                *path = locations::resolve(Path::new(path), base, self.env).display().to_string();
            }
        };
        for (key, section) in layer.as_object_mut().into_iter().flatten() {
            match (key.as_str(), section) {
                ("additionalDirectories" | "skills", Value::Array(folders)) => {
                    folders.iter_mut().for_each(resolve)
                }
                ("sandbox", Value::Object(settings)) => {
                    let lists = settings.iter_mut().filter(|(key, _)| {
                        matches!(key.as_str(), "additionalWritableRoots" | "hidden")
                    });
                    lists.filter_map(|(_, list)| list.as_array_mut()).flatten().for_each(resolve);
                }
                ("plugins", plugins) => plugins
                    .get_mut("paths")
                    .and_then(Value::as_array_mut)
                    .into_iter()
                    .flatten()
                    .for_each(resolve),
                ("provider", profile) => profile.get_mut("caFile").into_iter().for_each(resolve),
                ("providers", Value::Object(profiles)) => {
                    profiles
                        .values_mut()
                        .filter_map(|profile| profile.get_mut("caFile"))
                        .for_each(resolve);
                }
                _ => {}
            }
        }
        layer
    }

    /// The same goes for a server that is defined again, and for a search provider's address.
    fn forget_redefined(&mut self, layer: &Value) {
        const SERVERS: [&str; 2] = ["/mcpServers", "/mcp/servers"];
        let is_defined = |name: &str| {
            SERVERS.iter().any(|place| {
                layer.pointer(place).is_some_and(|servers| servers.get(name).is_some())
            })
        };
        for place in SERVERS {
            if let Some(servers) = self.merged.pointer_mut(place).and_then(Value::as_object_mut) {
                servers.retain(|name, _| !is_defined(name));
            }
        }
        if let Some(merged) =
            self.merged.as_object_mut().filter(|_| layer.pointer("/websearch/baseURL").is_some())
        {
            merged.remove("websearch");
        }
    }

    /// A profile that points elsewhere starts afresh, so that it inherits no key or header.
    fn forget_redirected_profiles(&mut self, layer: &Value) {
        let redirects =
            |profile: &Value| profile.get("baseURL").or(profile.get("preset")).is_some();
        if let Some(merged) = self.merged.as_object_mut().filter(|_| redirects(&layer["provider"]))
        {
            merged.remove("provider");
        }
        if let Some(profiles) = self.merged.get_mut("providers").and_then(Value::as_object_mut) {
            profiles.retain(|name, _| !redirects(&layer["providers"][name]));
        }
    }
}

pub(super) fn check(layer: &Value) -> Result<Config, String> {
    if !layer.is_object() {
        return Err("expected an object, in braces".to_owned());
    }
    // serde would take a list for a section, and it would then replace the section below.
    let defaults = json!(Config::default());
    let mut sections = layer.as_object().into_iter().flatten();
    if let Some((key, _)) =
        sections.find(|(key, value)| value.is_array() && !defaults[key].is_array())
    {
        return Err(format!("{key}: a list does not belong here"));
    }
    let config: Config =
        serde_path_to_error::deserialize(layer).map_err(|error| error.to_string())?;
    config.validate().map(|()| config)
}

/// Objects merge by key and lists add up, so a project cannot drop one of the user's deny rules.
fn merge(below: &mut Value, above: Value) {
    match (below, above) {
        (Value::Object(below), Value::Object(above)) => merge_keys(below, above),
        (Value::Array(below), Value::Array(above)) => below.extend(above),
        (below, above) => *below = above,
    }
}

fn merge_keys(below: &mut Map<String, Value>, above: Map<String, Value>) {
    for (key, value) in above {
        merge(below.entry(key).or_insert(Value::Null), value);
    }
}
