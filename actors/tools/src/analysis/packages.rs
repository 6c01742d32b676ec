//! Installs packages for `python_run` alone, in a cache folder of Rutter's own.

use std::path::{Path, PathBuf};

use rutter_core::id::Digest;
use rutter_core::permission::{Access, Confinement, PYTHON_INSTALL, Remote};
use rutter_core::tool::Effect;
use rutter_resources::locations::absolute_path_in;
use schemars::JsonSchema;
use serde::Deserialize;

use super::python;
use crate::process::{Limits, environment, program};
use crate::registry::Tool;
use crate::tools::shell::{command_output, terminal};
use crate::{Action, Context, Prepared};

const MAX_PACKAGES: usize = 10;
const PATIENCE_MS: u64 = 600_000;
/// Wheels alone, so that no package's own code runs while it is installed.
const PIP: [&str; 8] = [
    "-I",
    "-m",
    "pip",
    "install",
    "--only-binary=:all:",
    "--upgrade",
    "--disable-pip-version-check",
    "--quiet",
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PythonInstall {
    /// Such as pandas or matplotlib==3.9.2
    packages: Vec<String>,
}

impl Tool for PythonInstall {
    const NAME: &str = PYTHON_INSTALL;
    const DESCRIPTION: &str = "Ask the user to let packages be installed for python_run. Their own Python is not changed.";
    const EFFECT: Effect = Effect::Process;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let is_name = |name: &String| {
            name.starts_with(|first: char| first.is_ascii_alphanumeric())
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "-_.=<>".contains(letter))
                && !name.ends_with(".whl")
        };
        if !(1..=MAX_PACKAGES).contains(&self.packages.len()) || !self.packages.iter().all(is_name)
        {
            return Err(format!(
                "Name 1 to {MAX_PACKAGES} packages, each with a version at most: no option, path or address."
            ));
        }
        let (python, world) =
            (python::locate(&context.bench()?.analysis, context)?, context.outside_sandbox());
        let (target, label) = (folder(&python, context)?, self.packages.join(" "));
        let shown =
            format!("{} {} --target {} {label}", python.display(), PIP.join(" "), target.display());
        // Away from the workspace, where a folder of a package's name would be built instead.
        let mut command = environment::command(&python, Path::new("/"), &world);
        command.args(PIP).arg("--target").arg(target).args(self.packages);
        Ok(Prepared {
            access: Access {
                remote: Some(Remote::Packages(Self::NAME)),
                confinement: context.sandbox.as_ref().map(|_| Confinement::Outside),
                ..Access::new(Self::EFFECT)
            },
            label,
            preview: Some(terminal(&shown, None, Path::new("/"))),
            action: Action::run(&world, |context, progress, cancel| async move {
                let finished = program::run(
                    command,
                    &context,
                    progress,
                    &Limits::new(Some(PATIENCE_MS), cancel),
                )
                .await?;
                Ok(command_output(&shown, finished, &context.cwd, ""))
            }),
        })
    }
}

/// One for each interpreter, as wheels are built for one version.
pub fn folder(python: &Path, context: &Context) -> Result<PathBuf, String> {
    let cache = absolute_path_in(&context.env, "XDG_CACHE_HOME")
        .or_else(|| Some(absolute_path_in(&context.env, "HOME")?.join(".cache")));
    let real = python.canonicalize().unwrap_or_else(|_| python.to_owned());
    Ok(cache
        .ok_or("HOME is not set, so there is nowhere to put packages.")?
        .join("rutter/python")
        .join(Digest::of(real.as_os_str().as_encoded_bytes()).short()))
}

pub fn installed(python: &Path, context: &Context) -> Vec<String> {
    let entries = folder(python, context)
        .into_iter()
        .flat_map(|folder| folder.read_dir())
        .flatten()
        .flatten();
    let mut names: Vec<_> = entries
        .filter_map(|entry| {
            Some(entry.file_name().to_str()?.strip_suffix(".dist-info")?.to_owned())
        })
        .collect();
    names.sort();
    names
}
