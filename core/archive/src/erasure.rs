//! What `gc` did or would do, in the words that every front-end shows.

use rutter_core::protocol::{BlobTotal, Collected};
use rutter_core::text::count;

/// `command` is what carries out a dry run.
pub fn outcome(collected: &Collected, command: &str) -> String {
    let Collected { bytes_before, bytes_after, sessions_erased, unused, expired, .. } = collected;
    let before = size(*bytes_before);
    match bytes_after {
        _ if sessions_erased + collected.memories_erased + unused.count + expired.count == 0 => {
            let now = size(bytes_after.unwrap_or(*bytes_before));
            format!("There is nothing to erase. The state folder takes {now}.")
        }
        Some(after) if after >= bytes_before => {
            format!(
                "Erased. The state folder takes {}: its log is kept in blocks of half a megabyte.",
                size(*after)
            )
        }
        Some(after) => format!("Erased. The state folder went from {before} to {}.", size(*after)),
        None => format!("The state folder takes {before}. {command} would erase this for good."),
    }
}

/// Names beside their values.
pub fn facts(collected: &Collected) -> [(&'static str, String); 6] {
    let sessions = |sessions, events| format!("{sessions} ({})", count(events as usize, "event"));
    let blobs = |BlobTotal { count, bytes }| format!("{count} ({})", size(bytes));
    [
        ("Deleted sessions", sessions(collected.sessions_erased, collected.events_erased)),
        ("Forgotten memories", collected.memories_erased.to_string()),
        ("Unused blobs", blobs(collected.unused)),
        ("Expired snapshots", blobs(collected.expired)),
        ("Sessions that stay", sessions(collected.sessions_kept, collected.events_kept)),
        ("Blobs that stay", blobs(collected.blobs_kept)),
    ]
}

fn size(bytes: u64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "KB")];
    match units.into_iter().find(|(unit, _)| bytes as f64 >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => count(bytes as usize, "byte"),
    }
}
