//! What a run may do without asking, from its client's flags and its session's preset.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{RemoteRules, Restriction, Rule, SandboxMode, SandboxOpenings};
use crate::id::Digest;
use crate::tool::Effect;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub client: ClientKind,
    /// Anything but reading is denied, whatever else says.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// Effects, besides reading, that need no approval.
    pub allowed: BTreeSet<Effect>,
    /// The workspace and the folders added to it, as real paths.
    #[schema(value_type = Vec<String>)]
    pub directories: Vec<PathBuf>,
    /// Commands that run without `process` being allowed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<Rule>,
    /// Commands that never run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deny: Vec<Rule>,
    /// Names of secret files that may be read without asking. `*` matches any text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow_secret_files: Vec<String>,
    #[serde(default, skip_serializing_if = "RemoteRules::is_empty")]
    pub remote: RemoteRules,
    #[serde(default, skip_serializing_if = "SandboxMode::is_off")]
    pub sandbox: SandboxMode,
    #[serde(default, skip_serializing_if = "SandboxOpenings::is_empty")]
    pub sandbox_openings: SandboxOpenings,
    /// The limits of the run's agent, and of the agents that it works for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restrictions: Vec<Restriction>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClientKind {
    /// Nobody is there to ask, and the flags are a ceiling.
    #[default]
    Headless,
    /// The user is at it, and the flags are only the starting mode.
    Interactive,
    /// It relays a browser: the user can be asked, but the flags are a ceiling.
    Gateway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    ReadOnly,
    Ask,
    WorkspaceWrite,
    FullAccess,
}

/// Something that the user allowed for the rest of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Grant {
    Effect {
        effect: Effect,
    },
    Command {
        rule: Rule,
    },
    Directory {
        #[schema(value_type = String)]
        path: PathBuf,
    },
    SecretFile {
        #[schema(value_type = String)]
        path: PathBuf,
    },
    Tool {
        name: String,
    },
    Site {
        host: String,
    },
    PrivateSite {
        host: String,
    },
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

impl ClientKind {
    pub fn can_ask(self) -> bool {
        self != Self::Headless
    }

    pub fn has_ceiling(self) -> bool {
        self != Self::Interactive
    }
}

impl Grant {
    /// Follows from what it grants, so granting that again gives the same id.
    pub fn id(&self) -> String {
        Digest::of(serde_json::to_vec(self).unwrap_or_default()).short().to_owned()
    }

    pub fn label(&self) -> String {
        match self {
            Self::Effect { effect: Effect::Write } => "Change any file in the workspace".to_owned(),
            Self::Effect { effect: Effect::Process } => "Run any command".to_owned(),
            Self::Effect { effect: Effect::External } => "Use the network".to_owned(),
            Self::Command { rule } => format!("Run commands that start with {rule}"),
            Self::Directory { path } => format!("Use the folder {}", path.display()),
            Self::SecretFile { path } => format!("Read the secret file {}", path.display()),
            Self::Tool { name } => format!("Use the tool {name}"),
            Self::Site { host } => format!("Fetch pages from {host}"),
            Self::PrivateSite { host } => format!("Fetch pages from the private address {host}"),
            Self::Effect { .. } | Self::Unknown => {
                "Something that this version does not know".to_owned()
            }
        }
    }
}

impl Preset {
    pub const ALL: [Self; 4] = [Self::ReadOnly, Self::Ask, Self::WorkspaceWrite, Self::FullAccess];

    pub fn effects(self) -> BTreeSet<Effect> {
        match self {
            Self::ReadOnly | Self::Ask => BTreeSet::new(),
            Self::WorkspaceWrite => [Effect::Write].into(),
            Self::FullAccess => [Effect::Write, Effect::Process, Effect::External].into(),
        }
    }
}

impl Policy {
    /// A client's policy within one session. Under a ceiling, nothing is allowed that was not.
    pub fn within(&self, preset: Option<Preset>, grants: &[Grant]) -> Self {
        let mut policy = self.clone();
        policy.read_only |= preset == Some(Preset::ReadOnly);
        if let Some(preset) = preset {
            policy.allowed = preset.effects();
        }
        for grant in grants.iter().filter(|grant| self.honours(grant)) {
            match grant {
                Grant::Effect { effect } => policy.allowed.extend([*effect]),
                Grant::Command { rule } => policy.allow.push(rule.clone()),
                Grant::Directory { path } => policy.directories.push(path.clone()),
                Grant::SecretFile { path } => {
                    policy.allow_secret_files.push(path.display().to_string());
                }
                Grant::Tool { name } => policy.remote.tools.push(name.clone()),
                Grant::Site { host } => policy.remote.sites.push(host.clone()),
                Grant::PrivateSite { host } => policy.remote.private_sites.push(host.clone()),
                Grant::Unknown => {}
            }
        }
        if self.client.has_ceiling() {
            policy.allowed.retain(|effect| self.allowed.contains(effect));
        }
        if policy.read_only {
            policy.allowed.clear();
            policy.sandbox = SandboxMode::Off;
        }
        policy
    }

    /// Whether a grant would take effect for the client whose own policy this is.
    pub fn honours(&self, grant: &Grant) -> bool {
        let is_within_flags = match grant {
            Grant::Effect { effect } => self.allowed.contains(effect),
            Grant::Command { .. } => self.allowed.contains(&Effect::Process),
            Grant::Tool { name } if super::remote::CODE_TOOLS.contains(&&**name) => {
                self.allowed.contains(&Effect::Process)
            }
            Grant::Tool { .. } | Grant::Site { .. } => self.allowed.contains(&Effect::External),
            Grant::Directory { .. }
            | Grant::SecretFile { .. }
            | Grant::PrivateSite { .. }
            | Grant::Unknown => false,
        };
        is_within_flags || !self.client.has_ceiling()
    }

    /// The preset that allows the same effects, if there is one.
    pub fn preset(&self) -> Option<Preset> {
        if self.read_only {
            return Some(Preset::ReadOnly);
        }
        [Preset::Ask, Preset::WorkspaceWrite, Preset::FullAccess]
            .into_iter()
            .find(|preset| preset.effects() == self.allowed)
    }

    /// Whether everything that `other` may do without asking, this may too.
    pub fn covers(&self, other: &Self) -> bool {
        let has_folder =
            |folder: &PathBuf| self.directories.iter().any(|own| folder.starts_with(own));
        let runs_commands = self.allowed.contains(&Effect::Process)
            || other.allow.iter().all(|rule| self.allow.contains(rule));
        other.directories.iter().all(has_folder)
            && other.allow_secret_files.iter().all(|name| self.allow_secret_files.contains(name))
            && (other.read_only
                || (!self.read_only
                    && runs_commands
                    && self.covers_sandbox(other)
                    && self.covers_remote(other)
                    && self.deny.iter().all(|rule| other.deny.contains(rule))
                    && other.allowed.is_subset(&self.allowed)))
    }
}
