//! A plugin's model provider. The plugin gets and renews its token, and Rutter keeps it with the user's keys.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use rutter_core::protocol::{PluginProvider, SignIn, SignInStep, UNOFFICIAL_SIGN_IN};
use rutter_core::refusal::Refusal;
use rutter_core::text::{one_line, printable};
use rutter_core::time::Timestamp;
use rutter_providers::{KeySupplier, Profile, StoredKey, StoredKeys};
use rutter_resources::credentials;
use rutter_resources::plugin::{Contribution, Plugin};
use serde_json::{Value, json};

use super::Link;
use crate::own_files;
use crate::services::{blocking, now};
use crate::settings::config_invalid;

const PATIENCE: Duration = Duration::from_secs(30);
/// A token is renewed this long before it expires.
const MARGIN_MS: i64 = 60_000;
const USUAL_INTERVAL_S: f64 = 5.0;

/// A refresh token may be good only once, so two runs must not both use it.
static RENEWING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// A sign-in that is under way. Its state may hold a device code, and never leaves the host.
#[derive(Clone, Default)]
pub struct Flow {
    state: Value,
    step: SignInStep,
    interval: Duration,
}

#[derive(Clone)]
pub struct Account {
    pub link: Link,
    pub provider: Contribution,
}

/// In the credentials. No provider of the user's can have this name.
pub fn key_name(plugin: &str, provider: &str) -> String {
    format!("plugin:{plugin}:{provider}")
}

pub fn describe(plugin: &Plugin, provider: &Contribution, keys: &StoredKeys) -> PluginProvider {
    let stored = keys.get(&key_name(plugin.name(), &provider.name));
    PluginProvider {
        name: provider.name.clone(),
        methods: provider.sign_in.clone(),
        signed_in: stored.is_some(),
        expired: stored.is_some_and(|key| {
            is_due(key) && key.refresh_token.is_none() && !provider.sign_in.is_empty()
        }),
    }
}

impl Account {
    pub fn profile(self) -> Profile {
        let (name, profile) = (self.key_name(), self.provider.profile.clone());
        let supply = move |was_refused| {
            self.clone()
                .token(was_refused)
                .map(|token| token.map_err(|refusal| refusal.message))
                .boxed()
        };
        Profile { supplier: Some(KeySupplier { name, supply: Arc::new(supply) }), ..profile }
    }

    pub async fn sign_in(
        &self,
        SignIn { method, answer, confirmed }: SignIn,
    ) -> Result<SignInStep, Refusal> {
        let name = self.key_name();
        let (flow, request) = match method {
            Some(id) => {
                let method =
                    self.provider.sign_in.iter().find(|method| method.id == id).ok_or_else(
                        || {
                            Refusal::invalid("the provider has no such way of signing in")
                                .about("method")
                        },
                    )?;
                if method.unofficial && !confirmed {
                    return Err(Refusal::invalid(format!(
                        "{UNOFFICIAL_SIGN_IN} Tell the user so, then confirm"
                    ))
                    .about("confirmed"));
                }
                (Flow::default(), json!({"action": "start", "method": id}))
            }
            None => {
                let flow = self.link.caller.plugins.state().sign_ins.get(&name).cloned();
                let flow = flow
                    .ok_or_else(|| Refusal::invalid("the sign-in was interrupted; start again"))?;
                tokio::time::sleep(if answer.is_some() { Duration::ZERO } else { flow.interval })
                    .await;
                (flow.clone(), json!({"action": "continue", "state": flow.state, "answer": answer}))
            }
        };
        let reply = self.link.call(&self.provider.name, request, PATIENCE).await?;
        if reply["token"].is_string() {
            self.link.caller.plugins.state().sign_ins.remove(&name);
            return self
                .keep(&reply, None)
                .await
                .map(|_| SignInStep { done: true, ..SignInStep::default() });
        }
        let text =
            |field: &str| reply[field].as_str().map(|text| printable(&one_line(text, 4_000)));
        if text("url").is_some_and(|url| !rutter_plugins::is_safe_address(&url)) {
            return Err(self.link.failure("its page for signing in is not HTTPS"));
        }
        let step = SignInStep {
            done: false,
            message: text("message").or(flow.step.message),
            url: text("url").or(flow.step.url),
            code: text("code").or(flow.step.code),
            prompt: text("prompt"),
        };
        let interval = reply["interval"]
            .as_f64()
            .or((!flow.interval.is_zero()).then_some(flow.interval.as_secs_f64()));
        let interval =
            Duration::from_secs_f64(interval.unwrap_or(USUAL_INTERVAL_S).clamp(0.05, 60.0));
        self.link.caller.plugins.state().sign_ins.insert(
            name,
            Flow {
                state: reply.get("state").cloned().unwrap_or(flow.state),
                step: step.clone(),
                interval,
            },
        );
        Ok(step)
    }

    /// The token is forgotten even if the plugin cannot revoke it.
    pub async fn sign_out(&self) -> Result<(), Refusal> {
        let _renewing = RENEWING.lock().await;
        let Some(key) = self.stored().await? else { return Ok(()) };
        self.store(None).await?;
        let request =
            json!({"action": "signOut", "token": key.api_key, "refreshToken": key.refresh_token});
        _ = self.link.call(&self.provider.name, request, PATIENCE / 6).await;
        Ok(())
    }

    async fn token(self, was_refused: bool) -> Result<String, Refusal> {
        let (_renewing, name) = (RENEWING.lock().await, &self.provider.name);
        let refresh_token = match self.stored().await? {
            Some(key) if !was_refused && !is_due(&key) => return Ok(key.api_key),
            stored => stored.and_then(|key| key.refresh_token),
        };
        let remedy =
            format!("sign in to {name} in /plugins, or with `rutter plugins login {name}`");
        if refresh_token.is_none() && !self.provider.sign_in.is_empty() {
            return Err(Refusal::invalid(format!("There is no valid token; {remedy}")));
        }
        let reply = self
            .link
            .call(name, json!({"action": "refresh", "refreshToken": refresh_token}), PATIENCE)
            .await;
        self.keep(
            &reply.map_err(|refusal| {
                Refusal::invalid(format!(
                    "The token was not renewed, since {}; {remedy}",
                    refusal.message
                ))
            })?,
            refresh_token,
        )
        .await
    }

    async fn keep(&self, reply: &Value, refresh_token: Option<String>) -> Result<String, Refusal> {
        let token = reply["token"]
            .as_str()
            .filter(|token| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()));
        let token = token.ok_or_else(|| self.link.failure("it gave no usable token"))?.to_owned();
        let key = StoredKey {
            base_url: self.provider.profile.base_url.clone().unwrap_or_default(),
            api_key: token.clone(),
            refresh_token: reply["refreshToken"].as_str().map(str::to_owned).or(refresh_token),
            expires_at: reply["expiresIn"].as_f64().map(|seconds| {
                Timestamp::from_millis(now().millis() + (seconds.clamp(0.0, 1e9) * 1e3) as i64)
            }),
        };
        self.store(Some(key)).await.map(|()| token)
    }

    /// One that was given for another address does not count.
    async fn stored(&self) -> Result<Option<StoredKey>, Refusal> {
        let env = self.link.caller.env.clone();
        let key = blocking(move || credentials::read(&env))
            .await?
            .map_err(config_invalid)?
            .remove(&self.key_name());
        Ok(key.filter(|key| Some(&key.base_url) == self.provider.profile.base_url.as_ref()))
    }

    async fn store(&self, key: Option<StoredKey>) -> Result<(), Refusal> {
        let (env, name) = (self.link.caller.env.clone(), self.key_name());
        blocking(move || own_files::store_key(&env, &name, key)).await?
    }

    fn key_name(&self) -> String {
        key_name(self.link.plugin.name(), &self.provider.name)
    }
}

fn is_due(key: &StoredKey) -> bool {
    key.expires_at.is_some_and(|time| time.millis() - MARGIN_MS < now().millis())
}
