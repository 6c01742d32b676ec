//! Asks plugins about the criteria that are theirs to check.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rutter_core::event::Notice;
use rutter_core::proof::{CriterionState, Evidence, Verifier};
use rutter_core::protocol::PluginPartKind;
use rutter_core::refusal::Refusal;
use rutter_core::session::{Command, ProofCommand, Session};
use rutter_core::text::one_line;
use serde_json::json;

use crate::client::Client;
use crate::plugins::Link;
use crate::runtime::{Runtime, Scope};

const PATIENCE: Duration = Duration::from_secs(30);

pub fn awaits_plugins(session: &Session) -> bool {
    session.overview.proof.criteria.iter().any(is_due)
}

fn is_due(state: &CriterionState) -> bool {
    matches!(state.criterion.verifier, Verifier::Plugin { .. })
        && (state.evidence.is_none() || state.stale_because.is_some())
}

impl Runtime {
    /// A verifier that gives no verdict fails its criterion, and has a warning.
    pub(crate) async fn ask_verifiers(
        &self,
        client: &Arc<Client>,
        session: &Session,
    ) -> (Vec<Command>, Vec<Notice>) {
        let (mut findings, mut troubles) = (Vec::new(), Vec::new());
        for state in session.overview.proof.criteria.iter().filter(|state| is_due(state)) {
            let (Verifier::Plugin { name, input }, began) =
                (&state.criterion.verifier, Instant::now())
            else {
                continue;
            };
            let (ok, finding) =
                self.verdict(client, session, name, input).await.unwrap_or_else(|refusal| {
                    troubles.push(Notice::new("plugin_failed", &refusal.message));
                    (false, refusal.message)
                });
            let found = Evidence {
                verifier_kind: "plugin".to_owned(),
                ok,
                finding: one_line(&finding, 200),
                duration_ms: began.elapsed().as_millis() as u64,
                ..Evidence::default()
            };
            findings.push(Command::Proof(ProofCommand::RecordFile(
                state.criterion.verifier.clone(),
                Box::new(found),
            )));
        }
        (findings, troubles)
    }

    async fn verdict(
        &self,
        client: &Arc<Client>,
        session: &Session,
        name: &str,
        input: &str,
    ) -> Result<(bool, String), Refusal> {
        let summary = &session.overview.session;
        let settings =
            self.settings_in(client, Scope::Workspace(summary.workspace_id.as_str())).await?;
        let (link, verifier) = Link::to(PluginPartKind::Verifier, name, client, &settings)?;
        let arguments = json!({"input": input, "workspace": summary.workspace.to_string_lossy(), "sessionId": summary.id});
        let answer = link.call(&verifier.name, arguments, PATIENCE).await?;
        let ok = answer["ok"].as_bool().ok_or_else(|| link.failure("its verdict has no `ok`"))?;
        Ok((ok, answer["finding"].as_str().unwrap_or("the plugin gave no reason").to_owned()))
    }
}
