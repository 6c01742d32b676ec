//! Has the model write or revise an agent's instructions.

use std::sync::Arc;

use rutter_core::event::Purpose;
use rutter_core::message::answer_in;
use rutter_core::model::Finish;
use rutter_core::protocol::{AgentValues, DraftAgent};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_resources::agents::read_draft;

use crate::client::Client;
use crate::runtime::drafts::check_request;
use crate::runtime::{Runtime, Scope};

const FALLBACK_NAME_CHARS: usize = 30;

const GUIDANCE: &str = "You write the definition of an agent that works in a user's project, with tools \
    to read, search and edit files and to run commands. It already knows how to use them. Write what \
    sets this one apart, addressed to it as \"you\": its role, its goal, what is in and out of its scope, \
    how it should go about the work, what it must not do, and the form of its answer. Be concrete, stay \
    under 300 words, invent no facts about the project, and use the language of the request. When you are \
    given a current definition, make the change that is asked for and keep the rest word for word.\n\n\
    Reply with the file alone, in this form:\n\n---\nname: Two Or Three Words\n\
    description: One sentence on what it does and when to use it.\n---\n\nThe instructions, in Markdown.";

impl Runtime {
    /// Dropping the future ends the call.
    pub async fn draft_agent(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        DraftAgent { request, current }: DraftAgent,
    ) -> Result<AgentValues, Refusal> {
        let (request, current) = (check_request(&request, "request")?, current.unwrap_or_default());
        let reply = self
            .draft(client, scope, Purpose::AgentDraft, GUIDANCE, describe_task(request, &current))
            .await?;
        let mut draft = read_draft(&answer_in(&reply.blocks), current);
        if draft.instructions.is_empty() || reply.finish == Finish::Length {
            let message = "the model did not finish the instructions; try again";
            return Err(Refusal::new(ErrorCode::ProviderUnavailable, message));
        }
        if draft.name.trim().is_empty() {
            draft.name = one_line(request, FALLBACK_NAME_CHARS);
        }
        Ok(draft)
    }
}

fn describe_task(request: &str, current: &AgentValues) -> String {
    let AgentValues { name, description, instructions, .. } = current;
    if instructions.trim().is_empty() {
        return format!("Write an agent for this:\n\n{request}");
    }
    format!(
        "<current>\n---\nname: {name}\ndescription: {description}\n---\n\n{instructions}\n</current>\n\nChange it as follows:\n\n{request}"
    )
}
