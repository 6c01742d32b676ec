//! A run whose model is a recording: cues each reply, and reports how the results compare.

use std::sync::Arc;
use std::time::Duration;

use rutter_core::event::{Delivery, Event, InputQueued, Notice, Purpose, RunCompleted, RunKind};
use rutter_core::message::Block;
use rutter_core::model::FailureKind;
use rutter_core::session::{Command, NextRun, Report};
use rutter_core::text::count;
use rutter_providers::{Delta, Failure, Reply};
use rutter_replay::rerun::{self, Input, Next, Progress, Timeline, Track, code};

use super::{Driver, Halt};
use crate::journal::{decode, replay, session_stream};
use crate::responder::Recording;
use crate::services::new_id;

/// However long a model took, nobody waits longer than this for its recording.
const LONGEST_REPLY: Duration = Duration::from_secs(6);
const MOST_PIECES: usize = 200;

/// What a recording says when it is next asked.
#[derive(Clone, Default)]
pub struct Cue {
    reply: Option<rerun::Reply>,
    pub summary: Option<Arc<str>>,
}

/// The session's own timeline, as far as it has been read.
#[derive(Default)]
pub struct OwnTimeline {
    timeline: Timeline,
    seq: u64,
}

impl Driver {
    /// False if the recording ends the run here.
    pub(super) async fn cue_reply(&mut self) -> Result<bool, Halt> {
        let Some((recording, own)) = self.tracks().await? else { return Ok(true) };
        let progress = Progress::of(&own, &recording.role.track);
        let started = progress.is_unannounced().then(|| announcement(&recording));
        let notices = [started, self.finding(&progress).await, progress.other_prompt()];
        let mut commands = self.notices_and_steering(notices, progress.steering());
        if !commands.is_empty() {
            commands.push(Command::Report(self.run.clone(), Report::Deliver));
            self.session.execute(commands).await?;
        }
        match progress.next() {
            Next::Reply(reply) => {
                self.model.cue = Cue { reply: Some(reply), summary: progress.summary() };
                Ok(true)
            }
            Next::Rest(notice) => {
                let tokens =
                    self.session.current().run.as_ref().map_or(0, |run| run.stats.tokens());
                let completed = RunCompleted { tokens, ..RunCompleted::default() };
                self.report([Report::fact(notice), Report::End(completed.into())]).await?;
                Ok(false)
            }
            Next::Fail(failure) => Err(Halt::Failed(failure)),
        }
    }

    /// For a compaction that the user asked for.
    pub(super) async fn cue_summary(&mut self) -> Result<(), Halt> {
        if let Some((recording, own)) = self.tracks().await? {
            self.model.cue.summary = Progress::of(&own, &recording.role.track).summary();
        }
        Ok(())
    }

    /// Before a run's ending. Recorded steering that it adds overrules a completion.
    pub(super) async fn settle_recording(&mut self, ending: &Event) -> Result<(), Halt> {
        let session = self.session.current();
        if session.run.as_ref().is_none_or(|run| run.queued.kind != RunKind::Prompt) {
            return Ok(());
        }
        let Some((recording, own)) = self.tracks().await? else { return Ok(()) };
        let progress = Progress::of(&own, &recording.role.track);
        let is_complete = matches!(ending, Event::RunCompleted(_));
        let steering = if is_complete { progress.steering() } else { &[] };
        let commands = self.notices_and_steering([self.finding(&progress).await], steering);
        if !commands.is_empty() {
            self.session.execute(commands).await?;
        }
        Ok(())
    }

    /// The recording, if the model is one, and the session as it stands.
    async fn tracks(&mut self) -> Result<Option<(Arc<Recording>, Track)>, Halt> {
        let Some(recording) = self.model.endpoint.recording().cloned() else { return Ok(None) };
        let (session, mut own) = (self.session.current(), std::mem::take(&mut self.own_timeline));
        let read = self.services.journal.with(move |store| {
            let (stream, head) =
                (session_stream(&session.overview.session.id), session.overview.seq);
            replay(store, &stream, own.seq + 1..=head, |recorded| {
                if let Some(entry) = decode(recorded) {
                    own.timeline.apply(entry.seq, entry.event);
                }
            })?;
            own.seq = head;
            Ok((own.timeline.track(), own))
        });
        let (track, own) = read.await?;
        self.own_timeline = own;
        Ok(Some((recording, track.working_in(&self.world.workspace))))
    }

    /// A subagent's difference is the whole rerun's, so the user's session is told too.
    async fn finding(&self, progress: &Progress<'_>) -> Option<Notice> {
        let finding = progress.finding()?;
        let session = self.session.current();
        if finding.code == code::DIFFERS
            && let Some(parentage) = &session.overview.session.parent
            && let Some(top) = self.world.lineage.ancestors.first()
            && let Some(run) = &top.current().run
        {
            let message = format!("in {}, {}", parentage.name, finding.message);
            let report = Report::fact(Notice::new(code::DIFFERS, message));
            // It is refused only if that run has ended meanwhile.
            _ = top.execute(vec![Command::Report(run.id.clone(), report)]).await;
        }
        Some(finding)
    }

    fn notices_and_steering(
        &self,
        notices: impl IntoIterator<Item = Option<Notice>>,
        steering: &[Arc<Input>],
    ) -> Vec<Command> {
        let report = |notice| Command::Report(self.run.clone(), Report::fact(notice));
        let steer = |input: &Arc<Input>| Command::Prompt {
            input: InputQueued {
                request_id: new_id(),
                delivery: Delivery::Steer,
                text: input.text.clone(),
                display: input.display.clone(),
                attachments: Vec::new(),
                output_schema: None,
                source: None,
            },
            next: NextRun::default(),
        };
        notices.into_iter().flatten().map(report).chain(steering.iter().map(steer)).collect()
    }
}

impl Cue {
    /// Someone who watches gets a reply at the pace at which it was recorded.
    pub async fn play(
        &self,
        purpose: Purpose,
        is_watched: bool,
        on_delta: &mut (dyn FnMut(Delta<'_>) + Send),
    ) -> Result<Reply, Failure> {
        match (purpose, &self.reply, &self.summary) {
            (Purpose::Turn, Some(recorded), _) => {
                let duration = Duration::from_millis(recorded.duration_ms).min(LONGEST_REPLY);
                stream(&recorded.blocks, is_watched.then_some(duration), on_delta).await;
                Ok(Reply {
                    blocks: recorded.blocks.clone(),
                    finish: recorded.finish,
                    provider_request_id: Some(recorded.id.clone()),
                    ..Reply::default()
                })
            }
            (Purpose::Compaction, _, Some(summary)) => {
                Ok(Reply { blocks: vec![Block::text(&**summary)], ..Reply::default() })
            }
            _ => Err(Failure::new(
                FailureKind::Rejected,
                "the model is a recording, which cannot answer this; choose a real one with /model",
            )),
        }
    }
}

async fn stream(
    blocks: &[Block],
    duration: Option<Duration>,
    on_delta: &mut (dyn FnMut(Delta<'_>) + Send),
) {
    let words = blocks.iter().flat_map(|block| match block {
        Block::Text { text, .. } => text.split_inclusive(' ').map(Delta::Text).collect(),
        Block::Reasoning { text, .. } => text.split_inclusive(' ').map(Delta::Reasoning).collect(),
        Block::Call(_) => Vec::new(),
    });
    let words: Vec<_> = words.collect();
    let pieces = words.chunks(words.len().div_ceil(MOST_PIECES).max(1));
    let pause = duration.and_then(|duration| duration.checked_div(pieces.len() as u32));
    for piece in pieces {
        for word in piece {
            on_delta(*word);
        }
        if let Some(pause) = pause {
            tokio::time::sleep(pause).await;
        }
    }
}

fn announcement(recording: &Recording) -> Notice {
    let (turns, file) = (count(recording.role.track.replies(), "turn"), recording.file_name());
    let masks = match recording.is_redacted {
        true => ". The file is redacted, so its calls may hold masks in place of text",
        false => "",
    };
    let message =
        format!("the model is a recording ({file}, {turns}); its tools really run{masks}");
    Notice::new(code::STARTED, message)
}
