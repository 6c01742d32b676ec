//! The arguments of the commands that look back, fork and rewind.

use std::num::NonZeroU32;

use clap::{ArgGroup, Args};
use rutter_core::event::RewindScope;

use crate::flags::named;

#[derive(Args)]
#[command(group = ArgGroup::new("what"), group = ArgGroup::new("one"))]
pub struct ReplayArgs {
    /// A session's id or the start of it, or an export
    #[arg(value_name = "ID|FILE")]
    pub source: String,
    /// Open the player at this event. With no terminal, print that moment
    #[arg(long, group = "what", value_name = "SEQ")]
    pub at: Option<u64>,
    /// List every model call, with side calls and failed attempts
    #[arg(long, group = "what")]
    pub calls: bool,
    /// Print the exact body of the request of this turn, from 1
    #[arg(long, groups = ["what", "one"], value_name = "N")]
    pub request: Option<NonZeroU32>,
    /// Print the exact body of the call that started at this event
    #[arg(long, groups = ["what", "one"], value_name = "SEQ")]
    pub call: Option<u64>,
    /// Describe that request part by part, in place of its body
    #[arg(long, requires = "one")]
    pub parts: bool,
    /// Rebuild every request, and compare it with the hash in the log
    #[arg(long, group = "what")]
    pub verify: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("where"))]
pub struct RewindArgs {
    /// The session's id, or the start of it. Alone, it lists the places to go back to
    pub id: String,
    /// The last event to keep
    #[arg(long, group = "where", value_name = "SEQ")]
    pub to: Option<u64>,
    /// Take back the prompt or the rewind at this event, and all that followed
    #[arg(long, group = "where", value_name = "SEQ")]
    pub before: Option<u64>,
    /// Take back the last prompt
    #[arg(long, group = "where")]
    pub undo: bool,
    /// Take back the last rewind
    #[arg(long, group = "where")]
    pub redo: bool,
    /// What to take back [default: both]
    #[arg(long, requires = "where", ignore_case = true, value_parser = named::<RewindScope>(&["both", "conversation", "files"]))]
    pub scope: Option<RewindScope>,
    /// Also restore files that changed while something else was running, such as a server
    #[arg(long, requires = "where")]
    pub include_unattributed: bool,
    /// Only show what it would do
    #[arg(long, requires = "where")]
    pub dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short, requires = "where")]
    pub yes: bool,
}

#[derive(Args)]
pub struct ForkArgs {
    /// The session's id, or the start of it
    pub id: String,
    /// The last event to share. By default, the last there is
    #[arg(long, value_name = "SEQ")]
    pub at: Option<u64>,
    /// Go without the prompt at this event, and all that followed
    #[arg(long, conflicts_with = "at", value_name = "SEQ")]
    pub before: Option<u64>,
}

#[derive(Args)]
pub struct DiffArgs {
    /// A session's id or the start of it, or an export
    pub a: String,
    /// Another
    pub b: Option<String>,
}

#[derive(Args)]
pub struct GcArgs {
    /// Only say what would be erased
    #[arg(long)]
    pub dry_run: bool,
}
