//! Bodies about saving sessions to files, reading them back, and erasing them.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::view::SessionSummary;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Export {
    #[param(inline)]
    #[param(inline)]
    pub format: ExportFormat,
    /// Mask secrets and home paths.
    pub redact: bool,
    /// Read everything first. A damaged session is then refused with the cause or, in an export of
    /// all, left out and counted in the `rutter-left-out` header.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skip_damaged: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    /// Lossless, and the only one that can be imported.
    #[default]
    Jsonl,
    Md,
    Text,
    Html,
    /// Harbor's Agent Trajectory Interchange Format.
    Atif,
}

impl ExportFormat {
    pub const NAMES: &[&str] = &["jsonl", "md", "text", "html", "atif"];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Jsonl => "jsonl",
            Self::Md => "md",
            Self::Text => "txt",
            Self::Html => "html",
            Self::Atif => "json",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jsonl => "application/jsonl",
            Self::Md => "text/markdown; charset=utf-8",
            Self::Text => "text/plain; charset=utf-8",
            Self::Html => "text/html; charset=utf-8",
            Self::Atif => "application/json",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Import {
    /// Where sessions go whose own folder is no project here: a workspace's id, or a folder in it.
    /// By default it is the client's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    /// Leave every session in the folder that the file names, as when restoring a backup.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_folders: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportedSession {
    pub session: SessionSummary,
    pub outcome: ImportOutcome,
    /// How many events were new to this store.
    pub events: u64,
    /// The folder that the file names, if it was added to another.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub moved_from: Option<std::path::PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportOutcome {
    Added,
    Extended,
    Unchanged,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Collect {
    /// Only say what would be erased.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
}

/// What `gc` erased, or would.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Collected {
    pub applied: bool,
    /// Of the state folder, on disk. A dry run has no `bytesAfter`.
    pub bytes_before: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes_after: Option<u64>,
    pub sessions_erased: u64,
    /// Those that were forgotten for good.
    #[serde(default)]
    #[schema(required = true)]
    pub memories_erased: u64,
    pub events_erased: u64,
    /// Blobs that nothing refers to.
    pub unused: BlobTotal,
    /// Contents of files that are past their retention.
    pub expired: BlobTotal,
    pub sessions_kept: u64,
    pub events_kept: u64,
    pub blobs_kept: BlobTotal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BlobTotal {
    pub count: u64,
    pub bytes: u64,
}
