//! Where a session stands in a recording, and what follows from that.

use std::sync::Arc;

use rutter_core::event::{Notice, RunFailed};
use rutter_core::message::Block;
use rutter_core::model::Finish;
use rutter_core::text::one_line;

use super::code;
use super::paths::Paths;
use super::results::CallResult;
use super::track::{Input, Interlude, Reply, Track, Turn};

const PROMPT_CHARS: usize = 120;
const NO_MORE_REPLIES: &str = "the recording has no more replies; \
    go on with a real model (/model, or --model), or go back with /undo";
const RUN_ENDED: &str = "the recorded run ended here, with no answer; the next prompt goes on";
const STOPPED: &str = "the recording stops here, since what it says next would not be true; \
    send any prompt to try that call again, or go back with /undo";

pub struct Progress<'a> {
    recorded: &'a Track,
    own: &'a Track,
    /// How many of the recorded turns the session has had.
    played: usize,
    /// The calls of the latest of them.
    calls: Vec<Pair<'a>>,
    /// How many results of the rerun had a recorded one to be held against.
    compared: usize,
    /// Whether any turn came from the recording, rather than from the run that was recorded.
    has_begun: bool,
    /// Whether the latest run began with the recorded prompt.
    is_faithful: bool,
    spills: Vec<(&'a str, &'a str)>,
}

/// What the model does when it is next asked.
pub enum Next {
    Reply(Reply),
    /// The run ends, as the recorded one did, without an answer.
    Rest(Notice),
    Fail(RunFailed),
}

struct Pair<'a> {
    /// Among the recorded turn's calls.
    index: usize,
    recorded: Option<&'a CallResult>,
    now: Option<&'a CallResult>,
}

impl<'a> Progress<'a> {
    /// Turns of `own` that are not the recording's, such as another model's, are passed over.
    pub fn of(own: &'a Track, recorded: &'a Track) -> Self {
        let mut progress = Self {
            recorded,
            own,
            played: 0,
            calls: Vec::new(),
            compared: 0,
            has_begun: false,
            is_faithful: true,
            spills: Vec::new(),
        };
        own.turns.iter().for_each(|turn| progress.take(turn));
        progress
    }

    pub fn next(&self) -> Next {
        let (since, belied) = (&self.own.since, self.belied());
        if let Some(latest) = self.latest().filter(|_| !belied.is_empty()) {
            return match since.run_ended {
                true => Next::Reply(self.retry(latest, &belied)),
                false => Next::Fail(RunFailed::new(code::STOPPED, STOPPED)),
            };
        }
        let is_mid_run = since.inputs.is_empty() && !since.run_ended;
        match self.upcoming() {
            None if is_mid_run => Next::Rest(Notice::new(code::EXHAUSTED, NO_MORE_REPLIES)),
            None => Next::Fail(RunFailed::new(code::EXHAUSTED, NO_MORE_REPLIES)),
            Some(turn) if is_mid_run && turn.before.prompt().is_some() => {
                Next::Rest(Notice::new(code::RUN_ENDED, RUN_ENDED))
            }
            Some(turn) => Next::Reply(self.moved_here(&turn.reply)),
        }
    }

    /// Whether the user is yet to be told that the model is a recording.
    pub fn is_unannounced(&self) -> bool {
        !self.own.has_noticed(code::STARTED)
    }

    /// Says so if the next reply answers another prompt than the one that it was given.
    pub fn other_prompt(&self) -> Option<Notice> {
        let recorded = &self.upcoming()?.before;
        let is_told = self.own.since.notices.iter().any(|told| **told == *code::PROMPT_DIFFERS);
        let prompt = recorded.prompt().filter(|_| !is_told)?;
        let shown = one_line(prompt.display.as_ref().unwrap_or(&prompt.text), PROMPT_CHARS);
        let message = format!("a recording cannot read your prompt, and answers its own: {shown}");
        (is_same_prompt(&self.own.since, recorded) == Some(false))
            .then(|| Notice::new(code::PROMPT_DIFFERS, message))
    }

    /// Recorded input that joins the run now. A run on another prompt gets none.
    pub fn steering(&self) -> &'a [Arc<Input>] {
        let since = &self.own.since;
        let is_due = |turn: &&Turn| match turn.before.prompt() {
            Some(_) => is_same_prompt(since, &turn.before) == Some(true),
            None => self.is_faithful,
        };
        let inputs = self.upcoming().filter(is_due).map(|turn| &turn.before.inputs);
        inputs.and_then(|inputs| inputs.get(since.inputs.len()..)).unwrap_or_default()
    }

    /// What a compaction wrote at this point of the recording, unless the session has had it.
    pub fn summary(&self) -> Option<Arc<str>> {
        self.upcoming()?.before.summary.clone().filter(|_| self.own.since.summary.is_none())
    }

    /// The first result that differs or, at the end, that none did. Earlier turns than the latest
    /// were looked at before the reply that followed them.
    pub fn finding(&self) -> Option<Notice> {
        let is_told = [code::DIFFERS, code::MATCHED].iter().any(|code| self.own.has_noticed(code));
        let latest = self.latest().filter(|_| self.has_begun && !is_told)?;
        let paths = self.paths(&latest.reply);
        let mut calls = self.calls.iter();
        if let Some(difference) =
            calls.find_map(|pair| pair.recorded?.difference(pair.now?, &paths))
        {
            let turn = self.played;
            let message = format!("turn {turn} differs from the recording: {difference}");
            return Some(Notice::new(code::DIFFERS, message));
        }
        let is_over = self.played == self.recorded.turns.len()
            && self.calls.iter().all(|pair| pair.now.is_some());
        let message = match self.compared {
            0 => "the recording has ended, with no results to compare".to_owned(),
            all => format!("the recording has ended, and every result matched ({all} compared)"),
        };
        is_over.then(|| Notice::new(code::MATCHED, message))
    }

    fn take(&mut self, turn: &'a Turn) {
        let is_rerun_of =
            |recorded: &Turn| turn.reply.provider_request_id.as_ref() == Some(&recorded.reply.id);
        // A fork of the recorded session has the very turns.
        let is_same =
            |recorded: &&Turn| is_rerun_of(recorded) || turn.reply.id == recorded.reply.id;
        let (recorded, indices) = if let Some(recorded) = self.upcoming().filter(is_same) {
            self.played += 1;
            self.is_faithful =
                is_same_prompt(&turn.before, &recorded.before).unwrap_or(self.is_faithful);
            (recorded, (0..recorded.results.len()).collect())
        } else if let Some(recorded) = self.latest().filter(is_same) {
            (recorded, self.belied())
        } else {
            return;
        };
        let pairs = indices.into_iter().zip(&turn.results).map(|(index, now)| Pair {
            index,
            recorded: recorded.results[index].as_deref(),
            now: now.as_deref(),
        });
        self.calls = pairs.collect();
        self.spills.extend(self.calls.iter().filter_map(|pair| {
            Some((pair.recorded?.spill.as_deref()?, pair.now?.spill.as_deref()?))
        }));
        if is_rerun_of(recorded) {
            self.has_begun = true;
            let results = self.calls.iter().filter_map(|pair| pair.recorded);
            self.compared += results.filter(|result| result.is_comparable()).count();
        }
    }

    fn latest(&self) -> Option<&'a Turn> {
        self.recorded.turns.get(self.played.checked_sub(1)?)
    }

    /// None while a call is to be tried again.
    fn upcoming(&self) -> Option<&'a Turn> {
        self.recorded.turns.get(self.played).filter(|_| self.belied().is_empty())
    }

    /// The calls of the latest turn that must end as they did before the recording can go on.
    fn belied(&self) -> Vec<usize> {
        let is_belied = |pair: &&Pair<'_>| {
            pair.recorded.zip(pair.now).is_some_and(|(recorded, now)| recorded.is_belied_by(now))
        };
        self.calls.iter().filter(is_belied).map(|pair| pair.index).collect()
    }

    fn retry(&self, turn: &Turn, indices: &[usize]) -> Reply {
        let reply = self.moved_here(&turn.reply);
        let calls = reply.blocks.iter().filter(|block| matches!(block, Block::Call(_)));
        let again = calls.enumerate().filter(|(index, _)| indices.contains(index));
        let blocks = again.map(|(_, call)| call.clone()).collect();
        Reply { blocks, finish: Finish::Stop, ..reply }
    }

    fn moved_here(&self, recorded: &Reply) -> Reply {
        let (paths, mut reply) = (self.paths(recorded), recorded.clone());
        for block in &mut reply.blocks {
            if let Block::Call(call) = block {
                call.arguments = paths.in_arguments(call);
            }
        }
        reply
    }

    fn paths<'p>(&'p self, recorded: &'p Reply) -> Paths<'p> {
        let here = &*self.own.workspace;
        // This workspace may lie inside the recorded one, and must not be moved again.
        let workspaces = [(&*recorded.workspace, here), (here, here)];
        let others = self.recorded.names_in(self.own).chain(self.spills.iter().copied());
        Paths::new(workspaces.into_iter().chain(others))
    }
}

/// `None` where the recording began no run, or the session has no input.
fn is_same_prompt(own: &Interlude, recorded: &Interlude) -> Option<bool> {
    Some(own.inputs.first()?.text.trim() == recorded.prompt()?.text.trim())
}
