//! Where a timeline may be cut, for a fork or a rewind. No cut parts a call from its result.

use std::collections::HashSet;

use rutter_core::event::{Entry, Event, FilesChanged, TitleSource};
use rutter_core::id::CallId;
use rutter_core::message::calls_in;
use rutter_core::tool::Effect;

/// The last event to keep, if `at` is asked for. `earlier` runs back from `at`, and `later` on
/// from the event after it.
///
/// Inside a turn it is the turn's last result or, while that is still to come, the event before
/// the turn's reply.
pub fn at(
    at: u64,
    earlier: impl Iterator<Item = Entry>,
    later: impl Iterator<Item = Entry>,
) -> u64 {
    let (mut settled, mut open) = (HashSet::<CallId>::new(), HashSet::new());
    let mut before_turn = at;
    for Entry { seq, event, .. } in earlier.take_while(|entry| !settles_all(&entry.event)) {
        let calls: Vec<_> = match &event {
            Event::ToolCompleted(result) => {
                settled.insert(result.id.clone());
                continue;
            }
            // A command of the user's has no reply.
            Event::ToolStarted(call) => vec![&call.id],
            Event::TurnCompleted(turn) => calls_in(&turn.blocks).map(|call| &call.id).collect(),
            _ => continue,
        };
        open.extend(calls.into_iter().filter(|call| !settled.contains(call)).cloned());
        before_turn = seq - 1;
        if matches!(event, Event::TurnCompleted(_)) {
            break;
        }
    }
    if open.is_empty() {
        return at;
    }
    let mut later = later.take_while(|entry| !settles_all(&entry.event));
    let last_result = later.find(|entry| {
        matches!(&entry.event, Event::ToolCompleted(result) if open.remove(&result.id) && open.is_empty())
    });
    last_result.map_or(before_turn, |entry| entry.seq)
}

/// The last event to keep in order to go without this one, if it is a prompt or a rewind.
/// `earlier` runs back from the event before it.
pub fn before(entry: &Entry, earlier: impl Iterator<Item = Entry>) -> Option<u64> {
    let prompt = match &entry.event {
        Event::InputDelivered(prompt) if !prompt.steering => prompt,
        Event::InputDelivered(_) | Event::SessionRewound(_) => return Some(entry.seq - 1),
        _ => return None,
    };
    let leads_up_to_it = |other: &Entry| match &other.event {
        Event::InputQueued(queued) => queued.request_id == prompt.request_id,
        Event::SessionTitled(titled) => titled.source == TitleSource::Prompt,
        // Its tables, which only that prompt tells the model of.
        Event::DatasetAdded(_) | Event::ToolsLoaded(_) if other.run.is_none() => true,
        Event::InputDelivered(_) | Event::TurnCompleted(_) => false,
        _ => other.run.is_some() && other.run == entry.run,
    };
    let first = earlier.take_while(leads_up_to_it).last().map_or(entry.seq, |first| first.seq);
    Some(first - 1)
}

/// Changes that were made by `cut`, and recorded only after it.
pub fn late_changes(cut: u64, later: impl Iterator<Item = Entry>) -> Vec<FilesChanged> {
    let may_still_come = |entry: &Entry| match &entry.event {
        Event::ToolStarted(call) => !matches!(call.effect, Effect::Write | Effect::Process),
        event => !settles_all(event),
    };
    let late = later.take_while(may_still_come).filter_map(|entry| match entry.event {
        Event::FilesChanged(changed) if changed.as_of_seq <= cut => Some(changed),
        _ => None,
    });
    late.collect()
}

/// No call is open after such an event.
fn settles_all(event: &Event) -> bool {
    event.ends_run() || event.voids_work() || matches!(event, Event::RunQueued(_))
}
