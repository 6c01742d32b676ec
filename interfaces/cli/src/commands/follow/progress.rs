//! Tells which events are this command's, and when it has nothing left to wait for.

use std::collections::{BTreeSet, VecDeque};

use rutter_client::{Connection, Frames};
use rutter_core::event::{Delivery, Event, EventLine};
use rutter_core::id::{RequestId, RunId, SessionId, TaskId};
use rutter_core::protocol::{Frame, Prompt};
use rutter_core::view::Stats;
use rutter_replay::rerun::code;

use super::Job;
use super::goal::OwnGoal;
use crate::exit::Exit;
use crate::print::Printer;

/// What this command still waits for.
pub struct Progress {
    pub run: Option<RunId>,
    pub inputs: BTreeSet<RequestId>,
    pub steering: Option<RequestId>,
    pub goal: OwnGoal,
    /// Whether `run` is in this client's world, so that it ends when the client does.
    pub owns_run: bool,
    /// Whether the last line was a run's ending.
    pub printed_ending: bool,
    /// The background tasks that its own runs have started.
    pub tasks: BTreeSet<TaskId>,
    pub exit: Exit,
    pub stats: Stats,
    /// The prompts of a whole rerun that are yet to be sent.
    pub later: VecDeque<Prompt>,
    /// Whether a rerun's results matched its recording, once that is known.
    pub matched: Option<bool>,
}

impl Progress {
    pub fn new(Job { receipt, request, resumes_goal, .. }: &Job) -> Self {
        Self {
            run: receipt.run_id.clone(),
            inputs: receipt.inputs.iter().chain(request).cloned().collect(),
            steering: None,
            goal: if *resumes_goal { OwnGoal::Resuming } else { OwnGoal::NotSet(request.clone()) },
            owns_run: false,
            printed_ending: false,
            tasks: BTreeSet::new(),
            exit: Exit::Done,
            stats: Stats::default(),
            later: VecDeque::new(),
            matched: None,
        }
    }

    /// Another client's run may come first, and its answer is not this command's.
    fn is_ours(&self, run: Option<&RunId>) -> bool {
        run.is_none() || run == self.run.as_ref()
    }

    pub fn is_done(&self) -> bool {
        self.run.is_none()
            && self.inputs.is_empty()
            && !matches!(self.goal, OwnGoal::Resuming | OwnGoal::Active)
    }

    pub async fn print_all(
        &mut self,
        host: &Connection,
        session: &SessionId,
        frames: &mut Frames,
        printer: &mut Printer,
    ) -> anyhow::Result<()> {
        loop {
            self.print_until_done(frames, printer).await?;
            let goes_on = matches!(self.exit, Exit::Done | Exit::Failed);
            let Some(prompt) = self.later.pop_front().filter(|_| goes_on) else { return Ok(()) };
            self.inputs.insert(prompt.request_id.clone());
            host.prompt(session.as_str(), &prompt).await?;
        }
    }

    pub async fn print_until_done(
        &mut self,
        frames: &mut Frames,
        printer: &mut Printer,
    ) -> anyhow::Result<()> {
        while !self.is_done() {
            match frames.next().await? {
                Frame::Event { event: line, .. } => {
                    let event = line.event();
                    let was_ours = self.is_ours(line.run_id.as_ref());
                    event.iter().for_each(|event| self.apply(&line, event));
                    self.printed_ending = event.as_ref().is_some_and(Event::ends_run);
                    let is_ours = was_ours || self.is_ours(line.run_id.as_ref());
                    if let Some(event) = event.as_ref().filter(|_| is_ours) {
                        self.stats.apply(event);
                    }
                    if is_ours || printer.shows_everything() {
                        printer.event(&line, event.as_ref())?;
                    }
                }
                Frame::Delta(delta)
                    if self.is_ours(Some(&delta.run_id)) || printer.shows_everything() =>
                {
                    printer.delta(&delta)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn apply(&mut self, line: &EventLine, event: &Event) {
        let is_awaited_run = line.run_id.is_some() && line.run_id == self.run;
        self.goal.apply(event);
        match event {
            Event::RunQueued(queued)
                if is_awaited_run
                    || self.goal == OwnGoal::Active
                    || queued.request_id.as_ref().is_some_and(|id| self.inputs.contains(id)) =>
            {
                self.run.clone_from(&line.run_id);
                self.owns_run = true;
            }
            Event::TaskQueued(task) if is_awaited_run && self.owns_run => {
                self.tasks.insert(task.task_id.clone());
            }
            Event::RunResumed(_) if is_awaited_run => self.owns_run = true,
            Event::InputDelivered(input) if self.inputs.remove(&input.request_id) => {
                self.run.clone_from(&line.run_id)
            }
            Event::InputWithdrawn(input) if self.inputs.remove(&input.request_id) => {
                self.exit = Exit::Cancelled
            }
            Event::InputQueued(input)
                if input.delivery == Delivery::Steer && self.inputs.contains(&input.request_id) =>
            {
                self.steering = Some(input.request_id.clone());
            }
            // The run that this command meant to steer is gone, and no other will take its place.
            Event::RunCancelled(_)
                if !is_awaited_run
                    && self.steering.as_ref().is_some_and(|id| self.inputs.remove(id)) =>
            {
                self.exit = Exit::Cancelled;
            }
            Event::Notice(notice) if is_awaited_run && notice.code == code::DIFFERS => {
                self.matched = Some(false)
            }
            Event::Notice(notice) if is_awaited_run && notice.code == code::MATCHED => {
                self.matched = Some(true)
            }
            ending if ending.ends_run() && is_awaited_run => {
                if matches!(ending, Event::RunFailed(failure) if failure.code == code::STOPPED) {
                    self.later.clear();
                }
                (self.run, self.owns_run) = (None, false);
                self.exit = match ending {
                    Event::RunCompleted(_) if self.matched != Some(false) => Exit::Done,
                    Event::RunCancelled(_) => Exit::Cancelled,
                    Event::RunTurnsExceeded(_) | Event::RunLimitReached(_) => Exit::Limit,
                    _ => Exit::Failed,
                };
            }
            _ => {}
        }
        if let OwnGoal::Stopped(exit) = self.goal {
            self.exit = exit;
        }
    }
}
