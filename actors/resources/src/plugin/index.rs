//! The installed plugins as one file, so that a start reads that and not hundreds.
//!
//! It is only a copy: one that is missing, damaged or out of date is made again.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{HOOKS, INSTALLED, MANIFEST, Offer, Plugin, SERVERS, hooks};

const FILE: &str = "index.json";
/// They say what runs, so an edit to one counts from the next start.
const WATCHED: [&str; 3] = [MANIFEST, HOOKS, SERVERS];

pub struct Index {
    home: PathBuf,
}

/// The inode and time of change of a file or a folder, if it is there.
type Stamp = Option<(u64, i64, i64)>;

#[derive(Serialize, Deserialize)]
struct Saved {
    roots: Vec<PathBuf>,
    stamps: Vec<Stamp>,
    plugins: Vec<(Plugin, Offer)>,
}

impl Index {
    /// `home` is the plugins' folder.
    pub fn at(home: PathBuf) -> Self {
        Self { home }
    }

    /// Blocks.
    pub fn plugins(&self) -> Vec<Plugin> {
        let entries = self.home.join(INSTALLED).read_dir().into_iter().flatten().flatten();
        let roots: Vec<_> =
            entries.map(|entry| entry.path()).filter(|root| root.is_dir()).collect();
        if roots.is_empty() {
            return Vec::new();
        }
        let watched = roots.iter().flat_map(|root| WATCHED.map(|file| root.join(file)));
        // Another build may read a plugin differently.
        let stamps: Vec<_> =
            roots.iter().cloned().chain(watched).chain(env::current_exe()).map(stamp).collect();
        let saved = self.read().filter(|saved| saved.roots == roots && saved.stamps == stamps);
        let saved = saved.unwrap_or_else(|| {
            let plugins = roots.iter().map(|root| read_whole(root)).collect();
            let saved = Saved { roots, stamps, plugins };
            // Without the file, the next start only takes longer.
            _ = self.write(&saved);
            saved
        });
        saved.plugins.into_iter().map(restore).collect()
    }

    /// For other files that were edited where they are installed, which no stamp shows. Blocks.
    pub fn forget(&self) {
        _ = fs::remove_file(self.home.join(FILE));
    }

    fn read(&self) -> Option<Saved> {
        serde_json::from_slice(&fs::read(self.home.join(FILE)).ok()?).ok()
    }

    fn write(&self, saved: &Saved) -> std::io::Result<()> {
        let draft = NamedTempFile::new_in(&self.home)?;
        fs::write(&draft, serde_json::to_vec(saved)?)?;
        Ok(draft.persist(self.home.join(FILE)).map(drop)?)
    }
}

fn stamp(path: PathBuf) -> Stamp {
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
