//! An agent's limits. They hold over every flag, preset and grant, and never allow anything.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rule::{Match, wildcard_matches};
use super::{Access, ApprovalKind, Concern, Policy, Rule, SandboxMode};
use crate::tool::Effect;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Restriction {
    /// The id of the agent that it belongs to.
    pub agent: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// The only tools. `*` matches any text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub denied_tools: BTreeSet<String>,
    /// Effects that need approval each time.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub asks: BTreeSet<Effect>,
    /// The only commands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commands: Option<Vec<Rule>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub denied_commands: Vec<Rule>,
    /// Commands that need approval each time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asked_commands: Vec<Rule>,
    /// Commands that `asks` leaves to the rest of the policy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unasked_commands: Vec<Rule>,
    /// A path outside the workspace is denied rather than asked about.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stays_inside: bool,
}

impl Restriction {
    pub fn is_empty(&self) -> bool {
        *self == Self { agent: self.agent.clone(), ..Self::default() }
    }

    pub fn has_tool(&self, tool: &str) -> bool {
        self.has_tool_called(&[tool])
    }

    /// For a tool that goes by several names, any of which a list may use.
    pub fn has_tool_called(&self, own: &[impl AsRef<str>]) -> bool {
        let names = |patterns: &BTreeSet<String>| {
            patterns
                .iter()
                .any(|pattern| own.iter().any(|name| wildcard_matches(pattern, name.as_ref())))
        };
        self.tools.as_ref().is_none_or(names) && !names(&self.denied_tools)
    }

    fn denial(&self, access: &Access, is_outside: bool) -> Option<String> {
        let agent = &self.agent;
        if self.stays_inside && is_outside {
            return Some(format!("Denied: the {agent} agent stays inside the workspace."));
        }
        let rules = self.commands.as_ref().filter(|_| access.effect == Effect::Process)?;
        let listed: Vec<_> = rules.iter().map(|rule| format!("`{rule}`")).collect();
        (!is_plainly(access, rules)).then(|| {
            format!(
                "Denied: the {agent} agent may run only these commands, written plainly and with no redirect to a file: {}.",
                listed.join(", ")
            )
        })
    }

    fn asks_about(&self, access: &Access) -> bool {
        let may_match = access.command.as_ref().is_some_and(|command| {
            self.asked_commands
                .iter()
                .any(|rule| command.unclear.is_some() || rule.denies_any(command) >= Match::Maybe)
        });
        may_match
            || (self.asks.contains(&Effect::Write) && writes(access))
            || (self.asks.contains(&access.effect) && !is_plainly(access, &self.unasked_commands))
    }
}

impl Policy {
    /// Apply it after a session's preset and grants.
    pub fn restricted(mut self, restriction: &Restriction) -> Self {
        if restriction.is_empty() || self.restrictions.contains(restriction) {
            return self;
        }
        if restriction.read_only {
            (self.read_only, self.sandbox) = (true, SandboxMode::Off);
            self.allowed.clear();
        }
        self.deny.extend_from_slice(&restriction.denied_commands);
        self.restrictions.push(restriction.clone());
        self
    }

    /// The agent that goes without this tool, if there is one.
    pub fn agent_without(&self, tool: &str) -> Option<&str> {
        self.agent_without_any(&[tool])
    }

    /// The same, for a tool that goes by several names.
    pub fn agent_without_any(&self, names: &[impl AsRef<str>]) -> Option<&str> {
        let lacking =
            self.restrictions.iter().find(|restriction| !restriction.has_tool_called(names));
        lacking.map(|restriction| restriction.agent.as_str())
    }

    pub(super) fn agent_denial(&self, access: &Access) -> Option<String> {
        let is_outside =
            || access.paths().any(|path| !self.directories.iter().any(|own| path.starts_with(own)));
        self.restrictions.iter().find_map(|restriction| restriction.denial(access, is_outside()))
    }

    /// No grant settles it, so none is offered.
    pub(super) fn agent_concern(&self, access: &Access) -> Option<Concern> {
        let asking = self.restrictions.iter().find(|restriction| restriction.asks_about(access))?;
        Some(Concern {
            kind: ApprovalKind::Effect,
            reason: format!("the {} agent asks first", asking.agent),
            remedy: "by changing `permission` in the agent's file".to_owned(),
            grant: None,
            prefix_grants: Vec::new(),
        })
    }
}

fn writes(access: &Access) -> bool {
    !access.writes.is_empty()
        || access.command.as_ref().is_some_and(|command| command.writes_unknown_file)
}

/// Whether it is a command that surely does no more than these rules name.
fn is_plainly(access: &Access, rules: &[Rule]) -> bool {
    access.command.as_ref().is_some_and(|command| {
        command.unclear.is_none()
            && !writes(access)
            && command.parts.iter().all(|part| rules.iter().any(|rule| rule.allows(part)))
    })
}
