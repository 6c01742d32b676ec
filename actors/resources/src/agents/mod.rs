//! Agents: a name, instructions, a model and limits, each kept in a Markdown file.
//!
//! An agent only ever narrows what a run may do. A file whose limits cannot be read is never used,
//! and neither is any other agent of its id.
//!
//! In a run, `World::agent` is the agent in force and `World::agents` finds the others. The run's
//! policy holds the agent's [`Restriction`], so whatever inherits that policy inherits its limits.

mod built_in;
mod definition;
mod discovery;
mod edit;
mod limits;
mod merge;
mod saved;
mod templates;
#[cfg(test)]
mod tests;

use std::fmt;
use std::num::NonZeroU32;
use std::path::PathBuf;

use rutter_core::permission::Restriction;
pub use rutter_core::protocol::{AgentMode, AgentSource, BUILD_AGENT, PLAN_AGENT};
use rutter_core::protocol::{AgentReasoning, AgentText};
use serde::{Deserialize, Serialize};

use crate::front_matter;

pub use definition::id_of;
pub(crate) use discovery::{Found, files_at, files_in, of_plugin, read_plugin};
pub use discovery::{MAX_FILE_BYTES, SHARED_FOLDER, Sources, project_files, read_text};
pub use edit::{edited, new_file};
pub use merge::merged;
pub use saved::{read_draft, saved_in};
pub use templates::templates;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    /// Lowercase letters, digits and hyphens.
    pub id: String,
    /// What to call it on a screen.
    pub name: String,
    /// When to use it. It may be empty, or long.
    pub description: String,
    /// Added to the system prompt.
    pub instructions: String,
    /// Absent where the definition does not say, which allows both uses.
    pub mode: Option<AgentMode>,
    pub model: Option<String>,
    pub reasoning: AgentReasoning,
    pub text: AgentText,
    pub max_turns: Option<NonZeroU32>,
    pub color: Option<String>,
    /// Left out of pickers.
    pub hidden: bool,
    /// As a subagent, it works in the background.
    pub background: bool,
    pub skills: Vec<String>,
    /// Its `tools`, if they are a list, in the file's own words.
    pub listed_tools: Option<Vec<String>>,
    pub restriction: Restriction,
    pub source: AgentSource,
    pub path: Option<PathBuf>,
}

/// All that [`Sources::load`] found.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// One for each usable id: `build`, `plan`, then the rest by name.
    pub agents: Vec<Agent>,
    /// One for each definition that cannot be used.
    pub warnings: Vec<Warning>,
    /// The project's files, if they were left unread for want of trust.
    pub untrusted: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub id: String,
    /// Absent for `--agents`.
    pub path: Option<PathBuf>,
    pub problem: String,
}

impl Agent {
    /// The default, which adds nothing and limits nothing.
    pub fn build() -> Self {
        built_in::build()
    }

    /// Whether a user may choose it for a session.
    pub fn is_selectable(&self) -> bool {
        self.mode != Some(AgentMode::Subagent)
    }

    /// Whether a model may hand it a task.
    pub fn is_delegable(&self) -> bool {
        self.mode != Some(AgentMode::Primary)
    }

    pub fn is_read_only(&self) -> bool {
        self.restriction.read_only
    }
}

impl Catalog {
    /// Whether anything defines this id, or might once it is mended or trusted.
    pub fn mentions(&self, id: &str) -> bool {
        let id = id_of(id);
        let is_named_so =
            |path: &PathBuf| id_of(&path.file_stem().unwrap_or_default().to_string_lossy()) == id;
        self.agents.iter().any(|agent| agent.id == id)
            || self.warnings.iter().any(|warning| warning.id == id)
            || self.untrusted.iter().any(is_named_so)
    }

    /// The error says why there is no such agent, and what to do.
    pub fn get(&self, id: &str) -> Result<&Agent, String> {
        let id = id_of(id);
        if let Some(agent) = self.agents.iter().find(|agent| agent.id == id) {
            return Ok(agent);
        }
        if let Some(warning) = self.warnings.iter().find(|warning| warning.id == id) {
            return Err(warning.to_string());
        }
        let remedy = match self.untrusted.len() {
            0 => "see `rutter agents list`, and choose another",
            _ => "this project's agents load once you run `rutter trust`",
        };
        Err(format!("there is no agent named {id:?}; {remedy}"))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, path, problem } = self;
        match path {
            Some(path) => write!(formatter, "{}: ", path.display())?,
            None => write!(formatter, "--agents: ")?,
        }
        if id == BUILD_AGENT {
            return write!(formatter, "{problem}. It is ignored");
        }
        write!(formatter, "{problem}. Until that is corrected, the agent {id:?} cannot be used")
    }
}
