//! Slash commands. The host's answer in Markdown, in which all text from elsewhere is escaped.

mod agents;
mod arguments;
mod artifacts;
mod changelog;
mod choices;
mod context;
mod diff;
mod gc;
mod goal;
mod markdown;
mod mcps;
mod memory;
mod permissions;
mod plan;
mod plugins;
mod proof;
mod registry;
mod reload;
mod request;
mod sandbox;
mod skills;
mod stats;
mod subagents;

use std::sync::Arc;

use rutter_core::id::RequestId;
use rutter_core::protocol::{Changelog, CommandInfo, CommandResult, Compact, Prompt, RunCommand};
use rutter_core::refusal::{ErrorCode, Refusal};

use super::expansion::commands_of;
use super::{Runtime, Scope};
use crate::VERSION;
use crate::client::Client;
use crate::servers::Muster;
use crate::services::blocking;
use registry::Action;
pub(super) use registry::is_built_in;
pub(crate) use reload::Inventory;

/// It spells out the arguments, since a small model is not offered the tool's schema.
const ASK: &str = "Call ask_user_question now, before any other tool or text, to put my question below \
    to me as a choice between 2 to 4 concrete options. Its arguments are {\"questions\": [{\"header\", \
    \"question\", \"options\": [{\"label\", \"description\", \"recommended\"}]}]}. Recommend at most one \
    option, and go on from my answer.";

impl Runtime {
    pub fn commands(&self) -> Vec<CommandInfo> {
        registry::list()
    }

    /// With its templates, skills and servers' prompts. For a person, this starts the servers.
    pub async fn commands_for(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Vec<CommandInfo>, Refusal> {
        let (client, (workspace, _)) = (client.clone(), self.situation(client, scope).await?);
        // A broken configuration is reported when it is next used.
        let (roster, servers) =
            self.muster(&client, workspace.clone(), Muster::for_client(&client)).await.ok().unzip();
        let (shelves, settings) = self.skill_shelves(&client, scope).await?;
        blocking(move || {
            let library = shelves.load();
            if let Some(roster) = roster {
                client
                    .inventories()
                    .entry(workspace.id)
                    .or_insert_with(|| Inventory::of(&library, roster));
            }
            [
                registry::list(),
                commands_of(
                    &library,
                    settings.config.tui.skill_slash_commands,
                    &servers.unwrap_or_default(),
                ),
            ]
            .concat()
        })
        .await
    }

    /// One version's entry or, with no version, all of them.
    pub fn changelog(&self, version: &str) -> Result<Changelog, Refusal> {
        let text = changelog::entries(version)?;
        let version = if version.is_empty() { VERSION } else { version.trim_start_matches('v') };
        Ok(Changelog { version: version.to_owned(), text })
    }

    pub async fn run_command(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        RunCommand { request_id, name, args }: RunCommand,
    ) -> Result<CommandResult, Refusal> {
        let (name, args) = match name.strip_prefix("agent:") {
            Some(id) => ("agents".to_owned(), format!("use {id}")),
            None => (name, args),
        };
        let args = args.trim();
        let id = || match scope {
            Scope::Session(id) => Ok(id),
            Scope::Client | Scope::Workspace(_) => Err(Refusal::invalid(format!(
                "/{} needs a session; send a prompt first",
                name.trim()
            ))
            .about("session")),
        };
        let started = |receipt| CommandResult { text: None, receipt: Some(receipt) };
        let action = match registry::find(&name) {
            Err(unknown) if unknown.code == ErrorCode::UnknownCommand => {
                let typed = format!("/{} {args}", name.trim()).trim_end().to_owned();
                let text = self.expand(client, scope, &typed).await?.ok_or(unknown)?;
                return self
                    .prompt(
                        client,
                        id()?,
                        Prompt { display: Some(typed), ..Prompt::new(request_id, text) },
                    )
                    .await
                    .map(started);
            }
            action => action?,
        };
        let text = match action {
            Action::Skills => self.skills_command(client, scope, args).await?,
            Action::Mcps => self.mcps_command(client, scope, args).await?,
            Action::Plugins => self.plugins_command(client, scope, args).await?,
            Action::Decisions => self.decisions_command(client, scope, args).await?,
            Action::Memory => self.memory_command(client, scope, args).await?,
            Action::Artifacts => artifacts::list(&self.artifacts(id()?).await?, args),
            Action::Context => context::describe(&self.context_report(client, id()?).await?),
            Action::Model => self.model_command(client, id()?, args).await?,
            Action::Effort => self.effort_command(client, id()?, args).await?,
            Action::Agents => self.agents_command(client, scope, args).await?,
            Action::Permission => self.permission_command(client, id()?, args).await?,
            Action::Sandbox => self.sandbox_command(client, scope, args).await?,
            Action::Plan => return self.plan_command(client, id()?, args).await,
            Action::Proof => self.proof_command(client, id()?, args).await?,
            Action::Stats => self.stats_command(client, id()?).await?,
            Action::Subagents => self.subagents_command(client, id()?, args).await?,
            Action::Request => self.request_command(id()?, args).await?,
            Action::Verify => self.verify_command(id()?).await?,
            Action::Diff => self.diff_command(client, id()?, args).await?,
            Action::Goal => return self.goal_command(client, id(), args).await,
            Action::Gc => self.gc_command(client, args).await?,
            Action::Tools => self.tools_command(client, scope).await?,
            Action::Reload => self.reload(client, scope).await?,
            Action::Changelog => changelog::entries(args)?,
            Action::Compact => {
                let focus = (!args.is_empty()).then(|| args.to_owned());
                return self
                    .compact(client, id()?, Compact { focus, ..Compact::default() })
                    .await
                    .map(started);
            }
            Action::Ask => {
                return self.prompt(client, id()?, ask(request_id, args)?).await.map(started);
            }
        };
        Ok(CommandResult { text: Some(text), receipt: None })
    }
}

fn ask(request_id: RequestId, question: &str) -> Result<Prompt, Refusal> {
    if question.is_empty() {
        return Err(Refusal::invalid("/ask needs a question after it"));
    }
    Ok(Prompt {
        display: Some(format!("/ask {question}")),
        ..Prompt::new(request_id, format!("{ASK}\n\n{question}"))
    })
}

/// The first word in lower case, and the rest.
fn verb_of(args: &str) -> (String, &str) {
    let (verb, rest) = args.split_once(char::is_whitespace).unwrap_or((args, ""));
    (verb.to_lowercase(), rest.trim())
}
