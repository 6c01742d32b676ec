//! Takes a call of an MCP tool through the gate, and a server's questions to the user.

use std::time::Duration;

use futures_util::FutureExt;
use rutter_core::event::QuestionAsked;
use rutter_core::id::{AskId, CallId, RunId};
use rutter_core::permission::{Access, Remote};
use rutter_core::session::{Command, Report, Session};
use rutter_core::text::one_line;
use rutter_core::tool::{Effect, Question, UiBlock};
use rutter_mcp::{Caller, NamedTool};
use rutter_tools::{
    Action, CANCELLED, Context, Hosted, Job, McpRequest, Prepared, parse_arguments,
};
use serde_json::{Map, Value};

use super::Driver;
use super::toolbox::Toolbox;
use crate::session::SessionLink;

/// Longer arguments are shown whole when the user is asked.
const PLAIN_LABEL_BYTES: usize = 80;
const DESCRIPTION_CHARS: usize = 200;

/// The server checks the arguments against its own schema.
pub fn prepare(tool: &NamedTool, arguments: &str) -> Result<Prepared, String> {
    tool.tool
        .parameters
        .as_ref()
        .map_err(|problem| format!("This tool cannot be used: {problem}."))?;
    let arguments: Map<String, Value> = parse_arguments(arguments)?;
    let shown = |(name, value): (&String, &Value)| {
        format!("{name}: {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let label = arguments.iter().map(shown).collect::<Vec<_>>().join(", ");
    let arguments = Value::Object(arguments);
    let preview = (label.len() > PLAIN_LABEL_BYTES || label.contains('\n'))
        .then(|| UiBlock::Json { value: arguments.clone() });
    let request = McpRequest::Tool { name: tool.tool.name.clone(), arguments };
    Ok(Prepared {
        access: Access {
            remote: Some(Remote::Tool { names: tool.names(), is_mcp: true }),
            ..Access::new(Effect::External)
        },
        label,
        preview,
        action: Action::Hosted(Hosted::Mcp { server: tool.server.clone(), request }),
    })
}

pub fn list_resources(toolbox: &Toolbox, wanted: Option<&str>) -> Result<String, String> {
    if let Some(name) = wanted.filter(|name| toolbox.server(name).is_none()) {
        return Err(no_such_server(toolbox, name));
    }
    let servers =
        toolbox.servers.iter().filter(|(server, _)| wanted.is_none_or(|name| server.name == name));
    let lines = servers.flat_map(|(server, offer)| {
        offer.resources.iter().map(|resource| {
            let about = resource.description.as_ref().or(resource.name.as_ref());
            format!(
                "{}  {}  {}\n",
                server.name,
                resource.uri,
                one_line(about.map_or("", String::as_str), DESCRIPTION_CHARS)
            )
        })
    });
    Ok(Some(lines.collect::<String>())
        .filter(|lines| !lines.is_empty())
        .unwrap_or_else(|| "There are no resources.".to_owned()))
}

impl Driver {
    pub(super) fn mcp_job(
        &self,
        call: &CallId,
        name: String,
        request: McpRequest,
        context: &Context,
    ) -> Job {
        let server =
            self.toolbox.server(&name).cloned().ok_or_else(|| no_such_server(&self.toolbox, &name));
        let asker = Asker {
            session: self.session.clone(),
            run: self.run.clone(),
            call: call.clone(),
            server: name,
        };
        let asker = self.world.client.kind.can_ask().then_some(asker);
        let patience = Duration::from_millis(self.world.config.mcp.call_timeout_ms.get());
        Job::new(context, move |context, progress, cancel| async move {
            let mut caller = Caller { patience, progress, ask: None };
            if let Some(asker) = asker {
                caller.ask = Some(Box::new(move |questions| {
                    asker.clone().ask(questions).map(Option::unwrap_or_default).boxed()
                }));
            }
            let answer = async {
                match request {
                    McpRequest::Tool { name, arguments } => {
                        server?.call_tool(&name, arguments, &caller, &context).await
                    }
                    McpRequest::Resource { uri } => {
                        server?.read_resource(&uri, &caller, &context).await
                    }
                }
            };
            cancel.run_until_cancelled(answer).await.ok_or(CANCELLED)?
        })
    }
}

#[derive(Clone)]
struct Asker {
    session: SessionLink,
    run: RunId,
    call: CallId,
    server: String,
}

impl Asker {
    async fn ask(mut self, questions: Vec<Question>) -> Option<Vec<Vec<String>>> {
        // One call may be approved, and then ask several times.
        let overview = &self.session.current().overview;
        let id =
            AskId::new(&overview.session.id, &format!("{}_{}", self.call, overview.seq).into());
        let asked = QuestionAsked {
            id: self.call,
            interaction_id: id.clone(),
            questions,
            server: Some(self.server),
        };
        self.session.execute(vec![Command::Report(self.run, Report::fact(asked))]).await.ok()?;
        let is_open = |session: &Session| {
            session
                .overview
                .pending
                .interactions
                .iter()
                .any(|open| open.request.interaction_id == id)
        };
        let session = self.session.state.wait_for(|session| !is_open(session)).await.ok()?.clone();
        let answered = session
            .run
            .as_ref()?
            .elicited
            .as_ref()
            .filter(|answered| answered.interaction_id == id)?;
        Some(answered.answer.clone())
    }
}

fn no_such_server(toolbox: &Toolbox, name: &str) -> String {
    let known: Vec<_> = toolbox.servers.iter().map(|(server, _)| &*server.name).collect();
    format!(
        "There is no MCP server named {:?}. These are running: {}.",
        one_line(name, 80),
        known.join(", ")
    )
}
