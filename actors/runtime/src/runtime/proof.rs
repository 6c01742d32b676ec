//! Reading and changing a session's acceptance criteria.

use std::sync::Arc;

use rutter_core::permission::Intent;
use rutter_core::proof::{CriterionSource, ProofLedger};
use rutter_core::protocol::CriterionPatch;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Command, ProofCommand, Session};
use rutter_resources::locations;
use rutter_tools::Viewer;

use super::Runtime;
use crate::client::Client;
use crate::run::{check_files, has_file_checks};
use crate::services::{blocking, now};
use crate::settings::Settings;
use crate::snapshots::Observer;

impl Runtime {
    /// With a client, through whose settings to look, it accounts for the files as they are now.
    pub async fn proof(
        &self,
        client: Option<&Arc<Client>>,
        id: &str,
    ) -> Result<ProofLedger, Refusal> {
        let session = self.state(&self.find(id).await?).await?;
        let client =
            client.filter(|_| has_file_checks(&session) || !session.scope_watches().is_empty());
        let Some(client) = client else { return Ok(session.proof_ledger(now())) };
        match self.inspect(client, session.clone()).await {
            Err(refusal)
                if matches!(
                    refusal.code,
                    ErrorCode::WorkspaceMissing | ErrorCode::SessionReadOnly
                ) =>
            {
                Ok(session.proof_ledger(now()))
            }
            inspected => Ok(inspected?.proof_ledger(now())),
        }
    }

    pub async fn set_criterion(
        &self,
        client: &Arc<Client>,
        id: &str,
        patch: CriterionPatch,
    ) -> Result<ProofLedger, Refusal> {
        self.change_proof(client, id, ProofCommand::Set(patch, source_of(client))).await
    }

    pub async fn change_proof(
        &self,
        client: &Arc<Client>,
        id: &str,
        command: ProofCommand,
    ) -> Result<ProofLedger, Refusal> {
        let is_judgement = matches!(command, ProofCommand::Judge(..));
        client.authorise(if is_judgement { Intent::Answer } else { Intent::Manage })?;
        self.execute(&self.find(id).await?, vec![Command::Proof(command)]).await?;
        self.proof(Some(client), id).await
    }

    async fn inspect(
        &self,
        client: &Arc<Client>,
        session: Arc<Session>,
    ) -> Result<Arc<Session>, Refusal> {
        let summary = session.overview.session.clone();
        let workspace = self.ask_workspace(&summary.workspace_id, None).await?;
        let context = self.tool_context(client, workspace.clone()).await?;
        let (services, client) = (self.services.clone(), client.clone());
        let found = blocking(move || {
            let settings = Settings::read(&client, &workspace).0.config.snapshots;
            let (id, holdings) = (&session.overview.session.id, services.holdings(session.clone()));
            let observer = Observer::new(services, id, &settings, context.clone())
                .overlooking(&client.output_files);
            let credentials = locations::credentials(&client.env);
            let mut found = observer.compare_scopes(&session.scope_watches());
            found.extend(check_files(&holdings, &Viewer::new(context, credentials.as_deref())));
            found
        });
        self.execute(&summary, found.await?).await
    }
}

pub(super) fn source_of(client: &Client) -> CriterionSource {
    if client.kind.can_ask() { CriterionSource::User } else { CriterionSource::Cli }
}
