//! Bodies about acceptance criteria.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::event::Judgement;
use crate::id::CriterionId;
use crate::proof::{Criterion, Verifier};

/// Adds a criterion or, with `criterionId`, changes the fields that are given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct CriterionPatch {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub criterion_id: Option<CriterionId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// A new criterion is optional unless this says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
    /// A new criterion is manual unless this says otherwise.
    #[serde(deserialize_with = "crate::proof::strictly", skip_serializing_if = "Option::is_none")]
    pub verifier: Option<Verifier>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Vec<String>>,
}

impl From<Criterion> for CriterionPatch {
    fn from(Criterion { text, required, verifier, scope }: Criterion) -> Self {
        Self {
            criterion_id: None,
            text: Some(text),
            required: Some(required),
            verifier: Some(verifier),
            scope: Some(scope),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NotApplicable {
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct JudgeCriterion {
    pub judgement: Judgement,
    /// `not_applicable` needs one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ExportProof {
    #[param(inline)]
    pub format: DocumentFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DocumentFormat {
    #[default]
    Md,
    Json,
}
