//! What a message of the conversation is, which its text alone does not say.

use std::sync::Arc;

use crate::event::{ContextSource, GovernorMode, Stub, ToolCompleted};
use crate::message::Call;
use crate::protocol::{ElisionState, SegmentElision};
use crate::text::one_line;
use crate::tool::FileVersion;

const LABEL_CHARS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Note {
    /// The user's own words.
    Prompt,
    /// With the names of its sources.
    Context(Arc<str>),
    Checkpoint,
    /// Anything else that is said in the user's place.
    Remark,
    Reply,
    Result(Arc<ResultNote>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ResultNote {
    pub tool: String,
    pub label: String,
    pub succeeded: bool,
    pub file: Option<FileVersion>,
    pub elided: Option<SegmentElision>,
}

impl Note {
    pub fn is_recall(&self) -> bool {
        matches!(self, Self::Context(sources) if &**sources == ContextSource::MEMORY)
    }

    pub fn result(&self) -> Option<&ResultNote> {
        match self {
            Self::Result(result) => Some(result),
            _ => None,
        }
    }
}

impl ResultNote {
    pub fn of(call: &Call) -> Self {
        let tool = one_line(&call.name, LABEL_CHARS);
        Self { tool, label: String::new(), succeeded: false, file: None, elided: None }
    }

    pub fn settle(&mut self, result: &ToolCompleted) {
        self.label = one_line(&result.label, LABEL_CHARS);
        (self.succeeded, self.file) = (!result.is_error, result.files.first().cloned());
    }

    pub fn elide(&mut self, stub: &Stub, mode: GovernorMode) {
        let state =
            if mode == GovernorMode::On { ElisionState::Stubbed } else { ElisionState::Shadow };
        self.elided =
            Some(SegmentElision { reason: stub.reason, state, tokens_saved: stub.tokens_saved });
    }

    pub fn caption(&self) -> String {
        format!("{} {}", self.tool, self.label).trim_end().to_owned()
    }
}
