//! Confines commands with the operating system's help.
//!
//! The host works out a [`Plan`], and starts each command through this same binary, which puts the
//! plan into effect or fails. No path leads to a command that is unconfined by accident.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod credentials;
#[cfg(target_os = "linux")]
mod landlock;
mod launcher;
mod mechanism;
#[cfg(target_os = "linux")]
mod placeholders;
mod plan;
mod project;
mod seatbelt;
#[cfg(target_os = "linux")]
mod syscalls;

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use rutter_core::permission::{Access, Confinement, SandboxOpenings};

use crate::process::environment::Environment;
use crate::real_path;
pub use launcher::launch_if_asked;
pub use mechanism::Mechanism;
use plan::{Plan, Reach};

/// Caches that a tool cannot do without, and where they usually are under the home folder.
const CACHES: [(&str, &str); 3] =
    [("npm_config_cache", ".npm"), ("GOCACHE", ".cache/go-build"), ("UV_CACHE_DIR", ".cache/uv")];

/// What a run asks of the sandbox.
#[derive(Clone)]
pub struct SandboxRequest {
    pub workspace: PathBuf,
    /// The workspace and the folders added to it.
    pub folders: Vec<PathBuf>,
    pub openings: SandboxOpenings,
    /// Besides the usual stores of credentials.
    pub hidden: Vec<PathBuf>,
    /// Files that decide what later runs may do.
    pub configuration: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sandbox {
    plan: Plan,
    temporary: PathBuf,
    kept_variables: Vec<String>,
}

/// Tells a file from one that has taken its place.
pub(crate) type Identity = Option<(u64, Option<SystemTime>)>;

impl SandboxRequest {
    /// Checks that the sandbox can be had, and says by what means. It blocks.
    pub fn probe(&self, env: &Environment) -> Result<Mechanism, String> {
        self.plan(env).map(|plan| plan.mechanism)
    }

    /// `session_folder` is readable, and gets the temporary folder. It blocks.
    pub fn open(&self, env: &Environment, session_folder: &Path) -> Result<Sandbox, String> {
        let mut plan = self.plan(env)?;
        let create = || {
            let temporary = real_path(session_folder)?.join("tmp");
            DirBuilder::new().recursive(true).mode(0o700).create(&temporary).map(|()| temporary)
        };
        let temporary = create().map_err(|error: std::io::Error| {
            let folder = session_folder.display();
            format!("cannot make the sandbox's temporary folder in {folder}: {error}; make room")
        })?;
        plan.readable.extend(temporary.parent().map(Path::to_owned));
        plan.writable.push(temporary.clone());
        Ok(Sandbox { plan, temporary, kept_variables: self.openings.variables.clone() })
    }

    fn plan(&self, env: &Environment) -> Result<Plan, String> {
        let real = |path: &PathBuf| real_path(path).ok();
        let writable: Vec<_> =
            self.folders.iter().chain(&self.openings.writable).cloned().collect();
        let mut hidden: Vec<_> =
            credentials::stores(env).iter().chain(&self.hidden).filter_map(real).collect();
        hidden.sort();
        hidden.dedup();
        let plan = Plan {
            mechanism: Mechanism::find(
                self.openings.mechanism,
                env,
                &[&writable[..], std::slice::from_ref(&self.workspace)].concat(),
            )?,
            workspace: Some(self.workspace.clone()),
            writable,
            readable: Vec::new(),
            hidden,
            configuration: self.configuration.iter().filter_map(real).collect(),
            network: self.openings.network,
        };
        plan.check().map(|()| plan)
    }
}

impl Sandbox {
    /// Keeps folders in view although they lie in `/tmp`, which is replaced. It blocks.
    pub(crate) fn showing<'a>(mut self, folders: impl IntoIterator<Item = &'a Path>) -> Self {
        for real in folders.into_iter().filter_map(|folder| folder.canonicalize().ok()) {
            let is_replaced = real.parent().is_some_and(|parent| parent.starts_with("/tmp"));
            if is_replaced && self.plan.reach(&real) == Reach::Readable {
                self.plan.readable.push(real);
            }
        }
        self
    }

    pub fn confinement(&self) -> Confinement {
        self.plan.mechanism.confinement()
    }

    /// Arguments that are added to it go to `program`.
    pub(crate) fn command(&self, program: &Path, env: &Environment) -> Command {
        let mut command = launcher::command(&self.plan);
        let kept = env.iter().filter(|(name, _)| {
            self.kept_variables.contains(name) || !credentials::is_secret_variable(name)
        });
        // These could load a library from the workspace into the launcher, before it confines.
        let (loading, plain): (Vec<_>, Vec<_>) =
            kept.partition(|(name, _)| name.starts_with("LD_") || name.starts_with("DYLD_"));
        command.envs(plain).env("TMPDIR", &self.temporary);
        for (name, usual) in CACHES {
            let usual = env.get("HOME").map(|home| Path::new(home).join(usual));
            let cache = env.get(name).map(PathBuf::from).or(usual);
            if !cache.is_some_and(|cache| self.may_write(&cache)) {
                command.env(name, self.temporary.join(name.to_lowercase()));
            }
        }
        if !loading.is_empty() {
            command.arg("/usr/bin/env");
            command.args(loading.into_iter().map(|(name, value)| format!("{name}={value}")));
        }
        command.arg(program);
        command
    }

    /// How many processes stand between a command's leader and the command, that one included.
    pub(crate) fn wrappers(&self) -> usize {
        if self.confinement() == Confinement::Bubblewrap { 3 } else { 0 }
    }

    /// Whether all that a command started is killed once it returns.
    pub(crate) fn ends_with_command(&self) -> bool {
        self.confinement() == Confinement::Bubblewrap
    }

    pub(crate) fn may_write(&self, path: &Path) -> bool {
        self.plan.reach(path) == Reach::Writable
    }

    pub(crate) fn hides(&self, path: &Path) -> bool {
        self.plan.reach(path) == Reach::Hidden
    }

    /// Whether a file tool would touch what commands are kept from.
    pub(crate) fn guards(&self, access: &Access) -> bool {
        let protected = project::guarded(&self.plan);
        let is_protected = |path: &PathBuf| {
            path.iter().any(|name| name == ".git" || name == ".rutter")
                || protected.iter().any(|own| path.starts_with(own))
        };
        access.paths().any(|path| self.hides(path)) || access.writes.iter().any(is_protected)
    }

    /// A mount does not cover a file that appears or is replaced from outside, as `git config` does.
    pub(crate) fn mounted(&self) -> Vec<Identity> {
        if self.confinement() != Confinement::Bubblewrap {
            return Vec::new();
        }
        let identity = |path: &PathBuf| {
            path.symlink_metadata().ok().map(|found| (found.ino(), found.created().ok()))
        };
        let protected = project::guarded(&self.plan);
        protected.iter().chain(&self.plan.hidden).chain([&self.temporary]).map(identity).collect()
    }
}
