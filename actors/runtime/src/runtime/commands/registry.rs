//! The one list of slash commands, which every front-end offers.

use rutter_core::protocol::{CommandInfo, RunsIn, command_in_place_of};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;

const MAX_NAME_CHARS: usize = 40;
/// How alike two names must be for one to be suggested for the other.
const LIKENESS: f64 = 0.7;
const TERMINAL_ONLY: [&str; 2] = ["detach", "exit"];

/// What the host does for a command.
#[derive(Clone, Copy)]
pub enum Action {
    Model,
    Effort,
    Agents,
    Permission,
    Sandbox,
    Compact,
    Plan,
    Proof,
    Stats,
    Subagents,
    Request,
    Verify,
    Diff,
    Gc,
    Goal,
    Tools,
    Ask,
    Reload,
    Changelog,
    Skills,
    Mcps,
    Plugins,
    Decisions,
    Memory,
    Artifacts,
    Context,
}

struct Entry {
    /// Its name, then its aliases.
    names: &'static [&'static str],
    usage: Option<&'static str>,
    description: &'static str,
    /// `None` if each front-end carries it out itself.
    action: Option<Action>,
}

const COMMANDS: &[Entry] = &[
    Entry {
        names: &["help"],
        usage: None,
        description: "List the commands and keys",
        action: None,
    },
    Entry {
        names: &["connect"],
        usage: None,
        description: "Connect a model provider",
        action: None,
    },
    Entry {
        names: &["model", "models"],
        usage: Some("[id|provider/id]"),
        description: "Change this session's model",
        action: Some(Action::Model),
    },
    Entry {
        names: &["effort"],
        usage: Some("[level|auto]"),
        description: "Change how hard the model thinks in this session",
        action: Some(Action::Effort),
    },
    Entry {
        names: &["agents", "agent"],
        usage: Some("[id|new|templates|manage|edit|delete|reload|defs]"),
        description: "Choose, create and edit agents",
        action: Some(Action::Agents),
    },
    Entry {
        names: &["permission", "permissions"],
        usage: Some("[ask|auto|full|read-only|status]"),
        description: "Change what runs without asking",
        action: Some(Action::Permission),
    },
    Entry {
        names: &["sandbox"],
        usage: Some("[on|off|status]"),
        description: "Run commands confined, without asking",
        action: Some(Action::Sandbox),
    },
    Entry {
        names: &["compact"],
        usage: Some("[focus]"),
        description: "Summarise the history to free the context",
        action: Some(Action::Compact),
    },
    Entry {
        names: &["tasks"],
        usage: None,
        description: "Follow and stop this session's background tasks",
        action: None,
    },
    Entry {
        names: &["plan"],
        usage: Some("[revision|start|amend|later|decline]"),
        description: "Show this session's plan, or decide on it",
        action: Some(Action::Plan),
    },
    Entry {
        names: &["proof"],
        usage: Some("[add <text> -- <command>|accept|na|remove <id>]"),
        description: "Show or change the acceptance criteria",
        action: Some(Action::Proof),
    },
    Entry {
        names: &["goal"],
        usage: Some("[objective|pause|resume|edit|clear] [budget=50k]"),
        description: "Keep working on an objective until it is done",
        action: Some(Action::Goal),
    },
    Entry {
        names: &["stats"],
        usage: None,
        description: "Show this session's tokens, cost, time and calls",
        action: Some(Action::Stats),
    },
    Entry {
        names: &["subagents"],
        usage: Some("[open|stop|resume|merge|discard NAME]"),
        description: "List this session's subagents, or act on one",
        action: Some(Action::Subagents),
    },
    Entry {
        names: &["request", "requests"],
        usage: Some("[turn|@event]"),
        description: "Show what the model was sent",
        action: Some(Action::Request),
    },
    Entry {
        names: &["verify"],
        usage: None,
        description: "Check that every request rebuilds as it was sent",
        action: Some(Action::Verify),
    },
    Entry {
        names: &["diff"],
        usage: Some("[path]"),
        description: "Show what this session changed",
        action: Some(Action::Diff),
    },
    Entry {
        names: &["undo"],
        usage: None,
        description: "Take back the last prompt and its changes",
        action: None,
    },
    Entry { names: &["redo"], usage: None, description: "Take back the last rewind", action: None },
    Entry {
        names: &["rewind"],
        usage: Some("[event]"),
        description: "Take the conversation, the files or both back",
        action: None,
    },
    Entry {
        names: &["fork"],
        usage: Some("[event]"),
        description: "Branch this session",
        action: None,
    },
    Entry {
        names: &["tree", "family"],
        usage: None,
        description: "Show this session's forks",
        action: None,
    },
    Entry {
        names: &["compare"],
        usage: Some("[id]"),
        description: "Set this session beside another",
        action: None,
    },
    Entry {
        names: &["replay"],
        usage: Some("[event]"),
        description: "Step through this session",
        action: None,
    },
    Entry {
        names: &["clear", "new"],
        usage: None,
        description: "Start a new session",
        action: None,
    },
    Entry {
        names: &["sessions"],
        usage: None,
        description: "List this project's sessions",
        action: None,
    },
    Entry {
        names: &["resume"],
        usage: Some("[id]"),
        description: "Switch to another session",
        action: None,
    },
    Entry {
        names: &["tools"],
        usage: None,
        description: "List the tools, and which of them ask first",
        action: Some(Action::Tools),
    },
    Entry {
        names: &["skills"],
        usage: Some("[new|on NAME|off NAME]"),
        description: "List, switch and build skills",
        action: Some(Action::Skills),
    },
    Entry {
        names: &["mcps", "mcp"],
        usage: Some("[allow|on|off|connect|login|logout NAME]"),
        description: "Manage MCP servers",
        action: Some(Action::Mcps),
    },
    Entry {
        names: &["plugins", "plugin"],
        usage: Some("[doctor|on|off NAME|view PLUGIN:VIEW]"),
        description: "Install and manage plugins",
        action: Some(Action::Plugins),
    },
    Entry {
        names: &["decisions"],
        usage: Some("[use PLUGIN:NAME|off]"),
        description: "Show or choose the decision provider",
        action: Some(Action::Decisions),
    },
    Entry {
        names: &["memory"],
        usage: Some("[words|save TEXT|show|pin|unpin|forget ID]"),
        description: "Search, save and forget memories",
        action: Some(Action::Memory),
    },
    Entry {
        names: &["artifacts"],
        usage: Some("[filter]"),
        description: "Browse what this session has published",
        action: Some(Action::Artifacts),
    },
    Entry {
        names: &["context"],
        usage: None,
        description: "Explain what fills the context",
        action: Some(Action::Context),
    },
    Entry {
        names: &["settings", "prefs"],
        usage: None,
        description: "Change your settings",
        action: None,
    },
    Entry {
        names: &["ask"],
        usage: Some("<question>"),
        description: "Have the model turn a question into choices",
        action: Some(Action::Ask),
    },
    Entry {
        names: &["btw"],
        usage: Some("[question]"),
        description: "Ask a side question, outside the conversation",
        action: None,
    },
    Entry { names: &["copy"], usage: None, description: "Copy the last answer", action: None },
    Entry {
        names: &["export"],
        usage: Some("[file]"),
        description: "Save this session to a file",
        action: None,
    },
    Entry {
        names: &["import"],
        usage: Some("<file>"),
        description: "Read sessions from an export",
        action: None,
    },
    Entry {
        names: &["gc"],
        usage: Some("[now]"),
        description: "Erase deleted sessions and expired snapshots",
        action: Some(Action::Gc),
    },
    Entry {
        names: &["reload"],
        usage: None,
        description: "Read settings, skills and servers again, and say what changed",
        action: Some(Action::Reload),
    },
    Entry {
        names: &["changelog"],
        usage: Some("[version]"),
        description: "Show what is new",
        action: Some(Action::Changelog),
    },
    Entry {
        names: &["detach"],
        usage: None,
        description: "Leave, and let the run go on",
        action: None,
    },
    Entry { names: &["exit", "quit"], usage: None, description: "Leave Rutter", action: None },
];

pub fn list() -> Vec<CommandInfo> {
    let describe = |entry: &Entry| {
        let mut names = entry.names.iter().map(|name| (*name).to_owned());
        CommandInfo {
            name: names.next().unwrap_or_default(),
            aliases: names.collect(),
            usage: entry.usage.map(str::to_owned),
            description: entry.description.to_owned(),
            runs_in: if entry.action.is_some() { RunsIn::Host } else { RunsIn::Client },
            terminal_only: entry.names.iter().any(|name| TERMINAL_ONLY.contains(name)),
            source: None,
        }
    };
    COMMANDS.iter().map(describe).collect()
}

pub fn is_built_in(name: &str) -> bool {
    usual_name(name).is_some()
}

/// For a name or an alias.
pub fn usual_name(name: &str) -> Option<&'static str> {
    COMMANDS.iter().find(|entry| entry.names.contains(&name))?.names.first().copied()
}

pub fn find(name: &str) -> Result<Action, Refusal> {
    let name = one_line(name, MAX_NAME_CHARS).to_lowercase();
    let entry = COMMANDS.iter().find(|entry| entry.names.contains(&name.as_str()));
    entry.ok_or_else(|| unknown(&name))?.action.ok_or_else(|| {
        Refusal::invalid(format!(
            "/{name} is carried out by each front-end, so the host cannot run it"
        ))
    })
}

fn unknown(name: &str) -> Refusal {
    let known = COMMANDS.iter().flat_map(|entry| entry.names);
    let nearest = known
        .map(|known| (strsim::jaro_winkler(name, known), known))
        .max_by(|(one, _), (other, _)| one.total_cmp(other));
    let nearest = nearest.filter(|(likeness, _)| *likeness >= LIKENESS).map(|(_, known)| *known);
    let hint = match command_in_place_of(name).or(nearest) {
        Some(known) => format!("did you mean /{known}?"),
        None => "/help lists the commands".to_owned(),
    };
    Refusal::new(
        ErrorCode::UnknownCommand,
        format!("there is no command /{}; {hint}", name.escape_debug()),
    )
}
