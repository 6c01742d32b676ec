//! The commands and their arguments. The comments here are the text of `--help`.

mod archive;
mod demo;
mod extensions;
mod plugins;
mod proof;
mod replay;

pub use archive::{ExportArgs, ImportArgs};
pub use demo::DemoArgs;
pub use extensions::{AddMcpArgs, McpCommand, McpScope, SkillsCommand};
pub use plugins::{CatalogCommand, PluginsCommand};
pub use proof::ProofArgs;
pub use replay::{DiffArgs, ForkArgs, GcArgs, ReplayArgs, RewindArgs};

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue};
use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;

use crate::flags::Flags;

const EXAMPLES: &str = "\
Examples:
  rutter                (opens the terminal UI)
  rutter serve          (opens the web UI)
  rutter demo           (tries it with no key)
  rutter run \"Fix the failing test\" --allow-write --allow-process
  git diff | rutter run \"Review this change\" - --read-only
  rutter resume --last \"Now add a test for it\" --allow-write --allow \"cargo test\"";

/// Other agents take a prompt with no command, or `-p`, and go on with `-c`.
pub fn with_tip(mut error: clap::Error) -> clap::Error {
    let tip = match std::env::args_os().nth(1).unwrap_or_default().to_string_lossy().as_ref() {
        "-c" | "--continue" | "-r" | "--resume" => "to go on with a session, use `rutter resume`",
        "-p" | "--print" => "to send a prompt, use `rutter run PROMPT`",
        "install" => "to install a plugin, use `rutter plugins install`",
        words if words.contains(' ') => "to send a prompt, use `rutter run PROMPT`",
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

/// A coding agent that keeps everything it does in a durable log.
#[derive(Parser)]
#[command(name = "rutter", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Work on a prompt in a new session, and print the answer
    Run(RunArgs),
    /// Return to a session: in the terminal UI, or with a prompt and no terminal UI
    Resume(ResumeArgs),
    /// Print a session's events from the start, and follow it
    Watch(WatchArgs),
    /// Work in a browser. The permission flags are the most that it can allow without asking
    Serve(ServeArgs),
    /// Work in an editor, which starts this and speaks the Agent Client Protocol to it
    Acp,
    /// List and manage sessions
    Sessions {
        #[command(subcommand)]
        command: Option<SessionsCommand>,
    },
    /// List the agents, and name any file that cannot be used
    Agents {
        #[command(subcommand)]
        command: Option<AgentsCommand>,
    },
    /// List and check skills
    Skills {
        #[command(subcommand)]
        command: Option<SkillsCommand>,
    },
    /// Add, list and check MCP servers
    Mcp {
        #[command(subcommand)]
        command: Option<McpCommand>,
    },
    /// Install, list and check plugins
    #[command(alias = "plugin")]
    Plugins {
        #[command(subcommand)]
        command: Option<PluginsCommand>,
    },
    /// List what a session has published, or save one of those files
    Artifacts {
        session: String,
        /// Save this one, under its own name
        id: Option<String>,
        /// Save it here instead, or with - print it
        #[arg(long, short, requires = "id")]
        output: Option<std::path::PathBuf>,
    },
    /// Step through a session or an export, or show what the model was sent
    Replay(ReplayArgs),
    /// Take a session's conversation, files or both back to an earlier event
    Rewind(RewindArgs),
    /// Start a session from another's history, and print its id
    Fork(ForkArgs),
    /// Compare two sessions or exports. With one, show what it changed
    Diff(DiffArgs),
    /// Print a whole session, or all of them
    Export(ExportArgs),
    /// Read sessions from an export
    Import(ImportArgs),
    /// Erase deleted sessions, expired snapshots and whatever nothing refers to
    Gc(GcArgs),
    /// Try Rutter with no key, on a small project and a scripted model
    Demo(DemoArgs),
    /// List the provider's models
    Models,
    /// Let a project's configuration, agents, skills and servers take effect
    Trust(TrustArgs),
    /// Write an example configuration for this project
    Setup {
        /// Write your own configuration, for all projects, instead
        #[arg(long)]
        global: bool,
    },
    /// Check the configuration, the provider and the store
    Doctor {
        /// Salvage all that is readable into a new store, and keep the old one beside it
        #[arg(long)]
        repair: bool,
    },
    /// Inspect or stop the background process that owns the log
    #[command(subcommand)]
    Host(HostCommand),
    /// Print a shell's completion script
    Completions { shell: Shell },
}

#[derive(Subcommand)]
pub enum AgentsCommand {
    /// List them, with where each comes from
    List,
}

#[derive(Args)]
pub struct RunArgs {
    /// What to do. `-` reads standard input, alone or after a prompt. With --model replay:FILE
    /// and none, the recorded prompts are sent
    #[arg(value_name = "PROMPT")]
    pub words: Vec<String>,
    #[command(flatten)]
    pub prompt: PromptArgs,
}

#[derive(Args)]
pub struct ResumeArgs {
    /// The session's id (unless --last), then the prompt if there is one
    #[arg(value_name = "ID] [PROMPT")]
    pub words: Vec<String>,
    /// Take this project's most recent session
    #[arg(long)]
    pub last: bool,
    /// If a run is in progress, wait for it to end rather than steer it
    #[arg(long)]
    pub follow_up: bool,
    /// Take up the session's goal, which has stopped. --budget alone does so too
    #[arg(long, conflicts_with = "goal")]
    pub continue_goal: bool,
    #[command(flatten)]
    pub prompt: PromptArgs,
}

#[derive(Args)]
pub struct PromptArgs {
    /// Print the session's id and leave the run to the host
    #[arg(long)]
    pub detach: bool,
    /// In place of a prompt: keep working on this until it is done, blocked or out of budget
    #[arg(long, value_name = "OBJECTIVE", conflicts_with = "output_schema")]
    pub goal: Option<String>,
    /// The most tokens that the goal may use, such as 50k or 1.5M
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<String>,
    /// Answer with JSON that satisfies this JSON Schema, given as a file or inline
    #[arg(long, value_name = "SCHEMA")]
    pub output_schema: Option<String>,
    /// Attach an image
    #[arg(long = "image", value_name = "FILE")]
    pub images: Vec<PathBuf>,
    /// Makes this command safe to repeat: with the same id and prompt, no second run starts
    #[arg(long, value_name = "ID")]
    pub request_id: Option<String>,
    #[command(flatten)]
    pub proof: ProofArgs,
}

#[derive(Args)]
pub struct WatchArgs {
    /// The session's id, or the start of it
    pub id: String,
    /// Stop once the session has no run in progress
    #[arg(long)]
    pub until_idle: bool,
    /// Print for people. That is the default on a terminal, and JSON Lines elsewhere
    #[arg(long)]
    pub text: bool,
}

#[derive(Args)]
pub struct ServeArgs {
    #[command(subcommand)]
    pub command: Option<ServeCommand>,
    /// The port to listen on. 0 picks a free one
    #[arg(long, default_value_t = 4317)]
    pub port: u16,
    /// The address to listen on. Any but a loopback one needs --allow-remote
    #[arg(long, default_value = "127.0.0.1", value_name = "ADDRESS")]
    pub host: String,
    /// Accept other machines, without encryption. An SSH tunnel is safer
    #[arg(long)]
    pub allow_remote: bool,
    /// Print the login URL, and open no browser
    #[arg(long)]
    pub no_open: bool,
    /// How many workspaces may be busy at once
    #[arg(long, default_value = "4", value_name = "N")]
    pub max_workspaces: NonZeroU32,
}

#[derive(Subcommand)]
pub enum ServeCommand {
    /// Print a new one-time login URL for a running `rutter serve`
    Login {
        /// The port that it listens on, if there are several
        #[arg(long)]
        port: Option<NonZeroU16>,
        /// Write the URL for the near end of an SSH tunnel, on this port
        #[arg(long, value_name = "PORT")]
        url_port: Option<NonZeroU16>,
    },
}

#[derive(Subcommand)]
pub enum SessionsCommand {
    /// List sessions, the most recent first
    List(ListArgs),
    /// Show a session's status, totals, and all that waits in it
    Show { id: String },
    /// Show a session's family of forks
    Tree { id: String },
    /// Give a session a title, which then stays
    Rename { id: String, title: String },
    /// Stop a session's run
    Cancel { id: String },
    /// List a session's background tasks, print one's latest output, or stop it
    Tasks(TasksArgs),
    /// Replace a session's earlier turns with a summary
    Compact {
        id: String,
        /// What the summary should take care to keep
        focus: Option<String>,
    },
    /// Delete sessions
    Delete {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

#[derive(Args)]
pub struct TasksArgs {
    pub id: String,
    /// A task's id, such as bg_1
    pub task: Option<String>,
    /// Stop that task
    #[arg(long, requires = "task")]
    pub stop: bool,
}

#[derive(Args, Default)]
pub struct ListArgs {
    /// Only this project's
    #[arg(long)]
    pub here: bool,
    /// All of them, rather than the latest 50
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct TrustArgs {
    #[command(subcommand)]
    pub command: Option<TrustCommand>,
    /// A folder in the project, by default this one
    pub path: Option<PathBuf>,
    /// Do not ask for confirmation
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum TrustCommand {
    /// List the projects that you have trusted
    List,
    /// Stop trusting a project
    Revoke { path: Option<PathBuf> },
}

#[derive(Subcommand)]
pub enum HostCommand {
    /// Say whether a host is running, and what it is doing
    Status,
    /// Stop the host. Its runs are interrupted, and `rutter resume` carries them on
    Stop,
    /// Be the host. Clients do this for you
    #[command(hide = true)]
    Serve {
        #[arg(long)]
        temporary: bool,
        #[arg(long, value_name = "NAME=VALUE")]
        likely_env: Vec<String>,
    },
}

/// A request to be the host.
pub struct ServeHost {
    pub state_folder: PathBuf,
    pub standalone: bool,
    pub temporary: bool,
    pub likely_env: BTreeMap<String, String>,
}
