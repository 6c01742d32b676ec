//! The bodies and frames of the host's API. They may gain fields, never lose or change them.

mod agents;
mod archive;
mod artifacts;
mod branch;
mod compare;
mod context;
mod files;
mod frame;
mod gateway;
mod goal;
mod history;
mod host;
mod interactive;
mod launch;
mod mcp;
mod mcp_catalog;
mod memory;
mod plan;
mod player;
mod plugins;
mod proof;
mod replay;
mod session;
mod skills;
mod subagent;
mod task;

pub use agents::*;
pub use archive::*;
pub use artifacts::*;
pub use branch::*;
pub use compare::*;
pub use context::*;
pub use files::*;
pub use frame::*;
pub use gateway::*;
pub use goal::*;
pub use history::*;
pub use host::*;
pub use interactive::*;
pub use launch::*;
pub use mcp::*;
pub use mcp_catalog::*;
pub use memory::*;
pub use plan::*;
pub use player::*;
pub use plugins::*;
pub use proof::*;
pub use replay::*;
pub use session::*;
pub use skills::*;
pub use subagent::*;
pub use task::*;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::refusal::Refusal;

/// Raised only when an older client could no longer use a newer host, or the reverse.
pub const PROTOCOL_VERSION: u32 = 1;

/// Names the attached client on whose behalf a request is made.
pub const CLIENT_HEADER: &str = "rutter-client";

/// Counts the damaged sessions that an export has left out.
pub const LEFT_OUT_HEADER: &str = "rutter-left-out";

pub const MAX_PROMPT_CHARS: usize = 200_000;
pub const MAX_ATTACHMENTS: usize = 8;
pub const MAX_JSON_BYTES: usize = 4 << 20;
pub const MAX_BLOB_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ErrorBody {
    pub error: Refusal,
    /// Also in the host's log, for errors that are the host's fault.
    pub correlation_id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

impl<T> From<Vec<T>> for Page<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, next: None }
    }
}
