//! Makes, merges and removes git worktrees. No hook of the repository's runs.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;

use crate::Context;
use crate::git::{self, Git, SKIP_SUBMODULE_FILES};

/// The repository of a workspace.
pub struct Repository(Git);

pub enum Merge {
    /// With the files that it changed.
    Done(Vec<String>),
    /// With the files in conflict. It was given up, and nothing has changed.
    Conflict(Vec<String>),
}

/// For a user who has not told git who they are.
const STAND_IN: [&str; 4] = ["-c", "user.name=Rutter", "-c", "user.email=rutter@localhost"];

impl Repository {
    pub async fn open(context: Context) -> Result<Self, String> {
        let found = context.clone();
        let program = tokio::task::spawn_blocking(move || git::locate(&found).ok()).await;
        let program = program.ok().flatten().ok_or("git is not in PATH; install it")?;
        let folder = context.workspace.clone();
        let git = Git::open(program, &folder, context, CancellationToken::new()).await;
        let (is_linked, folder) = (folder.join(".git").is_file(), folder.display());
        match git {
            Ok(git) if git.query(["rev-parse", "--verify", "HEAD"]).await.is_ok() => Ok(Self(git)),
            Err(_) if is_linked => Err(format!(
                "{folder} has lost its repository; if you moved that, run `git worktree repair` in it"
            )),
            Err(problem) => Err(problem),
            Ok(_) => Err(format!("{folder} is not a git repository with a commit; make one")),
        }
    }

    /// Checks HEAD out in a new folder, on a new branch.
    pub async fn add_worktree(&self, folder: &Path, branch: &str) -> Result<(), String> {
        let command = ["worktree", "add", "--quiet", "-b", branch, "--"].map(OsStr::new);
        self.0.query(command.into_iter().chain([folder.as_os_str()])).await.map(drop)
    }

    /// With all that is in it, and its branch.
    pub async fn remove_worktree(&self, folder: &Path, branch: &str) -> Result<(), String> {
        let command = ["worktree", "remove", "--force", "--"].map(OsStr::new);
        self.0.query(command.into_iter().chain([folder.as_os_str()])).await?;
        self.0.query(["branch", "--delete", "--", branch]).await.map(drop)
    }

    /// The same, even if its commits are on no other branch, or part of it is gone already.
    pub async fn discard_worktree(&self, folder: &Path, branch: &str) -> Result<(), String> {
        if folder.exists() {
            let command = ["worktree", "remove", "--force", "--"].map(OsStr::new);
            self.0.query(command.into_iter().chain([folder.as_os_str()])).await?;
        } else {
            self.0.query(["worktree", "prune"]).await?;
        }
        if self.has(&format!("refs/heads/{branch}")).await {
            self.0.query(["branch", "--delete", "--force", "--", branch]).await?;
        }
        Ok(())
    }

    /// Commits whatever differs from HEAD, if anything does, and gives the commit that HEAD is then.
    pub async fn commit_all(&self, message: &str) -> Result<String, String> {
        if !self.uncommitted().await?.is_empty() {
            self.0.query(["add", "--all"]).await?;
            self.author(&["commit", "--quiet", "--no-gpg-sign", "--message", message]).await?;
        }
        self.head().await
    }

    pub async fn head(&self) -> Result<String, String> {
        let head = self.0.query(["rev-parse", "HEAD"]).await?;
        Ok(String::from_utf8_lossy(&head).trim().to_owned())
    }

    pub async fn contains(&self, commit: &str) -> bool {
        self.0.query(["merge-base", "--is-ancestor", commit, "HEAD"]).await.is_ok()
    }

    /// Makes a merge commit. It refuses uncommitted work, which giving up a merge could destroy.
    pub async fn merge(&self, commit: &str, message: &str) -> Result<Merge, String> {
        if self.has("MERGE_HEAD").await {
            return Err("another merge is under way; finish it, or use `git merge --abort`".into());
        }
        let modified = self.modified().await?;
        if !modified.is_empty() {
            let files = rutter_core::text::list(&modified);
            return Err(format!("there are uncommitted changes to {files}; commit or stash them"));
        }
        let before = self.head().await?;
        let merge =
            ["merge", "--no-ff", "--commit", "--no-squash", "--no-gpg-sign", "-m", message, commit];
        let Err(failure) = self.author(&merge).await else {
            return self.paths(&["diff-tree", "-r", &before, "HEAD"]).await.map(Merge::Done);
        };
        let conflicts = self.paths(&["diff-files", "--diff-filter=U"]).await;
        if self.has("MERGE_HEAD").await {
            self.0.query(["merge", "--abort"]).await?;
        }
        Some(conflicts?).filter(|files| !files.is_empty()).map(Merge::Conflict).ok_or(failure)
    }

    /// The tracked files that differ from HEAD.
    pub async fn modified(&self) -> Result<Vec<String>, String> {
        self.status("--untracked-files=no").await
    }

    /// The files that differ from HEAD, and are not ignored.
    pub async fn uncommitted(&self) -> Result<Vec<String>, String> {
        self.status("--untracked-files=all").await
    }

    /// The files that a commit of everything would hold.
    pub async fn committable(&self) -> Result<HashSet<PathBuf>, String> {
        let command = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
        let listing = self.0.query(command).await?;
        Ok(String::from_utf8_lossy(&listing).split_terminator('\0').map(PathBuf::from).collect())
    }

    pub async fn submodules(&self) -> Result<Vec<PathBuf>, String> {
        let listing = self.0.query(["ls-files", "-z", "--stage"]).await?;
        let path_of = |line: &str| Some(line.strip_prefix("160000 ")?.split_once('\t')?.1.into());
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(path_of).collect())
    }

    async fn has(&self, revision: &str) -> bool {
        self.0.query(["rev-parse", "--verify", "--quiet", revision]).await.is_ok()
    }

    /// Runs a command that makes a commit.
    async fn author(&self, command: &[&str]) -> Result<(), String> {
        let is_known = self.0.query(["var", "GIT_COMMITTER_IDENT"]).await.is_ok();
        let identity: &[&str] = if is_known { &[] } else { &STAND_IN };
        self.0.query(identity.iter().chain(command)).await.map(drop)
    }

    async fn paths(&self, diff: &[&str]) -> Result<Vec<String>, String> {
        let listing = self.0.query(diff.iter().chain(&["--name-only", "-z"])).await?;
        let listing = String::from_utf8_lossy(&listing);
        let mut paths: Vec<String> = listing.split_terminator('\0').map(str::to_owned).collect();
        paths.dedup();
        Ok(paths)
    }

    async fn status(&self, untracked: &str) -> Result<Vec<String>, String> {
        let command =
            ["status", "--porcelain", "-z", "--no-renames", untracked, SKIP_SUBMODULE_FILES];
        let listing = self.0.query(command).await?;
        let listing = String::from_utf8_lossy(&listing);
        Ok(listing.split('\0').filter_map(|line| Some(line.get(3..)?.to_owned())).collect())
    }
}
