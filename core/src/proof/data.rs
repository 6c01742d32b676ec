//! A criterion about a table.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Evidence;
use crate::id::Digest;
use crate::text::{code_span, one_line};

const FORMS: &str = "write `data: FILE | rows = 100`, `data: FILE | sum(COLUMN) = 12.5` or `data: FILE | COLUMN = VALUE`";
/// Adding up decimal fractions in binary leaves an error of about this share.
const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DataCheck {
    /// A dataset's id, or a file of the workspace. Its first sheet is checked.
    #[serde(alias = "datasetId")]
    pub source: String,
    pub check: DataMeasure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// A number or, for `equals`, text.
    pub expected: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DataMeasure {
    RowCount,
    Sum,
    /// Every row has the value in the column, and there is a row.
    Equals,
}

impl DataCheck {
    pub(super) fn parse(typed: &str) -> Result<Self, String> {
        let parts = typed
            .split_once('|')
            .and_then(|(source, claim)| Some((source, claim.split_once('=')?)));
        let (source, (subject, expected)) = parts.ok_or(FORMS)?;
        let (subject, expected) = (subject.trim(), expected.trim_start_matches('=').trim());
        let summed = subject
            .split_once('(')
            .filter(|(function, _)| function.trim().eq_ignore_ascii_case("sum"));
        let (check, column) = match summed {
            Some((_, column)) => {
                (DataMeasure::Sum, Some(column.strip_suffix(')').ok_or(FORMS)?.trim()))
            }
            None if subject.eq_ignore_ascii_case("rows") => (DataMeasure::RowCount, None),
            None => (DataMeasure::Equals, Some(subject)),
        };
        let expected = expected.parse().map_or_else(|_| expected.into(), Value::Number);
        Ok(Self {
            source: source.trim().to_owned(),
            check,
            column: column.map(str::to_owned),
            expected,
        })
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.check != DataMeasure::RowCount && self.column.as_ref().is_none_or(String::is_empty)
        {
            return Err(format!("the check names no column; {FORMS}"));
        }
        let fits = self.expected.is_number()
            || (self.check == DataMeasure::Equals && self.expected.is_string());
        fits.then_some(())
            .ok_or_else(|| "the expected value is not a number; write it as in 1234.5".to_owned())
    }

    pub fn describe(&self) -> String {
        let (source, column, expected) = (
            code_span(&self.source),
            code_span(self.column.as_deref().unwrap_or_default()),
            code_span(&self.expected.to_string()),
        );
        match self.check {
            DataMeasure::RowCount => format!("{source} has {expected} rows"),
            DataMeasure::Sum => format!("{column} in {source} adds up to {expected}"),
            DataMeasure::Equals => format!("{column} is {expected} in every row of {source}"),
        }
    }

    /// `measured` has the content's hash, and the count, the sum, or up to two of the column's values.
    pub fn judge(&self, measured: Result<(Digest, Vec<Value>), String>) -> Evidence {
        let is_expected = |found: &Value| match (found.as_f64(), self.expected.as_f64()) {
            (Some(found), Some(expected)) => {
                (found - expected).abs() <= TOLERANCE * expected.abs().max(1.0)
            }
            _ => *found == self.expected || found.as_str() == Some(&self.expected.to_string()),
        };
        let (ok, finding) = match &measured {
            Err(problem) => (false, problem.clone()),
            Ok((_, found)) if found.is_empty() => (false, "the table has no rows".to_owned()),
            Ok((_, found)) => (
                found.iter().all(is_expected),
                format!(
                    "found {}",
                    found.iter().map(Value::to_string).collect::<Vec<_>>().join(" and ")
                ),
            ),
        };
        Evidence {
            verifier_kind: "data-check".to_owned(),
            ok,
            finding: one_line(&finding, 200),
            output_hash: measured.ok().map(|(hash, _)| hash),
            ..Evidence::default()
        }
    }
}
