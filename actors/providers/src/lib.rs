//! Talks to model providers, one attempt at a time. Never reads this process's environment.
//!
//! A [`Catalog`] resolves the user's choice to an [`Endpoint`], [`build_request`] turns a history
//! into bytes, and a [`Connection`] sends them and yields a [`Reply`] or a [`Failure`]. Retrying,
//! falling back and logging are the caller's.

mod failure;
mod models;
mod network;
mod quirks;
mod reply;
mod request;
mod setup;

pub use failure::{Failure, root_cause};
pub use models::{ModelFacts, ModelInfo, Price, newest_claude, output_limit, truncation_warning};
pub use network::{Connection, Connector, http_client};
pub use quirks::{CallIds, EffortStyle, Quirks, TokenParameter};
pub use reply::{Delta, Reply};
pub use request::{BUILDER_VERSION, Prompt, build_request};
pub use setup::{
    Auth, Catalog, Choice, Endpoint, KeySupplier, Preset, Profile, SetupError, StoredKey,
    StoredKeys, Timeouts, presets,
};
