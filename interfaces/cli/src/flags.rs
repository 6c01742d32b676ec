//! The flags that every command takes. They choose the host, and describe this client to it.

use serde_json::json;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::SignedDuration;
use rutter_client::{Connection, Identity, Target, environment};
use rutter_core::model::ApiMode;
use rutter_core::permission::{ClientKind, Preset};
use rutter_core::protocol::{LaunchFlags, Sharing};
use rutter_core::tool::Effect;
use rutter_replay::rerun::PREFIX;
use serde::de::DeserializeOwned;

use crate::exit::Usage;

const MODEL: &str = "Model";
const PERMISSIONS: &str = "Permissions";
const LIMITS: &str = "Limits";
const GENERAL: &str = "General";

#[derive(Args)]
pub struct Flags {
    /// The model, as `id` or `provider/id`, or `replay:FILE` to rerun an export
    #[arg(long, short, global = true, value_parser = model, help_heading = MODEL)]
    pub model: Option<String>,
    /// A compatible server, such as http://127.0.0.1:8080/v1
    #[arg(long, global = true, value_name = "URL", help_heading = MODEL)]
    base_url: Option<String>,
    /// The API that the server speaks
    #[arg(long, global = true, value_name = "API", ignore_case = true, value_parser = named::<ApiMode>(&["chat", "responses", "messages"]), help_heading = MODEL)]
    api_mode: Option<ApiMode>,
    /// How hard the model thinks, such as low, medium or high
    #[arg(long, global = true, help_heading = MODEL)]
    effort: Option<String>,
    /// The agent to work as, such as plan
    #[arg(long, global = true, value_name = "ID", help_heading = MODEL)]
    pub agent: Option<String>,
    /// More agents, such as '{"reviewer": {"description": "…", "prompt": "…"}}'
    #[arg(long, global = true, value_name = "JSON", value_parser = json_object, help_heading = MODEL)]
    agents: Option<String>,

    /// Change files in the workspace
    #[arg(long, global = true, help_heading = PERMISSIONS)]
    allow_write: bool,
    /// Run commands, with all your rights. A redirection to a file also needs --allow-write
    #[arg(long, global = true, help_heading = PERMISSIONS)]
    allow_process: bool,
    /// Run commands without asking, confined to the workspace and with no network
    #[arg(long, global = true, help_heading = PERMISSIONS)]
    sandbox: bool,
    /// Use tools that reach the network
    #[arg(long, global = true, help_heading = PERMISSIONS)]
    allow_external: bool,
    /// Run Python analyses, and no other command
    #[arg(long, global = true, help_heading = PERMISSIONS)]
    allow_analysis: bool,
    /// Connect to the configured MCP servers, and call their tools
    #[arg(long, global = true, help_heading = PERMISSIONS)]
    allow_mcp: bool,
    /// Connect to these MCP servers too: a file like .mcp.json, or its JSON
    #[arg(long, global = true, value_name = "FILE|JSON", value_parser = json_or_path, help_heading = PERMISSIONS)]
    mcp_config: Vec<String>,
    /// Use the plugin in this folder, without installing it
    #[arg(long, alias = "plugin", global = true, value_name = "DIR", help_heading = PERMISSIONS)]
    plugin_dir: Vec<PathBuf>,
    /// Do without this plugin, this once
    #[arg(long, global = true, value_name = "NAME", help_heading = PERMISSIONS)]
    disable_plugin: Vec<String>,
    /// Only read, whatever else is allowed
    #[arg(long, global = true, help_heading = PERMISSIONS)]
    pub read_only: bool,
    /// A usual set of the flags above
    #[arg(long, global = true, ignore_case = true, value_parser = named::<Preset>(&["read-only", "ask", "workspace-write", "full-access"]), help_heading = PERMISSIONS)]
    preset: Option<Preset>,
    /// Run commands that start this way, such as "cargo test"
    #[arg(long, global = true, value_name = "RULE", help_heading = PERMISSIONS)]
    allow: Vec<String>,
    /// Never run commands that start this way, such as "git push"
    #[arg(long, global = true, value_name = "RULE", help_heading = PERMISSIONS)]
    deny: Vec<String>,
    /// Treat a folder as part of the workspace
    #[arg(long = "add-dir", global = true, value_name = "DIR", help_heading = PERMISSIONS)]
    add_dirs: Vec<PathBuf>,
    /// Use the project's configuration, agents, skills and servers this once, without `rutter trust`
    #[arg(long, global = true, help_heading = PERMISSIONS)]
    trust_project: bool,

    /// Stop the run after this many turns
    #[arg(long, global = true, value_name = "N", help_heading = LIMITS)]
    max_turns: Option<NonZeroU32>,
    /// Stop the run after working this long, such as 90s or 10m
    #[arg(long, global = true, value_name = "TIME", value_parser = milliseconds, help_heading = LIMITS)]
    max_time: Option<u128>,
    /// Stop once the session has used this many tokens
    #[arg(long, global = true, value_name = "N", help_heading = LIMITS)]
    max_session_tokens: Option<NonZeroU64>,
    /// Stop once the session has cost this many US dollars
    #[arg(long, global = true, value_name = "USD", help_heading = LIMITS)]
    max_session_cost: Option<f64>,
    /// Wait while this many other runs are working [default: 16]
    #[arg(long, global = true, value_name = "N", help_heading = LIMITS)]
    max_runs: Option<NonZeroU32>,

    /// Print JSON
    #[arg(long, global = true, help_heading = GENERAL)]
    pub json: bool,
    /// Print no progress
    #[arg(long, short, global = true, help_heading = GENERAL)]
    pub quiet: bool,
    /// Work in plain lines rather than the terminal UI
    #[arg(long, global = true, help_heading = GENERAL)]
    pub no_tui: bool,
    /// Leave out the start screen
    #[arg(long, global = true, help_heading = GENERAL)]
    pub no_banner: bool,
    /// Work in this folder
    #[arg(long, global = true, value_name = "DIR", help_heading = GENERAL)]
    cwd: Option<PathBuf>,
    /// Give a new session or a fork a git worktree of its own
    #[arg(long, global = true, help_heading = GENERAL)]
    pub worktree: bool,
    /// The Python that analyses run with
    #[arg(long, global = true, value_name = "PROGRAM", help_heading = GENERAL)]
    python: Option<PathBuf>,
    /// Read this file in place of the project's configuration
    #[arg(long, global = true, value_name = "FILE", help_heading = GENERAL)]
    config: Option<PathBuf>,
    /// Change one setting this once, such as compaction.auto=false
    #[arg(long = "set", short = 'c', global = true, value_name = "KEY=VALUE", help_heading = GENERAL)]
    settings: Vec<String>,
    /// Keep sessions in this folder
    #[arg(long, global = true, value_name = "DIR", help_heading = GENERAL)]
    pub db: Option<PathBuf>,
    /// Use a private host that ends with this command, on --db or a temporary store
    #[arg(long, global = true, help_heading = GENERAL)]
    pub standalone: bool,
}

impl Flags {
    pub fn target(&self) -> anyhow::Result<Target> {
        // Inside one of Rutter's own tools, the shared host is the one that is running this command.
        let is_nested = std::env::var_os("RUTTER_SESSION_ID").is_some() && self.db.is_none();
        Ok(Target {
            program: std::env::current_exe().context("cannot find this program's own file")?,
            db: self.db.clone(),
            sharing: if self.standalone || is_nested { Sharing::Private } else { Sharing::Shared },
        })
    }

    pub async fn connect(&self, kind: ClientKind) -> anyhow::Result<Connection> {
        Ok(self.target()?.connect(self.identity(kind)?).await?)
    }

    pub fn identity(&self, kind: ClientKind) -> anyhow::Result<Identity> {
        Ok(Identity { kind, cwd: self.cwd()?, env: environment(), flags: self.launch_flags()? })
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only || self.preset == Some(Preset::ReadOnly)
    }

    pub fn cwd(&self) -> anyhow::Result<PathBuf> {
        let given = self.cwd.clone().unwrap_or_else(|| ".".into());
        let folder = given.canonicalize().ok().filter(|folder| folder.is_dir());
        Ok(folder.ok_or_else(|| {
            Usage(format!("{} is not a folder; change to one, or correct --cwd", given.display()))
        })?)
    }

    fn launch_flags(&self) -> anyhow::Result<LaunchFlags> {
        let by_preset =
            |effect| self.preset.is_some_and(|preset| preset.effects().contains(&effect));
        let limits = [
            ("maxTurns", self.max_turns.map(|value| value.to_string())),
            ("timeoutMs", self.max_time.map(|value| value.to_string())),
            ("maxTokensPerSession", self.max_session_tokens.map(|value| value.to_string())),
            ("maxCostPerSession", self.max_session_cost.map(|value| value.to_string())),
            ("maxRuns", self.max_runs.map(|value| value.to_string())),
        ];
        let limits =
            limits.into_iter().filter_map(|(key, value)| Some(format!("limits.{key}={}", value?)));
        // Paths on a command line mean what they mean to the shell, whatever --cwd says.
        let absolute = |path: &PathBuf| {
            if path.starts_with("~") { Ok(path.clone()) } else { std::path::absolute(path) }
        };
        let plugins: Vec<_> = self.plugin_dir.iter().map(absolute).collect::<Result<_, _>>()?;
        let plugins = plugins
            .iter()
            .map(|folder| format!("plugins.paths={}", json!([folder.to_string_lossy()])));
        let disabled = self.disable_plugin.iter().map(|name| {
            format!("pluginOverrides={}", json!({name.to_lowercase(): {"enabled": false}}))
        });
        let python = self.python.as_ref().map(|program| match program.components().count() {
            1 => Ok(program.clone()),
            _ => absolute(program),
        });
        let python = python
            .transpose()?
            .map(|program| format!("analysis.python={}", json!(program.to_string_lossy())));
        Ok(LaunchFlags {
            model: self.model.clone(),
            base_url: self.base_url.clone(),
            api_mode: self.api_mode,
            effort: self.effort.clone(),
            agent: self.agent.clone(),
            agents: self.agents.clone(),
            allow_write: self.allow_write || by_preset(Effect::Write),
            allow_process: self.allow_process || by_preset(Effect::Process),
            allow_external: self.allow_external || by_preset(Effect::External),
            allow_analysis: self.allow_analysis,
            allow_mcp: self.allow_mcp,
            mcp_config: self.mcp_config.clone(),
            read_only: self.is_read_only(),
            sandbox: self.sandbox,
            add_dirs: self.add_dirs.iter().map(absolute).collect::<Result<_, _>>()?,
            allow: self.allow.clone(),
            deny: self.deny.clone(),
            config: self.config.as_ref().map(absolute).transpose()?,
            trust_project: self.trust_project,
            worktree: self.worktree,
            settings: self
                .settings
                .iter()
                .cloned()
                .chain(limits)
                .chain(plugins)
                .chain(disabled)
                .chain(python)
                .collect(),
        })
    }
}

/// One of an enum's names in the API.
pub fn named<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names)
        .try_map(|name| serde_json::from_value(name.to_lowercase().into()))
}

/// A recording's path means what it means to the shell, whatever --cwd says.
fn model(text: &str) -> Result<String, String> {
    match text.strip_prefix(PREFIX) {
        Some("") => Err(format!("name the recording, as in {PREFIX}session.jsonl")),
        Some(file) if !file.starts_with("~/") => std::path::absolute(file)
            .map(|file| format!("{PREFIX}{}", file.display()))
            .map_err(|error| error.to_string()),
        _ => Ok(text.to_owned()),
    }
}

fn json_object(text: &str) -> Result<String, String> {
    match serde_json::from_str::<serde_json::Map<_, _>>(text) {
        Ok(_) => Ok(text.to_owned()),
        Err(error) => {
            Err(format!("expected a JSON object with each agent under its name: {error}"))
        }
    }
}

fn json_or_path(text: &str) -> Result<String, std::io::Error> {
    if text.trim_start().starts_with('{') {
        return Ok(text.to_owned());
    }
    std::path::absolute(text).map(|path| path.display().to_string())
}

/// A bare number is seconds.
fn milliseconds(text: &str) -> Result<u128, String> {
    let duration = text.parse::<SignedDuration>().or_else(|_| format!("{text}s").parse());
    let millis = duration.ok().and_then(|duration| u128::try_from(duration.as_millis()).ok());
    millis
        .filter(|millis| *millis > 0)
        .ok_or_else(|| "expected a time such as 90s, 10m or 1h30m".to_owned())
}
