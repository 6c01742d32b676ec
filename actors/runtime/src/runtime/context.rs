//! Explains what a session's next request would hold.

use std::sync::Arc;

use rutter_core::protocol::ContextReport;
use rutter_core::refusal::Refusal;
use rutter_core::session::governor::PrefixSize;
use rutter_core::text::estimate_tokens;
use serde::de::IgnoredAny;

use super::Runtime;
use crate::client::Client;
use crate::settings::Settings;

impl Runtime {
    /// Under the Governor's settings as this client has them.
    pub async fn context_report(
        &self,
        client: &Arc<Client>,
        id: &str,
    ) -> Result<ContextReport, Refusal> {
        let summary = self.find(id).await?;
        let (client, session, workspace) = (
            client.clone(),
            self.state(&summary).await?,
            self.workspace(&summary.workspace_id).await?,
        );
        let report = self.journal().with(move |store| {
            let mut prefix = PrefixSize::default();
            if let Some(started) = &session.prefix {
                let tools = store.blob(started.tools.as_str())?;
                prefix = PrefixSize {
                    system_tokens: estimate_tokens(store.blob(started.system.as_str())?.len()),
                    tool_tokens: estimate_tokens(tools.len()),
                    tools: serde_json::from_slice::<Vec<IgnoredAny>>(&tools)
                        .map_or(0, |tools| tools.len()),
                };
            }
            let config = Settings::read(&client, &workspace).0.config;
            let report = config.context.governor().report(&session, &prefix);
            Ok(ContextReport { window: config.limits.cap_window(report.window), ..report })
        });
        report.await
    }
}
