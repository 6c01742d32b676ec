//! `/plugins`, for front-ends that have no view of their own for it, and `/decisions`.

use std::sync::Arc;

use rutter_core::permission::Intent;
use rutter_core::protocol::{PluginInfo, PluginPartKind};
use rutter_core::refusal::Refusal;
use rutter_core::text::{code_span, fenced};
use rutter_resources::config::Edit;
use serde_json::json;

use super::markdown::escape;
use super::verb_of;
use crate::client::Client;
use crate::own_files;
use crate::plugins::{Link, decisions};
use crate::runtime::{Runtime, Scope};
use crate::services::blocking;

impl Runtime {
    pub(super) async fn plugins_command(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        args: &str,
    ) -> Result<String, Refusal> {
        let (verb, name) = verb_of(args);
        let plugins = match &*verb {
            "" | "list" => self.plugins(client, scope).await?,
            "doctor" => self.check_plugins(client, scope).await?,
            "on" | "off" => {
                self.switch_plugin(client, scope, &name.to_lowercase(), verb == "on").await?
            }
            "view" => {
                return Ok(fenced(
                    "json",
                    &format!("{:#}", self.plugin_view(client, scope, name, json!({})).await?),
                ));
            }
            _ => {
                return Err(Refusal::invalid(
                    "/plugins takes doctor, on or off and a name, or view PLUGIN:VIEW; `rutter plugins` does the rest",
                ));
            }
        };
        let row = |plugin: &PluginInfo| {
            format!("| {} | {} |\n", escape(plugin.about.label()), escape(plugin.standing()))
        };
        Ok(match plugins.iter().map(row).collect::<String>() {
            rows if rows.is_empty() => {
                "There are no plugins. `rutter plugins install` adds one.".to_owned()
            }
            rows => format!("| Plugin | State |\n|---|---|\n{rows}"),
        })
    }

    pub(super) async fn decisions_command(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        args: &str,
    ) -> Result<String, Refusal> {
        if !args.is_empty() {
            client.authorise(Intent::Manage)?;
            let chosen = match verb_of(args) {
                (verb, _) if verb == "off" => None,
                (verb, name) if verb == "use" => Some(Link::to(
                    PluginPartKind::Decider,
                    name,
                    client,
                    &self.settings_in(client, scope).await?,
                )?),
                _ => return Err(Refusal::invalid("/decisions takes use PLUGIN:NAME, or off")),
            };
            let (owner, name) = (
                client.clone(),
                chosen.map(|(link, part)| format!("{}:{}", link.plugin.name(), part.name)),
            );
            blocking(move || {
                own_files::edit_config(&owner, &[Edit::new(["decisions", "provider"], name)])
            })
            .await??;
        }
        let settings = self.settings_in(client, scope).await?;
        let limits = &settings.config.decisions;
        let Some(provider) = limits.provider.as_ref().filter(|_| limits.enabled) else {
            let offered =
                settings.plugins.iter().flat_map(|plugin| {
                    plugin.contributions.deciders.iter().map(move |one| {
                        format!("\n- `/decisions use {}:{}`", plugin.name(), one.name)
                    })
                });
            return Ok(format!(
                "No decision provider is in use, so tools decide by their own rules.\n{}",
                offered.collect::<String>()
            ));
        };
        let circuit = decisions::circuit(provider);
        let health = match Link::to(PluginPartKind::Decider, provider, client, &settings) {
            Err(_) => "no plugin that is on has it",
            Ok(_) if circuit.is_open() => "it kept failing, so the rules decide for now",
            Ok(_) => "it is in use",
        };
        let failure = circuit
            .last_failure
            .as_ref()
            .map(|why| format!("\n- Its last failure: {}", escape(why)))
            .unwrap_or_default();
        let in_session = match scope {
            Scope::Session(id) => self.state(&self.find(id).await?).await?.overview.stats.decisions,
            _ => None,
        };
        Ok(format!(
            "{}: {health}. It has {} ms, and must be {:.0}% sure.\n\n- In this session: {}\n- Since the host started: {}{failure}",
            code_span(provider),
            limits.timeout_ms,
            limits.min_confidence * 100.0,
            in_session.unwrap_or_default().describe(),
            circuit.tally()
        ))
    }
}
