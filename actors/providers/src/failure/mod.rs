//! Why an attempt failed, and whether waiting will help. No secret survives in a [`Failure`].

mod classify;
mod explain;
mod wait;

use std::time::Duration;

use reqwest::header::HeaderMap;
use rutter_core::model::FailureKind;

pub(crate) use explain::{Explainer, request_id};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    /// One line: the cause, then the next step.
    pub message: String,
    pub status: Option<u16>,
    /// What the server sent, clipped.
    pub body: Option<String>,
    pub provider_request_id: Option<String>,
    /// How long the server asked to be left alone.
    pub retry_after: Option<Duration>,
    /// The served window, if the error names it.
    pub context_window: Option<u64>,
    /// An output limit that would be accepted, if the error tells.
    pub max_output_tokens: Option<u64>,
    /// Whether the same request could succeed later.
    pub is_transient: bool,
}

/// A longer wait is the user's to decide on.
const LONGEST_WAIT: Duration = Duration::from_secs(75);

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        let is_transient = match kind {
            FailureKind::Unreachable
            | FailureKind::BrokenStream
            | FailureKind::Timeout
            | FailureKind::RateLimited
            | FailureKind::Unavailable => true,
            FailureKind::Quota
            | FailureKind::Auth
            | FailureKind::NotFound
            | FailureKind::ContextOverflow
            | FailureKind::OutputLimit
            | FailureKind::ReasoningRejected
            | FailureKind::ImageRejected
            | FailureKind::Rejected
            | FailureKind::Abandoned
            | FailureKind::Unknown => false,
        };
        Self {
            kind,
            message: message.into(),
            status: None,
            body: None,
            provider_request_id: None,
            retry_after: None,
            context_window: None,
            max_output_tokens: None,
            is_transient,
        }
    }

    /// How long to wait before sending the same request again, or `None` if that will not help.
    pub fn retry_delay(&self, retries_so_far: u32) -> Option<Duration> {
        const FIRST: Duration = Duration::from_millis(500);
        const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
        if !self.is_transient {
            return None;
        }
        if let Some(asked) = self.retry_after {
            // Never sooner than asked, and not all clients at the same moment.
            return (asked <= LONGEST_WAIT).then(|| asked.mul_f64(1.0 + fastrand::f64() / 10.0));
        }
        let first = match self.kind {
            // Most often a wrong URL or a server that is not running, which should fail fast.
            FailureKind::Unreachable if retries_so_far >= 2 => return None,
            FailureKind::Unreachable => FIRST / 2,
            // Rate limits are mostly counted by the minute.
            FailureKind::RateLimited => FIRST * 4,
            _ => FIRST,
        };
        let backoff = first.saturating_mul(2_u32.saturating_pow(retries_so_far));
        Some(backoff.min(LONGEST_BACKOFF).mul_f64(1.0 - fastrand::f64() / 4.0))
    }

    fn lasting(self) -> Self {
        Self { is_transient: false, ..self }
    }
}

/// What went wrong, before it is classified and worded. It may hold secrets.
pub(crate) enum Fault {
    /// No key could be had from the key command, for this reason.
    KeyCommand(String),
    KeySupplier(String),
    /// The request got no response.
    Transport(reqwest::Error),
    /// A status other than success.
    Refused {
        status: u16,
        headers: Box<HeaderMap>,
        body: String,
    },
    /// An error inside a successful response, as JSON.
    Reported(String),
    /// A successful response with this body, which is not the API's.
    Foreign(String),
    /// The reply broke off, for this reason.
    Broken(String),
    /// Nothing came for this long before the reply began.
    NeverBegan(Duration),
    /// Nothing came for this long in the middle of the reply.
    Stalled(Duration),
    /// More came than any reply holds.
    Flood,
    /// As much came, and none of it added to the reply.
    Idling,
}

/// The innermost cause, which says more than the layers around it and never holds the URL.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain =
        std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
