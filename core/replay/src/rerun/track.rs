//! Folds a timeline into its turns, as the conversation stands after any rewinds.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use rutter_core::event::{
    Event, InputDelivered, InputQueued, Purpose, SubagentStarted, TurnCompleted,
};
use rutter_core::id::{CallId, RequestId};
use rutter_core::message::{Block, Call, calls_in};
use rutter_core::model::Finish;
use serde_json::Value;

use super::results::CallResult;

const IMAGES_ALONE: &str = "[An image was here.]";

/// Keeps what was rewound too, since a rewind can itself be taken back.
#[derive(Default)]
pub struct Timeline {
    /// Each with the index of the one before it in its conversation.
    facts: Vec<(Fact, Option<usize>)>,
    /// The conversation's last fact, as of each `seq` at which that changed.
    heads: Vec<(u64, Option<usize>)>,
    queued: HashMap<RequestId, InputQueued>,
    workspace: Arc<str>,
    names: Names,
}

/// Folders and branches that are named afresh in every run, by what they are and whose.
type Names = BTreeMap<(&'static str, String), String>;

enum Fact {
    Input(Arc<Input>),
    Reply(Arc<Reply>),
    Result(CallId, Arc<CallResult>),
    Summary(Arc<str>),
    Notice(Arc<str>),
    RunEnded,
}

#[derive(Default)]
pub struct Track {
    pub(super) turns: Vec<Turn>,
    /// What has happened since the last turn.
    pub(super) since: Interlude,
    pub(super) workspace: Arc<str>,
    names: Names,
}

pub(super) struct Turn {
    pub before: Interlude,
    pub reply: Arc<Reply>,
    /// One for each of the reply's calls.
    pub results: Vec<Option<Arc<CallResult>>>,
}

/// What comes between two turns.
#[derive(Default)]
pub(super) struct Interlude {
    pub inputs: Vec<Arc<Input>>,
    /// Of a compaction.
    pub summary: Option<Arc<str>>,
    /// Their codes.
    pub notices: Vec<Arc<str>>,
    pub run_ended: bool,
}

/// A prompt as it was given, without its images.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub text: String,
    pub display: Option<String>,
    pub output_schema: Option<Value>,
    steering: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    /// Of the attempt that got it. A rerun logs this as the provider's request id.
    pub id: String,
    pub blocks: Vec<Block>,
    pub finish: Finish,
    pub duration_ms: u64,
    pub(super) provider_request_id: Option<String>,
    pub(super) workspace: Arc<str>,
}

impl Timeline {
    pub fn apply(&mut self, seq: u64, event: Event) {
        if let Some(to_seq) = event.rewinds_conversation_to() {
            let known = self.heads.partition_point(|(seq, _)| *seq <= to_seq);
            let head = self.heads[..known].last().and_then(|(_, head)| *head);
            return self.heads.push((seq, head));
        }
        let fact = match event {
            Event::SessionCreated(created) => return self.move_to(&created.workspace),
            Event::SessionForked(forked) => return self.move_to(&forked.workspace),
            Event::SessionImported(imported) => return self.move_to(&imported.workspace),
            Event::SubagentStarted(SubagentStarted { parentage, worktree: Some(made), .. }) => {
                let folder = made.folder.to_string_lossy().into_owned();
                self.names.insert(("folder", parentage.name.clone()), folder);
                return drop(self.names.insert(("branch", parentage.name), made.branch));
            }
            Event::InputQueued(input) => {
                return drop(self.queued.insert(input.request_id.clone(), input));
            }
            Event::InputDelivered(input) => Fact::Input(Arc::new(self.input(input))),
            Event::TurnCompleted(turn) => Fact::Reply(Arc::new(self.reply(turn))),
            Event::ToolCompleted(result) => {
                Fact::Result(result.id.clone(), Arc::new(result.into()))
            }
            Event::SideCallCompleted(call)
                if call.purpose == Purpose::Compaction && !call.text.trim().is_empty() =>
            {
                Fact::Summary(call.text.into())
            }
            Event::Notice(notice) => Fact::Notice(notice.code.into()),
            ending if ending.ends_run() => Fact::RunEnded,
            _ => return,
        };
        self.facts.push((fact, self.head()));
        self.heads.push((seq, Some(self.facts.len() - 1)));
    }

    pub fn track(&self) -> Track {
        let chain = std::iter::successors(self.head(), |index| self.facts[*index].1);
        let (workspace, names) = (self.workspace.clone(), self.names.clone());
        let mut track = Track { workspace, names, ..Track::default() };
        for index in chain.collect::<Vec<_>>().into_iter().rev() {
            track.add(&self.facts[index].0);
        }
        track
    }

    fn head(&self) -> Option<usize> {
        self.heads.last().and_then(|(_, head)| *head)
    }

    fn move_to(&mut self, workspace: &Path) {
        self.workspace = workspace.to_string_lossy().into();
    }

    fn input(&mut self, delivered: InputDelivered) -> Input {
        let (text, display, output_schema) = match self.queued.remove(&delivered.request_id) {
            Some(queued) => (queued.text, queued.display, queued.output_schema),
            None => (delivered.text, delivered.display, None),
        };
        let text = if text.trim().is_empty() { IMAGES_ALONE.to_owned() } else { text };
        Input { text, display, output_schema, steering: delivered.steering }
    }

    fn reply(&self, TurnCompleted { metering, finish, blocks, .. }: TurnCompleted) -> Reply {
        // Signatures and the like mean something only to the provider that wrote them.
        let plain = blocks.into_iter().filter_map(|block| match block {
            Block::Text { text, .. } | Block::Reasoning { text, .. } if text.is_empty() => None,
            Block::Text { text, .. } => Some(Block::text(text)),
            Block::Reasoning { text, .. } => Some(Block::Reasoning { text, opaque: None }),
            Block::Call(call) => {
                Some(Block::Call(Call { provider_id: None, opaque: None, ..call }))
            }
        });
        Reply {
            id: metering.attempt_id.to_string(),
            blocks: plain.collect(),
            finish,
            duration_ms: metering.duration_ms,
            provider_request_id: metering.provider_request_id,
            workspace: self.workspace.clone(),
        }
    }
}

impl Track {
    pub fn replies(&self) -> usize {
        self.turns.len()
    }

    /// What starts each run. The rest of the input joins a run by itself.
    pub fn prompts(&self) -> impl Iterator<Item = &Input> {
        self.turns.iter().filter_map(|turn| turn.before.prompt())
    }

    /// For a subagent, which may work in a worktree and not in the workspace.
    pub fn working_in(mut self, folder: &Path) -> Self {
        self.names.insert(("own folder", String::new()), folder.to_string_lossy().into_owned());
        self
    }

    /// Each of its names, with what the other calls the same thing.
    pub(super) fn names_in<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.names.iter().filter_map(|(key, name)| Some((&**name, &**other.names.get(key)?)))
    }

    pub(super) fn has_noticed(&self, code: &str) -> bool {
        let interludes = self.turns.iter().map(|turn| &turn.before).chain([&self.since]);
        interludes.flat_map(|between| &between.notices).any(|noticed| **noticed == *code)
    }

    fn add(&mut self, fact: &Fact) {
        match fact {
            Fact::Input(input) => self.since.inputs.push(input.clone()),
            Fact::Reply(reply) => self.turns.push(Turn {
                before: std::mem::take(&mut self.since),
                reply: reply.clone(),
                results: calls_in(&reply.blocks).map(|_| None).collect(),
            }),
            Fact::Result(id, result) => {
                let Some(turn) = self.turns.last_mut() else { return };
                // A command that the user typed has a result and no call.
                if let Some(index) = calls_in(&turn.reply.blocks).position(|call| call.id == *id) {
                    turn.results[index] = Some(result.clone());
                }
            }
            Fact::Summary(summary) => self.since.summary = Some(summary.clone()),
            Fact::Notice(code) => self.since.notices.push(code.clone()),
            Fact::RunEnded => self.since.run_ended = true,
        }
    }
}

impl Interlude {
    /// The first input, if a run began here.
    pub fn prompt(&self) -> Option<&Input> {
        let begins_run = self.inputs.iter().any(|input| !input.steering);
        self.inputs.first().filter(|_| begins_run).map(Arc::as_ref)
    }
}
