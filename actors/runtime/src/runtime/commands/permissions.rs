//! `/permission` and `/tools`: what runs without asking.

use std::fmt::Write;
use std::sync::Arc;

use rutter_core::permission::{Access, Policy, Preset, Remote, SandboxMode, Verdict};
use rutter_core::protocol::SessionPatch;
use rutter_core::refusal::Refusal;
use rutter_core::tool::Effect;
use rutter_tools::Offer;

use super::markdown::{escape, list};
use crate::client::Client;
use crate::run::Toolbox;
use crate::runtime::{Runtime, Scope};
use crate::servers::Muster;

const MODES: [(&str, Preset, &str); 4] = [
    ("ask", Preset::Ask, "changes and commands ask first"),
    ("auto", Preset::WorkspaceWrite, "files are changed without asking, and commands ask first"),
    ("full", Preset::FullAccess, "files are changed and commands run without asking"),
    ("read-only", Preset::ReadOnly, "nothing is changed, and no command runs"),
];

impl Runtime {
    pub(super) async fn permission_command(
        &self,
        client: &Arc<Client>,
        id: &str,
        mode: &str,
    ) -> Result<String, Refusal> {
        if matches!(mode, "" | "status") {
            return self.permission_status(client, id).await;
        }
        let known = MODES.into_iter().find(|(name, ..)| name.eq_ignore_ascii_case(mode));
        let (_, preset, _) = known.ok_or_else(|| {
            Refusal::invalid("there is no such mode; give ask, auto, full, read-only or status")
        })?;
        self.update_session(
            client,
            id,
            SessionPatch { preset: Some(preset), ..SessionPatch::default() },
        )
        .await?;
        Ok(describe_mode(Some(preset)))
    }

    pub(super) async fn tools_command(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<String, Refusal> {
        let policy = self.outlook(client, scope).await?.permissions;
        let mut text = "| Tool | Effect | State |\n|---|---|---|\n".to_owned();
        for tool in [rutter_tools::specs(Offer::All), rutter_tools::deferred_specs()].concat() {
            let Some(effect) = rutter_tools::effect_of(&tool.name) else { continue };
            _ = writeln!(
                text,
                "| `{}` | {} | {} |",
                tool.name,
                describe_effect(effect),
                if policy.agent_without(&tool.name).is_some() {
                    "off"
                } else {
                    state(&policy, effect)
                }
            );
        }
        let servers =
            self.muster(client, self.situation(client, scope).await?.0, Muster::Prune).await;
        for tool in
            Toolbox::new(Arc::default(), servers.map(|(_, servers)| servers).unwrap_or_default())
                .tools
        {
            let access = Access {
                remote: Some(Remote::Tool { names: tool.names(), is_mcp: true }),
                ..Access::new(Effect::External)
            };
            let state = match policy.judge(&access, |_| false) {
                _ if policy.agent_without_any(&tool.names()).is_some()
                    || tool.tool.parameters.is_err() =>
                {
                    "off"
                }
                Verdict::Allow => "on",
                Verdict::Ask(_) => "ask",
                Verdict::Deny(_) => "off",
            };
            _ = writeln!(text, "| `{}` | uses an MCP server | {state} |", tool.alias);
        }
        Ok(text + &rules(&policy))
    }

    async fn permission_status(&self, client: &Arc<Client>, id: &str) -> Result<String, Refusal> {
        let outlook = self.outlook(client, Scope::Session(id)).await?;
        let policy = &outlook.permissions;
        let mut text = describe_mode(outlook.preset) + "\n\n| A call that | State |\n|---|---|\n";
        for effect in [Effect::Read, Effect::Write, Effect::Process, Effect::External] {
            _ = writeln!(text, "| {} | {} |", describe_effect(effect), state(policy, effect));
        }
        _ = writeln!(
            text,
            "\nFolders: {}",
            list(policy.directories.iter().map(|folder| folder.display()))
        );
        text += &rules(policy);
        let grants = self.grants(id).await?;
        if !grants.is_empty() {
            text.push_str("\nGranted for this session:\n\n");
            text.extend(grants.iter().map(|grant| format!("- {}\n", escape(&grant.label))));
        }
        Ok(text)
    }
}

fn describe_mode(preset: Option<Preset>) -> String {
    match MODES.into_iter().find(|(_, own, _)| Some(*own) == preset) {
        Some((name, _, meaning)) => format!("The mode is **{name}**: {meaning}."),
        None => "The mode is **custom**: it follows the launch flags.".to_owned(),
    }
}

fn describe_effect(effect: Effect) -> &'static str {
    match effect {
        Effect::Read => "reads files",
        Effect::Write => "changes files",
        Effect::Process => "runs commands",
        Effect::External => "uses the network",
        Effect::Internal => "stays in Rutter",
    }
}

fn state(policy: &Policy, effect: Effect) -> &'static str {
    let lists_commands = policy.restrictions.iter().any(|limits| limits.commands.is_some());
    match policy.judge(&Access::new(effect), |_| false) {
        _ if effect == Effect::Process && policy.sandbox == SandboxMode::On => "on, in the sandbox",
        Verdict::Allow => "on",
        Verdict::Ask(_) => "ask",
        Verdict::Deny(_) if !policy.read_only && lists_commands && effect == Effect::Process => {
            "only the agent's commands"
        }
        Verdict::Deny(_) => "off",
    }
}

fn rules(policy: &Policy) -> String {
    let kinds = [
        ("Commands that run without asking", list(&policy.allow)),
        ("Commands that never run", list(&policy.deny)),
        ("Tools that run without asking", list(&policy.remote.tools)),
        (
            "Sites that are fetched without asking",
            list(policy.remote.sites.iter().chain(&policy.remote.private_sites)),
        ),
    ];
    let in_force = kinds.into_iter().filter(|(_, rules)| !rules.is_empty() && !policy.read_only);
    in_force.map(|(heading, rules)| format!("\n{heading}: {rules}\n")).collect()
}
