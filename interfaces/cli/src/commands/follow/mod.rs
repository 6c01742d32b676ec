//! Follows accepted work to its end, and turns that end into an exit code.

mod goal;
mod progress;
mod tasks;

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use rutter_client::{Connection, Start};
use rutter_core::id::{RequestId, SessionId};
use rutter_core::proof::Criterion;
use rutter_core::protocol::{CreateSession, Prompt, Receipt, ReceiptStatus};

use crate::exit::{self, Exit};
use crate::flags::Flags;
use crate::output::{self, ClosedPipe};
use crate::print::{Layout, Printer, describe_totals};
use crate::signals::Signals;
use progress::Progress;
pub use tasks::end_tasks;

/// How long a cancelled run gets to kill its command and say so.
const CANCEL_PATIENCE: Duration = Duration::from_secs(10);

/// Work that the host has accepted.
pub struct Job {
    pub session: SessionId,
    pub receipt: Receipt,
    /// The prompt that this command sent.
    pub request: Option<RequestId>,
    pub resumes_goal: bool,
}

impl Job {
    /// Starts a session in this folder.
    pub async fn start(host: &Connection, folder: &Path, prompt: Prompt) -> anyhow::Result<Self> {
        Self::start_with(host, folder, prompt, Vec::new()).await
    }

    pub async fn start_with(
        host: &Connection,
        folder: &Path,
        prompt: Prompt,
        criteria: Vec<Criterion>,
    ) -> anyhow::Result<Self> {
        let request = Some(prompt.request_id.clone());
        let created = host
            .create_session(&CreateSession {
                workspace: folder.display().to_string(),
                criteria,
                prompt: Some(prompt),
                ..CreateSession::default()
            })
            .await?;
        let receipt = created
            .receipt
            .ok_or_else(|| rutter_client::Error::Unreadable("it has no receipt".to_owned()))?;
        if !folder.starts_with(&created.session.workspace) {
            let branch = host.outlook(Some(created.session.id.as_str())).await?.branch;
            let branch = branch.map(|name| format!(", on the branch {name}")).unwrap_or_default();
            output::note(&format!("working in {}{branch}", created.session.workspace.display()));
        }
        // From the first event, so that a new session's output is all of its log.
        Ok(Self {
            session: created.session.id,
            receipt: Receipt { after_seq: 0, ..receipt },
            request,
            resumes_goal: false,
        })
    }

    pub async fn follow(
        self,
        host: &Connection,
        signals: Signals,
        flags: &Flags,
    ) -> anyhow::Result<Exit> {
        self.print(host, &mut Progress::new(&self), usual_layout(), signals, flags).await
    }

    /// With the prompt and the progress on stdout too.
    pub async fn follow_as_transcript(
        self,
        host: &Connection,
        signals: Signals,
        flags: &Flags,
    ) -> anyhow::Result<Exit> {
        self.print(host, &mut Progress::new(&self), Layout::Transcript, signals, flags).await
    }

    /// Sends each later prompt once the run before it has ended. It succeeds if the recording is
    /// played to its end and all results match, even where a run fails as the recorded one did.
    pub async fn follow_rerun(
        self,
        host: &Connection,
        later: VecDeque<Prompt>,
        signals: Signals,
        flags: &Flags,
    ) -> anyhow::Result<Exit> {
        let mut progress = Progress { later, ..Progress::new(&self) };
        let exit = self.print(host, &mut progress, usual_layout(), signals, flags).await?;
        match (exit, progress.matched) {
            (Exit::Done | Exit::Failed, Some(true)) => Ok(Exit::Done),
            (Exit::Done, _) => {
                let session = &self.session;
                anyhow::bail!(
                    "the recording has replies left; `rutter resume {session} PROMPT` plays them"
                )
            }
            _ => Ok(exit),
        }
    }

    async fn print(
        &self,
        host: &Connection,
        progress: &mut Progress,
        layout: Layout,
        mut signals: Signals,
        flags: &Flags,
    ) -> anyhow::Result<Exit> {
        let mut printer = match (flags.json, flags.quiet) {
            (true, _) => Printer::jsonl(),
            (false, true) => Printer::prose(Layout::Quiet),
            (false, false) => Printer::prose(layout),
        };
        let is_chatty = !flags.json && !flags.quiet;
        match self.receipt.status {
            ReceiptStatus::Queued if is_chatty => {
                output::note("waiting for other runs to end (--max-runs)")
            }
            ReceiptStatus::Enqueued if is_chatty => {
                output::note("queued in the run that is in progress")
            }
            _ => {}
        }
        let mut frames =
            host.follow(self.session.as_str(), Start::AfterSeq(self.receipt.after_seq)).await?;
        let outcome = tokio::select! {
            outcome = progress.print_all(host, &self.session, &mut frames, &mut printer) => outcome,
            () = signals.next() => {
                // The host cancels what was tied to this client. Its last events are worth a short wait.
                host.leave();
                progress.inputs.clear();
                progress.goal = goal::OwnGoal::NotSet(None);
                progress.run.take_if(|_| !progress.owns_run);
                tokio::select! {
                    _ = tokio::time::timeout(CANCEL_PATIENCE, progress.print_until_done(&mut frames, &mut printer)) => {}
                    () = signals.next() => {}
                }
                progress.exit = Exit::Cancelled;
                Ok(())
            }
        };
        match outcome {
            Err(error) if error.is::<ClosedPipe>() => {
                let is_over = progress.is_done() && progress.later.is_empty();
                return Ok(if is_over { progress.exit } else { Exit::Cancelled });
            }
            outcome => outcome.with_context(|| {
                format!("the run is unfinished, and `rutter resume {}` carries it on", self.session)
            })?,
        }
        if !progress.tasks.is_empty() {
            let session = self.session.as_str();
            end_tasks(host, session, |task| progress.tasks.contains(&task.id), flags).await;
        }
        if flags.json && !progress.printed_ending {
            exit::json_ending("cancelled", "the command ended before its prompt had an answer");
        }
        // A run that failed before it did anything has said all there is to say.
        if is_chatty && (progress.exit != Exit::Failed || progress.stats.turns > 0) {
            output::note(&format!(
                "session {}: {}",
                self.session,
                describe_totals(&progress.stats)
            ));
        }
        Ok(progress.exit)
    }
}

fn usual_layout() -> Layout {
    if io::stdout().is_terminal() { Layout::Streaming } else { Layout::Answer }
}
