//! Runs git for tools that count as reads: it takes no lock, fetches nothing, and starts no
//! program that a repository's own configuration names.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::Context;
use crate::process::{Ending, Limits, environment, program};

const SETTINGS: &[&str] = &[
    "color.ui=false",
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    // Otherwise `git diff` rewrites the index, even without optional locks.
    "diff.autoRefreshIndex=false",
    // With `.git` spoilt, git would take the project's own files for a repository and its settings.
    "safe.bareRepository=explicit",
    "status.relativePaths=true",
];

/// Looking into a submodule's files would run git under that submodule's configuration.
pub const SKIP_SUBMODULE_FILES: &str = "--ignore-submodules=dirty";

/// A diff that runs no program of the repository's choosing.
pub const DIFF: &[&str] = &[
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-relative",
    "--no-textconv",
    "--submodule=short",
    SKIP_SUBMODULE_FILES,
];

pub struct Git {
    program: PathBuf,
    folder: PathBuf,
    context: Context,
    limits: Limits,
    filter_overrides: Vec<OsString>,
}

/// It blocks.
pub fn locate(context: &Context) -> Result<PathBuf, String> {
    environment::find_system_program("git", context)
        .ok_or_else(|| "git is not in PATH. Use the file tools instead.".to_owned())
}

/// For the end of a result that [`SKIP_SUBMODULE_FILES`] may have left short. It blocks.
pub fn submodule_caveat(context: &Context) -> &'static str {
    let has_any = context.workspace.join(".gitmodules").exists();
    if has_any { "\n[Uncommitted changes inside submodules are not shown.]" } else { "" }
}

pub fn pathspec(magic: &str, path: &Path) -> OsString {
    let mut pathspec = OsString::from(format!(":({magic})"));
    pathspec.push(path);
    pathspec
}

impl Git {
    pub async fn open(
        program: PathBuf,
        folder: &Path,
        context: Context,
        cancel: CancellationToken,
    ) -> Result<Self, String> {
        let (folder, limits) = (folder.to_owned(), Limits::new(None, cancel));
        let mut git = Self { program, folder, context, limits, filter_overrides: Vec::new() };
        let settings = git.query(["config", "--list", "--name-only", "--show-scope", "-z"]).await?;
        git.filter_overrides = filter_overrides(&settings)?;
        Ok(git)
    }

    /// Output for the model.
    pub async fn show(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<String, String> {
        let command = self.command(arguments);
        let ran = program::run(command, &self.context, Arc::new(|_| {}), &self.limits).await?;
        match ran.ending {
            Ending::Exited(0) => Ok(ran.text),
            Ending::Exited(_) => Err(self.failure(&ran.text)),
            stopped => Err(format!("git: {}.", stopped.describe())),
        }
    }

    /// Output to parse.
    pub async fn query(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<Vec<u8>, String> {
        let answer = program::query(self.command(arguments), &self.context, &self.limits).await?;
        if answer.status.success() {
            return Ok(answer.stdout);
        }
        Err(self.failure(&String::from_utf8_lossy(&answer.stderr)))
    }

    fn command(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = environment::command(&self.program, &self.folder, &self.context);
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("LC_ALL", "C")]);
        // These would hide settings from the listing, or disarm a pathspec's exclusions.
        command.env_remove("GIT_CONFIG").env_remove("GIT_LITERAL_PATHSPECS");
        command.arg("--no-optional-locks");
        let overrides = self.filter_overrides.iter().map(OsString::as_os_str);
        for setting in SETTINGS.iter().map(OsStr::new).chain(overrides) {
            command.arg("-c").arg(setting);
        }
        command.args(arguments);
        command
    }

    fn failure(&self, complaint: &str) -> String {
        if complaint.to_lowercase().contains("not a git repository") {
            let folder = self.folder.display();
            return format!("{folder} is not in a git repository. Use the file tools instead.");
        }
        format!("git failed: {}", complaint.trim())
    }
}

/// Switches off each filter that the repository defines. The user's own, such as LFS, stay.
fn filter_overrides(listing: &[u8]) -> Result<Vec<OsString>, String> {
    let fields: Vec<_> = listing.split(|byte| *byte == 0).collect();
    let mut overrides = Vec::new();
    for [scope, name] in fields.as_chunks().0 {
        if !name.starts_with(b"filter.") || matches!(*scope, b"system" | b"global") {
            continue;
        }
        if name.contains(&b'=') {
            return Err(
                "This repository has a filter that cannot be switched off. Use shell.".into()
            );
        }
        let filter = &name[..memchr::memrchr(b'.', name).unwrap_or(name.len())];
        for setting in [".clean=", ".smudge=", ".process=", ".required=false"] {
            overrides.push(OsStr::from_bytes(&[filter, setting.as_bytes()].concat()).to_owned());
        }
    }
    Ok(overrides)
}
