//! Tools for results to look at: artifacts, tables, Python, code mode and the browser check.

pub mod artifacts;
pub mod browser;
pub mod data;
pub mod guides;
mod holdings;
mod outputs;
pub mod packages;
pub mod python;
mod scratch;
pub mod script;

pub use holdings::Holdings;
use rutter_core::protocol::Engines;
use rutter_resources::config::{AnalysisSettings, ForgeSettings};
pub use scratch::Scratch;
pub use script::Script;

use crate::{Context, SandboxRequest};

/// What these tools have besides a call's context.
#[derive(Clone)]
pub struct Workbench {
    pub holdings: Holdings,
    pub analysis: AnalysisSettings,
    pub forge: ForgeSettings,
    /// What the session's sandbox would be. Python's is narrower.
    pub sandbox: SandboxRequest,
    pub may_use_network: bool,
    pub advisor: Option<Advisor>,
}

/// A decision provider. It blocks, and gives its choice, if that is usable, with the event to log.
pub type Advisor =
    std::sync::Arc<dyn Fn(Selection) -> (Option<String>, rutter_core::event::Event) + Send + Sync>;

/// A closed question.
pub struct Selection {
    /// The tool that asks.
    pub consumer: &'static str,
    pub id: &'static str,
    pub question: &'static str,
    pub state: serde_json::Value,
    pub options: Vec<String>,
}

/// It blocks.
pub fn engines(
    analysis: &AnalysisSettings,
    forge: &ForgeSettings,
    sandbox: &SandboxRequest,
    context: &Context,
) -> Engines {
    let python = python::locate(analysis, context).ok();
    Engines {
        packages: python.iter().flat_map(|python| packages::installed(python, context)).collect(),
        python,
        sandbox: python::confinement(sandbox, context).ok().map(|how| how.name().to_owned()),
        browser: browser::locate(forge, context).ok(),
    }
}

/// A clause as a sentence for the model.
fn sentence(clause: impl ToString) -> String {
    let clause = clause.to_string();
    let (first, rest) = clause.split_at_checked(1).unwrap_or(("", &clause));
    let is_word = rest.starts_with(|next: char| next.is_ascii_lowercase())
        && clause.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    format!("{}{rest}.", if is_word { first.to_uppercase() } else { first.to_owned() })
}
