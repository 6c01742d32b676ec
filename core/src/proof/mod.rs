//! Acceptance criteria, and the evidence for them. Nothing that the model says is evidence.

mod claims;
mod criterion;
mod data;
mod evidence;
mod fold;
mod ledger;
mod watch;

pub(crate) use claims::Checks;
pub use criterion::{Criterion, CriterionSource, Verifier, strictly};
pub use data::{DataCheck, DataMeasure};
pub use evidence::{Evidence, FileSight};
pub use fold::{CriterionState, CriterionStatus, Proof, ProofSummary};
pub use ledger::{ProofLedger, ProofOutcome};
pub(crate) use watch::Watches;
pub use watch::{FileMark, ScopeWatch};

/// The name under which the criteria are told to the model, among its other instructions.
pub const CONTEXT_SOURCE: &str = "proof";
