//! Builds one span.

use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, KeyValue};
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{Span, Status};
use rutter_core::model::{ModelAddress, Usage};
use rutter_core::time::Timestamp;

use crate::ids::{Parent, SpanId};

const SAMPLED: u32 = 1;

#[must_use]
pub struct Draft(Span);

/// An attribute is left out when its value is `None`.
pub trait Attribute {
    fn value(self) -> Option<Value>;
}

impl Draft {
    pub fn new(name: String, parent: Parent, id: SpanId, start: Timestamp, end: Timestamp) -> Self {
        Self(Span {
            name,
            trace_id: parent.trace.into(),
            span_id: id.into(),
            parent_span_id: parent.span.map(Vec::from).unwrap_or_default(),
            flags: SAMPLED,
            kind: SpanKind::Internal.into(),
            start_time_unix_nano: nanoseconds(start),
            // The clock may have been set back.
            end_time_unix_nano: nanoseconds(end.max(start)),
            ..Span::default()
        })
    }

    pub fn with(mut self, key: &str, value: impl Attribute) -> Self {
        self.0.attributes.extend(attribute(key, value));
        self
    }

    pub fn with_provider(self, address: &ModelAddress) -> Self {
        let name = match address.provider.as_str() {
            "azure" => "azure.ai.openai",
            "gemini" => "gcp.gemini",
            "mistral" => "mistral_ai",
            as_rutter_names_it => as_rutter_names_it,
        };
        self.with("gen_ai.provider.name", name)
    }

    /// Makes it a call to that server.
    pub fn sent_to(mut self, address: &ModelAddress) -> Self {
        self.0.kind = SpanKind::Client.into();
        let url = reqwest::Url::parse(&address.base_url).ok();
        let port = url.as_ref().and_then(reqwest::Url::port_or_known_default);
        self.with_provider(address)
            .with("server.address", url.as_ref().and_then(reqwest::Url::host_str))
            .with("server.port", port.map(u64::from))
    }

    pub fn with_usage(self, usage: &Usage) -> Self {
        self.with("gen_ai.usage.input_tokens", usage.input)
            .with("gen_ai.usage.output_tokens", usage.output)
            .with("gen_ai.usage.cache_read.input_tokens", usage.cached_input)
            .with("gen_ai.usage.cache_creation.input_tokens", usage.cache_write)
            .with("gen_ai.usage.reasoning.output_tokens", usage.reasoning)
    }

    /// `kind` is one of a few fixed words. `message` is content.
    pub fn failed(mut self, kind: &str, message: Option<String>) -> Self {
        let message = message.unwrap_or_default();
        self.0.status = Some(Status { code: StatusCode::Error.into(), message });
        self.with("error.type", kind)
    }

    pub fn finish(self) -> Span {
        self.0
    }
}

pub fn attribute(key: &str, value: impl Attribute) -> Option<KeyValue> {
    let value = AnyValue { value: Some(value.value()?) };
    Some(KeyValue { key: key.to_owned(), value: Some(value), ..KeyValue::default() })
}

fn nanoseconds(moment: Timestamp) -> u64 {
    u64::try_from(moment.millis()).unwrap_or(0).saturating_mul(1_000_000)
}

impl Attribute for String {
    fn value(self) -> Option<Value> {
        Some(Value::StringValue(self))
    }
}

impl Attribute for &str {
    fn value(self) -> Option<Value> {
        self.to_owned().value()
    }
}

impl Attribute for u64 {
    fn value(self) -> Option<Value> {
        self.try_into().ok().map(Value::IntValue)
    }
}

impl Attribute for f64 {
    fn value(self) -> Option<Value> {
        Some(Value::DoubleValue(self))
    }
}

impl<const N: usize> Attribute for [&str; N] {
    fn value(self) -> Option<Value> {
        let values = self.map(|text| AnyValue { value: text.value() }).into();
        Some(Value::ArrayValue(ArrayValue { values }))
    }
}

impl<T: Attribute> Attribute for Option<T> {
    fn value(self) -> Option<Value> {
        self?.value()
    }
}
