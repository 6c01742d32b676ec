//! `/stats`: what a session has used, over its whole life.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use rutter_core::event::{Event, SideCallCompleted, TurnCompleted};
use rutter_core::refusal::Refusal;
use rutter_core::text::one_line;
use rutter_core::view::Stats;

use super::markdown::{escape, list};
use crate::client::Client;
use crate::journal::{decode, replay, session_stream};
use crate::runtime::{Runtime, Scope};

/// A model may call a tool by any name.
const MAX_NAME_CHARS: usize = 40;

/// What the session's totals do not break down.
#[derive(Default)]
struct Tally {
    models: BTreeSet<String>,
    tools: BTreeMap<String, ToolUse>,
}

#[derive(Default)]
struct ToolUse {
    calls: u32,
    errors: u32,
    millis: u64,
}

impl Runtime {
    pub(super) async fn stats_command(
        &self,
        client: &Arc<Client>,
        id: &str,
    ) -> Result<String, Refusal> {
        let session = self.state(&self.find(id).await?).await?;
        let (stream, seq) = (session_stream(&session.overview.session.id), session.overview.seq);
        let tally = self.journal().with(move |store| {
            let mut tally = Tally::default();
            replay(store, &stream, 1..=seq, |recorded| {
                decode(recorded).into_iter().for_each(|entry| tally.count(entry.event))
            })?;
            Ok(tally)
        });
        let (tally, stats) = (tally.await?, &session.overview.stats);
        let usage = self.context_usage(id).await?;
        let about = if usage.estimated { "about " } else { "" };
        let context = match self.outlook(client, Scope::Session(id)).await?.context_window {
            Some(window) => format!(
                "{about}{} of {} tokens ({})",
                grouped(usage.tokens),
                grouped(window),
                percent(usage.tokens, window)
            ),
            None => format!("{about}{} tokens, in a window of unknown size", grouped(usage.tokens)),
        };
        let cache = stats.cached_input_tokens.map_or("not reported".to_owned(), |cached| {
            format!(
                "{} tokens, {} of the input",
                grouped(cached),
                percent(cached, stats.input_tokens)
            )
        });
        let facts = [
            (
                "Tokens",
                format!("{} in, {} out", grouped(stats.input_tokens), grouped(stats.output_tokens)),
            ),
            ("Cache", cache),
            ("Cost", escape(cost(stats))),
            ("Turns", stats.turns.to_string()),
            (
                "Time",
                format!(
                    "{} in the model, {} in tools",
                    duration(stats.model_ms),
                    duration(stats.tool_ms)
                ),
            ),
            (
                "Models",
                if tally.models.is_empty() { "none yet".to_owned() } else { list(&tally.models) },
            ),
            ("Context", context),
        ];
        let decisions =
            session.overview.stats.decisions.map(|counts| ("Decisions", counts.describe()));
        let facts: Vec<_> = facts.into_iter().chain(decisions).collect();
        let mut text: String =
            facts.iter().map(|(name, value)| format!("- **{name}:** {value}\n")).collect();
        let workspace = self.ask_workspace(&session.overview.session.workspace_id, None).await?;
        if let Some(drafts) = &workspace.side_calls {
            let (tokens, cost) = (grouped(drafts.tokens()), escape(cost(drafts)));
            _ = writeln!(
                text,
                "- **Agent drafts outside any session:** {tokens} tokens, cost {cost}"
            );
        }
        if !tally.tools.is_empty() {
            text.push_str("\n| Tool | Calls | Errors | Time |\n|---|--:|--:|--:|\n");
        }
        for (name, ToolUse { calls, errors, millis }) in &tally.tools {
            _ = writeln!(text, "| {} | {calls} | {errors} | {} |", escape(name), duration(*millis));
        }
        Ok(text)
    }
}

impl Tally {
    fn count(&mut self, event: Event) {
        match event {
            Event::TurnCompleted(TurnCompleted { metering, .. })
            | Event::SideCallCompleted(SideCallCompleted { metering, .. }) => {
                self.models.insert(metering.model);
            }
            Event::ToolCompleted(result) => {
                let tool = self.tools.entry(one_line(&result.name, MAX_NAME_CHARS)).or_default();
                tool.calls += 1;
                tool.errors += u32::from(result.is_error);
                tool.millis += result.duration_ms;
            }
            _ => {}
        }
    }
}

fn cost(stats: &Stats) -> String {
    match (stats.cost_usd, stats.unpriced_calls) {
        (None, 0) => "none yet".to_owned(),
        (None, _) => "unknown, since the model has no price".to_owned(),
        (Some(dollars), 0) => format!("${dollars:.4}"),
        (Some(dollars), _) => format!("at least ${dollars:.4}, since some calls have no price"),
    }
}

fn percent(part: u64, whole: u64) -> String {
    format!("{}%", part.saturating_mul(100) / whole.max(1))
}

fn grouped(number: u64) -> String {
    match number {
        0..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}

fn duration(millis: u64) -> String {
    match millis {
        0..60_000 => format!("{:.1} s", millis as f64 / 1_000.0),
        _ => format!("{} min {} s", millis / 60_000, millis / 1_000 % 60),
    }
}
