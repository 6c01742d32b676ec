//! What a client's next run would use. It asks no server and starts no process.

use std::sync::Arc;

use rutter_core::permission::{Intent, Preset};
use rutter_core::protocol::{Outlook, PresetOffer};
use rutter_core::refusal::Refusal;
use rutter_core::session::Standing;
use rutter_core::workspace::Workspace;
use rutter_resources::agents::Agent;
use rutter_resources::branch;

use super::{Runtime, Scope};
use crate::active_agent::{self, ActiveAgent};
use crate::client::Client;
use crate::place;
use crate::responder::Responder;
use crate::services::blocking;
use crate::settings::{EFFORTS, Settings};
use crate::tool_world::working_folder;
use crate::world::shelves;

impl Runtime {
    pub async fn outlook(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Outlook, Refusal> {
        self.outlook_as(client, scope, None).await
    }

    /// As it would be under another agent.
    pub async fn outlook_as(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        agent: Option<String>,
    ) -> Result<Outlook, Refusal> {
        let (client, (workspace, mut session)) =
            (client.clone(), self.situation(client, scope).await?);
        session.overview.session.agent = agent.or(session.overview.session.agent);
        blocking(move || look(&client, &workspace, &session)).await
    }
}

fn look(client: &Client, workspace: &Workspace, session: &Standing) -> Outlook {
    let (settings, broken) = Settings::salvage(client, workspace);
    let agents = &place::sources(client, workspace, &settings);
    let cwd = working_folder(client, workspace);
    let endpoint = settings.endpoint(client, session);
    let fallback = endpoint
        .as_ref()
        .map_err(Refusal::clone)
        .and_then(|usual| settings.fallback(client, usual));
    let policy = settings.policy(client, &workspace.path);
    let problem = broken.or(cwd.clone().err()).or(fallback.err()).or(policy.clone().err());
    let agent = match &session.overview.session.agent {
        Some(id) if session.overview.seq == 0 => active_agent::choose(agents, id),
        Some(id) => active_agent::find(agents, id),
        None if session.overview.seq > 0 => Ok(Agent::build()),
        None => active_agent::choose(agents, &active_agent::default_id(client, &settings, agents)),
    };
    let problem = problem.or(agent.clone().err());
    let info = agent.as_ref().ok().map(active_agent::describe);
    let agent = agent.map_or_else(
        |_| ActiveAgent::default(),
        |agent| ActiveAgent::new(agent, client, &settings, session, endpoint.as_ref().ok()),
    );

    let (endpoint, policy) =
        (agent.endpoint.clone().or(endpoint.ok()), policy.unwrap_or_else(|_| client.policy()));
    let window = endpoint.as_ref().and_then(|endpoint| known_window(endpoint, session));
    let compaction = &settings.config.compaction;
    let address = endpoint.as_ref().map(Responder::address);
    let has_untrusted_prompts =
        || shelves(client, agents, &settings.config).untrusted().next().is_some();
    Outlook {
        workspace: workspace.path.clone(),
        cwd: cwd.unwrap_or_else(|_| client.cwd.clone()),
        branch: branch::current(&workspace.path),
        provider_label: address.as_ref().map(|address| address.provider_label().to_owned()),
        address,
        effort: agent.effort(settings.effort(client, session).as_deref()).map(str::to_owned),
        agent: info,
        model_from_agent: agent.endpoint.is_some(),
        efforts: EFFORTS.map(str::to_owned).into(),
        context_window: settings.config.limits.cap_window(window),
        compaction_threshold: compaction.auto.then_some(compaction.threshold),
        preset: policy.within(session.overview.session.preset, &[]).preset(),
        presets: Preset::ALL.map(|preset| offer(client, preset)).into(),
        permissions: session.policy(&policy).restricted(&agent.definition.restriction),
        needs_trust: settings.untrusted.is_some()
            || settings.untrusted_mcp.is_some()
            || agents.needs_trust()
            || has_untrusted_prompts(),
        memory: settings.config.builtin_plugins.memory.enabled,
        plugins: settings.plugins.iter().map(|plugin| plugin.name().to_owned()).collect(),
        problem,
        terminal: settings.config.tui.into(),
    }
}

fn offer(client: &Client, preset: Preset) -> PresetOffer {
    let reason =
        client.authorise(Intent::ChoosePreset(preset)).err().map(|refusal| refusal.message);
    PresetOffer { preset, available: reason.is_none(), reason }
}

/// What the last run learned of this model, or else what its profile or the built-in table says.
fn known_window(endpoint: &Responder, session: &Standing) -> Option<u64> {
    let is_same_model = session.last_address.as_ref() == Some(&endpoint.address());
    session.context_window.filter(|_| is_same_model).or(endpoint.facts().context_window)
}
