//! Commands that stand for a prompt: templates, skills, and the prompts of MCP servers.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rutter_core::permission::{Access, Verdict};
use rutter_core::protocol::{CommandInfo, CommandSource, RunsIn};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_core::tool::Effect;
use rutter_mcp::{Caller, Prompt, Server};
use rutter_resources::library::{Library, Template, words};
use tokio::time::timeout;

use super::commands::is_built_in;
use super::skills::no_such_skill;
use super::{Runtime, Scope};
use crate::client::Client;
use crate::servers::Muster;
use crate::services::blocking;

const SKILL: &str = "skill:";
const MCP: [&str; 2] = ["mcp:", "mcp__"];
const DESCRIPTION_CHARS: usize = 200;
const PROMPT_PATIENCE: Duration = Duration::from_secs(30);

impl Runtime {
    /// The prompt that `/name arguments` stands for. `None` if nothing has that name, as with a path.
    pub(super) async fn expand(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        typed: &str,
    ) -> Result<Option<String>, Refusal> {
        let Some(command) = typed.trim().strip_prefix('/') else { return Ok(None) };
        let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        let (name, arguments) = (name.to_lowercase(), arguments.trim().to_owned());
        if MCP.iter().any(|start| name.starts_with(start)) {
            return self.expand_servers_prompt(client, scope, &name, &arguments).await.map(Some);
        }
        let (shelves, _) = self.skill_shelves(client, scope).await?;
        let (prompt, requires) =
            blocking(move || find(&shelves.load(), &name, &arguments)).await??.unzip();
        for effect in requires.unwrap_or_default() {
            let policy = self.outlook(client, scope).await?.permissions;
            if matches!(policy.judge(&Access::new(effect), |_| false), Verdict::Deny(_)) {
                let (need, flag) = if effect == Effect::Write {
                    ("change files", "--allow-write")
                } else {
                    ("run commands", "--allow-process")
                };
                let message = format!(
                    "this command has to {need}, which this run may not; use another mode or agent, or {flag}"
                );
                return Err(Refusal::new(ErrorCode::CapabilityCeiling, message));
            }
        }
        Ok(prompt)
    }

    async fn expand_servers_prompt(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: &str,
        arguments: &str,
    ) -> Result<String, Refusal> {
        let (_, mut servers) =
            self.muster(client, self.situation(client, scope).await?.0, Muster::Start).await?;
        let name = name.replace("__", ":");
        servers.retain(|server| {
            name.starts_with(&prompt_command(&server.name, "").replace("__", ":"))
        });
        _ = timeout(PROMPT_PATIENCE, join_all(servers.iter().map(|server| server.settled()))).await;
        let unavailable = |problem| {
            Refusal::new(ErrorCode::McpUnavailable, format!("/{}: {problem}", one_line(&name, 80)))
        };
        let (server, prompt) = prompts_of(&servers)
            .find(|(server, prompt)| {
                prompt_command(&server.name, &prompt.name).replace("__", ":") == name
            })
            .ok_or_else(|| {
                unavailable("no connected server has this prompt; /mcps shows them".to_owned())
            })?;
        let caller = Caller { patience: PROMPT_PATIENCE, progress: Arc::new(|_| {}), ask: None };
        server.prompt(&prompt, &words(arguments), &caller).await.map_err(unavailable)
    }
}

pub fn commands_of(
    library: &Library,
    lists_skills: bool,
    servers: &[Arc<Server>],
) -> Vec<CommandInfo> {
    let command = |source, name, usage: Option<&str>, description: &str| CommandInfo {
        name,
        aliases: Vec::new(),
        usage: usage
            .filter(|usage| !usage.is_empty())
            .map(|usage| one_line(usage, DESCRIPTION_CHARS)),
        description: one_line(description, DESCRIPTION_CHARS),
        runs_in: RunsIn::Host,
        terminal_only: false,
        source: Some(source),
    };
    let templates = library.templates.iter().map(|one| {
        command(
            CommandSource::Template,
            template_command(one),
            one.argument_hint.as_deref(),
            &one.description,
        )
    });
    let skills = library.usable_skills().filter(|skill| skill.is_command && lists_skills);
    let skills = skills.map(|one| {
        command(
            CommandSource::Skill,
            format!("{SKILL}{}", one.info.name),
            one.argument_hint.as_deref(),
            &one.info.description,
        )
    });
    let prompts = prompts_of(servers).map(|(server, one)| {
        command(
            CommandSource::Mcp,
            prompt_command(&server.name, &one.name),
            Some(&one.usage()),
            one.description.as_deref().unwrap_or(&one.name),
        )
    });
    templates.chain(skills).chain(prompts).collect()
}

pub fn prompt_command(server: &str, prompt: &str) -> String {
    format!("mcp:{server}:{prompt}")
        .to_lowercase()
        .replace(|letter: char| letter.is_whitespace() || letter.is_control(), "-")
}

/// Rutter's own commands keep their names.
pub fn template_command(template: &Template) -> String {
    let name = &template.name;
    let is_reserved = is_built_in(name)
        || [SKILL, "agent:"].iter().chain(&MCP).any(|start| name.starts_with(start));
    if is_reserved { format!("prompt:{name}") } else { name.clone() }
}

fn prompts_of(servers: &[Arc<Server>]) -> impl Iterator<Item = (&Arc<Server>, Prompt)> {
    servers.iter().flat_map(|server| {
        server.status().offer.prompts.clone().into_iter().map(move |prompt| (server, prompt))
    })
}

/// With what it cannot do without. A skill also answers to its bare name, as in Claude Code.
fn find(
    library: &Library,
    name: &str,
    arguments: &str,
) -> Result<Option<(String, Vec<Effect>)>, Refusal> {
    if let Some(template) =
        library.templates.iter().find(|template| template_command(template) == name)
    {
        return Ok(Some((template.prompt(arguments), template.requires.clone())));
    }
    let (bare, is_skill) = name.strip_prefix(SKILL).map_or((name, false), |bare| (bare, true));
    let broken = library
        .warnings
        .iter()
        .find(|warning| warning.name.trim_start_matches('/').eq_ignore_ascii_case(bare));
    match (library.skills.iter().find(|skill| skill.info.name == bare), broken) {
        _ if is_built_in(name) => Ok(None),
        (Some(skill), _) if skill.info.enabled => Ok(Some((skill.prompt(arguments), Vec::new()))),
        (Some(_), _) => {
            Err(Refusal::invalid(format!("the skill {bare} is off; turn it on with /skills")))
        }
        (None, Some(warning)) => Err(Refusal::invalid(format!("this cannot be used: {warning}"))),
        (None, None) if is_skill => Err(no_such_skill(bare)),
        // No path is spelt so.
        (None, None) if name.contains(':') && !name.contains(['/', '.']) => {
            let message = format!(
                "there is no command /{}; see that its plugin is on, or its project trusted",
                one_line(name, 80)
            );
            Err(Refusal::new(ErrorCode::UnknownCommand, message))
        }
        (None, None) => Ok(None),
    }
}
