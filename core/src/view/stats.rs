//! What a session or a run has used, over every model call, its subagents' included.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::event::{Event, Metering, SubagentUpdated};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub turns: u32,
    pub tool_calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Absent until a provider reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_input_tokens: Option<u64>,
    /// Of the calls whose price is known, and absent if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    /// Calls whose price is unknown. While there are any, `costUsd` is a lower bound.
    pub unpriced_calls: u32,
    pub model_ms: u64,
    pub tool_ms: u64,
    /// The waits for a first token, summed over `firstTokenCalls` calls.
    #[serde(default)]
    pub first_token_ms: u64,
    #[serde(default)]
    pub first_token_calls: u32,
    /// Absent until a decision provider is consulted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decisions: Option<DecisionCounts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionCounts {
    pub answered: u32,
    pub fell_back: u32,
}

impl DecisionCounts {
    pub fn describe(self) -> String {
        format!("{} answered, {} fell back to rules", self.answered, self.fell_back)
    }
}

impl Stats {
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::TurnCompleted(turn) => {
                self.turns += 1;
                self.count(&turn.metering);
            }
            Event::SideCallCompleted(call) => self.count(&call.metering),
            Event::SubagentUpdated(SubagentUpdated { spent: Some(spent), .. }) => self.add(spent),
            Event::ToolCompleted(result) => {
                self.tool_calls += 1;
                self.tool_ms = self.tool_ms.saturating_add(result.duration_ms);
            }
            Event::DecisionCompleted(_) => self.decisions.get_or_insert_default().answered += 1,
            Event::DecisionFallback(_) => self.decisions.get_or_insert_default().fell_back += 1,
            _ => {}
        }
    }

    /// The tokens and the cost that have come on top of `earlier`, if any have.
    pub fn spent_since(&self, earlier: &Self) -> Option<Self> {
        let cached = earlier.cached_input_tokens.unwrap_or(0);
        let spent = Self {
            input_tokens: self.input_tokens.saturating_sub(earlier.input_tokens),
            output_tokens: self.output_tokens.saturating_sub(earlier.output_tokens),
            cached_input_tokens: self.cached_input_tokens.map(|now| now.saturating_sub(cached)),
            cost_usd: self.cost_usd.map(|now| (now - earlier.cost_usd.unwrap_or(0.0)).max(0.0)),
            unpriced_calls: self.unpriced_calls.saturating_sub(earlier.unpriced_calls),
            ..Self::default()
        };
        (spent.tokens() > 0 || spent.unpriced_calls > 0).then_some(spent)
    }

    fn add(&mut self, spent: &Self) {
        self.input_tokens = self.input_tokens.saturating_add(spent.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(spent.output_tokens);
        self.unpriced_calls = self.unpriced_calls.saturating_add(spent.unpriced_calls);
        if let Some(cached) = spent.cached_input_tokens {
            self.cached_input_tokens =
                Some(self.cached_input_tokens.unwrap_or(0).saturating_add(cached));
        }
        if let Some(cost) = spent.cost_usd {
            *self.cost_usd.get_or_insert(0.0) += cost;
        }
    }

    pub(crate) fn count(&mut self, metering: &Metering) {
        self.input_tokens = self.input_tokens.saturating_add(metering.usage.input);
        self.output_tokens = self.output_tokens.saturating_add(metering.usage.output);
        self.model_ms = self.model_ms.saturating_add(metering.duration_ms);
        self.first_token_ms = self.first_token_ms.saturating_add(metering.ttft_ms.unwrap_or(0));
        self.first_token_calls += u32::from(metering.ttft_ms.is_some());
        if let Some(cached) = metering.usage.cached_input {
            self.cached_input_tokens =
                Some(self.cached_input_tokens.unwrap_or(0).saturating_add(cached));
        }
        match metering.cost_usd {
            Some(cost) => *self.cost_usd.get_or_insert(0.0) += cost,
            None => self.unpriced_calls += 1,
        }
    }
}
