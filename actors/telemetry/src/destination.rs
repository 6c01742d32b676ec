//! Where spans go and whom they are from, by the setting and the standard `OTEL_` variables.

use std::collections::BTreeMap;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::{Environment, Problem};

const DEFAULT_ENDPOINT: &str = "http://localhost:4318";
const TRACES_PATH: &str = "/v1/traces";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Destination {
    pub url: Url,
    pub headers: HeaderMap,
    pub timeout: Duration,
    /// A PEM file with more authorities to trust.
    pub certificate: Option<String>,
    pub resource: BTreeMap<String, String>,
}

/// A variable can turn telemetry off, though none can turn it on.
pub fn is_switched_off(env: &Environment) -> bool {
    variable(env, "OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

impl Destination {
    pub fn resolve(endpoint: Option<&str>, env: &Environment) -> Result<Self, Problem> {
        if endpoint.is_none() && exporter_variable(env, "PROTOCOL") == Some("grpc") {
            return Err(Problem::lasting(
                "OTEL_EXPORTER_OTLP_PROTOCOL is grpc, and Rutter sends HTTP; set telemetry.endpoint to the collector's HTTP address",
            ));
        }
        let millis = exporter_variable(env, "TIMEOUT").and_then(|millis| millis.parse().ok());
        Ok(Self {
            url: url(endpoint, env)?,
            headers: headers(exporter_variable(env, "HEADERS").unwrap_or_default())?,
            timeout: millis.filter(|ms| *ms > 0).map_or(DEFAULT_TIMEOUT, Duration::from_millis),
            certificate: exporter_variable(env, "CERTIFICATE").map(str::to_owned),
            resource: resource(env),
        })
    }
}

fn url(endpoint: Option<&str>, env: &Environment) -> Result<Url, Problem> {
    let whole = variable(env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").filter(|_| endpoint.is_none());
    let base = endpoint.or(variable(env, "OTEL_EXPORTER_OTLP_ENDPOINT"));
    let url = Url::parse(whole.or(base).unwrap_or(DEFAULT_ENDPOINT)).ok();
    // It is not quoted, since it may hold a password.
    let mut url = url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Problem::lasting(format!(
            "the collector's address is not an HTTP URL; set telemetry.endpoint to one like {DEFAULT_ENDPOINT}"
        ))
    })?;
    if whole.is_none() {
        let path = url.path().trim_end_matches('/').trim_end_matches(TRACES_PATH);
        url.set_path(&format!("{path}{TRACES_PATH}"));
    }
    Ok(url)
}

fn headers(list: &str) -> Result<HeaderMap, Problem> {
    let header = |pair: Option<(String, String)>| {
        let (name, value) = pair?;
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(name).ok()?, value))
    };
    pairs(list).map(header).collect::<Option<_>>().ok_or_else(|| {
        Problem::lasting(
            "OTEL_EXPORTER_OTLP_HEADERS cannot be read; write it like name=value,other=value",
        )
    })
}

fn resource(env: &Environment) -> BTreeMap<String, String> {
    let own = [("service.name", "rutter"), ("service.version", env!("CARGO_PKG_VERSION"))];
    let own = own.map(|(key, value)| (key.to_owned(), value.to_owned()));
    let given = pairs(variable(env, "OTEL_RESOURCE_ATTRIBUTES").unwrap_or_default()).flatten();
    let name = variable(env, "OTEL_SERVICE_NAME");
    let name = name.map(|name| ("service.name".to_owned(), name.to_owned()));
    own.into_iter().chain(given).chain(name).collect()
}

/// Reads `key=value,key=value`, with percent-encoding. An item without `=` gives `None`.
fn pairs(list: &str) -> impl Iterator<Item = Option<(String, String)>> {
    let decode = |text: &str| percent_decode_str(text.trim()).decode_utf8_lossy().into_owned();
    let items = list.split(',').filter(|item| !item.trim().is_empty());
    items.map(move |item| item.split_once('=').map(|(key, value)| (decode(key), decode(value))))
}

/// The variable for traces, or else the one for all signals.
fn exporter_variable<'a>(env: &'a Environment, ending: &str) -> Option<&'a str> {
    variable(env, &format!("OTEL_EXPORTER_OTLP_TRACES_{ending}"))
        .or_else(|| variable(env, &format!("OTEL_EXPORTER_OTLP_{ending}")))
}

fn variable<'a>(env: &'a Environment, name: &str) -> Option<&'a str> {
    env.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url_for(endpoint: Option<&str>, variables: &[(&str, &str)]) -> Result<String, String> {
        let named = |&(ending, value): &(&str, &str)| {
            (format!("OTEL_EXPORTER_OTLP_{ending}"), value.to_owned())
        };
        let resolved = Destination::resolve(endpoint, &variables.iter().map(named).collect());
        resolved.map(|destination| destination.url.into()).map_err(|problem| problem.to_string())
    }

    #[test]
    fn the_setting_comes_before_the_variable_for_traces_and_that_before_the_general_one() {
        let (general, traces) =
            (("ENDPOINT", "https://a/otlp/"), ("TRACES_ENDPOINT", "http://b/t"));
        assert_eq!(url_for(None, &[]).unwrap(), "http://localhost:4318/v1/traces");
        assert_eq!(url_for(None, &[general]).unwrap(), "https://a/otlp/v1/traces");
        assert_eq!(url_for(None, &[general, traces]).unwrap(), "http://b/t");
        for setting in ["http://c", "http://c/v1/traces"] {
            assert_eq!(url_for(Some(setting), &[general, traces]).unwrap(), "http://c/v1/traces");
        }
    }

    #[test]
    fn a_mistake_is_named_and_no_secret_is_quoted() {
        for (variable, named) in [
            (("ENDPOINT", "user:secret@collector:4318"), "telemetry.endpoint"),
            (("HEADERS", "Bearer secret"), "OTEL_EXPORTER_OTLP_HEADERS"),
            (("HEADERS", "key=secret%0A"), "OTEL_EXPORTER_OTLP_HEADERS"),
            (("PROTOCOL", "grpc"), "grpc"),
        ] {
            let problem = url_for(None, &[variable]).unwrap_err();
            assert!(problem.contains(named) && !problem.contains("secret"), "{problem}");
        }
    }
}
