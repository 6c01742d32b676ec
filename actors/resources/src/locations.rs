//! Where a user's and a project's files are.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub const CONFIG_FILE: &str = "config.json";
pub const CREDENTIALS_FILE: &str = "credentials.json";

/// The folder with the user's own configuration. `None` without a home.
pub fn config_home(env: &BTreeMap<String, String>) -> Option<PathBuf> {
    let folder = |name| absolute_path_in(env, name);
    folder("RUTTER_CONFIG_HOME")
        .or_else(|| Some(folder("XDG_CONFIG_HOME")?.join("rutter")))
        .or_else(|| Some(folder("HOME")?.join(".config/rutter")))
}

/// The file with the user's stored keys. `None` without a home.
pub fn credentials(env: &BTreeMap<String, String>) -> Option<PathBuf> {
    Some(config_home(env)?.join(CREDENTIALS_FILE))
}

/// Where sessions' git worktrees go. They hold the user's work, so they lie outside any store.
pub fn worktrees(env: &BTreeMap<String, String>) -> Option<PathBuf> {
    Some(data_home(env)?.join("worktrees"))
}

/// Installed plugins, their data, and saved catalogs.
pub fn plugins(env: &BTreeMap<String, String>) -> Option<PathBuf> {
    Some(data_home(env)?.join("plugins"))
}

fn data_home(env: &BTreeMap<String, String>) -> Option<PathBuf> {
    let data = absolute_path_in(env, "XDG_DATA_HOME");
    let data = data.or_else(|| Some(absolute_path_in(env, "HOME")?.join(".local/share")))?;
    Some(data.join("rutter"))
}

pub fn absolute_path_in(env: &BTreeMap<String, String>, name: &str) -> Option<PathBuf> {
    env.get(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

pub fn project_config(workspace: &Path) -> PathBuf {
    workspace.join(".rutter").join(CONFIG_FILE)
}

pub fn project_mcp(workspace: &Path) -> PathBuf {
    workspace.join(".mcp.json")
}

/// Where other programs keep the user's configuration.
pub(crate) fn shared_config_home(env: &BTreeMap<String, String>) -> Option<PathBuf> {
    absolute_path_in(env, "XDG_CONFIG_HOME")
        .or_else(|| Some(absolute_path_in(env, "HOME")?.join(".config")))
}

pub fn claude_home(env: &BTreeMap<String, String>) -> Option<PathBuf> {
    absolute_path_in(env, "CLAUDE_CONFIG_DIR")
        .or_else(|| Some(absolute_path_in(env, "HOME")?.join(".claude")))
}

/// The root of the repository that `folder` is in, or else `folder` itself.
pub fn workspace_root(folder: &Path) -> &Path {
    folder.ancestors().find(|candidate| is_repository(&candidate.join(".git"))).unwrap_or(folder)
}

/// The checkout that a linked git worktree belongs to.
pub fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let link = crate::text_file::read(&worktree.join(".git"), 4096).ok()??;
    let own = worktree.join(link.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    let shared = own.ancestors().nth(2).filter(|shared| shared.ends_with(".git"))?;
    shared.parent().map(Path::to_owned)
}

/// An empty, sticky `.git` only keeps a sandboxed command from making one.
fn is_repository(git: &Path) -> bool {
    git.metadata().is_ok_and(|found| found.mode() & 0o1000 == 0 || git.join("HEAD").exists())
}

/// A path as a user writes it: relative to `base`, or starting with `~`.
pub fn resolve(path: &Path, base: &Path, env: &BTreeMap<String, String>) -> PathBuf {
    match (path.strip_prefix("~"), env.get("HOME")) {
        (Ok(rest), Some(home)) => Path::new(home).join(rest),
        _ => base.join(path),
    }
}
