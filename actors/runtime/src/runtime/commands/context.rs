//! `/context`: each segment of the next request, and why it is there.

use std::fmt::Write;

use rutter_core::event::GovernorMode;
use rutter_core::protocol::ContextReport;
use rutter_core::text::one_line;
use serde_json::json;

use super::markdown::escape;

const ORIGIN_CHARS: usize = 48;

pub fn describe(report: &ContextReport) -> String {
    let ContextReport { tokens_before, tokens_after, tokens_waiting, .. } = report;
    if report.segments.is_empty() {
        return "The context is empty until the first prompt.".to_owned();
    }
    let (sent, saved) = (
        report.segments.iter().map(|segment| segment.tokens).sum::<u64>(),
        tokens_before - tokens_after,
    );
    let window = report.window.map(|window| format!(" of {window}")).unwrap_or_default();
    let mut text = format!("About **{sent}** tokens{window}. ");
    _ = match report.mode {
        GovernorMode::Off => write!(text, "The Governor is **off**."),
        GovernorMode::Shadow => {
            write!(text, "The Governor is in **shadow**, and would have saved {saved}.")
        }
        GovernorMode::On => write!(text, "The Governor is **on**, and has saved {saved}."),
    };
    if *tokens_waiting > 0 {
        let fate = if report.mode == GovernorMode::Off {
            ""
        } else {
            ", which wait to be set aside together"
        };
        _ = write!(text, " Outdated results take {tokens_waiting}{fate}.");
    }
    let kept: Vec<_> = report
        .invariants
        .iter()
        .filter(|(_, count)| **count > 0)
        .map(|(kind, count)| format!("{kind} ({count})"))
        .collect();
    if !kept.is_empty() {
        _ = write!(text, " A compaction keeps word for word: {}.", kept.join(", "));
    }
    text += "\n\n| # | Segment | Tokens | Why |\n|--:|---|--:|---|\n";
    for segment in &report.segments {
        let (kind, origin) = (json!(segment.kind), escape(one_line(&segment.origin, ORIGIN_CHARS)));
        _ = writeln!(
            text,
            "| {} | **{}** {origin} | {} | {} |",
            segment.id,
            kind.as_str().unwrap_or_default(),
            segment.tokens,
            segment.explain()
        );
    }
    text
}
