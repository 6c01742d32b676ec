//! A session's artifacts and datasets, with their bytes. Everything here blocks.

use std::fs::File;
use std::sync::Arc;

use rutter_core::artifact::{
    ArtifactFile, ArtifactInfo, ArtifactStatus, extension_of, is_plain_path,
};
use rutter_core::id::Digest;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::Session;
use rutter_core::text::one_line;
use rutter_data::{Database, Progress, Tables, without_formulas};
use rutter_eventstore::{Error, Store};

#[derive(Clone)]
pub struct Holdings {
    pub session: Arc<Session>,
    pub store: Store,
    pub tables: Tables,
}

impl Holdings {
    /// The newest first, without those that were deleted.
    pub fn artifacts(&self) -> Vec<ArtifactInfo> {
        let all = self.session.artifacts().iter().rev();
        all.filter(|info| info.status != ArtifactStatus::Deleted)
            .map(|info| self.with_status(info))
            .collect()
    }

    pub fn artifact(&self, id: &str) -> Result<ArtifactInfo, Refusal> {
        self.session.artifact(id).map(|info| self.with_status(info))
    }

    /// One whose files can be read, and written out.
    pub fn ready(&self, id: &str) -> Result<ArtifactInfo, Refusal> {
        let info = self.artifact(id)?;
        let paths =
            info.artifact.files.iter().map(|file| &file.path).chain([&info.artifact.file_name]);
        let problem = match info.status {
            ArtifactStatus::Ready if paths.into_iter().all(|path| is_plain_path(path)) => {
                return Ok(info);
            }
            ArtifactStatus::Ready => "names a path that is not its own, so it is not opened",
            ArtifactStatus::Deleted => "was deleted",
            ArtifactStatus::Expired => "has expired; make it again",
        };
        Err(Refusal::new(ErrorCode::NotFound, format!("{} {problem}", info.artifact.id)))
    }

    /// With no path, the artifact's first file.
    pub fn file(&self, id: &str, path: Option<&str>) -> Result<(ArtifactFile, Vec<u8>), Refusal> {
        let files = self.ready(id)?.artifact.files;
        let file = files.iter().find(|file| path.is_none_or(|path| file.path == path)).ok_or_else(
            || {
                let paths: Vec<_> = files.iter().map(|file| &*file.path).collect();
                Refusal::new(
                    ErrorCode::NotFound,
                    format!(
                        "the artifact has no such file; it has {}",
                        one_line(&paths.join(", "), 1_000)
                    ),
                )
            },
        )?;
        Ok((file.clone(), self.read(file)?))
    }

    pub fn read(&self, file: &ArtifactFile) -> Result<Vec<u8>, Refusal> {
        match self.session.plan_document(&file.sha256) {
            Some(document) => Ok(document.into()),
            None => self
                .store
                .blob(file.sha256.as_str())
                .map_err(|error| Refusal::new(ErrorCode::NotFound, unread(&error))),
        }
    }

    pub fn open(&self, sha256: &Digest) -> Result<File, String> {
        self.store.open_blob(sha256.as_str()).map_err(|error| unread(&error))
    }

    /// Stores a file to be published. No spreadsheet leaves with a cell that would run.
    pub fn put(&self, path: &str, content: &[u8]) -> Result<ArtifactFile, String> {
        let safe = matches!(&*extension_of(path), "csv" | "tsv")
            .then(|| without_formulas(content))
            .flatten();
        let content = safe.as_deref().unwrap_or(content);
        let sha256 = self.store.put_blob(content).map_err(|error| error.to_string())?.into();
        Ok(ArtifactFile { path: path.to_owned(), sha256, bytes: content.len() as u64 })
    }

    pub fn put_file(&self, file: File) -> Result<Digest, String> {
        self.store.put_blob_from(file).map(Digest::from).map_err(|error| error.to_string())
    }

    pub fn database(
        &self,
        name: &str,
        sha256: &Digest,
        progress: Progress,
    ) -> Result<Database, String> {
        let source = self.open(sha256)?;
        self.tables.open(name, sha256, || Ok(source), progress)
    }

    fn with_status(&self, info: &ArtifactInfo) -> ArtifactInfo {
        let is_there = |file: &ArtifactFile| {
            self.session.plan_document(&file.sha256).is_some() || self.open(&file.sha256).is_ok()
        };
        let has_expired =
            info.status == ArtifactStatus::Ready && !info.artifact.files.iter().all(is_there);
        ArtifactInfo {
            status: if has_expired { ArtifactStatus::Expired } else { info.status },
            ..info.clone()
        }
    }
}

fn unread(error: &Error) -> String {
    match error {
        Error::MissingBlob(_) => {
            "the file has expired from the store, or was left out of an export; add it again"
                .to_owned()
        }
        other => other.to_string(),
    }
}
