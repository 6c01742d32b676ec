//! `/artifacts`, for front-ends that have no view of their own for it.

use rutter_core::artifact::ArtifactInfo;

use super::markdown::escape;

pub fn list(artifacts: &[ArtifactInfo], filter: &str) -> String {
    let row = |ArtifactInfo { artifact, status, .. }: &ArtifactInfo| {
        format!(
            "| {} | {} | {} | {} |\n",
            escape(&artifact.id),
            escape(&artifact.title),
            escape(artifact.describe()),
            status.name()
        )
    };
    let rows: String = artifacts
        .iter()
        .map(row)
        .filter(|row| row.to_lowercase().contains(&escape(filter).to_lowercase()))
        .collect();
    if rows.is_empty() {
        return "There is no such artifact in this session.".to_owned();
    }
    format!(
        "| Id | Title | File | State |\n|---|---|---|---|\n{rows}\n`rutter artifacts SESSION ID` saves one."
    )
}
