//! Decides whether a tool call runs, asks or is denied.
//!
//! These rules prevent accidents. Only the sandbox limits what an allowed command can do.

mod access;
mod authorise;
pub mod command_line;
mod policy;
mod remote;
mod restriction;
mod rule;
mod sandbox;
mod secret_files;
#[cfg(test)]
mod tests;
mod verdict;

pub use access::{Access, Remote};
pub use authorise::{Intent, authorise};
pub use policy::{ClientKind, Grant, Policy, Preset};
pub use remote::{BROWSER_CHECK, PYTHON_INSTALL, PYTHON_RUN, RemoteRules};
pub use restriction::Restriction;
pub use rule::Rule;
pub use sandbox::{Confinement, SandboxMode, SandboxOpenings};
pub use secret_files::is_secret_file;
pub use verdict::{ApprovalKind, Concern, Verdict};
