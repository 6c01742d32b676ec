//! Finds every definition. The first of an id wins: `--agents`, the project's, the user's, plugins', built-in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::id::Digest;
use rutter_core::permission::is_secret_file;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use walkdir::WalkDir;

use super::definition::{self, Broken, id_of};
use super::{Agent, AgentSource, BUILD_AGENT, Catalog, PLAN_AGENT, Warning, built_in};
use crate::plugin::Plugin;
use crate::project::ProjectFiles;
use crate::{locations, text_file};

/// Where Rutter saves agents, under a project or a home. Other tools read it too.
pub const SHARED_FOLDER: &str = ".agents/agents";
const PROJECT_FOLDERS: [&str; 6] = [
    ".rutter/agents",
    ".alisio/agents",
    SHARED_FOLDER,
    ".claude/agents",
    ".opencode/agent",
    ".opencode/agents",
];
pub const MAX_FILE_BYTES: u64 = 256 << 10;
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 5_000;

/// Where one client's agents come from in one project. Making it reads nothing.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The JSON of `--agents`.
    pub inline: Option<String>,
    pub project: PathBuf,
    /// As the project's timeline has it.
    pub trusted_config: Option<Digest>,
    /// `--trust-project`.
    pub trusts_anyway: bool,
    /// From [`Self::personal_folders`].
    pub personal: Vec<PathBuf>,
    /// Those that are on.
    pub plugins: Vec<Arc<Plugin>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Found {
    outcome: Result<Option<Agent>, Broken>,
    source: AgentSource,
    path: Option<PathBuf>,
}

impl Sources {
    pub fn personal_folders(env: &BTreeMap<String, String>) -> Vec<PathBuf> {
        let home =
            |rest: &str| locations::absolute_path_in(env, "HOME").map(|home| home.join(rest));
        let config = |rest: &str| Some(locations::shared_config_home(env)?.join(rest));
        let folders = [
            locations::config_home(env).map(|own| own.join("agents")),
            home(SHARED_FOLDER),
            config("alisio/agents"),
            locations::claude_home(env).map(|claude| claude.join("agents")),
            config("opencode/agent"),
            config("opencode/agents"),
        ];
        folders.into_iter().flatten().collect()
    }

    /// One agent as it stands now. The default needs no file to be read.
    pub fn find(&self, id: &str) -> Result<Agent, String> {
        if id == BUILD_AGENT { Ok(Agent::build()) } else { self.load().get(id).cloned() }
    }

    pub fn load(&self) -> Catalog {
        let personal = self.personal.iter().flat_map(|folder| files_in(folder));
        let mut project = self.project_files();
        let mut catalog = Catalog::default();
        if !project.is_empty() && !self.is_trusted() {
            catalog.untrusted = std::mem::take(&mut project);
        }
        let built_in = built_in::all().map(|agent| Found {
            outcome: Ok(Some(agent)),
            source: AgentSource::BuiltIn,
            path: None,
        });
        let found = (self.inline.iter().flat_map(|json| read_inline(json)))
            .chain(project.into_iter().map(|path| read_file(path, AgentSource::Project)))
            .chain(personal.map(|path| read_file(path, AgentSource::Global)))
            .chain(self.plugins.iter().flat_map(|plugin| plugin.offer().agents.clone()))
            .chain(built_in);
        let mut taken = BTreeSet::new();
        found.for_each(|found| catalog.add(found, &mut taken));
        catalog.agents.sort_by_cached_key(|agent| {
            (agent.id != BUILD_AGENT, agent.id != PLAN_AGENT, agent.name.to_lowercase())
        });
        catalog
    }

    /// Whether the project has agents that are left unread. It opens none of them.
    pub fn needs_trust(&self) -> bool {
        !self.project_files().is_empty() && !self.is_trusted()
    }

    /// In a home folder, the user's own are no project's.
    pub fn project_files(&self) -> Vec<PathBuf> {
        let mut files = project_files(&self.project);
        files.retain(|path| !self.personal.iter().any(|folder| path.starts_with(folder)));
        files
    }

    pub fn is_trusted(&self) -> bool {
        let is_current = |trusted: &Digest| {
            ProjectFiles::read(&self.project).is_ok_and(|files| *trusted == files.hash())
        };
        self.trusts_anyway || self.trusted_config.as_ref().is_some_and(is_current)
    }
}

impl Catalog {
    fn add(&mut self, Found { outcome, source, path }: Found, taken: &mut BTreeSet<String>) {
        match outcome {
            Ok(None) => {}
            // A run under the default reads no file, so none can redefine it.
            Ok(Some(Agent { id, .. })) if id == BUILD_AGENT && source != AgentSource::BuiltIn => {
                let problem =
                    "`build` cannot be redefined; rename it, and set `agents.active`".to_owned();
                self.warnings.push(Warning { id, path, problem });
            }
            Ok(Some(agent)) => {
                if taken.insert(agent.id.clone()) {
                    self.agents.push(Agent { source, path, ..agent });
                }
            }
            Err(Broken { id, problem }) => {
                taken.extend(Some(id.clone()).filter(|id| id != BUILD_AGENT));
                self.warnings.push(Warning { id, path, problem });
            }
        }
    }
}

/// A project's agent files, in order of precedence.
pub fn project_files(project: &Path) -> Vec<PathBuf> {
    // A cloned project must not be able to link its agents to the user's other files.
    let is_own = |path: &PathBuf| {
        path.canonicalize().is_ok_and(|real| real.starts_with(project) && !is_secret_file(&real))
    };
    let folders = PROJECT_FOLDERS.iter().map(|folder| project.join(folder)).filter(is_own);
    folders.flat_map(|folder| files_in(&folder)).filter(is_own).collect()
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(MAX_DEPTH).sort_by_file_name();
    // Editors and macOS leave hidden copies beside a file.
    let shown = walk
        .min_depth(1)
        .into_iter()
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let files = shown.take(MAX_ENTRIES).flatten().filter(|entry| entry.file_type().is_file());
    let is_definition = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
            && !path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
    };
    files.map(walkdir::DirEntry::into_path).filter(is_definition).collect()
}

/// A file, or those in a folder.
pub fn files_at(place: &Path) -> Vec<PathBuf> {
    if place.is_file() { vec![place.to_owned()] } else { files_in(place) }
}

pub fn of_plugin(plugin: &Plugin) -> Catalog {
    let (mut catalog, mut taken) = (Catalog::default(), BTreeSet::new());
    plugin.offer().agents.iter().for_each(|found| catalog.add(found.clone(), &mut taken));
    catalog
}

/// Each has the id that Claude Code's `PLUGIN:AGENT` comes to.
pub fn read_plugin(plugin: &Plugin) -> impl Iterator<Item = Found> {
    let own_id = |id: &str| id_of(&format!("{}:{id}", plugin.name()));
    plugin.agents.iter().flat_map(|place| files_at(place)).map(move |path| {
        let mut found = read_file(path, AgentSource::Plugin);
        match &mut found.outcome {
            Ok(Some(agent)) => {
                (agent.id, agent.instructions) =
                    (own_id(&agent.id), plugin.filled(&agent.instructions))
            }
            Err(broken) => broken.id = own_id(&broken.id),
            Ok(None) => {}
        }
        found
    })
}

pub fn read_text(path: &Path) -> Result<String, String> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(format!("it is over the limit of {} KiB", MAX_FILE_BYTES >> 10));
    }
    let text = text_file::read(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
    text.ok_or_else(|| "it is not a file".to_owned())
}

fn read_file(path: PathBuf, source: AgentSource) -> Found {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let text = read_text(&path).map_err(|problem| Broken { id: id_of(&stem), problem });
    let outcome = text.and_then(|text| definition::from_markdown(&stem, &text));
    Found { outcome, source, path: Some(path) }
}

fn read_inline(json: &str) -> Vec<Found> {
    let found = |outcome| Found { outcome, source: AgentSource::Flag, path: None };
    let broken = |name: &str, problem| found(Err(Broken { id: id_of(name), problem }));
    let read = |(name, settings): (String, Value)| match settings {
        Value::Object(settings) => found(definition::from_json(&name, settings)),
        _ => broken(&name, "expected an object with a description and a prompt".to_owned()),
    };
    match serde_json::from_str::<Map<String, Value>>(json) {
        Ok(agents) => agents.into_iter().map(read).collect(),
        Err(error) => vec![broken("", error.to_string())],
    }
}
