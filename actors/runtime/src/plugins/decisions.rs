//! Puts closed questions to a decision provider, behind a timeout and a circuit breaker.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rutter_core::event::{Consultation, DecisionCompleted, DecisionFallback, FallbackReason};
use rutter_core::protocol::PluginPartKind;
use rutter_core::refusal::ErrorCode;
use rutter_resources::config::DecisionSettings;
use rutter_tools::{Advisor, Selection};
use serde_json::json;

use super::Link;
use crate::client::Client;
use crate::settings::Settings;

const FAILURES_THAT_OPEN: u32 = 3;
const OPEN_FOR: Duration = Duration::from_secs(30);

/// By provider, since the host started.
static CIRCUITS: Mutex<BTreeMap<String, Circuit>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Default)]
pub struct Circuit {
    failures_in_a_row: u32,
    failed_at: Option<Instant>,
    answered: u64,
    fallbacks: BTreeMap<FallbackReason, u64>,
    pub last_failure: Option<String>,
}

pub fn circuit(provider: &str) -> Circuit {
    circuits().get(provider).cloned().unwrap_or_default()
}

pub fn advisor(client: &Client, settings: &Settings) -> Option<Advisor> {
    let limits = settings.config.decisions.clone();
    let provider = limits.provider.clone().filter(|_| limits.enabled)?;
    let decider = Link::to(PluginPartKind::Decider, &provider, client, settings).ok();
    Some(Arc::new(move |selection: Selection| {
        let (began, decision_id) = (Instant::now(), selection.consumer.to_owned());
        let answer = match &decider {
            None => Err(FallbackReason::Missing),
            Some(_) if circuit(&provider).is_open() => Err(FallbackReason::Skipped),
            Some((link, part)) => tokio::runtime::Handle::current()
                .block_on(ask(&provider, link, &part.name, selection, &limits)),
        };
        circuits().entry(provider.clone()).or_default().note(answer.as_ref().err().copied());
        let latency_ms = began.elapsed().as_millis() as u64;
        let consultation = Consultation { decision_id, provider: provider.clone(), latency_ms };
        match answer {
            Ok(Answer { choice, confidence }) => {
                let completed = DecisionCompleted {
                    consultation,
                    decision_count: 1,
                    rejected_count: 0,
                    confidence_min: confidence,
                };
                (Some(choice), completed.into())
            }
            Err(reason) => (None, DecisionFallback { consultation, reason }.into()),
        }
    }))
}

struct Answer {
    choice: String,
    confidence: f64,
}

async fn ask(
    provider: &str,
    link: &Link,
    tool: &str,
    Selection { consumer, id, question, state, options }: Selection,
    limits: &DecisionSettings,
) -> Result<Answer, FallbackReason> {
    let request = json!({"version": 1, "id": consumer, "state": state, "decisions": {id: {"type": "select", "question": question, "options": options}}});
    let reply = link.call(tool, request, Duration::from_millis(limits.timeout_ms)).await;
    let reply = reply.map_err(|refusal| {
        circuits().entry(provider.to_owned()).or_default().last_failure = Some(refusal.message);
        if refusal.code == ErrorCode::PluginTimeout {
            FallbackReason::Timeout
        } else {
            FallbackReason::Failed
        }
    })?;
    let answer = &reply["answers"][id];
    match (
        options.into_iter().find(|option| answer["value"] == **option),
        answer["confidence"].as_f64(),
    ) {
        (Some(choice), Some(confidence)) if confidence >= limits.min_confidence => {
            Ok(Answer { choice, confidence })
        }
        (Some(_), Some(_)) => Err(FallbackReason::Unsure),
        _ => Err(FallbackReason::Invalid),
    }
}

impl Circuit {
    /// Once the time has passed, one more failure opens it again.
    pub fn is_open(&self) -> bool {
        self.failures_in_a_row >= FAILURES_THAT_OPEN
            && self.failed_at.is_some_and(|time| time.elapsed() < OPEN_FOR)
    }

    /// Such as `3 answered, 1 timeout`.
    pub fn tally(&self) -> String {
        let fallbacks =
            self.fallbacks.iter().map(|(reason, count)| format!(", {count} {}", reason.name()));
        format!("{} answered{}", self.answered, fallbacks.collect::<String>())
    }

    fn note(&mut self, fallback: Option<FallbackReason>) {
        *fallback.map_or(&mut self.answered, |reason| self.fallbacks.entry(reason).or_default()) +=
            1;
        match fallback {
            Some(FallbackReason::Skipped | FallbackReason::Missing) => {}
            None | Some(FallbackReason::Unsure) => self.failures_in_a_row = 0,
            Some(_) => {
                self.failures_in_a_row += 1;
                self.failed_at = Some(Instant::now());
            }
        }
    }
}

fn circuits() -> MutexGuard<'static, BTreeMap<String, Circuit>> {
    CIRCUITS.lock().unwrap_or_else(PoisonError::into_inner)
}
