//! One run's view of its workspace's snapshots: what to do before a call, and after it.
//!
//! Nothing here fails. What goes wrong becomes a sentence about what is not covered.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rutter_core::event::FilesChanged;
use rutter_core::id::{CallId, Digest, SessionId, WorkspaceId};
use rutter_core::permission::{Access, Remote};
use rutter_core::proof::ScopeWatch;
use rutter_core::session::{Command, ProofCommand};
use rutter_core::tool::{Effect, FileVersion};
use rutter_resources::config::SnapshotSettings;
use rutter_snapshots::{
    Blind, Found, KeyTest, Limits, Named, Note, OpenCall, Scope, Stop, Tracker, Window,
};
use rutter_tools::{Context, Masker, Processes, global_ignore_file};

use super::writers::Writer;
use crate::services::{Services, now};

const OFF: &str =
    "snapshots are off (snapshots.enabled), so changes to files are not listed or rewound";
/// Saving the ledger must not make it stale.
const EXPORTS: [&str; 2] = ["proof.md", "proof.json"];
const CUT_OFF: &str = "snapshots do not cover a call that the host's crash cut off";

#[derive(Clone)]
pub struct Observer {
    services: Arc<Services>,
    tracker: Arc<Tracker>,
    scope: Scope,
    is_enabled: bool,
    home: Option<PathBuf>,
    note: PathBuf,
    output_files: Vec<u64>,
    masker: Masker,
    processes: Arc<Processes>,
}

/// Where a call may write.
pub enum Reach {
    Files(Vec<PathBuf>),
    Anywhere,
}

/// A call that has begun.
pub struct Watch {
    call: CallId,
    writer: Writer,
    /// It may start processes.
    is_command: bool,
    before: Before,
    /// Whether a command that no snapshot watched gets an event for that alone.
    pub tells_if_unseen: bool,
}

enum Before {
    Files(Named),
    Workspace(Window),
    /// With the reason, in a sentence.
    Unseen(String),
}

impl Reach {
    /// `None` for a call that cannot write.
    pub fn of(access: &Access) -> Option<Self> {
        match access.effect {
            Effect::Read | Effect::Internal => None,
            // Unlike a page or a search, a server's tool may well change files.
            Effect::External
                if !matches!(access.remote, Some(Remote::Tool { is_mcp: true, .. })) =>
            {
                None
            }
            Effect::Write if !access.writes.is_empty() => Some(Self::Files(access.writes.clone())),
            Effect::Write | Effect::Process | Effect::External => Some(Self::Anywhere),
        }
    }
}

impl Watch {
    pub fn end(&mut self) {
        if let Before::Workspace(window) = &mut self.before {
            window.end();
        }
    }
}

impl Observer {
    pub fn new(
        services: Arc<Services>,
        session: &SessionId,
        settings: &SnapshotSettings,
        context: Context,
    ) -> Self {
        let limits = Limits {
            file_mb: settings.max_file_mb,
            files: settings.max_files,
            workspace_mb: settings.max_workspace_mb,
            time: Duration::from_millis(settings.time_budget_ms),
        };
        let (global_ignore, holds_key) =
            (global_ignore_file(&context.env), key_test(&context.masker));
        Self {
            tracker: services.snapshots.tracker(&WorkspaceId::of(&context.workspace)),
            scope: Scope { root: context.workspace, global_ignore, limits, holds_key },
            is_enabled: settings.enabled,
            home: context.env.get("HOME").map(PathBuf::from),
            note: services.snapshots.note_path(session),
            output_files: Vec::new(),
            masker: context.masker,
            processes: context.processes,
            services,
        }
    }

    /// With `rutter run > log`, the log changes all the time, and is nobody's work.
    pub fn overlooking(self, output_files: &[u64]) -> Self {
        Self { output_files: output_files.to_vec(), ..self }
    }

    pub fn set_masker(&mut self, masker: &Masker) {
        if self.masker != *masker {
            (self.scope.holds_key, self.masker) = (key_test(masker), masker.clone());
        }
    }

    /// Says that the user has had time to edit.
    pub fn doubt(&self) {
        self.tracker.doubt();
    }

    /// Scans ahead of the first call. Blocks.
    pub fn prepare(self) {
        if self.is_enabled && self.check_root().is_ok() {
            // A scan that outlasts its run must not keep the session's shell alive.
            drop(self.processes);
            self.tracker.refresh(&self.scope, &|| self.services.stopping.is_cancelled());
        }
    }

    /// `seq` is that of the call's start. Blocks.
    pub fn begin(&self, call: CallId, seq: u64, reach: Reach, stop: Stop<'_>) -> Watch {
        let (snapshots, root) = (&self.services.snapshots, &self.scope.root);
        let writer = snapshots.writers.enter(root, self.tracker.clone());
        let is_command = matches!(reach, Reach::Anywhere);
        let before = match reach {
            _ if !self.is_enabled => Before::Unseen(OFF.to_owned()),
            Reach::Files(paths) => {
                Before::Files(Named::read(&self.scope, &snapshots.state_folder, &paths))
            }
            Reach::Anywhere => {
                if snapshots.writers.has_survivors(root, &self.tracker) {
                    writer.note_company();
                }
                if writer.had_company() {
                    self.tracker.doubt();
                }
                let window = self.check_root().and_then(|()| self.tracker.open(&self.scope, stop));
                window.map_or_else(|blind| Before::Unseen(blind.sentence()), Before::Workspace)
            }
        };
        if self.is_enabled && !stop() {
            let revision = match &before {
                Before::Workspace(window) => Some(window.revision),
                Before::Files(_) | Before::Unseen(_) => None,
            };
            let mut note = Note::load(&self.note);
            note.open_call = Some(OpenCall { id: call.clone(), seq, revision });
            note.save(&self.note);
        }
        Watch { call, writer, is_command, before, tells_if_unseen: false }
    }

    /// The event to append, if any, but for its `as_of_seq`. Its content is stored by then. Save
    /// the note once it is in the log. Blocks.
    pub fn finish(&self, watch: Watch, written: &[FileVersion]) -> (Option<FilesChanged>, Note) {
        let Watch { call, writer, is_command, before, tells_if_unseen } = watch;
        let keep = |contents: &[Vec<u8>]| self.keep(contents);
        let (mut note, mut has_scanned) = (Note::load(&self.note), false);
        let unseen = |sentence| Found { standing_gaps: vec![sentence], ..Found::default() };
        let mut found = match before {
            Before::Files(named) => named.compare(&self.scope, written, &keep),
            Before::Workspace(window) => {
                let found = self.tracker.close(window, &self.scope, &keep);
                has_scanned = found.is_ok();
                found.unwrap_or_else(|blind| unseen(blind.sentence()))
            }
            Before::Unseen(sentence) => unseen(sentence),
        };
        if is_command {
            found.files.retain(|file| !self.is_output(Path::new(&file.path)));
            let has_company = writer.had_company();
            found.files.iter_mut().for_each(|file| file.unattributed |= has_company);
            self.services.snapshots.writers.look_for_survivors(&self.scope.root, &self.processes);
        }
        if has_scanned {
            note.forget_all_but(&found.standing_gaps);
            writer.leave_scanned();
        }
        let unseen = tells_if_unseen && is_command && !has_scanned;
        (self.event(call, found, unseen, &mut note), note)
    }

    /// As [`Self::finish`], for a call that an earlier host left open. Blocks.
    pub fn recover(&self) -> Option<(Option<FilesChanged>, Note)> {
        let mut note = Note::load(&self.note);
        let OpenCall { id, seq, revision } = note.open_call.take()?;
        let window = revision.filter(|_| self.is_enabled).and_then(|at| self.tracker.reopen(at));
        let close = |window| self.tracker.close(window, &self.scope, &|all| self.keep(all)).ok();
        let cut_off = || Found { gaps: vec![CUT_OFF.to_owned()], ..Found::default() };
        let mut found = window.and_then(close).unwrap_or_else(cut_off);
        found.files.iter_mut().for_each(|file| file.unattributed = true);
        let event = self.event(id, found, false, &mut note);
        Some((event.map(|event| FilesChanged { as_of_seq: seq, ..event }), note))
    }

    /// The commands that record how these scopes stand now. Blocks.
    pub fn compare_scopes(&self, watches: &[ScopeWatch]) -> Vec<Command> {
        if watches.is_empty() || !self.is_enabled || self.check_root().is_err() {
            return Vec::new();
        }
        let scopes: Vec<_> = watches.iter().map(|watch| watch.criterion.coverage()).collect();
        let is_wanted = |path: &Path| {
            scopes.iter().any(|covers| covers(path))
                && !EXPORTS.iter().any(|name| path.ends_with(name))
                && !self.is_output(path)
        };
        let files = self.tracker.marks(&self.scope, &is_wanted).ok();
        let record = |watch: &ScopeWatch| {
            let found = Box::new(watch.compare(files.as_deref(), now())?);
            Some(Command::Proof(ProofCommand::RecordScope(Box::new(watch.clone()), found)))
        };
        watches.iter().filter_map(record).collect()
    }

    /// Blocks.
    pub fn save(&self, note: &Note) {
        note.save(&self.note);
    }

    fn event(
        &self,
        call: CallId,
        found: Found,
        unseen: bool,
        note: &mut Note,
    ) -> Option<FilesChanged> {
        note.open_call = None;
        let mask = |text: &String| self.masker.mask(text).into_owned();
        let lasting: Vec<_> = note.tell(found.standing_gaps).iter().map(mask).collect();
        let uncovered: Vec<_> =
            lasting.iter().cloned().chain(found.gaps.iter().map(mask)).collect();
        let is_news = !found.files.is_empty() || !uncovered.is_empty() || unseen;
        is_news.then_some(FilesChanged {
            id: Some(call),
            as_of_seq: 0,
            files: found.files,
            uncovered,
            lasting,
            unseen,
        })
    }

    fn keep(&self, contents: &[Vec<u8>]) -> Option<Vec<Digest>> {
        let stored = self.services.journal.store.put_blobs(contents);
        let hashes = stored.inspect_err(|error| tracing::warn!(%error, "files were not kept"));
        Some(hashes.ok()?.into_iter().map(Digest::from).collect())
    }

    fn is_output(&self, path: &Path) -> bool {
        let inode = || self.scope.root.join(path).symlink_metadata().map(|file| file.ino());
        !self.output_files.is_empty()
            && inode().is_ok_and(|inode| self.output_files.contains(&inode))
    }

    fn check_root(&self) -> Result<(), Blind> {
        let root = &self.scope.root;
        let is_home = |home: &PathBuf| home.canonicalize().is_ok_and(|home| home == *root);
        let is_too_wide = ["/", "/home", "/Users"].iter().any(|wide| root == Path::new(wide))
            || self.home.iter().any(is_home)
            || *root == self.services.snapshots.state_folder;
        if is_too_wide { Err(Blind::NotAProject) } else { Ok(()) }
    }
}

fn key_test(masker: &Masker) -> KeyTest {
    let masker = masker.clone();
    Arc::new(move |bytes: &[u8]| masker.occurs_in(bytes).unwrap_or(true))
}
