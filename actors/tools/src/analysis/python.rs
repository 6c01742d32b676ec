//! Runs a script with the user's Python, confined wherever a sandbox can be had.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::artifact::{ArtifactFile, Recipe, is_plain_path};
use rutter_core::event::ArtifactPublished;
use rutter_core::permission::{Access, Confinement, PYTHON_RUN, Remote, SandboxOpenings};
use rutter_core::tool::{Effect, UiBlock};
use rutter_data::{CHARTS_PAGE, CHARTS_SCRIPT};
use rutter_resources::config::{AnalysisSettings, Isolation};
use schemars::JsonSchema;
use serde::Deserialize;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::artifacts::titled;
use super::data::open_input;
use super::{Holdings, Scratch, Workbench, outputs, packages, script, sentence};
use crate::arguments::{given, given_number};
use crate::job::unblock;
use crate::paths::Target;
use crate::process::{Ending, Limits, environment, program};
use crate::registry::Tool;
use crate::tools::shell::command_output;
use crate::{Action, Context, Output, Prepared, Progress, SandboxRequest};

const HELPER: &str = include_str!("rutter_runtime.py");
const MAX_INPUTS: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct PythonRun {
    code: Option<String>,
    /// Or a file in the scratchpad or the workspace
    code_path: Option<String>,
    /// Or an artifact whose script and inputs run again
    rerun_of: Option<String>,
    title: Option<String>,
    /// Paths, or ids of datasets and artifacts
    inputs: Option<Vec<String>>,
    timeout_ms: Option<u64>,
    /// Publish its outputs even if it fails
    publish_on_error: Option<bool>,
}

enum Input {
    File(Target),
    Stored(ArtifactFile),
}

/// One run of a script, as it was approved.
struct Execution {
    python: PathBuf,
    /// Its inputs are filled in as they are stored.
    recipe: Recipe,
    inputs: Vec<Input>,
    title: Option<String>,
    timeout_ms: u64,
    publishes_on_error: bool,
    /// Or why it is not confined.
    confinement: Result<Confinement, String>,
}

impl Tool for PythonRun {
    const NAME: &str = PYTHON_RUN;
    const DESCRIPTION: &str = "Run Python for an analysis, with no network and no writing in the workspace. Each file that it \
        leaves in OUTPUT is published. `from rutter_runtime import INPUT, OUTPUT, query, Dashboard`: query(sql) gives \
        dicts from the first table among its inputs, and Dashboard(title).kpi(title, value).bar(title, labels, values).save(name) \
        draws offline, also with line, column, donut, scatter and table. forge_guide has more.";
    const EFFECT: Effect = Effect::Process;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let bench = context.bench()?;
        let (mut title, mut access) = (given(self.title), Access::new(Self::EFFECT));
        let (recipe, inputs): (_, Vec<_>) = match given(self.rerun_of) {
            Some(id) => {
                let info = bench.holdings.artifact(&id).map_err(sentence)?;
                let Recipe { code, inputs, .. } = info
                    .recipe
                    .ok_or("No script made that artifact, so it cannot be run again.")?;
                title.get_or_insert(info.artifact.title);
                (
                    Recipe { code, inputs: Vec::new(), rerun_of: Some(info.artifact.id) },
                    inputs.into_iter().map(Input::Stored).collect(),
                )
            }
            None => {
                let code;
                (code, access) = script::source(self.code, self.code_path, Self::EFFECT, context)?;
                let inputs = self
                    .inputs
                    .iter()
                    .flatten()
                    .map(|named| Input::named(named, &bench.holdings, context));
                (
                    Recipe { code, inputs: Vec::new(), rerun_of: None },
                    inputs.collect::<Result<_, _>>()?,
                )
            }
        };
        let names: std::collections::BTreeSet<_> = inputs
            .iter()
            .map(Input::name)
            .filter(|name| is_plain_path(name) && !name.contains('/'))
            .collect();
        if names.len() < inputs.len() || inputs.len() > MAX_INPUTS {
            return Err(format!(
                "Give at most {MAX_INPUTS} inputs, each with a name of its own that does not start with a dot."
            ));
        }
        let confinement = confinement(&bench.sandbox, context);
        if let Err(problem) = &confinement
            && (bench.analysis.isolation == Isolation::Required || context.sandbox.is_some())
        {
            return Err(format!("Not run: isolation is required, and {problem}."));
        }
        access.reads.extend(inputs.iter().flat_map(|input| {
            if let Input::File(target) = input { target.read_access().reads } else { Vec::new() }
        }));
        let place = if confinement.is_ok() { "sandboxed, no network" } else { "NOT sandboxed" };
        let (label, preview) = (
            format!("({place}) {}", title.as_deref().unwrap_or("script")),
            UiBlock::Code { code: recipe.code.clone(), language: Some("python".to_owned()) },
        );
        let access = Access {
            remote: Some(Remote::Interpreter(Self::NAME)),
            confinement: confinement.clone().ok(),
            ..access
        };
        let execution = Execution {
            python: locate(&bench.analysis, context)?,
            timeout_ms: given_number(self.timeout_ms).unwrap_or(bench.analysis.timeout_ms),
            publishes_on_error: self.publish_on_error == Some(true),
            recipe,
            inputs,
            title,
            confinement,
        };
        Ok(Prepared {
            access,
            label,
            preview: Some(preview),
            action: Action::run(context, |context, progress, cancel| {
                execution.run(bench, context, progress, cancel)
            }),
        })
    }
}

impl Input {
    fn named(named: &str, holdings: &Holdings, context: &Context) -> Result<Self, String> {
        if holdings.session.artifact(named).is_ok() {
            let artifact = holdings.ready(named).map_err(sentence)?.artifact;
            return artifact
                .only_file()
                .cloned()
                .map(Self::Stored)
                .ok_or_else(|| format!("{named} is a folder, and an input is one file."));
        }
        match (holdings.session.dataset(named), Target::existing(named, context)) {
            (_, Ok(target)) => Ok(Self::File(target)),
            (Ok(dataset), _) => Ok(Self::Stored(ArtifactFile {
                path: dataset.name.clone(),
                sha256: dataset.sha256.clone(),
                bytes: 0,
            })),
            (_, Err(problem)) => Err(problem),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::File(target) => {
                target.real.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
            Self::Stored(file) => file.path.clone(),
        }
    }
}

impl Execution {
    async fn run(
        mut self,
        bench: Arc<Workbench>,
        context: Context,
        progress: Progress,
        cancel: CancellationToken,
    ) -> Result<Output, String> {
        let (own, stop) = (bench.clone(), cancel.clone());
        let (this, job, context, notes) = unblock(move || {
            self.set_up(&own, context, &stop)
                .map(|(job, context, notes)| (self, job, context, notes))
                .map_err(sentence)
        })
        .await?;
        let (root, scratch) = (job.path(), Scratch::in_folder(&context.spill_folder));
        let mut command = environment::command(&this.python, &scratch.0, &context);
        let libraries = [
            Some(root.to_owned()),
            packages::folder(&this.python, &context).ok(),
            context.env.get("PYTHONPATH").map(PathBuf::from),
        ];
        let libraries: Vec<_> =
            libraries.iter().flatten().map(|path| path.display().to_string()).collect();
        command.arg(root.join("script.py")).env("PYTHONPATH", libraries.join(":"));
        command.envs([
            ("RUTTER_INPUT_DIR", root.join("input")),
            ("RUTTER_OUTPUT_DIR", root.join("output")),
            ("RUTTER_WORK_DIR", scratch.0.clone()),
            ("MPLCONFIGDIR", scratch.0.join(".matplotlib")),
        ]);
        command.envs([
            ("MPLBACKEND", "Agg"),
            ("PYTHONDONTWRITEBYTECODE", "1"),
            ("PYTHONUTF8", "1"),
        ]);
        let mut finished =
            program::run(command, &context, progress, &Limits::new(Some(this.timeout_ms), cancel))
                .await?;
        finished.text = finished.text.replace(&format!("{}/", root.display()), "");
        finished.notes.extend(notes);
        finished.notes.extend(
            this.confinement
                .as_ref()
                .err()
                .map(|problem| format!("It was not sandboxed: {problem}.")),
        );
        finished.notes.extend(finished.text.contains("ModuleNotFoundError").then(|| {
            let has_own = context.workspace.join(".venv").is_dir()
                && !this.python.starts_with(&context.workspace);
            let own = if has_own {
                " The user can choose the project's .venv with --python .venv/bin/python."
            } else {
                ""
            };
            format!("Use the standard library, or ask for the package with python_install.{own}")
        }));
        let (ending, mut output) =
            (finished.ending, command_output(PYTHON_RUN, finished, &context.cwd, ""));
        if ending.is_error() && (!this.publishes_on_error || ending == Ending::Cancelled) {
            return Ok(output);
        }
        match unblock(move || outputs::collect(&job.path().join("output"), &bench.holdings)).await {
            Err(problem) => {
                (output.is_error, output.text) =
                    (true, format!("{}\n[Nothing was published: {problem}.]", output.text))
            }
            Ok(artifacts) => {
                let title = this.title.filter(|_| artifacts.len() == 1);
                let recipe = Recipe {
                    code: context.masker.mask(&this.recipe.code).into_owned(),
                    ..this.recipe
                };
                for mut artifact in artifacts {
                    artifact.partial = ending.is_error();
                    output.facts.push(
                        ArtifactPublished {
                            artifact: titled(artifact, title.clone()),
                            recipe: Some(recipe.clone()),
                        }
                        .into(),
                    );
                }
            }
        }
        Ok(output)
    }

    /// Lays out its folder, of which it can write only in `output`. It blocks.
    fn set_up(
        &mut self,
        bench: &Workbench,
        context: Context,
        cancel: &CancellationToken,
    ) -> Result<(TempDir, Context, Vec<String>), String> {
        let (scratch, holdings) = (Scratch::in_folder(&context.spill_folder), &bench.holdings);
        let unwritten = |error: io::Error| {
            format!("cannot set the script's folder up: {error}; check the free space")
        };
        let job = scratch
            .create()
            .and_then(|()| {
                TempDir::with_prefix_in("python-", scratch.0.parent().unwrap_or(&scratch.0))
            })
            .map_err(unwritten)?;
        let (root, page) = (job.path(), CHARTS_PAGE.replace("/*script*/", CHARTS_SCRIPT));
        ["input", "output", "tables"]
            .iter()
            .try_for_each(|name| fs::create_dir(root.join(name)))
            .map_err(unwritten)?;
        [("script.py", &*self.recipe.code), ("rutter_runtime.py", HELPER), ("charts.html", &page)]
            .iter()
            .try_for_each(|(name, text)| fs::write(root.join(name), text))
            .map_err(unwritten)?;
        let mut notes = Vec::new();
        for (index, input) in self.inputs.iter().enumerate() {
            let (path, sha256) = match input {
                Input::File(target) => (input.name(), holdings.put_file(open_input(target)?)?),
                Input::Stored(file) => (file.path.clone(), file.sha256.clone()),
            };
            let bytes = io::copy(
                &mut holdings.open(&sha256)?,
                &mut File::create(root.join("input").join(&path)).map_err(unwritten)?,
            )
            .map_err(unwritten)?;
            // Only a script that queries pays for reading its inputs as tables.
            if self.recipe.code.contains("query") && rutter_data::Format::of(&path).is_ok() {
                match holdings.database(&path, &sha256, &|_| !cancel.is_cancelled()) {
                    Ok(database) => {
                        fs::copy(&database.path, root.join(format!("tables/{index:02}-{path}")))
                            .map_err(unwritten)?;
                        notes.extend(
                            database.dataset.notes.iter().map(|note| format!("{path}: {note}")),
                        );
                    }
                    Err(problem) => notes.push(sentence(problem)),
                }
            }
            self.recipe.inputs.push(ArtifactFile { path, sha256, bytes });
        }
        let request = narrowed(&bench.sandbox, &[&root.join("output"), &scratch.0]);
        let sandbox = self
            .confinement
            .is_ok()
            .then(|| request.open(&context.env, &context.spill_folder))
            .transpose()?;
        let packages = packages::folder(&self.python, &context).ok();
        let venv = self.python.ancestors().nth(2).filter(|root| root.join("pyvenv.cfg").exists());
        let needed =
            bench.sandbox.folders.iter().chain(&packages).map(PathBuf::as_path).chain(venv);
        let sandbox = sandbox.map(|sandbox| Arc::new(sandbox.showing(needed)));
        Ok((job, Context { sandbox, ..context }, notes))
    }
}

pub fn locate(settings: &AnalysisSettings, context: &Context) -> Result<PathBuf, String> {
    let name = &settings.python;
    environment::find_program(name, &context.cwd, &context.env).ok_or_else(|| {
        format!("There is no {name}. The user can install Python, or set analysis.python.")
    })
}

pub fn confinement(sandbox: &SandboxRequest, context: &Context) -> Result<Confinement, String> {
    narrowed(sandbox, &[]).probe(&context.env).map(|mechanism| mechanism.confinement())
}

fn narrowed(sandbox: &SandboxRequest, writable: &[&Path]) -> SandboxRequest {
    SandboxRequest {
        folders: writable.iter().map(|folder| folder.to_path_buf()).collect(),
        openings: SandboxOpenings {
            mechanism: sandbox.openings.mechanism,
            ..SandboxOpenings::default()
        },
        ..sandbox.clone()
    }
}
