//! Turns commands into events. Time and ids arrive from outside, so every decision is pure.

use super::{Past, PlanVerdict, ProofCommand, Report, Session, SubagentCommand, TaskCommand};
use crate::event::*;
use crate::id::{AskId, RequestId, RunId};
use crate::protocol::{ApprovalAnswer, SessionPatch};
use crate::refusal::{ErrorCode, Refusal};
use crate::text::one_line;
use crate::time::Timestamp;
use crate::view::Status;

const MAX_GROUP_CHARS: usize = 60;
const MAX_TITLE_CHARS: usize = 200;
pub(super) const PROVISIONAL_TITLE_CHARS: usize = 60;

#[derive(Clone, Debug)]
pub enum Command {
    Create(SessionCreated),
    Update(SessionPatch),
    Delete,
    /// Makes this state, which is a parent's, the start of another session. One whose history
    /// came from a file says so again, since the parent's timeline may not.
    Fork(SessionForked, Option<SessionImported>),
    Rewind(SessionRewound, Box<Past>),
    /// Records changes to files outside any run.
    RecordFiles(FilesChanged),
    Subagent(SubagentCommand),
    /// Admits input. It starts a run if there is none.
    Prompt {
        input: InputQueued,
        next: NextRun,
    },
    Withdraw(RequestId),
    /// Makes sure that there is a run for what is owed or unfinished.
    Continue(NextRun),
    /// Changes the goal, provided that it is as expected.
    Goal(super::GoalChange, Option<crate::protocol::GoalExpectation>),
    /// Queues the goal's next turn, if one is due.
    PursueGoal(NextRun),
    Compact {
        run: RunId,
        focus: Option<String>,
    },
    /// Starts a run for a command that the user typed.
    Shell {
        run: RunId,
        command: String,
    },
    /// Starts a run for a tool that the user chose.
    Call {
        run: RunId,
        call: UsersCall,
    },
    Attach(crate::dataset::Dataset),
    DeleteArtifact(crate::id::ArtifactId),
    Task(TaskCommand),
    /// Takes back the grant with this id.
    RevokeGrant(String),
    Approve {
        id: AskId,
        answer: ApprovalAnswer,
        by: Resolver,
    },
    Answer {
        id: AskId,
        answer: Vec<Vec<String>>,
        by: Resolver,
    },
    DecidePlan(PlanVerdict),
    Proof(ProofCommand),
    /// Settles what was in flight when its actor stopped. Harmless at any other time.
    Recover,
    /// Settles a session whose later events were lost. The text tells the user which.
    Salvage(String),
    /// Ends a run that no actor is driving.
    Abort(Event),
    /// Records the request, reply or failure of a call for a title.
    Title(Event),
    /// The same for a side question.
    Aside(Event),
    /// From the actor that drives this run.
    Report(RunId, Report),
}

/// The run to queue, should the session need one.
#[derive(Clone, Debug, Default)]
pub struct NextRun {
    pub id: RunId,
    /// Owed prompts that are in the same client's world, so that they may share a run.
    pub same_world: Vec<RequestId>,
}

/// Events that are decided and not yet stored, with the state that they lead to.
#[derive(Debug)]
pub struct Draft {
    pub session: Session,
    pub entries: Vec<Entry>,
    pub(super) now: Timestamp,
    actor: Actor,
}

impl Session {
    /// Decides each command on the outcome of those before it. A refusal refuses them all.
    pub fn decide(
        &self,
        commands: impl IntoIterator<Item = Command>,
        now: Timestamp,
    ) -> Result<Draft, Refusal> {
        if let Some(kind) = &self.unreadable {
            let message = format!(
                "this session holds a {kind:?} event that this version cannot read, so it is read-only; upgrade Rutter"
            );
            return Err(Refusal::new(ErrorCode::SessionReadOnly, message));
        }
        let mut draft =
            Draft { session: self.clone(), entries: Vec::new(), now, actor: Actor::Session };
        commands.into_iter().try_for_each(|command| draft.decide(command))?;
        Ok(draft)
    }
}

impl Draft {
    fn decide(&mut self, command: Command) -> Result<(), Refusal> {
        self.actor = match &command {
            Command::Report(..) => Actor::Run,
            Command::Task(command) => command.actor(),
            _ => Actor::Session,
        };
        match command {
            Command::Create(created) if self.session.overview.seq == 0 => self.emit(created),
            Command::Create(_) => return Err(Refusal::invalid("the session exists already")),
            Command::Recover | Command::Task(TaskCommand::Recover) if !self.session.exists() => {}
            _ if !self.session.exists() => {
                return Err(Refusal::no_such_session(self.session.overview.session.id.as_str()));
            }
            Command::Update(patch) => self.update(patch)?,
            Command::Delete => self.delete()?,
            Command::Fork(forked, imported) => self.fork(forked, imported),
            Command::Rewind(rewound, past) => self.rewind(rewound, *past)?,
            Command::RecordFiles(changed) => self.emit(changed),
            Command::Subagent(command) => self.decide_on_subagent(command),
            Command::Prompt { input, next } => self.admit(input, next)?,
            Command::Withdraw(request) => self.withdraw(request)?,
            Command::Continue(next) => self.carry_on(next)?,
            Command::Goal(change, expected) => self.change_goal(change, expected)?,
            Command::PursueGoal(next) => self.pursue_goal(next)?,
            Command::Compact { run, focus } => {
                self.require_idle("compacted")?;
                self.emit_in(
                    Some(run),
                    RunQueued { kind: RunKind::Compaction, focus, ..RunQueued::default() },
                );
            }
            Command::Shell { run, command } => self.queue_user_command(run, command)?,
            Command::Call { run, call } => {
                self.require_idle("asked to do this")?;
                self.emit_in(
                    Some(run),
                    RunQueued { kind: RunKind::Call, call: Some(call), ..RunQueued::default() },
                );
            }
            Command::Attach(dataset) => self.attach(dataset),
            Command::DeleteArtifact(id) => self.delete_artifact(id)?,
            Command::Task(command) => self.decide_task(command)?,
            Command::RevokeGrant(id) => self.revoke_grant(&id)?,
            Command::Approve { id, answer, by } => self.resolve_approval(&id, answer, by)?,
            Command::Answer { id, answer, by } => self.answer_questions(&id, answer, by)?,
            Command::DecidePlan(verdict) => self.decide_plan(verdict)?,
            Command::Proof(command) => self.decide_proof(command)?,
            Command::Recover => self.recover(),
            Command::Salvage(loss) => self.salvage(loss),
            Command::Abort(ending) => self.end_run(ending),
            Command::Title(event) => self.record_title_call(event),
            Command::Aside(event) => self.record_aside(event),
            Command::Report(run, report) => self.take_report(&run, report)?,
        }
        Ok(())
    }

    /// Appends an event about the session as a whole.
    pub(super) fn emit(&mut self, event: impl Into<Event>) {
        self.emit_in(None, event);
    }

    /// Appends an event about the open run.
    pub(super) fn emit_for_run(&mut self, event: impl Into<Event>) {
        self.emit_in(self.session.run.as_ref().map(|run| run.id.clone()), event);
    }

    pub(super) fn emit_in(&mut self, run: Option<RunId>, event: impl Into<Event>) {
        if let Some(imported) = self.session.arrival.take() {
            self.emit(imported);
        }
        let seq = self.session.overview.seq + 1;
        let entry = Entry { seq, at: self.now, actor: self.actor, run, event: event.into() };
        let statuses = self.session.criterion_statuses();
        self.session.apply(&entry);
        // Clients start afresh at a required event, and others expect it to be the last.
        let mut updates = self.session.criterion_statuses();
        updates.retain(|update| !statuses.contains(update) && !entry.event.is_required());
        let run = entry.run.clone();
        self.entries.push(entry);
        updates.into_iter().for_each(|update| self.emit_in(run.clone(), update));
    }

    fn update(&mut self, patch: SessionPatch) -> Result<(), Refusal> {
        let SessionPatch { title, model, effort, agent, preset, sandbox, pinned, archived, group } =
            patch;
        if let Some(title) = title {
            let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
            if !(1..=MAX_TITLE_CHARS).contains(&title.chars().count()) {
                return Err(Refusal::invalid(format!(
                    "a title needs 1 to {MAX_TITLE_CHARS} characters"
                )));
            }
            self.emit(SessionTitled { title, source: TitleSource::User });
        }
        if let Some(model) = model {
            if model.trim().is_empty() {
                return Err(Refusal::invalid("the model is blank; give `id` or `provider/id`"));
            }
            let previous = self.session.overview.session.model.clone();
            self.emit(ModelChanged { model: model.trim().to_owned(), previous, fallback: None });
        }
        let group = group.map(|group| group.split_whitespace().collect::<Vec<_>>().join(" "));
        if group.as_ref().is_some_and(|group| group.chars().count() > MAX_GROUP_CHARS) {
            let message =
                format!("a group's name may have {MAX_GROUP_CHARS} characters; shorten it");
            return Err(Refusal::invalid(message));
        }
        let update = SessionUpdated { preset, sandbox, effort, agent, pinned, archived, group };
        if update != SessionUpdated::default() {
            self.emit(update);
        }
        Ok(())
    }

    fn delete(&mut self) -> Result<(), Refusal> {
        if self.is_interrupted() {
            self.end_run(RunCancelled { error: "the session was deleted".to_owned() }.into());
        }
        self.require_idle("deleted")?;
        self.require_no_subagent("deleted", SubagentStatus::is_working)?;
        self.cancel_tasks();
        self.stop_goal(GoalReason::UserInterrupt, None);
        self.emit(SessionDeleted {});
        Ok(())
    }

    pub(super) fn require_idle(&self, verb: &str) -> Result<(), Refusal> {
        if self.session.run.is_none() {
            return Ok(());
        }
        let id = &self.session.overview.session.id;
        let message = format!(
            "a session cannot be {verb} during a run; let it end, or stop it with Esc or `rutter sessions cancel {id}`"
        );
        Err(Refusal::new(ErrorCode::SessionBusy, message))
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.session.overview.run.as_ref().is_some_and(|run| run.status == Status::Interrupted)
    }

    fn record_title_call(&mut self, event: Event) {
        let title = match &event {
            Event::SideCallCompleted(call) => one_line(
                call.text.trim().trim_matches(['"', '#', '*', '`', '.']),
                PROVISIONAL_TITLE_CHARS,
            ),
            _ => String::new(),
        };
        self.emit(event);
        if !title.is_empty()
            && self.session.overview.session.title_source != Some(TitleSource::User)
        {
            self.emit(SessionTitled { title, source: TitleSource::Model });
        }
    }

    fn record_aside(&mut self, event: Event) {
        // Recovery may have abandoned the request first.
        let is_settled = matches!(&event, Event::RequestFailed(failed) if !self.session.attempts_in_flight.contains_key(&failed.attempt_id));
        if !is_settled {
            self.emit(event);
        }
    }

    fn revoke_grant(&mut self, id: &str) -> Result<(), Refusal> {
        let grant = self.session.grants.iter().find(|grant| grant.id() == id).cloned();
        let gone =
            || Refusal::new(ErrorCode::NotFound, "the session has no such grant; list them again");
        self.emit(GrantRevoked { grant: grant.ok_or_else(gone)? });
        Ok(())
    }
}
