//! Adds servers to, and removes them from, the user's configuration and the project's files.

use std::path::Path;
use std::sync::Arc;

use rutter_core::permission::{ClientKind, Intent};
use rutter_core::protocol::{AddMcp, AgentScope, McpList, ResourceScope};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::workspace::{Workspace, WorkspaceCommand};
use rutter_resources::config::{ConfigFile, Edit};
use rutter_resources::locations;
use rutter_resources::mcp::{Definition, Transport, check_definition, read_typed, servers_in};
use rutter_resources::project::ProjectFiles;
use rutter_tools::real_path;
use serde_json::Value;

use super::{edit_own, find, not_permitted, tokens_stay};
use crate::client::Client;
use crate::own_files;
use crate::runtime::workspaces::project_config;
use crate::runtime::{Runtime, Scope};
use crate::servers::{Muster, token_file};
use crate::services::blocking;
use crate::settings::{Settings, config_invalid};

const MAX_NAME_CHARS: usize = 64;

/// What a server of the same name and scope does to a new one.
pub(super) enum Namesake {
    Refuses,
    /// Once the new one has passed every check.
    MakesWay,
}

impl Runtime {
    pub async fn add_mcp_server(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        request: AddMcp,
    ) -> Result<McpList, Refusal> {
        self.put_mcp_server(client, scope, request, Namesake::Refuses).await
    }

    pub(super) async fn put_mcp_server(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        AddMcp { name, scope: shelf, definition }: AddMcp,
        namesake: Namesake,
    ) -> Result<McpList, Refusal> {
        client.authorise(Intent::Manage).map_err(not_permitted)?;
        if !(1..=MAX_NAME_CHARS).contains(&name.len())
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        {
            return Err(Refusal::invalid(format!(
                "a server's name is 1 to {MAX_NAME_CHARS} letters, digits, `_`, `-` or `.`"
            ))
            .about("name"));
        }
        // That is a route of its own under `/api/mcp`.
        if name == "consent" {
            return Err(Refusal::invalid("that name is reserved; choose another").about("name"));
        }
        let definition = match definition {
            Value::String(typed) => read_typed(&typed)
                .map_err(|problem| Refusal::invalid(problem).about("definition"))?,
            whole => whole,
        };
        let transport = check_definition(&definition)
            .map_err(|problem| Refusal::invalid(problem).about("definition"))?;
        if client.kind == ClientKind::Gateway && matches!(transport, Transport::Stdio { .. }) {
            client.authorise(Intent::RunCommand)?;
        }
        let own_scope =
            if shelf == AgentScope::Project { ResourceScope::Project } else { ResourceScope::User };
        let (roster, _) = self.muster_in(client, scope, Muster::List).await?;
        if find(&roster, &name).is_ok_and(|other| other.scope == own_scope && other.keys.is_some())
        {
            match namesake {
                Namesake::Refuses => return Err(taken(&name)),
                Namesake::MakesWay => _ = self.remove_mcp_server(client, scope, &name).await?,
            }
        }
        match shelf {
            AgentScope::Global => {
                // One that a project's server hides is not in the roster.
                let owner = client.clone();
                let own = blocking(move || Settings::personal(&owner)).await??.config;
                let is_taken =
                    own.mcp_servers.contains_key(&name) || own.mcp.servers.contains_key(&name);
                if is_taken && matches!(namesake, Namesake::Refuses) {
                    return Err(taken(&name));
                }
                edit_own(client, Edit::new(["mcpServers", &name], definition)).await?
            }
            AgentScope::Project => {
                let (workspace, _) = self.situation(client, scope).await?;
                let path = locations::project_mcp(&workspace.project().path);
                let edit = move |file: &ConfigFile| {
                    let (section, servers) = servers_in(file).map_err(|problem| {
                        config_invalid(format!("{}: {problem}", file.path.display()))
                    })?;
                    let edit = Edit::new(section.iter().copied().chain([&*name]), definition);
                    if servers.contains_key(&name) { Err(taken(&name)) } else { Ok(edit) }
                };
                self.edit_projects(client, workspace, &path, edit).await?;
            }
        }
        self.after_mcp_change(client, scope).await
    }

    pub async fn remove_mcp_server(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: &str,
    ) -> Result<McpList, Refusal> {
        client.authorise(Intent::Manage).map_err(not_permitted)?;
        let (roster, _) = self.muster_in(client, scope, Muster::List).await?;
        let definition = find(&roster, name)?;
        let (Some(path), Some(keys)) = (&definition.path, &definition.keys) else {
            return Err(Refusal::invalid(format!(
                "{name} comes from a flag or from another tool's settings; turn it off instead"
            )));
        };
        let edit = Edit::new(keys.iter().map(String::as_str), Value::Null);
        match definition.scope {
            ResourceScope::Project => {
                self.edit_projects(client, self.situation(client, scope).await?.0, path, |_| {
                    Ok(edit)
                })
                .await?
            }
            _ => edit_own(client, edit).await?,
        }
        let (env, keys) = (
            client.env.clone(),
            self.key_owner(client, scope, name, definition.scope == ResourceScope::Project).await?,
        );
        let tokens_of = |one: &Definition| token_file(one.launch.as_ref().ok()?, client);
        let mut others = roster.definitions.iter().filter(|other| other.name != name);
        let tokens = tokens_of(definition)
            .filter(|own| others.all(|other| tokens_of(other).as_ref() != Some(own)));
        blocking(move || {
            tokens.map_or(Ok(()), |tokens| tokens.remove()).map_err(tokens_stay)?;
            own_files::forget_keys(&env, &rutter_plugins::registry::key_prefix(&keys))
        })
        .await??;
        // One that is added under this name later must not start out switched off.
        let (owner, switch) = (client.clone(), name.to_owned());
        if blocking(move || Settings::personal(&owner))
            .await??
            .config
            .mcp
            .overrides
            .contains_key(&switch)
        {
            edit_own(client, Edit::new(["mcp", "overrides", name], Value::Null)).await?;
        }
        self.after_mcp_change(client, scope).await
    }

    /// The user's own change costs no trust. It gives none to anything that waited for it.
    async fn edit_projects(
        &self,
        client: &Client,
        workspace: Workspace,
        path: &Path,
        edit: impl FnOnce(&ConfigFile) -> Result<Edit, Refusal> + Send + 'static,
    ) -> Result<(), Refusal> {
        let workspace = workspace.project().clone();
        let (path, umask, project) = (path.to_owned(), client.umask, workspace.clone());
        let trusted = blocking(move || {
            if !real_path(&path).is_ok_and(|real| real.starts_with(&project.path)) {
                return Err(Refusal::new(
                    ErrorCode::PathOutsideWorkspace,
                    format!("{} is outside the project; edit it yourself", path.display()),
                ));
            }
            let was_trusted = project_config(&project)
                .is_none_or(|shown| Some(shown.hash) == project.trusted_config);
            let file = ConfigFile::read(&path)
                .map_err(config_invalid)?
                .unwrap_or_else(|| ConfigFile { path: path.clone(), text: "{}\n".to_owned() });
            let edited = file.edited(&[edit(&file)?]).map_err(config_invalid)?;
            own_files::write(&path, &edited.text, umask)
                .map_err(|error| own_files::unwritable(&path, &error))?;
            Ok(ProjectFiles::read(&project.path)
                .ok()
                .filter(|_| was_trusted)
                .map(|files| files.hash()))
        });
        if let Some(config) = trusted.await?? {
            self.ask_workspace(&workspace.id, Some(WorkspaceCommand::Use { path: workspace.path }))
                .await?;
            self.ask_workspace(&workspace.id, Some(WorkspaceCommand::Trust { config })).await?;
        }
        Ok(())
    }
}

fn taken(name: &str) -> Refusal {
    Refusal::new(
        ErrorCode::AlreadyExists,
        format!("there is a server named {name} already; remove it, or choose another name"),
    )
    .about("name")
}
