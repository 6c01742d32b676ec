//! A turn's request part by part, beside the one before it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rutter_core::event::{Entry, Event, PrefixStarted, Purpose};
use rutter_core::id::CallId;
use rutter_core::message::{Block, Message, Part, calls_in};
use rutter_core::protocol::{BreakCause, PartKind, PrefixBreak, RequestPart};
use rutter_core::session::{Session, estimate};
use rutter_core::text::estimate_tokens;
use rutter_core::tool::ToolSpec;
use rutter_core::view::NoticeView;

/// The tools and the system prompt, which providers put in that order before the messages.
const PREFIX_PARTS: usize = 2;

/// Follows a timeline up to the request that is to be outlined.
#[derive(Default)]
pub struct Outliner {
    /// What the latest turn's request was built from, and the one before.
    latest: Option<Sent>,
    previous: Option<Sent>,
    /// Since the latest request.
    causes: Vec<BreakCause>,
    prefix: Option<PrefixStarted>,
    /// The names of the instructions that each event injected.
    sources: BTreeMap<u64, String>,
}

/// The content of the blobs that a request's `prefix_started` names.
pub struct Prefix<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
}

struct Sent {
    session: Session,
    causes: Vec<BreakCause>,
}

impl Outliner {
    /// `session` is as this event left it.
    pub fn apply(&mut self, entry: &Entry, session: &Session) {
        let reason = match &entry.event {
            Event::RequestStarted(request) if request.purpose == Purpose::Turn => {
                let sent =
                    Sent { session: session.clone(), causes: std::mem::take(&mut self.causes) };
                self.previous = self.latest.replace(sent);
                None
            }
            Event::ContextInjected(context) => {
                let names: Vec<_> =
                    context.sources.iter().map(|source| source.name.as_str()).collect();
                self.sources.insert(entry.seq, names.join(", "));
                None
            }
            Event::PrefixStarted(prefix) => {
                self.prefix.replace(prefix.clone()).map(|before| what_changed(&before, prefix))
            }
            Event::CompactionCompleted(_)
            | Event::ContextReduced(_)
            | Event::ContextGoverned(_)
            | Event::ContextSetAside(_) => NoticeView::of(&entry.event).map(|notice| notice.text),
            event if event.rewinds_conversation_to().is_some() => {
                self.prefix = session.prefix.as_deref().cloned();
                Some("the conversation was rewound".to_owned())
            }
            _ => None,
        };
        self.causes.extend(reason.map(|reason| BreakCause { seq: entry.seq, reason }));
    }

    /// Of the latest turn's request.
    pub fn outline(&self, prefix: &Prefix<'_>) -> (Vec<RequestPart>, Option<PrefixBreak>) {
        let Some(Sent { session, causes }) = &self.latest else { return Default::default() };
        let before = self.previous.as_ref().map(|sent| &sent.session);
        let shared = before.map_or(0, |before| shared_parts(before, session));
        let mut parts = prefix.parts();
        parts.extend(self.message_parts(session));
        parts.iter_mut().skip(shared).for_each(|part| part.added = true);
        let is_broken = before
            .is_some_and(|before| shared < PREFIX_PARTS + before.conversation.messages().len());
        (parts, is_broken.then(|| PrefixBreak { part: shared, causes: causes.clone() }))
    }

    fn message_parts(&self, session: &Session) -> Vec<RequestPart> {
        let conversation = &session.conversation;
        let mut names: HashMap<&CallId, &str> = HashMap::new();
        let messages = conversation.messages().iter().zip(conversation.seqs()).enumerate();
        let parts = messages.map(|(index, (message, seq))| {
            let (kind, label) = match (&**message, self.sources.get(seq)) {
                _ if index == 0 && session.overview.compacted_through > 0 => {
                    (PartKind::Summary, String::new())
                }
                (Message::User { .. }, Some(sources)) => (PartKind::Instructions, sources.clone()),
                (Message::User { .. }, None) => (PartKind::User, String::new()),
                (Message::Assistant { blocks, .. }, _) => {
                    names.extend(calls_in(blocks).map(|call| (&call.id, call.name.as_str())));
                    let called: Vec<_> = calls_in(blocks).map(|call| call.name.as_str()).collect();
                    (PartKind::Assistant, called.join(", "))
                }
                (Message::Tool { call, .. }, _) => {
                    (PartKind::Result, names.get(call).copied().unwrap_or_default().to_owned())
                }
            };
            let tokens = estimate(std::slice::from_ref(message));
            RequestPart { kind, label, tokens, text: text_of(message), added: false }
        });
        parts.collect()
    }
}

impl Prefix<'_> {
    fn parts(&self) -> Vec<RequestPart> {
        let names: Vec<_> = self.tools.iter().map(|tool| tool.name.as_str()).collect();
        let tools = serde_json::json!(self.tools);
        let parts = [
            (PartKind::Tools, names.join(", "), tools.to_string().len(), format!("{tools:#}")),
            (PartKind::System, String::new(), self.system.len(), self.system.to_owned()),
        ];
        parts
            .map(|(kind, label, bytes, text)| RequestPart {
                kind,
                label,
                tokens: estimate_tokens(bytes),
                text,
                added: false,
            })
            .into()
    }
}

/// How many parts two requests have in common, from the start.
fn shared_parts(before: &Session, after: &Session) -> usize {
    let (Some(old), Some(new)) = (&before.prefix, &after.prefix) else { return 0 };
    if old.params != new.params || old.tools != new.tools {
        return 0;
    }
    if old.system != new.system {
        return 1;
    }
    let pairs = before.conversation.messages().iter().zip(after.conversation.messages());
    PREFIX_PARTS + pairs.take_while(|(old, new)| reads_the_same(old, new)).count()
}

/// A reply that has lost its origin is sent as before, unless it had something for that origin alone.
fn reads_the_same(old: &Arc<Message>, new: &Arc<Message>) -> bool {
    let is_plain = |block: &Block| match block {
        Block::Text { opaque, .. } => opaque.is_none(),
        Block::Call(call) => call.opaque.is_none(),
        Block::Reasoning { .. } => false,
    };
    match (&**old, &**new) {
        _ if old == new => true,
        (Message::Assistant { blocks: old, .. }, Message::Assistant { blocks: new, .. }) => {
            old == new && old.iter().all(is_plain)
        }
        _ => false,
    }
}

fn what_changed(before: &PrefixStarted, after: &PrefixStarted) -> String {
    let (old, new) = (&before.params, &after.params);
    let changes = [
        (old.model != new.model, "the model"),
        (old.model == new.model && old.origin != new.origin, "the provider or its key"),
        (old.effort != new.effort, "the effort"),
        (before.tools != after.tools, "the tools"),
        (before.system != after.system, "the system prompt"),
    ];
    let changed: Vec<_> =
        changes.into_iter().filter_map(|(differs, what)| differs.then_some(what)).collect();
    match changed.as_slice() {
        [] => "the request's parameters changed".to_owned(),
        changed => format!("{} changed", changed.join(" and ")),
    }
}

fn text_of(message: &Message) -> String {
    let of_part = |part: &Part| match part {
        Part::Text { text } => text.clone(),
        Part::Image(image) => format!("[image of {} by {} pixels]", image.width, image.height),
    };
    let pieces: Vec<String> = match message {
        Message::Assistant { blocks, origin } => {
            let of_block = |block: &Block| match block {
                Block::Text { text, .. } => Some(text.clone()),
                Block::Reasoning { text, .. } => {
                    origin.as_ref().map(|_| format!("[reasoning] {text}"))
                }
                Block::Call(call) => Some(format!("[call] {} {}", call.name, call.arguments)),
            };
            blocks.iter().filter_map(of_block).collect()
        }
        other => other.parts().iter().map(of_part).collect(),
    };
    pieces.join("\n\n")
}
