//! One attempt at handing spans to a collector, as protobuf over HTTP.

use std::path::Path;

use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::InstrumentationScope;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span};
use prost::Message;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response};
use rutter_core::text::{one_line, printable};
use rutter_providers::{http_client, root_cause};

use crate::Environment;
use crate::destination::Destination;
use crate::span::attribute;

const MAX_ANSWER_BYTES: usize = 64 << 10;
const MAX_REASON_CHARS: usize = 200;

pub struct Collector {
    client: Client,
    destination: Destination,
}

/// Why spans were not delivered.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    message: String,
    /// Whether sending the same again may work.
    pub may_pass: bool,
}

impl Problem {
    pub(crate) fn lasting(message: impl Into<String>) -> Self {
        Self { message: message.into(), may_pass: false }
    }
}

impl Collector {
    /// `endpoint` is the setting, which comes before the variables. Sends nothing. Blocks.
    pub fn new(endpoint: Option<&str>, env: &Environment, cwd: &Path) -> Result<Self, Problem> {
        let destination = Destination::resolve(endpoint, env)?;
        let mut env = env.clone();
        // The route takes more authorities from this variable.
        env.extend(
            destination.certificate.clone().map(|file| ("NODE_EXTRA_CA_CERTS".into(), file)),
        );
        let client = http_client(destination.url.as_str(), &env, cwd, |builder| builder)
            .map_err(|error| Problem::lasting(error.to_string()))?;
        Ok(Self { client, destination })
    }

    /// Without credentials or query.
    pub fn address(&self) -> String {
        let url = &self.destination.url;
        format!("{}{}", url.origin().ascii_serialization(), url.path())
    }

    pub async fn send(&self, spans: &[Span]) -> Result<(), Problem> {
        let Destination { url, headers, timeout, .. } = &self.destination;
        let request = self.client.post(url.clone()).headers(headers.clone()).timeout(*timeout);
        let request = request.header(CONTENT_TYPE, "application/x-protobuf");
        let response = request.body(self.encode(spans)).send().await.map_err(|error| Problem {
            message: format!(
                "the collector at {} gave no answer ({}); start it, or correct telemetry.endpoint",
                self.address(),
                root_cause(error)
            ),
            may_pass: true,
        })?;
        let status = response.status();
        let (next_step, may_pass) = match status.as_u16() {
            200..300 => return self.check_answer(response).await,
            401 | 403 => ("check OTEL_EXPORTER_OTLP_HEADERS", false),
            429 | 502..=504 => ("see whether it is overloaded", true),
            _ => ("check that telemetry.endpoint takes OTLP over HTTP", false),
        };
        let message = format!("the collector at {} answered {status}; {next_step}", self.address());
        Err(Problem { message, may_pass })
    }

    fn encode(&self, spans: &[Span]) -> Vec<u8> {
        let resource = self.destination.resource.iter();
        let attributes = resource.filter_map(|(key, value)| attribute(key, value.as_str()));
        let scope = InstrumentationScope {
            name: "rutter".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            ..InstrumentationScope::default()
        };
        let spans = ScopeSpans { scope: Some(scope), spans: spans.to_vec(), ..Default::default() };
        let batch = ResourceSpans {
            resource: Some(Resource { attributes: attributes.collect(), ..Resource::default() }),
            scope_spans: vec![spans],
            ..ResourceSpans::default()
        };
        ExportTraceServiceRequest { resource_spans: vec![batch] }.encode_to_vec()
    }

    /// A success may say that some spans were turned down.
    async fn check_answer(&self, mut response: Response) -> Result<(), Problem> {
        let mut body = Vec::new();
        while body.len() < MAX_ANSWER_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend(chunk);
        }
        let answer = ExportTraceServiceResponse::decode(body.as_slice()).unwrap_or_default();
        match answer.partial_success.filter(|partial| partial.rejected_spans > 0) {
            Some(partial) => Err(Problem::lasting(format!(
                "the collector at {} turned down {} of the spans ({}); see its log",
                self.address(),
                partial.rejected_spans,
                printable(&one_line(&partial.error_message, MAX_REASON_CHARS))
            ))),
            None => Ok(()),
        }
    }
}
