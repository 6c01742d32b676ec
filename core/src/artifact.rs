//! Results to look at: files that a call published, whose bytes are blobs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::id::{ArtifactId, CallId, Digest};
use crate::text::byte_size;
use crate::time::Timestamp;

const MAX_PREVIEW_TEXT_BYTES: u64 = 2 << 20;
/// What a folder opens at.
pub const INDEX_PAGE: &str = "index.html";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Artifact {
    pub id: ArtifactId,
    pub title: String,
    /// What it is downloaded as. A folder's ends in `.zip`.
    pub file_name: String,
    pub kind: ArtifactKind,
    /// How the first of `files` can be shown. Absent if it can only be downloaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
    pub bytes: u64,
    pub files: Vec<ArtifactFile>,
    pub call_id: CallId,
    pub tool: String,
    /// The script that made it failed before its end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ArtifactFile {
    /// Relative, with no `..` and no hidden part.
    pub path: String,
    pub sha256: Digest,
    pub bytes: u64,
}

/// All that it takes to make an artifact again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recipe {
    /// Python.
    pub code: String,
    pub inputs: Vec<ArtifactFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun_of: Option<ArtifactId>,
}

/// An artifact as its session has it now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactInfo {
    #[serde(flatten)]
    pub artifact: Artifact,
    pub status: ArtifactStatus,
    pub created_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<Recipe>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactStatus {
    Ready,
    Deleted,
    /// Its bytes have been erased.
    #[serde(other)]
    Expired,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactKind {
    Dashboard,
    Document,
    Spreadsheet,
    Image,
    Data,
    Code,
    Archive,
    #[default]
    #[serde(other)]
    File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preview {
    /// HTML, for the isolated viewer alone.
    Page,
    Markdown,
    Image,
    Pdf,
    Json,
    Table,
    #[serde(other)]
    Text,
}

impl Artifact {
    pub fn of_file(file: ArtifactFile) -> Self {
        let (kind, preview) = look_of(&file);
        let (title, file_name, bytes) = (file.path.clone(), file.path.clone(), file.bytes);
        Self { title, file_name, kind, preview, bytes, files: vec![file], ..Self::default() }
    }

    pub fn of_folder(name: &str, mut files: Vec<ArtifactFile>) -> Self {
        files.sort_by_key(|file| (file.path != INDEX_PAGE, file.path.clone()));
        let is_page = files.first().is_some_and(|file| file.path == INDEX_PAGE);
        Self {
            title: name.to_owned(),
            file_name: format!("{name}.zip"),
            kind: if is_page { ArtifactKind::Dashboard } else { ArtifactKind::Archive },
            preview: is_page.then_some(Preview::Page),
            bytes: files.iter().map(|file| file.bytes).sum(),
            files,
            ..Self::default()
        }
    }

    /// `art_7` for the first of `call_7`, then `art_7-2`.
    pub fn id_for(call: &CallId, index: usize) -> ArtifactId {
        let stem = call.as_str().trim_start_matches("call_");
        if index == 0 { format!("art_{stem}") } else { format!("art_{stem}-{}", index + 1) }.into()
    }

    /// `None` for a folder.
    pub fn only_file(&self) -> Option<&ArtifactFile> {
        self.files.first().filter(|file| self.files.len() == 1 && file.path == self.file_name)
    }

    /// Such as `sales.html (dashboard, 12 KB)`.
    pub fn describe(&self) -> String {
        let partial = if self.partial { ", partial" } else { "" };
        format!("{} ({}, {}{partial})", self.file_name, self.kind.name(), byte_size(self.bytes))
    }
}

impl ArtifactKind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl ArtifactStatus {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// An imported log may name any path, so this is checked wherever one is written.
pub fn is_plain_path(path: &str) -> bool {
    let is_plain = |part: &str| !part.is_empty() && !part.starts_with('.') && part.len() <= 255;
    path.split('/').all(is_plain)
        && !path.contains(|letter: char| letter.is_control() || letter == '\\')
}

/// In lower case.
pub fn extension_of(name: &str) -> String {
    name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

fn look_of(file: &ArtifactFile) -> (ArtifactKind, Option<Preview>) {
    use ArtifactKind::*;
    let small = |preview| (file.bytes <= MAX_PREVIEW_TEXT_BYTES).then_some(preview);
    match extension_of(&file.path).as_str() {
        "html" | "htm" => (Dashboard, Some(Preview::Page)),
        "md" | "markdown" => (Document, small(Preview::Markdown)),
        "txt" | "log" => (Document, small(Preview::Text)),
        "pdf" => (Document, Some(Preview::Pdf)),
        "docx" | "odt" | "pptx" => (Document, None),
        "csv" | "tsv" | "xlsx" => (Spreadsheet, Some(Preview::Table)),
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "svg" => (Image, Some(Preview::Image)),
        "json" => (Data, small(Preview::Json)),
        "jsonl" | "ndjson" => (Data, Some(Preview::Table)),
        "yaml" | "yml" | "toml" | "xml" => (Data, small(Preview::Text)),
        "py" | "js" | "ts" | "rs" | "go" | "java" | "c" | "sql" | "sh" | "css" | "r" | "mmd"
        | "diff" => (Code, small(Preview::Text)),
        "zip" | "gz" | "tgz" | "tar" => (Archive, None),
        _ => (File, None),
    }
}
