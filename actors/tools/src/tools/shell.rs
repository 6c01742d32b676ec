//! Runs a command line in the session's shell, from the folder that it was approved for.

use std::path::{Path, PathBuf};

use rutter_core::permission::PYTHON_RUN;
use rutter_core::permission::command_line::CommandLine;
use rutter_core::permission::{Access, Confinement};
use rutter_core::tool::{Effect, UiBlock};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::job::unblock;
use crate::paths::Target;
use crate::process::program::Finished;
use crate::process::shell::{self, Request, Start};
use crate::process::{Ending, Limits, environment, program};
use crate::registry::Tool;
use crate::{Action, Context, Output, Prepared, Progress};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Shell {
    command: String,
    /// Default 120000, at most 3600000
    timeout_ms: Option<u64>,
    /// First replace the shell, killing its background processes
    restart: Option<bool>,
    /// Ask the user to let this one command run unconfined
    outside_sandbox: Option<bool>,
}

impl Tool for Shell {
    const NAME: &str = "shell";
    const DESCRIPTION: &str = "Run a bash command. The shell persists: cd, variables and functions \
        carry over. There is no stdin or terminal, so use non-interactive flags. Long output is \
        cut in the middle and saved to a file, so there is no need for head or tail. Start a \
        server with bg_run or `cmd >log 2>&1 &`. Use the file tools to read, search and edit.";
    const EFFECT: Effect = Effect::Process;
    const IS_ESSENTIAL: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let Self { command, timeout_ms, restart, outside_sandbox } = self;
        let start = if restart == Some(true) { Start::InNewShell } else { Start::InSameShell };
        if command.trim().is_empty() && start == Start::InSameShell {
            return Err("The command is empty. Give a command line to run.".to_owned());
        }
        if command.contains('\0') {
            return Err(r"A command cannot hold a NUL. Produce one with printf '\0'.".to_owned());
        }
        let folder = match start {
            Start::InSameShell => context.processes.shell_folder(context),
            Start::InNewShell => context.cwd.clone(),
        };
        let line = CommandLine::parse(&command);
        let (access, redirects) = command_access(line, &folder, outside_sandbox, context);
        Ok(Prepared {
            access,
            label: if command.trim().is_empty() { "(restart)".to_owned() } else { command.clone() },
            preview: Some(terminal(&command, None, &folder)),
            action: Action::run(context, move |context, progress, cancel| async move {
                recheck(redirects).await?;
                let limits = Limits::new(timeout_ms, cancel);
                let request = Request { script: command.clone(), folder, start, limits };
                let (finished, folder) = match outside_sandbox {
                    Some(true) => run_outside(request, &context, progress).await?,
                    _ => shell::run(request, &context, progress).await?,
                };
                let place = format!("; cwd {}", folder.display());
                let output = command_output(&command, finished, &folder, &place);
                Ok(Output { touched_folder: Some(folder), ..output })
            }),
        })
    }
}

/// In a shell of its own, so that nothing that a confined command defined runs unconfined.
async fn run_outside(
    Request { script, folder, limits, .. }: Request,
    context: &Context,
    progress: Progress,
) -> Result<(Finished, PathBuf), String> {
    let context = context.outside_sandbox();
    let (world, start) = (context.clone(), folder.clone());
    let mut command = unblock(move || Ok(environment::shell(&start, &world))).await?;
    // Without the space, a leading dash would be an option.
    command.arg("-c").arg(format!(" {script}"));
    let mut finished = program::run(command, &context, progress, &limits).await?;
    finished.notes.push("It ran outside the sandbox, in a shell of its own.".to_owned());
    Ok((finished, folder))
}

/// What a command touches when it starts in `folder`, and the redirects to check again later.
pub fn command_access(
    mut line: CommandLine,
    folder: &Path,
    outside_sandbox: Option<bool>,
    context: &Context,
) -> (Access, Vec<Target>) {
    let files = line.redirects.iter().filter(|path| !is_stream(path));
    let resolved: Vec<_> = files.map(|path| Target::relative_to(folder, path, context)).collect();
    // The command may itself mend a path that leads nowhere now.
    line.writes_unknown_file |= resolved.iter().any(Result::is_err);
    let redirects: Vec<_> = resolved.into_iter().flatten().collect();
    let writes = redirects.iter().map(|target| target.real.clone()).collect();
    let confinement = context.sandbox.as_ref().map(|sandbox| match outside_sandbox {
        Some(true) => Confinement::Outside,
        _ => sandbox.confinement(),
    });
    (Access { writes, command: Some(line), confinement, ..Access::new(Effect::Process) }, redirects)
}

/// Resolved here, these would name the host's descriptors instead of the command's.
fn is_stream(path: &Path) -> bool {
    ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"]
        .iter()
        .any(|stream| path == Path::new(stream))
}

pub async fn recheck(redirects: Vec<Target>) -> Result<(), String> {
    if redirects.is_empty() {
        return Ok(());
    }
    unblock(move || redirects.iter().try_for_each(Target::recheck)).await
}

pub fn terminal(command: &str, exit_code: Option<i32>, folder: &Path) -> UiBlock {
    UiBlock::Terminal { command: command.to_owned(), exit_code, cwd: PathBuf::from(folder) }
}

/// One that left a process running has no exit code. `place` follows its status.
pub fn command_output(command: &str, finished: Finished, folder: &Path, place: &str) -> Output {
    let Finished { text, ending, left_running, mut notes } = finished;
    if let Ending::TimedOut(_) = ending {
        let otherwise = match command {
            PYTHON_RUN => "do less in one script",
            _ => "run it in the background with a log file",
        };
        notes.push(format!("Raise timeoutMs, or {otherwise}."));
    }
    let left_running = left_running.filter(|_| !ending.is_error());
    let exit_code = ending.exit_code().filter(|_| left_running.is_none());
    let status = match left_running {
        Some(pid) if command.trim_end().ends_with('&') => format!("running, pid {pid}"),
        Some(pid) => format!("running, pid {pid}; the rest of the line succeeded"),
        None => ending.describe(),
    };
    Output {
        text: result_text(&text, status + place, notes),
        is_error: ending.is_error(),
        ui: Some(terminal(command, exit_code, folder)),
        ..Output::default()
    }
}

/// The output, then each thing to know about it on a bracketed line.
fn result_text(output: &str, status: String, notes: Vec<String>) -> String {
    let lines: Vec<_> = [status].iter().chain(&notes).map(|note| format!("[{note}]")).collect();
    let gap = if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
    format!("{output}{gap}{}", lines.join("\n"))
}
