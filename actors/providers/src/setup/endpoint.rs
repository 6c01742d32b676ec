//! One model at one provider, checked and ready to use. Its secrets never reach a log or `Debug`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use rutter_core::id::{Digest, Origin};
use rutter_core::model::{ApiMode, ModelAddress, RequestParams, Usage};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Map, Value};

use super::base_url::BaseUrl;
use super::environment::variables_in;
use super::provider::Provider;
use super::{Auth, Catalog, Environment, Preset, Profile, SetupError};
use crate::models::{KnownModel, ModelFacts, Price, Tariff};
use crate::network::Route;
use crate::quirks::Quirks;

#[derive(Clone)]
pub struct Endpoint {
    pub(crate) address: ModelAddress,
    pub(crate) url: BaseUrl,
    pub(crate) preset: Option<&'static Preset>,
    pub(crate) auth: Auth,
    pub(crate) key: Arc<Key>,
    pub(crate) headers: HeaderMap,
    /// What the headers and the URL hold that must be masked.
    pub(crate) secrets: Vec<SecretString>,
    pub(crate) route: Route,
    /// What the profile says, which outranks both discovery and the built-in table.
    pub(crate) configured: ModelFacts,
    quirks: Quirks,
    extra_body: Map<String, Value>,
    tariff: Option<Tariff>,
}

/// How long a server may send nothing at all. Any byte starts the wait anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeouts {
    /// Until the model has begun its reply.
    pub first_token: Duration,
    /// From then on.
    pub idle: Duration,
}

pub(crate) enum Key {
    None,
    Variable { name: String, value: SecretString },
    Stored(SecretString),
    Command(KeyCommand),
    Supplied(super::KeySupplier),
}

/// A command line with the client's world to run it in.
pub(crate) struct KeyCommand {
    pub line: String,
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
}

impl Endpoint {
    pub fn address(&self) -> ModelAddress {
        self.address.clone()
    }

    pub fn params(&self, effort: Option<&str>, cache_key: &str) -> RequestParams {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        RequestParams {
            api_mode: self.address.api_mode,
            model: self.address.model.clone(),
            origin: self.origin(),
            effort: effort.and_then(given),
            cache_key: given(cache_key),
            quirks: self.quirks.to_map(),
            extra_body: self.extra_body.clone(),
        }
    }

    pub fn is_local(&self) -> bool {
        self.configured.local
    }

    pub fn timeouts(&self) -> Timeouts {
        let minutes = Duration::from_mins;
        if self.is_local() || self.url.is_loopback() {
            // A CPU reads a long prompt slowly, and some servers hold a tool call until it is whole.
            Timeouts { first_token: minutes(30), idle: minutes(15) }
        } else {
            // A model that hides its reasoning can be silent for minutes.
            Timeouts { first_token: minutes(5), idle: minutes(5) }
        }
    }

    /// From the profile and the built-in table.
    pub fn facts(&self) -> ModelFacts {
        let known = KnownModel::find(&self.address.model).filter(|_| !self.is_local());
        self.configured.clone().or(known.map(KnownModel::facts).unwrap_or_default())
    }

    /// In US dollars, or `None` when the price is unknown.
    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        self.tariff.map(|tariff| tariff.cost(usage))
    }

    pub(crate) fn origin(&self) -> Origin {
        let key = match &*self.key {
            Key::None => "",
            Key::Variable { value, .. } | Key::Stored(value) => value.expose_secret(),
            Key::Command(command) => &command.line,
            Key::Supplied(supplier) => &supplier.name,
        };
        let ModelAddress { model, base_url, api_mode, .. } = &self.address;
        let api = serde_json::json!(api_mode);
        Digest::of(format!("{api}\n{base_url}\n{model}\n{key}")).short().into()
    }

    pub(super) fn new(
        catalog: &Catalog<'_>,
        provider: &Provider,
        mut url: BaseUrl,
        api_mode: ApiMode,
        model: &str,
    ) -> Result<Self, SetupError> {
        let (env, profile) = (catalog.environment(), &provider.profile);
        check(profile)?;
        for (name, template) in &profile.query {
            url.add_query(name, &expand(env, template, "query parameter", name)?);
        }
        let route = Route::new(&url, profile.ca_file.as_deref(), env, catalog.cwd);
        Ok(Self {
            address: ModelAddress {
                configured: provider.profile.base_url.is_some(),
                model: model.to_owned(),
                provider: provider.name.clone(),
                base_url: url.to_string(),
                api_mode,
            },
            preset: provider.preset,
            auth: provider.auth(api_mode),
            key: Arc::new(provider.key(api_mode, catalog)?),
            headers: headers(profile, api_mode, env)?,
            secrets: secrets(profile, &url, env),
            route,
            url,
            configured: ModelFacts {
                context_window: profile.context_window,
                max_output_tokens: profile.max_output_tokens,
                local: provider.is_local(),
                warning: None,
            },
            quirks: provider.quirks(model),
            extra_body: profile.body.clone(),
            tariff: tariff(catalog.prices, provider, model)?,
        })
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Endpoint").field("address", &self.address).finish_non_exhaustive()
    }
}

fn check(profile: &Profile) -> Result<(), SetupError> {
    const CONVERSATION: [&str; 6] =
        ["model", "system", "instructions", "tools", "messages", "input"];
    if let Some(field) = CONVERSATION.iter().find(|&&field| profile.body.contains_key(field)) {
        return Err(SetupError::new(format!(
            "The provider's `body` sets `{field}`, which Rutter writes itself; remove it"
        )));
    }
    if profile.context_window == Some(0) || profile.max_output_tokens == Some(0) {
        return Err(SetupError::new(
            "The provider's contextWindow or maxOutputTokens is 0; raise it or remove it",
        ));
    }
    Ok(())
}

fn headers(
    profile: &Profile,
    mode: ApiMode,
    env: Environment<'_>,
) -> Result<HeaderMap, SetupError> {
    let mut headers = HeaderMap::new();
    if mode == ApiMode::Messages {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    for (name, template) in &profile.headers {
        let value = HeaderValue::try_from(expand(env, template, "header", name)?);
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), value) else {
            return Err(SetupError::new(format!(
                "The header `{name}` holds a character that HTTP does not allow; correct it in \
                 the provider's `headers`"
            )));
        };
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

fn expand(
    env: Environment<'_>,
    template: &str,
    kind: &str,
    name: &str,
) -> Result<String, SetupError> {
    env.expand(template).map_err(|variable| {
        SetupError::new(format!("The {kind} `{name}` uses ${{{variable}}}; set that variable"))
    })
}

fn secrets(profile: &Profile, url: &BaseUrl, env: Environment<'_>) -> Vec<SecretString> {
    let is_credential = |name: &str| {
        let name = name.to_ascii_lowercase();
        ["authorization", "key", "token", "secret"].iter().any(|word| name.ends_with(word))
    };
    let templates = profile.headers.values().chain(profile.query.values());
    let variables = templates.flat_map(|text| variables_in(text)).filter_map(|name| env.get(name));
    let literals = (profile.headers.iter())
        .filter(|(name, value)| is_credential(name) && !value.contains("${"))
        // The word after a scheme such as `Bearer`.
        .filter_map(|(_, value)| value.split_whitespace().next_back());
    let in_query = url.url().query_pairs().filter(|(name, _)| is_credential(name));
    (variables.chain(literals).chain(url.url().password()).map(SecretString::from))
        .chain(in_query.map(|(_, value)| SecretString::from(&*value)))
        .collect()
}

fn tariff(
    prices: &BTreeMap<String, Price>,
    provider: &Provider,
    model: &str,
) -> Result<Option<Tariff>, SetupError> {
    let for_provider = prices.get_key_value(&format!("{}/{model}", provider.name));
    match for_provider.or(prices.get_key_value(model)) {
        Some((_, price)) if price.is_valid() => Ok(Some(Tariff::flat(*price))),
        Some((name, _)) => Err(SetupError::new(format!(
            "The price of `{name}` is negative; correct it in `prices`"
        ))),
        None if provider.is_local() => Ok(Some(Tariff::flat(Price::default()))),
        None => Ok(KnownModel::find(model)
            .filter(|known| provider.preset.is_some_and(|preset| preset.name == known.seller))
            .map(|known| known.tariff)),
    }
}
