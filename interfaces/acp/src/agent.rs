//! Routes the editor's requests. Nothing here waits, so a slow session never holds up a cancel.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::*;
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Client, Error};
use rutter_client::SessionQuery;
use rutter_core::refusal::{self, Refusal};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::editor::{Abilities, respond};
use crate::error::Result;
use crate::hosts::{Hosts, Place, folder};
use crate::session::{Opening, Request, Session};

/// How long sessions get to cancel the editor's prompts, once it has gone.
const LEAVING_PATIENCE: Duration = Duration::from_secs(3);

type Mailboxes = HashMap<SessionId, UnboundedSender<Request>>;

pub struct Agent {
    hosts: Arc<Hosts>,
    abilities: OnceLock<Abilities>,
    /// A session ends when it is taken out of here.
    sessions: Mutex<Mailboxes>,
    tasks: TaskTracker,
    leaving: CancellationToken,
}

impl Agent {
    pub fn new(hosts: Hosts) -> Self {
        Self {
            hosts: Arc::new(hosts),
            abilities: OnceLock::new(),
            sessions: Mutex::default(),
            tasks: TaskTracker::new(),
            leaving: CancellationToken::new(),
        }
    }

    pub fn take(
        self: &Arc<Self>,
        request: ClientRequest,
        responder: Responder<Value>,
        connection: ConnectionTo<Client>,
    ) -> std::result::Result<(), Error> {
        macro_rules! open {
            ($opening:expr, $request:ident) => {{
                let place = Place {
                    cwd: $request.cwd,
                    additional_directories: $request.additional_directories,
                    mcp_servers: $request.mcp_servers,
                };
                self.tasks.spawn(self.clone().open($opening, place, responder, connection));
            }};
        }
        match request {
            ClientRequest::InitializeRequest(request) => {
                self.abilities.get_or_init(|| Abilities::of(&request.client_capabilities));
                respond(responder.cast(), Ok(introduction()));
            }
            ClientRequest::NewSessionRequest(new) => open!(Opening::New, new),
            ClientRequest::LoadSessionRequest(load) => open!(Opening::Load(load.session_id), load),
            ClientRequest::ResumeSessionRequest(resume) => {
                open!(Opening::Resume(resume.session_id), resume)
            }
            ClientRequest::ListSessionsRequest(request) => {
                let hosts = self.hosts.clone();
                self.tasks
                    .spawn(async move { respond(responder.cast(), list(&hosts, request).await) });
            }
            ClientRequest::DeleteSessionRequest(request) => {
                let agent = self.clone();
                self.tasks.spawn(async move {
                    respond(responder.cast(), agent.delete(&request.session_id).await)
                });
            }
            ClientRequest::CloseSessionRequest(CloseSessionRequest { session_id, .. }) => {
                self.pass(&session_id, Request::Close(responder.cast()));
                self.sessions().remove(&session_id);
            }
            ClientRequest::PromptRequest(request) => {
                self.pass(&request.session_id, Request::Prompt(request.prompt, responder.cast()))
            }
            ClientRequest::SetSessionModeRequest(request) => {
                self.pass(&request.session_id, Request::SetMode(request.mode_id, responder.cast()))
            }
            ClientRequest::SetSessionConfigOptionRequest(request) => self.pass(
                &request.session_id,
                Request::SetOption(request.config_id, request.value, responder.cast()),
            ),
            _ => return responder.respond_with_error(Error::method_not_found()),
        }
        Ok(())
    }

    pub fn cancel(&self, session: &SessionId) {
        self.pass(session, Request::Cancel);
    }

    pub async fn leave(&self) {
        self.leaving.cancel();
        self.sessions().clear();
        self.tasks.close();
        _ = tokio::time::timeout(LEAVING_PATIENCE, self.tasks.wait()).await;
        self.hosts.close().await;
    }

    async fn open(
        self: Arc<Self>,
        opening: Opening,
        place: Place,
        responder: Responder<Value>,
        connection: ConnectionTo<Client>,
    ) {
        let abilities = self.abilities.get().copied().unwrap_or_default();
        let opened = Session::open(self.hosts.clone(), opening, place, connection, abilities);
        let (session, response) = match self.leaving.run_until_cancelled(opened).await {
            Some(Ok(opened)) => opened,
            Some(Err(error)) => return respond(responder, Err(error)),
            None => return,
        };
        let (mailbox, requests) = unbounded_channel();
        self.sessions().insert(session.id().clone(), mailbox);
        // Before any update, since an editor drops those of a session that it does not know yet.
        respond(responder, Ok(response));
        session.serve(requests).await;
    }

    async fn delete(&self, id: &SessionId) -> Result<DeleteSessionResponse> {
        match self.hosts.visit().await?.delete_session(&id.0).await {
            Err(error) if error.code() != Some(refusal::ErrorCode::NotFound) => return Err(error),
            _ => self.sessions().remove(id),
        };
        Ok(DeleteSessionResponse::new())
    }

    fn pass(&self, id: &SessionId, request: Request) {
        let undelivered = match self.sessions().get(id) {
            Some(mailbox) => mailbox.send(request).err().map(|returned| returned.0),
            None => Some(request),
        };
        if let Some(request) = undelivered {
            let message = format!("session {:?} is not open here; load it, or start one", id.0);
            request.refuse(Refusal::new(refusal::ErrorCode::NotFound, message).into());
        }
    }

    fn sessions(&self) -> MutexGuard<'_, Mailboxes> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn introduction() -> InitializeResponse {
    let sessions = SessionCapabilities::new()
        .list(SessionListCapabilities::new())
        .resume(SessionResumeCapabilities::new())
        .close(SessionCloseCapabilities::new())
        .delete(SessionDeleteCapabilities::new())
        .additional_directories(SessionAdditionalDirectoriesCapabilities::new());
    let capabilities = AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(PromptCapabilities::new().image(true).embedded_context(true))
        .mcp_capabilities(McpCapabilities::new().http(true))
        .session_capabilities(sessions);
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_capabilities(capabilities)
        .agent_info(Implementation::new("rutter", env!("CARGO_PKG_VERSION")).title("Rutter"))
}

/// Editors start a session whenever their panel opens, so those that had no prompt are left out.
async fn list(hosts: &Hosts, request: ListSessionsRequest) -> Result<ListSessionsResponse> {
    let workspace = request.cwd.as_deref().map(folder).transpose()?;
    let query =
        SessionQuery { workspace: workspace.as_deref(), cursor: request.cursor, limit: None };
    let page = hosts.visit().await?.sessions(&query).await?;
    let sessions =
        page.items.into_iter().filter(|session| session.title.is_some()).map(|session| {
            SessionInfo::new(
                session.id.to_string(),
                request.cwd.clone().unwrap_or(session.workspace),
            )
            .title(session.title)
            .updated_at(session.updated_at.to_string())
        });
    Ok(ListSessionsResponse::new(sessions.collect()).next_cursor(page.next))
}
