//! Bodies of the routes for plugins and their catalogs. All of their text is a stranger's. None holds a token.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::text::count;
use crate::time::Timestamp;

pub const MAX_PLUGIN_ARCHIVE_BYTES: usize = 50 << 20;
/// The source of a plugin that cannot be fetched again.
pub const UPLOADED_PLUGIN: &str = "an uploaded file";
/// What front-ends tell the user before they install one.
pub const PLUGIN_CONSEQUENCES: &str = "A plugin's hooks and servers run with all your rights, outside the sandbox, \
    and its text steers the model. Install only what you trust.";

/// What a manifest or a catalog says of a plugin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PluginAbout {
    pub name: String,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    /// Always HTTPS.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub homepage: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    pub tags: Vec<String>,
    /// An image, as a `data:` address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub icon: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginInfo {
    #[serde(flatten)]
    pub about: PluginAbout,
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// Where it was installed from. Absent for a folder in `plugins.paths`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub enabled: bool,
    pub parts: Vec<PluginPart>,
    /// The command lines and addresses of its hooks and servers.
    pub runs: Vec<String>,
    /// What it has that Rutter passes over.
    pub unsupported: Vec<String>,
    pub problems: Vec<String>,
    /// A newer version in its catalog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<String>,
    pub providers: Vec<PluginProvider>,
    #[serde(default)]
    #[schema(required = true)]
    pub options: Vec<PluginOption>,
}

/// A value that a plugin's `userConfig` asks the user for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginOption {
    pub key: String,
    pub title: String,
    pub description: String,
    /// It is stored with the keys, and never given back.
    pub sensitive: bool,
    /// It is required, and has no value yet.
    pub is_missing: bool,
    pub is_set: bool,
    /// The user's or the default, unless it is sensitive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetPluginOption {
    /// An empty one brings the default back.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PluginPart {
    pub kind: PluginPartKind,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PluginPartKind {
    Command,
    Agent,
    Skill,
    Hook,
    Server,
    View,
    Verifier,
    Provider,
    Decider,
    App,
    /// From a newer version.
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginProvider {
    /// As in `--model NAME/ID`.
    pub name: String,
    pub methods: Vec<SignInMethod>,
    pub signed_in: bool,
    /// Its token has expired, and cannot be renewed.
    pub expired: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct SignInMethod {
    #[schema(required = true)]
    pub id: String,
    pub label: String,
    pub description: String,
    /// The provider has not authorised it, so the account may be at risk.
    pub unofficial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum InspectPlugin {
    /// A folder, a `.tgz`, a git address, `npm:PACKAGE`, or `NAME[@CATALOG]`.
    Source { source: String },
    /// An installed plugin, to fetch again from where it came.
    Update { update: String },
}

/// A plugin that has been fetched and checked. Nothing of it has run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginCandidate {
    pub staging_id: String,
    pub plugin: PluginInfo,
    pub change: PluginChange,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub installed_version: Option<String>,
    /// Where the plugin that it replaces came from, if that is another place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PluginChange {
    Install,
    Update,
    Reinstall,
    Downgrade,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct InstallPlugin {
    pub staging_id: String,
    /// The user was told what a plugin can do. It must be true.
    pub confirmed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SwitchPlugin {
    pub enabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPlugin {
    /// Also that of its folder, which is made in the working folder.
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// What it starts with an example of. With none, a command.
    #[serde(default)]
    pub parts: Vec<PluginPartKind>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginCatalog {
    pub name: String,
    pub source: String,
    pub checked_at: Timestamp,
    /// Why it could not be refreshed just now. The saved copy stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    pub plugins: Vec<CatalogPlugin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CatalogPlugin {
    #[serde(flatten)]
    pub about: PluginAbout,
    pub change: PluginChange,
    /// Why it cannot be installed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AddCatalog {
    /// The path or address of a `marketplace.json`, or a folder or repository with one in `.claude-plugin`.
    pub source: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SignIn {
    /// Starts a sign-in. Without it, the one under way goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// To the last step's `prompt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// The user accepts the risk of an unofficial method.
    pub confirmed: bool,
}

/// Unless it is done or has a prompt, ask again: the host waits as long as the plugin wants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct SignInStep {
    pub done: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The page to open: HTTPS, or HTTP on loopback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// To be entered there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// What the user must paste.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
}

pub const UNOFFICIAL_SIGN_IN: &str = "The provider has not authorised this way of signing in. It may stop working, and your account may be restricted.";

impl PluginPartKind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl PluginChange {
    pub fn verb(self) -> String {
        format!("{self:?}")
    }
}

impl PluginAbout {
    /// Such as `harbour 1.2.0`.
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.version.as_deref().unwrap_or_default())
            .trim_end()
            .to_owned()
    }
}

impl PluginInfo {
    /// Such as `2 commands, 1 hook`.
    pub fn contents(&self) -> String {
        let kinds = self.parts.chunk_by(|one, next| one.kind == next.kind);
        kinds.map(|parts| count(parts.len(), &parts[0].kind.name())).collect::<Vec<_>>().join(", ")
    }

    pub fn standing(&self) -> String {
        let state = match (self.enabled, self.problems.first()) {
            (false, _) => "off".to_owned(),
            (_, Some(problem)) => format!("at fault: {problem}"),
            _ => format!("on: {}", self.contents()),
        };
        self.update
            .as_ref()
            .map_or(state.clone(), |version| format!("{state}; {version} is available"))
    }

    /// For a terminal.
    pub fn facts(&self) -> Vec<String> {
        let PluginAbout { description, author, license, .. } = &self.about;
        let named = |name: &str, value: Option<&String>| {
            value.filter(|value| !value.is_empty()).map(|value| format!("{name}: {value}"))
        };
        let facts = [
            named("About", Some(description)),
            named("By", author.as_ref()),
            named("Licence", license.as_ref()),
            named("From", self.source.as_ref()),
            named("Has", Some(&self.contents())),
        ];
        let lists = [
            ("Problem", &self.problems),
            ("Not supported", &self.unsupported),
            ("Runs", &self.runs),
        ];
        let listed = lists
            .into_iter()
            .flat_map(|(name, items)| items.iter().map(move |item| format!("{name}: {item}")));
        facts.into_iter().flatten().chain(listed).collect()
    }
}

impl PluginCandidate {
    /// Such as `Update harbour 1.2.0, in place of 1.1.0`.
    pub fn headline(&self) -> String {
        let version =
            self.installed_version.as_ref().filter(|_| self.change != PluginChange::Reinstall);
        let version = version.map(|version| format!(", in place of {version}"));
        let origin =
            self.replaces.as_ref().map(|source| format!(" (the one you have is from {source})"));
        format!(
            "{} {}{}{}",
            self.change.verb(),
            self.plugin.about.label(),
            version.unwrap_or_default(),
            origin.unwrap_or_default()
        )
    }
}

impl SignInStep {
    /// For a terminal.
    pub fn lines(&self) -> Vec<String> {
        let (page, code) = (
            self.url.as_ref().map(|url| format!("Open {url}")),
            self.code.as_ref().map(|code| format!("Enter the code {code}")),
        );
        [self.message.clone(), page, code].into_iter().flatten().collect()
    }
}
