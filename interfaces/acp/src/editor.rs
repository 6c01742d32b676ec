//! The editor, as one session sees it.

use agent_client_protocol::v1::schema::{
    ClientCapabilities, ContentChunk, ElicitationCapabilities, Notice, NoticeSeverity,
    PermissionOption, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    SessionId, SessionNotification, SessionUpdate, ToolCallUpdate,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Client, JsonRpcResponse};
use rutter_core::text::escape_markdown;
use rutter_core::view::{Level, NoticeView};

use crate::error::{Result, for_editor};

#[derive(Clone)]
pub struct Editor {
    pub connection: ConnectionTo<Client>,
    pub session: SessionId,
    pub abilities: Abilities,
}

/// The optional parts of the protocol that it has.
#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub forms: bool,
    pub notices: bool,
}

/// A button, and what pressing it means.
pub struct Offer<T> {
    option: PermissionOption,
    meaning: T,
}

/// Why the user gave no answer.
pub enum Unanswered {
    /// The user stopped the prompt instead.
    Cancelled,
    /// The editor could not ask, or answered with something that was not on offer.
    Unable,
}

impl Abilities {
    pub fn of(capabilities: &ClientCapabilities) -> Self {
        let ClientCapabilities { elicitation, session, .. } = capabilities;
        Self {
            forms: elicitation.as_ref().is_some_and(ElicitationCapabilities::supports_form),
            notices: session.as_ref().is_some_and(|session| session.notices.is_some()),
        }
    }
}

impl<T> Offer<T> {
    pub fn new(id: &str, name: impl Into<String>, kind: PermissionOptionKind, meaning: T) -> Self {
        Self { option: PermissionOption::new(id.to_owned(), name, kind), meaning }
    }
}

impl Editor {
    pub fn update(&self, update: SessionUpdate) {
        let notification = SessionNotification::new(self.session.clone(), update);
        // It fails only once the editor has gone, which ends every session.
        _ = self.connection.send_notification(notification);
    }

    /// A message of its own. The blank line is for editors that join all chunks.
    pub fn say(&self, markdown: &str) {
        let chunk = ContentChunk::new(format!("\n\n{}\n\n", markdown.trim()).into());
        self.update(SessionUpdate::AgentMessageChunk(chunk.message_id(new_id().as_str())));
    }

    pub fn notice(&self, NoticeView { level, text, .. }: &NoticeView) {
        if !self.abilities.notices {
            return self.say(&remark(text));
        }
        let severity = match level {
            Level::Info => NoticeSeverity::Info,
            Level::Warning => NoticeSeverity::Warning,
            Level::Error => NoticeSeverity::Error,
        };
        self.update(SessionUpdate::Notice(Notice::new(severity, text)));
    }

    pub fn warn(&self, problem: impl ToString) {
        self.notice(&NoticeView { level: Level::Warning, text: problem.to_string(), card: None });
    }

    /// Dropping the future withdraws the request.
    pub async fn choose<T>(
        &self,
        about: ToolCallUpdate,
        offers: Vec<Offer<T>>,
    ) -> std::result::Result<T, Unanswered> {
        let options = offers.iter().map(|offer| offer.option.clone()).collect();
        let request = RequestPermissionRequest::new(self.session.clone(), about, options);
        let response = self.connection.send_request(request).block_task().await;
        match response.map(|response| response.outcome) {
            Ok(RequestPermissionOutcome::Selected(chosen)) => offers
                .into_iter()
                .find(|offer| offer.option.option_id == chosen.option_id)
                .map(|offer| offer.meaning)
                .ok_or(Unanswered::Unable),
            Ok(RequestPermissionOutcome::Cancelled) => Err(Unanswered::Cancelled),
            _ => Err(Unanswered::Unable),
        }
    }
}

/// Rutter's own words, set apart from the model's.
pub fn remark(text: &str) -> String {
    format!("> {}", escape_markdown(text))
}

pub fn respond<T: JsonRpcResponse>(responder: Responder<T>, outcome: Result<T>) {
    // As for an update.
    _ = responder.respond_with_result(outcome.map_err(for_editor));
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
