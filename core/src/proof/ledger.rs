//! The criteria as they are shown: to people, to programs and to the model.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CriterionState, CriterionStatus, Evidence, Proof, Verifier};
use crate::event::ProofDivergence;
use crate::id::SessionId;
use crate::text::{code_span, escape_markdown, fenced, printable};
use crate::time::Timestamp;

const BRIEFING: &str = "The user's acceptance criteria, as they stand now. You cannot change them, and \
    saying that one is met does not meet it. A command counts only when you run exactly that command, \
    with nothing added, after your last change to a file. Check the required ones before you finish, \
    and say plainly which are not verified.";

/// All of a session's Proof, in the form `proof/v1`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProofLedger {
    pub schema: String,
    pub session_id: SessionId,
    pub generated_at: Timestamp,
    #[serde(flatten)]
    pub proof: Proof,
    /// All that was ever recorded, oldest first.
    pub evidence: Vec<Evidence>,
}

/// What the required criteria come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofOutcome {
    Met,
    Failed,
    /// None has failed, and one is not checked or waits for the user.
    Open,
}

impl Proof {
    pub fn outcome(&self) -> ProofOutcome {
        let any = |status| {
            self.criteria.iter().any(|state| state.criterion.required && state.status == status)
        };
        if any(CriterionStatus::Failed) {
            ProofOutcome::Failed
        } else if any(CriterionStatus::NotChecked) || any(CriterionStatus::ManualReview) {
            ProofOutcome::Open
        } else {
            ProofOutcome::Met
        }
    }

    /// As the model reads it.
    pub fn briefing(&self) -> String {
        if self.is_empty() {
            return "<acceptance_criteria>There are none now.</acceptance_criteria>".to_owned();
        }
        let mut text = format!("<acceptance_criteria>\n{BRIEFING}\n");
        for state in &self.criteria {
            let CriterionState { criterion_id, criterion, .. } = state;
            let need = if criterion.required { "required" } else { "optional" };
            let (check, reason) = (criterion.verifier.describe(), state.reason());
            _ = writeln!(
                text,
                "- {criterion_id} ({need}): {} | {check} | {reason}",
                criterion.text
            );
        }
        text + "</acceptance_criteria>"
    }

    /// In Markdown, without the evidence's output.
    pub fn report(&self) -> String {
        let mut text = format!("**Proof:** {}\n\n", self.summary.describe());
        for state in &self.criteria {
            let CriterionState { criterion_id, criterion, .. } = state;
            let optional = if criterion.required { "" } else { " (optional)" };
            _ = writeln!(
                text,
                "- {} **{}** {}{optional}. Check: {}. *{}*",
                state.status.mark(),
                escape_markdown(criterion_id),
                escape_markdown(criterion.text.trim_end_matches('.')),
                criterion.verifier.describe(),
                escape_markdown(state.reason()),
            );
        }
        if !self.divergences.is_empty() {
            text.push_str("\n**Claims without evidence**\n\n");
        }
        for divergence in &self.divergences {
            _ = writeln!(text, "- {}", escape_markdown(divergence.describe()));
        }
        text
    }
}

impl ProofLedger {
    pub const SCHEMA: &str = "proof/v1";

    pub fn document(&self) -> String {
        let Self { session_id, generated_at, proof, evidence, .. } = self;
        let session = escape_markdown(session_id);
        let mut text = format!("# Proof of session {session}\n\nAs of {generated_at}.\n\n");
        text.push_str(&proof.report());
        if !evidence.is_empty() {
            text.push_str("\n## Evidence\n");
        }
        for item in evidence {
            let Evidence { evidence_id, criterion_id, finding, captured_at, .. } = item;
            let verdict = if item.ok { "passed" } else { "failed" };
            let line =
                format!("{evidence_id}: {criterion_id} {verdict} ({finding}) at {captured_at}");
            _ = write!(text, "\n{}\n", escape_markdown(line));
            text.extend(
                item.excerpt.iter().map(|end| format!("\n{}\n", fenced("", &printable(end)))),
            );
        }
        text
    }
}

impl Verifier {
    /// A phrase in Markdown, such as ``run `cargo test` ``.
    pub fn describe(&self) -> String {
        let after = |words: &str, text: &Option<String>| {
            text.as_ref().map(|text| format!("{words} {}", code_span(text))).unwrap_or_default()
        };
        match self {
            Self::Command { command, cwd, success_exit_codes, output_pattern } => {
                let codes: Vec<_> = success_exit_codes.iter().map(i32::to_string).collect();
                let codes = Some(codes.join(" or ")).filter(|codes| !codes.is_empty());
                let (folder, exits) = (after(" in", cwd), after(", exiting with", &codes));
                format!(
                    "run {}{folder}{exits}{}",
                    code_span(command),
                    after(", printing", output_pattern)
                )
            }
            Self::File { path, sha256, pattern } => {
                let hash = after(" with SHA-256", &sha256.as_ref().map(ToString::to_string));
                format!(
                    "the file {} exists{hash}{}",
                    code_span(path),
                    after(" and matches", pattern)
                )
            }
            Self::DataCheck(data) => data.describe(),
            Self::Plugin { name, input } => {
                format!("the host asks {}", code_span(format!("{name} {input}").trim_end()))
            }
            Self::Manual => "the user's review".to_owned(),
            Self::Unknown => "one that this version does not know".to_owned(),
        }
    }
}

impl CriterionStatus {
    pub fn mark(self) -> char {
        match self {
            Self::Verified => '✓',
            Self::Failed => '✗',
            Self::NotChecked => '○',
            Self::ManualReview => '?',
            Self::NotApplicable => '–',
        }
    }
}

impl ProofDivergence {
    pub fn describe(&self) -> String {
        let actual = match (&self.criterion_id, self.actual) {
            (Some(id), CriterionStatus::Failed) => format!("{id} failed"),
            (Some(id), status) => format!("{id} is {}", status.describe()),
            (None, CriterionStatus::Failed) => "the last such command failed".to_owned(),
            (None, _) => "no such command ran after the last change".to_owned(),
        };
        format!("\"{}\", but {actual}", self.claim)
    }
}
