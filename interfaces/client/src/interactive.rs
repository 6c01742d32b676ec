//! The routes that interactive front-ends share.

use reqwest::Method;
use rutter_core::protocol::*;

use crate::{Error, Host};

impl Host {
    /// For a session, or with `None` for one that is yet to be made.
    pub async fn outlook(&self, session: Option<&str>) -> Result<Outlook, Error> {
        self.get_where(&["outlook"], &[("session", session)]).await
    }

    pub async fn commands(&self, session: Option<&str>) -> Result<Page<CommandInfo>, Error> {
        self.get_where(&["commands"], &[("session", session)]).await
    }

    /// `typed` is a command without its slash.
    pub async fn command_arguments(
        &self,
        session: Option<&str>,
        typed: &str,
    ) -> Result<Page<CommandArguments>, Error> {
        self.get_where(&["commands", "arguments"], &[("session", session), ("typed", Some(typed))])
            .await
    }

    /// Commands that need no session, such as `changelog`, also run without one.
    pub async fn run_command(
        &self,
        session: Option<&str>,
        command: &RunCommand,
    ) -> Result<CommandResult, Error> {
        match session {
            Some(id) => self.post(&["sessions", id, "commands"], command).await,
            None => self.post(&["commands"], command).await,
        }
    }

    pub async fn run_shell(&self, id: &str, request: &RunShell) -> Result<Receipt, Error> {
        self.post(&["sessions", id, "shell"], request).await
    }

    pub async fn settings(&self) -> Result<Page<Setting>, Error> {
        self.get(&["settings"]).await
    }

    pub async fn change_setting(&self, change: &ChangeSetting) -> Result<Page<Setting>, Error> {
        self.with_body(Method::PATCH, &["settings"], change).await
    }

    pub async fn providers(&self) -> Result<Page<ProviderInfo>, Error> {
        self.get(&["providers"]).await
    }

    /// The models of the provider that a session's next run would use.
    pub async fn session_models(&self, id: &str) -> Result<Page<ModelListing>, Error> {
        self.get(&["sessions", id, "models"]).await
    }

    pub async fn check_profile(
        &self,
        name: &str,
        request: &CheckProfile,
    ) -> Result<Page<ModelListing>, Error> {
        self.post(&["providers", name, "check"], request).await
    }

    pub async fn save_profile(
        &self,
        name: &str,
        values: &ProfileValues,
    ) -> Result<ProviderInfo, Error> {
        self.with_body(Method::PUT, &["providers", name], values).await
    }

    pub async fn remove_profile(&self, name: &str) -> Result<Page<ProviderInfo>, Error> {
        self.delete(&["providers", name]).await
    }

    pub async fn save_credentials(
        &self,
        name: &str,
        credentials: &Credentials,
    ) -> Result<ProviderInfo, Error> {
        self.with_body(Method::PUT, &["providers", name, "credentials"], credentials).await
    }

    pub async fn delete_credentials(&self, name: &str) -> Result<ProviderInfo, Error> {
        self.delete(&["providers", name, "credentials"]).await
    }

    pub async fn activate_profile(
        &self,
        name: &str,
        request: &ActivateProfile,
    ) -> Result<ProviderInfo, Error> {
        self.post(&["providers", name, "activate"], request).await
    }

    /// The latest 20, oldest first.
    pub async fn asides(&self, id: &str) -> Result<Page<Aside>, Error> {
        self.get(&["sessions", id, "btw"]).await
    }

    /// Returns when the answer is whole.
    pub async fn ask_aside(&self, id: &str, request: &AskAside) -> Result<Aside, Error> {
        self.post(&["sessions", id, "btw"], request).await
    }

    pub async fn cancel_aside(&self, id: &str) -> Result<Cancelled, Error> {
        self.post(&["sessions", id, "btw", "cancel"], &serde_json::json!({})).await
    }

    pub async fn grants(&self, id: &str) -> Result<Page<SavedGrant>, Error> {
        self.get(&["sessions", id, "capabilities"]).await
    }

    pub async fn revoke_grant(&self, id: &str, grant: &str) -> Result<Page<SavedGrant>, Error> {
        self.delete(&["sessions", id, "capabilities", grant]).await
    }

    /// The best fuzzy matches under the client's working folder.
    pub async fn find_files(&self, query: &str) -> Result<Page<FileMatch>, Error> {
        self.find_files_in(None, query).await
    }

    /// Likewise, for a workspace that may not be the client's own, such as a worktree.
    pub async fn find_files_in(
        &self,
        workspace: Option<&str>,
        query: &str,
    ) -> Result<Page<FileMatch>, Error> {
        self.get_where(&["files"], &[("query", Some(query)), ("workspace", workspace)]).await
    }

    pub async fn blob(&self, hash: &str) -> Result<Vec<u8>, Error> {
        let response =
            self.transport.send(self.transport.request(Method::GET, &["blobs", hash])).await?;
        Ok(response.bytes().await.map_err(|_| self.transport.lost())?.into())
    }

    pub(crate) async fn get_where<T: serde::de::DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, Option<&str>)],
    ) -> Result<T, Error> {
        self.transport.json(self.transport.request(Method::GET, path).query(query)).await
    }
}
