//! What the file tools share.

pub mod change;
pub mod content;
pub mod ignore_rules;
mod nearest;
pub(crate) mod pinned;
pub mod replace;
pub mod store;
pub mod walk;

const MOST_NAMES: usize = 10;

/// Tells the model which secret files a result leaves out.
pub fn secrets_note(names: &[String]) -> Option<String> {
    let note = "[Left out, as they may hold secrets";
    (!names.is_empty()).then(|| format!("{note}: {}. Name one as path to ask.]", some_of(names)))
}

/// A list that stays short.
pub fn some_of(items: &[String]) -> String {
    match items.split_at_checked(MOST_NAMES) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}
