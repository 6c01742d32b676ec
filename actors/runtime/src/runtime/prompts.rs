//! Giving a session work, taking it back, and answering what a run asks.

use std::sync::Arc;

use rutter_core::event::{InputQueued, Resolver};
use rutter_core::id::{AskId, Digest, RequestId, RunId};
use rutter_core::message::Image;
use rutter_core::permission::Intent;
use rutter_core::protocol::{ApprovalAnswer, Compact, Continue, MAX_ATTACHMENTS, Prompt, Receipt};
use rutter_core::refusal::Refusal;
use rutter_core::session::{Command, Session};
use rutter_core::view::{SessionSummary, Status};
use rutter_tools::prepare_image;

use super::{Runtime, Scope};
use crate::active_agent;
use crate::client::Client;
use crate::run::check_schema;
use crate::services::blocking;
use crate::session::{CancelRun, Sponsor, StartShell, Submit, Withdraw, Work};
use crate::settings::Settings;
use crate::tool_world::ToolWorld;
use crate::world::World;

const LOOK_AT_DATA: &str = "Look at this data, and tell me what stands out.";

impl Runtime {
    pub async fn prompt(
        &self,
        client: &Arc<Client>,
        id: &str,
        prompt: Prompt,
    ) -> Result<Receipt, Refusal> {
        let summary = self.find(id).await?;
        self.submit_prompt(client, &summary, self.state(&summary).await?, Vec::new(), prompt).await
    }

    pub async fn continue_session(
        &self,
        client: &Arc<Client>,
        id: &str,
        request: Continue,
    ) -> Result<Receipt, Refusal> {
        if let Some(goal) = request.goal {
            return self.continue_goal(client, id, goal, request.cancel_on_disconnect).await;
        }
        self.submit(
            client,
            &self.find(id).await?,
            Vec::new(),
            Work::Continue,
            request.cancel_on_disconnect,
        )
        .await
    }

    pub async fn compact(
        &self,
        client: &Arc<Client>,
        id: &str,
        request: Compact,
    ) -> Result<Receipt, Refusal> {
        let work = Work::Compact { focus: request.focus };
        self.submit(client, &self.find(id).await?, Vec::new(), work, request.cancel_on_disconnect)
            .await
    }

    /// Runs what the user typed in the session's shell. It needs no approval and no provider.
    pub async fn run_shell(
        &self,
        client: &Arc<Client>,
        id: &str,
        command: String,
    ) -> Result<Receipt, Refusal> {
        client.authorise(Intent::RunCommand)?;
        let (workspace, session) = self.situation(client, Scope::Session(id)).await?;
        session.overview.session.require_own()?;
        let (owner, state) = (client.clone(), session.clone());
        let world = blocking(move || {
            let settings = Settings::load(&owner, &workspace)?;
            let policy =
                settings.policy(&owner, &workspace.path).unwrap_or_else(|_| owner.policy());
            let mut world = ToolWorld::new(&owner, &workspace, &state, &settings)?;
            world.is_sandboxed = !state.policy(&policy).sandbox.is_off();
            Ok::<_, Refusal>((world, settings.config))
        });
        let ((world, config), summary) = (world.await??, &session.overview.session);
        let start = StartShell { command, client: client.clone(), world };
        let _admitted = self.admit(&summary.workspace_id, &config).await?;
        self.ask_session(&summary.workspace_id, &summary.id, start).await
    }

    pub async fn cancel(
        &self,
        client: &Arc<Client>,
        id: &str,
        run: Option<RunId>,
    ) -> Result<bool, Refusal> {
        let (session, is_any_run) = (self.find(id).await?, run.is_none());
        let cancel = CancelRun { run, client: client.clone() };
        let had_run = self.ask_session(&session.workspace_id, &session.id, cancel).await?;
        // Subagents may be in the background, or belong to a run that has no actor to stop them.
        let overview = &self.state(&session).await?.overview;
        let has_subagents = overview.children().any(|row| !row.status.has_ended());
        if !has_subagents || !(had_run || is_any_run) {
            return Ok(had_run);
        }
        if !had_run {
            client.authorise(Intent::Cancel)?;
        }
        self.dismiss_all(overview, |_| true).await.map(|()| true)
    }

    pub async fn withdraw(
        &self,
        client: &Arc<Client>,
        id: &str,
        request: RequestId,
    ) -> Result<(), Refusal> {
        let session = self.find(id).await?;
        self.ask_session(
            &session.workspace_id,
            &session.id,
            Withdraw { request, client: client.clone() },
        )
        .await
    }

    pub async fn approve(
        &self,
        client: &Arc<Client>,
        id: AskId,
        answer: ApprovalAnswer,
    ) -> Result<(), Refusal> {
        let session = id.session();
        self.settle(client, session.as_str(), Command::Approve { id, answer, by: Resolver::User })
            .await
    }

    pub async fn answer(
        &self,
        client: &Arc<Client>,
        id: AskId,
        answer: Vec<Vec<String>>,
    ) -> Result<(), Refusal> {
        let session = id.session();
        self.settle(client, session.as_str(), Command::Answer { id, answer, by: Resolver::User })
            .await
    }

    /// Checks an image, shrinks it if providers would refuse it, and stores it.
    pub async fn put_image(&self, client: &Client, data: Vec<u8>) -> Result<Image, Refusal> {
        client.authorise(Intent::Start)?;
        let prepared = blocking(|| prepare_image(data)).await?.map_err(Refusal::invalid)?;
        self.journal().put_blob(prepared.data).await?;
        Ok(prepared.image)
    }

    pub async fn blob(&self, hash: Digest) -> Result<Vec<u8>, Refusal> {
        self.journal().with(move |store| store.blob(hash.as_str())).await
    }

    /// `session` is the state that the prompt will meet, after the `first` commands.
    pub(super) async fn submit_prompt(
        &self,
        client: &Arc<Client>,
        summary: &SessionSummary,
        session: Arc<Session>,
        mut first: Vec<Command>,
        prompt: Prompt,
    ) -> Result<Receipt, Refusal> {
        let Prompt {
            request_id,
            text,
            display,
            attachments,
            datasets,
            delivery,
            output_schema,
            goal,
            cancel_on_disconnect,
        } = prompt;
        if let Some(schema) = output_schema.clone() {
            blocking(move || check_schema(&schema)).await??;
        }
        let mut images = Vec::new();
        // One past the limit is enough for the decision to refuse.
        for hash in attachments.into_iter().take(MAX_ATTACHMENTS + 1) {
            images.push(self.put_image(client, self.blob(hash).await?).await?);
        }
        let scope = match first.first() {
            Some(Command::Create(_)) => Scope::Workspace(summary.workspace_id.as_str()),
            _ => Scope::Session(summary.id.as_str()),
        };
        let expanded = match display.is_none() && goal.is_none() {
            true => self.expand(client, scope, &text).await?,
            false => None,
        };
        let (text, display) = match expanded {
            Some(expanded) => (expanded, Some(text)),
            None => (text, display),
        };
        let (attached, summaries) = self.attach(datasets).await?;
        first.extend(attached);
        let (text, display) = match summaries.is_empty() {
            true => (text, display),
            false if text.trim().is_empty() => {
                (format!("{LOOK_AT_DATA}{summaries}"), Some(LOOK_AT_DATA.to_owned()))
            }
            false => (format!("{text}{summaries}"), display.or(Some(text))),
        };
        let mut input = InputQueued {
            request_id,
            delivery,
            text,
            display,
            attachments: images,
            output_schema,
            source: None,
        };
        let world = self.world(client, session.clone()).await?;
        if let Some(goal) = goal {
            first.push(super::goals::prompt_as_goal(&mut input, goal, &session, &world)?);
        }
        let (work, sponsor) = (Work::Prompt(input), Sponsor { world, cancel_on_disconnect });
        self.hand_over(summary, Submit { first, work, sponsor }).await
    }

    pub(super) async fn submit(
        &self,
        client: &Arc<Client>,
        summary: &SessionSummary,
        first: Vec<Command>,
        work: Work,
        cancel_on_disconnect: bool,
    ) -> Result<Receipt, Refusal> {
        let sponsor = Sponsor {
            world: self.world(client, self.state(summary).await?).await?,
            cancel_on_disconnect,
        };
        self.hand_over(summary, Submit { first, work, sponsor }).await
    }

    pub(super) async fn hand_over(
        &self,
        to: &SessionSummary,
        submit: Submit,
    ) -> Result<Receipt, Refusal> {
        self.sweep_if_due(&submit.sponsor.world.client);
        let _admitted = self.admit(&to.workspace_id, &submit.sponsor.world.config).await?;
        self.ask_session(&to.workspace_id, &to.id, submit).await
    }

    /// Answering a run that was interrupted also continues it, in the answering client's world.
    pub(super) async fn settle(
        &self,
        client: &Arc<Client>,
        id: &str,
        answer: Command,
    ) -> Result<(), Refusal> {
        client.authorise(Intent::Answer)?;
        let summary = self.find(id).await?;
        if summary.parent.is_some() {
            return self.settle_for_subagent(client, &summary, answer).await;
        }
        if self
            .state(&summary)
            .await?
            .overview
            .run
            .as_ref()
            .is_some_and(|run| run.status == Status::Interrupted)
        {
            return self
                .submit(client, &summary, vec![answer], Work::Continue, false)
                .await
                .map(drop);
        }
        self.execute(&summary, vec![answer]).await.map(drop)
    }

    pub(super) async fn world(
        &self,
        client: &Arc<Client>,
        session: Arc<Session>,
    ) -> Result<Arc<World>, Refusal> {
        session.overview.session.require_own()?;
        let (client, workspace) = (
            client.clone(),
            self.ask_workspace(&session.overview.session.workspace_id, None).await?,
        );
        let world = blocking(move || {
            let world = World::resolve(client, &workspace, &session)?;
            // The run looks its agent up again. This is to refuse a prompt that could not start.
            if let Some(id) = &session.overview.session.agent {
                active_agent::find(&world.agents, id)?;
            }
            Ok(Arc::new(world))
        });
        world.await?
    }
}
