//! What travels on an event stream.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Messages, TaskProgress, WorkspaceInfo};
use crate::event::EventLine;
use crate::id::{AttemptId, CallId, ClientId, RunId, SessionId};
use crate::refusal::Refusal;
use crate::time::Timestamp;
use crate::view::{Change, Overview, SessionSummary};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "t", rename_all = "snake_case")]
pub enum Frame {
    /// The first frame of an event stream.
    #[serde(rename_all = "camelCase")]
    Hello {
        protocol_version: u32,
        stream_id: String,
        server_time: Timestamp,
    },
    /// The first frame of a client's attachment, which lasts as long as that stream.
    #[serde(rename_all = "camelCase")]
    Attached {
        client_id: ClientId,
    },
    /// Replaces all that the client knows of a session. Text in flight follows as deltas.
    Snapshot(Box<Snapshot>),
    /// A durable event. Its `eventId` is the frame's SSE id.
    #[serde(rename_all = "camelCase")]
    Event {
        session_id: SessionId,
        event: EventLine,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        changes: Vec<Change>,
    },
    Delta(Delta),
    TaskOutput(TaskProgress),
    /// With `lists=true`: any session was created, changed or deleted.
    SessionStatus {
        session: Box<SessionSummary>,
    },
    /// With `lists=true`: any workspace was opened or changed.
    WorkspaceChanged {
        workspace: Box<WorkspaceInfo>,
    },
    /// With `lists=true`: what a client fetched of this kind may be out of date.
    CatalogChanged {
        scope: CatalogScope,
    },
    /// With `lists=true`: some of those frames were dropped, so fetch the lists again.
    Resync {
        reason: ResyncReason,
    },
    /// A heartbeat that, unlike an SSE comment, a page's script can see.
    Ping,
    /// The last frame of a stream that cannot go on.
    Error {
        error: Refusal,
    },
    /// Stands for any frame that a newer host sends.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CatalogScope {
    Settings,
    Models,
    Commands,
    Agents,
    Skills,
    Mcp,
    Memory,
    Plugins,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ResyncReason {
    /// The client fell behind.
    Overflow,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub session_id: SessionId,
    /// The `eventId` that it is current to.
    pub cursor: String,
    #[serde(flatten)]
    pub overview: Overview,
    pub messages: Messages,
}

/// Progress, which is never stored. It has one of `text`, `reasoning` and `progress`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delta {
    pub session_id: SessionId,
    pub run_id: RunId,
    /// The request that `text` or `reasoning` belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt_id: Option<AttemptId>,
    /// The UTF-8 bytes of this text, reasoning or command output that came before. A jump
    /// means that output was skipped; 0 after a reconnect means that it starts over.
    pub offset: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub progress: Vec<ToolProgress>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolProgress {
    pub tool_id: CallId,
    pub chunk: String,
}
