//! Creating, listing, changing and deleting sessions.

use std::sync::Arc;

use rutter_core::event::SessionCreated;
use rutter_core::id::MemoryId;
use rutter_core::id::SessionId;
use rutter_core::permission::{Grant, Intent};
use rutter_core::proof::Criterion;
use rutter_core::protocol::{
    ContextUsage, CreateSession, Page, SavedGrant, SearchHit, SessionDetail, SessionPatch,
};
use rutter_core::refusal::ErrorCode;
use rutter_core::refusal::Refusal;
use rutter_core::session::{Command, ProofCommand, Session};
use rutter_core::view::{Approval, SessionSummary, Status};
use rutter_core::workspace::Workspace;

use super::{Runtime, Scope};
use crate::catalog::{self, SessionFilter};
use crate::client::Client;
use crate::run::typical_prefix_tokens;
use crate::services::{blocking, new_id, now};

impl Runtime {
    pub async fn create_session(
        &self,
        client: &Arc<Client>,
        mut request: CreateSession,
    ) -> Result<SessionDetail, Refusal> {
        client.authorise(request.preset.map_or(Intent::Start, Intent::ChoosePreset))?;
        let workspace = self.workspace_for_session(client, &request.workspace).await?;
        if let Some(mode) = request.sandbox {
            let scope = Scope::Workspace(workspace.id.as_str());
            self.check_sandbox_choice(client, scope, mode).await?;
        }
        request.agent = self.first_agent(client, &workspace, request.agent).await?;
        // Creating a session with the same first prompt again finds the same session.
        let seed = request.prompt.as_ref().map_or_else(new_id, |prompt| {
            format!("{}\n{}\n{}", workspace.id, prompt.request_id, prompt.text)
        });
        let id = self.session_id_from(seed).await?;
        client.note_sandbox_choice(&id, request.sandbox);
        client.note_own_session(&id);
        if !(request.worktree || client.flags.worktree) {
            return self.create_in(client, workspace, id, request).await;
        }
        let worktree = self.add_worktree(client, &workspace.id, &id).await?;
        let created = self.create_in(client, worktree.workspace.clone(), id, request).await;
        self.keep_if_used(worktree, created).await
    }

    async fn create_in(
        &self,
        client: &Arc<Client>,
        workspace: Workspace,
        id: SessionId,
        request: CreateSession,
    ) -> Result<SessionDetail, Refusal> {
        let CreateSession {
            model, effort, agent, preset, sandbox, title, criteria, prompt, ..
        } = request;
        let summary = SessionSummary {
            id: id.clone(),
            workspace_id: workspace.id.clone(),
            ..SessionSummary::default()
        };
        let mut create = vec![
            Command::Create(SessionCreated {
                session_id: id,
                workspace_id: workspace.id,
                workspace: workspace.path,
                parent: None,
            }),
            Command::Update(SessionPatch {
                title,
                model,
                effort,
                agent,
                preset,
                sandbox,
                ..SessionPatch::default()
            }),
        ];
        let source = super::proof::source_of(client);
        let add =
            |criterion: Criterion| Command::Proof(ProofCommand::Set(criterion.into(), source));
        create.extend(criteria.into_iter().map(add));
        let Some(prompt) = prompt else {
            return Ok(self.execute(&summary, create).await?.overview.clone().into());
        };
        let to_be = Session::default().decide(create.clone(), now())?.session;
        let receipt = self.submit_prompt(client, &summary, Arc::new(to_be), create, prompt).await?;
        Ok(SessionDetail {
            receipt: Some(receipt),
            ..self.state(&summary).await?.overview.clone().into()
        })
    }

    /// `workspace` is an id, or any folder inside one.
    pub async fn list_sessions(
        &self,
        workspace: Option<&str>,
        mut filter: SessionFilter,
    ) -> Result<Page<SessionSummary>, Refusal> {
        if let Some(workspace) = workspace {
            filter.workspace = Some(self.locate(workspace).await?.id);
        }
        self.journal().with(move |store| catalog::list(store, &filter)).await
    }

    /// Sessions whose title holds the query, then those whose text does.
    pub async fn search(&self, query: String, limit: usize) -> Result<Vec<SearchHit>, Refusal> {
        let services = self.services.clone();
        blocking(move || services.search.find(&services.journal, &query, limit)).await?
    }

    pub async fn session(&self, id: &str) -> Result<SessionDetail, Refusal> {
        Ok(self.standing(&self.find(id).await?).await?.overview.into())
    }

    pub async fn context_usage(&self, id: &str) -> Result<ContextUsage, Refusal> {
        Ok(self.standing(&self.find(id).await?).await?.context_usage(typical_prefix_tokens()))
    }

    pub async fn update_session(
        &self,
        client: &Arc<Client>,
        id: &str,
        mut patch: SessionPatch,
    ) -> Result<SessionDetail, Refusal> {
        let session = self.find(id).await?;
        let rest = SessionPatch { agent: None, model: None, effort: None, ..patch.clone() };
        match rest == SessionPatch::default() {
            true => client.authorise_unless_own(&session.id, Intent::Manage)?,
            false => client.authorise(patch.preset.map_or(Intent::Manage, Intent::ChoosePreset))?,
        }
        if let Some(mode) = patch.sandbox {
            self.check_sandbox_choice(client, Scope::Session(id), mode).await?;
        }
        session.require_own()?;
        if let Some(name) = patch.agent.take() {
            let workspace = self.ask_workspace(&session.workspace_id, None).await?;
            patch.agent = Some(self.choose_agent(client, &workspace, name).await?);
        }
        client.note_sandbox_choice(&session.id, patch.sandbox);
        Ok(self.execute(&session, vec![Command::Update(patch)]).await?.overview.clone().into())
    }

    pub async fn delete_session(
        &self,
        client: &Client,
        id: &str,
    ) -> Result<SessionSummary, Refusal> {
        client.authorise(Intent::Manage)?;
        let session = self.find(id).await?;
        session.require_own()?;
        // Its subagents go first, so that a crash leaves none that nothing leads to.
        self.state(&session).await?.decide([Command::Delete], now())?;
        for subagent in self.descendants(&session).await?.iter().rev() {
            self.delete_one(subagent).await?;
        }
        self.delete_one(&session).await
    }

    /// Its subagents at every depth, the oldest first.
    pub(super) async fn descendants(
        &self,
        session: &SessionSummary,
    ) -> Result<Vec<SessionSummary>, Refusal> {
        let session = session.clone();
        self.journal().with(move |store| catalog::descendants(store, &session)).await
    }

    async fn delete_one(&self, session: &SessionSummary) -> Result<SessionSummary, Refusal> {
        let session = self.execute(session, vec![Command::Delete]).await?;
        match self
            .services
            .memories
            .forget(MemoryId::of_summary(&session.overview.session.id), true)
            .await
        {
            Err(refusal) if refusal.code != ErrorCode::NotFound => return Err(refusal),
            _ => {}
        }
        let (services, id) = (self.services.clone(), session.overview.session.id.clone());
        let tidy = blocking(move || {
            // Most sessions have none.
            _ = std::fs::remove_dir_all(services.spill_folder(&id));
            _ = std::fs::remove_dir_all(services.task_outputs.session_folder(&id));
            services.search.forget(&id);
        });
        tidy.await?;
        Ok(session.overview.session.clone())
    }

    pub async fn grants(&self, id: &str) -> Result<Vec<SavedGrant>, Refusal> {
        Ok(saved_grants(&self.standing(&self.find(id).await?).await?.grants))
    }

    /// Answers with the grants that are left.
    pub async fn revoke_grant(
        &self,
        client: &Client,
        id: &str,
        grant: String,
    ) -> Result<Vec<SavedGrant>, Refusal> {
        client.authorise(Intent::Manage)?;
        let session =
            self.execute(&self.find(id).await?, vec![Command::RevokeGrant(grant)]).await?;
        Ok(saved_grants(session.grants()))
    }

    pub async fn pending_approvals(&self) -> Result<Vec<Approval>, Refusal> {
        let mut approvals = Vec::new();
        let open = self.journal().with(catalog::open).await?;
        for session in open.iter().filter(|session| session.status == Status::AwaitingInput) {
            approvals
                .extend(self.standing(session).await?.overview.pending.of(&session.id).approvals);
        }
        Ok(approvals)
    }
}

fn saved_grants(grants: &[Grant]) -> Vec<SavedGrant> {
    let grants = grants.iter().cloned();
    grants.map(|grant| SavedGrant { id: grant.id(), label: grant.label(), grant }).collect()
}
