//! A session's agent as one run uses it: its definition, and the model and effort that follow.

use std::sync::Arc;

use rutter_core::event::Notice;
use rutter_core::model::{ApiMode, ModelAddress};
use rutter_core::protocol::{AgentInfo, BUILD_AGENT};
use rutter_core::refusal::Refusal;
use rutter_core::session::Standing;
use rutter_core::text::one_line;
use rutter_providers::newest_claude;
use rutter_resources::agents::{Agent, Sources, id_of};

use crate::client::Client;
use crate::responder::Responder;
use crate::settings::{AUTO_EFFORT, Settings};

/// Claude Code's names for whichever model of a family is the newest.
const FAMILIES: [&str; 4] = ["fable", "opus", "sonnet", "haiku"];
const DESCRIPTION_CHARS: usize = 300;

#[derive(Clone)]
pub struct ActiveAgent {
    pub definition: Arc<Agent>,
    /// In place of the session's model.
    pub endpoint: Option<Responder>,
    /// In place of the configured effort.
    effort: Option<String>,
    /// That its model cannot be used.
    pub notice: Option<Notice>,
}

impl Default for ActiveAgent {
    fn default() -> Self {
        Self { definition: Arc::new(Agent::build()), endpoint: None, effort: None, notice: None }
    }
}

impl ActiveAgent {
    /// `usual` is the model that the session would use without it. Blocks.
    pub fn new(
        agent: Agent,
        client: &Client,
        settings: &Settings,
        session: &Standing,
        usual: Option<&Responder>,
    ) -> Self {
        let flags = &client.flags;
        let is_flagged = flags.agent.as_deref().is_some_and(|flagged| id_of(flagged) == agent.id);
        let has_chosen_model =
            session.chosen_model.is_some() || (is_flagged && flags.model.is_some());
        let has_chosen_effort = session.overview.session.effort.is_some() || flags.effort.is_some();
        // A recording must send nothing anywhere.
        let is_live = usual.is_none_or(|usual| usual.provider().is_some());
        let wanted = agent.model.as_deref().filter(|_| is_live && !has_chosen_model);
        let endpoint = wanted.and_then(|model| endpoint(model, client, settings, session, usual));
        let notice = endpoint.as_ref().and_then(|found| found.as_ref().err()).map(|problem| {
            let id = &agent.id;
            Notice::new(
                "agent_model",
                format!("the {id} agent uses this session's model, not its own: {problem}"),
            )
        });
        Self {
            endpoint: endpoint.and_then(Result::ok),
            effort: agent.reasoning.effort.clone().filter(|_| !has_chosen_effort),
            notice,
            definition: Arc::new(agent),
        }
    }

    pub fn id(&self) -> &str {
        &self.definition.id
    }

    /// `usual` is the effort that the session would use without it.
    pub fn effort<'a>(&'a self, usual: Option<&'a str>) -> Option<&'a str> {
        self.effort.as_deref().or(usual).filter(|effort| *effort != AUTO_EFFORT)
    }
}

/// `None` for a family's name at a provider that does not have the family.
pub fn endpoint(
    model: &str,
    client: &Client,
    settings: &Settings,
    session: &Standing,
    usual: Option<&Responder>,
) -> Option<Result<Responder, String>> {
    let name = model.to_lowercase();
    // Claude Code asks for the long window so, and Rutter always uses the whole of it.
    let family = name.trim_end_matches("[1m]");
    let model = if FAMILIES.contains(&family) {
        let address = usual.map(Responder::address).filter(serves_claude)?;
        format!("{}/{}", address.provider, newest_claude(family)?)
    } else {
        model.to_owned()
    };
    let endpoint = settings.provider_for(client, session, &model).map_err(|error| error.message);
    // Otherwise the whole name would be sent to whichever server the session uses.
    let is_misdirected = |endpoint: &Responder| {
        endpoint.address().model == model && settings.catalog(client).names_provider(&model)
    };
    Some(endpoint.and_then(|endpoint| match is_misdirected(&endpoint) {
        true => Err(format!("the provider of {model} is not connected")),
        false => Ok(endpoint),
    }))
}

/// A profile or a gateway for Anthropic may go by any name.
fn serves_claude(address: &ModelAddress) -> bool {
    address.provider == "anthropic"
        || (address.api_mode == ApiMode::Messages && address.model.starts_with("claude-"))
}

/// The id of a new session's agent. A configured one may belong to another project. Blocks.
pub fn default_id(client: &Client, settings: &Settings, sources: &Sources) -> String {
    let configured =
        || settings.config.agents.active.clone().filter(|id| sources.load().mentions(id));
    id_of(&client.flags.agent.clone().or_else(configured).unwrap_or_else(|| BUILD_AGENT.to_owned()))
}

/// An agent that has gone is never replaced by the default, which may do more. Blocks.
pub fn find(sources: &Sources, id: &str) -> Result<Agent, Refusal> {
    sources.find(id).map_err(|problem| Refusal::invalid(problem).about("agent"))
}

/// The same, for a user who chooses it. Blocks.
pub fn choose(sources: &Sources, id: &str) -> Result<Agent, Refusal> {
    let agent = find(sources, id)?;
    if agent.is_selectable() {
        return Ok(agent);
    }
    let id = agent.id;
    let message =
        format!("{id} works only as a subagent; ask for it in a prompt, or give it `mode: all`");
    Err(Refusal::invalid(message).about("agent"))
}

pub fn describe(agent: &Agent) -> AgentInfo {
    let offered = agent.is_selectable() && !agent.hidden;
    AgentInfo {
        id: agent.id.clone(),
        name: agent.name.clone(),
        description: one_line(&agent.description, DESCRIPTION_CHARS),
        mode: agent.mode.unwrap_or_default(),
        source: agent.source,
        path: agent.path.clone(),
        model: agent.model.clone(),
        effort: agent.reasoning.effort.clone(),
        instructions: String::new(),
        color: agent.color.clone(),
        read_only: agent.is_read_only(),
        offered,
        // Claude Code's files name no mode, and people keep dozens of them for delegation.
        cycled: offered && agent.mode.is_some(),
    }
}
