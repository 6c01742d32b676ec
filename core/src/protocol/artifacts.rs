//! Bodies of the routes for artifacts, datasets and the scratchpad.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::dataset::Dataset;
use crate::id::Digest;
use crate::refusal::Refusal;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportArtifact {
    /// A folder, from the session's working folder.
    pub target: String,
    #[serde(default)]
    pub overwrite: bool,
}

/// An address in the isolated viewer, which needs no login.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ViewLink {
    /// It ends in `/`. A file's path goes after it.
    pub url: String,
    pub expires_at: Timestamp,
}

/// A file of tables that is in the store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DataFile {
    pub sha256: Digest,
    /// Its extension says how to read it.
    pub name: String,
}

/// One line of the answer to an upload. The last has the dataset or the error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Ingestion {
    /// From 0 to 1.
    Progress(f32),
    Dataset(Dataset),
    Error(Refusal),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct RowQuery {
    /// The file's.
    pub name: String,
    pub sheet: Option<String>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
    /// A column's name.
    pub sort: Option<String>,
    pub descending: Option<bool>,
    /// Text that a cell of the row must hold, whatever the case of its ASCII letters.
    pub filter: Option<String>,
    /// The only column that `filter` looks in.
    pub column: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rows {
    /// Each cell is text, a number or `null`.
    pub rows: Vec<Vec<Value>>,
    /// How many pass the filter.
    pub total: usize,
}

/// What the analysis tools would use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Engines {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub python: Option<PathBuf>,
    /// The mechanism that would confine Python. Absent if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<String>,
    /// Those that were installed for it on request.
    pub packages: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub browser: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScratchFile {
    pub name: String,
    pub bytes: u64,
}
