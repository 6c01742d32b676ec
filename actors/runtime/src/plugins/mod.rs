//! A client's plugins: which there are, and the servers that answer for their contributions.

pub mod decisions;
mod link;
pub mod sign_in;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use link::{Caller, Link};
use rutter_core::id::SessionId;
use rutter_mcp::Server;
use rutter_resources::config::Config;
use rutter_resources::locations;
use rutter_resources::plugin::{Edition, Index, Plugin};
use rutter_tools::Reaper;

use crate::services::Services;

pub struct Plugins {
    index: Arc<Index>,
    reaper: Arc<Reaper>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    read_at: Option<Edition>,
    installed: Vec<Arc<Plugin>>,
    /// By plugin. Each starts when it is first asked.
    servers: BTreeMap<String, Arc<Server>>,
    sign_ins: BTreeMap<String, sign_in::Flow>,
    /// The sessions whose start its hooks have been told of.
    started: BTreeSet<SessionId>,
}

impl Plugins {
    pub fn new(services: &Services) -> Arc<Self> {
        let (index, reaper) = (services.plugin_index.clone(), services.reaper.clone());
        Arc::new(Self { index, reaper, state: Mutex::default() })
    }

    /// Has every client read its plugins again, from their own files. Blocks.
    pub fn outdate(&self, env: &BTreeMap<String, String>) {
        locations::plugins(env).into_iter().for_each(|home| self.index.forget(&home));
    }

    /// On or off, by name. One in `plugins.paths` stands in for an installed one. Blocks.
    pub fn all(&self, config: &Config, env: &BTreeMap<String, String>) -> Vec<Arc<Plugin>> {
        let in_place = config.plugins.paths.iter().map(|path| Arc::new(Plugin::read(path)));
        let by_name: BTreeMap<_, _> = self
            .installed(env)
            .into_iter()
            .chain(in_place)
            .map(|plugin| (plugin.name().to_owned(), plugin))
            .collect();
        by_name.into_values().collect()
    }

    /// True the first time only.
    pub fn is_new_session(&self, session: &SessionId) -> bool {
        self.state().started.insert(session.clone())
    }

    fn installed(&self, env: &BTreeMap<String, String>) -> Vec<Arc<Plugin>> {
        let Some(home) = locations::plugins(env) else { return Vec::new() };
        let now = Some(self.index.edition(&home));
        let mut state = self.state();
        if state.read_at != now {
            state.installed = self.index.plugins(&home);
            state.read_at = now;
            state.servers.clear();
        }
        state.installed.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An index that has begun to read the plugins of a client with this environment.
pub fn read_ahead(env: &BTreeMap<String, String>) -> Arc<Index> {
    let index = Arc::<Index>::default();
    if let Some(home) = locations::plugins(env).filter(|home| home.is_dir()) {
        let index = index.clone();
        tokio::task::spawn_blocking(move || index.plugins(&home));
    }
    index
}

pub fn is_on(plugin: &Plugin, config: &Config) -> bool {
    config.plugin_overrides.get(plugin.name()).is_none_or(|switch| switch.enabled)
}
