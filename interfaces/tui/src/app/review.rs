//! The decision on a plan: one that a run waits on, or one that was kept for later.

use std::collections::BTreeSet;

use ratatui::text::Line;
use rutter_core::event::PlanDecision;
use rutter_core::id::AskId;
use rutter_core::plan::{PlanStatus, PlanSummary};
use rutter_core::protocol::PlanAnswer;
use rutter_tui_view::{clean, wrap};

use super::App;
use crate::panels::{Field, Picker, Row};

/// A plan, and the criteria of it that the user has left out so far.
#[derive(Clone)]
struct Review {
    plan: PlanSummary,
    left_out: BTreeSet<usize>,
}

/// Ties a panel to its revision, so that a decision from another screen closes it.
pub(super) fn ask_id(plan: &PlanSummary) -> AskId {
    format!("{}:{}", plan.plan_id, plan.revision).into()
}

impl App {
    pub fn undecided_plan(&self) -> Option<&PlanSummary> {
        let plan = self.session.as_ref()?.overview.plan.as_ref();
        plan.filter(|plan| matches!(plan.status, PlanStatus::Pending | PlanStatus::Kept))
    }

    pub fn show_review(&mut self) {
        if let Some(plan) = self.undecided_plan().cloned() {
            Review { plan, left_out: BTreeSet::new() }.show(self);
        }
    }
}

impl Review {
    fn show(&self, app: &mut App) {
        let is_pending = self.plan.status == PlanStatus::Pending;
        let deciding = |decision| self.then(move |review, app| review.decide(app, decision, None));
        let mut rows = vec![
            Row::new("Go ahead", deciding(PlanDecision::Approve))
                .detail("the build agent carries it out"),
        ];
        if is_pending {
            rows.push(Row::new("Amend", self.then(Self::amend)).detail("say what to change"));
            rows.push(Row::new("Later", deciding(PlanDecision::Skip)).detail("/plan starts it"));
        }
        rows.push(Row::new("Decline", deciding(PlanDecision::Decline)));
        rows.push(Row::new("Read it", App::view_plans).detail("with its earlier revisions"));
        if let total @ 1.. = self.plan.acceptance_criteria.len() {
            let kept = format!("{} of {total} kept", total - self.left_out.len());
            rows.push(
                Row::new("Criteria", self.then(|review, app| review.choose(app, 0))).detail(&kept),
            );
        }
        let name = format!("{} (revision {})", clean(&self.plan.title), self.plan.revision);
        let title =
            if is_pending { "The plan is ready. What next?" } else { "Start the kept plan?" };
        let menu = Picker::menu(title, rows)
            .with_body(move |width, theme| wrap(Line::styled(name.clone(), theme.strong), width));
        let menu =
            if is_pending { menu.on_escape("later", deciding(PlanDecision::Skip)) } else { menu };
        app.show_for(ask_id(&self.plan), menu);
    }

    fn amend(&self, app: &mut App) {
        let review = self.clone();
        let field =
            Field::new("What should change?", move |app, feedback| match feedback.is_empty() {
                true => review.show(app),
                false => review.decide(app, PlanDecision::Context, Some(feedback)),
            });
        app.show_for(ask_id(&self.plan), field.with_lines().on_escape(self.then(Self::show)));
    }

    fn choose(&self, app: &mut App, selected: usize) {
        let glyphs = &app.theme.glyphs;
        let rows = self.plan.acceptance_criteria.iter().enumerate().map(|(index, criterion)| {
            let mark =
                if self.left_out.contains(&index) { glyphs.unchecked } else { glyphs.checked };
            let toggle = self.then(move |review, app| {
                let left_out = &review.left_out ^ &BTreeSet::from([index]);
                Self { left_out, ..review.clone() }.choose(app, index)
            });
            Row::new(format!("{mark} {}", criterion.text), toggle)
                .detail(criterion.verifier.subject().unwrap_or("your review"))
        });
        let menu = Picker::menu("Keep which criteria?", rows.collect()).selecting(selected);
        app.show_for(ask_id(&self.plan), menu.on_escape("done", self.then(Self::show)));
    }

    fn decide(&self, app: &mut App, decision: PlanDecision, feedback: Option<String>) {
        let Self { plan, left_out } = self.clone();
        let (id, session) = (ask_id(&plan), app.session_id().unwrap_or_default());
        let kept = plan.acceptance_criteria.into_iter().enumerate();
        let kept =
            kept.filter(|(index, _)| !left_out.contains(index)).map(|(_, criterion)| criterion);
        let acceptance_criteria = Some(kept.collect());
        let answer =
            PlanAnswer { revision: plan.revision, decision, feedback, acceptance_criteria };
        app.settle(id, async move |host, _| {
            host.decide_plan(&session, &plan.plan_id, &answer).await.map(drop)
        });
    }

    fn then<Act: Fn(&Self, &mut App)>(&self, act: Act) -> impl Fn(&mut App) + use<Act> {
        let review = self.clone();
        move |app| act(&review, app)
    }
}
