//! Has the model write an agent or a skill. It is a side call of the session that asks, or else of the workspace.

use std::sync::Arc;

use rutter_core::event::{Event, Purpose};
use rutter_core::permission::Intent;
use rutter_core::refusal::Refusal;
use rutter_core::session::{Command, Session};
use rutter_core::workspace::{Workspace, WorkspaceCommand};
use rutter_providers::Reply;

use super::{Runtime, Scope};
use crate::children::stopped;
use crate::client::Client;
use crate::run::LoneCall;
use crate::services::blocking;
use crate::world::{World, not_configured};

const MAX_REQUEST_CHARS: usize = 20_000;
const MAX_OUTPUT_TOKENS: u64 = 8_192;

pub fn check_request<'a>(request: &'a str, field: &str) -> Result<&'a str, Refusal> {
    let fits = (1..=MAX_REQUEST_CHARS).contains(&request.trim().chars().count());
    fits.then(|| request.trim()).ok_or_else(|| {
        Refusal::invalid(format!("say what you want of it, in 1 to {MAX_REQUEST_CHARS} characters"))
            .about(field)
    })
}

impl Runtime {
    /// Dropping the future ends the call.
    pub(super) async fn draft(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        purpose: Purpose,
        system: &'static str,
        text: String,
    ) -> Result<Reply, Refusal> {
        client.authorise(Intent::Start)?;
        let (workspace, _) = self.situation(client, scope).await?;
        let session = match scope {
            Scope::Session(id) => self.state(&self.find(id).await?).await?,
            Scope::Client | Scope::Workspace(_) => Arc::default(),
        };
        let place = workspace.clone();
        let (owner, asker) = (client.clone(), session.clone());
        let world = Arc::new(blocking(move || World::resolve(owner, &place, &asker)).await??);
        if world.endpoint.provider().is_none() {
            return Err(not_configured("a recording cannot write a draft; choose a model"));
        }
        let call = LoneCall { purpose, system, text, max_output_tokens: MAX_OUTPUT_TOKENS };
        let give_up = self.stopping().child_token();
        let _give_up_when_dropped = give_up.clone().drop_guard();
        let held = (self.services.runs.begin(), self.services.activity.begin());

        // A task of its own records the outcome even when this request is dropped.
        let runtime = self.clone();
        let reply = tokio::spawn(async move {
            let _held = held;
            let record = |event| runtime.record_draft(&workspace, &session, event);
            call.make(runtime.services.clone(), world, &give_up, record).await
        });
        reply.await.map_err(|_| stopped())?
    }

    async fn record_draft(
        &self,
        workspace: &Workspace,
        session: &Session,
        event: Event,
    ) -> Result<(), Refusal> {
        let summary = &session.overview.session;
        // A subagent's spend would count against the run that it works for.
        if session.overview.seq > 0 && summary.parent.is_none() {
            return self.execute(summary, vec![Command::Aside(event)]).await.map(drop);
        }
        if !self.ask_workspace(&workspace.id, None).await?.exists() {
            let open = WorkspaceCommand::Use { path: workspace.path.clone() };
            self.ask_workspace(&workspace.id, Some(open)).await?;
        }
        let record = WorkspaceCommand::SideCall(Box::new(event));
        self.ask_workspace(&workspace.id, Some(record)).await.map(drop)
    }
}
