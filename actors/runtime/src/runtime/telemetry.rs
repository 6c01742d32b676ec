//! The doctor's look at the collector.

use std::sync::Arc;

use rutter_core::protocol::Check;
use rutter_core::view::Level;

use super::{Runtime, Scope};
use crate::client::Client;
use crate::services::blocking;
use crate::settings::Settings;
use crate::telemetry;

impl Runtime {
    /// Sends a batch with no spans. With telemetry off, it sends and says nothing.
    pub(super) async fn check_telemetry(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Option<Check> {
        let (client, (workspace, _)) = (client.clone(), self.situation(client, scope).await.ok()?);
        let configured = blocking(move || {
            let settings = Settings::load(&client, &workspace).ok()?.config.telemetry;
            telemetry::is_on(&settings, &client)
                .then(|| (telemetry::collector(&settings, &client), settings.include_content))
        });
        let (collector, has_content) = configured.await.ok()??;
        let answered = match collector {
            Ok(collector) => collector.send(&[]).await.map(|()| collector.address()),
            Err(problem) => Err(problem),
        };
        let content = if has_content { "with" } else { "without" };
        let (level, detail) = match (answered, self.services.telemetry.last_loss()) {
            (Err(problem), _) => (Level::Error, problem.to_string()),
            (Ok(address), Some(loss)) => (Level::Warning, format!("{address} answers, but {loss}")),
            (Ok(address), None) => {
                (Level::Info, format!("spans go to {address}, {content} content"))
            }
        };
        Some(Check::new("telemetry", level, detail))
    }
}
