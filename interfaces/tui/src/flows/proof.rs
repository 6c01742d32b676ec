//! `/proof`: the acceptance criteria, each with its evidence and what can be done about it.

use ratatui::text::Line;
use rutter_core::event::Judgement;
use rutter_core::id::CriterionId;
use rutter_core::proof::{Criterion, CriterionState, Proof, Verifier};
use rutter_core::protocol::{CriterionPatch, JudgeCriterion};
use rutter_core::text::{escape_markdown, fenced};
use rutter_tui_view::{clean, criterion_mark, markdown, wrap};

use crate::app::{App, Outgoing};
use crate::panels::{Field, Picker, Row, Waiting};

impl App {
    pub fn show_proof(&mut self) {
        let Some(id) = self.session_id() else { return self.list_criteria(Proof::default()) };
        self.wait_for(
            Waiting::new("Looking for changes to the files"),
            async move |host| Ok(host.proof(&id).await?.proof),
            |app, proof| app.apply_or_report(proof, Self::list_criteria),
        );
    }

    fn list_criteria(&mut self, proof: Proof) {
        let rows = proof.criteria.iter().map(|state| {
            let (mark, shown) = (criterion_mark(state, &self.theme), state.clone());
            let label = format!("{mark} {} {}", state.criterion_id, state.criterion.text);
            Row::new(label, move |app| app.show_criterion(shown.clone())).detail(&state.reason())
        });
        let rows = rows.chain([Row::new("Add a criterion", Self::add_criterion)]).collect();
        let title = match proof.is_empty() {
            true => "Proof: no acceptance criteria yet".to_owned(),
            false => format!("Proof: {}", proof.summary.describe()),
        };
        self.show(Picker::menu(title, rows).with_body(move |width, theme| {
            let claims =
                proof.divergences.iter().map(|claim| format!("It said {}", claim.describe()));
            claims
                .flat_map(|claim| wrap(Line::styled(clean(&claim), theme.warning), width))
                .collect()
        }));
    }

    fn add_criterion(&mut self) {
        self.show(Field::new("What must hold when the work is done?", |app, text| {
            let field = Field::new("Which command checks it?", move |app, command| {
                let verifier =
                    if command.is_empty() { Verifier::Manual } else { Verifier::command(&command) };
                if app.session.is_none() {
                    // The outbox makes the session.
                    let check = verifier.subject().map(|command| format!(" -- {command}"));
                    let line = format!("add {text}{}", check.unwrap_or_default());
                    return app.send(Outgoing::command("proof", &line));
                }
                app.set_criterion(
                    Criterion { text: text.clone(), required: true, verifier, scope: Vec::new() }
                        .into(),
                );
            });
            app.show(field.explained("Leave it empty to judge this one yourself."));
        }));
    }

    fn show_criterion(&mut self, state: CriterionState) {
        let (id, Criterion { text, required, verifier, scope }) =
            (state.criterion_id.clone(), state.criterion.clone());
        let row = |label: &str, act: fn(&mut App, CriterionId)| {
            let id = id.clone();
            Row::new(label, move |app| act(app, id.clone()))
        };
        let mut rows = Vec::new();
        if verifier == Verifier::Manual {
            rows.push(row("It is met", |app, id| app.judge(id, Judgement::Accept, None)));
            rows.push(row("It is not met", |app, id| app.judge(id, Judgement::Reject, None)));
        }
        rows.push(match state.judgement {
            Some(_) => row("Reopen", |app, id| app.judge(id, Judgement::Reopen, None)),
            None => row("Not applicable", |app, id| {
                app.show(Field::new("Why does it not apply?", move |app, reason| {
                    app.judge(id.clone(), Judgement::NotApplicable, Some(reason))
                }))
            }),
        });
        let flipped = CriterionPatch {
            criterion_id: Some(id.clone()),
            required: Some(!required),
            ..CriterionPatch::default()
        };
        let label = if required { "Make it optional" } else { "Make it required" };
        rows.push(Row::new(label, move |app| app.set_criterion(flipped.clone())));
        let editing = |label,
                       title: &'static str,
                       held: String,
                       change: fn(&Criterion, String) -> CriterionPatch| {
            let state = state.clone();
            Row::new(label, move |app| {
                let (edited, unchanged) = (state.clone(), state.clone());
                let field = Field::new(title, move |app, typed| {
                    let criterion_id = Some(edited.criterion_id.clone());
                    app.set_criterion(CriterionPatch {
                        criterion_id,
                        ..change(&edited.criterion, typed)
                    })
                });
                app.show(field.holding(&held).on_escape(|app| app.show_criterion(unchanged)))
            })
        };
        rows.push(editing("Reword", "What must hold?", text, |_, text| CriterionPatch {
            text: Some(text),
            ..CriterionPatch::default()
        }));
        if matches!(verifier, Verifier::Command { .. } | Verifier::Manual) {
            let held = verifier.subject().unwrap_or_default().to_owned();
            rows.push(editing(
                "Change its command",
                "Which command checks it? None leaves it to you",
                held,
                with_command,
            ));
        }
        rows.push(editing(
            "Change its scope",
            "Changes where make it stale? Folders or globs, with commas",
            scope.join(", "),
            |_, typed| CriterionPatch {
                scope: Some(globs_in(&typed)),
                ..CriterionPatch::default()
            },
        ));
        rows.push(row("Remove", |app, id| {
            let session = app.session_id().unwrap_or_default();
            app.call(
                async move |host| host.remove_criterion(&session, &id).await,
                |app, ledger| app.list_criteria(ledger.proof),
            )
        }));
        let about = describe(&state);
        let menu =
            Picker::menu(format!("Criterion {id}"), rows).on_escape("back", Self::show_proof);
        self.show(menu.with_body(move |width, theme| markdown(&about, width, theme)));
    }

    fn set_criterion(&mut self, patch: CriterionPatch) {
        let session = self.session_id().unwrap_or_default();
        self.call(
            async move |host| host.set_criterion(&session, &patch).await,
            |app, ledger| app.list_criteria(ledger.proof),
        );
    }

    fn judge(&mut self, id: CriterionId, judgement: Judgement, reason: Option<String>) {
        let (session, judged) =
            (self.session_id().unwrap_or_default(), JudgeCriterion { judgement, reason });
        self.call(
            async move |host| host.judge_criterion(&session, &id, &judged).await,
            |app, ledger| app.list_criteria(ledger.proof),
        );
    }
}

fn with_command(criterion: &Criterion, typed: String) -> CriterionPatch {
    let verifier =
        if typed.is_empty() { Verifier::Manual } else { criterion.verifier.with_command(typed) };
    CriterionPatch { verifier: Some(verifier), ..CriterionPatch::default() }
}

/// A comma within braces is part of a glob.
fn globs_in(typed: &str) -> Vec<String> {
    let mut depth = 0;
    let globs = typed.split(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && depth <= 0
    });
    globs.map(str::trim).filter(|glob| !glob.is_empty()).map(str::to_owned).collect()
}

fn describe(state: &CriterionState) -> String {
    let CriterionState { criterion, evidence, .. } = state;
    let excerpt = evidence.as_ref().and_then(|evidence| evidence.excerpt.as_deref());
    let scope = Some(criterion.scope.join(", ")).filter(|scope| !scope.is_empty());
    format!(
        "**{}**\n\n- Check: {}\n- Status: {}\n{}\n{}",
        escape_markdown(&criterion.text),
        criterion.verifier.describe(),
        escape_markdown(state.reason()),
        scope.map(|scope| format!("- Scope: {}\n", escape_markdown(scope))).unwrap_or_default(),
        excerpt.map(|excerpt| fenced("", excerpt)).unwrap_or_default(),
    )
}
