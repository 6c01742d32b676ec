//! Starts a host, which holds nothing of this process's: not its folder, environment or output.

use std::path::Path;
use std::process::Stdio;

use rutter_core::protocol::{READY, Sharing, StateFolder};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::Error;

/// The only variables that reach the host. Runs use their own client's environment instead.
const KEPT_VARIABLES: [&str; 3] = ["RUTTER_HOST_IDLE_MS", "RUTTER_LOG_LEVEL", "RUST_BACKTRACE"];
/// They say where plugins are installed, so that the host can read those as it starts.
const LOCATING_VARIABLES: [&str; 2] = ["HOME", "XDG_DATA_HOME"];

#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Store,
    /// The host removes the state folder when it ends.
    Nothing,
}

/// Returns once the socket answers, whether this child or a rival won the folder.
pub async fn launch(
    program: &Path,
    folder: &StateFolder,
    sharing: Sharing,
    keep: Keep,
) -> Result<Child, Error> {
    let mut command = Command::new(program);
    command.args(["host", "serve", "--db"]).arg(folder.path());
    command.args((sharing == Sharing::Private).then_some("--standalone"));
    command.args((keep == Keep::Nothing).then_some("--temporary"));
    let as_hint = |name| Some(format!("--likely-env={name}={}", std::env::var(name).ok()?));
    command.args(LOCATING_VARIABLES.into_iter().filter_map(as_hint));
    command
        .env_clear()
        .envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    // Otherwise glibc keeps what each thread frees for that thread, and opens a large store slowly.
    command.env("MALLOC_ARENA_MAX", "1");
    // A private host ends when this pipe closes, which no signal to this process can prevent.
    command.stdin(if sharing == Sharing::Private { Stdio::piped() } else { Stdio::null() });
    let spawned = command.current_dir("/").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.map_err(|error| {
        Error::Launch(format!("cannot start {}: {error}; reinstall Rutter", program.display()))
    })?;

    let mut line = String::new();
    if let Some(output) = child.stdout.take() {
        _ = BufReader::new(output).read_line(&mut line).await;
    }
    match line.trim() {
        READY => Ok(child),
        "" => Err(Error::Launch(format!(
            "the host ended as it started; see {}",
            folder.log_file().display()
        ))),
        problem => Err(Error::Launch(problem.to_owned())),
    }
}
