//! Files named by the SHA-256 of their content. One that has its name is whole and on disk.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use std::thread::{self, Builder, ScopedJoinHandle};

use sha2::{Digest as _, Sha256};
use tempfile::NamedTempFile;

use crate::awaited::Awaited;
use crate::error::Fault;
use crate::{Error, files};

pub const FOLDER: &str = "blobs";
const SYNCS_AT_ONCE: usize = 16;

pub type Hash = [u8; 32];

pub struct Blobs {
    folder: PathBuf,
    drafts: PathBuf,
    /// Held for writing from a rename until its sync, when the name is visible but not yet safe.
    naming: RwLock<()>,
    awaited: Mutex<Awaited>,
}

impl Blobs {
    pub fn open(store: &Path) -> Result<Self, Error> {
        let (folder, drafts) = (store.join(FOLDER), store.join("drafts"));
        files::create_folder(&folder)?;
        files::create_folder(&drafts)?;
        let leftovers = fs::read_dir(&drafts).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let leftovers = leftovers.map_err(Error::io("list", &drafts))?;
        if !leftovers.is_empty() {
            // A `put` was killed, perhaps between its rename and its sync.
            files::sync(&folder)?;
        }
        for leftover in leftovers {
            let path = leftover.path();
            fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
        Ok(Self { folder, drafts, naming: RwLock::default(), awaited: Mutex::default() })
    }

    pub fn put(&self, content: &[u8], last_event_id: u64) -> Result<String, Error> {
        let hash = self.announce(content, last_event_id);
        let path = self.folder.join(&hash);
        // Comparing the content means that storing a blob again mends a damaged copy.
        if fs::read(&path).is_ok_and(|stored| stored == content) {
            drop(self.naming.read());
            return Ok(hash);
        }
        self.name(files::synced_draft(&self.drafts, content)?, &hash).map(|()| hash)
    }

    /// The hash is of the copy, so a source that changes meanwhile cannot be stored under another's name.
    pub fn put_from(
        &self,
        source: &mut impl io::Read,
        last_event_id: u64,
    ) -> Result<String, Error> {
        let mut copy = || {
            let (mut draft, mut hash) = (NamedTempFile::new_in(&self.drafts)?, Sha256::new());
            io::copy(source, draft.as_file_mut())?;
            draft.as_file().sync_data()?;
            io::copy(&mut draft.reopen()?, &mut hash)?;
            Ok((draft, hash.finalize()))
        };
        let (draft, hash) = copy().map_err(Error::io("write in", &self.drafts))?;
        self.awaited().note(hash.into(), last_event_id);
        let hash = hex::encode(hash);
        self.name(draft, &hash).map(|()| hash)
    }

    fn name(&self, draft: NamedTempFile, hash: &str) -> Result<(), Error> {
        let _leftover_if_killed =
            NamedTempFile::new_in(&self.drafts).map_err(Error::io("write in", &self.drafts))?;
        let _naming = self.naming.write().unwrap_or_else(PoisonError::into_inner);
        files::publish(draft, &self.folder.join(hash))?;
        files::sync(&self.folder)
    }

    pub fn open_file(&self, hash: &str) -> Result<fs::File, Error> {
        parse_hash(hash)?;
        let path = self.folder.join(hash);
        fs::File::open(&path).map_err(unread(&path, hash))
    }

    /// As [`Self::put`] for each, but their syncs overlap, and one sync covers all their names.
    pub fn put_all(&self, contents: &[Vec<u8>], last_event_id: u64) -> Result<Vec<String>, Error> {
        let hashes: Vec<_> =
            contents.iter().map(|content| self.announce(content, last_event_id)).collect();
        let named = hashes.iter().map(|hash| self.folder.join(hash)).zip(contents);
        let mut missing = Vec::from_iter(BTreeMap::from_iter(named));
        missing.retain(|(path, content)| !fs::read(path).is_ok_and(|stored| stored == **content));
        if missing.is_empty() {
            drop(self.naming.read());
            return Ok(hashes);
        }
        let draft = |(path, content): &(PathBuf, &Vec<u8>)| {
            Ok((files::synced_draft(&self.drafts, content)?.into_temp_path(), path.clone()))
        };
        let drafts = thread::scope(|scope| {
            let shares = missing.chunks(missing.len().div_ceil(SYNCS_AT_ONCE));
            let write = |share: &[_]| share.iter().map(draft).collect::<Result<Vec<_>, Error>>();
            let threads =
                shares.map(|share| Builder::new().spawn_scoped(scope, move || write(share)));
            let finish = |thread: io::Result<ScopedJoinHandle<'_, _>>| {
                let thread = thread.map_err(Error::io("write in", &self.drafts))?;
                thread.join().unwrap_or_else(|panic| resume_unwind(panic))
            };
            Vec::from_iter(threads).into_iter().map(finish).collect::<Result<Vec<Vec<_>>, Error>>()
        })?;
        let _leftover_if_killed =
            NamedTempFile::new_in(&self.drafts).map_err(Error::io("write in", &self.drafts))?;
        let _naming = self.naming.write().unwrap_or_else(PoisonError::into_inner);
        let published = drafts.into_iter().flatten().try_for_each(|(draft, path)| {
            draft.persist(&path).map_err(|failure| Error::io("write", &path)(failure.error))
        });
        files::sync(&self.folder).and(published).map(|()| hashes)
    }

    pub fn get(&self, hash: &str) -> Result<Vec<u8>, Error> {
        let (expected, path) = (parse_hash(hash)?, self.folder.join(hash));
        let content = fs::read(&path).map_err(unread(&path, hash))?;
        if Sha256::digest(&content)[..] == expected { Ok(content) } else { Err(altered(hash)) }
    }

    /// Each blob's hash and length.
    pub fn list(&self) -> Result<Vec<(Hash, u64)>, Error> {
        let mut blobs = Vec::new();
        let list = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            if let Ok(hash) = parse_hash(&entry.file_name().to_string_lossy()) {
                blobs.push((hash, entry.metadata()?.len()));
            }
            Ok(())
        };
        let listed = fs::read_dir(&self.folder).and_then(|mut entries| entries.try_for_each(list));
        listed.map(|()| blobs).map_err(Error::io("list", &self.folder))
    }

    /// Whether it was put since the event that last linked it, so that another is yet to come.
    pub fn is_awaited(&self, hash: &Hash, linked_by: u64) -> bool {
        self.awaited().check(hash, linked_by)
    }

    pub fn remove_unless_awaited(&self, hash: &Hash, linked_by: u64) -> Result<bool, Error> {
        let (mut awaited, path) = (self.awaited(), self.folder.join(hex::encode(hash)));
        if awaited.check(hash, linked_by) {
            return Ok(false);
        }
        fs::remove_file(&path).map(|()| true).map_err(Error::io("remove", &path))
    }

    pub fn sync_names(&self) -> Result<(), Error> {
        files::sync(&self.folder)
    }

    /// Comes before a put looks for the file, so that one which it finds there stays.
    fn announce(&self, content: &[u8], last_event_id: u64) -> String {
        let hash = Sha256::digest(content);
        self.awaited().note(hash.into(), last_event_id);
        hex::encode(hash)
    }

    fn awaited(&self) -> MutexGuard<'_, Awaited> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads a blob a piece at a time, to see that it is there and unaltered.
pub fn check(store: &Path, hash: &str) -> Result<(), Error> {
    let (expected, path) = (parse_hash(hash)?, store.join(FOLDER).join(hash));
    let mut found = Sha256::new();
    let read = fs::File::open(&path).and_then(|mut file| io::copy(&mut file, &mut found));
    read.map_err(unread(&path, hash))?;
    if found.finalize()[..] == expected { Ok(()) } else { Err(altered(hash)) }
}

fn unread(path: &Path, hash: &str) -> impl FnOnce(io::Error) -> Error {
    move |error| match error.kind() {
        ErrorKind::NotFound => Error::MissingBlob(hash.to_owned()),
        _ => Error::io("read", path)(error),
    }
}

fn altered(hash: &str) -> Error {
    Fault::new("its content has another hash").in_part(format!("blob {hash}"))
}

pub fn parse_hash(hash: &str) -> Result<Hash, Error> {
    let mut bytes = [0; 32];
    if hex::decode_to_slice(hash, &mut bytes).is_ok() && hex::encode(bytes) == hash {
        return Ok(bytes);
    }
    Err(Error::Invalid(format!("{hash:?} names no blob; give 64 lower-case hexadecimal digits")))
}
