//! Words a fault for the user: one line with its cause and the next step, and secrets masked.

use std::error::Error;
use std::io;

use reqwest::header::HeaderMap;
use rutter_core::model::{FailureKind, ModelAddress};
use rutter_core::text::{clip_middle, head, one_line};

use super::classify::Complaint;
use super::{Failure, Fault, LONGEST_WAIT, root_cause, wait};
use crate::setup::{Auth, Endpoint, Key};

pub(crate) struct Explainer<'a> {
    pub endpoint: &'a Endpoint,
    pub secrets: Vec<String>,
}

impl Explainer<'_> {
    pub fn explain(&self, fault: Fault) -> Failure {
        let server = &self.endpoint.address.base_url;
        match fault {
            Fault::KeySupplier(message) => Failure::new(FailureKind::Auth, message),
            Fault::KeyCommand(reason) => Failure::new(
                FailureKind::Auth,
                format!(
                    "The provider's apiKeyCommand {}; run it yourself to see why",
                    self.quote(&reason)
                ),
            ),
            Fault::Transport(error) => self.transport(error),
            Fault::Refused { status, headers, body } => {
                self.complaint(Some(status), &headers, &body)
            }
            Fault::Reported(body) => self.complaint(None, &HeaderMap::new(), &body),
            Fault::Foreign(body) => Failure {
                body: self.excerpt(&body),
                ..Failure::new(
                    FailureKind::NotFound,
                    format!("{server} answered, but not as a model's API; {}", self.check_url()),
                )
            },
            Fault::Broken(reason) => Failure::new(
                FailureKind::BrokenStream,
                format!("The reply from {server} broke off ({}); try again", self.quote(&reason)),
            ),
            Fault::NeverBegan(limit) => Failure::new(
                FailureKind::Timeout,
                format!(
                    "{server} did not begin to answer in {limit:?}; try again, or raise \
                     limits.firstTokenTimeoutMs"
                ),
            ),
            Fault::Stalled(limit) => Failure::new(
                FailureKind::Timeout,
                format!(
                    "{server} fell silent for {limit:?} in mid-reply; try again, or raise \
                     limits.idleTimeoutMs"
                ),
            ),
            Fault::Idling => Failure::new(
                FailureKind::BrokenStream,
                format!("{server} kept sending without adding to its reply; check the server"),
            )
            .lasting(),
            Fault::Flood => Failure::new(
                FailureKind::BrokenStream,
                format!("{server} sent more than any reply holds; check the server"),
            )
            .lasting(),
        }
    }

    fn transport(&self, error: reqwest::Error) -> Failure {
        if !error.is_connect() {
            return self.explain(Fault::Broken(root_cause(error)));
        }
        let server = &self.endpoint.address.base_url;
        let tls_advice = tls_error(&error).map(|error| match error {
            rustls::Error::InvalidCertificate(_) => {
                "if you trust its authority, name that in the provider's caFile or in NODE_EXTRA_CA_CERTS"
            }
            _ => "check whether the URL should start with http://",
        });
        let cause = self.quote(&root_cause(error));
        let message = match (tls_advice, self.endpoint.route.proxy_variable()) {
            (Some(advice), _) => format!("No secure connection to {server} ({cause}); {advice}"),
            (None, Some(variable)) => {
                format!(
                    "Cannot reach {server} through the proxy ({cause}); check {variable} and NO_PROXY"
                )
            }
            (None, None) if self.endpoint.url.is_loopback() => {
                format!("Cannot reach {server} ({cause}); start the server, or check the URL")
            }
            (None, None) => {
                format!("Cannot reach {server} ({cause}); check the URL and your network")
            }
        };
        Failure {
            is_transient: tls_advice.is_none(),
            ..Failure::new(FailureKind::Unreachable, message)
        }
    }

    fn complaint(&self, status: Option<u16>, headers: &HeaderMap, body: &str) -> Failure {
        let complaint = Complaint::read(status, body);
        let verdict = complaint.verdict();
        let mut failure = Failure {
            status,
            body: self.excerpt(body),
            provider_request_id: request_id(headers),
            retry_after: wait::in_headers(headers).or_else(|| wait::in_message(&complaint.wording)),
            context_window: verdict.context_window,
            max_output_tokens: verdict.max_output_tokens,
            ..Failure::new(verdict.kind, "")
        };
        // One request that is larger than a minute's allowance never gets through.
        failure.is_transient &= !complaint.says(&["request too large"]);
        match headers.get("x-should-retry").map(|value| value.as_bytes()) {
            Some(b"true") => failure.is_transient = true,
            Some(b"false") => failure.is_transient = false,
            _ => {}
        }
        let location = headers.get("location").and_then(|value| value.to_str().ok());
        let advice = match (failure.retry_after, location) {
            (Some(wait), _) if wait > LONGEST_WAIT => {
                format!("it resets at {}, so wait or choose another model", wait::end_of(wait))
            }
            (_, Some(location)) if matches!(status, Some(300..=399)) => {
                let target = self.quote(location.split('?').next().unwrap_or_default());
                format!("it redirects to {target}, so use that as the base URL if you trust it")
            }
            _ if status == Some(407) => "check the proxy's user name and password".to_owned(),
            _ => self.advice(verdict.kind, &complaint),
        };
        let words = self.quote(&complaint.message);
        let detail = match (status, words.trim_end_matches('.')) {
            (Some(status), "") => format!("HTTP {status}"),
            (Some(status), words) => format!("HTTP {status}: {words}"),
            (None, words) => words.to_owned(),
        };
        let server = &self.endpoint.address.base_url;
        failure.message = format!("{server} {} ({detail}); {advice}", happening(verdict.kind));
        failure
    }

    fn advice(&self, kind: FailureKind, complaint: &Complaint) -> String {
        let ModelAddress { model, .. } = &self.endpoint.address;
        let advice = match kind {
            FailureKind::Auth => match &*self.endpoint.key {
                Key::Variable { name, .. } => return format!("check the key in {name}"),
                Key::Stored(_) => "check the key that you gave to /connect, and enter it again",
                Key::Supplied(_) => "sign in again, in /plugins or with `rutter plugins login`",
                Key::Command(_) => "check the key that apiKeyCommand prints",
                Key::None if self.endpoint.auth == Auth::None => {
                    "check the provider's auth and headers"
                }
                Key::None => "no key was sent, so set RUTTER_API_KEY",
            },
            FailureKind::NotFound if complaint.says(&["model", "deployment"]) => {
                return format!("check the model's id, `{}`", self.quote(model));
            }
            FailureKind::NotFound => return self.check_url(),
            FailureKind::Quota => "add credit or raise the limit there, or choose another model",
            FailureKind::RateLimited | FailureKind::Unavailable => {
                "try again later, or choose another model"
            }
            FailureKind::ContextOverflow => "compact the session, or use a larger context window",
            FailureKind::OutputLimit => "lower the provider's maxOutputTokens",
            FailureKind::ReasoningRejected => "try again, or start a new session",
            FailureKind::ImageRejected => "use fewer or smaller images, or a model that reads them",
            _ if complaint.says(&["max_completion_tokens", "max_tokens"]) => {
                "set the provider's tokenParameter to the name that it takes"
            }
            _ if complaint.says(&["stream_options"]) => "set the provider's streamUsage to false",
            _ if complaint.says(&["reasoning_content"]) => {
                "check the provider's quirks.reasoningContent"
            }
            _ if complaint.says(&["effort", "thinking"]) => {
                "choose another effort, or leave it unset"
            }
            _ => "check the model and the provider's settings",
        };
        advice.to_owned()
    }

    fn check_url(&self) -> String {
        let has_version = self.endpoint.address.base_url.contains("/v1");
        let hint = if has_version { "" } else { " (most end in /v1)" };
        format!("check the base URL{hint} and --api-mode")
    }

    /// Text from outside, made fit for one line of a terminal.
    fn quote(&self, text: &str) -> String {
        let masked = self.mask(text);
        let words = masked.split(|c: char| c.is_whitespace() || c.is_control());
        one_line(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "), 300)
    }

    fn excerpt(&self, body: &str) -> Option<String> {
        (!body.trim().is_empty()).then(|| clip_middle(&self.mask(body), 2000))
    }

    /// Always before clipping, which could leave half of a secret unmatched.
    fn mask(&self, text: &str) -> String {
        // Masking a stand-in key such as `x` would only garble the message.
        let secrets = self.secrets.iter().filter(|secret| secret.len() >= 4);
        secrets.fold(text.to_owned(), |text, secret| {
            // Some JSON encoders escape the slashes in a key.
            text.replace(secret, "[masked]").replace(&secret.replace('/', "\\/"), "[masked]")
        })
    }
}

pub(crate) fn request_id(headers: &HeaderMap) -> Option<String> {
    let names = ["x-request-id", "request-id", "apim-request-id"];
    let id = names.iter().find_map(|&name| headers.get(name)?.to_str().ok())?;
    Some(head(id, 200).to_owned())
}

fn happening(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::Auth => "refused access",
        FailureKind::Quota => "says that the credit or quota is spent",
        FailureKind::RateLimited => "is limiting requests",
        FailureKind::Unavailable => "is unavailable",
        FailureKind::NotFound => "has no such model or path",
        FailureKind::ContextOverflow => {
            "says that the conversation does not fit the context window"
        }
        FailureKind::OutputLimit => "refused the output limit",
        FailureKind::ReasoningRejected => "refused the model's earlier reasoning",
        FailureKind::ImageRejected => "refused an image or the request's size",
        _ => "refused the request",
    }
}

fn tls_error<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a rustls::Error> {
    // An I/O error's `source` skips the error that it wraps.
    let inner = |error: &&'a (dyn Error + 'static)| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as &(dyn Error + 'static)),
        None => (*error).source(),
    };
    std::iter::successors(Some(error), inner).find_map(|error| error.downcast_ref())
}
