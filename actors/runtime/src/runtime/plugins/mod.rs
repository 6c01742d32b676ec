//! Listing, installing, switching and removing plugins and their catalogs.

mod calls;
pub mod verifiers;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rutter_core::permission::{ClientKind, Intent};
use rutter_core::protocol::{
    InspectPlugin, InstallPlugin, McpState, NewPlugin, PLUGIN_CONSEQUENCES, PluginCandidate,
    PluginCatalog, PluginChange, PluginInfo, ResourceScope,
};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_mcp::Phase;
use rutter_plugins::Depot;
use rutter_providers::StoredKey;
use rutter_resources::config::Edit;
use rutter_resources::plugin::{Plugin, secret_name};
use serde_json::{Value, json};

use super::{Runtime, Scope};
use crate::client::Client;
use crate::own_files;
use crate::plugins::{Caller, Link, Plugins, is_on, sign_in};
use crate::servers::Muster;
use crate::services::blocking;
use crate::settings::Settings;
use crate::tool_world::working_folder;

const MAX_OPTION_BYTES: usize = 16 << 10;
const CHECK_PATIENCE: Duration = Duration::from_secs(30);

impl Runtime {
    pub(crate) fn new_plugins(&self) -> Arc<Plugins> {
        Plugins::new(&self.services)
    }

    /// It starts nothing.
    pub async fn plugins(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Vec<PluginInfo>, Refusal> {
        let (settings, client) = (self.settings_in(client, scope).await?, client.clone());
        blocking(move || {
            let catalogs = depot(&client).map(|depot| depot.catalogs()).unwrap_or_default();
            let update_of = |source: &str| {
                let mut offered = catalogs.iter().flat_map(|catalog| {
                    catalog.plugins.iter().map(move |plugin| (catalog, plugin))
                });
                let (_, plugin) = offered.find(|(catalog, plugin)| {
                    source == format!("{}@{}", plugin.about.name, catalog.name)
                })?;
                plugin.about.version.clone().filter(|_| plugin.change == PluginChange::Update)
            };
            let describe = |plugin: Arc<Plugin>| {
                let info = plugin.describe();
                let providers =
                    plugin.contributions.providers.iter().map(|provider| {
                        sign_in::describe(&plugin, provider, &settings.stored_keys)
                    });
                PluginInfo {
                    enabled: is_on(&plugin, &settings.config),
                    update: info.source.as_deref().and_then(update_of),
                    providers: providers.collect(),
                    options: plugin.describe_options(&settings.config.plugins),
                    ..info
                }
            };
            client.plugins.all(&settings.config, &client.env).into_iter().map(describe).collect()
        })
        .await
    }

    /// Reads them afresh, starts their servers, and calls no tool.
    pub async fn check_plugins(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Vec<PluginInfo>, Refusal> {
        client.authorise(Intent::Manage)?;
        let owner = client.clone();
        blocking(move || owner.plugins.outdate(&owner.env)).await?;
        let (settings, mut plugins) =
            (self.settings_in(client, scope).await?, self.plugins(client, scope).await?);
        let linked = settings.plugins.iter().filter(|plugin| plugin.contributions.server.is_some());
        let checks = join_all(linked.map(async |plugin| {
            (plugin.root.clone(), check(Caller::new(client, &settings).link(plugin)).await)
        }));
        let (mut problems, servers) = tokio::join!(checks, self.check_mcp_servers(client, scope));
        let ailing = servers?.items.into_iter().filter(|server| {
            server.scope == ResourceScope::Plugin
                && !matches!(server.state, McpState::Connected | McpState::Disabled)
        });
        problems.extend(ailing.filter_map(|server| {
            let standing = match server.state {
                McpState::Starting => {
                    "is still starting; check again, in case it is fetching what it needs"
                        .to_owned()
                }
                _ => server.standing(),
            };
            Some((server.path.clone()?, Some(format!("{} {standing}", server.name))))
        }));
        for plugin in &mut plugins {
            plugin.problems.extend(
                problems
                    .iter()
                    .filter(|(root, _)| *root == plugin.path)
                    .filter_map(|(_, problem)| problem.clone()),
            );
        }
        Ok(plugins)
    }

    pub async fn inspect_plugin(
        &self,
        client: &Client,
        request: InspectPlugin,
    ) -> Result<PluginCandidate, Refusal> {
        may_change_code(client)?;
        match request {
            InspectPlugin::Source { source } => depot(client)?.stage(&source).await,
            InspectPlugin::Update { update } => depot(client)?.stage_update(&update).await,
        }
    }

    pub async fn inspect_upload(
        &self,
        client: &Client,
        archive: bytes::Bytes,
    ) -> Result<PluginCandidate, Refusal> {
        may_change_code(client)?;
        let depot = depot(client)?;
        blocking(move || depot.stage_upload(&archive)).await?
    }

    pub async fn install_plugin(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        request: InstallPlugin,
    ) -> Result<Vec<PluginInfo>, Refusal> {
        may_change_code(client)?;
        if !request.confirmed {
            return Err(Refusal::invalid(format!(
                "{PLUGIN_CONSEQUENCES} Tell the user so, then confirm"
            ))
            .about("confirmed"));
        }
        self.change_plugins(client, scope, move |client| {
            depot(client)?.install(&request.staging_id).map(drop)
        })
        .await
    }

    pub async fn discard_plugin(&self, client: &Client, staging_id: String) -> Result<(), Refusal> {
        client.authorise(Intent::Manage)?;
        let depot = depot(client)?;
        blocking(move || depot.discard(&staging_id)).await?
    }

    pub async fn switch_plugin(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: &str,
        enabled: bool,
    ) -> Result<Vec<PluginInfo>, Refusal> {
        may_change_code(client)?;
        find(&self.plugins(client, scope).await?, name)?;
        let edit = Edit::new(["pluginOverrides", name], json!({"enabled": enabled}));
        let plugins = self
            .change_plugins(client, scope, move |client| own_files::edit_config(client, &[edit]))
            .await?;
        match find(&plugins, name)?.enabled == enabled {
            true => Ok(plugins),
            false => Err(Refusal::invalid(
                "the project's configuration or a flag overrides this; change pluginOverrides there",
            )),
        }
    }

    /// A sensitive value goes with the stored keys, and any other into the user's configuration.
    pub async fn set_plugin_option(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        (name, key): (String, String),
        value: String,
    ) -> Result<Vec<PluginInfo>, Refusal> {
        may_change_code(client)?;
        let plugins = self.plugins(client, scope).await?;
        let plugin = find(&plugins, &name)?;
        let option = plugin.options.iter().find(|option| option.key == key);
        let missing = || {
            Refusal::new(
                ErrorCode::NotFound,
                format!("{name} asks for no such value; /plugins lists those that it does"),
            )
        };
        let (is_sensitive, root) = (option.ok_or_else(missing)?.sensitive, plugin.path.clone());
        if value.len() > MAX_OPTION_BYTES || value.contains('\0') {
            return Err(Refusal::invalid("a value is text of at most 16 KiB").about("value"));
        }
        let value = Some(value.trim().to_owned()).filter(|value| !value.is_empty());
        self.change_plugins(client, scope, move |client| {
            let read = value.as_ref().map(|typed| Plugin::read(&root).read_option(&key, typed));
            let read =
                read.transpose().map_err(|problem| Refusal::invalid(problem).about("value"))?;
            if is_sensitive {
                let stored = value.map(|api_key| StoredKey { api_key, ..StoredKey::default() });
                return own_files::store_key(&client.env, &secret_name(&name, &key), stored);
            }
            own_files::edit_config(
                client,
                &[Edit::new(["plugins", "options", &name, &key], json!(read))],
            )
        })
        .await
    }

    /// With its data, its tokens, its options and its switch.
    pub async fn remove_plugin(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: String,
    ) -> Result<Vec<PluginInfo>, Refusal> {
        may_change_code(client)?;
        self.change_plugins(client, scope, move |client| {
            depot(client)?.remove(&name)?;
            own_files::forget_keys(&client.env, &sign_in::key_name(&name, ""))?;
            let own = Settings::personal(client)?.config;
            let switch = own
                .plugin_overrides
                .get(&name)
                .map(|_| Edit::new(["pluginOverrides", &name], Value::Null));
            let options = own
                .plugins
                .options
                .get(&name)
                .map(|_| Edit::new(["plugins", "options", &name], Value::Null));
            let edits: Vec<_> = switch.into_iter().chain(options).collect();
            if edits.is_empty() { Ok(()) } else { own_files::edit_config(client, &edits) }
        })
        .await
    }

    /// It is written, and not installed.
    pub async fn new_plugin(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        request: NewPlugin,
    ) -> Result<PluginInfo, Refusal> {
        client.authorise(Intent::Manage)?;
        let (client, (workspace, _)) = (client.clone(), self.situation(client, scope).await?);
        blocking(move || {
            let folder = working_folder(&client, &workspace)?.join(&request.name);
            for (path, text) in rutter_plugins::scaffold(&request, &folder)? {
                own_files::write(&folder.join(path), &text, client.umask)
                    .map_err(|error| own_files::unwritable(&folder, &error))?;
            }
            Ok(Plugin::read(&folder).describe())
        })
        .await?
    }

    pub async fn plugin_catalogs(&self, client: &Client) -> Result<Vec<PluginCatalog>, Refusal> {
        let depot = depot(client)?;
        blocking(move || depot.catalogs()).await
    }

    pub async fn add_catalog(
        &self,
        client: &Client,
        source: &str,
    ) -> Result<Vec<PluginCatalog>, Refusal> {
        may_change_code(client)?;
        depot(client)?.add_catalog(source).await?;
        self.journal().lists.outdate_files();
        self.plugin_catalogs(client).await
    }

    pub async fn refresh_catalogs(&self, client: &Client) -> Result<Vec<PluginCatalog>, Refusal> {
        client.authorise(Intent::Manage)?;
        depot(client)?.refresh_catalogs().await
    }

    pub async fn remove_catalog(
        &self,
        client: &Client,
        name: String,
    ) -> Result<Vec<PluginCatalog>, Refusal> {
        client.authorise(Intent::Manage)?;
        let depot = depot(client)?;
        blocking(move || depot.remove_catalog(&name).map(|()| depot.catalogs())).await?
    }

    async fn change_plugins(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        change: impl FnOnce(&Client) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<Vec<PluginInfo>, Refusal> {
        let (owner, (workspace, _)) = (client.clone(), self.situation(client, scope).await?);
        let outcome = blocking(move || {
            let outcome = change(&owner);
            owner.plugins.outdate(&owner.env);
            outcome
        })
        .await?;
        // A broken configuration is reported when it is next used.
        _ = self.muster(client, workspace, Muster::Prune).await;
        self.journal().lists.outdate_files();
        outcome?;
        self.plugins(client, scope).await
    }

    pub(super) async fn settings_in(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Settings, Refusal> {
        let (client, (workspace, _)) = (client.clone(), self.situation(client, scope).await?);
        blocking(move || Settings::load(&client, &workspace)).await?
    }
}

/// A plugin runs commands, and its hooks may be what forbids one. So a page may add or remove neither past its ceiling.
fn may_change_code(client: &Client) -> Result<(), Refusal> {
    client.authorise(if client.kind == ClientKind::Gateway {
        Intent::RunCommand
    } else {
        Intent::Manage
    })
}

pub(super) fn depot(client: &Client) -> Result<Depot, Refusal> {
    Depot::new(&client.env, &client.cwd)
}

fn find<'a>(plugins: &'a [PluginInfo], name: &str) -> Result<&'a PluginInfo, Refusal> {
    let missing = || {
        Refusal::new(
            ErrorCode::NotFound,
            format!(
                "there is no plugin named {:?}; `rutter plugins list` shows them",
                one_line(name, 80)
            ),
        )
    };
    plugins.iter().find(|plugin| plugin.about.name == name).ok_or_else(missing)
}

async fn check(link: Link) -> Option<String> {
    let server = match link.server() {
        Ok(server) => server,
        Err(refusal) => return Some(refusal.message),
    };
    _ = tokio::time::timeout(CHECK_PATIENCE, server.settled()).await;
    let status = server.status();
    let lacks = |name: &&String| status.offer.tools.iter().all(|tool| tool.name != **name);
    match &status.phase {
        Phase::Connected => link
            .plugin
            .contributions
            .tools()
            .find(lacks)
            .map(|name| format!("rutter.server has no tool named {name}")),
        Phase::Failed(problem) => Some(format!("rutter.server failed: {problem}")),
        _ => Some("rutter.server does not answer".to_owned()),
    }
}
