//! Finds or starts the host, attaches to it, and speaks its API. Every front-end is built on this.

mod agents;
mod api;
mod archive;
mod artifacts;
mod connect;
mod desktop;
mod error;
mod extensions;
mod frames;
mod goals;
mod identity;
mod interactive;
mod launch;
mod location;
mod plans;
mod plugins;
mod relay;
mod replay;
mod subagents;
mod tasks;
mod transport;

pub use api::{Host, SessionQuery, Start};
pub use connect::{Connection, Target};
pub use desktop::{has_desktop, open_browser};
pub use error::Error;
pub use frames::Frames;
pub use identity::{Identity, build, environment, namespaces};
pub use relay::{Relayed, Unanswered};
