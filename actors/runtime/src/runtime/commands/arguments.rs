//! Suggests what may follow a slash command.

use std::sync::Arc;

use rutter_core::id::WorkspaceId;
use rutter_core::protocol::{AgentSource, CommandArguments, MemoryFilter, PluginPartKind};
use rutter_core::refusal::Refusal;
use rutter_core::session::Standing;
use rutter_core::text::one_line;
use rutter_core::view::{Overview, Subagent};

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
        let (workspace, Standing { overview, .. }) = self.situation(client, scope).await?;
        let (verbs, (verb, _)) = (Verbs::of(name, &overview), verb_of(args));
        let mut all: Vec<_> = if verbs.unfinished.contains(&&*verb) {
            let objects = self.objects(client, scope, [name, &verb], &overview).await?;
            objects.iter().map(|(id, detail)| suggestion(format!("{verb} {id}"), detail)).collect()
        } else {
            let things = self.named_things(client, scope, name, workspace.id, &overview).await?;
            let verbs = verbs.whole.iter().chain(verbs.unfinished);
            verbs.map(|verb| suggestion((*verb).to_owned(), "")).chain(things).collect()
        };
        let query = args.to_lowercase();
        if all.iter().any(|one| one.args.to_lowercase() == query) {
            return Ok(Vec::new());
        }
        // A verb alone says nothing of which object is meant.
        let has_begun = !query.is_empty() && !verbs.unfinished.contains(&&*query);
        for one in all.iter_mut().filter(|one| has_begun && !verbs.unfinished.contains(&&*one.args))
        {
            let rest = one.args.to_lowercase().strip_prefix(&query).map(str::to_owned);
            one.finishes = rest.is_some_and(|rest| !rest.contains(' '));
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
        workspace: WorkspaceId,
        open: &Overview,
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
                let filter = SessionFilter {
                    workspace: Some(workspace),
                    archived: Some(false),
                    limit: SESSIONS_SEARCHED,
                    ..SessionFilter::default()
                };
                let sessions = self.list_sessions(None, filter).await?.items;
                let others = sessions.iter().filter(|one| one.id != open.session.id);
                others
                    .map(|one| {
                        suggestion(one.id.to_string(), one.title.as_deref().unwrap_or_default())
                    })
                    .collect()
            }
            _ => Vec::new(),
        })
    }

    /// What a verb can be done to, each with its detail.
    async fn objects(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        command_and_verb: [&str; 2],
        open: &Overview,
    ) -> Result<Vec<(String, String)>, Refusal> {
        Ok(match command_and_verb {
            ["agents", _] => {
                let agents = self.agents(client, scope).await?.items.into_iter();
                let own = agents
                    .filter(|one| matches!(one.source, AgentSource::Project | AgentSource::Global));
                own.map(|one| (one.id, one.description)).collect()
            }
            ["proof", verb] if verb != "add" => {
                let criteria = open.proof.criteria.iter();
                criteria
                    .map(|one| (one.criterion_id.to_string(), one.criterion.text.clone()))
                    .collect()
            }
            ["subagents", _] => {
                let named =
                    |one: &Subagent| (one.parentage.name.clone(), one.status.name().to_owned());
                open.subagents.iter().map(named).collect()
            }
            ["mcps", _] => {
                let servers = self.mcp_servers(client, scope).await?.items;
                servers.iter().map(|one| (one.name.clone(), one.standing())).collect()
            }
            ["memory", verb] if verb != "save" => {
                let filter = MemoryFilter { limit: MOST_SUGGESTED, ..MemoryFilter::default() };
                let memories = self.memories(client, scope, filter).await?.items.into_iter();
                let fitting =
                    memories.filter(|one| verb != if one.pinned { "pin" } else { "unpin" });
                fitting.map(|one| (one.id.to_string(), one.saved.title)).collect()
            }
            ["plugins", _] => self.contributions(client, scope, PluginPartKind::View).await?,
            ["decisions", _] => self.contributions(client, scope, PluginPartKind::Decider).await?,
            _ => Vec::new(),
        })
    }

    async fn contributions(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        kind: PluginPartKind,
    ) -> Result<Vec<(String, String)>, Refusal> {
        let plugins = self.settings_in(client, scope).await?.plugins;
        let parts = plugins.iter().flat_map(|plugin| {
            plugin.contributions.of_kind(kind).iter().map(|part| {
                (format!("{}:{}", plugin.name(), part.name), part.title.clone().unwrap_or_default())
            })
        });
        Ok(parts.collect())
    }
}

/// Those that apply to a session as it stands.
struct Verbs {
    whole: &'static [&'static str],
    /// Something has to follow these.
    unfinished: &'static [&'static str],
}

impl Verbs {
    fn of(command: &str, session: &Overview) -> Self {
        let (whole, unfinished): (&[&str], &[&str]) = match (command, &session.goal) {
            ("effort", _) => (&EFFORTS, &[]),
            ("agents", _) => {
                (&["new", "templates", "manage", "reload", "defs"], &["edit", "delete"])
            }
            ("permission", _) => (&["ask", "auto", "full", "read-only", "status"], &[]),
            ("sandbox", _) => (&["on", "off", "status"], &[]),
            ("plan", _) if session.plan.is_some() => (&["start", "later", "decline"], &["amend"]),
            ("goal", None) => (&["help"], &[]),
            ("goal", Some(goal)) if goal.can_pause => {
                (&["pause", "edit", "clear", "status", "help"], &[])
            }
            ("goal", Some(goal)) if goal.can_resume => {
                (&["resume", "edit", "clear", "status", "help"], &[])
            }
            ("goal", Some(_)) => (&["edit", "clear", "status", "help"], &[]),
            ("proof", _) if session.proof.is_empty() => (&[], &["add"]),
            ("proof", _) => (
                &[],
                &[
                    "add", "edit", "accept", "reject", "na", "reopen", "remove", "require",
                    "optional",
                ],
            ),
            ("subagents", _) => (&["background"], &["open", "stop", "resume", "merge", "discard"]),
            ("skills", _) => (&["new"], &[]),
            ("mcps", _) => (&["allow"], &["connect", "login", "logout"]),
            ("plugins", _) => (&["doctor"], &["view"]),
            ("decisions", _) => (&["off"], &["use"]),
            ("memory", _) => (&[], &["save", "show", "pin", "unpin", "forget"]),
            _ => (&[], &[]),
        };
        Self { whole, unfinished }
    }
}

fn suggestion(args: String, detail: &str) -> CommandArguments {
    CommandArguments { args, detail: one_line(detail, DETAIL_CHARS), finishes: false }
}
