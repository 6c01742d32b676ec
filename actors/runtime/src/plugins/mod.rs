//! A client's plugins: which there are, and the servers that answer for their contributions.

pub mod decisions;
mod link;
pub mod sign_in;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

pub use link::{Caller, Link, make_data_folder};
use rutter_core::id::SessionId;
use rutter_mcp::Server;
use rutter_resources::config::Config;
use rutter_resources::locations;
use rutter_resources::plugin::{INSTALLED, Index, Plugin};
use rutter_tools::Reaper;

/// Counts changes through this host, which can follow each other within one tick of a folder's time.
static CHANGES: AtomicU64 = AtomicU64::new(0);

pub struct Plugins {
    reaper: Arc<Reaper>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    read_at: Option<(u64, Option<SystemTime>)>,
    installed: Vec<Arc<Plugin>>,
    /// By plugin. Each starts when it is first asked.
    servers: BTreeMap<String, Arc<Server>>,
    sign_ins: BTreeMap<String, sign_in::Flow>,
    /// The sessions whose start its hooks have been told of.
    started: BTreeSet<SessionId>,
}

impl Plugins {
    pub fn new(reaper: Arc<Reaper>) -> Arc<Self> {
        Arc::new(Self { reaper, state: Mutex::default() })
    }

    /// Has every client read its plugins again, from their own files. Blocks.
    pub fn outdate(env: &BTreeMap<String, String>) {
        locations::plugins(env).into_iter().for_each(|home| Index::at(home).forget());
        CHANGES.fetch_add(1, Ordering::Relaxed);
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
        let changed = home.join(INSTALLED).metadata().and_then(|found| found.modified()).ok();
        let now = Some((CHANGES.load(Ordering::Relaxed), changed));
        let mut state = self.state();
        if state.read_at != now {
            state.installed = Index::at(home).plugins().into_iter().map(Arc::new).collect();
            state.read_at = now;
            state.servers.clear();
        }
        state.installed.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn is_on(plugin: &Plugin, config: &Config) -> bool {
    config.plugins.overrides.get(plugin.name()).is_none_or(|switch| switch.enabled)
}
