//! Lists, writes and deletes the files in the two `.agents/agents` folders.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rutter_core::permission::Intent;
use rutter_core::protocol::{
    AgentDefinition, AgentDefinitions, AgentDirectories, AgentSaved, AgentScope, AgentState,
    AgentValues, BUILD_AGENT, CatalogScope,
};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_resources::agents::{self, MAX_FILE_BYTES, SHARED_FOLDER, Sources, id_of};
use rutter_tools::real_path;

use crate::client::Client;
use crate::own_files;
use crate::place;
use crate::runtime::{Runtime, Scope};
use crate::services::blocking;

/// Held from reading a file until it is written.
static WRITING: Mutex<()> = Mutex::new(());
/// The default agent's, and those that are routes of their own under `/api/agents`.
const RESERVED_IDS: [&str; 5] = [BUILD_AGENT, "definitions", "draft", "models", "templates"];

/// One client's two folders in one project. Everything here blocks.
struct Shelves {
    client: Arc<Client>,
    sources: Sources,
    directories: AgentDirectories,
}

impl Runtime {
    pub fn agent_templates(&self) -> Vec<AgentValues> {
        agents::templates()
    }

    pub async fn agent_definitions(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<AgentDefinitions, Refusal> {
        let shelves = self.shelves(client, scope).await?;
        blocking(move || AgentDefinitions {
            items: shelves.list(),
            default_scope: shelves.settle(None),
            directories: shelves.directories,
        })
        .await
    }

    /// With no `shelf`, the project's file comes before the user's.
    pub async fn agent_definition(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        id: String,
        shelf: Option<AgentScope>,
    ) -> Result<AgentDefinition, Refusal> {
        let shelves = self.shelves(client, scope).await?;
        blocking(move || shelves.find(&id, shelf)).await?
    }

    pub async fn create_agent(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        values: AgentValues,
    ) -> Result<AgentSaved, Refusal> {
        self.change_agent(client, scope, move |shelves| shelves.create(&values)).await
    }

    pub async fn update_agent(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        id: String,
        shelf: Option<AgentScope>,
        values: AgentValues,
    ) -> Result<AgentSaved, Refusal> {
        self.change_agent(client, scope, move |shelves| {
            check_name(&values)?;
            let AgentDefinition { path, scope, values: saved, .. } =
                shelves.find_only(&id, shelf.or(values.scope))?;
            let merged = saved.map(|saved| agents::merged(&values, &saved)).transpose();
            let values = merged.map_err(|names| conflict(&path, &names))?.unwrap_or(values);
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let text =
                agents::read_text(&path).and_then(|text| agents::edited(&stem, &text, &values));
            shelves.write(&path, text)?;
            shelves.find(&id, Some(scope))
        })
        .await
    }

    pub async fn delete_agent(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        id: String,
        shelf: Option<AgentScope>,
    ) -> Result<AgentSaved, Refusal> {
        self.change_agent(client, scope, move |shelves| {
            let agent = shelves.find_only(&id, shelf)?;
            std::fs::remove_file(&agent.path)
                .map_err(|error| own_files::unwritable(&agent.path, &error))?;
            Ok(agent)
        })
        .await
    }

    async fn change_agent(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        change: impl FnOnce(&Shelves) -> Result<AgentDefinition, Refusal> + Send + 'static,
    ) -> Result<AgentSaved, Refusal> {
        client.authorise(Intent::Manage)?;
        let (shelves, lists) = (self.shelves(client, scope).await?, self.journal().lists.clone());
        blocking(move || {
            let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
            let agent = change(&shelves)?;
            lists.outdate(&[CatalogScope::Agents]);
            Ok(AgentSaved { live: agent.state == AgentState::Live, agent })
        })
        .await?
    }

    async fn shelves(&self, client: &Arc<Client>, scope: Scope<'_>) -> Result<Shelves, Refusal> {
        let (owner, workspace) = (client.clone(), self.situation(client, scope).await?.0);
        let (sources, _) = blocking(move || place::read(&owner, &workspace)).await?;
        let directories = AgentDirectories {
            project: sources.project.join(SHARED_FOLDER),
            global: sources.personal.iter().find(|folder| folder.ends_with(SHARED_FOLDER)).cloned(),
        };
        Ok(Shelves { client: client.clone(), sources, directories })
    }
}

impl Shelves {
    fn folder(&self, scope: AgentScope) -> Option<&Path> {
        match scope {
            AgentScope::Project => Some(&self.directories.project),
            AgentScope::Global => self.directories.global.as_deref(),
        }
    }

    /// In a home folder, the two are one.
    fn settle(&self, scope: Option<AgentScope>) -> AgentScope {
        let is_home = self.folder(AgentScope::Global) == self.folder(AgentScope::Project);
        if is_home { AgentScope::Global } else { scope.unwrap_or(AgentScope::Project) }
    }

    fn list(&self) -> Vec<AgentDefinition> {
        let catalog = self.sources.load();
        let saved =
            |scope| Some(agents::saved_in(self.folder(scope)?, scope, &self.sources, &catalog));
        [AgentScope::Project, AgentScope::Global].into_iter().filter_map(saved).flatten().collect()
    }

    fn find(&self, id: &str, scope: Option<AgentScope>) -> Result<AgentDefinition, Refusal> {
        let is_wanted = |agent: &AgentDefinition| {
            agent.id == id_of(id) && scope.is_none_or(|scope| scope == agent.scope)
        };
        self.list().into_iter().find(is_wanted).ok_or_else(|| {
            let message = format!(
                "no agent {id:?} is saved in {SHARED_FOLDER}; `rutter agents list` shows where each one comes from"
            );
            Refusal::new(ErrorCode::NotFound, message)
        })
    }

    /// A copy of a file has the same id, and a change must not go to the wrong one of the two.
    fn find_only(&self, id: &str, scope: Option<AgentScope>) -> Result<AgentDefinition, Refusal> {
        let agent = self.find(id, scope)?;
        let is_twin = |other: &AgentDefinition| {
            (&other.id, other.scope) == (&agent.id, agent.scope) && other.path != agent.path
        };
        let Some(twin) = self.list().into_iter().find(is_twin) else { return Ok(agent) };
        Err(Refusal::invalid(format!(
            "{} and {} both define {id:?}; remove one yourself, or change its `name`",
            agent.path.display(),
            twin.path.display()
        )))
    }

    fn create(&self, values: &AgentValues) -> Result<AgentDefinition, Refusal> {
        check_name(values)?;
        let (id, scope) = (id_of(&values.name), self.settle(values.scope));
        let homeless = || Refusal::invalid("there is no home folder; set HOME").about("scope");
        let path = self.folder(scope).ok_or_else(homeless)?.join(format!("{id}.md"));
        if RESERVED_IDS.contains(&id.as_str())
            || path.symlink_metadata().is_ok()
            || self.find(&id, Some(scope)).is_ok()
        {
            let message = format!("the name {id:?} is taken; choose another");
            return Err(Refusal::invalid(message).about("name"));
        }
        let is_inside = real_path(&path).is_ok_and(|real| real.starts_with(&self.sources.project));
        if scope == AgentScope::Project && !is_inside {
            let message =
                format!("{SHARED_FOLDER} leads out of the project; save the agent as a global one");
            return Err(Refusal::new(ErrorCode::PathOutsideWorkspace, message));
        }
        self.write(&path, agents::new_file(&id, values))?;
        self.find(&id, Some(scope))
    }

    fn write(&self, path: &Path, text: Result<String, String>) -> Result<(), Refusal> {
        let unsaved =
            |problem| Refusal::invalid(format!("{} was not saved: {problem}", path.display()));
        let text = text.map_err(unsaved)?;
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err(unsaved(format!("it is over {} KiB; shorten it", MAX_FILE_BYTES >> 10)));
        }
        own_files::write(path, &text, self.client.umask)
            .map_err(|error| own_files::unwritable(path, &error))
    }
}

fn conflict(path: &Path, names: &[&str]) -> Refusal {
    let message = format!(
        "{} has also changed since you opened it, in its {}; save again to keep your version, or open it afresh",
        path.display(),
        names.join(" and ")
    );
    Refusal::new(ErrorCode::AgentConflict, message)
}

fn check_name(values: &AgentValues) -> Result<(), Refusal> {
    if id_of(&values.name).is_empty() {
        return Err(Refusal::invalid("an agent's name needs a letter or a digit").about("name"));
    }
    Ok(())
}
