//! A client's configuration in one workspace, and the model and permissions that follow from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::PoisonError;

use rutter_core::permission::{Policy, RemoteRules, Rule, SandboxMode, SandboxOpenings};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::Standing;
use rutter_core::workspace::Workspace;
use rutter_providers::{Catalog, Choice, SetupError, StoredKeys};
use rutter_resources::config::{Config, ConfigError, ConfigFile, Layers, SandboxSetting};
use rutter_resources::plugin::{Plugin, SECRET_MARK};
use rutter_resources::project::ProjectFiles;
use rutter_resources::{credentials, locations};
use rutter_tools::{SandboxRequest, real_path};

use crate::client::Client;
use crate::plugins::sign_in::Account;
use crate::plugins::{self, Caller};
use crate::responder::{Recording, Responder};
use crate::world::not_configured;

/// The effort that leaves the choice to the provider.
pub const AUTO_EFFORT: &str = "auto";
/// Those on offer. A provider may know others.
pub const EFFORTS: [&str; 5] = [AUTO_EFFORT, "none", "low", "medium", "high"];

#[derive(Default)]
pub struct Settings {
    pub config: Config,
    pub stored_keys: StoredKeys,
    /// Those that are on.
    pub plugins: Vec<Arc<Plugin>>,
    /// The files that were read, lowest layer first.
    pub files: Vec<PathBuf>,
    /// The project's file, or the one that `--config` names, if it was read.
    pub local: Option<ConfigFile>,
    /// The project's file, if it was left out for want of trust.
    pub untrusted: Option<PathBuf>,
    /// The project's `.mcp.json`, if it is trusted.
    pub project_mcp: Option<Result<ConfigFile, ConfigError>>,
    /// That file, if it is not.
    pub untrusted_mcp: Option<PathBuf>,
    /// The project's configuration asks for the sandbox. Losing its trust must not set commands free.
    is_confined_by_untrusted: bool,
}

impl Settings {
    /// Blocks.
    pub fn load(client: &Client, workspace: &Workspace) -> Result<Self, Refusal> {
        let (settings, problem) = Self::salvage(client, workspace);
        problem.map_or(Ok(settings), Err)
    }

    /// Leaves out the layers that are broken, and says what is wrong with the first. Blocks.
    pub fn salvage(client: &Client, workspace: &Workspace) -> (Self, Option<Refusal>) {
        let (settings, problem) = Self::read(client, workspace);
        if problem.is_none() {
            let mut loaded = client.loaded.lock().unwrap_or_else(PoisonError::into_inner);
            loaded.entry(workspace.id.clone()).or_insert_with(|| settings.config.clone());
        }
        (settings, problem)
    }

    /// The same, for a workspace as it might be: `/reload` does not count from this. Blocks.
    pub fn read(client: &Client, workspace: &Workspace) -> (Self, Option<Refusal>) {
        let (mut settings, mut layers) = (Self::default(), Layers::new(&client.env));
        let mut outcomes = vec![
            settings.add_personal(client, &mut layers).map_err(config_invalid),
            settings.add_local(client, workspace, &mut layers),
        ];
        for setting in &client.flags.settings {
            outcomes.push(layers.add_setting(setting, &client.cwd).map_err(config_invalid));
        }
        outcomes.extend([
            layers.finish().map(|config| settings.config = config).map_err(config_invalid),
            credentials::read(&client.env)
                .map(|keys| settings.stored_keys = keys)
                .map_err(config_invalid),
        ]);
        settings.add_plugins(client);
        (settings, outcomes.into_iter().find_map(Result::err))
    }

    /// The user's own files alone, in which no project has a say. Blocks.
    pub fn personal(client: &Client) -> Result<Self, Refusal> {
        let (mut settings, mut layers) = (Self::default(), Layers::new(&client.env));
        settings.add_personal(client, &mut layers).map_err(config_invalid)?;
        settings.config = layers.finish().map_err(config_invalid)?;
        settings.stored_keys = credentials::read(&client.env).map_err(config_invalid)?;
        settings.add_plugins(client);
        Ok(settings)
    }

    /// A configuration that was read earlier, with the keys as they are now. Blocks.
    pub fn of(config: Config, client: &Client) -> Result<Self, Refusal> {
        let stored_keys = credentials::read(&client.env).map_err(config_invalid)?;
        Ok(Self { config, stored_keys, ..Self::default() })
    }

    /// Their providers join the configuration, below any profile of the same name. Blocks.
    pub fn add_plugins(&mut self, client: &Client) {
        self.plugins = client.plugins.all(&self.config, &client.env);
        self.plugins.retain(|plugin| plugins::is_on(plugin, &self.config));
        let secrets = self.stored_keys.iter().filter(|(name, _)| name.contains(SECRET_MARK));
        self.config.plugins.secrets =
            secrets.map(|(name, key)| (name.clone(), key.api_key.clone())).collect();
        let mut caller = None;
        for plugin in self.plugins.clone() {
            for provider in &plugin.contributions.providers {
                let supplied = Account {
                    link: caller.get_or_insert_with(|| Caller::new(client, self)).link(&plugin),
                    provider: provider.clone(),
                }
                .profile();
                let profile = self.config.providers.entry(provider.name.clone()).or_default();
                *profile = std::mem::take(profile).over(supplied);
            }
        }
    }

    /// The warning about a project's file that is ignored.
    pub fn distrust(&self) -> Option<String> {
        let path = self.untrusted.as_ref()?.display();
        Some(format!(
            "{path} is not trusted as it stands, so it was ignored; read it, then run `rutter trust`"
        ))
    }

    pub fn catalog<'a>(&'a self, client: &'a Client) -> Catalog<'a> {
        Catalog {
            default: self.config.provider.as_ref(),
            profiles: &self.config.providers,
            prices: &self.config.prices,
            stored_keys: &self.stored_keys,
            env: &client.env,
            cwd: &client.cwd,
        }
    }

    /// Where a session's next run would go. Blocks.
    pub fn endpoint(&self, client: &Client, session: &Standing) -> Result<Responder, Refusal> {
        let flags = &client.flags;
        // A headless command's flags were typed just now. Any other client's date from its start,
        // so a choice made in the session is newer.
        let has_newer_flags =
            !client.kind.can_ask() && (flags.model.is_some() || flags.base_url.is_some());
        let picked = session.chosen_model.as_deref();
        if let Some(picked) = picked.filter(|_| !has_newer_flags) {
            return self.endpoint_for(client, session, picked);
        }
        let from_env = client.env.get("RUTTER_MODEL").filter(|model| !model.trim().is_empty());
        let remembered = session.last_address.as_ref().filter(|_| flags.base_url.is_none());
        let named = flags.model.as_ref().or(from_env).or(remembered.map(|last| &last.base_url));
        if let Some(file) = named.and_then(|model| recording_named(model, client, session)) {
            return Recording::open(file, client).map(Responder::Recording);
        }
        let launch = launch_choice(client, session);
        let picked = picked.filter(|model| recording_named(model, client, session).is_none());
        let model = launch.model.clone().or(picked.map(str::to_owned));
        let endpoint = self.catalog(client).resolve(&Choice { model, ..launch });
        endpoint.map(Responder::from).map_err(|error| self.explain(&error))
    }

    /// Where it would go once the user picks this model. Blocks.
    pub fn endpoint_for(
        &self,
        client: &Client,
        session: &Standing,
        model: &str,
    ) -> Result<Responder, Refusal> {
        if let Some(file) = recording_named(model, client, session) {
            return Recording::open(file, client).map(Responder::Recording);
        }
        self.provider_for(client, session, model)
    }

    /// The same, for a model that a file names, which is never a recording. Blocks.
    pub fn provider_for(
        &self,
        client: &Client,
        session: &Standing,
        model: &str,
    ) -> Result<Responder, Refusal> {
        let endpoint = self.catalog(client).resolve_picked(&launch_choice(client, session), model);
        endpoint.map(Responder::from).map_err(|error| self.explain(&error))
    }

    /// A recording has none, since its run must send nothing anywhere.
    pub fn fallback(
        &self,
        client: &Client,
        usual: &Responder,
    ) -> Result<Option<Responder>, Refusal> {
        let Some((model, usual)) = self.config.fallback_model.clone().zip(usual.provider()) else {
            return Ok(None);
        };
        let choice =
            Choice { model: Some(model), remembered: Some(usual.address()), ..Choice::default() };
        match self.catalog(client).resolve(&choice) {
            Ok(endpoint) => Ok(Some(endpoint.into())),
            Err(error) => Err(config_invalid(format!("fallbackModel: {error}"))),
        }
    }

    pub fn effort(&self, client: &Client, session: &Standing) -> Option<String> {
        let (flag, chosen) =
            (client.flags.effort.as_ref(), session.overview.session.effort.as_ref());
        let newest = if client.kind.can_ask() { chosen.or(flag) } else { flag.or(chosen) };
        newest
            .or(self.config.agents.effort.as_ref())
            .filter(|effort| *effort != AUTO_EFFORT)
            .cloned()
    }

    /// Before a session's preset and grants. Blocks.
    pub fn policy(&self, client: &Client, workspace: &Path) -> Result<Policy, Refusal> {
        let config = &self.config;
        let mut directories = vec![workspace.to_owned()];
        for folder in client.flags.add_dirs.iter().chain(&config.additional_directories) {
            let real = locations::resolve(folder, &client.cwd, &client.env).canonicalize().ok();
            directories.push(real.filter(|real| real.is_dir()).ok_or_else(|| {
                Refusal::invalid(format!(
                    "{} is not a folder; correct --add-dir or additionalDirectories",
                    folder.display()
                ))
            })?);
        }
        let rules = |configured: &[String], given: &[String]| {
            configured
                .iter()
                .chain(given)
                .map(|rule| Rule::parse(rule).map_err(Refusal::invalid))
                .collect::<Result<_, _>>()
        };
        let (launched, sandbox) = (client.policy(), &config.sandbox);
        // A cache that is not there yet is no mistake.
        let writable =
            sandbox.additional_writable_roots.iter().filter_map(|root| real_path(root).ok());
        Ok(Policy {
            read_only: launched.read_only || sandbox.mode == SandboxSetting::ReadOnly,
            sandbox: match sandbox.mode {
                SandboxSetting::WorkspaceWrite => SandboxMode::On,
                _ if self.is_confined_by_untrusted && launched.sandbox.is_off() => SandboxMode::Ask,
                SandboxSetting::DangerFullAccess | SandboxSetting::ReadOnly => launched.sandbox,
            },
            sandbox_openings: SandboxOpenings {
                writable: writable.collect(),
                network: sandbox.network,
                variables: sandbox.keep_variables.clone(),
                mechanism: sandbox.mechanism.required(),
            },
            directories,
            allow: rules(&config.permissions.allow, &client.flags.allow)?,
            deny: rules(&config.permissions.deny, &client.flags.deny)?,
            allow_secret_files: config.permissions.allow_secret_files.clone(),
            remote: RemoteRules {
                tools: [&launched.remote.tools[..], &config.permissions.allow_tools].concat(),
                sites: config.permissions.allow_sites.iter().map(|typed| site_of(typed)).collect(),
                private_sites: config
                    .permissions
                    .allow_private_sites
                    .iter()
                    .map(|typed| site_of(typed))
                    .collect(),
            },
            ..launched
        })
    }

    /// `policy` is from [`Self::policy`]: a folder that is granted later is for the file tools alone.
    pub fn sandbox(&self, client: &Client, workspace: &Path, policy: &Policy) -> SandboxRequest {
        let own = locations::config_home(&client.env);
        SandboxRequest {
            workspace: workspace.to_owned(),
            folders: policy.directories.clone(),
            openings: policy.sandbox_openings.clone(),
            hidden: self.config.sandbox.hidden.iter().cloned().chain(own).collect(),
            configuration: self.files.clone(),
        }
    }

    fn explain(&self, error: &SetupError) -> Refusal {
        // The provider may well be in the file that was ignored.
        match self.distrust() {
            Some(ignored) => not_configured(format!("{error}. Also, {ignored}")),
            None => not_configured(error),
        }
    }

    fn add_personal(
        &mut self,
        client: &Client,
        layers: &mut Layers<'_>,
    ) -> Result<(), ConfigError> {
        let path =
            locations::config_home(&client.env).map(|home| home.join(locations::CONFIG_FILE));
        if let Some(file) = path.map_or(Ok(None), |path| ConfigFile::read(&path))? {
            layers.add_file(&file)?;
            self.files.push(file.path);
        }
        Ok(())
    }

    fn add_local(
        &mut self,
        client: &Client,
        workspace: &Workspace,
        layers: &mut Layers<'_>,
    ) -> Result<(), Refusal> {
        let workspace = workspace.project();
        let files = match ProjectFiles::read(&workspace.path) {
            // The file that `--config` names stands in for the project's, whatever state that is in.
            Err(_) if client.flags.config.is_some() => ProjectFiles { config: None, mcp: Ok(None) },
            files => files.map_err(config_invalid)?,
        };
        let is_trusted =
            client.flags.trust_project || workspace.trusted_config == Some(files.hash());
        match files.mcp.transpose() {
            Some(_) if !is_trusted => {
                self.untrusted_mcp = Some(locations::project_mcp(&workspace.path))
            }
            mcp => self.project_mcp = mcp,
        }
        let file = match (&client.flags.config, files.config) {
            (Some(path), _) => {
                let missing = || {
                    config_invalid(format!(
                        "--config {}: no such file; check the path",
                        path.display()
                    ))
                };
                let file = ConfigFile::read(&client.cwd.join(path))
                    .map_err(config_invalid)?
                    .ok_or_else(missing)?;
                layers.add_file(&file).map_err(config_invalid)?;
                file
            }
            (None, None) => return Ok(()),
            (None, Some(file)) if is_trusted => {
                layers.add_project_file(&file).map_err(config_invalid)?;
                file
            }
            (None, Some(file)) => {
                self.is_confined_by_untrusted = file.asks_for_sandbox();
                self.untrusted = Some(file.path);
                return Ok(());
            }
        };
        self.files.push(file.path.clone());
        self.local = Some(file);
        Ok(())
    }
}

pub fn config_invalid(error: impl ToString) -> Refusal {
    Refusal::new(ErrorCode::ConfigInvalid, error.to_string())
}

/// A host and its port, also from a pasted address.
fn site_of(typed: &str) -> String {
    let rest = typed.split_once("://").map_or(typed, |(_, rest)| rest);
    rest.trim().split('/').next().unwrap_or_default().to_lowercase()
}

fn recording_named(model: &str, client: &Client, session: &Standing) -> Option<PathBuf> {
    let last = session.last_address.as_ref().map(|last| &last.base_url);
    let in_use = [last, client.flags.model.as_ref(), client.env.get("RUTTER_MODEL")];
    Recording::named(model, client, in_use.into_iter().flatten().map(String::as_str))
}

/// What the flags and the session say about a provider. A recording is none.
fn launch_choice(client: &Client, session: &Standing) -> Choice {
    let is_real = |model: &String| recording_named(model, client, session).is_none();
    Choice {
        model: client.flags.model.clone().filter(is_real),
        base_url: client.flags.base_url.clone(),
        api_mode: client.flags.api_mode,
        remembered: session.last_address.clone().filter(|last| is_real(&last.base_url)),
    }
}
