//! A session's artifacts and scratchpad, and what the analysis tools would run on.

use std::sync::Arc;

use rutter_core::artifact::ArtifactInfo;
use rutter_core::event::UsersCall;
use rutter_core::permission::{Intent, PYTHON_RUN};
use rutter_core::protocol::{Engines, ExportArtifact, Receipt, ScratchFile};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::Command;
use rutter_tools::{Holdings, Scratch};
use serde_json::{Value, json};

use super::{Runtime, Scope};
use crate::client::Client;
use crate::services::blocking;
use crate::session::Work;
use crate::settings::Settings;

impl Runtime {
    pub async fn artifacts(&self, session: &str) -> Result<Vec<ArtifactInfo>, Refusal> {
        self.with_holdings(session, |holdings| Ok(holdings.artifacts())).await
    }

    pub async fn artifact(&self, session: &str, id: String) -> Result<ArtifactInfo, Refusal> {
        self.with_holdings(session, move |holdings| holdings.artifact(&id)).await
    }

    pub async fn artifact_file(
        &self,
        session: &str,
        id: String,
        path: String,
    ) -> Result<Vec<u8>, Refusal> {
        self.with_holdings(session, move |holdings| Ok(holdings.file(&id, Some(&path))?.1)).await
    }

    /// Its name and its bytes. A folder is a ZIP archive.
    pub async fn download_artifact(
        &self,
        session: &str,
        id: String,
    ) -> Result<(String, Vec<u8>), Refusal> {
        self.with_holdings(session, move |holdings| {
            let ArtifactInfo { artifact, created_at, .. } = holdings.ready(&id)?;
            if let Some(file) = artifact.only_file() {
                return Ok((file.path.clone(), holdings.read(file)?));
            }
            let files =
                artifact.files.iter().map(|file| Ok((file.path.clone(), holdings.read(file)?)));
            let archive =
                rutter_archive::zip(&files.collect::<Result<Vec<_>, Refusal>>()?, created_at);
            Ok((
                artifact.file_name,
                archive.map_err(|error| {
                    Refusal::new(ErrorCode::Internal, format!("cannot pack it: {error}"))
                })?,
            ))
        })
        .await
    }

    pub async fn delete_artifact(
        &self,
        client: &Client,
        session: &str,
        id: String,
    ) -> Result<ArtifactInfo, Refusal> {
        client.authorise(Intent::Manage)?;
        let deleted = self
            .execute(&self.find(session).await?, vec![Command::DeleteArtifact(id.as_str().into())])
            .await?;
        deleted.artifact(&id).cloned()
    }

    pub async fn export_artifact(
        &self,
        client: &Arc<Client>,
        session: &str,
        id: String,
        ExportArtifact { target, overwrite }: ExportArtifact,
    ) -> Result<Receipt, Refusal> {
        let arguments = json!({"id": id, "target": target, "overwrite": overwrite});
        self.with_holdings(session, move |holdings| holdings.ready(&id)).await?;
        self.call_for_user(client, session, "artifact_export", &arguments).await
    }

    pub async fn rerun_artifact(
        &self,
        client: &Arc<Client>,
        session: &str,
        id: String,
    ) -> Result<Receipt, Refusal> {
        let info = self.artifact(session, id).await?;
        info.recipe.ok_or_else(|| {
            Refusal::invalid("no script made this artifact, so it cannot be run again")
        })?;
        self.call_for_user(client, session, PYTHON_RUN, &json!({"rerunOf": info.artifact.id})).await
    }

    pub async fn scratch_files(&self, session: &str) -> Result<Vec<ScratchFile>, Refusal> {
        self.with_scratch(session, |scratch| Ok(scratch.list())).await
    }

    pub async fn scratch_file(&self, session: &str, name: String) -> Result<Vec<u8>, Refusal> {
        self.with_scratch(session, move |scratch| {
            scratch.read(&name).map_err(|problem| Refusal::new(ErrorCode::NotFound, problem))
        })
        .await
    }

    /// Answers with what it held.
    pub async fn empty_scratch(
        &self,
        client: &Client,
        session: &str,
    ) -> Result<Vec<ScratchFile>, Refusal> {
        client.authorise(Intent::Manage)?;
        if self.state(&self.find(session).await?).await?.run.is_some() {
            return Err(Refusal::new(
                ErrorCode::RunsActive,
                "a run may be using the scratchpad; let it end",
            ));
        }
        self.with_scratch(session, |scratch| {
            let files = scratch.list();
            scratch.empty().map(|()| files).map_err(|error| {
                Refusal::new(
                    ErrorCode::Internal,
                    format!("cannot empty {}: {error}", scratch.0.display()),
                )
            })
        })
        .await
    }

    pub async fn engines(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Engines, Refusal> {
        let (workspace, _) = self.situation(client, scope).await?;
        let (context, client, services) = (
            self.tool_context(client, workspace.clone()).await?,
            client.clone(),
            self.services.clone(),
        );
        blocking(move || {
            let settings = Settings::load(&client, &workspace)?;
            let sandbox = services.hidden_from(settings.sandbox(
                &client,
                &workspace.path,
                &settings.policy(&client, &workspace.path)?,
            ));
            Ok(rutter_tools::engines(
                &settings.config.analysis,
                &settings.config.forge,
                &sandbox,
                &context,
            ))
        })
        .await?
    }

    async fn call_for_user(
        &self,
        client: &Arc<Client>,
        session: &str,
        name: &str,
        arguments: &Value,
    ) -> Result<Receipt, Refusal> {
        client.authorise(Intent::Manage)?;
        let call = UsersCall { name: name.to_owned(), arguments: arguments.to_string() };
        self.submit(client, &self.find(session).await?, Vec::new(), Work::Call(call), false).await
    }

    async fn with_holdings<T: Send + 'static>(
        &self,
        session: &str,
        work: impl FnOnce(Holdings) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let holdings = self.services.holdings(self.state(&self.find(session).await?).await?);
        blocking(move || work(holdings)).await?
    }

    async fn with_scratch<T: Send + 'static>(
        &self,
        session: &str,
        work: impl FnOnce(Scratch) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let folder = self.services.spill_folder(&self.find(session).await?.id);
        blocking(move || work(Scratch::in_folder(&folder))).await?
    }
}
