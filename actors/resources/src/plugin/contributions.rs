//! The `rutter` section of a manifest: what a plugin adds that Claude Code has no place for.

use rutter_core::protocol::{PluginPart, PluginPartKind, SignInMethod};
use rutter_core::text::one_line;
use rutter_providers::{Profile, presets};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Plugin, check_name};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Contributions {
    /// The MCP server that answers for all of these. The model is never offered its tools.
    pub server: Option<Value>,
    pub views: Vec<Contribution>,
    pub verifiers: Vec<Contribution>,
    pub providers: Vec<Contribution>,
    pub deciders: Vec<Contribution>,
    pub apps: Vec<Contribution>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Contribution {
    /// Also that of the server's tool, except for an app.
    pub name: String,
    pub title: Option<String>,
    /// A provider's.
    pub profile: Profile,
    pub sign_in: Vec<SignInMethod>,
    /// An app's, with its `index.html`.
    pub folder: String,
    /// The tools that an app may call.
    pub actions: Vec<String>,
}

impl Contributions {
    pub(super) fn read(section: &Value, plugin: &Plugin) -> Result<Self, String> {
        let read: Option<Self> =
            serde_path_to_error::deserialize(section).map_err(|error| format!("rutter.{error}"))?;
        let read = read.unwrap_or_default();
        read.parts().try_for_each(|part| check_name(&part.name))?;
        read.apps
            .iter()
            .try_for_each(|app| plugin.own(&format!("./{}/index.html", app.folder)).map(drop))?;
        for Contribution { name, profile, .. } in &read.providers {
            if name == "custom" || presets().iter().any(|preset| preset.name == name) {
                return Err(format!("the provider {name} has the name of one of Rutter's own"));
            } else if profile.base_url.is_none() {
                return Err(format!("the provider {name} has no profile.baseURL"));
            }
        }
        if read.server.is_none() && read.tools().next().is_some() {
            return Err(
                "rutter.server is missing; define the server that answers for its contributions"
                    .to_owned(),
            );
        }
        Ok(read)
    }

    /// They may be a later version's, or slips.
    pub(super) fn unknown_keys(section: &Value) -> impl Iterator<Item = String> {
        const KEYS: [&str; 6] = ["server", "views", "verifiers", "providers", "deciders", "apps"];
        let keys = section.as_object().into_iter().flat_map(|section| section.keys());
        keys.filter(|key| !KEYS.contains(&key.as_str())).map(|key| {
            format!("rutter.{}, which is none of {}", one_line(key, 60), KEYS.join(", "))
        })
    }

    pub fn of_kind(&self, kind: PluginPartKind) -> &[Contribution] {
        match kind {
            PluginPartKind::View => &self.views,
            PluginPartKind::Verifier => &self.verifiers,
            PluginPartKind::Provider => &self.providers,
            PluginPartKind::Decider => &self.deciders,
            PluginPartKind::App => &self.apps,
            _ => &[],
        }
    }

    /// Those that its server must have.
    pub fn tools(&self) -> impl Iterator<Item = &String> {
        let named =
            [&self.views, &self.verifiers, &self.providers, &self.deciders].into_iter().flatten();
        named.map(|one| &one.name).chain(self.apps.iter().flat_map(|app| &app.actions))
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = PluginPart> {
        use PluginPartKind::*;
        [View, Verifier, Provider, Decider, App].into_iter().flat_map(|kind| {
            self.of_kind(kind).iter().map(move |one| PluginPart {
                kind,
                name: one.name.clone(),
                title: one.title.clone(),
            })
        })
    }
}
