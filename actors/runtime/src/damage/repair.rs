//! Work on a store that no host has open. The caller holds the state folder's lock. It all blocks.
//!
//! The new store is built in `store.draft`, and is named `store.repaired` once it is whole. Then the
//! old one moves aside, and the new one takes its name. Until the old one moves, it is the store.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use rutter_core::event::Event;
use rutter_core::protocol::Check;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::count;
use rutter_core::view::Level;
use rutter_eventstore::{Closing, Error, Origin, Recorded, Salvage, Store};
use tokio_util::sync::CancellationToken;

use super::settle::{is_cut, settle, was_deleted};
use super::{STORE_FOLDER, report};
use crate::journal::{self, Journal};
use crate::search::SearchIndex;
use crate::snapshots::Snapshots;

const DRAFT: &str = "store.draft";
const REPAIRED: &str = "store.repaired";

/// What a repair would find.
pub fn inspect(state_folder: &Path) -> Result<Vec<Check>, Refusal> {
    let salvage = Salvage::read(&state_folder.join(STORE_FOLDER), origin_in).map_err(failed)?;
    let read = report::totals(&salvage.findings);
    let mut checks = findings(&salvage, Level::Error);
    let summary = match checks.iter().any(|check| check.level == Level::Error) {
        true => report::line(
            Level::Error,
            format!("damaged; read without opening it, {read}; {}", report::ADVICE),
        ),
        false => report::line(
            Level::Info,
            format!("read without opening it, {read}; if it is damaged, {}", report::ADVICE),
        ),
    };
    checks.insert(0, summary);
    Ok(checks)
}

/// Answers with what was lost, as warnings.
pub async fn repair(state_folder: &Path) -> Result<Vec<Check>, Refusal> {
    finish_swap(state_folder)?;
    let [store, draft, repaired] =
        [STORE_FOLDER, DRAFT, REPAIRED].map(|name| state_folder.join(name));
    let salvage = Salvage::read(&store, origin_in).map_err(failed)?;
    // By way of the other name, so that no half-removed store passes for a whole one.
    remove(&draft)?;
    if repaired.exists() {
        rename(&repaired, &draft, state_folder)?;
        remove(&draft)?;
    }
    if let Err(refusal) = build(&salvage, &draft).await {
        _ = remove(&draft);
        return Err(refusal);
    }

    let old = name_for_old(state_folder);
    let (mut checks, mut outcomes) = (findings(&salvage, Level::Warning), Vec::new());
    for stream in salvage.heads.keys().filter(|stream| is_cut(&salvage, stream)) {
        outcomes.push(strand(&salvage, stream, &store, &old)?);
    }
    _ = std::fs::remove_file(state_folder.join(crate::memories::INDEX_FILE));
    // Both would describe events and blobs that are no longer there.
    SearchIndex::in_folder(state_folder)
        .erase()
        .map_err(|(file, error)| cannot("remove", &file, &error))?;
    Snapshots::in_folder(state_folder).forget_all();
    rename(&draft, &repaired, state_folder)?;
    rename(&store, &old, state_folder)?;
    finish_swap(state_folder)?;

    let has_loss = checks.iter().any(|check| !check.damage.is_empty()) || salvage.unplaced > 0;
    let (level, kept, advice) = match has_loss {
        true => {
            (Level::Warning, "except for what is listed above", "may hold the only copy of that")
        }
        false => (Level::Info, "with nothing lost", "you may delete"),
    };
    let summary =
        format!("repaired, {kept}; the old store is in {}, which {advice}", old.display());
    checks.extend(outcomes);
    checks.push(report::line(level, summary));
    Ok(checks)
}

/// Completes a repair that was killed between its last two moves.
pub fn finish_swap(state_folder: &Path) -> Result<(), Refusal> {
    let (store, repaired) = (state_folder.join(STORE_FOLDER), state_folder.join(REPAIRED));
    if !store.exists() && repaired.exists() {
        rename(&repaired, &store, state_folder)
    } else {
        Ok(())
    }
}

fn origin_in(recorded: &Recorded) -> Option<Origin> {
    let Event::SessionForked(forked) = journal::decode(recorded)?.event else { return None };
    let stream = journal::session_stream(&forked.from.session_id);
    Some(Origin { stream, through: forked.from.seq })
}

async fn build(salvage: &Salvage, folder: &Path) -> Result<(), Refusal> {
    salvage.write(folder).map_err(failed)?;
    let journal = Journal::new(Store::open(folder).map_err(failed)?, CancellationToken::new());
    let settled = settle(&journal, salvage).await;
    let checked = journal.store.check();
    journal.store.close(Closing::Tidy);
    settled?;
    match report::log(&checked.map_err(failed)?, Level::Error).first() {
        None => Ok(()),
        Some(Check { detail, .. }) => {
            let message = format!("in the new store too, {detail}; check the disk, then try again");
            Err(Refusal::new(ErrorCode::StoreFailed, message))
        }
    }
}

fn findings(salvage: &Salvage, level: Level) -> Vec<Check> {
    let Salvage { findings, unplaced, gaps, .. } = salvage;
    let mut checks =
        Vec::from_iter(report::flipped_bits(findings.flipped_bits, "read past without loss"));
    if *gaps > 0 {
        let detail = format!("the log's file is unreadable in {}", count(*gaps as usize, "place"));
        checks.push(report::line(Level::Warning, detail + "; check the disk"));
    }
    checks.extend(report::log(findings, level));
    if *unplaced > 0 {
        let lost = count(*unplaced as usize, "event");
        let detail =
            format!("{lost} lost from the ends of sessions, with the record of whose they were");
        checks.push(report::line(level, detail));
    }
    checks.extend(report::blobs(findings, |_| level != Level::Error));
    checks
}

/// Saves what follows a stream's hole as lines of JSON, inside the store that is about to be `old`.
fn strand(salvage: &Salvage, stream: &str, store: &Path, old: &Path) -> Result<Check, Refusal> {
    let file = Path::new("stranded").join(format!("{}.jsonl", stream.replace('/', "-")));
    let mut detail = match salvage.kept_through(stream) {
        _ if was_deleted(salvage, stream) => {
            return Ok(report::line(
                Level::Info,
                format!("{} stays deleted", report::name(stream)),
            ));
        }
        Some(last) => format!("{} is kept through event {last}", report::name(stream)),
        None => format!("{} is left out", report::name(stream)),
    };
    if salvage.stranded(stream).next().is_some() {
        let (path, folder) = (store.join(&file), store.join("stranded"));
        let write = || {
            fs::create_dir_all(&folder)?;
            let mut lines = BufWriter::new(File::create(&path)?);
            for recorded in salvage.stranded(stream) {
                serde_json::to_writer(&mut lines, &journal::line(&recorded))?;
                lines.write_all(b"\n")?;
            }
            lines.flush()?;
            lines.get_ref().sync_data()
        };
        write().map_err(|error| cannot("write", &path, &error))?;
        detail = format!("{detail}; its later events are in {}", old.join(file).display());
    }
    Ok(report::line(Level::Warning, detail))
}

fn name_for_old(state_folder: &Path) -> PathBuf {
    let mut names =
        (1..u32::MAX).map(|number| state_folder.join(format!("store.damaged-{number}")));
    names.find(|name| !name.exists()).unwrap_or_default()
}

fn rename(from: &Path, to: &Path, parent: &Path) -> Result<(), Refusal> {
    let moved = fs::rename(from, to).and_then(|()| File::open(parent)?.sync_all());
    moved.map_err(|error| cannot("move", from, &error))
}

fn remove(folder: &Path) -> Result<(), Refusal> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(cannot("remove", folder, &error)),
        _ => Ok(()),
    }
}

fn cannot(action: &'static str, path: &Path, cause: &io::Error) -> Refusal {
    failed(Error::Io { action, path: path.to_owned(), cause: cause.to_string() })
}

fn failed(error: Error) -> Refusal {
    Refusal::new(ErrorCode::StoreFailed, error.to_string())
}
