//! A client's MCP servers: which there are, whether they may start, and those that have.
//!
//! They run in the client's world, so no two clients share one. They end when the client has left
//! and none of its runs still holds them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rutter_core::id::Digest;
use rutter_core::id::WorkspaceId;
use rutter_core::protocol::{CatalogScope, McpConsent, ResourceScope};
use rutter_core::refusal::Refusal;
use rutter_core::session::Standing;
use rutter_core::workspace::Workspace;
use rutter_mcp::{Server, Setup, TokenFile};
use rutter_plugins::registry::KEY_PREFIX;
use rutter_resources::locations;
use rutter_resources::mcp::Transport;
use rutter_resources::mcp::{Definition, Launch, Sources};
use rutter_resources::plugin::{DATA_VARIABLE, INSTALL_VARIABLE};
use rutter_tools::{Context, Processes};

use crate::client::Client;
use crate::services::Services;
use crate::settings::Settings;
use crate::tool_world::ToolWorld;

#[derive(Default)]
pub struct Servers {
    state: Mutex<State>,
    turn: Mutex<()>,
}

#[derive(Default)]
struct State {
    started: BTreeMap<WorkspaceId, Vec<Arc<Server>>>,
    consents: BTreeSet<WorkspaceId>,
    is_let_go: bool,
}

/// The servers that are defined for one client in one workspace.
pub struct Roster {
    pub consent: McpConsent,
    pub definitions: Vec<Definition>,
    pub untrusted: Option<PathBuf>,
}

/// Why the definitions are read. Each of these ends the servers that may no longer run.
#[derive(Clone, Copy, PartialEq)]
pub enum Muster {
    /// To show them all, with those of other tools that there is no consent for yet.
    List,
    Prune,
    Start,
}

impl Muster {
    /// A person is likely to use the servers soon. A script says when it does.
    pub fn for_client(client: &Client) -> Self {
        if client.kind.can_ask() { Self::Start } else { Self::Prune }
    }
}

impl Roster {
    /// Blocks.
    pub fn read(
        client: &Client,
        workspace: &Workspace,
        settings: &Settings,
        muster: Muster,
    ) -> Self {
        let consent = match &client.flags {
            flags if flags.read_only => McpConsent::Blocked,
            flags if flags.allow_mcp => McpConsent::Flag,
            _ if settings.config.mcp.allow => McpConsent::Remembered,
            _ if client.servers.state().consents.contains(&workspace.id) => McpConsent::Granted,
            _ => McpConsent::Missing,
        };
        let keys =
            settings.stored_keys.iter().map(|(name, key)| (name.clone(), key.api_key.clone()));
        let env = client
            .env
            .clone()
            .into_iter()
            .chain(keys.filter(|(name, _)| name.starts_with(KEY_PREFIX)))
            .collect();
        let sources = Sources {
            flags: &client.flags.mcp_config,
            config: &settings.config,
            project_config: settings.local.as_ref(),
            project_mcp: settings.project_mcp.as_ref(),
            includes_claude: consent.is_given() || muster == Muster::List,
            plugins: &settings.plugins,
            project: &workspace.path,
            env: &env,
        };
        Self { consent, definitions: sources.load(), untrusted: settings.untrusted_mcp.clone() }
    }

    /// Naming a server on the command line is consent to it, as is installing its plugin.
    pub fn allows(&self, definition: &Definition) -> bool {
        self.consent.is_given()
            || (matches!(definition.scope, ResourceScope::Flag | ResourceScope::Plugin)
                && self.consent != McpConsent::Blocked)
    }

    pub fn startable(&self) -> impl Iterator<Item = (&Definition, &Launch)> {
        let wanted = self.definitions.iter().filter(|one| one.enabled && self.allows(one));
        wanted.filter_map(|one| Some((one, one.launch.as_ref().ok()?)))
    }
}

impl Servers {
    /// Ends those that the roster no longer has as they were started. With a context, it starts the missing.
    pub fn align(
        &self,
        client: &Client,
        workspace: &WorkspaceId,
        roster: &Roster,
        context: Option<&Context>,
        services: &Services,
    ) -> Vec<Arc<Server>> {
        let mut state = self.state();
        let before = state.started.remove(workspace).unwrap_or_default();
        let keep_or_start = |(definition, launch): (&Definition, &Launch)| {
            let kept = before
                .iter()
                .find(|server| server.name == definition.name && server.setup.launch == *launch);
            kept.cloned().or_else(|| Some(start(definition, launch, client, context?, services)))
        };
        let servers: Vec<_> = roster.startable().filter_map(keep_or_start).collect();
        if !state.is_let_go {
            state.started.insert(workspace.clone(), servers.clone());
        }
        servers
    }

    /// Held from reading the definitions until they are acted on, so that old ones never overrule new.
    pub fn take_turn(&self) -> MutexGuard<'_, ()> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` once the client has left.
    pub fn started(&self, workspace: &WorkspaceId) -> Option<Vec<Arc<Server>>> {
        self.state().started.get(workspace).cloned()
    }

    pub fn set_consent(&self, workspace: &WorkspaceId, is_given: bool) {
        let consents = &mut self.state().consents;
        _ = if is_given { consents.insert(workspace.clone()) } else { consents.remove(workspace) };
    }

    pub fn let_go(&self) {
        let mut state = self.state();
        state.is_let_go = true;
        state.started.clear();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The world that servers run in, at the project's root and without providers' keys. Blocks.
pub fn context(
    client: &Client,
    workspace: &Workspace,
    settings: &Settings,
    services: &Services,
) -> Result<Context, Refusal> {
    let mut world = ToolWorld::new(client, workspace, &Standing::default(), settings)?;
    world.move_to(&workspace.path, &workspace.path);
    Ok(world.sessionless_context(Processes::new(services.reaper.clone())))
}

pub fn token_file(launch: &Launch, client: &Client) -> Option<TokenFile> {
    TokenFile::of(launch, &locations::config_home(&client.env)?)
}

fn plugin_variable<'a>(
    definition: &Definition,
    launch: &'a Launch,
    name: &str,
) -> Option<&'a String> {
    let Transport::Stdio { env, .. } = &launch.transport else { return None };
    env.get(name).filter(|_| definition.scope == ResourceScope::Plugin)
}

/// An installed plugin's program offers the same until it is updated, so it need not start to be asked.
fn offer_file(definition: &Definition, data_folder: &Path, install: &str) -> PathBuf {
    let version = Digest::of(format!("{} {install}", definition.name));
    data_folder.join(format!(".offer-{}.json", version.short()))
}

fn start(
    definition: &Definition,
    launch: &Launch,
    client: &Client,
    context: &Context,
    services: &Services,
) -> Arc<Server> {
    let context = Context { masker: context.masker.with(&launch.secrets), ..context.clone() };
    let data_folder = plugin_variable(definition, launch, DATA_VARIABLE).map(PathBuf::from);
    let installed = data_folder.as_ref().zip(plugin_variable(definition, launch, INSTALL_VARIABLE));
    let setup = Setup {
        launch: launch.clone(),
        context,
        tokens: token_file(launch, client),
        offer_file: installed.map(|(folder, install)| offer_file(definition, folder, install)),
        data_folder,
    };
    let lists = services.journal.lists.clone();
    Arc::new(Server::start(definition.name.clone(), setup, move || {
        lists.outdate(&[CatalogScope::Mcp, CatalogScope::Commands])
    }))
}
