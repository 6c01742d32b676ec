//! `sessions` and `export`.

use rutter_client::{Connection, SessionQuery};
use rutter_core::protocol::{Cancel, Compact, SessionDetail, SessionPatch};
use rutter_core::text::{count, one_line};
use rutter_core::time::Timestamp;
use rutter_core::view::SessionSummary;

use super::follow::Job;
use super::name_of;
use crate::args::{ListArgs, SessionsCommand};
use crate::exit::Exit;
use crate::flags::Flags;
use crate::output;
use crate::print::describe_totals;
use crate::signals::Signals;

const TEXT_CHARS: usize = 60;

pub async fn dispatch(
    host: &Connection,
    command: Option<SessionsCommand>,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    match command.unwrap_or(SessionsCommand::List(ListArgs::default())) {
        SessionsCommand::List(args) => list(host, &args, flags).await?,
        SessionsCommand::Tree { id } => return super::branch::tree(host, &id, flags).await,
        SessionsCommand::Show { id } => show(&host.session(&id).await?, flags)?,
        SessionsCommand::Rename { id, title } => {
            let renamed = host
                .update_session(
                    &id,
                    &SessionPatch { title: Some(title), ..SessionPatch::default() },
                )
                .await?;
            flags.report(&renamed, &format!("renamed {}", renamed.session.id))?;
        }
        SessionsCommand::Cancel { id } => {
            let answer = host.cancel(&id, &Cancel::default()).await?;
            flags.report(
                &answer,
                if answer.cancelled { "cancelled" } else { "there was no run to cancel" },
            )?;
        }
        SessionsCommand::Tasks(args) => super::tasks::dispatch(host, args, flags).await?,
        SessionsCommand::Compact { id, focus } => {
            let (session, signals) = (host.session(&id).await?.session.id, Signals::listen()?);
            let receipt = host
                .compact(session.as_str(), &Compact { focus, cancel_on_disconnect: true })
                .await?;
            return Job { session, receipt, request: None, resumes_goal: false }
                .follow(host, signals, flags)
                .await;
        }
        SessionsCommand::Delete { ids } => {
            for id in ids {
                let deleted = host.delete_session(&id).await?;
                flags.report(&deleted, &format!("deleted {}", deleted.id))?;
            }
        }
    }
    Ok(Exit::Done)
}

async fn list(host: &Connection, args: &ListArgs, flags: &Flags) -> anyhow::Result<()> {
    let cwd = args.here.then(|| flags.cwd()).transpose()?;
    let mut query =
        SessionQuery { workspace: cwd.as_deref(), limit: args.all.then_some(1_000), cursor: None };
    let mut sessions = Vec::new();
    loop {
        let page = host.sessions(&query).await?;
        sessions.extend(page.items);
        query.cursor = page.next;
        if !args.all || query.cursor.is_none() {
            break;
        }
    }
    if flags.json {
        output::json(&sessions)?;
    } else if sessions.is_empty() {
        output::note("there are no sessions yet; start one with `rutter run`");
    } else {
        let heading = ["ID", "UPDATED", "STATUS", "PROJECT", "TITLE"].map(str::to_owned);
        output::table(&[heading].into_iter().chain(sessions.iter().map(row)).collect::<Vec<_>>())?;
    }
    if query.cursor.is_some() {
        output::note("these are the latest; --all lists the rest");
    }
    Ok(())
}

fn row(session: &SessionSummary) -> [String; 5] {
    let project = session.workspace.file_name().unwrap_or(session.workspace.as_os_str());
    let title = one_line(session.title.as_deref().unwrap_or_default(), TEXT_CHARS);
    [
        session.id.to_string(),
        local_time(session.updated_at),
        status(session),
        project.display().to_string(),
        title,
    ]
}

fn show(detail: &SessionDetail, flags: &Flags) -> anyhow::Result<()> {
    if flags.json {
        return output::json(detail);
    }
    let SessionDetail { session, pending, stats, .. } = detail;
    let mut rows = vec![
        ("id", session.id.to_string()),
        ("title", session.title.clone().unwrap_or_default()),
        ("project", session.workspace.display().to_string()),
        ("status", status(session)),
        ("model", session.model.clone().unwrap_or_default()),
        ("updated", local_time(session.updated_at)),
        ("used", describe_totals(stats)),
    ];
    rows.extend(
        pending
            .approvals
            .iter()
            .map(|open| ("to approve", format!("{} {}", open.request.name, open.request.label))),
    );
    let questions = pending.interactions.iter().flat_map(|open| &open.request.questions);
    rows.extend(questions.map(|asked| ("to answer", asked.question.clone())));
    rows.extend(pending.review.iter().map(|plan| ("to review", plan.to_string())));
    rows.extend(
        pending.inputs.iter().map(|input| ("queued", one_line(&input.caption(), TEXT_CHARS))),
    );
    output::fields(rows)
}

fn status(session: &SessionSummary) -> String {
    let status = match session.queued_inputs {
        0 => name_of(session.status),
        count => format!("{} (+{count} queued)", name_of(session.status)),
    };
    match session.running_tasks {
        0 => status,
        tasks => format!("{status}, {}", count(tasks, "task")),
    }
}

fn local_time(moment: Timestamp) -> String {
    let moment = jiff::Timestamp::from_millisecond(moment.millis()).unwrap_or_default();
    jiff::tz::TimeZone::system().to_datetime(moment).strftime("%Y-%m-%d %H:%M").to_string()
}
