//! `/rewind`, `/undo` and `/redo`. Nothing changes until the user has seen what would.

use rutter_client::{Error, Host};
use rutter_core::event::{ConflictReason, RewindScope};
use rutter_core::message::Image;
use rutter_core::protocol::{Rewind, RewindPlan, RewindPoint, RewindStep};
use rutter_core::view::TranscriptMessage;
use rutter_tui_view::rewind_plan;

use super::sessions::age;
use crate::app::App;
use crate::panels::{Picker, Row, Waiting};

/// A prompt as the user wrote it.
#[derive(Clone, Default)]
pub struct Draft {
    pub text: String,
    pub images: Vec<Image>,
}

impl App {
    /// With no event, the user picks a place.
    pub fn rewind_to(&mut self, to: Option<u64>) {
        if to.is_some() {
            return self.preview_rewind(Rewind { to, ..Rewind::default() });
        }
        self.with_rewind_points(|app, points| {
            let rows: Vec<_> = points
                .iter()
                .map(|point| {
                    let request = Rewind { before: Some(point.seq), ..Rewind::default() };
                    point_row(point, move |app| app.preview_rewind(request.clone()))
                })
                .collect();
            match rows.is_empty() {
                true => app.flash("There is nothing to rewind yet."),
                false => app.show(Picker::list("Rewind to before", rows)),
            }
        });
    }

    pub fn rewind_by(&mut self, step: RewindStep) {
        self.preview_rewind(Rewind { step: Some(step), ..Rewind::default() });
    }

    /// The latest comes first.
    pub(super) fn with_rewind_points(
        &mut self,
        next: impl FnOnce(&mut Self, Vec<RewindPoint>) + 'static,
    ) {
        let Some(id) = self.session_id() else { return };
        self.wait_for(
            Waiting::new("Looking back"),
            async move |host| {
                let mut points = host.rewind_points(&id).await?.items;
                points.sort_by_key(|point| std::cmp::Reverse(point.seq));
                Ok(points)
            },
            |app, points| app.apply_or_report(points, next),
        );
    }

    fn preview_rewind(&mut self, request: Rewind) {
        let Some(id) = self.session_id() else { return };
        let dry_run = Rewind { dry_run: true, ..request.clone() };
        self.wait_for(
            Waiting::new("Working out what would change"),
            async move |host| {
                let plan = host.rewind(&id, &dry_run).await?;
                let draft = prompt_taken_back(&host, &id, &plan).await?;
                Ok((plan, draft))
            },
            |app, previewed| {
                app.apply_or_report(previewed, |app, (plan, draft)| {
                    app.show(confirmation(request, plan, draft))
                })
            },
        );
    }

    fn apply_rewind(&mut self, request: Rewind, draft: Draft) {
        let Some(id) = self.session_id() else { return };
        self.call(
            async move |host| host.rewind(&id, &request).await,
            move |app, plan| {
                if plan.scope.has_conversation() {
                    app.restore_draft(&draft.text, draft.images);
                }
                app.transcript.scroll_to_end();
                if plan.undoes.is_none() {
                    app.flash("Rewound. /redo takes that back.");
                }
            },
        );
    }
}

pub(super) fn point_row(point: &RewindPoint, choose: impl Fn(&mut App) + 'static) -> Row {
    let label = if point.is_rewind { format!("({})", point.text) } else { point.text.clone() };
    Row::new(label, choose).detail(&age(point.timestamp, jiff::Timestamp::now().into()))
}

pub(super) async fn prompt_at(host: &Host, id: &str, seq: u64) -> Result<Option<Draft>, Error> {
    let mut items = host.messages(id, Some(seq.saturating_add(1))).await?.items;
    Ok(match items.pop().filter(|item| item.seq == seq).map(|item| item.message) {
        Some(TranscriptMessage::User { text, display, attachments }) => {
            Some(Draft { text: display.unwrap_or(text), images: attachments })
        }
        _ => None,
    })
}

/// The plan has its text, but only the transcript has its images.
async fn prompt_taken_back(host: &Host, id: &str, plan: &RewindPlan) -> Result<Draft, Error> {
    let Some(text) = plan.prompt.clone() else { return Ok(Draft::default()) };
    let points = host.rewind_points(id).await?.items;
    let prompts = points.iter().filter(|point| !point.is_rewind && point.seq > plan.to_seq);
    let found = match prompts.map(|point| point.seq).min() {
        Some(seq) => prompt_at(host, id, seq).await?,
        None => None,
    };
    Ok(Draft { text, images: found.map(|draft| draft.images).unwrap_or_default() })
}

/// There is a choice of scope only if both the conversation and files would change.
fn confirmation(request: Rewind, plan: RewindPlan, draft: Draft) -> Picker {
    let row = |label: String, scope| {
        let request = Rewind { scope: Some(scope), if_seq: Some(plan.seq), ..request.clone() };
        let draft = draft.clone();
        Row::new(label, move |app| app.apply_rewind(request.clone(), draft.clone()))
    };
    let has_messages = plan.dropped_messages + plan.restored_messages > 0;
    let mut rows = match plan.scope {
        RewindScope::Both if has_messages && !plan.files.is_empty() => [
            ("Conversation and files", RewindScope::Both),
            ("Conversation only", RewindScope::Conversation),
            ("Files only", RewindScope::Files),
        ]
        .map(|(label, scope)| row(label.to_owned(), scope))
        .into(),
        scope => vec![row("Yes".to_owned(), scope)],
    };
    if plan.conflicts.iter().any(|conflict| conflict.reason == ConflictReason::Unattributed) {
        let wider = Rewind { include_unattributed: true, ..request.clone() };
        let label = "Also take back what changed while a task or another session was running…";
        rows.push(Row::new(label, move |app| app.preview_rewind(wider.clone())));
    }
    rows.push(Row::new("Cancel", |_| {}));
    let title = match (plan.undoes, &plan.prompt) {
        (Some(_), _) => "Take back the rewind?".to_owned(),
        (_, Some(_)) => "Rewind to before this prompt?".to_owned(),
        (None, None) => format!("Rewind to event {}?", plan.to_seq),
    };
    Picker::menu(title, rows).with_body(move |width, theme| rewind_plan(&plan, width, theme))
}
