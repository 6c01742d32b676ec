//! Checks what a run in a client's world would need, and lists its provider's models.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::model::ModelAddress;
use rutter_core::protocol::{Check, ModelListing};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::Standing;
use rutter_core::view::Level;
use rutter_providers::Endpoint;
use rutter_resources::config::ConfigFile;
use rutter_resources::{instructions, locations};

use super::{Runtime, Scope};
use crate::client::Client;
use crate::damage;
use crate::responder::Responder;
use crate::services::blocking;
use crate::settings::Settings;
use crate::tool_world::working_folder;
use crate::world::not_configured;

const MODELS_SHOWN: usize = 5;

impl Runtime {
    pub async fn doctor(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Vec<Check>, Refusal> {
        let mut store = self.journal().with(damage::check).await?;
        let (owner, workspace) = match self.situation(client, scope).await {
            Ok((workspace, _)) => (client.clone(), workspace),
            Err(refusal) if refusal.code == ErrorCode::StoreFailed => {
                store.push(check("workspace", Level::Error, refusal.message));
                return Ok(store);
            }
            Err(refusal) => return Err(refusal),
        };
        let (mut checks, endpoint) = blocking(move || {
            let cwd = working_folder(&owner, &workspace);
            let folder = match &cwd {
                Ok(_) => check("workspace", Level::Info, workspace.path.display().to_string()),
                Err(missing) => check("workspace", Level::Error, &missing.message),
            };
            let (mut checks, cwd) =
                ([store, vec![folder]].concat(), cwd.unwrap_or(workspace.path.clone()));
            checks.extend(["git", "bash"].map(|program| check_program(&owner, program)));
            let settings = Settings::load(&owner, &workspace);
            checks.extend(match &settings {
                Ok(settings) => check_settings(settings, &workspace.path, &cwd),
                Err(refusal) => vec![check("config", Level::Error, &refusal.message)],
            });
            checks.extend(check_claude_guards(&owner, &workspace.path));
            (checks, settings.ok().map(|settings| settings.endpoint(&owner, &Standing::default())))
        })
        .await?;
        let warnings = self.agents(client, scope).await?.warnings;
        checks.extend(warnings.into_iter().map(|warning| check("agents", Level::Warning, warning)));
        let skills = self.skills(client, scope).await?.warnings;
        checks.extend(
            skills.iter().map(|warning| check("skills", Level::Warning, warning.to_string())),
        );
        let servers =
            self.mcp_servers(client, scope).await.map(|list| list.items).unwrap_or_default();
        let faulty = servers.iter().filter(|server| server.problem.is_some());
        checks.extend(faulty.map(|server| {
            check("mcp", Level::Warning, format!("{} is {}", server.name, server.standing()))
        }));
        checks.extend(self.check_sandbox(client, scope).await);
        checks.extend(self.check_telemetry(client, scope).await);
        match endpoint {
            Some(Ok(Responder::Provider(endpoint))) => {
                checks.extend(self.check_provider(&endpoint).await)
            }
            Some(Ok(Responder::Recording(recording))) => {
                let detail = format!("the recording {}, which is whole", recording.file_name());
                checks.push(check("model", Level::Info, detail));
            }
            Some(Err(refusal)) => checks.push(check("provider", Level::Error, refusal.message)),
            None => {}
        }
        Ok(checks)
    }

    /// Of the provider that the next run would use.
    pub async fn models(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Vec<ModelListing>, Refusal> {
        let (owner, (workspace, session)) = (client.clone(), self.situation(client, scope).await?);
        let endpoint =
            blocking(move || Settings::load(&owner, &workspace)?.endpoint(&owner, &session));
        match endpoint.await?? {
            Responder::Provider(endpoint) => self.list_models(&endpoint).await,
            recording => {
                let ModelAddress { provider, model, .. } = recording.address();
                Ok(vec![ModelListing::new(provider, model, None)])
            }
        }
    }

    pub(super) async fn list_models(
        &self,
        endpoint: &Endpoint,
    ) -> Result<Vec<ModelListing>, Refusal> {
        let connection = self.services.connector.connect(endpoint).await.map_err(not_configured)?;
        let models = connection
            .models()
            .await
            .map_err(|failure| Refusal::new(ErrorCode::ProviderUnavailable, failure.message))?;
        let provider = endpoint.address().provider;
        let listings = models
            .into_iter()
            .map(|model| ModelListing::new(provider.clone(), model.id, model.facts.context_window));
        Ok(listings.collect())
    }

    async fn check_provider(&self, endpoint: &Endpoint) -> Vec<Check> {
        let address = endpoint.address();
        let models = match self.list_models(endpoint).await {
            Ok(models) => models,
            Err(refusal) => return vec![check("provider", Level::Error, refusal.message)],
        };
        let mut facts = endpoint.facts();
        if let Ok(connection) = self.services.connector.connect(endpoint).await {
            facts = connection.discover().await.or(facts);
        }
        let model =
            match (models.iter().any(|model| model.id == address.model), facts.context_window) {
                (true, Some(window)) => check(
                    "model",
                    Level::Info,
                    format!("{}, with a window of {window} tokens", address.model),
                ),
                (true, None) => check(
                    "model",
                    Level::Warning,
                    format!(
                        "the window of {} is unknown; set contextWindow in its profile",
                        address.model
                    ),
                ),
                (false, _) => {
                    let offered: Vec<&str> =
                        models.iter().take(MODELS_SHOWN).map(|model| model.id.as_str()).collect();
                    check(
                        "model",
                        Level::Warning,
                        format!(
                            "the server does not list {}; it lists {}",
                            address.model,
                            offered.join(", ")
                        ),
                    )
                }
            };
        let provider = check(
            "provider",
            Level::Info,
            format!("{} answers at {}", address.provider, address.base_url),
        );
        [provider, model]
            .into_iter()
            .chain(facts.warning.map(|warning| check("server", Level::Warning, warning)))
            .collect()
    }
}

fn check(name: &str, level: Level, detail: impl Into<String>) -> Check {
    Check::new(name, level, detail)
}

fn check_program(client: &Client, program: &str) -> Check {
    let folders = std::env::split_paths(client.env.get("PATH").map_or("", String::as_str));
    match folders.map(|folder| folder.join(program)).find(|path| path.is_file()) {
        Some(path) => check(program, Level::Info, path.display().to_string()),
        None => check(program, Level::Warning, "not on PATH; install it, since the tools use it"),
    }
}

/// Claude Code's skills and servers are used as they are, so a user would count on its guards too.
fn check_claude_guards(client: &Client, workspace: &Path) -> Vec<Check> {
    let project =
        ["settings.json", "settings.local.json"].map(|name| workspace.join(".claude").join(name));
    let personal = locations::claude_home(&client.env).map(|home| home.join("settings.json"));
    let has_guards = |path: &PathBuf| {
        let settings = ConfigFile::read(path).ok().flatten().and_then(|file| file.parse().ok());
        settings.is_some_and(|settings| {
            settings["hooks"].as_object().is_some_and(|hooks| !hooks.is_empty())
                || settings["permissions"]["deny"].get(0).is_some()
        })
    };
    let guarded: BTreeSet<_> = project.into_iter().chain(personal).filter(has_guards).collect();
    let warn = |path: PathBuf| {
        let detail = format!(
            "the hooks and deny rules in {} do not apply here; copy those that you want to Rutter's configuration",
            path.display()
        );
        check("config", Level::Warning, detail)
    };
    guarded.into_iter().map(warn).collect()
}

fn check_settings(settings: &Settings, workspace: &Path, cwd: &Path) -> Vec<Check> {
    let listed =
        |paths: Vec<String>| if paths.is_empty() { "none".to_owned() } else { paths.join(", ") };
    let files = settings.files.iter().map(|path| path.display().to_string());
    let found = instructions::along(workspace, cwd, &settings.config.context);
    let mut checks = vec![
        check("config", Level::Info, listed(files.collect())),
        check(
            "instructions",
            Level::Info,
            listed(found.iter().map(|file| file.path.display().to_string()).collect()),
        ),
    ];
    checks.extend(settings.untrusted.iter().map(|path| {
        check(
            "trust",
            Level::Warning,
            format!("{} is ignored; read it, then run `rutter trust`", path.display()),
        )
    }));
    checks
}
