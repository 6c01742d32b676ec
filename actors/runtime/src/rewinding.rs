//! Works out a rewind from the log and the workspace, and writes its files. All of it blocks.

use std::path::Path;

use rutter_core::event::{
    ConflictReason, Entry, Event, FileChange, FileState, FilesChanged, SessionRewound,
};
use rutter_core::id::Digest;
use rutter_core::protocol::{Rewind, RewindPlan, RewindStep};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::Command;
use rutter_core::view::Overview;
use rutter_eventstore::{Error, Store};
use rutter_replay::rewind::{self, Files, Stretch};
use rutter_replay::{cut, patch};
use rutter_snapshots::restore::{self, Whole};

use crate::journal::{fold_through, session_stream};
use crate::timeline::Timeline;

/// Where a request asks for the timeline to be cut.
pub struct Cut {
    /// The last event to keep.
    pub seq: u64,
    /// The prompt or rewind that it was asked to go without.
    without: Option<Entry>,
}

/// A workspace's files, and the contents that the store keeps of them.
pub struct Disk<'a> {
    pub store: &'a Store,
    pub workspace: &'a Path,
    pub umask: u32,
}

impl Cut {
    pub fn at(timeline: &Timeline<'_>, seq: u64, last_seq: u64) -> Result<Self, Refusal> {
        if !(1..=last_seq).contains(&seq) {
            return Err(Refusal::invalid(format!(
                "the session has no event {seq}; give one from 1 to {last_seq}"
            )));
        }
        Ok(Self { seq: cut::at(seq, timeline.before(seq + 1), timeline.after(seq)), without: None })
    }

    pub fn before(timeline: &Timeline<'_>, seq: u64) -> Result<Self, Refusal> {
        let without = timeline.entry(seq);
        let cut = without.as_ref().and_then(|entry| cut::before(entry, timeline.before(seq)));
        let neither = || {
            Refusal::invalid(format!(
                "event {seq} is neither a prompt nor a rewind; `rutter rewind ID` lists those"
            ))
        };
        Ok(Self { seq: cut.ok_or_else(neither)?, without })
    }

    fn of(request: &Rewind, timeline: &Timeline<'_>, last_seq: u64) -> Result<Self, Refusal> {
        let mut points = rewind::points(timeline.conversation_before(u64::MAX));
        let (point, nothing) = match (request.to, request.before, request.step) {
            (Some(seq), None, None) => return Self::at(timeline, seq, last_seq),
            (None, Some(seq), None) => return Self::before(timeline, seq),
            (None, None, Some(RewindStep::Undo)) => {
                (points.find(|point| !point.is_rewind), "there is no prompt to take back")
            }
            (None, None, Some(RewindStep::Redo)) => (
                points.next().filter(|point| point.is_rewind),
                "there is no rewind since the last prompt; pick an earlier one from the list of rewinds",
            ),
            _ => return Err(Refusal::invalid("a rewind takes one of `to`, `before` and `step`")),
        };
        Self::before(timeline, point.ok_or_else(|| Refusal::new(ErrorCode::NotFound, nothing))?.seq)
    }
}

/// What the rewind would do, and the command that records it.
pub fn plan(
    disk: &Disk<'_>,
    now: &Overview,
    request: &Rewind,
) -> Result<Result<(RewindPlan, Command), Refusal>, Error> {
    let id = &now.session.id;
    let planned = Timeline::read(disk.store, &session_stream(id), |timeline| {
        let is_work =
            |entry: Entry| matches!(entry.event, Event::RunQueued(_) | Event::SessionRewound(_));
        if request.if_seq.is_some_and(|seq| timeline.after(seq).any(is_work)) {
            let message = "the session has moved on since that preview; look at a new one";
            return Err(Refusal::new(ErrorCode::SessionDiverged, message));
        }
        let cut = Cut::of(request, timeline, now.seq)?;
        if cut.seq == now.seq {
            return Err(Refusal::invalid(format!(
                "event {} is the session's last; give an earlier one",
                cut.seq
            )));
        }
        Ok(preview(disk, timeline, cut, request))
    })?;
    let (plan, text) = match planned {
        Ok(planned) => planned,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let past = plan
        .scope
        .has_conversation()
        .then(|| fold_through(disk.store, id, plan.to_seq, |_, _| {}))
        .transpose()?;
    let then = past.as_ref().map_or(now, |past| &past.overview);
    let rewound = SessionRewound {
        to_seq: plan.to_seq,
        scope: plan.scope,
        undoes: plan.undoes,
        files: plan.files.clone(),
        conflicts: plan.conflicts.clone(),
        todos: then.todos.clone(),
        plan: then.plan.clone(),
        compacted_through: then.compacted_through,
        text,
    };
    let past = past.map(|past| past.past()).unwrap_or_default();
    Ok(Ok((RewindPlan { seq: now.seq, ..plan }, Command::Rewind(rewound, Box::new(past)))))
}

/// With what the model is to be told.
fn preview(
    disk: &Disk<'_>,
    timeline: &Timeline<'_>,
    cut: Cut,
    &Rewind { scope, include_unattributed, .. }: &Rewind,
) -> (RewindPlan, Option<String>) {
    let mut plan =
        RewindPlan { to_seq: cut.seq, scope: scope.unwrap_or_default(), ..RewindPlan::default() };
    match cut.without.map(|entry| (entry.seq, entry.event)) {
        Some((seq, Event::SessionRewound(rewound))) => {
            (plan.undoes, plan.scope) = (Some(seq), scope.unwrap_or(rewound.scope))
        }
        Some((_, Event::InputDelivered(input))) if plan.scope.has_conversation() => {
            plan.prompt = input.source.is_none().then(|| input.display.unwrap_or(input.text))
        }
        _ => {}
    }
    if plan.scope.has_conversation() {
        (plan.dropped_messages, plan.restored_messages) = rewind::unshared_messages(
            timeline.conversation_before(u64::MAX),
            timeline.conversation_before(cut.seq + 1),
        );
    }
    let mut stretch = Stretch::after(cut.seq, timeline.after(0));
    if include_unattributed {
        stretch.attribute_all();
    }
    let (mut files, conflicts) = stretch.reverse(disk);
    let text = rewind::remark(plan.scope, &files, &conflicts);
    if plan.scope.has_files() {
        files.iter_mut().for_each(|change| disk.count_lines(change));
        (plan.files, plan.conflicts, plan.uncovered) = (files, conflicts, stretch.uncovered());
    }
    (plan, text)
}

impl Disk<'_> {
    /// Makes the changes of the rewind at `seq`. For any that fail, it gives the event that corrects the log.
    pub fn restore(&self, seq: u64, changes: &[FileChange]) -> Option<FilesChanged> {
        let mut correction = FilesChanged { as_of_seq: seq, ..FilesChanged::default() };
        for change in changes {
            let FileChange { path, before, after, added, removed, .. } = change.clone();
            let written = match self.state(&path, before.as_ref().map_or(0, |state| state.bytes)) {
                Ok(now) if FileState::same(now.as_ref(), before.as_ref()) => {
                    self.write(&path, after.as_ref())
                }
                _ => Err("it changed meanwhile".to_owned()),
            };
            if let Err(cause) = written {
                correction.uncovered.push(format!("{path} was not restored: {cause}"));
                correction.files.push(FileChange {
                    path,
                    before: after,
                    after: before,
                    added: removed,
                    removed: added,
                    ..FileChange::default()
                });
            }
        }
        (!correction.files.is_empty()).then_some(correction)
    }

    pub fn write(&self, path: &str, state: Option<&FileState>) -> Result<(), String> {
        let whole = |state: &FileState| {
            let content = self.content(state).ok_or(ConflictReason::NotKept.describe())?;
            Ok::<_, String>(Whole { state: state.clone(), content })
        };
        let file = state.map(whole).transpose()?;
        restore::write(self.workspace, path, file.as_ref(), self.umask)
            .map_err(|error| error.to_string())
    }

    fn content(&self, state: &FileState) -> Option<Vec<u8>> {
        self.store.blob(state.sha256.as_ref()?.as_str()).ok()
    }

    fn count_lines(&self, change: &mut FileChange) {
        let [before, after] = [&change.before, &change.after]
            .map(|state| state.as_ref().and_then(|state| self.content(state)).unwrap_or_default());
        (change.added, change.removed) = patch::changed_lines(&before, &after);
    }
}

impl Files for Disk<'_> {
    fn state(&self, path: &str, max_bytes: u64) -> Result<Option<FileState>, ConflictReason> {
        let read = restore::read(self.workspace, path, max_bytes)
            .map_err(|_| ConflictReason::OutOfReach)?;
        Ok(read.map(|file| file.state))
    }

    fn is_kept(&self, content: &Digest) -> bool {
        self.store.blob(content.as_str()).is_ok()
    }
}
