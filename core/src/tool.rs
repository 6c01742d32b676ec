//! What the log records about tools, apart from the text that the model reads.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::id::Digest;

/// A tool as it is offered to a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema for an object.
    pub parameters: Value,
}

/// The most that a call can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    Write,
    Process,
    External,
    /// Changes only the session's own state, so it is always permitted.
    Internal,
}

/// A view of a call for people. The model never sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum UiBlock {
    /// A change to one file, as a unified diff.
    Diff { path: String, patch: String, added: u32, removed: u32 },
    /// A command. Its output is the result's text.
    #[serde(rename_all = "camelCase")]
    Terminal {
        command: String,
        /// Absent before it has run, when it was killed, and when it went on in the background.
        #[serde(skip_serializing_if = "Option::is_none")]
        exit_code: Option<i32>,
        /// The folder that it starts in or, once it has run, ended in.
        #[schema(value_type = String)]
        cwd: PathBuf,
    },
    /// Each row has a cell for each column.
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        caption: Option<String>,
    },
    /// Named values, in order.
    KeyValue { entries: Vec<KeyValue> },
    /// Nested labels.
    Tree { nodes: Vec<TreeNode> },
    /// Source text.
    Code {
        code: String,
        /// A name or a file extension, as after a Markdown fence.
        #[serde(skip_serializing_if = "Option::is_none")]
        language: Option<String>,
    },
    /// Formatted text.
    Markdown { text: String },
    /// Structured data.
    Json { value: Value },
    /// Steps, each with how far it has come.
    Progress { steps: Vec<Todo> },
    /// A diagram.
    Mermaid { source: String },
    /// A formula.
    Math { tex: String },
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct KeyValue {
    pub key: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TreeNode {
    pub label: String,
    /// A remark that follows the label, such as a size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meta: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub children: Vec<TreeNode>,
}

/// A file's content when the model last read or wrote it, to notice later changes by others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileVersion {
    /// With every link resolved.
    #[schema(value_type = String)]
    pub path: PathBuf,
    pub sha256: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub header: String,
    pub question: String,
    #[serde(default)]
    pub multi_select: bool,
    /// With none, the user types the answer.
    pub options: Vec<QuestionOption>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct QuestionOption {
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default)]
    pub recommended: bool,
}

/// One entry of the model's task list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Todo {
    pub content: String,
    pub status: TodoStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TodoStatus {
    Pending,
    InProgress,
    Completed,
    Cancelled,
}
