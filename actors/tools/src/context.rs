//! The world that a call runs in. Tools never consult the host's own folder or environment.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rutter_core::id::Digest;

use crate::capture::Kept;
use crate::{Masker, Processes, Sandbox, Workbench};

#[derive(Clone)]
pub struct Context {
    /// The real path of the run's working folder, which relative paths start from.
    pub cwd: PathBuf,
    /// The real path of the project's root.
    pub workspace: PathBuf,
    /// The complete environment for commands.
    pub env: Arc<BTreeMap<String, String>>,
    /// The client's, for new files and for commands.
    pub umask: u32,
    /// What the model last saw of each real path: every [`crate::Output::files`] so far.
    pub known_files: Arc<BTreeMap<PathBuf, Digest>>,
    pub masker: Masker,
    /// Where over-long output is kept. It is created when first needed.
    pub spill_folder: PathBuf,
    pub processes: Arc<Processes>,
    /// What confines every command, if the sandbox is on.
    pub sandbox: Option<Arc<Sandbox>>,
    /// Absent outside a run.
    pub bench: Option<Arc<Workbench>>,
}

impl Context {
    /// Text of any size as a result: masked and, if it is long, clipped with a whole copy in a file.
    pub async fn keep(&self, text: &str) -> String {
        let mut kept = Kept::new(self.spill_folder.clone());
        kept.push(&self.masker.mask(text)).await;
        kept.finish().await
    }

    pub(crate) fn bench(&self) -> Result<Arc<Workbench>, String> {
        self.bench.clone().ok_or_else(|| "This tool works only within a run.".to_owned())
    }

    pub(crate) fn outside_sandbox(&self) -> Self {
        Self { sandbox: None, ..self.clone() }
    }
}
