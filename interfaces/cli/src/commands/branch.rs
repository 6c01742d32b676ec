//! `rutter fork`, `rutter rewind` and `rutter sessions tree`.

use std::io::{self, IsTerminal};

use rutter_client::Connection;
use rutter_core::protocol::{Fork, Rewind, RewindPlan, RewindStep};
use rutter_core::text::{count, one_line};

use super::name_of;
use crate::args::{ForkArgs, RewindArgs};
use crate::exit::{Exit, Usage};
use crate::flags::Flags;
use crate::{input, output};

const TEXT_CHARS: usize = 60;

pub async fn fork(host: &Connection, args: &ForkArgs, flags: &Flags) -> anyhow::Result<Exit> {
    let request =
        Fork { at: args.at, before: args.before, model: flags.model.clone(), ..Fork::default() };
    let fork = host.fork(&args.id, &request).await?;
    let session = &fork.session;
    flags.report(&fork, session.id.as_str())?;
    fork.warnings.iter().for_each(|warning| output::note(&format!("warning: {warning}")));
    if let Some(from) = session.forked_from.as_ref().filter(|_| !flags.quiet && !flags.json) {
        output::note(&format!(
            "forked at event {}, in {}; go on with `rutter resume {}`",
            from.seq,
            session.workspace.display(),
            session.id
        ));
    }
    Ok(Exit::Done)
}

pub async fn tree(host: &Connection, id: &str, flags: &Flags) -> anyhow::Result<Exit> {
    flags.list(&host.family(id).await?.items, |relative| {
        let session = &relative.session;
        [
            format!("{}{}", "  ".repeat(relative.depth), session.id),
            session.forked_from.as_ref().map(|from| format!("at {}", from.seq)).unwrap_or_default(),
            name_of(session.status),
            session.model.clone().unwrap_or_default(),
            one_line(session.title.as_deref().unwrap_or_default(), TEXT_CHARS),
        ]
    })?;
    Ok(Exit::Done)
}

pub async fn rewind(host: &Connection, args: &RewindArgs, flags: &Flags) -> anyhow::Result<Exit> {
    let steps = [(args.undo, RewindStep::Undo), (args.redo, RewindStep::Redo)];
    let step = steps.into_iter().find_map(|(is_chosen, step)| is_chosen.then_some(step));
    if (args.to, args.before, step) == (None, None, None) {
        return list_points(host, &args.id, flags).await;
    }
    let mut request = Rewind {
        to: args.to,
        before: args.before,
        step,
        scope: args.scope,
        include_unattributed: args.include_unattributed,
        dry_run: args.dry_run || !args.yes,
        if_seq: None,
    };
    let mut plan = host.rewind(&args.id, &request).await?;
    if request.dry_run && !args.dry_run {
        output::note(&describe(&plan));
        if !io::stdin().is_terminal() {
            return Err(Usage(
                "nothing was rewound, since there is no terminal to ask in; add --yes".to_owned(),
            )
            .into());
        }
        if !input::confirm("Rewind?")? {
            return Ok(Exit::Cancelled);
        }
        (request.dry_run, request.if_seq) = (false, Some(plan.seq));
        plan = host.rewind(&args.id, &request).await?;
    }
    flags.report(&plan, &describe(&plan))?;
    Ok(Exit::Done)
}

async fn list_points(host: &Connection, id: &str, flags: &Flags) -> anyhow::Result<Exit> {
    let mut points = host.rewind_points(id).await?.items;
    points.reverse();
    flags.list(&points, |point| {
        let kind = if point.is_rewind { "rewind" } else { "prompt" };
        [point.seq.to_string(), kind.to_owned(), one_line(&point.text, TEXT_CHARS)]
    })?;
    if !flags.quiet && !flags.json {
        output::note(if points.is_empty() {
            "this session has no prompt to take back"
        } else {
            "--before SEQ takes one back, with all that followed it"
        });
    }
    Ok(Exit::Done)
}

/// What a rewind would do, or did, in plain lines.
pub fn describe(plan: &RewindPlan) -> String {
    let verb = if plan.applied { "Rewound" } else { "This rewinds" };
    let mut lines = vec![format!("{verb} {} to event {}:", plan.scope.describe(), plan.to_seq)];
    let mut row = |what: &str, detail: String| {
        lines.push(format!("  {what:<11} {}", detail.replace('\n', " ")))
    };
    for (what, messages) in
        [("drop", plan.dropped_messages), ("bring back", plan.restored_messages)]
    {
        if messages > 0 {
            row(what, count(messages, "message"));
        }
    }
    for file in &plan.files {
        let what = if file.before.is_some() { "restore" } else { "bring back" };
        match (&file.after, file.added, file.removed) {
            (None, ..) => row("delete", file.path.clone()),
            (_, 0, 0) => row(what, file.path.clone()),
            (_, added, removed) => row(what, format!("{} (+{added} -{removed})", file.path)),
        }
    }
    for conflict in &plan.conflicts {
        row("leave alone", format!("{}: {}", conflict.path, conflict.reason.describe()));
    }
    plan.uncovered.iter().for_each(|gap| row("not covered", gap.clone()));
    if lines.len() == 1 {
        lines.push("  no message or file differs".to_owned());
    }
    lines.join("\n")
}
