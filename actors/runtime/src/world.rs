//! Resolves a client's environment, folder, flags and configuration into all that a run needs.
//!
//! This happens before a prompt is accepted, so a mistake is refused instead of being logged.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::tz::TimeZone;
use rutter_core::event::Notice;
use rutter_core::permission::Policy;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Session, Standing};
use rutter_core::workspace::Workspace;
use rutter_resources::agents::Sources;
use rutter_resources::config::Config;
use rutter_resources::library::Shelves;
use rutter_tools::SandboxRequest;

use crate::active_agent::{self, ActiveAgent};
use crate::client::Client;
use crate::lineage::Lineage;
use crate::place;
use crate::responder::Responder;
use crate::settings::Settings;
use crate::tool_world::ToolWorld;

#[derive(Clone)]
pub struct World {
    pub client: Arc<Client>,
    pub workspace: PathBuf,
    pub cwd: PathBuf,
    pub config: Config,
    /// Before the session's preset and grants.
    pub policy: Policy,
    /// For whenever the sandbox is on.
    pub sandbox: SandboxRequest,
    pub endpoint: Responder,
    pub fallback: Option<Responder>,
    pub effort: Option<String>,
    /// Each run looks this up as it starts. No other field depends on it, so a world can be reused.
    pub agent: ActiveAgent,
    pub agents: Sources,
    pub advisor: Option<rutter_tools::Advisor>,
    pub tools: ToolWorld,
    pub lineage: Lineage,
    pub time_zone: TimeZone,
    pub notices: Vec<Notice>,
}

impl World {
    /// Blocks.
    pub fn resolve(
        client: Arc<Client>,
        workspace: &Workspace,
        session: &Session,
    ) -> Result<Self, Refusal> {
        let session = &session.standing();
        let settings = Settings::load(&client, workspace)?;
        let tools = ToolWorld::new(&client, workspace, session, &settings)?;
        let endpoint = settings.endpoint(&client, session)?;
        let ignored = settings.distrust().map(|message| Notice::new("project_untrusted", message));
        let time_zone = client.env.get("TZ").and_then(|name| TimeZone::get(name).ok());
        let policy = settings.policy(&client, &workspace.path)?;
        Ok(Self {
            workspace: workspace.path.clone(),
            cwd: tools.cwd.clone(),
            fallback: settings.fallback(&client, &endpoint)?,
            sandbox: settings.sandbox(&client, &workspace.path, &policy),
            policy,
            effort: settings.effort(&client, session),
            agent: ActiveAgent::default(),
            agents: place::sources(&client, workspace, &settings),
            advisor: crate::plugins::decisions::advisor(&client, &settings),
            time_zone: time_zone.unwrap_or_else(TimeZone::system),
            notices: ignored.into_iter().collect(),
            config: settings.config,
            lineage: Lineage::default(),
            endpoint,
            tools,
            client,
        })
    }

    /// The same world under this agent, as its file stands now. Blocks.
    pub fn under_agent(&self, id: &str, session: &Standing) -> Result<Self, Refusal> {
        let agent = active_agent::find(&self.agents, id)?;
        let settings = Settings::of(self.config.clone(), &self.client)?;
        let agent = ActiveAgent::new(agent, &self.client, &settings, session, Some(&self.endpoint));
        Ok(Self { agent, ..self.clone() })
    }
}

/// Skills and templates come from the project, and under the trust, that `agents` do. Blocks.
pub fn shelves(client: &Client, agents: &Sources, config: &Config) -> Shelves {
    let cwd = client.cwd.canonicalize().unwrap_or_default();
    Shelves::new(&agents.project, &cwd, agents.is_trusted(), config, &client.env)
        .with_plugins(&agents.plugins)
}

pub fn not_configured(error: impl ToString) -> Refusal {
    Refusal::new(ErrorCode::ProviderNotConfigured, error.to_string())
}
