//! Finds in the log where a run's span belongs: a subagent's is under the call that prompted it.

use rutter_core::event::{Errand, Event, SubagentCalled};
use rutter_core::id::{CallId, RunId, SessionId};
use rutter_eventstore::{Error, Store};
use rutter_telemetry::{Environment, Parent};

use crate::journal::{decode, session_stream};

/// The call is nearly always among its session's last few events.
const PAGE: usize = 32;

/// `ancestors` are the sessions above `session`, from the top down. Blocks.
pub fn parent_of(
    store: &Store,
    ancestors: &[SessionId],
    session: &SessionId,
    run: &RunId,
    env: &Environment,
) -> Result<Parent, Error> {
    if let Some((parent, further_up)) = ancestors.split_last()
        && let Some((calling_run, call)) = last_prompt(store, parent, session)?
    {
        let above = parent_of(store, further_up, parent, &calling_run, env)?;
        return Ok(above.under_call(&calling_run, &call));
    }
    Ok(Parent::of_run(run, env))
}

fn last_prompt(
    store: &Store,
    parent: &SessionId,
    subagent: &SessionId,
) -> Result<Option<(RunId, CallId)>, Error> {
    let (stream, mut before) = (session_stream(parent), u64::MAX);
    loop {
        let page = store.read_back(&stream, before, PAGE)?;
        let Some(oldest) = page.last() else { return Ok(None) };
        before = oldest.seq;
        let found = page.iter().filter_map(decode).find_map(|entry| match entry.event {
            Event::SubagentCalled(SubagentCalled {
                id,
                subagent_id,
                errand: Errand::Prompt { .. },
                ..
            }) if subagent_id == *subagent => Some((entry.run?, id)),
            _ => None,
        });
        if found.is_some() {
            return Ok(found);
        }
    }
}
