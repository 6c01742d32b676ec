//! The settings page: each row as it applies to a client, and changes to the user's own file.

mod rows;

use std::sync::Arc;

use rutter_core::permission::Intent;
use rutter_core::protocol::{CatalogScope, ChangeSetting, Setting, SettingsFiles};
use rutter_core::refusal::Refusal;
use rutter_core::workspace::Workspace;
use rutter_resources::config::{Edit, Layers};
use rutter_resources::locations;
use serde_json::json;

use super::{Runtime, Scope};
use crate::client::Client;
use crate::own_files;
use crate::services::blocking;
use crate::settings::{Settings, config_invalid};
use rows::{ROWS, Row};

impl Runtime {
    pub async fn settings(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<Vec<Setting>, Refusal> {
        let (client, (workspace, _)) = (client.clone(), self.situation(client, scope).await?);
        blocking(move || page(&client, &workspace)).await?
    }

    pub async fn settings_files(
        &self,
        client: &Client,
        scope: Scope<'_>,
    ) -> Result<SettingsFiles, Refusal> {
        let (home, (workspace, _)) =
            (own_files::config_home(client)?, self.situation(client, scope).await?);
        let named = client.flags.config.as_ref().map(|path| client.cwd.join(path));
        Ok(SettingsFiles {
            user: home.join(locations::CONFIG_FILE),
            project: named.unwrap_or_else(|| locations::project_config(&workspace.project().path)),
            credentials: home.join(locations::CREDENTIALS_FILE),
        })
    }

    pub async fn change_setting(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        ChangeSetting { key, value }: ChangeSetting,
    ) -> Result<Vec<Setting>, Refusal> {
        client.authorise(Intent::Manage)?;
        if ROWS.iter().all(|row| row.key != key) {
            return Err(Refusal::invalid(format!(
                "{key:?} is not on the settings page; edit config.json instead"
            ))
            .about("key"));
        }
        let edit = Edit::new(key.split('.'), value);
        edit.check().map_err(|problem| {
            Refusal::invalid(format!("{problem}; choose another value")).about("value")
        })?;
        let (client, (workspace, _)) = (client.clone(), self.situation(client, scope).await?);
        let lists = self.journal().lists.clone();
        blocking(move || {
            // A refusal must mean that nothing was saved.
            Settings::load(&client, &workspace)?;
            own_files::edit_config(&client, &[edit])?;
            lists.outdate(&[CatalogScope::Settings]);
            page(&client, &workspace)
        })
        .await?
    }
}

fn page(client: &Client, workspace: &Workspace) -> Result<Vec<Setting>, Refusal> {
    let settings = Settings::load(client, workspace)?;
    let mut above = Layers::new(&client.env);
    settings.local.iter().try_for_each(|file| above.add_file(file)).map_err(config_invalid)?;
    for setting in &client.flags.settings {
        above.add_setting(setting, &client.cwd).map_err(config_invalid)?;
    }
    let config = json!(settings.config);
    let describe = |row: &Row| {
        let pointer = format!("/{}", row.key.replace('.', "/"));
        let flag = client.flags.effort.as_ref().filter(|_| row.key == "agents.effort");
        let value = flag.map(|effort| json!(effort)).or_else(|| config.pointer(&pointer).cloned());
        Setting {
            key: row.key.to_owned(),
            label: row.label.to_owned(),
            category: row.category.to_owned(),
            description: row.description.to_owned(),
            value: row.choice(value.unwrap_or_default()),
            choices: row.choices(),
            overridden: flag.is_some() || above.sets(&pointer),
        }
    };
    Ok(ROWS.iter().map(describe).collect())
}
