//! Judges a real result against a verifier.

use std::path::Path;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Verifier;
use super::criterion::regex;
use crate::event::{Outcome, ToolCompleted};
use crate::id::{CallId, CriterionId, Digest, EvidenceId, RunId};
use crate::message::text_in;
use crate::permission::command_line::CommandLine;
use crate::time::Timestamp;
use crate::tool::UiBlock;
use crate::view::CommandReport;

const EXCERPT_BYTES: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub evidence_id: EvidenceId,
    pub criterion_id: CriterionId,
    /// `command`, `file`, `data-check` or `plugin`.
    pub verifier_kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<CallId>,
    pub ok: bool,
    /// What was found, in a few words.
    pub finding: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    /// Of the command's output, or of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_hash: Option<Digest>,
    /// The end of the command's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
    pub captured_at: Timestamp,
}

/// A file as the host found it.
pub struct FileSight {
    pub sha256: Digest,
    /// `None` if it is too large to search.
    pub text: Option<String>,
}

impl Verifier {
    /// `None` unless this is the result of the verifier's own command, in its own folder.
    /// `working_folder` is absent for a command that the user typed before any prompt.
    pub(crate) fn judge_command(
        &self,
        result: &ToolCompleted,
        workspace: &Path,
        working_folder: Option<&Path>,
    ) -> Option<Evidence> {
        let Self::Command { command, cwd, success_exit_codes, output_pattern } = self else {
            return None;
        };
        let Some(UiBlock::Terminal { command: ran, exit_code, cwd: ended_in }) = &result.ui else {
            return None;
        };
        let has_ended = matches!(result.outcome, Outcome::Succeeded | Outcome::Failed);
        // Without a code and without an error, it is still running.
        if !has_ended || bare(ran) != bare(command) || (exit_code.is_none() && !result.is_error) {
            return None;
        }
        let is_in_place = match cwd {
            // Only where it ended is known, and it chose that itself.
            _ if changes_folder(command) => ended_in.starts_with(workspace),
            Some(cwd) => *ended_in == workspace.join(cwd),
            None => working_folder.map_or(ended_in.starts_with(workspace), |folder| {
                ended_in == folder || ended_in == workspace
            }),
        };
        let text = is_in_place.then(|| text_in(&result.content))?;
        let CommandReport { output, ending } = CommandReport::parse(&text);
        let codes = if success_exit_codes.is_empty() { &[0][..] } else { success_exit_codes };
        let (ok, finding) = match exit_code {
            None => (false, ending.unwrap_or_else(|| "it was killed".to_owned())),
            Some(code) if !codes.contains(code) => (false, format!("exit code {code}")),
            Some(_) if !matches(output_pattern.as_deref(), output) => {
                (false, "the output does not match the pattern".to_owned())
            }
            Some(code) => (true, format!("exit code {code}")),
        };
        let excerpt =
            &output[output.ceil_char_boundary(output.len().saturating_sub(EXCERPT_BYTES))..];
        Some(Evidence {
            verifier_kind: "command".to_owned(),
            call_id: Some(result.id.clone()),
            ok,
            finding,
            exit_code: *exit_code,
            duration_ms: result.duration_ms,
            output_hash: Some(Digest::of(output)),
            excerpt: Some(excerpt.trim().to_owned()).filter(|excerpt| !excerpt.is_empty()),
            ..Evidence::default()
        })
    }

    /// `look` reads a path of the workspace, or says in a few words why it cannot.
    pub fn judge_file(
        &self,
        look: impl FnOnce(&str) -> Result<FileSight, String>,
    ) -> Option<Evidence> {
        let Self::File { path, sha256, pattern } = self else { return None };
        let sight = look(path);
        let differs = |found: &Digest| {
            sha256
                .as_ref()
                .is_some_and(|wanted| !wanted.as_str().eq_ignore_ascii_case(found.as_str()))
        };
        let (ok, finding) = match &sight {
            Err(problem) => (false, problem.as_str()),
            Ok(file) if differs(&file.sha256) => (false, "the file has another hash"),
            Ok(FileSight { text: None, .. }) if pattern.is_some() => {
                (false, "the file is too large to search")
            }
            Ok(FileSight { text: Some(text), .. }) if !matches(pattern.as_deref(), text) => {
                (false, "the file does not match the pattern")
            }
            Ok(_) if sha256.is_none() && pattern.is_none() => (true, "the file exists"),
            Ok(_) => (true, "the file matches"),
        };
        Some(Evidence {
            verifier_kind: "file".to_owned(),
            ok,
            finding: finding.to_owned(),
            output_hash: sight.ok().map(|file| file.sha256),
            ..Evidence::default()
        })
    }
}

/// Both streams are captured anyway, so joining them changes nothing.
fn bare(command: &str) -> &str {
    command.trim().trim_end_matches(" 2>&1").trim_end()
}

fn changes_folder(command: &str) -> bool {
    let parts = CommandLine::parse(command).parts;
    parts.iter().any(|part| matches!(part.words.first(), Some(Some(name)) if name == "cd"))
}

fn matches(pattern: Option<&str>, text: &str) -> bool {
    pattern.is_none_or(|pattern| regex(pattern).is_ok_and(|pattern| pattern.is_match(text)))
}
