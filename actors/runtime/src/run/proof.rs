//! Keeps the model up to date with its acceptance criteria, and checks those that are about files.

use rutter_core::event::{ContextInjected, ContextSource};
use rutter_core::id::Digest;
use rutter_core::proof::{CONTEXT_SOURCE, CriterionState, DataCheck, Verifier};
use rutter_core::session::{Command, ProofCommand, Session};
use rutter_core::text::estimate_tokens;
use rutter_resources::locations;
use rutter_tools::{Holdings, Viewer};

use super::{Driver, Halt};
use crate::runtime::awaits_plugins;
use crate::services::blocking;

impl Driver {
    /// Returns once each criterion's status accounts for the files as they are now.
    pub(super) async fn refresh_proof(&self) -> Result<(), Halt> {
        let session = self.session.current();
        if session.overview.proof.is_empty() {
            return Ok(());
        }
        self.interruptible(self.recorder.compare_scopes()).await??;
        if awaits_plugins(&self.session.current()) {
            let (runtime, session) = (self.runtime(), self.session.current());
            let (findings, troubles) =
                self.interruptible(runtime.ask_verifiers(&self.world.client, &session)).await?;
            self.warn(troubles).await?;
            self.session.execute(findings).await?;
        }
        if !has_file_checks(&session) {
            return Ok(());
        }
        let context = self.world.tools.sessionless_context(self.session.processes.clone());
        let credentials = locations::credentials(&self.world.client.env);
        let holdings = self.services.holdings(session);
        let findings =
            blocking(move || check_files(&holdings, &Viewer::new(context, credentials.as_deref())));
        self.session.execute(self.interruptible(findings).await??).await?;
        Ok(())
    }
}

pub fn has_file_checks(session: &Session) -> bool {
    let mut criteria = session.overview.proof.criteria.iter();
    criteria.any(|state| state.criterion.verifier.is_about_file())
}

/// The commands that record how the criteria about files stand now. Blocks.
pub fn check_files(holdings: &Holdings, viewer: &Viewer) -> Vec<Command> {
    let check = |state: &CriterionState| {
        let verifier = &state.criterion.verifier;
        let found = Box::new(match verifier {
            Verifier::DataCheck(data) => data.judge(measure(data, holdings, viewer)),
            _ => verifier.judge_file(|path| viewer.sight(path))?,
        });
        Some(Command::Proof(ProofCommand::RecordFile(verifier.clone(), found)))
    };
    holdings.session.overview.proof.criteria.iter().filter_map(check).collect()
}

fn measure(
    check: &DataCheck,
    holdings: &Holdings,
    viewer: &Viewer,
) -> Result<(Digest, Vec<serde_json::Value>), String> {
    let source = &check.source;
    let database =
        match holdings.session.datasets().iter().find(|dataset| dataset.id.as_str() == source) {
            Some(dataset) => holdings.database(&dataset.name, &dataset.sha256, &|_| true)?,
            None => holdings.tables.open(
                source,
                &viewer.sight(source)?.sha256,
                || viewer.open(source),
                &|_| true,
            )?,
        };
    Ok((database.dataset.sha256.clone(), database.measure(check)?))
}

/// The criteria, unless the model's history holds them as they stand.
pub(super) fn news(session: &Session) -> Option<ContextInjected> {
    let (proof, known) = (&session.overview.proof, session.conversation.source(CONTEXT_SOURCE));
    let text = (!proof.is_empty() || known.is_some()).then(|| proof.briefing())?;
    let source = ContextSource { name: CONTEXT_SOURCE.to_owned(), sha256: Digest::of(&text) };
    (known != Some(&source.sha256)).then(|| ContextInjected {
        tokens: estimate_tokens(text.len()),
        sources: vec![source],
        text,
    })
}
