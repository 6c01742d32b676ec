//! `rutter export` and `rutter import`.

use std::collections::BTreeSet;
use std::path::Path;
use std::pin::pin;

use anyhow::{Context, anyhow, ensure};
use futures_util::TryStreamExt;
use rutter_client::Connection;
use rutter_core::protocol::{Export, Import, ImportOutcome, ImportedSession};
use rutter_core::text::count;

use crate::args::{ExportArgs, ImportArgs};
use crate::exit::{Exit, Usage};
use crate::flags::Flags;
use crate::output;

pub const STANDARD_INPUT: &str = "-";

pub async fn export(host: &Connection, args: &ExportArgs) -> anyhow::Result<Exit> {
    let request = Export { format: args.format, redact: args.redact, skip_damaged: true };
    export_to(host, args.id.as_deref(), &request, output::bytes).await?;
    Ok(Exit::Done)
}

pub async fn export_to(
    host: &Connection,
    id: Option<&str>,
    request: &Export,
    mut write: impl FnMut(&[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (left_out, chunks) = host.export_counting(id, request).await?;
    let mut chunks = pin!(chunks);
    while let Some(chunk) = chunks.try_next().await.context("the export is incomplete")? {
        write(chunk.as_ref())?;
    }
    let damaged = count(left_out, "damaged session");
    ensure!(left_out == 0, "the export is whole except for {damaged}; `rutter doctor` says more");
    Ok(())
}

pub async fn import(host: &Connection, args: &ImportArgs, flags: &Flags) -> anyhow::Result<Exit> {
    let request = Import { workspace: None, keep_folders: args.keep_folders };
    let sessions = import_file(host, &args.file, &request).await?;
    if sessions.is_empty() && !flags.json {
        output::note("The file holds no sessions.");
    }
    flags.list(&sessions, |ImportedSession { session, outcome, events, .. }| {
        let outcome = match outcome {
            ImportOutcome::Added => format!("added, {}", count(*events as usize, "event")),
            ImportOutcome::Extended => format!("extended by {}", count(*events as usize, "event")),
            other => super::name_of(other),
        };
        let mark = if session.redacted { " (redacted)" } else { "" };
        [session.id.to_string(), outcome + mark, session.title.clone().unwrap_or_default()]
    })?;
    let folders: BTreeSet<_> = sessions.iter().flat_map(|one| &one.moved_from).collect();
    if folders.len() > 1 {
        output::note(&format!(
            "warning: sessions from {} folders joined this project. To leave them in theirs, delete them, run `rutter gc` and import with --keep-folders",
            folders.len()
        ));
    }
    Ok(Exit::Done)
}

pub async fn import_file(
    host: &Connection,
    file: &Path,
    request: &Import,
) -> anyhow::Result<Vec<ImportedSession>> {
    let (name, imported) = if file == STANDARD_INPUT {
        ("standard input".to_owned(), host.import_from(tokio::io::stdin(), request).await)
    } else {
        require_file(file)?;
        (file.display().to_string(), host.import(file, request).await)
    };
    // A file that is refused is a failure, and no mistake in the command line.
    Ok(imported.map_err(|error| anyhow!("{name}: {error}"))?.items)
}

pub fn require_file(path: &Path) -> Result<(), Usage> {
    let problem = match path.try_exists() {
        Ok(false) => "there is no such file",
        Ok(true) if path.is_dir() => "this is a folder, not a file",
        _ => return Ok(()),
    };
    Err(Usage(format!("{}: {problem}; give one that `rutter export` wrote", path.display())))
}
