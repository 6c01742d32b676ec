//! Folds events into the history that a model sees.
//!
//! After any event the history can be sent: a call gets a stand-in result at once, which its
//! real result replaces. It only grows, except at an event that rewrites it on purpose.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::note::{Note, ResultNote};
use crate::event::{
    ContextGoverned, ContextSource, Entry, Event, GovernorMode, InputSource, SetAside,
    ToolCompleted, TurnCompleted,
};
use crate::id::{CallId, Digest};
use crate::message::{Block, Message, Part, calls_in};
use crate::text::{clip_middle, estimate_tokens};

const NO_RESULT: &str = "No result was recorded for this call, so its outcome is unknown.";
const IMAGE_SET_ASIDE: &str = "[An image was here. The provider refused it, so it is left out.]";
const MESSAGE_SET_ASIDE: &str =
    "[A message was here. The provider could not take it, so it is left out.]";
const PIXELS_PER_TOKEN: u64 = 750;
const TOKENS_PER_MESSAGE: u64 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    messages: Vec<Arc<Message>>,
    /// For each message, the event that added it. Results share their call's, so no cut by
    /// `seq` can part the two.
    seqs: Vec<u64>,
    /// For each message, what it is.
    notes: Vec<Note>,
    /// All that the user has typed, compacted or not.
    typed: Arc<Vec<Arc<str>>>,
    loaded_tools: Arc<BTreeSet<String>>,
    /// Instructions that the history holds, with the event that added each.
    sources: BTreeMap<String, (Digest, u64)>,
    /// The prompt being worked on and its steering, which compaction keeps word for word.
    current_request: Vec<(u64, Arc<str>)>,
    checkpoint_seq: u64,
    /// How many of the last messages tell of the user's own doings, and ask for no reply.
    trailing_remarks: usize,
    measured: Option<Measured>,
}

/// The size that the provider reported for the first `messages` messages and the prefix.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Measured {
    tokens: u64,
    messages: usize,
}

impl Conversation {
    pub fn messages(&self) -> &[Arc<Message>] {
        &self.messages
    }

    pub fn seqs(&self) -> &[u64] {
        &self.seqs
    }

    pub(super) fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub(super) fn typed(&self) -> &[Arc<str>] {
        &self.typed
    }

    /// The deferred tools that a search has found.
    pub fn loaded_tools(&self) -> &Arc<BTreeSet<String>> {
        &self.loaded_tools
    }

    /// The memories that the model was given, if it can still see them.
    pub fn recalled(&self) -> Option<String> {
        let index = self.notes.iter().rposition(Note::is_recall)?;
        Some(crate::message::text_in(self.messages[index].parts()))
    }

    /// Whether nothing has been asked of the model since the start, or since a compaction.
    pub fn is_fresh(&self) -> bool {
        self.source(ContextSource::ENVIRONMENT).is_none()
    }

    pub fn current_request(&self) -> &[(u64, Arc<str>)] {
        &self.current_request
    }

    /// The version of this source of instructions that the model can see, if any.
    pub fn source(&self, name: &str) -> Option<&Digest> {
        self.sources.get(name).map(|(hash, _)| hash)
    }

    /// Whether it stops short of an answer, so that a run can carry on without a new prompt.
    pub fn is_unfinished(&self) -> bool {
        let last = self.messages.iter().rev().nth(self.trailing_remarks);
        last.is_some_and(|last| !matches!(**last, Message::Assistant { .. }))
    }

    /// Whether [`Self::tokens`] starts from the provider's own count.
    pub fn is_measured(&self) -> bool {
        self.measured.is_some()
    }

    /// The size of the prompt being worked on, which no compaction can shrink.
    pub fn current_request_tokens(&self) -> u64 {
        estimate_tokens(self.current_request.iter().map(|(_, text)| text.len()).sum())
    }

    /// The size of what an earlier run sent and got no reply to, which may be why it failed.
    pub fn unanswered_tokens(&self) -> u64 {
        self.unanswered().map(|index| estimate(&self.messages[index..=index])).sum()
    }

    fn unanswered(&self) -> impl Iterator<Item = usize> {
        let request_seq = self.current_request.first().map_or(0, |(seq, _)| *seq);
        let since_reply = (0..self.messages.len())
            .rev()
            .take_while(|index| !matches!(*self.messages[*index], Message::Assistant { .. }));
        since_reply.filter(move |index| {
            let seq = self.seqs[*index];
            let is_context = seq == self.checkpoint_seq || self.sources.values().any(|(_, added)| *added == seq);
            let is_set_aside = matches!(self.messages[*index].parts(), [Part::Text { text }] if text == MESSAGE_SET_ASIDE);
            seq < request_seq && !is_context && !is_set_aside
        })
    }

    /// The size of the next request, whose system prompt and tools take `prefix_tokens`.
    pub fn tokens(&self, prefix_tokens: u64) -> u64 {
        let measured = self.measured.unwrap_or(Measured { tokens: prefix_tokens, messages: 0 });
        let unmeasured = self.messages.get(measured.messages..).unwrap_or_default();
        measured.tokens.saturating_add(estimate(unmeasured))
    }

    pub(super) fn apply(&mut self, entry: &Entry) {
        let seq = entry.seq;
        match &entry.event {
            Event::InputDelivered(input) => {
                // A task's end is news about the request in hand, and no new one.
                if !input.steering && input.source != Some(InputSource::Task) {
                    self.current_request.clear();
                }
                self.current_request.push((seq, input.text.as_str().into()));
                let images = input.attachments.iter().cloned().map(Part::Image);
                let content = [Part::text(&input.text)].into_iter().chain(images).collect();
                let typed = input.display.as_ref().unwrap_or(&input.text);
                let note = match input.source {
                    Some(_) => Note::Remark,
                    None => {
                        Arc::make_mut(&mut self.typed).push(typed.as_str().into());
                        Note::Prompt
                    }
                };
                self.push(seq, Message::User { content }, note);
            }
            Event::ContextInjected(context) => {
                for source in &context.sources {
                    self.sources.insert(source.name.clone(), (source.sha256.clone(), seq));
                }
                let names: Vec<_> = context.sources.iter().map(|source| &*source.name).collect();
                self.push(
                    seq,
                    Message::user(&context.text),
                    Note::Context(names.join(", ").into()),
                );
            }
            Event::UserCommandRecorded(command) => self.push_remark(seq, &command.text),
            Event::SessionRewound(rewound) => {
                rewound.text.iter().for_each(|text| self.push_remark(seq, text))
            }
            Event::TruncationRecovery(recovery) => {
                self.push(seq, Message::user(&recovery.text), Note::Remark)
            }
            Event::ReplyRejected(rejected) => {
                self.push(seq, Message::user(&rejected.text), Note::Remark)
            }
            Event::TurnCompleted(turn) => self.push_reply(seq, turn),
            Event::ToolCompleted(result) => self.settle(result),
            Event::PrefixStarted(_) => self.after_rewrite(),
            Event::ContextSetAside(set_aside) => match set_aside.what {
                SetAside::Reasoning => self.after_rewrite(),
                SetAside::Unanswered => {
                    for index in self.unanswered().collect::<Vec<_>>() {
                        if let Message::User { content } | Message::Tool { content, .. } =
                            Arc::make_mut(&mut self.messages[index])
                        {
                            *content = vec![Part::text(MESSAGE_SET_ASIDE)];
                        }
                    }
                    self.after_rewrite();
                }
                SetAside::Images => self.rewrite_parts(|_, part| {
                    matches!(part, Part::Image(_)).then(|| Part::text(IMAGE_SET_ASIDE))
                }),
            },
            Event::ContextReduced(reduced) => {
                let max = usize::try_from(reduced.max_bytes).unwrap_or(usize::MAX);
                self.rewrite_parts(|message, part| match (message, part) {
                    (Message::Tool { .. }, Part::Text { text }) if text.len() > max => {
                        Some(Part::text(clip_middle(text, max)))
                    }
                    _ => None,
                });
            }
            Event::ContextGoverned(batch) => self.elide(batch),
            Event::ToolsLoaded(loaded) => {
                Arc::make_mut(&mut self.loaded_tools).extend(loaded.names.iter().cloned());
            }
            Event::CompactionCompleted(done) => {
                let replaced = self.seqs.partition_point(|seq| *seq <= done.through_seq);
                self.messages.splice(..replaced, [Arc::new(Message::user(&done.text))]);
                self.seqs.splice(..replaced, [done.through_seq]);
                self.notes.splice(..replaced, [Note::Checkpoint]);
                self.checkpoint_seq = done.through_seq;
                self.sources.retain(|_, (_, seq)| *seq > done.through_seq);
                self.after_rewrite();
            }
            _ => {}
        }
    }

    fn push(&mut self, seq: u64, message: Message, note: Note) {
        self.notes.push(note);
        self.messages.push(Arc::new(message));
        self.seqs.push(seq);
        self.trailing_remarks = 0;
    }

    fn push_remark(&mut self, seq: u64, text: &str) {
        let trailing_remarks = self.trailing_remarks + 1;
        self.push(seq, Message::user(text), Note::Remark);
        self.trailing_remarks = trailing_remarks;
    }

    fn push_reply(&mut self, seq: u64, turn: &TurnCompleted) {
        let origin = Some(turn.origin.clone());
        self.push(seq, Message::Assistant { blocks: turn.blocks.clone(), origin }, Note::Reply);
        if !turn.metering.usage_estimated {
            let tokens = turn.metering.usage.total();
            self.measured = Some(Measured { tokens, messages: self.messages.len() });
        }
        for call in calls_in(&turn.blocks) {
            let content = vec![Part::text(NO_RESULT)];
            let note = Note::Result(Arc::new(ResultNote::of(call)));
            self.push(seq, Message::Tool { call: call.id.clone(), content, is_error: true }, note);
        }
    }

    fn place_of(&self, id: &CallId) -> Option<usize> {
        self.messages
            .iter()
            .rposition(|message| matches!(&**message, Message::Tool { call, .. } if call == id))
    }

    fn settle(&mut self, result: &ToolCompleted) {
        let Some(index) = self.place_of(&result.id) else { return };
        let (call, content) = (result.id.clone(), result.content.clone());
        self.messages[index] = Arc::new(Message::Tool { call, content, is_error: result.is_error });
        if let Note::Result(note) = &mut self.notes[index] {
            Arc::make_mut(note).settle(result);
        }
    }

    fn elide(&mut self, batch: &ContextGoverned) {
        for stub in &batch.stubs {
            let Some(index) = self.place_of(&stub.call_id) else { continue };
            if let Note::Result(note) = &mut self.notes[index] {
                Arc::make_mut(note).elide(stub, batch.mode);
            }
            if batch.mode == GovernorMode::On {
                let (call, content) = (stub.call_id.clone(), vec![Part::text(&stub.text)]);
                self.messages[index] = Arc::new(Message::Tool { call, content, is_error: false });
            }
        }
        if batch.mode == GovernorMode::On {
            self.after_rewrite();
        }
    }

    fn rewrite_parts(&mut self, replacement: impl Fn(&Message, &Part) -> Option<Part>) {
        for message in &mut self.messages {
            for index in 0..message.parts().len() {
                if let Some(part) = replacement(message, &message.parts()[index])
                    && let Message::User { content } | Message::Tool { content, .. } =
                        Arc::make_mut(message)
                {
                    content[index] = part;
                }
            }
        }
        self.after_rewrite();
    }

    /// Signed reasoning is bound to all that came before it, so none of it is valid any more.
    fn after_rewrite(&mut self) {
        self.measured = None;
        for message in &mut self.messages {
            if matches!(**message, Message::Assistant { origin: Some(_), .. })
                && let Message::Assistant { origin, .. } = Arc::make_mut(message)
            {
                *origin = None;
            }
        }
    }
}

/// The size of these messages in tokens, judged from their length alone.
pub fn estimate(messages: &[Arc<Message>]) -> u64 {
    let of_part = |part: &Part| match part {
        Part::Text { text } => estimate_tokens(text.len()),
        Part::Image(image) => u64::from(image.width) * u64::from(image.height) / PIXELS_PER_TOKEN,
    };
    let of_block = |block: &Block| match block {
        Block::Text { text, .. } | Block::Reasoning { text, .. } => estimate_tokens(text.len()),
        Block::Call(call) => estimate_tokens(call.name.len() + call.arguments.len()),
    };
    let of_message = |message: &Arc<Message>| match &**message {
        Message::Assistant { blocks, .. } => blocks.iter().map(of_block).sum::<u64>(),
        other => other.parts().iter().map(of_part).sum(),
    };
    messages.iter().map(|message| TOKENS_PER_MESSAGE + of_message(message)).sum()
}
