//! Judges a call that leaves the machine: an MCP tool, a search or a page. Also one that starts an interpreter.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rule::wildcard_matches;
use super::{ApprovalKind, Concern, Grant, Policy, Remote};
use crate::tool::Effect;

pub const PYTHON_RUN: &str = "python_run";
pub const PYTHON_INSTALL: &str = "python_install";
pub const BROWSER_CHECK: &str = "browser_check";
pub(super) const CODE_TOOLS: [&str; 3] = [PYTHON_RUN, PYTHON_INSTALL, BROWSER_CHECK];

/// What may be reached without `external` being allowed. In each, `*` matches any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RemoteRules {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<String>,
    /// Hosts on this machine or its network, which `external` does not cover.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub private_sites: Vec<String>,
}

impl RemoteRules {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Policy {
    pub(super) fn remote_concern(&self, remote: &Remote) -> Option<Concern> {
        let is_external = self.allowed.contains(&Effect::External);
        let names = |patterns: &[String], name: &str| {
            patterns.iter().any(|pattern| wildcard_matches(pattern, name))
        };
        let (kind, reason, remedy, grant) = match remote {
            Remote::Tool { names: own, is_mcp } => {
                if is_external || own.iter().any(|name| names(&self.remote.tools, name)) {
                    return None;
                }
                let (reason, flag) = match is_mcp {
                    true => ("it uses an MCP server", "--allow-mcp"),
                    false => ("it uses the network", "--allow-external"),
                };
                let grant = Grant::Tool { name: own.first().cloned().unwrap_or_default() };
                let remedy = format!("with {flag}, or in permissions.allowTools");
                (ApprovalKind::Effect, reason.to_owned(), remedy, grant)
            }
            Remote::Interpreter(tool) => {
                if self.allowed.contains(&Effect::Process) || self.names_exactly(tool) {
                    return None;
                }
                let flag = if *tool == PYTHON_RUN { "--allow-analysis" } else { "--allow-process" };
                let remedy = format!("with {flag}, or in permissions.allowTools");
                (
                    ApprovalKind::Effect,
                    "it runs code".to_owned(),
                    remedy,
                    Grant::Tool { name: (*tool).to_owned() },
                )
            }
            Remote::Packages(tool) => {
                return (!self.names_exactly(tool)).then(|| Concern {
                    kind: ApprovalKind::Effect,
                    reason: "it installs packages from the network".to_owned(),
                    remedy: format!("by adding {tool} to permissions.allowTools"),
                    grant: None,
                    prefix_grants: Vec::new(),
                });
            }
            Remote::Site { host, is_private: true } => {
                if names(&self.remote.private_sites, host) {
                    return None;
                }
                (
                    ApprovalKind::PrivateAddress,
                    format!("{host} is on this machine or a private network"),
                    format!("by adding {host:?} to permissions.allowPrivateSites"),
                    Grant::PrivateSite { host: host.clone() },
                )
            }
            Remote::Site { host, is_private: false } => {
                if is_external || names(&self.remote.sites, host) {
                    return None;
                }
                let remedy = "with --allow-external, or in permissions.allowSites".to_owned();
                let grant = Grant::Site { host: host.clone() };
                (ApprovalKind::Effect, "it uses the network".to_owned(), remedy, grant)
            }
        };
        // A `*` in a name that a model wrote would be read as a pattern.
        let grant = Some(grant).filter(|grant| !grant.label().contains('*'));
        Some(Concern { kind, reason, remedy, grant, prefix_grants: Vec::new() })
    }

    /// A pattern that was written for servers' tools must not let code run.
    pub(super) fn names_exactly(&self, tool: &str) -> bool {
        self.remote.tools.iter().any(|name| name == tool)
    }

    pub(super) fn covers_remote(&self, other: &Self) -> bool {
        let has_all =
            |own: &[String], others: &[String]| others.iter().all(|name| own.contains(name));
        let (own, others) = (&self.remote, &other.remote);
        let runs = |tool: &&str| {
            self.names_exactly(tool)
                || !other.names_exactly(tool)
                || (*tool != PYTHON_INSTALL && self.allowed.contains(&Effect::Process))
        };
        has_all(&own.private_sites, &others.private_sites)
            && CODE_TOOLS.iter().all(runs)
            && (self.allowed.contains(&Effect::External)
                || (others
                    .tools
                    .iter()
                    .all(|tool| own.tools.contains(tool) || CODE_TOOLS.contains(&&**tool))
                    && has_all(&own.sites, &others.sites)))
    }
}
