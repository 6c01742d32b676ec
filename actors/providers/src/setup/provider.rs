//! A user's settings laid over a preset. A key goes only to the provider that it was given for.

use std::sync::LazyLock;

use rutter_core::model::{ApiMode, ModelAddress};
use secrecy::SecretString;

use super::base_url::BaseUrl;
use super::presets::{Preset, preset_named, presets};
use super::{Auth, Catalog, Environment, Key, KeyCommand, Profile, SetupError};
use crate::quirks::Quirks;

pub(super) const GENERIC_KEY_VARIABLE: &str = "RUTTER_API_KEY";

pub(super) struct Provider {
    pub name: String,
    pub profile: Profile,
    pub preset: Option<&'static Preset>,
    /// The address that led here, if the provider was not chosen by name.
    typed_url: Option<BaseUrl>,
}

impl Provider {
    pub fn preset(name: &str) -> Result<&'static Preset, SetupError> {
        preset_named(name).ok_or_else(|| {
            let names: Vec<_> = presets().iter().map(|preset| preset.name).collect();
            SetupError::new(format!("There is no preset `{name}`; use one of {}", names.join(", ")))
        })
    }

    pub fn of_preset(preset: &'static Preset) -> Self {
        Self::new(ModelAddress::CUSTOM, Profile::default(), Some(preset))
    }

    pub fn of_profile(name: &str, profile: &Profile) -> Result<Self, SetupError> {
        let preset = match &profile.preset {
            Some(preset) => Some(Self::preset(preset)?),
            None => preset_named(name)
                .or_else(|| preset_at(&BaseUrl::parse(profile.base_url.as_deref()?).ok()?)),
        };
        Ok(Self::new(name, profile.clone(), preset))
    }

    pub fn of_url(url: BaseUrl) -> Self {
        Self::new(ModelAddress::CUSTOM, Profile::default(), preset_at(&url)).typed_as(url)
    }

    fn new(name: &str, profile: Profile, preset: Option<&'static Preset>) -> Self {
        let name =
            preset.filter(|_| name == ModelAddress::CUSTOM).map_or(name, |preset| preset.name);
        Self { name: name.to_owned(), profile, preset, typed_url: None }
    }

    pub fn typed_as(self, url: BaseUrl) -> Self {
        Self { typed_url: Some(url), ..self }
    }

    pub fn url(&self, env: Environment<'_>) -> Result<BaseUrl, SetupError> {
        let variable = self.preset.and_then(|preset| preset.url_variable);
        let configured = (self.profile.base_url.as_deref())
            .or(self.preset.and_then(|preset| preset.base_url))
            .or(variable.and_then(|name| env.get(name)));
        let url = match (&self.typed_url, configured) {
            (Some(url), _) => url.clone(),
            (None, Some(text)) => BaseUrl::parse(text)?,
            (None, None) => {
                let name = &self.name;
                let or_variable = variable.map(|name| format!(" or {name}")).unwrap_or_default();
                return Err(SetupError::new(format!(
                    "The provider `{name}` has no address; set providers.{name}.baseURL{or_variable}"
                )));
            }
        };
        Ok(match self.preset.and_then(url_of) {
            Some(known) if known.is_same_api(&url) => url.completed_by(&known),
            _ => url,
        })
    }

    pub fn api_mode(&self) -> ApiMode {
        self.profile.api_mode.or(self.preset.map(|preset| preset.api_mode)).unwrap_or_default()
    }

    pub fn default_model(&self) -> Option<&str> {
        self.profile.model.as_deref().or(self.preset.and_then(|preset| preset.default_model))
    }

    pub fn is_local(&self) -> bool {
        self.profile.local.unwrap_or(self.preset.is_some_and(|preset| preset.local))
    }

    pub fn auth(&self, mode: ApiMode) -> Auth {
        let usual = if mode == ApiMode::Messages { Auth::XApiKey } else { Auth::Bearer };
        self.profile.auth.or(self.preset.map(|preset| preset.auth)).unwrap_or(usual)
    }

    pub fn quirks(&self, model: &str) -> Quirks {
        let base = self.preset.map_or(Quirks::NONE, |preset| preset.quirks);
        let mut quirks = base.for_model(model).with(&self.profile.quirks);
        quirks.token_parameter = self.profile.token_parameter.unwrap_or(quirks.token_parameter);
        quirks.stream_usage = self.profile.stream_usage.unwrap_or(quirks.stream_usage);
        quirks
    }

    /// The variable without which it has no key, if it is known to need one.
    pub fn key_variable(&self) -> Option<&str> {
        self.profile.api_key_env.as_deref().or(self.preset.and_then(|preset| preset.key_variable))
    }

    pub fn key(&self, mode: ApiMode, catalog: &Catalog<'_>) -> Result<Key, SetupError> {
        let (env, cwd) = (catalog.environment(), catalog.cwd);
        if self.auth(mode) == Auth::None {
            return Ok(Key::None);
        }
        if let Some(supplier) = &self.profile.supplier {
            return Ok(Key::Supplied(supplier.clone()));
        }
        // A profile named `custom` at a preset's address goes by the preset's name.
        let is_preset = self.preset.is_some_and(|preset| preset.name == self.name);
        let names =
            [self.name.as_str()].into_iter().chain(is_preset.then_some(ModelAddress::CUSTOM));
        let mut stored = names.filter_map(|name| catalog.stored_keys.get(name));
        if let Some(stored) =
            self.url(env).ok().and_then(|url| stored.find(|stored| stored.is_for(&url)))
        {
            return Ok(Key::Stored(stored.api_key.as_str().into()));
        }
        if let Some(line) = &self.profile.api_key_command {
            let (line, env, cwd) = (line.clone(), env.0.clone(), cwd.to_owned());
            return Ok(Key::Command(KeyCommand { line, env, cwd }));
        }
        let named = self.profile.api_key_env.as_deref();
        if named.is_some_and(|name| !is_variable_name(name)) {
            // Most likely the key itself, so it is not repeated.
            return Err(SetupError::new(
                "apiKeyEnv is not a variable's name; put the key in a variable and name that",
            ));
        }
        let required = self.key_variable();
        let variables = match required {
            Some(name) if named.is_none() && self.typed_url.is_some() => {
                vec![name, GENERIC_KEY_VARIABLE]
            }
            Some(name) => vec![name],
            None if self.preset.is_some() => vec![GENERIC_KEY_VARIABLE],
            None if mode == ApiMode::Messages => vec![GENERIC_KEY_VARIABLE, "ANTHROPIC_API_KEY"],
            None => vec![GENERIC_KEY_VARIABLE, "OPENAI_API_KEY"],
        };
        match (env.first(&variables), required) {
            (Some((name, value)), _) if value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) => {
                Ok(Key::Variable { name: name.to_owned(), value: SecretString::from(value) })
            }
            (Some((name, _)), _) => Err(SetupError::new(format!(
                "{name} holds a line break or another character that no key has; copy the key again"
            ))),
            (None, Some(name)) => Err(SetupError::new(format!(
                "The provider `{}` needs a key; set {name}, or enter one with /connect in `rutter`",
                self.name
            ))),
            (None, None) => Ok(Key::None),
        }
    }
}

pub(super) fn is_variable_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn preset_at(url: &BaseUrl) -> Option<&'static Preset> {
    if url.is_azure() {
        return preset_named("azure");
    }
    static KNOWN: LazyLock<Vec<(BaseUrl, &Preset)>> = LazyLock::new(|| {
        presets().iter().filter_map(|preset| Some((url_of(preset)?, preset))).collect()
    });
    KNOWN.iter().find(|(known, _)| known.is_same_api(url)).map(|(_, preset)| *preset)
}

fn url_of(preset: &Preset) -> Option<BaseUrl> {
    BaseUrl::parse(preset.base_url?).ok()
}
