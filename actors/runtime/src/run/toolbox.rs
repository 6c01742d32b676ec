//! The skills and the MCP tools that a run has, and the warnings about those that it has not.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rutter_core::event::Notice;
use rutter_core::protocol::McpConsent;
use rutter_core::session::Report;
use rutter_core::text::{count, list};
use rutter_mcp::{NamedTool, Offer, Phase, Server, find_tool, name_tools};
use rutter_resources::library::Skill;
use tokio::time::timeout_at;

use super::{Driver, Halt};
use crate::servers::{Muster, Roster};
use crate::services::blocking;
use crate::world::{World, shelves};

#[derive(Default)]
pub struct Toolbox {
    /// Those that are on. They are read once in a run.
    skills: Arc<[Skill]>,
    /// Each with what it offered when the tools were named.
    pub servers: Vec<(Arc<Server>, Arc<Offer>)>,
    pub tools: Vec<NamedTool>,
}

impl Toolbox {
    pub fn new(skills: Arc<[Skill]>, servers: Vec<Arc<Server>>) -> Self {
        let servers: Vec<_> =
            servers.into_iter().map(|server| (server.clone(), server.status().offer)).collect();
        let tools = name_tools(
            servers
                .iter()
                .flat_map(|(server, offer)| offer.tools.iter().map(|tool| (&*server.name, tool))),
        );
        Self { skills, servers, tools }
    }

    pub fn served(&self, name: &str) -> Option<&NamedTool> {
        find_tool(&self.tools, name)
    }

    /// Those that the model may load by itself.
    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.skills.iter().filter(|skill| !skill.info.manual)
    }

    pub fn skill_folders(&self) -> impl Iterator<Item = &Path> {
        self.skills.iter().map(Skill::folder)
    }

    /// One that only the user may call on is among these, since its files may be needed afterwards.
    pub fn any_skill(&self, name: &str) -> Option<&Skill> {
        self.skills.iter().find(|skill| skill.info.name.eq_ignore_ascii_case(name.trim()))
    }

    pub fn has_skills(&self) -> bool {
        !self.skills.is_empty()
    }

    pub fn server(&self, name: &str) -> Option<&Arc<Server>> {
        self.servers.iter().map(|(server, _)| server).find(|server| server.name == name)
    }

    fn stands_for(&self, servers: &[Arc<Server>]) -> bool {
        let is_same = |((own, offer), other): (&(Arc<Server>, Arc<Offer>), &Arc<Server>)| {
            Arc::ptr_eq(own, other) && Arc::ptr_eq(offer, &other.status().offer)
        };
        self.servers.len() == servers.len() && self.servers.iter().zip(servers).all(is_same)
    }
}

impl Driver {
    /// Reads the skills, starts the servers, and waits for those that have only just been started.
    pub(super) async fn open_toolbox(&mut self) -> Result<(), Halt> {
        let (world, runtime) = (self.world.clone(), self.runtime());
        let workspace = self.session.current().overview.session.workspace_id.clone();
        let (skills, mustered) = tokio::join!(blocking(move || read_skills(&world)), async {
            runtime
                .muster(&self.world.client, runtime.workspace(&workspace).await?, Muster::Start)
                .await
        });
        let (skills, mut notices) = skills?;
        let servers = match mustered {
            Ok((roster, servers)) => {
                notices.extend(roster_notices(&roster, &self.world));
                servers
            }
            // The configuration was sound when the prompt was accepted.
            Err(_) => self.world.client.servers.started(&workspace).unwrap_or_default(),
        };
        self.warn(notices).await?;

        let patience = Duration::from_millis(self.world.config.mcp.startup_wait_ms);
        let waits = servers.iter().map(|server| {
            server.revive();
            timeout_at(server.status().started_at + patience, server.settled())
        });
        self.interruptible(join_all(waits)).await?;
        self.warn(servers.iter().filter_map(|server| trouble_of(server))).await?;
        self.toolbox = Arc::new(Toolbox::new(skills, servers));
        Ok(())
    }

    /// A server may have connected, changed its tools, or been turned on or off.
    pub(super) fn refresh_toolbox(&mut self) {
        let own = || self.toolbox.servers.iter().map(|(server, _)| server.clone()).collect();
        let servers = self
            .world
            .client
            .servers
            .started(&self.session.current().overview.session.workspace_id)
            .unwrap_or_else(own);
        if !self.toolbox.stands_for(&servers) {
            self.toolbox = Arc::new(Toolbox::new(self.toolbox.skills.clone(), servers));
        }
    }

    /// Each is given once to a client, however many runs it starts.
    pub(super) async fn warn(&self, notices: impl IntoIterator<Item = Notice>) -> Result<(), Halt> {
        let is_new = |notice: &Notice| self.world.client.is_new_warning(&notice.message);
        let reports: Vec<_> = notices.into_iter().filter(is_new).map(Report::fact).collect();
        if !reports.is_empty() {
            self.report(reports).await?;
        }
        Ok(())
    }
}

fn read_skills(world: &World) -> (Arc<[Skill]>, Vec<Notice>) {
    let shelves = shelves(&world.client, &world.agents, &world.config);
    let library = shelves.load_skills();
    let left_out = library
        .warnings
        .iter()
        .map(|warning| Notice::new("skill_invalid", format!("a skill is left out: {warning}")));
    let untrusted = shelves.untrusted().next().filter(|_| world.notices.is_empty()).map(|_| {
        Notice::new(
            "project_untrusted",
            "this project's skills and prompt templates are ignored until you run `rutter trust`",
        )
    });
    (library.usable_skills().cloned().collect(), left_out.chain(untrusted).collect())
}

fn roster_notices(roster: &Roster, world: &World) -> Vec<Notice> {
    let enabled = || roster.definitions.iter().filter(|one| one.enabled);
    let invalid = enabled().filter_map(|one| {
        Some(Notice::new(
            "mcp_invalid",
            format!("the MCP server {} is left out: {}", one.name, one.launch.as_ref().err()?),
        ))
    });
    let waiting: Vec<_> = enabled()
        .filter(|one| one.launch.is_ok() && !roster.allows(one))
        .map(|one| one.name.clone())
        .collect();
    let remedy =
        if world.client.kind.can_ask() { "allow that in /mcps" } else { "pass --allow-mcp" };
    let unallowed = (!waiting.is_empty() && roster.consent == McpConsent::Missing).then(|| {
        Notice::new(
            "mcp_not_allowed",
            format!(
                "{} not started ({}); {remedy}",
                count(waiting.len(), "MCP server"),
                list(&waiting)
            ),
        )
    });
    let untrusted = roster.untrusted.as_ref().map(|path| {
        Notice::new("project_untrusted", format!("{} is not trusted as it stands, so it was ignored; read it, then run `rutter trust`", path.display()))
    });
    invalid.chain(unallowed).chain(untrusted).collect()
}

fn trouble_of(server: &Server) -> Option<Notice> {
    let name = &server.name;
    let trouble = match server.status().phase {
        Phase::Connected | Phase::Resting => return None,
        Phase::Starting | Phase::SigningIn => {
            "is still starting; its tools join when it is ready".to_owned()
        }
        Phase::NeedsSignIn(_) => {
            format!("needs you to sign in, with /mcps or `rutter mcp login {name}`")
        }
        Phase::Failed(problem) => format!("is down: {problem}"),
    };
    Some(Notice::new("mcp_unavailable", format!("the MCP server {name} {trouble}")))
}
