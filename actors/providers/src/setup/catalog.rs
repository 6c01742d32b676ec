//! Decides which provider and model a run uses: flags, then the environment, then what the session
//! used last, then the config's default, then a well-known key variable.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rutter_core::model::{ApiMode, ModelAddress};
use serde::Deserialize;
use serde_json::Value;

use super::base_url::BaseUrl;
use super::environment::{Environment, variables_in};
use super::presets::{Preset, preset_named, presets};
use super::provider::{GENERIC_KEY_VARIABLE, Provider};
use super::{Endpoint, Profile, SetupError, StoredKeys};
use crate::models::Price;

/// Every provider that one client could use.
#[derive(Clone, Copy)]
pub struct Catalog<'a> {
    /// The config's `provider`.
    pub default: Option<&'a Profile>,
    /// The config's `providers`.
    pub profiles: &'a BTreeMap<String, Profile>,
    /// By `model` or `provider/model`.
    pub prices: &'a BTreeMap<String, Price>,
    pub stored_keys: &'a StoredKeys,
    /// The client's environment.
    pub env: &'a BTreeMap<String, String>,
    pub cwd: &'a Path,
}

#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// `id` or `profile/id`. With `base_url` it is always a literal id.
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub api_mode: Option<ApiMode>,
    /// What this session used last.
    pub remembered: Option<ModelAddress>,
}

impl Catalog<'_> {
    pub fn resolve(&self, choice: &Choice) -> Result<Endpoint, SetupError> {
        let (provider, model) = self.select(choice)?;
        self.endpoint(choice, provider, model)
    }

    /// Like [`Self::resolve`], for a model that the user picked after giving the `launch` flags.
    pub fn resolve_picked(&self, launch: &Choice, picked: &str) -> Result<Endpoint, SetupError> {
        let in_place = Choice { model: Some(picked.to_owned()), ..launch.clone() };
        let parts = self.split_provider(picked).or(picked.split_once('/'));
        let Some((name, id)) = parts else { return self.resolve(&in_place) };
        let is_in_use =
            |provider: &Provider| provider.name == name && !self.profiles.contains_key(name);
        match self.select(launch) {
            Ok((provider, _)) if is_in_use(&provider) => {
                self.endpoint(launch, provider, Some(id).filter(|id| !id.is_empty()))
            }
            _ if self.outranks_url(name) => {
                self.resolve(&Choice { base_url: None, api_mode: None, ..in_place })
            }
            _ => self.resolve(&in_place),
        }
    }

    /// Whether a model is written as `profile/id`.
    pub fn names_provider(&self, model: &str) -> bool {
        self.split_provider(model).is_some()
    }

    pub(super) fn endpoint(
        &self,
        choice: &Choice,
        provider: Provider,
        model: Option<&str>,
    ) -> Result<Endpoint, SetupError> {
        let provider = self.with_unaddressed_default(provider);
        let url = provider.url(self.environment())?;
        let remembered = choice.remembered.as_ref();
        let remembered_here = remembered.filter(|last| {
            last.provider == provider.name
                && BaseUrl::parse(&last.base_url).is_ok_and(|last| last.is_same_api(&url))
        });
        let mode = match choice.api_mode {
            Some(mode) => Some(mode),
            None => self.api_mode_variable()?,
        };
        let mode = mode
            .or(url.implied_mode)
            .or(remembered_here.map(|last| last.api_mode))
            .unwrap_or(provider.api_mode());
        let model = model
            .or(remembered_here.map(|last| last.model.as_str()))
            .or(provider.default_model())
            // A server that has only moved is likely to serve the same model.
            .or(remembered
                .map(|last| last.model.as_str())
                .filter(|_| provider.name == ModelAddress::CUSTOM))
            .ok_or_else(|| {
                SetupError::new(format!("No model is chosen for {url}; pass --model ID"))
            })?;
        Endpoint::new(self, &provider, url.for_mode(mode), mode, model)
    }

    /// Every variable that holds a provider's key, whether or not it is set.
    pub fn key_variables(&self) -> BTreeSet<String> {
        let of_profiles = self.profiles.values().chain(self.default).flat_map(|profile| {
            let templates = profile.headers.values().chain(profile.query.values());
            templates.flat_map(|text| variables_in(text)).chain(profile.api_key_env.as_deref())
        });
        let of_presets = presets().iter().filter_map(|preset| preset.key_variable);
        of_profiles.chain(of_presets).chain([GENERIC_KEY_VARIABLE]).map(str::to_owned).collect()
    }

    pub(super) fn environment(&self) -> Environment<'_> {
        Environment(self.env)
    }

    /// The provider, and the model's id if the user named one.
    fn select<'s>(&'s self, choice: &'s Choice) -> Result<(Provider, Option<&'s str>), SetupError> {
        let env = self.environment();
        let flag = choice.model.as_deref().map(str::trim);
        if flag == Some("") {
            return Err(SetupError::new("The model's name is empty; pass --model ID"));
        }
        let model = flag.or(env.get("RUTTER_MODEL"));
        let last_name = choice.remembered.as_ref().map(|last| last.provider.as_str());
        if let Some(url) = &choice.base_url {
            return Ok((self.at(BaseUrl::parse(url)?, last_name), model));
        }
        let env_url = env.get("OPENAI_BASE_URL");
        if let Some((name, id)) = model.and_then(|model| self.split_provider(model))
            && (env_url.is_none() || flag.is_some() && self.outranks_url(name))
        {
            return Ok((self.named(name)?, Some(id).filter(|id| !id.is_empty())));
        }
        let provider = match (env_url, &choice.remembered) {
            (Some(url), _) => {
                let url = BaseUrl::parse(url)
                    .map_err(|error| SetupError::new(format!("OPENAI_BASE_URL: {error}")))?;
                self.at(url, last_name)
            }
            (None, Some(last)) => {
                let provider =
                    self.at(BaseUrl::parse(&last.base_url)?.settled(last.api_mode), last_name);
                // As a bare URL it would be sent another provider's key, and its own would reach tools.
                if last.configured && provider.profile.base_url.is_none() {
                    return Err(SetupError::new(format!(
                        "This session used {}, which the configuration no longer names; restore that, or pass --model PROVIDER/ID or --base-url",
                        last.base_url
                    )));
                }
                provider
            }
            (None, None) => match self.addressed_default()? {
                Some(provider) => provider,
                None => Provider::of_preset(self.preset_by_key(model)?),
            },
        };
        Ok((provider, model))
    }

    /// Splits `profile/id`. Many ids hold a slash, so the first part must name a provider.
    fn split_provider<'m>(&self, model: &'m str) -> Option<(&'m str, &'m str)> {
        let (name, id) = model.split_once('/')?;
        if self.profiles.contains_key(name) || preset_named(name).is_some() {
            return Some((name, id));
        }
        // As part of an id, `Ollama/` would send what was meant for this machine to another.
        let is_meant = |preset: &&Preset| preset.local && preset.name.eq_ignore_ascii_case(name);
        presets().iter().find(is_meant).map(|preset| (preset.name, id))
    }

    /// Gateways have ids such as `openai/gpt-oss`, which must not lead away from their address.
    fn outranks_url(&self, name: &str) -> bool {
        let is_ready = |preset: &Preset| preset.local || self.has_key(preset);
        self.profiles.contains_key(name)
            || self.stored_keys.contains_key(name) && preset_named(name).is_some()
            || name != "openai" && preset_named(name).is_some_and(is_ready)
    }

    /// The provider that a name means. The default stands in for the one that it extends.
    pub(super) fn named(&self, name: &str) -> Result<Provider, SetupError> {
        match self.addressed_default() {
            Ok(Some(default)) if default.name == name => Ok(default),
            _ => self.profile_or_preset(name),
        }
    }

    fn profile_or_preset(&self, name: &str) -> Result<Provider, SetupError> {
        match self.profiles.get(name) {
            Some(profile) => Provider::of_profile(name, profile),
            None => Provider::preset(name).map(Provider::of_preset),
        }
    }

    /// The provider that is configured at `url`, or a bare one. Several may share an address.
    fn at(&self, url: BaseUrl, preferred: Option<&str>) -> Provider {
        let preferred = preferred.and_then(|name| self.named(name).ok());
        // Installing a plugin must not change where an address leads.
        let own = self.profiles.iter().filter(|(_, profile)| profile.supplier.is_none());
        let profiles = own.filter_map(|(name, _)| self.profile_or_preset(name).ok());
        let mut candidates =
            preferred.into_iter().chain(self.addressed_default().ok().flatten()).chain(profiles);
        let configured = candidates.find_map(|provider| {
            let known = provider.url(self.environment()).ok()?;
            known.is_same_api(&url).then(|| provider.typed_as(url.clone().completed_by(&known)))
        });
        configured.unwrap_or_else(|| Provider::of_url(url))
    }

    /// The config's default, if it says where requests go.
    fn addressed_default(&self) -> Result<Option<Provider>, SetupError> {
        let Some(default) = self.default else { return Ok(None) };
        let mut default = default.clone();
        let name = match (default.preset.take(), &default.base_url) {
            (Some(name), _) => name,
            (None, Some(_)) => {
                return Provider::of_profile(ModelAddress::CUSTOM, &default).map(Some);
            }
            (None, None) => {
                let model = default.model.take().unwrap_or_default();
                let Some((name, id)) = self.split_provider(&model) else { return Ok(None) };
                default.model = Some(id.to_owned()).filter(|id| !id.is_empty());
                name.to_owned()
            }
        };
        let mut provider = self.profile_or_preset(&name)?;
        provider.profile = default.over(provider.profile);
        Ok(Some(provider))
    }

    fn unaddressed_default(&self) -> Option<&Profile> {
        self.default.filter(|_| matches!(self.addressed_default(), Ok(None)))
    }

    /// A default that names no address adjusts a bare URL, and the preset that it would choose by
    /// itself. Any other provider takes only its limits and authorities, and never its key.
    fn with_unaddressed_default(&self, mut provider: Provider) -> Provider {
        let Some(default) = self.unaddressed_default() else { return provider };
        let is_meant = provider.name == ModelAddress::CUSTOM
            || self.preset_by_key(None).is_ok_and(|preset| preset.name == provider.name);
        let base = if is_meant {
            default.clone()
        } else {
            Profile {
                context_window: default.context_window,
                max_output_tokens: default.max_output_tokens,
                ca_file: default.ca_file.clone(),
                ..Profile::default()
            }
        };
        provider.profile = provider.profile.over(base);
        provider
    }

    /// The preset to use when nothing names an address.
    fn preset_by_key(&self, model: Option<&str>) -> Result<&'static Preset, SetupError> {
        let default = self.unaddressed_default();
        let model = model.or(default.and_then(|default| default.model.as_deref()));
        let makes_model = |preset: &&Preset| {
            let mut prefixes = preset.model_prefixes.iter();
            prefixes.any(|prefix| model.is_some_and(|model| model.starts_with(prefix)))
        };
        let maker = presets().iter().find(makes_model);
        let preset = match default.filter(|default| default.names_key()) {
            Some(default) => {
                let variable = default.api_key_env.as_deref();
                let owns_key =
                    |preset: &&Preset| variable.is_some() && preset.key_variable == variable;
                presets().iter().find(owns_key).or(maker).or(preset_named("openai"))
            }
            None => maker.or(presets().iter().find(|preset| self.has_key(preset))),
        };
        preset.ok_or_else(|| {
            SetupError::new(
                "No model provider is connected; run `rutter` to connect one, set a key such as \
                 ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --base-url URL --model ID",
            )
        })
    }

    fn has_key(&self, preset: &Preset) -> bool {
        preset.key_variable.is_some_and(|name| self.environment().get(name).is_some())
    }

    fn api_mode_variable(&self) -> Result<Option<ApiMode>, SetupError> {
        let parse = |text: &str| {
            ApiMode::deserialize(Value::from(text)).map_err(|_| {
                SetupError::new(format!(
                    "RUTTER_API_MODE is `{text}`; set it to chat, responses or messages"
                ))
            })
        };
        self.environment().get("RUTTER_API_MODE").map(parse).transpose()
    }
}
