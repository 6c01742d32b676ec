//! Why a command was not carried out.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A code for programs, and one line for people that names the cause and the next step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: ErrorCode,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<RefusalDetails>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RefusalDetails {
    /// The fields of the request's body that are at fault, such as `prompt.text`.
    #[serde(default)]
    #[schema(required = true)]
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    ValidationFailed,
    ConfigInvalid,
    ProviderNotConfigured,
    Unauthorized,
    /// The client belongs to another user or namespace.
    ForbiddenClient,
    ForbiddenOrigin,
    ForbiddenHost,
    CapabilityCeiling,
    PathOutsideWorkspace,
    NotFound,
    TaskNotFound,
    UnknownCommand,
    WorkspaceMissing,
    WorkspaceArchived,
    SessionBusy,
    /// The session holds events that this version cannot read.
    SessionReadOnly,
    NothingToContinue,
    ApprovalResolved,
    RunsActive,
    /// The goal has changed since the client saw it, or its status does not allow this.
    GoalConflict,
    GoalDisabled,
    GoalNotFound,
    /// An agent's file has changed since its editor read it, in a value that was also edited.
    AgentConflict,
    /// A skill or a server of that name is there already.
    AlreadyExists,
    /// The user has not consented to MCP servers, or the client is read-only.
    McpNotPermitted,
    McpUnavailable,
    /// It cannot be installed as it is.
    PluginInvalid,
    /// It, or the place that it comes from, failed.
    PluginFailed,
    PluginTimeout,
    MemoryDisabled,
    /// A file cannot be read as a table.
    DatasetUnsupported,
    /// A merge was given up, and nothing has changed.
    MergeConflict,
    /// What was asked for was called off before it ended.
    Cancelled,
    ProtocolMismatch,
    /// A past request does not rebuild to the bytes that were sent.
    RequestMismatch,
    /// The session has moved on since a preview, or differs from the copy that is imported.
    SessionDiverged,
    PayloadTooLarge,
    UnsupportedMediaType,
    StoreFailed,
    ProviderUnavailable,
    ShuttingDown,
    WorkspaceLimit,
    StreamLimit,
    /// Also stands for any code that a newer host sends.
    #[serde(other)]
    Internal,
}

impl ErrorCode {
    /// The HTTP status that goes with it.
    pub fn status(self) -> u16 {
        use ErrorCode::*;
        match self {
            ValidationFailed | ConfigInvalid | ProviderNotConfigured => 400,
            Unauthorized => 401,
            ForbiddenClient | ForbiddenOrigin | ForbiddenHost | CapabilityCeiling
            | PathOutsideWorkspace | McpNotPermitted => 403,
            NotFound | TaskNotFound | UnknownCommand | WorkspaceMissing => 404,
            WorkspaceArchived | SessionBusy | SessionReadOnly | NothingToContinue
            | ApprovalResolved | RunsActive | Cancelled | ProtocolMismatch | RequestMismatch
            | SessionDiverged => 409,
            GoalNotFound => 404,
            AgentConflict | GoalConflict | GoalDisabled | MergeConflict | AlreadyExists
            | MemoryDisabled => 409,
            PayloadTooLarge => 413,
            UnsupportedMediaType | DatasetUnsupported => 415,
            StoreFailed | Internal => 500,
            PluginInvalid => 400,
            ProviderUnavailable | McpUnavailable | PluginFailed => 502,
            PluginTimeout => 504,
            ShuttingDown | WorkspaceLimit | StreamLimit => 503,
        }
    }
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: None }
    }

    /// Names the field of the request's body that is at fault.
    pub fn about(self, field: impl Into<String>) -> Self {
        Self { details: Some(Box::new(RefusalDetails { fields: vec![field.into()] })), ..self }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::ValidationFailed, message)
    }

    pub fn no_such_session(id: &str) -> Self {
        let message = format!("no session has the id {id:?}; `rutter sessions list` shows them");
        Self::new(ErrorCode::NotFound, message)
    }
}
