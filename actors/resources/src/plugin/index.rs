//! The installed plugins as one file, so that a start reads that and not hundreds.
//!
//! It is only a copy: one that is missing, damaged or out of date is made again.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{HOOKS, INSTALLED, MANIFEST, Offer, Plugin, SERVERS, hooks};

const FILE: &str = "index.json";
/// They say what runs, so an edit to one counts from the next start.
const WATCHED: [&str; 3] = [MANIFEST, HOOKS, SERVERS];

/// A host has one, so its clients share what was read. Each `home` is a plugins' folder.
#[derive(Default)]
pub struct Index {
    held: Mutex<BTreeMap<PathBuf, Held>>,
    /// Changes can follow each other within one tick of a folder's time.
    times_forgotten: AtomicU64,
}

/// It changes when a plugin is installed, removed or reloaded.
#[derive(Clone, Copy, PartialEq)]
pub struct Edition(u64, Option<SystemTime>);

/// The inode and time of change of a file or a folder, if it is there.
type Stamp = Option<(u64, i64, i64)>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Basis {
    roots: Vec<PathBuf>,
    stamps: Vec<Stamp>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    basis: Basis,
    plugins: Vec<(Plugin, Offer)>,
}

struct Held {
    basis: Basis,
    /// Another host may have made the file again.
    file: Stamp,
    plugins: Vec<Arc<Plugin>>,
}

impl Index {
    /// Blocks.
    pub fn plugins(&self, home: &Path) -> Vec<Arc<Plugin>> {
        let Some(basis) = Basis::of(home) else { return Vec::new() };
        let (mut held, file) = (self.held(), home.join(FILE));
        if let Some(known) =
            held.get(home).filter(|known| known.basis == basis && known.file == stamp(&file))
        {
            return known.plugins.clone();
        }
        let saved = Saved::read(&file).filter(|saved| saved.basis == basis);
        let saved = saved.unwrap_or_else(|| {
            let plugins = basis.roots.iter().map(|root| read_whole(root)).collect();
            let saved = Saved { basis: basis.clone(), plugins };
            // Without the file, the next start only takes longer.
            _ = saved.write(home);
            saved
        });
        let plugins: Vec<_> = saved.plugins.into_iter().map(restore).map(Arc::new).collect();
        held.insert(home.to_owned(), Held { basis, file: stamp(&file), plugins: plugins.clone() });
        plugins
    }

    /// Much quicker than [`Self::plugins`], and blind to edits within a plugin. Blocks.
    pub fn edition(&self, home: &Path) -> Edition {
        let changed = home.join(INSTALLED).metadata().and_then(|found| found.modified());
        Edition(self.times_forgotten.load(Ordering::Relaxed), changed.ok())
    }

    /// For other files that were edited where they are installed, which no stamp shows. Blocks.
    pub fn forget(&self, home: &Path) {
        let mut held = self.held();
        held.remove(home);
        _ = fs::remove_file(home.join(FILE));
        self.times_forgotten.fetch_add(1, Ordering::Relaxed);
    }

    fn held(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Held>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Basis {
    /// `None` if nothing is installed.
    fn of(home: &Path) -> Option<Self> {
        let entries = home.join(INSTALLED).read_dir().ok()?.flatten();
        let roots: Vec<_> =
            entries.map(|entry| entry.path()).filter(|root| root.is_dir()).collect();
        roots.first()?;
        let watched = roots.iter().flat_map(|root| WATCHED.map(|file| root.join(file)));
        // Another build may read a plugin differently.
        let paths = roots.iter().cloned().chain(watched).chain(env::current_exe());
        Some(Self { stamps: paths.map(|path| stamp(&path)).collect(), roots })
    }
}

impl Saved {
    fn read(file: &Path) -> Option<Self> {
        serde_json::from_str(&fs::read_to_string(file).ok()?).ok()
    }

    fn write(&self, home: &Path) -> std::io::Result<()> {
        let draft = NamedTempFile::new_in(home)?;
        fs::write(&draft, serde_json::to_vec(self)?)?;
        Ok(draft.persist(home.join(FILE)).map(drop)?)
    }
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|found| (found.ino(), found.ctime(), found.ctime_nsec()))
}

fn read_whole(root: &Path) -> (Plugin, Offer) {
    let plugin = Plugin::read(root);
    let offer = plugin.offer().clone();
    (plugin, offer)
}

fn restore((plugin, offer): (Plugin, Offer)) -> Plugin {
    let hooks =
        plugin.hook_sections.iter().flat_map(|section| hooks::read(section).hooks).collect();
    Plugin { hooks, offer: OnceLock::from(offer), ..plugin }
}
