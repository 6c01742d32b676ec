//! Suggests what may follow a slash command.

use std::sync::Arc;

use rutter_core::protocol::CommandArguments;
use rutter_core::refusal::Refusal;
use rutter_core::text::one_line;

use super::{registry, verb_of};
use crate::catalog::SessionFilter;
use crate::client::Client;
use crate::runtime::{Runtime, Scope};
use crate::settings::EFFORTS;

const MOST_SUGGESTED: usize = 50;
const SESSIONS_SEARCHED: usize = 200;
const DETAIL_CHARS: usize = 120;

impl Runtime {
    /// `typed` is a command without its slash. Once its arguments are whole, nothing is suggested.
    pub async fn command_arguments(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        typed: &str,
    ) -> Result<Vec<CommandArguments>, Refusal> {
        let (name, args) = verb_of(typed);
        let Some(name) = registry::usual_name(&name) else { return Ok(Vec::new()) };
        let verbs = verbs_of(name).iter().map(|verb| suggestion((*verb).to_owned(), ""));
        let mut all: Vec<_> = verbs.chain(self.named_things(client, scope, name).await?).collect();
        let query = args.to_lowercase();
        if all.iter().any(|one| one.args.to_lowercase() == query) {
            return Ok(Vec::new());
        }
        for one in &mut all {
            let rest = one.args.to_lowercase().strip_prefix(&query).map(str::to_owned);
            one.finishes = !query.is_empty() && rest.is_some_and(|rest| !rest.contains(' '));
        }
        all.sort_by_key(|one| !one.finishes);
        let has_words =
            |text: &str| format!(" {}", text.to_lowercase()).contains(&format!(" {query}"));
        all.retain(|one| has_words(&one.args) || has_words(&one.detail));
        all.truncate(MOST_SUGGESTED);
        Ok(all)
    }

    async fn named_things(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        command: &str,
    ) -> Result<Vec<CommandArguments>, Refusal> {
        let switch = |name: &str, is_on: bool, detail: &str| {
            suggestion(format!("{} {name}", if is_on { "off" } else { "on" }), detail)
        };
        Ok(match command {
            "skills" => {
                let skills = self.skills(client, scope).await?.items;
                let used = skills.iter().filter(|one| !one.shadowed);
                used.map(|one| switch(&one.name, one.enabled, &one.description)).collect()
            }
            "mcps" => {
                let servers = self.mcp_servers(client, scope).await?.items;
                servers.iter().map(|one| switch(&one.name, one.enabled, &one.standing())).collect()
            }
            "plugins" => {
                let plugins = self.plugins(client, scope).await?.into_iter();
                plugins
                    .map(|one| switch(&one.about.name, one.enabled, &one.about.description))
                    .collect()
            }
            "agents" => {
                let offered =
                    self.agents(client, scope).await?.items.into_iter().filter(|one| one.offered);
                offered.map(|one| suggestion(one.id, &one.description)).collect()
            }
            "resume" | "compare" => {
                let (workspace, open) = self.situation(client, scope).await?;
                let filter = SessionFilter {
                    workspace: Some(workspace.id),
                    archived: Some(false),
                    limit: SESSIONS_SEARCHED,
                    ..SessionFilter::default()
                };
                let sessions = self.list_sessions(None, filter).await?.items;
                let others = sessions.iter().filter(|one| one.id != open.overview.session.id);
                others
                    .map(|one| {
                        suggestion(one.id.to_string(), one.title.as_deref().unwrap_or_default())
                    })
                    .collect()
            }
            _ => Vec::new(),
        })
    }
}

fn verbs_of(command: &str) -> &'static [&'static str] {
    match command {
        "effort" => &EFFORTS,
        "agents" => &["new", "templates", "manage", "edit", "delete", "reload", "defs"],
        "permission" => &["ask", "auto", "full", "read-only", "status"],
        "sandbox" => &["on", "off", "status"],
        "plan" => &["start", "amend", "later", "decline"],
        "goal" => &["pause", "resume", "edit", "clear", "status", "help"],
        "proof" => &["add", "edit", "accept", "reject", "na", "reopen", "remove"],
        "subagents" => &["open", "stop", "resume", "merge", "discard", "background"],
        "skills" => &["new"],
        "mcps" => &["allow", "connect", "login", "logout"],
        "plugins" => &["doctor", "view"],
        "memory" => &["save", "show", "pin", "unpin", "forget"],
        _ => &[],
    }
}

fn suggestion(args: String, detail: &str) -> CommandArguments {
    CommandArguments { args, detail: one_line(detail, DETAIL_CHARS), finishes: false }
}
