//! `/reload`. Each prompt reads the files anyway, so this checks them, restarts the servers whose
//! definitions have changed, and says what is new. With a broken configuration, it changes nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError};

use rutter_core::refusal::Refusal;
use rutter_resources::config::Config;
use rutter_resources::library::{Library, Skill, Template};
use rutter_resources::mcp::Definition;
use serde_json::json;

use super::markdown::{escape, list};
use crate::client::Client;
use crate::runtime::expansion::template_command;
use crate::runtime::{Runtime, Scope};
use crate::servers::{Muster, Roster};
use crate::services::blocking;
use crate::settings::Settings;

/// Each under its name.
pub struct Inventory {
    skills: BTreeMap<String, Skill>,
    templates: BTreeMap<String, Template>,
    servers: BTreeMap<String, Definition>,
}

impl Runtime {
    /// Answers in Markdown.
    pub async fn reload(&self, client: &Arc<Client>, scope: Scope<'_>) -> Result<String, Refusal> {
        let (workspace, _) = self.situation(client, scope).await?;
        let (owner, place) = (client.clone(), workspace.clone());
        let news = blocking(move || {
            owner.plugins.outdate(&owner.env);
            let loaded = || owner.loaded.lock().unwrap_or_else(PoisonError::into_inner);
            let before = loaded().get(&place.id).cloned();
            let settings = Settings::load(&owner, &place)?;
            settings.policy(&owner, &place.path)?;
            loaded().insert(place.id, settings.config.clone());
            Ok::<_, Refusal>(match before.map(|before| changed_keys(&before, &settings.config)) {
                None => "The configuration is valid.".to_owned(),
                Some(keys) if keys.is_empty() => {
                    "The configuration is valid, and nothing in it has changed.".to_owned()
                }
                Some(keys) => format!("The configuration is valid. Changed: {}.", list(keys)),
            })
        });
        let mut paragraphs = vec![news.await??];

        let (roster, servers) =
            self.muster(client, workspace.clone(), Muster::for_client(client)).await?;
        servers.iter().for_each(|server| server.revive());
        let (shelves, settings) = self.skill_shelves(client, scope).await?;
        let (library, untrusted) =
            blocking(move || (shelves.load(), shelves.untrusted().next())).await?;
        let invalid = roster
            .definitions
            .iter()
            .filter(|one| one.enabled)
            .filter_map(|one| Some(format!("{}: {}", one.name, one.launch.as_ref().err()?)));
        let problems: Vec<_> =
            library.warnings.iter().map(ToString::to_string).chain(invalid).collect();
        let mut inventories = client.inventories();
        let now = Inventory::of(&library, roster);
        paragraphs.extend(
            inventories
                .get(&workspace.id)
                .map(|before| now.changes_since(before))
                .unwrap_or_default(),
        );
        inventories.insert(workspace.id, now);
        paragraphs
            .extend(problems.into_iter().map(|problem| format!("Left out: {}", escape(problem))));
        let ignored: Vec<_> =
            [settings.untrusted, settings.untrusted_mcp, untrusted].into_iter().flatten().collect();
        if !ignored.is_empty() {
            paragraphs.push(format!(
                "Ignored until you read it and run `rutter trust`: {}",
                list(ignored.iter().map(|path| path.display()))
            ));
        }
        self.journal().lists.outdate_files();
        Ok(paragraphs.join("\n\n"))
    }
}

impl Inventory {
    pub fn of(library: &Library, roster: Roster) -> Self {
        Self {
            skills: library
                .usable_skills()
                .map(|skill| (skill.info.name.clone(), skill.clone()))
                .collect(),
            templates: library
                .templates
                .iter()
                .map(|template| (format!("/{}", template_command(template)), template.clone()))
                .collect(),
            servers: roster
                .definitions
                .into_iter()
                .filter(|one| one.enabled)
                .map(|one| (one.name.clone(), one))
                .collect(),
        }
    }

    fn changes_since(&self, before: &Self) -> Vec<String> {
        [
            changes("Skills", &before.skills, &self.skills),
            changes("Prompt templates", &before.templates, &self.templates),
            changes("MCP servers", &before.servers, &self.servers),
        ]
        .concat()
    }
}

fn changes<T: PartialEq>(
    kind: &str,
    before: &BTreeMap<String, T>,
    after: &BTreeMap<String, T>,
) -> Vec<String> {
    let groups = [
        ("added", list(after.keys().filter(|name| !before.contains_key(*name)))),
        (
            "changed",
            list(
                after
                    .keys()
                    .filter(|name| before.get(*name).is_some_and(|old| *old != after[*name])),
            ),
        ),
        ("removed", list(before.keys().filter(|name| !after.contains_key(*name)))),
    ];
    groups
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(how, names)| format!("{kind} {how}: {names}."))
        .collect()
}

fn changed_keys(before: &Config, after: &Config) -> Vec<String> {
    let (before, after) = (json!(before), json!(after));
    let sections = after.as_object().into_iter().flatten();
    sections.filter(|(key, value)| before[key] != **value).map(|(key, _)| key.clone()).collect()
}
