//! Changes to tracked files. A secret file's content appears only when the call names that file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rutter_core::permission::is_secret_file;
use rutter_core::tool::Effect;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::given;
use crate::files::secrets_note;
use crate::git::{self, DIFF, Git, pathspec};
use crate::job::unblock;
use crate::paths::Target;
use crate::registry::Tool;
use crate::{Action, Context, Output, Prepared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GitDiff {
    /// Only this file or folder
    path: Option<String>,
    /// Show the staged changes instead
    staged: Option<bool>,
    /// A commit or range to compare with, such as HEAD or main...HEAD
    base: Option<String>,
}

impl Tool for GitDiff {
    const NAME: &str = "git_diff";
    const DESCRIPTION: &str = "Show unstaged changes to tracked files as a unified diff.";
    const EFFECT: Effect = Effect::Read;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let (program, caveat) = (git::locate(context)?, git::submodule_caveat(context));
        let target = match given(self.path) {
            Some(path) => Target::resolve(&path, context)?,
            None => Target::at(context.workspace.clone(), context)?,
        };
        let mut comparison = Vec::new();
        let mut label = vec![target.shown.clone()];
        if self.staged == Some(true) {
            comparison.push("--cached".to_owned());
            label.push("staged".to_owned());
        }
        if let Some(base) = given(self.base) {
            comparison.push(commits(&base)?);
            label.push(format!("against {base}"));
        }
        // The path may have been deleted, or lie in another repository.
        let folder = target.real.ancestors().find(|folder| folder.is_dir());
        let folder = folder.unwrap_or(&context.cwd).to_owned();
        Ok(Prepared {
            access: target.read_access(),
            label: label.join(", "),
            preview: None,
            action: Action::run(context, move |context, _, cancel| async move {
                let path = unblock(move || target.recheck().map(|()| target.real)).await?;
                let git = Git::open(program, &folder, context, cancel).await?;
                // Outside a repository, `git diff` would compare plain files instead of failing.
                git.query(["rev-parse", "--git-dir"]).await?;
                diff(&git, &comparison, &path).await.map(|diff| Output::text(diff + caveat))
            }),
        })
    }
}

/// Makes `base` name commits only: never an option, nor a blob, which could be a secret file.
fn commits(base: &str) -> Result<String, String> {
    if base.starts_with('-') || base.contains(':') || base.contains(char::is_control) {
        return Err(format!("The base {base:?} is not a commit. Give one like HEAD~1 or main."));
    }
    let commit = |name: &str| format!("{}^{{commit}}", if name.is_empty() { "HEAD" } else { name });
    let range = ["...", ".."].into_iter().find_map(|dots| {
        base.split_once(dots).map(|(from, to)| format!("{}{dots}{}", commit(from), commit(to)))
    });
    Ok(range.unwrap_or_else(|| commit(base)))
}

async fn diff(git: &Git, comparison: &[String], path: &Path) -> Result<String, String> {
    let arguments = |format: &[&str]| {
        let options = DIFF.iter().chain(format).map(OsString::from);
        let options = options.chain(comparison.iter().map(OsString::from));
        options.chain(["--".into(), pathspec("literal", path)]).collect::<Vec<_>>()
    };
    let changes = git.query(arguments(&["--numstat", "--no-renames", "-z"])).await?;
    let names = changes.split(|byte| *byte == 0).filter_map(|change| {
        change.splitn(3, |byte| *byte == b'\t').nth(2).map(OsStr::from_bytes).map(Path::new)
    });
    let secrets: Vec<_> =
        names.filter(|name| is_secret_file(name) && !path.ends_with(name)).collect();

    let mut patch = arguments(&["--src-prefix=a/", "--dst-prefix=b/"]);
    patch.extend(secrets.iter().map(|name| pathspec("top,exclude,literal", name)));
    let text = git.show(patch).await?;
    let secrets: Vec<_> = secrets.iter().map(|name| name.display().to_string()).collect();
    Ok(match secrets_note(&secrets) {
        Some(note) => text + &note,
        None if text.is_empty() => {
            "No differences. Staged and untracked files show in git_status.".to_owned()
        }
        None => text,
    })
}
