//! Using a plugin's views, apps and providers.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use rutter_core::permission::Intent;
use rutter_core::protocol::{PluginPartKind, SignIn, SignInStep};
use rutter_core::refusal::{ErrorCode, Refusal};
use serde_json::{Value, json};

use crate::client::Client;
use crate::plugins::Link;
use crate::plugins::sign_in::Account;
use crate::runtime::{Runtime, Scope};
use crate::services::blocking;

const VIEW_PATIENCE: Duration = Duration::from_secs(5);
const ACTION_PATIENCE: Duration = Duration::from_secs(30);
const MAX_APP_FILE_BYTES: u64 = 20 << 20;

impl Runtime {
    /// Each `named` here is `PLUGIN:NAME`.
    pub async fn plugin_view(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        named: &str,
        input: Value,
    ) -> Result<Value, Refusal> {
        let (link, view) =
            Link::to(PluginPartKind::View, named, client, &self.settings_in(client, scope).await?)?;
        link.call(&view.name, self.arguments(client, scope, input).await?, VIEW_PATIENCE).await
    }

    pub async fn app_action(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        named: &str,
        action: &str,
        input: Value,
    ) -> Result<Value, Refusal> {
        client.authorise(Intent::Manage)?;
        let (link, app) =
            Link::to(PluginPartKind::App, named, client, &self.settings_in(client, scope).await?)?;
        if !app.actions.iter().any(|declared| declared == action) {
            return Err(Refusal::new(
                ErrorCode::NotFound,
                "the app declares no such action; add it to `actions` in the manifest",
            ));
        }
        link.call(action, self.arguments(client, scope, input).await?, ACTION_PATIENCE).await
    }

    pub async fn app_file(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        named: &str,
        path: String,
    ) -> Result<Vec<u8>, Refusal> {
        let (link, app) =
            Link::to(PluginPartKind::App, named, client, &self.settings_in(client, scope).await?)?;
        let read = move || {
            let path = link
                .plugin
                .own(&format!("./{}/{path}", app.folder))
                .ok()
                .filter(|file| rutter_core::artifact::is_plain_path(&path) && file.is_file())?;
            let mut bytes = Vec::new();
            std::fs::File::open(path)
                .ok()?
                .take(MAX_APP_FILE_BYTES + 1)
                .read_to_end(&mut bytes)
                .ok()?;
            Some(bytes).filter(|bytes| bytes.len() as u64 <= MAX_APP_FILE_BYTES)
        };
        blocking(read).await?.ok_or_else(|| {
            Refusal::new(ErrorCode::NotFound, "the app has no such file, of at most 20 MiB")
        })
    }

    pub async fn sign_in(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        provider: &str,
        request: SignIn,
    ) -> Result<SignInStep, Refusal> {
        let step = self.account(client, scope, provider).await?.sign_in(request).await?;
        if step.done {
            self.journal().lists.outdate_files();
        }
        Ok(step)
    }

    pub async fn sign_out(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        provider: &str,
    ) -> Result<(), Refusal> {
        self.account(client, scope, provider).await?.sign_out().await?;
        self.journal().lists.outdate_files();
        Ok(())
    }

    async fn account(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        provider: &str,
    ) -> Result<Account, Refusal> {
        client.authorise(Intent::Manage)?;
        let (link, provider) = Link::to(
            PluginPartKind::Provider,
            provider,
            client,
            &self.settings_in(client, scope).await?,
        )?;
        Ok(Account { link, provider })
    }

    async fn arguments(
        &self,
        client: &Client,
        scope: Scope<'_>,
        input: Value,
    ) -> Result<Value, Refusal> {
        let (workspace, standing) = self.situation(client, scope).await?;
        let session = matches!(scope, Scope::Session(_)).then(|| &standing.overview.session.id);
        Ok(
            json!({"input": input, "workspace": workspace.path.to_string_lossy(), "sessionId": session}),
        )
    }
}
