//! Follows the session's event stream, and passes on what it changes.

use agent_client_protocol::v1::schema::{
    Cost, SessionInfoUpdate, SessionUpdate, StopReason, UsageUpdate,
};
use rutter_client::Start;
use rutter_core::event::{Event, EventLine, Purpose, RunResumed, ToolStarted};
use rutter_core::protocol::{Delta, Frame, Messages, Snapshot};
use rutter_core::view::{Change, Level, NoticeView, Overview, TranscriptMessage};

use super::Session;
use super::asks::Asks;
use crate::editor::remark;
use crate::error::{Result, for_editor};

impl Session {
    /// Starts from a snapshot, and first shows the history after the event `shown_through`.
    pub(super) async fn follow(&mut self, shown_through: Option<u64>) -> Result<()> {
        let mut frames = self.host.follow(&self.id().0, Start::Snapshot).await?;
        let Snapshot { overview, messages, .. } = loop {
            if let Frame::Snapshot(snapshot) = frames.next().await? {
                break *snapshot;
            }
        };
        if let Some(cwd) = overview.last_run.as_ref().and_then(|run| run.cwd.clone()) {
            self.screen.calls.cwd = cwd;
        }
        if let Some(seq) = shown_through {
            self.replay(messages, seq).await?;
        }
        self.replace_overview(overview);
        self.frames = Some(frames);
        Ok(())
    }

    pub(super) async fn reattach_if_lost(&mut self) -> Result<()> {
        if self.frames.is_none() {
            self.host = self.hosts.attach(self.identity.clone()).await?;
            self.follow(Some(self.overview.seq)).await?;
        }
        Ok(())
    }

    /// It is not started again here, since the user may have stopped it on purpose.
    pub(super) fn lose_host(&mut self, error: rutter_client::Error) {
        (self.frames, self.asks) = (None, Asks::default());
        let error = for_editor(error);
        self.turns.drain(..).for_each(|turn| turn.end(Err(error.clone())));
    }

    pub(super) async fn apply(&mut self, frame: Frame) {
        match frame {
            Frame::Event { event, changes, .. } => self.apply_event(&event, changes).await,
            Frame::Delta(delta) => self.apply_delta(&delta),
            // After a rewind. An editor cannot take messages back, so it has only had the notice.
            Frame::Snapshot(snapshot) => self.replace_overview(snapshot.overview),
            _ => {}
        }
    }

    async fn replay(&mut self, latest: Messages, after_seq: u64) -> Result<()> {
        let mut pages = vec![latest];
        while let Some(Messages { items, has_more: true }) = pages.last()
            && let Some(oldest) = items.first().map(|item| item.seq).filter(|seq| *seq > after_seq)
        {
            pages.push(self.host.messages(&self.id().0, Some(oldest)).await?);
        }
        let items = pages.into_iter().rev().flat_map(|page| page.items);
        for item in items.filter(|item| item.seq > after_seq) {
            match item.message {
                // Why a run has no answer is part of its history. Other notices have passed.
                TranscriptMessage::Notice(NoticeView { level: Level::Error, text, .. }) => {
                    self.editor.say(&remark(&text))
                }
                TranscriptMessage::Notice(_) => {}
                message => self.screen.message(&self.host, message).await,
            }
        }
        Ok(())
    }

    fn replace_overview(&mut self, overview: Overview) {
        if overview.todos != self.overview.todos {
            self.screen.todos(&overview.todos);
        }
        self.overview = overview;
    }

    async fn apply_event(&mut self, line: &EventLine, changes: Vec<Change>) {
        let event = line.event();
        let is_known_to_editor = event.as_ref().is_some_and(|event| self.editor_knows(line, event));
        self.overview.seq = line.seq;
        for change in changes {
            match change {
                Change::Message(_) if is_known_to_editor => {}
                Change::Message(item) => self.screen.message(&self.host, item.message).await,
                change => self.overview.apply_change(change),
            }
        }
        // An ask is withdrawn before anything says that its call has moved on.
        self.sync_asks();
        let Some(event) = event else { return };
        self.show_progress(&event).await;
        self.advance_turns(line, &event).await;
    }

    /// Whether the editor has drawn this itself, or is about to get it as a prompt's response.
    fn editor_knows(&mut self, line: &EventLine, event: &Event) -> bool {
        match event {
            Event::InputDelivered(input) => self.own_inputs.remove(&input.request_id),
            Event::InputWithdrawn(input) => self.own_inputs.remove(&input.request_id),
            Event::RunFailed(_) | Event::RunCancelled(_) => {
                self.turns.iter().any(|turn| turn.is_in(line.run_id.as_ref()))
            }
            Event::ModelChanged(change) => change.fallback.is_none(),
            _ => false,
        }
    }

    /// What is no part of the transcript.
    async fn show_progress(&mut self, event: &Event) {
        match event {
            Event::RunStarted(run) | Event::RunResumed(RunResumed(run)) => {
                self.screen.calls.cwd.clone_from(&run.cwd)
            }
            Event::RequestStarted(request) if request.purpose == Purpose::Turn => {
                self.context_window = request.context_window
            }
            Event::TurnCompleted(turn) => self.show_usage(turn.metering.usage.total()),
            Event::CompactionCompleted(compaction) => self.show_usage(compaction.after),
            Event::ToolStarted(ToolStarted { id, name, label, arguments, .. }) => {
                self.screen.calls.start(id, name, label, arguments)
            }
            Event::SubagentUpdated(update) => {
                if let Some(subagent) = self.overview.subagent(&update.subagent_id)
                    && subagent.is_child_of(&self.overview.session.id)
                {
                    let activity = subagent.activity.as_deref().unwrap_or(subagent.status.name());
                    self.screen.calls.report(&subagent.parentage.call_id, activity);
                }
            }
            Event::TodosUpdated(update) => self.screen.todos(&update.todos),
            Event::SessionTitled(titled) => {
                let info = SessionInfoUpdate::new().title(titled.title.clone());
                self.editor.update(SessionUpdate::SessionInfoUpdate(info));
            }
            Event::SessionUpdated(_) | Event::ModelChanged(_) => {
                // It fails if the host or the session has gone, which the stream says next.
                _ = self.refresh_choices().await;
            }
            Event::SessionDeleted(_) => {
                self.turns.drain(..).for_each(|turn| turn.end(Ok(StopReason::Cancelled)))
            }
            event if event.ends_run() => {
                self.screen.end_run();
                // Servers have connected by now, and the run may have written a skill.
                self.refresh_commands().await;
            }
            _ => {}
        }
    }

    fn show_usage(&self, used: u64) {
        let Some(window) = self.context_window else { return };
        let cost = self.overview.stats.cost_usd.map(|dollars| Cost::new(dollars, "USD"));
        self.editor.update(SessionUpdate::UsageUpdate(UsageUpdate::new(used, window).cost(cost)));
    }

    fn apply_delta(&mut self, delta: &Delta) {
        for progress in &delta.progress {
            self.screen.calls.add_output(&progress.tool_id, delta.offset, &progress.chunk);
        }
        // The last of an attempt's text may come after the event that holds all of it.
        if self.overview.run.as_ref().is_some_and(|run| run.attempt_id == delta.attempt_id) {
            self.screen.text(delta);
        }
    }
}
