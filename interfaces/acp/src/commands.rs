//! The slash commands that an editor offers, and runs by sending one as a prompt.

use agent_client_protocol::v1::schema::{
    AvailableCommand, AvailableCommandInput, UnstructuredCommandInput,
};
use rutter_client::Host;
use rutter_core::id::RequestId;
use rutter_core::protocol::{CommandInfo, RunCommand, RunsIn};

use crate::error::{Result, invalid};
use crate::prompt::Draft;

/// These are about Rutter rather than the work. They still run if they are typed.
const UNLISTED: [&str; 2] = ["changelog", "gc"];

#[derive(Default, PartialEq)]
pub struct Commands(Vec<CommandInfo>);

impl Commands {
    pub async fn fetch(host: &Host) -> Result<Self> {
        Ok(Self(host.commands(None).await?.items))
    }

    pub fn available(&self) -> Vec<AvailableCommand> {
        let listed = self.0.iter().filter(|command| {
            command.runs_in == RunsIn::Host && !UNLISTED.contains(&command.name.as_str())
        });
        let describe = |command: &CommandInfo| {
            let hint = command.usage.as_ref().map(UnstructuredCommandInput::new);
            AvailableCommand::new(&command.name, &command.description)
                .input(hint.map(AvailableCommandInput::Unstructured))
        };
        listed.map(describe).collect()
    }

    /// The answer to `/help`, which an editor has no screen for.
    pub fn help(&self, draft: &Draft) -> Option<String> {
        let row = |one: AvailableCommand| format!("- `/{}`: {}\n", one.name, one.description);
        (draft.words.trim() == "/help").then(|| self.available().into_iter().map(row).collect())
    }

    /// `None` for an ordinary prompt, which may begin with a path.
    pub fn parse(&self, draft: &Draft, request: &RequestId) -> Result<Option<RunCommand>> {
        let Some(line) = draft.words.trim_start().strip_prefix('/') else { return Ok(None) };
        let (name, args) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if name.is_empty() || name.contains('/') {
            return Ok(None);
        }
        let is_named = |command: &&CommandInfo| command.goes_by(name);
        if self.0.iter().find(is_named).is_some_and(|command| command.runs_in == RunsIn::Client) {
            return Err(invalid(format!(
                "/{name} needs Rutter's own screen; open this session with `rutter resume` or `rutter serve`"
            )));
        }
        if !draft.images.is_empty() {
            return Err(invalid(format!("/{name} takes no images; send them in a prompt")));
        }
        let args = format!("{}{}", args.trim(), draft.context);
        Ok(Some(RunCommand { request_id: request.clone(), name: name.to_owned(), args }))
    }
}
