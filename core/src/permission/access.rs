//! What a tool call is about to touch.

use std::path::PathBuf;

use super::Confinement;
use super::command_line::CommandLine;
use crate::tool::Effect;

/// Paths are absolute, with every link resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub effect: Effect,
    pub reads: Vec<PathBuf>,
    /// Includes the targets of a command's redirects.
    pub writes: Vec<PathBuf>,
    pub command: Option<CommandLine>,
    /// Absent when the sandbox is off, or has no bearing on the call.
    pub confinement: Option<Confinement>,
    pub remote: Option<Remote>,
}

/// What a call reaches, which can be allowed by itself.
#[derive(Clone, Debug, PartialEq)]
pub enum Remote {
    /// A tool under each name that it goes by, the model's first.
    Tool { names: Vec<String>, is_mcp: bool },
    /// A host, with its port unless that is the usual one.
    Site { host: String, is_private: bool },
    /// An interpreter or a browser, by the name of the tool that starts it.
    Interpreter(&'static str),
    /// An index of packages. Only naming the tool in `allowTools` allows that unasked.
    Packages(&'static str),
}

impl Access {
    pub fn new(effect: Effect) -> Self {
        Self {
            effect,
            reads: Vec::new(),
            writes: Vec::new(),
            command: None,
            confinement: None,
            remote: None,
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.reads.iter().chain(&self.writes)
    }
}
