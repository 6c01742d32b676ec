//! The folder of databases. Each is made from a blob, and may be deleted at any time.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rutter_core::dataset::Dataset;
use rutter_core::id::{DatasetId, Digest};
use tempfile::NamedTempFile;

use crate::query::LastView;
use crate::{Database, Format, Progress, ingest};

/// Raise it when a file would be read differently.
const READING: u32 = 1;

#[derive(Clone)]
pub struct Tables {
    folder: PathBuf,
    last_view: Arc<Mutex<LastView>>,
}

impl Tables {
    pub fn in_folder(state_folder: &Path) -> Self {
        Self { folder: state_folder.join("tables"), last_view: Arc::default() }
    }

    /// `source` is opened only if the file has yet to be read.
    pub fn open(
        &self,
        name: &str,
        sha256: &Digest,
        source: impl FnOnce() -> Result<File, String>,
        progress: Progress,
    ) -> Result<Database, String> {
        let format = Format::of(name)?;
        // The hash may come from a request or an imported log.
        let path =
            self.folder.join(format!("{}-{format:?}-{READING}.db", Digest::of(sha256.as_str())));
        let open = || Database::open(&path, self.last_view.clone());
        let mut database = open().or_else(|_| {
            let draft = self.draft()?;
            ingest::ingest(source()?, format, draft.path(), progress)
                .map_err(|problem| format!("cannot read {name}: {problem}"))?;
            draft.persist(&path).map_err(|error| self.unwritable(&error.error))?;
            open()
        })?;
        database.dataset = Dataset {
            id: DatasetId::of(sha256),
            name: name.to_owned(),
            sha256: sha256.clone(),
            ..database.dataset
        };
        Ok(database)
    }

    /// A file that goes when it is dropped.
    pub fn draft(&self) -> Result<NamedTempFile, String> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&self.folder);
        made.and_then(|()| NamedTempFile::new_in(&self.folder))
            .map_err(|error| self.unwritable(&error))
    }

    pub fn forget_older_than(&self, life: Duration) {
        for file in self.folder.read_dir().into_iter().flatten().flatten() {
            let age = file.metadata().and_then(|file| file.modified()).map(|time| time.elapsed());
            if !matches!(age, Ok(Ok(age)) if age < life) {
                _ = fs::remove_file(file.path());
            }
        }
    }

    fn unwritable(&self, error: &std::io::Error) -> String {
        format!("cannot write in {}: {error}; check the free space", self.folder.display())
    }
}
