//! The way to the server that answers for one plugin's contributions.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rutter_core::protocol::PluginPartKind;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_mcp::{Server, Setup};
use rutter_resources::config::PluginSettings;
use rutter_resources::mcp::Launch;
use rutter_resources::plugin::{Contribution, Plugin};
use rutter_tools::{Context, Processes};
use serde_json::Value;

use super::Plugins;
use crate::client::Client;
use crate::settings::Settings;
use crate::tool_world::ToolWorld;

const MAX_ANSWER_BYTES: usize = 1 << 20;

/// Making one starts nothing.
#[derive(Clone)]
pub struct Link {
    pub plugin: Arc<Plugin>,
    pub(super) caller: Arc<Caller>,
}

/// What links need of a client. Any number of them share it.
pub struct Caller {
    pub(super) plugins: Arc<Plugins>,
    pub(super) env: BTreeMap<String, String>,
    is_read_only: bool,
    settings: PluginSettings,
    world: ToolWorld,
}

impl Caller {
    pub fn new(client: &Client, settings: &Settings) -> Arc<Self> {
        Arc::new(Self {
            plugins: client.plugins.clone(),
            env: client.env.clone(),
            is_read_only: client.flags.read_only,
            settings: settings.config.plugins.clone(),
            world: ToolWorld::at(&client.cwd, client, settings),
        })
    }

    pub fn link(self: &Arc<Self>, plugin: &Arc<Plugin>) -> Link {
        Link { plugin: plugin.clone(), caller: self.clone() }
    }
}

impl Link {
    /// `named` is `PLUGIN:NAME`, or a name alone.
    pub fn to(
        kind: PluginPartKind,
        named: &str,
        client: &Client,
        settings: &Settings,
    ) -> Result<(Self, Contribution), Refusal> {
        let (owner, name) =
            named.split_once(':').map_or((None, named), |(owner, name)| (Some(owner), name));
        let mut plugins = settings
            .plugins
            .iter()
            .filter(|plugin| owner.is_none_or(|owner| owner.eq_ignore_ascii_case(plugin.name())));
        let found = plugins.find_map(|plugin| {
            Some((
                plugin,
                plugin
                    .contributions
                    .of_kind(kind)
                    .iter()
                    .find(|one| one.name.eq_ignore_ascii_case(name))?,
            ))
        });
        let missing = || {
            Refusal::new(
                ErrorCode::NotFound,
                format!(
                    "no plugin that is on has the {} {:?}; /plugins lists them",
                    kind.name(),
                    one_line(named, 130)
                ),
            )
        };
        found
            .map(|(plugin, part)| (Caller::new(client, settings).link(plugin), part.clone()))
            .ok_or_else(missing)
    }

    /// Starting the server counts against `patience`.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Value,
        patience: Duration,
    ) -> Result<Value, Refusal> {
        let server = self.server()?;
        match tokio::time::timeout(patience, server.consult(tool, arguments, 2 * patience)).await {
            Ok(Ok(answer)) if answer.to_string().len() > MAX_ANSWER_BYTES => {
                Err(self.failure("its answer is over the limit of 1 MiB"))
            }
            Ok(answer) => answer.map_err(|problem| self.failure(&problem)),
            Err(_) => Err(Refusal::new(
                ErrorCode::PluginTimeout,
                format!(
                    "the plugin {} did not answer within {} s",
                    self.plugin.name(),
                    patience.as_secs_f32()
                ),
            )),
        }
    }

    /// It is started if it has not been.
    pub fn server(&self) -> Result<Arc<Server>, Refusal> {
        let (Caller { plugins, env, settings, world, .. }, Plugin { root, contributions, .. }) =
            (&*self.caller, &*self.plugin);
        let launch = match &contributions.server {
            _ if self.caller.is_read_only => {
                Err("--read-only starts no plugin's server".to_owned())
            }
            Some(server) => Launch::of_plugin(server, &self.plugin, settings, root, env),
            None => Err("it has no rutter.server".to_owned()),
        };
        let (launch, name) =
            (launch.map_err(|problem| self.failure(&problem))?, self.plugin.name());
        let mut state = plugins.state();
        if let Some(server) = state.servers.get(name).filter(|server| server.setup.launch == launch)
        {
            return Ok(server.clone());
        }
        let context = world.sessionless_context(Processes::new(plugins.reaper.clone()));
        let context = Context {
            masker: context.masker.with(&launch.secrets),
            cwd: root.clone(),
            workspace: root.clone(),
            ..context
        };
        let server = Arc::new(Server::start(
            name.to_owned(),
            Setup {
                launch,
                context,
                tokens: None,
                data_folder: self.plugin.data_folder(env),
                offer_file: None,
            },
            || {},
        ));
        state.servers.insert(name.to_owned(), server.clone());
        Ok(server)
    }

    pub fn failure(&self, problem: &str) -> Refusal {
        Refusal::new(
            ErrorCode::PluginFailed,
            format!("the plugin {} failed: {problem}", self.plugin.name()),
        )
    }
}
