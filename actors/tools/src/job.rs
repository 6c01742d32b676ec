//! A call that is ready to run, and its result. Whatever a tool returns is masked, then bounded.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rutter_core::permission::Access;
use rutter_core::plan::Plan;
use rutter_core::text::clip_middle;
use rutter_core::tool::{FileVersion, Question, Todo, UiBlock};
use tokio_util::sync::CancellationToken;

use crate::{Context, Hosted, Masker, PreparedImage, SubagentRequest, TaskAction};

/// The most content that a tool puts in a result, leaving room for its notes.
pub(crate) const PAGE_BYTES: usize = 28_000;
const TEXT_BYTES: usize = 31_000;
const UI_BYTES: usize = 64_000;
pub const CANCELLED: &str = "Cancelled before it finished.";

pub struct Prepared {
    pub access: Access,
    /// One line for people: the path, pattern or command.
    pub label: String,
    /// What to show when asking for approval.
    pub preview: Option<UiBlock>,
    pub action: Action,
}

pub enum Action {
    Run(Job),
    /// The caller does it to the session's background tasks, and writes the result.
    Task(TaskAction),
    /// The caller writes the session's goal as the result.
    ReadGoal,
    /// The session judges it, and writes the result.
    ReportGoal(rutter_core::event::GoalReport),
    /// The caller asks the user, and writes the result.
    Ask(Vec<Question>),
    /// The caller has the user review it, and writes the result.
    Propose(Box<Plan>),
    /// The caller deals with the subagent, and writes the result.
    Subagent(SubagentRequest),
    /// The caller replaces the task list, and writes the result.
    SetTodos(Vec<Todo>),
    /// The caller makes the job, from what it holds.
    Hosted(Hosted),
    /// The caller offers the deferred tools that match, and writes the result.
    SearchTools(String),
    /// The caller runs it, and takes its calls through the gate.
    Script(crate::Script),
}

pub struct Job {
    work: Box<Work>,
    masker: Masker,
}

type Work =
    dyn FnOnce(Progress, CancellationToken) -> BoxFuture<'static, Result<Output, String>> + Send;

/// Receives a command's output while it runs: whole characters, masked, and thinned under a flood.
pub type Progress = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    /// Also set when a command exits with anything but zero.
    pub is_error: bool,
    pub images: Vec<PreparedImage>,
    pub ui: Option<UiBlock>,
    /// The files that were read or written.
    pub files: Vec<FileVersion>,
    /// The folder that a shell command ended in.
    pub touched_folder: Option<PathBuf>,
    /// To be logged after the result. The caller names the artifacts among them.
    pub facts: Vec<rutter_core::event::Event>,
    /// What a script gets in place of the text, if it asks for JSON.
    pub data: Option<serde_json::Value>,
}

impl Job {
    /// Work of the caller's own, which runs to its end once it has begun.
    pub fn of(masker: Masker, work: BoxFuture<'static, Result<String, String>>) -> Self {
        Self { work: Box::new(|_, _| work.map(|done| done.map(Output::text)).boxed()), masker }
    }

    /// On cancellation, or if this future is dropped, whatever it started is killed.
    pub async fn run(self, progress: Progress, cancel: CancellationToken) -> Output {
        let result = if cancel.is_cancelled() {
            Err("Cancelled before it started.".to_owned())
        } else {
            (self.work)(progress, cancel).await
        };
        let mut output =
            result.unwrap_or_else(|text| Output { text, is_error: true, ..Output::default() });
        output.text = fit_text(&output.text, &self.masker);
        output.ui = output.ui.map(|block| fit_ui(block, &self.masker));
        output
    }

    /// Work that sees to its own cancellation.
    pub fn new<Done>(
        context: &Context,
        work: impl FnOnce(Context, Progress, CancellationToken) -> Done + Send + 'static,
    ) -> Self
    where
        Done: Future<Output = Result<Output, String>> + Send + 'static,
    {
        let (masker, context) = (context.masker.clone(), context.clone());
        Self { work: Box::new(|progress, cancel| work(context, progress, cancel).boxed()), masker }
    }
}

impl Action {
    pub(crate) fn run<Done>(
        context: &Context,
        work: impl FnOnce(Context, Progress, CancellationToken) -> Done + Send + 'static,
    ) -> Self
    where
        Done: Future<Output = Result<Output, String>> + Send + 'static,
    {
        Self::Run(Job::new(context, work))
    }

    /// For blocking work that changes nothing, so that cancellation need not wait for it.
    pub(crate) fn read(
        context: &Context,
        work: impl FnOnce(&Context, &CancellationToken) -> Result<Output, String> + Send + 'static,
    ) -> Self {
        Self::run(context, |context, _, cancel| async move {
            let stop = cancel.child_token();
            let _stop_when_dropped = stop.clone().drop_guard();
            let done = cancel.run_until_cancelled(unblock(move || work(&context, &stop))).await;
            done.unwrap_or_else(|| Err(CANCELLED.to_owned()))
        })
    }
}

impl Prepared {
    /// One that names no path, and has nothing to show beforehand.
    pub(crate) fn plain(effect: rutter_core::tool::Effect, label: String, action: Action) -> Self {
        Self { access: Access::new(effect), label, preview: None, action }
    }
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Runs blocking work off the caller's thread.
pub(crate) async fn unblock<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| format!("The tool itself failed ({error}). Check what it left behind."))?
}

pub(crate) fn fit_text(text: &str, masker: &Masker) -> String {
    clip_middle(&masker.mask(text), TEXT_BYTES)
}

pub(crate) fn fit_ui(mut block: UiBlock, masker: &Masker) -> UiBlock {
    match &mut block {
        UiBlock::Diff { patch: text, .. }
        | UiBlock::Terminal { command: text, .. }
        | UiBlock::Code { code: text, .. } => *text = clip_middle(&masker.mask(text), UI_BYTES),
        UiBlock::Table { rows, .. } => {
            rows.iter_mut().flatten().for_each(|cell| *cell = masker.mask(cell).into_owned())
        }
        _ => {}
    }
    block
}
