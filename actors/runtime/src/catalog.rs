//! An index of sessions, so that listing and finding them cost the same however many there are.
//!
//! It is written in the same batch as the events that change it, and can be rebuilt from them.

use rutter_core::id::{SessionId, WorkspaceId};
use rutter_core::protocol::{BUILD_AGENT, Page};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::Session;
use rutter_core::view::{Overview, RunSummary, SessionSummary, Status};
use rutter_eventstore::{Error, IndexWrite, Store};

use crate::folds;
use crate::journal::{self, Journal, PAGE, SESSION_STREAMS};
use crate::run_rows;

/// Change it with any change to a row or to a cached fold, and the next start rebuilds them.
const VERSION: &[u8] = b"9";
const VERSION_KEY: &str = "catalog/version";
pub const ROOT: &str = "catalog/";
const BY_ID: &str = "catalog/id/";
/// Sessions with a run that has not ended, an active goal, or subagents at work.
const OPEN: &str = "catalog/open/";
/// Sessions with a background task that has not ended.
const TASKS: &str = "catalog/tasks/";
/// Sessions that a sidebar shows however old they are: pinned, grouped or owing work.
const PROMINENT: &str = "catalog/prominent/";
/// Forks, under the first session of their family.
const FORKS: &str = "catalog/forks/";
/// Subagents, which are on no other list, under the user's session above them.
const SUBAGENTS: &str = "catalog/subagents/";
/// A row for each change of a session's listing, until the search index has taken it in.
const CHANGED: &str = "catalog/changed/";
const SHORTEST_PREFIX: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct SessionFilter {
    pub workspace: Option<WorkspaceId>,
    /// `None` lists both.
    pub archived: Option<bool>,
    pub only_prominent: bool,
    /// The id of their agent.
    pub agent: Option<String>,
    pub cursor: Option<String>,
    pub limit: usize,
}

pub fn writes(before: &Overview, after: &Session) -> serde_json::Result<Vec<IndexWrite>> {
    let mut writes = listings(before, &after.overview)?;
    writes.extend(folds::mark_if_due(&after.overview.session.id, before.seq, &after.overview)?);
    writes.extend(folds::at_rest(after)?);
    Ok(writes)
}

/// A new fork's conversation has not been folded, so it has a mark in place of a standing.
pub fn writes_of_fork(fork: &Overview) -> serde_json::Result<Vec<IndexWrite>> {
    let mut writes = listings(&Overview::default(), fork)?;
    writes.push(folds::mark(&fork.session.id, fork)?);
    Ok(writes)
}

fn listings(before: &Overview, after: &Overview) -> serde_json::Result<Vec<IndexWrite>> {
    if before.session == after.session {
        return Ok(Vec::new());
    }
    let (row, new_keys) = (serde_json::to_vec(&after.session)?, keys(after));
    let stale_keys = keys(before).into_iter().filter(|key| !new_keys.contains(key));
    let mut writes: Vec<_> = stale_keys.map(IndexWrite::Remove).collect();
    writes.extend(new_keys.into_iter().map(|key| IndexWrite::Put(key, row.clone())));
    writes
        .push(IndexWrite::Put(format!("{CHANGED}{}/{}", after.session.id, after.seq), Vec::new()));
    Ok(writes)
}

/// The sessions whose listing has changed, each with the write that forgets that change.
pub fn changes(store: &Store) -> Result<Vec<(SessionId, IndexWrite)>, Error> {
    let change = |(key, _): (String, _)| {
        let (id, _) = key.strip_prefix(CHANGED)?.split_once('/')?;
        Some((id.into(), IndexWrite::Remove(key)))
    };
    Ok(store.index_scan(CHANGED, None, usize::MAX)?.into_iter().filter_map(change).collect())
}

/// Takes a session off every list.
pub fn unlisting(overview: &Overview) -> impl Iterator<Item = IndexWrite> + use<> {
    keys(overview).into_iter().map(IndexWrite::Remove)
}

/// The session with exactly this id, if it is listed.
pub fn row(store: &Store, id: &SessionId) -> Result<Option<SessionSummary>, Error> {
    Ok(store.index_get(&format!("{BY_ID}{id}"))?.and_then(|row| serde_json::from_slice(&row).ok()))
}

/// The most recently used first.
pub fn list(store: &Store, filter: &SessionFilter) -> Result<Page<SessionSummary>, Error> {
    let workspace = filter.workspace.as_ref();
    let prefix =
        if filter.only_prominent { PROMINENT.to_owned() } else { recent_prefix(workspace) };
    let mut after = filter.cursor.as_ref().map(|cursor| format!("{prefix}{cursor}"));
    let mut items: Vec<SessionSummary> = Vec::new();
    loop {
        let rows = store.index_scan(&prefix, after.as_deref(), filter.limit + 1)?;
        after = rows.last().map(|(key, _)| key.clone());
        let is_wanted = |row: &SessionSummary| {
            filter.archived.is_none_or(|wanted| row.archived == wanted)
                && filter
                    .agent
                    .as_ref()
                    .is_none_or(|id| id == row.agent.as_deref().unwrap_or(BUILD_AGENT))
                && workspace.is_none_or(|wanted| row.workspace_id == *wanted)
        };
        items.extend(summaries(rows).filter(is_wanted));
        if items.len() > filter.limit {
            items.truncate(filter.limit);
            return Ok(Page { next: items.last().map(position), items });
        }
        if after.is_none() {
            return Ok(Page { items, next: None });
        }
    }
}

pub fn all(store: &Store) -> Result<Vec<SessionSummary>, Error> {
    let mut rows = store.index_scan(&recent_prefix(None), None, usize::MAX)?;
    rows.extend(store.index_scan(SUBAGENTS, None, usize::MAX)?);
    Ok(summaries(rows).collect())
}

/// A session's subagents at every depth, the oldest first.
pub fn descendants(store: &Store, of: &SessionSummary) -> Result<Vec<SessionSummary>, Error> {
    let rows = store.index_scan(&format!("{SUBAGENTS}{}/", of.top_id()), None, usize::MAX)?;
    let mut below: Vec<_> =
        summaries(rows).filter(|row| row.ancestors().contains(&of.id)).collect();
    below.sort_by_key(|row| (row.created_at, row.ancestors().len()));
    Ok(below)
}

/// Sessions with a run that has not ended, and does not wait to be continued.
pub fn at_work(store: &Store) -> Result<Vec<SessionSummary>, Error> {
    let mut sessions = open(store)?;
    sessions
        .retain(|session| session.status != Status::Interrupted || session.working_subagents > 0);
    Ok(sessions)
}

pub fn open(store: &Store) -> Result<Vec<SessionSummary>, Error> {
    Ok(summaries(store.index_scan(OPEN, None, usize::MAX)?).collect())
}

pub fn with_tasks(store: &Store) -> Result<Vec<SessionSummary>, Error> {
    Ok(summaries(store.index_scan(TASKS, None, usize::MAX)?).collect())
}

/// Those that are [`at_work`], then the others [`with_tasks`].
pub fn busy(store: &Store) -> Result<Vec<SessionSummary>, Error> {
    let (mut sessions, mut others) = (at_work(store)?, with_tasks(store)?);
    others.retain(|other| sessions.iter().all(|session| session.id != other.id));
    sessions.append(&mut others);
    Ok(sessions)
}

/// A session, unless it is deleted, and all the forks that descend from it.
pub fn family(store: &Store, root: &SessionId) -> Result<Vec<SessionSummary>, Error> {
    let mut rows = store.index_scan(&format!("{FORKS}{root}/"), None, usize::MAX)?;
    let key = format!("{BY_ID}{root}");
    rows.extend(store.index_get(&key)?.map(|row| (key, row)));
    Ok(summaries(rows).collect())
}

/// Finds a session by its id, or by the start of it.
pub async fn find(journal: &Journal, id: &str) -> Result<SessionSummary, Refusal> {
    let wanted = id.trim().to_lowercase();
    if wanted.len() < SHORTEST_PREFIX {
        return Err(Refusal::no_such_session(id));
    }
    let rows =
        journal.with(move |store| store.index_scan(&format!("{BY_ID}{wanted}"), None, 2)).await?;
    let mut found = summaries(rows);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(Refusal::no_such_session(id)),
        (Some(_), Some(_)) => {
            let message =
                format!("several sessions have an id that starts with {id:?}; give more of it");
            Err(Refusal::new(ErrorCode::ValidationFailed, message))
        }
    }
}

pub async fn rebuild_if_stale(journal: &Journal) -> Result<(), Refusal> {
    if journal.with(|store| store.index_get(VERSION_KEY)).await?.as_deref() == Some(VERSION) {
        return Ok(());
    }
    let mut rebuilt = journal.with(rebuild).await?;
    rebuilt.push(IndexWrite::Put(VERSION_KEY.to_owned(), VERSION.to_vec()));
    // The version goes last, so a rebuild that is cut short starts over.
    for batch in rebuilt.chunks(PAGE) {
        journal.store.write_index(batch.to_vec()).await.map_err(|error| journal.refusal(&error))?;
    }
    Ok(())
}

fn rebuild(store: &Store) -> Result<Vec<IndexWrite>, Error> {
    let old_rows = store.index_scan(ROOT, None, usize::MAX)?;
    let mut rebuilt: Vec<_> =
        old_rows.into_iter().map(|(key, _)| IndexWrite::Remove(key)).collect();
    for stream in store.streams(SESSION_STREAMS)? {
        let id = SessionId::from(stream.trim_start_matches(SESSION_STREAMS));
        match rows_of(store, &id) {
            Ok(rows) => rebuilt.extend(rows),
            Err(error) => {
                tracing::error!(%id, %error, "a damaged session is left out of the catalog")
            }
        }
    }
    Ok(rebuilt)
}

/// Every row of a stored session, from its events. A fork gets its own for what it inherited.
pub fn rows_of(store: &Store, id: &SessionId) -> Result<Vec<IndexWrite>, Error> {
    let (mut rows, mut latest_run) = (Vec::new(), None::<RunSummary>);
    let session = journal::fold_session(store, id, |session, _| {
        let overview = &session.overview;
        rows.extend(folds::mark_if_due(id, overview.seq - 1, overview).unwrap_or_default());
        let previous = std::mem::replace(&mut latest_run, overview.last_run.clone());
        let is_over = |run: &RunSummary| latest_run.as_ref().is_some_and(|new| new.id != run.id);
        rows.extend(previous.filter(is_over).and_then(|run| run_rows::row(id, &run).ok()));
    })?;
    rows.extend(listings(&Overview::default(), &session.overview).unwrap_or_default());
    rows.extend(folds::at_rest(&session).unwrap_or_default());
    Ok(rows)
}

fn keys(overview: &Overview) -> Vec<String> {
    let session = &overview.session;
    if overview.seq == 0 || session.deleted {
        return Vec::new();
    }
    let mut keys = vec![
        format!("{BY_ID}{}", session.id),
        recent_prefix(None) + &position(session),
        recent_prefix(Some(&session.workspace_id)) + &position(session),
    ];
    let has_tasks = session.running_tasks > 0;
    keys.extend(has_tasks.then(|| format!("{TASKS}{}", session.id)));
    let is_prominent =
        session.pinned || session.group.is_some() || overview.run.is_some() || has_tasks;
    keys.extend(is_prominent.then(|| PROMINENT.to_owned() + &position(session)));
    if session.parent.is_some() {
        keys.retain(|key| !key.ends_with(&position(session)));
        keys.push(format!("{SUBAGENTS}{}/{}", session.top_id(), session.id));
    }
    let is_open = overview.run.is_some()
        || session.working_subagents > 0
        || session.goal == Some(rutter_core::event::GoalStatus::Active);
    keys.extend(is_open.then(|| format!("{OPEN}{}", session.id)));
    keys.extend(
        session.forked_from.iter().map(|from| format!("{FORKS}{}/{}", from.root_id, session.id)),
    );
    keys
}

fn recent_prefix(workspace: Option<&WorkspaceId>) -> String {
    format!("{ROOT}recent/{}/", workspace.map_or("all", WorkspaceId::as_str))
}

/// Sorts the newest first.
pub fn position(session: &SessionSummary) -> String {
    format!("{:016x}-{}", i64::MAX.abs_diff(session.updated_at.millis()), session.id)
}

fn summaries(rows: Vec<(String, Vec<u8>)>) -> impl Iterator<Item = SessionSummary> {
    rows.into_iter().filter_map(|(_, row)| serde_json::from_slice(&row).ok())
}
