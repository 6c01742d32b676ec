//! Runs a program that reads one input and gives a short answer, such as a hook.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::sync::CancellationToken;

use super::family::Family;
use super::{Ending, Limits, environment};
use crate::Context;

const MAX_ANSWER_BYTES: u64 = 1 << 20;
/// What it put in the background may hold its pipes open for good.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub struct Filter {
    /// A line for the shell or, with `args`, a program.
    pub command: String,
    pub args: Option<Vec<String>>,
    pub variables: BTreeMap<String, String>,
    pub input: String,
    pub timeout_ms: u64,
}

pub struct Filtered {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

impl Filter {
    /// Dropping it kills the program.
    pub async fn run(self, context: &Context) -> Result<Filtered, String> {
        let mut command = match &self.args {
            Some(_) => environment::command(self.command.as_ref(), &context.cwd, context),
            None => environment::shell(&context.cwd, context),
        };
        let input = tempfile::tempfile().and_then(|mut file| {
            file.write_all(self.input.as_bytes()).and(file.rewind()).map(|()| file)
        });
        command
            .args(self.args.unwrap_or_else(|| vec!["-c".to_owned(), self.command]))
            .envs(self.variables);
        command
            .stdin(input.map_err(|error| format!("cannot write its input: {error}"))?)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let (mut child, family) = Family::start(command, context).await?;
        let (pipes, mut stdout, mut stderr) =
            ((child.stdout.take(), child.stderr.take()), Vec::new(), Vec::new());
        let work = async {
            let mut reading = std::pin::pin!(async {
                tokio::join!(read(pipes.0, &mut stdout), read(pipes.1, &mut stderr))
            });
            tokio::select! {
                _ = &mut reading => child.wait().await,
                status = child.wait() => {
                    _ = tokio::time::timeout(LAST_WORDS, reading).await;
                    status
                }
            }
        };
        let ending =
            match Limits::new(Some(self.timeout_ms), CancellationToken::new()).apply(work).await {
                Ok(status) => {
                    context.processes.adopt(family, None);
                    Ending::of(status)
                }
                Err(stopped) => stopped,
            };
        let text =
            |bytes: &[u8]| context.masker.mask(String::from_utf8_lossy(bytes).trim()).into_owned();
        Ok(Filtered { ending, stdout: text(&stdout), stderr: text(&stderr) })
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, into: &mut Vec<u8>) {
    let Some(mut pipe) = pipe.map(|pipe| pipe.take(MAX_ANSWER_BYTES)) else { return };
    while pipe.read_buf(into).await.is_ok_and(|length| length > 0) {}
}
