//! The model's side of memory. Calls are only validated here.

use rutter_core::id::MemoryId;
use rutter_core::memory::{MemoryKind, MemoryScope};
use rutter_core::protocol::SaveMemory;
use rutter_core::tool::Effect;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::given;
use crate::registry::Tool;
use crate::{Context, Hosted, Prepared};

pub enum MemoryCall {
    Save(SaveMemory),
    Search { query: String, matches_all: bool, all_projects: bool },
    Get(MemoryId),
    Context,
    Timeline(MemoryId),
    Pin(MemoryId, bool),
    Forget { id: MemoryId, hard: bool },
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemorySave {
    title: Option<String>,
    /// The fact, why it matters and where
    content: String,
    #[serde(rename = "type")]
    #[schemars(extend("enum" = MemoryKind::CHOICES))]
    kind: Option<String>,
    /// personal holds in every project
    #[schemars(extend("enum" = ["project", "personal"]))]
    scope: Option<String>,
    /// Saving under the same key replaces it
    topic_key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemorySearch {
    query: String,
    #[serde(rename = "match")]
    #[schemars(extend("enum" = ["any", "all"]))]
    words: Option<String>,
    all_projects: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryGet {
    id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryContext {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryTimeline {
    id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryPin {
    id: String,
    /// false unpins it
    pinned: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryForget {
    id: String,
    /// Also have it erased from the disk
    hard: Option<bool>,
}

impl Tool for MemorySave {
    const NAME: &str = "memory_save";
    const DESCRIPTION: &str = "Remember something for later sessions: what the user asks you to, a preference of \
        theirs, a decision, or a fact that took work to find. Not secrets, passing state, or what the code says plainly.";
    const EFFECT: Effect = Effect::Internal;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let masked = |text: String| context.masker.mask(&text).into_owned();
        let scope = match given(self.scope).as_deref() {
            None | Some("project") => MemoryScope::Project,
            Some("personal") => MemoryScope::Personal,
            Some(_) => return Err("The scope is project or personal.".to_owned()),
        };
        let label = given(self.title.clone()).unwrap_or_else(|| self.content.clone());
        let request = SaveMemory {
            title: self.title.map(masked),
            content: masked(self.content),
            kind: self
                .kind
                .as_deref()
                .map(MemoryKind::named)
                .filter(|kind| *kind != MemoryKind::Summary),
            scope: Some(scope),
            topic_key: self.topic_key.map(masked),
        };
        Ok(hosted(label, MemoryCall::Save(request)))
    }
}

impl Tool for MemorySearch {
    const NAME: &str = "memory_search";
    const DESCRIPTION: &str = "Search what earlier sessions remembered.";
    const EFFECT: Effect = Effect::Internal;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        let (matches_all, all_projects) =
            (self.words.as_deref() == Some("all"), self.all_projects.unwrap_or_default());
        Ok(hosted(
            self.query.clone(),
            MemoryCall::Search { query: self.query, matches_all, all_projects },
        ))
    }
}

impl Tool for MemoryGet {
    const NAME: &str = "memory_get";
    const DESCRIPTION: &str = "Read one memory whole.";
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        about(self.id, MemoryCall::Get)
    }
}

impl Tool for MemoryContext {
    const NAME: &str = "memory_context";
    const DESCRIPTION: &str = "List this project's pinned and latest memories.";
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        Ok(hosted(String::new(), MemoryCall::Context))
    }
}

impl Tool for MemoryTimeline {
    const NAME: &str = "memory_timeline";
    const DESCRIPTION: &str = "List the memories that were saved just before and after one.";
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        about(self.id, MemoryCall::Timeline)
    }
}

impl Tool for MemoryPin {
    const NAME: &str = "memory_pin";
    const DESCRIPTION: &str = "Pin a memory, so that every session starts with it.";
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        about(self.id, |id| MemoryCall::Pin(id, self.pinned.unwrap_or(true)))
    }
}

impl Tool for MemoryForget {
    const NAME: &str = "memory_forget";
    const DESCRIPTION: &str = "Forget a memory that is wrong, or that the user wants gone.";
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, _: &Context) -> Result<Prepared, String> {
        about(self.id, |id| MemoryCall::Forget { id, hard: self.hard.unwrap_or_default() })
    }
}

fn about(id: String, call: impl FnOnce(MemoryId) -> MemoryCall) -> Result<Prepared, String> {
    let id = MemoryId::parse(&id).map_err(|refusal| refusal.message)?;
    Ok(hosted(id.to_string(), call(id)))
}

fn hosted(label: String, call: MemoryCall) -> Prepared {
    Hosted::Memory(call).prepared(Effect::Internal, label)
}
