//! What a session changed in its workspace, going by its snapshots.
//!
//! A path in an event may come from an imported file, so no file is ever opened by it.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rutter_core::event::FileState;
use rutter_core::protocol::{ChangedFile, Changes, FileDiff, LineCounts};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::view::SessionSummary;
use rutter_eventstore::{Error, Store};
use rutter_replay::changes::{NetChange, Stretch, sum};
use rutter_replay::patch::{Content, count_lines, file_diff};
use rutter_tools::Masker;

use super::Runtime;
use crate::client::Client;
use crate::landmarks::Landmarks;
use crate::place;
use crate::settings::Settings;
use crate::tool_world::provider_keys;

pub(super) const MAX_FILES: usize = 1_000;
/// For one file's diff, and for counting the lines of all files.
pub(super) const DIFF_TIME: Duration = Duration::from_secs(2);
const LARGEST_COMPARED: u64 = 8 << 20;

impl Runtime {
    /// The latest first.
    pub async fn changes(
        &self,
        client: &Arc<Client>,
        id: &str,
        at: Option<u64>,
    ) -> Result<Changes, Refusal> {
        let session = self.find(id).await?;
        let mut changes = self.logged_changes(&session, at).await?;
        // git knows only the present. Without its folder, a session still shows what it did.
        if at.is_none()
            && !changes.items.is_empty()
            && let Ok(viewer) = self.viewer(client, session.workspace_id.as_str()).await
        {
            let paths = changes.items.iter().map(|file| file.path.as_str());
            let paths: Vec<&str> = paths.filter(|path| stays_inside(path)).collect();
            let mut statuses = viewer.statuses(&paths).await;
            changes.items.iter_mut().for_each(|file| file.git_status = statuses.remove(&file.path));
        }
        Ok(changes)
    }

    /// The net change to one file, with the client's provider keys masked.
    pub async fn session_diff(
        &self,
        client: &Arc<Client>,
        id: &str,
        path: String,
        at: Option<u64>,
    ) -> Result<FileDiff, Refusal> {
        let session = self.find(id).await?;
        let masker = self.masker(client, &session).await?;
        self.logged_diff(&session, path, at, masker).await?.ok_or_else(|| {
            let message = "this session has not changed that file; its changes list those it has";
            Refusal::new(ErrorCode::NotFound, message)
        })
    }

    pub(super) async fn logged_changes(
        &self,
        session: &SessionSummary,
        at: Option<u64>,
    ) -> Result<Changes, Refusal> {
        let (scan, services) = (self.scan(&session.id), self.services.clone());
        let at = at.unwrap_or(u64::MAX);
        let read = move |store: &Store| {
            let (changed, uncovered): (Vec<_>, _) = scan.read(store, |index| {
                (index.files.changes(at).take(MAX_FILES + 1).collect(), index.files.uncovered(at))
            })?;
            let counter = LineCounter::new(store, &services.landmarks);
            let items = changed.iter().take(MAX_FILES).map(|change| listed(change, &counter));
            let items = items.collect::<Result<_, _>>()?;
            Ok(Changes { items, truncated: changed.len() > MAX_FILES, uncovered })
        };
        self.journal().with(read).await
    }

    pub(super) async fn logged_diff(
        &self,
        session: &SessionSummary,
        path: String,
        at: Option<u64>,
        masker: Masker,
    ) -> Result<Option<FileDiff>, Refusal> {
        let (scan, at) = (self.scan(&session.id), at.unwrap_or(u64::MAX));
        let tidy = name_in(&session.workspace, &path);
        let read = move |store: &Store| {
            let change = scan.read(store, |index| {
                index.files.change(&path, at).or_else(|| index.files.change(&tidy, at))
            })?;
            let Some(change) = change else { return Ok(None) };
            let diff = file_diff(&change, Instant::now() + DIFF_TIME, |state| load(store, state))?;
            Ok(Some(FileDiff { patch: masker.mask(&diff.patch).into_owned(), ..diff }))
        };
        self.journal().with(read).await
    }

    /// It needs no folder, since the snapshots outlive theirs.
    pub(super) async fn masker(
        &self,
        client: &Arc<Client>,
        session: &SessionSummary,
    ) -> Result<Masker, Refusal> {
        let (client, id) = (client.clone(), session.workspace_id.clone());
        let read = move |store: &Store| {
            let (settings, _) = Settings::read(&client, &place::load(store, &id)?);
            Ok(Masker::new(provider_keys(&client, &settings)))
        };
        self.journal().with(read).await
    }
}

/// Counts net lines until its time is up, and after that sums those of each change.
pub(super) struct LineCounter<'a> {
    store: &'a Store,
    cache: &'a Landmarks,
    deadline: Instant,
}

impl<'a> LineCounter<'a> {
    pub fn new(store: &'a Store, cache: &'a Landmarks) -> Self {
        Self { store, cache, deadline: Instant::now() + DIFF_TIME }
    }

    pub fn count(&self, change: &NetChange) -> Result<LineCounts, Error> {
        change.stretches.iter().try_fold(LineCounts { added: 0, removed: 0 }, |total, stretch| {
            Ok(sum(total, self.recount(stretch)?.unwrap_or(stretch.lines)))
        })
    }

    fn recount(&self, stretch: &Stretch) -> Result<Option<LineCounts>, Error> {
        let states = [stretch.before.as_ref(), stretch.after.as_ref()];
        if stretch.is_one_change || states.iter().flatten().any(|state| state.sha256.is_none()) {
            return Ok(None);
        }
        let versions = states.map(|state| state?.sha256.clone());
        let known = self.cache.line_counts(&versions);
        if known.is_some() || Instant::now() > self.deadline {
            return Ok(known);
        }
        let (before, after) = (load(self.store, states[0])?, load(self.store, states[1])?);
        let lines = count_lines(&before, &after, self.deadline);
        if let Some(lines) = lines.filter(|_| Instant::now() < self.deadline) {
            self.cache.keep_line_counts(versions, lines);
        }
        Ok(lines)
    }
}

fn listed(change: &NetChange, counter: &LineCounter) -> Result<ChangedFile, Error> {
    let LineCounts { added, removed } = counter.count(change)?;
    Ok(ChangedFile {
        path: change.path.clone(),
        kind: change.kind(),
        unattributed: change.unattributed,
        seq: change.seq,
        timestamp: change.timestamp,
        git_status: None,
        added,
        removed,
    })
}

fn load(store: &Store, state: Option<&FileState>) -> Result<Content, Error> {
    let hash = match state {
        None => return Ok(Content::Text(String::new())),
        Some(FileState { sha256: None, .. }) => return Ok(Content::NeverKept),
        Some(FileState { bytes, .. }) if *bytes > LARGEST_COMPARED => return Ok(Content::TooLarge),
        Some(FileState { sha256: Some(hash), .. }) => hash,
    };
    match store.blob(hash.as_str()) {
        Ok(bytes) if bytes.len() as u64 > LARGEST_COMPARED => Ok(Content::TooLarge),
        Ok(bytes) => Ok(Content::of(bytes)),
        Err(Error::MissingBlob(_) | Error::Invalid(_)) => Ok(Content::Expired),
        Err(error) => Err(error),
    }
}

/// A path as events spell it, from one that starts with `./` or with the workspace.
pub(super) fn name_in(workspace: &Path, path: &str) -> String {
    let parts = Path::new(path).strip_prefix(workspace).unwrap_or(Path::new(path)).components();
    parts.filter(|part| *part != Component::CurDir).collect::<PathBuf>().display().to_string()
}

fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && !path.contains('\0')
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}
