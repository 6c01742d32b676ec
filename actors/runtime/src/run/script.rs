//! Code mode. A script's calls pass the same gate as a model's, except that none waits for the user.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rutter_core::event::{
    NestedCallCompleted, NestedCallStarted, Outcome, ToolCompleted, ToolStarted,
};
use rutter_core::id::{CallId, Digest};
use rutter_core::message::{Call, text_in};
use rutter_core::session::{Report, Stage};
use rutter_core::text::clip_middle;
use rutter_core::tool::{Effect, FileVersion};
use rutter_script::{Limits, Reply};
use rutter_tools::{Action, Context, Job, Output, Prepared, Scratch, Script};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_util::sync::CancellationToken;

use super::job::{self, Ran};
use super::ruling::Ruling;
use super::script_world::{Request, ScriptWorld, is_for_scripts};
use super::{Driver, Halt};
use crate::services::blocking;

pub struct Nested {
    requests: UnboundedReceiver<Request>,
    replies: mpsc::Sender<Reply>,
    /// Fires when the script has ended, to stop the calls that it left running.
    ended: CancellationToken,
    context: Context,
}

struct Answered {
    reply: Reply,
    files: Vec<FileVersion>,
    folders: Vec<PathBuf>,
}

impl Driver {
    pub(super) fn script_job(
        &mut self,
        Script { code, time }: Script,
        context: &Context,
    ) -> (Job, Nested) {
        let settings = self.world.config.forge.javascript.clone();
        let ((requests, taken), (replies, awaited)) = (unbounded_channel(), mpsc::channel());
        let (tools, ended) = (
            self.menu().all().filter(|spec| is_for_scripts(&spec.name)).cloned().collect(),
            self.interrupt.child_token(),
        );
        let nested = Nested {
            requests: taken,
            replies: replies.clone(),
            ended: ended.clone(),
            context: context.clone(),
        };
        let ends_calls = ended.drop_guard();
        let job = Job::new(context, move |context, progress, cancel| async move {
            let run = move || {
                let scratch = Scratch::in_folder(&context.spill_folder);
                let world = Arc::new(ScriptWorld {
                    requests,
                    replies,
                    tools,
                    scratch,
                    cancel,
                    progress,
                    masker: context.masker,
                    settings: settings.clone(),
                    log: Default::default(),
                });
                let outcome = rutter_script::run(
                    &code,
                    &Limits { time, memory_bytes: settings.memory_bytes },
                    world.clone(),
                    &awaited,
                );
                let (is_error, said) =
                    (outcome.is_err(), outcome.unwrap_or_else(|problem| problem));
                let text = Some(world.logged() + &said)
                    .filter(|text| !text.is_empty())
                    .unwrap_or_else(|| "It logged and returned nothing.".to_owned());
                Output {
                    is_error,
                    ..Output::text(clip_middle(
                        &world.masker.mask(text.trim_end()),
                        settings.max_output_chars,
                    ))
                }
            };
            let output = blocking(run).await.map_err(|refusal| refusal.message);
            drop(ends_calls);
            output
        });
        (job, nested)
    }

    /// Returns once the script and all its calls have ended, with the folders that they worked in.
    pub(super) async fn serve_script(
        &self,
        script: &CallId,
        mut nested: Nested,
    ) -> Result<Vec<PathBuf>, Halt> {
        let is_read = |request: &Request| {
            rutter_tools::effect_of(&request.name) == Some(Effect::Read)
                || request.name.starts_with("web")
        };
        let (most, ended) =
            (self.world.config.forge.javascript.max_concurrency.max(1), nested.ended.clone());
        let (mut running, mut next, mut is_alone, mut visited) =
            (FuturesUnordered::new(), None, false, Vec::new());
        loop {
            let has_room = |request: &mut Request| {
                running.is_empty() || (is_read(request) && !is_alone && running.len() < most)
            };
            if let Some(request) = next.take_if(has_room).filter(|_| !ended.is_cancelled()) {
                is_alone = !is_read(&request);
                running.push(self.nested_call(script, request, nested.context.clone(), &ended));
            }
            tokio::select! {
                Some(answered) = running.next() => {
                    let Answered { reply, files, folders } = answered?;
                    // The script has seen these files, and the model has not.
                    let known: &mut BTreeMap<PathBuf, Digest> = Arc::make_mut(&mut nested.context.known_files);
                    known.extend(files.into_iter().map(|file| (file.path, file.sha256)));
                    visited.extend(folders);
                    _ = nested.replies.send(reply);
                }
                Some(request) = nested.requests.recv(), if next.is_none() => next = Some(request),
                else => return Ok(visited),
            }
        }
    }

    async fn nested_call(
        &self,
        script: &CallId,
        Request { number, name, arguments }: Request,
        context: Context,
        ended: &CancellationToken,
    ) -> Result<Answered, Halt> {
        let call = Arc::new(Call {
            id: format!("{script}.{number}").into(),
            name,
            arguments,
            ..Call::default()
        });
        let cleared = self.before_call(&call).await?;
        let (policy, call) = (self.policy(), cleared.call.clone());
        let has_sandbox_changed = policy.sandbox.is_off() != context.sandbox.is_none();
        let examiner = self.examiner(policy, context);
        let (context, mut folders) = (examiner.context.clone(), Vec::new());
        let (ruling, mut folders) =
            blocking(move || (examiner.rule(&cleared, &Stage::Waiting, &mut folders), folders))
                .await?;
        let refusal =
            |label: &str, outcome, text: &str| ToolCompleted::new(&call, label, outcome, text);
        let cleared = match ruling {
            _ if has_sandbox_changed => Err((
                "DENIED",
                refusal("", Outcome::Denied, "The sandbox was switched while the script ran."),
            )),
            Ruling::Refuse(result) => Err((
                if result.outcome == Outcome::Invalid { "INVALID" } else { "DENIED" },
                *result,
            )),
            Ruling::Ask(asked) => Err((
                "APPROVAL_REQUIRED",
                refusal(
                    &asked.label,
                    Outcome::Denied,
                    &format!(
                        "It needs approval because {}. Make this call outside the script.",
                        asked.reason
                    ),
                ),
            )),
            Ruling::Run(prepared) => match *prepared {
                Prepared { access, label, action: Action::Run(job), .. } => {
                    Ok((access, label, job))
                }
                Prepared { access, label, action: Action::Hosted(hosted), .. } => {
                    Ok((access, label, self.hosted_job(script, hosted, &context)))
                }
                Prepared { label, .. } => Err((
                    "INVALID",
                    refusal(&label, Outcome::Invalid, "A script cannot call this tool."),
                )),
            },
        };
        let mut ending = None;
        let (code, result, facts, data) = match cleared {
            Err((code, result)) => (code, result, Vec::new(), None),
            Ok((access, label, job)) => {
                let Call { id, name, arguments, .. } = Call::clone(&call);
                let arguments = context.masker.mask(&arguments).into_owned();
                let started = ToolStarted {
                    id,
                    name,
                    arguments,
                    effect: access.effect,
                    label: label.clone(),
                    sandbox: access.confinement,
                };
                self.report([Report::fact(NestedCallStarted(started))]).await?;
                let Ran { result, facts, data, folder, .. } =
                    job::run_telling(job, &call, &label, Arc::new(|_| {}), ended).await;
                folders.extend(folder);
                ending = self.ending_for_hooks(&result);
                ("FAILED", result, facts, data)
            }
        };
        let (text, files) = (text_in(&result.content), result.files.clone());
        let reply: Value = if result.is_error {
            json!({"code": code, "message": text})
        } else {
            json!({"text": text, "data": data})
        };
        self.report(
            [Report::fact(NestedCallCompleted::from(result))]
                .into_iter()
                .chain(facts.into_iter().map(Report::Fact)),
        )
        .await?;
        self.after_call(&call, ending).await?;
        Ok(Answered { reply: (number, reply), files, folders })
    }
}
