//! Follows the open session: a snapshot, then the changes that the host works out.

use std::time::Duration;

use rutter_client::{Frames, Start};
use rutter_core::event::{Event, EventLine};
use rutter_core::protocol::{ContextUsage, Frame, Snapshot};
use rutter_core::view::{Change, Level, NoticeView, Overview, TranscriptItem, TranscriptMessage};
use rutter_tui_view::{Note, Transcript};

use super::{Activity, App};
use crate::{Opening, draw};

/// A terminal that does not report focus is taken to be unwatched after this long without a key.
const ATTENTION_SPAN: Duration = Duration::from_secs(10);

pub struct OpenSession {
    pub id: String,
    pub overview: Overview,
    pub context: Option<ContextUsage>,
    /// Absent while the stream is being opened.
    pub(super) frames: Option<Frames>,
    start: Start,
}

impl App {
    /// Follows a session that this screen has just made, keeping what the screen shows.
    pub(super) fn adopt_session(&mut self, id: String) {
        (self.carried_model, self.chosen_agent) = (None, None);
        self.session = Some(OpenSession {
            id,
            overview: Overview::default(),
            context: None,
            frames: None,
            start: Start::Snapshot,
        });
        self.follow_session();
    }

    pub fn switch_session(&mut self, id: Option<String>) {
        if self.is_working() {
            self.flash("The other session's run goes on. /resume returns to it.");
        } else if self.running_tasks() > 0 {
            self.flash("The other session's tasks go on. /resume returns to it.");
        }
        self.tasks_elsewhere = self.own_tasks();
        self.tasks_elsewhere.retain(|(session, _)| Some(session) != id.as_ref());
        (self.session, self.transcript, self.activity) =
            (None, Transcript::default(), Activity::default());
        (self.player, self.browser) = (None, None);
        self.forget_ask();
        match id {
            Some(id) => self.adopt_session(id),
            None => {
                self.options.opening = Opening::New;
                self.show_start_screen();
                self.refresh_outlook();
            }
        }
    }

    pub(super) fn show_start_screen(&mut self) {
        if let Some(primer) = &self.options.primer {
            self.transcript.note(Note::Markdown(primer.note.clone()));
            if self.editor.is_empty() {
                self.editor.set_text(&primer.prompt);
            }
        }
        if self.has_start_screen() {
            self.transcript.note(Note::Custom(Box::new(draw::start_screen)));
        }
        self.show_extensions();
    }

    pub(super) fn show_extensions(&mut self) {
        let outlook = self.outlook.as_ref().filter(|_| self.has_start_screen());
        if let Some(note) = outlook.and_then(draw::extensions) {
            self.transcript.note(note);
        }
    }

    fn has_start_screen(&self) -> bool {
        self.options.banner && matches!(self.options.opening, Opening::New)
    }

    pub(super) fn follow_session(&mut self) {
        let Some(session) = &mut self.session else { return };
        session.frames = None;
        let (id, followed, start) = (session.id.clone(), session.id.clone(), session.start.clone());
        self.call(
            async move |host| host.follow(&id, start).await,
            move |app, frames| {
                if let Some(session) = app.session.as_mut().filter(|session| session.id == followed)
                {
                    session.frames = Some(frames);
                }
            },
        );
        self.refresh_outlook();
    }

    pub(super) fn take_frame(&mut self, frame: Frame) {
        match frame {
            Frame::Snapshot(snapshot) => self.take_snapshot(*snapshot),
            Frame::Event { event, changes, .. } => {
                let is_about_task = changes.iter().any(|change| match change {
                    Change::Message(TranscriptItem {
                        message: TranscriptMessage::Tool { result, .. },
                        ..
                    }) => result.name == "bg_run",
                    other => matches!(other, Change::TasksChanged { .. }),
                });
                changes.into_iter().for_each(|change| self.take_change(change));
                if is_about_task {
                    self.show_task_states();
                }
                self.take_event(&event);
            }
            Frame::TaskOutput(progress) => self.take_task_output(progress),
            Frame::Delta(delta) => {
                self.activity.take_delta(&delta);
                self.transcript.delta(&delta);
            }
            _ => {}
        }
    }

    /// Older messages once the view nears the top, and the bytes of images that it shows.
    pub(super) fn fetch_what_came_into_view(&mut self) {
        let Some(id) = self.session_id().filter(|_| self.host().is_some()) else { return };
        for hash in self.transcript.wanted_images() {
            let wanted = hash.clone();
            self.try_call(
                async move |host| host.blob(wanted.as_str()).await,
                |app, bytes| {
                    app.transcript.set_image(hash, &bytes.unwrap_or_default());
                },
            );
        }
        if let Some(before) = self.transcript.wants_older().filter(|_| !self.is_fetching_older) {
            self.is_fetching_older = true;
            let asked_for = Some(id.clone());
            self.call(
                async move |host| host.messages(&id, Some(before)).await,
                move |app, older| {
                    app.is_fetching_older = false;
                    if app.session_id() == asked_for {
                        app.transcript.prepend(older);
                        app.show_task_states();
                    }
                },
            );
        }
    }

    fn take_snapshot(&mut self, Snapshot { cursor, overview, messages, .. }: Snapshot) {
        let Some(session) = &mut self.session else { return };
        // A session that has only just been made adds to the screen, and any other replaces it.
        if session.overview.seq == 0 && !messages.has_more {
            messages.items.into_iter().for_each(|item| self.transcript.push(item));
        } else {
            self.transcript.reset(messages);
        }
        self.transcript.set_run(overview.run.as_ref());
        (session.overview, session.start) = (overview, Start::Resume(cursor));
        (self.activity, self.is_fetching_older) = (Activity::default(), false);
        self.show_task_states();
        self.refresh_context();
    }

    fn take_change(&mut self, change: Change) {
        match &change {
            Change::Message(item) => return self.transcript.push(item.clone()),
            Change::RunChanged { run } => self.transcript.set_run(run.as_ref()),
            Change::Compacted { through } => self.transcript.mark_compacted(*through),
            Change::Approval { approval } => {
                self.call_user(format!("Approve {}?", approval.request.label))
            }
            Change::Interaction { .. } => self.call_user("The model has a question".to_owned()),
            Change::PlanChanged { review: Some(_), .. } => {
                self.call_user("A plan is ready".to_owned())
            }
            Change::PlanChanged { plan, .. } => self.end_ask(&super::review::ask_id(plan)),
            Change::ApprovalWithdrawn { approval_id: id, .. }
            | Change::InteractionWithdrawn { interaction_id: id } => self.end_ask(id),
            _ => {}
        }
        if let Some(session) = &mut self.session {
            session.overview.apply_change(change);
        }
    }

    fn take_event(&mut self, line: &EventLine) {
        if let Some(session) = &mut self.session {
            (session.overview.seq, session.start) =
                (line.seq, Start::Resume(line.event_id.clone()));
        }
        let Some(event) = line.event() else { return };
        self.activity.take_event(&event);
        match &event {
            Event::TurnCompleted(_) | Event::CompactionCompleted(_) => self.refresh_context(),
            Event::ModelChanged(_) | Event::SessionUpdated(_) => self.refresh_outlook(),
            Event::SessionDeleted(_) => {
                self.switch_session(None);
                self.notice(Level::Warning, "That session was deleted.");
            }
            ending if ending.ends_run() => {
                self.refresh_outlook();
                if !matches!(ending, Event::RunCancelled(_)) {
                    self.call_user(
                        NoticeView::of(ending)
                            .map_or_else(|| "The run is done".to_owned(), |notice| notice.text),
                    );
                }
            }
            _ => {}
        }
    }

    fn refresh_context(&mut self) {
        let Some(id) = self.session_id() else { return };
        let asked_for = id.clone();
        self.try_call(
            async move |host| host.context(&id).await,
            move |app, usage| {
                if let Some(session) =
                    app.session.as_mut().filter(|session| session.id == asked_for)
                {
                    session.context = usage.ok().or(session.context.take());
                }
            },
        );
    }

    /// Rings or notifies, unless the user is plainly watching.
    fn call_user(&mut self, text: String) {
        if !self.terminal.has_focus.unwrap_or(self.last_key.elapsed() < ATTENTION_SPAN) {
            self.terminal.notification = Some(text);
        }
    }
}
