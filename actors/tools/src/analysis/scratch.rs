//! A session's scratchpad: one flat folder that scripts write in with no approval. Everything here blocks.

use std::fs::{self, DirBuilder};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use rutter_core::protocol::ScratchFile;
use tempfile::NamedTempFile;

use super::artifacts::file_name;
use crate::files::content;
use crate::real_path;

#[derive(Clone)]
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub const MAX_BYTES: u64 = 256 << 20;
    pub const MAX_FILE_BYTES: u64 = 16 << 20;

    pub fn in_folder(spill_folder: &Path) -> Self {
        Self(real_path(spill_folder).unwrap_or_else(|_| spill_folder.to_owned()).join("scratch"))
    }

    pub fn create(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.0)
    }

    pub fn list(&self) -> Vec<ScratchFile> {
        let describe = |entry: fs::DirEntry| {
            let bytes = entry.metadata().ok().filter(fs::Metadata::is_file)?.len();
            Some(ScratchFile { name: file_name(entry.file_name().to_str()?).ok()?, bytes })
        };
        let mut files: Vec<_> =
            self.0.read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
        files.sort_by(|one, other| one.name.cmp(&other.name));
        files
    }

    /// Python writes here too, so a link is not followed.
    pub fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        let (path, mut bytes) = (self.0.join(file_name(name)?), Vec::new());
        let read = content::open(&path)
            .and_then(|file| file.take(Self::MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        match read.map_err(|error| format!("Cannot read {name} in the scratchpad: {error}."))?
            as u64
        {
            ..=Self::MAX_FILE_BYTES => Ok(bytes),
            _ => Err(format!(
                "{name} is over {} MiB. Read it with python_run.",
                Self::MAX_FILE_BYTES >> 20
            )),
        }
    }

    pub fn write(&self, name: &str, text: &str) -> Result<(), String> {
        let (name, bytes) = (file_name(name)?, text.len() as u64);
        let others: u64 =
            self.list().iter().filter(|file| file.name != name).map(|file| file.bytes).sum();
        if bytes > Self::MAX_FILE_BYTES || others + bytes > Self::MAX_BYTES {
            return Err(format!(
                "The scratchpad takes {} MiB a file, and {} MiB in all.",
                Self::MAX_FILE_BYTES >> 20,
                Self::MAX_BYTES >> 20
            ));
        }
        let write = || {
            self.create()?;
            let mut draft = NamedTempFile::new_in(&self.0)?;
            draft.write_all(text.as_bytes())?;
            draft.persist(self.0.join(&name))?;
            Ok(())
        };
        write()
            .map_err(|error: io::Error| format!("Cannot write {name} in the scratchpad: {error}."))
    }

    pub fn remove(&self, name: &str) -> Result<(), String> {
        fs::remove_file(self.0.join(file_name(name)?))
            .map_err(|error| format!("Cannot remove {name}: {error}."))
    }

    pub fn empty(&self) -> io::Result<()> {
        if self.0.exists() { fs::remove_dir_all(&self.0) } else { Ok(()) }
    }
}
