//! Starts commands, and owns whatever they leave running.

pub mod background;
pub mod environment;
mod family;
pub mod filter;
mod left_behind;
mod platform;
pub mod program;
mod reaper;
mod running;
pub mod service;
pub mod shell;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::Context;
use family::{Family, Members};
pub use reaper::Reaper;
use running::OutputPipe;
pub use running::{Ending, Limits};
use shell::Shell;

/// Survivors are not the host's children, so their end has to be looked for.
const SURVIVOR_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// One session's persistent shell and background processes. Dropping it kills them.
pub struct Processes {
    reaper: Arc<Reaper>,
    /// Held while a shell command runs.
    shell_turn: tokio::sync::Mutex<()>,
    /// A command takes the shell out, so that abandoning the command drops and kills it.
    idle_shell: Mutex<Option<Shell>>,
    /// The session had a shell before it was last unloaded, and the model has not been told.
    lost_shell: AtomicBool,
    /// Families whose leader has exited or been dismissed.
    orphans: Mutex<Vec<Family>>,
    /// Background tasks, which their own actors keep alive and kill.
    tasks: Mutex<Vec<Arc<Members>>>,
}

impl Processes {
    pub fn new(reaper: Arc<Reaper>) -> Arc<Self> {
        Arc::new(Self {
            reaper,
            shell_turn: tokio::sync::Mutex::default(),
            idle_shell: Mutex::default(),
            lost_shell: AtomicBool::new(false),
            orphans: Mutex::default(),
            tasks: Mutex::default(),
        })
    }

    /// Makes the next shell command say that an earlier shell is gone.
    pub fn note_lost_shell(&self) {
        self.lost_shell.store(true, Ordering::Relaxed);
    }

    /// Whether something that a finished command started still runs. An idle shell does not count.
    ///
    /// Once a command has run, this lists the system's processes, so keep it off hot paths.
    pub fn has_survivors(&self) -> bool {
        if lock(&self.tasks).iter().any(|task| !task.has_ended()) {
            return true;
        }
        let mut families: Vec<_> = lock(&self.orphans).iter().map(Family::members).collect();
        families.extend(lock(&self.idle_shell).as_ref().map(Shell::members));
        families.iter().any(|members| members.has_descendants())
    }

    /// The folder that the next shell command would start in.
    pub(crate) fn shell_folder(&self, context: &Context) -> PathBuf {
        let shell = lock(&self.idle_shell);
        let reusable = shell.as_ref().filter(|shell| shell.suits(context));
        reusable.map_or(context.cwd.as_path(), Shell::folder).to_owned()
    }

    fn note_task(&self, task: &Family) {
        let mut tasks = lock(&self.tasks);
        tasks.retain(|other| !other.has_ended());
        tasks.push(task.members());
    }

    /// Keeps a family until it ends, emptying its pipe so that no survivor blocks on a write.
    fn adopt(&self, family: Family, output: Option<OutputPipe>) {
        if let Some(output) = output {
            tokio::spawn(async move { output.discard().await });
        }
        tokio::spawn(watch_for_end(family.members()));
        let mut orphans = lock(&self.orphans);
        orphans.retain(|family| !family.members().has_ended());
        orphans.push(family);
    }
}

async fn watch_for_end(members: Arc<Members>) {
    loop {
        let members = members.clone();
        if tokio::task::spawn_blocking(move || members.check_ended()).await.unwrap_or(true) {
            return;
        }
        tokio::time::sleep(SURVIVOR_CHECK_INTERVAL).await;
    }
}

/// These locks guard plain collections, which a panic cannot leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
