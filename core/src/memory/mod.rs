//! What is remembered from one session to the next. Each memory has a timeline of its own, so
//! that one can be erased without the others.

mod extraction;
mod recall;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use extraction::{EXTRACTION, Extracted};
pub use recall::recall_block;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::event::events;
use crate::id::{Digest, MemoryId, SessionId};
use crate::protocol::SaveMemory;
use crate::refusal::{ErrorCode, Refusal};
use crate::text::one_line;
use crate::time::Timestamp;

const MAX_CONTENT_CHARS: usize = 50_000;
const TITLE_CHARS: usize = 120;
const ID_CHARS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Memory {
    pub id: MemoryId,
    #[serde(flatten)]
    pub saved: MemorySaved,
    pub pinned: bool,
    pub updated_at: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MemoryKind {
    Decision,
    Bugfix,
    Discovery,
    Pattern,
    Architecture,
    Config,
    Preference,
    /// Of a session. Rutter writes these itself.
    Summary,
    #[default]
    #[serde(other)]
    Learning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MemoryScope {
    #[default]
    Project,
    /// Recalled in every project.
    Personal,
}

/// Who saved a memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MemorySource {
    User,
    Compaction,
    /// The end of a run.
    Session,
    #[default]
    #[serde(other)]
    Model,
}

events! {
    /// The `type` and `data` of an event on a memory's timeline.
    MemoryEvent {
        "memory_saved" => MemorySaved,
        "memory_pinned" => MemoryPinned,
        "memory_forgotten" => MemoryForgotten,
    }
}

/// The whole memory, replacing what it said before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemorySaved {
    #[serde(rename = "type")]
    pub kind: MemoryKind,
    pub title: String,
    pub content: String,
    /// Absent for a personal memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub project: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<SessionId>,
    pub source: MemorySource,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemoryPinned {
    pub pinned: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemoryForgotten {
    /// The next `gc` erases its timeline.
    pub hard: bool,
}

/// A fold of one memory's timeline.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MemoryState {
    memory: Option<Memory>,
    forgotten: Option<MemoryForgotten>,
}

impl MemoryKind {
    /// Those that a model or a user may choose.
    pub const CHOICES: [&str; 8] = [
        "decision",
        "bugfix",
        "discovery",
        "pattern",
        "architecture",
        "config",
        "preference",
        "learning",
    ];

    pub fn name(self) -> String {
        serde_json::to_value(self).unwrap_or_default().as_str().unwrap_or_default().to_owned()
    }

    pub fn named(name: &str) -> Self {
        serde_json::from_value(name.trim().to_lowercase().into()).unwrap_or_default()
    }
}

impl MemoryId {
    pub fn of_summary(session: &SessionId) -> Self {
        Self::derived(&format!("summary\n{session}"))
    }

    fn derived(from: &str) -> Self {
        format!("m{}", crate::text::head(Digest::of(from).as_str(), ID_CHARS)).into()
    }

    /// As a user or a model typed it.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let id = text.trim().trim_matches(['[', ']', '#']).to_lowercase();
        let digits = id.strip_prefix('m').filter(|digits| digits.len() == ID_CHARS);
        match digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            true => Ok(id.into()),
            false => Err(no_such_memory(&one_line(text, 40))),
        }
    }
}

impl MemorySaved {
    pub fn new(
        request: SaveMemory,
        project: &Path,
        session_id: Option<SessionId>,
        source: MemorySource,
    ) -> Result<Self, Refusal> {
        let content = without_private(&request.content).trim().to_owned();
        if !(1..=MAX_CONTENT_CHARS).contains(&content.chars().count()) {
            let message =
                format!("a memory holds 1 to {MAX_CONTENT_CHARS} characters; say it in that many");
            return Err(Refusal::invalid(message).about("content"));
        }
        let line = |text: Option<String>| {
            text.map(|text| one_line(&without_private(&text), TITLE_CHARS))
                .filter(|text| !text.is_empty())
        };
        Ok(Self {
            kind: request.kind.unwrap_or_default(),
            title: line(request.title).unwrap_or_else(|| one_line(&content, TITLE_CHARS)),
            content,
            project: (request.scope != Some(MemoryScope::Personal)).then(|| project.to_owned()),
            topic_key: line(request.topic_key).map(|key| key.to_lowercase()),
            session_id,
            source,
        })
    }

    /// The same for the same topic or the same words, so saving either again adds no memory.
    pub fn id(&self) -> MemoryId {
        if let (MemoryKind::Summary, Some(session)) = (self.kind, &self.session_id) {
            return MemoryId::of_summary(session);
        }
        let words = || self.content.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let place = self.project.as_deref().unwrap_or(Path::new("")).display();
        MemoryId::derived(&format!("{place}\n{}", self.topic_key.clone().unwrap_or_else(words)))
    }
}

impl Memory {
    pub fn scope_name(&self) -> &'static str {
        if self.saved.project.is_some() { "project" } else { "personal" }
    }
}

impl MemoryState {
    /// Whether its timeline is to be erased.
    pub fn is_condemned(&self) -> bool {
        self.forgotten.as_ref().is_some_and(|how| how.hard)
    }

    /// `None` once it is forgotten.
    pub fn memory(&self) -> Option<&Memory> {
        self.memory.as_ref().filter(|_| self.forgotten.is_none())
    }

    /// `None` when the event would change nothing.
    pub fn decide(
        &self,
        id: &MemoryId,
        wanted: MemoryEvent,
    ) -> Result<Option<MemoryEvent>, Refusal> {
        let changes = match (&wanted, self.memory()) {
            // Only someone who means to can bring back what was forgotten.
            (MemoryEvent::MemorySaved(saved), None) => {
                self.forgotten.is_none()
                    || matches!(saved.source, MemorySource::User | MemorySource::Model)
            }
            (MemoryEvent::MemorySaved(new), Some(Memory { saved: old, .. })) => {
                (new.kind, &new.title, &new.content) != (old.kind, &old.title, &old.content)
            }
            (MemoryEvent::MemoryPinned(change), Some(memory)) => change.pinned != memory.pinned,
            (MemoryEvent::MemoryForgotten(_), Some(_)) => true,
            (MemoryEvent::MemoryForgotten(how), None) if self.forgotten.is_some() => {
                how.hard && !self.is_condemned()
            }
            (_, None) => return Err(no_such_memory(id.as_str())),
        };
        Ok(changes.then_some(wanted))
    }

    pub fn apply(&mut self, id: &MemoryId, event: &MemoryEvent, at: Timestamp) {
        match event {
            MemoryEvent::MemorySaved(saved) => {
                let pinned = self.memory().is_some_and(|memory| memory.pinned);
                self.memory =
                    Some(Memory { id: id.clone(), saved: saved.clone(), pinned, updated_at: at });
                self.forgotten = None;
            }
            MemoryEvent::MemoryPinned(change) => {
                self.memory.iter_mut().for_each(|memory| memory.pinned = change.pinned)
            }
            MemoryEvent::MemoryForgotten(how) => self.forgotten = Some(how.clone()),
        }
    }
}

pub fn no_such_memory(id: &str) -> Refusal {
    Refusal::new(
        ErrorCode::NotFound,
        format!("no memory has the id {id:?}; search for it, and use the id that is listed"),
    )
}

/// A span that is never closed hides the rest.
fn without_private(text: &str) -> String {
    const MARKS: (&str, &str) = ("<private>", "</private>");
    let (mut kept, mut rest) = (String::new(), text);
    let find = |text: &str, mark| text.to_ascii_lowercase().find(mark);
    while let Some(start) = find(rest, MARKS.0) {
        kept.extend([&rest[..start], "[private]"]);
        rest = find(&rest[start..], MARKS.1).map_or("", |end| &rest[start + end + MARKS.1.len()..]);
    }
    kept + rest
}
