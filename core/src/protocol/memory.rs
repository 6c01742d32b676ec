//! Bodies of the routes for memories.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::id::SessionId;
use crate::memory::{Memory, MemoryKind, MemoryScope};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SaveMemory {
    /// By default, the start of the content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub content: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<MemoryKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<MemoryScope>,
    /// Saving under the same key again replaces the memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic_key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PinMemory {
    pub pinned: bool,
}

/// Which of a project's and the user's memories to list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MemoryFilter {
    /// With any, the best matches come first. Without, the pinned and then the newest.
    pub words: String,
    pub kind: Option<MemoryKind>,
    pub saved_in: Option<SessionId>,
    pub offset: usize,
    pub limit: usize,
}

/// What memory holds of one session, and what the session was given of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionMemory {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<Memory>,
    /// As the model reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recalled: Option<String>,
}
