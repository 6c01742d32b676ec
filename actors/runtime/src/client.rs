//! An attached client. Its environment lives here, in memory, and nowhere else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rutter_core::id::{ClientId, SessionId, WorkspaceId};
use rutter_core::permission::PYTHON_RUN;
use rutter_core::permission::{ClientKind, Intent, Policy, RemoteRules, SandboxMode, authorise};
use rutter_core::protocol::{Attach, LaunchFlags};
use rutter_core::refusal::Refusal;
use rutter_core::tool::Effect;
use rutter_resources::config::Config;
use tokio_util::sync::CancellationToken;

use crate::responder::Recording;
use crate::runtime::{FileListing, Inventory};
use crate::servers::Servers;
use crate::services::new_id;

const EVERY_MCP_TOOL: &str = "mcp_*";

pub struct Client {
    pub id: ClientId,
    pub(crate) kind: ClientKind,
    pub(crate) cwd: PathBuf,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) umask: u32,
    pub(crate) output_files: Vec<u64>,
    pub(crate) flags: LaunchFlags,
    pub(crate) gone: CancellationToken,
    /// Its configuration in each workspace, as first read or as of its last `/reload`.
    pub(crate) loaded: Mutex<BTreeMap<WorkspaceId, Config>>,
    /// The sessions that it made, if it is read-only.
    own_sessions: Mutex<BTreeSet<SessionId>>,
    /// The sessions in which it has turned the sandbox off.
    unconfined: Mutex<BTreeSet<SessionId>>,
    pub(crate) files: Mutex<Option<FileListing>>,
    pub(crate) recording: Mutex<Option<Arc<Recording>>>,
    pub(crate) servers: Servers,
    pub(crate) plugins: Arc<crate::plugins::Plugins>,
    /// Its skills, templates and servers in each workspace, as first listed or as of its last `/reload`.
    inventories: Mutex<BTreeMap<WorkspaceId, Inventory>>,
    /// The warnings that its runs have given, which later ones do not repeat.
    warnings: Mutex<BTreeSet<String>>,
}

impl Client {
    pub fn new(
        Attach { kind, cwd, env, umask, output_files, flags, .. }: Attach,
        runtime: &crate::Runtime,
    ) -> Self {
        Self {
            id: new_id(),
            kind,
            cwd,
            env,
            umask: umask.unwrap_or(0o022) & 0o777,
            output_files,
            flags,
            gone: CancellationToken::new(),
            loaded: Mutex::default(),
            own_sessions: Mutex::default(),
            unconfined: Mutex::default(),
            files: Mutex::default(),
            recording: Mutex::default(),
            servers: Servers::default(),
            plugins: runtime.new_plugins(),
            inventories: Mutex::default(),
            warnings: Mutex::default(),
        }
    }

    pub(crate) fn note_sandbox_choice(&self, session: &SessionId, choice: Option<SandboxMode>) {
        if choice == Some(SandboxMode::Off) {
            self.unconfined.lock().unwrap_or_else(PoisonError::into_inner).insert(session.clone());
        }
    }

    pub(crate) fn has_left_sandbox(&self, session: &SessionId) -> bool {
        self.unconfined.lock().unwrap_or_else(PoisonError::into_inner).contains(session)
    }

    pub(crate) fn inventories(&self) -> MutexGuard<'_, BTreeMap<WorkspaceId, Inventory>> {
        self.inventories.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// True the first time only.
    pub(crate) fn is_new_warning(&self, text: &str) -> bool {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(text.to_owned())
    }

    /// Its connection has ended.
    pub fn disconnect(&self) {
        self.gone.cancel();
        self.servers.let_go();
    }

    pub fn authorise(&self, intent: Intent<'_>) -> Result<(), Refusal> {
        authorise(&self.policy(), intent)
    }

    pub(crate) fn note_own_session(&self, session: &SessionId) {
        if self.flags.read_only {
            self.own_sessions
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(session.clone());
        }
    }

    /// For a change to what its runs work on. In a session that it made, that is part of starting them.
    pub(crate) fn authorise_unless_own(
        &self,
        session: &SessionId,
        intent: Intent<'_>,
    ) -> Result<(), Refusal> {
        let is_own =
            self.own_sessions.lock().unwrap_or_else(PoisonError::into_inner).contains(session);
        self.authorise(if is_own { Intent::Start } else { intent })
    }

    /// What its flags alone allow, before any configuration.
    pub(crate) fn policy(&self) -> Policy {
        let flags = &self.flags;
        let effects = [
            (Effect::Write, flags.allow_write),
            (Effect::Process, flags.allow_process),
            (Effect::External, flags.allow_external),
        ];
        let allowed =
            effects.into_iter().filter(|(_, on)| *on && !flags.read_only).map(|(effect, _)| effect);
        Policy {
            client: self.kind,
            read_only: flags.read_only,
            allowed: allowed.collect(),
            sandbox: if flags.sandbox { SandboxMode::On } else { SandboxMode::Off },
            remote: RemoteRules {
                tools: [(flags.allow_mcp, EVERY_MCP_TOOL), (flags.allow_analysis, PYTHON_RUN)]
                    .into_iter()
                    .filter(|(is_given, _)| *is_given && !flags.read_only)
                    .map(|(_, tool)| tool.to_owned())
                    .collect(),
                ..RemoteRules::default()
            },
            ..Policy::default()
        }
    }
}
