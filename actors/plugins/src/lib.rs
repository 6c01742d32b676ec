//! Fetches, checks and installs plugins, and keeps copies of their catalogs and of an MCP registry.
//!
//! Nothing here runs any part of a plugin. Whether the user may install one is for the caller to decide.

mod catalog;
mod fetch;
mod install;
pub mod registry;
mod scaffold;
mod source;
mod unpack;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use fetch::is_safe_address;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_resources::locations;
pub use scaffold::scaffold;
use tempfile::TempDir;

const STAGING: &str = "staging";
/// What has lain in staging this long was given up.
const ABANDONED: Duration = Duration::from_secs(3_600);

/// One user's plugins and catalogs, as one client reaches them.
#[derive(Clone)]
pub struct Depot {
    home: PathBuf,
    env: BTreeMap<String, String>,
    cwd: PathBuf,
}

impl Depot {
    pub fn new(env: &BTreeMap<String, String>, cwd: &Path) -> Result<Self, Refusal> {
        let home = locations::plugins(env).ok_or_else(|| {
            Refusal::invalid("there is no home folder; set HOME or XDG_DATA_HOME")
        })?;
        Ok(Self { home, env: env.clone(), cwd: cwd.to_owned() })
    }

    /// On the same file system as what is installed, so that a rename moves it there.
    fn workbench(&self) -> Result<TempDir, Refusal> {
        let staging = self.home.join(STAGING);
        fs::create_dir_all(&staging).map_err(unwritable)?;
        for entry in staging.read_dir().into_iter().flatten().flatten() {
            if entry
                .metadata()
                .and_then(|found| found.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED))
            {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        TempDir::with_prefix_in("s", staging).map_err(unwritable)
    }
}

/// In one step, so that a crash leaves the old or the new. The old is then at `new`.
fn swap_in(new: &Path, place: &Path) -> Result<(), Refusal> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    fs::create_dir_all(place.parent().unwrap_or(place)).map_err(unwritable)?;
    match place.exists() {
        true => renameat_with(CWD, new, CWD, place, RenameFlags::EXCHANGE)
            .map_err(|error| unwritable(error.into())),
        false => fs::rename(new, place).map_err(unwritable),
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Refusal::new(ErrorCode::Internal, error.to_string()))?
}

fn invalid(problem: impl std::fmt::Display) -> Refusal {
    Refusal::new(ErrorCode::PluginInvalid, format!("{problem}. Nothing was changed"))
}

fn unwritable(error: std::io::Error) -> Refusal {
    Refusal::new(
        ErrorCode::PluginFailed,
        format!(
            "cannot write in the plugins' folder ({error}); check its permissions and the free space"
        ),
    )
}
