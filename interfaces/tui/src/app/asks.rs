//! Shows what the run asks of the user, one at a time, and sends back the answer.

use std::time::Duration;

use ratatui::text::Line;
use rutter_client::{Error, Host};
use rutter_core::event::{ApprovalRequested, Decision};
use rutter_core::id::AskId;
use rutter_core::permission::{ApprovalKind, Grant};
use rutter_core::protocol::{ApprovalAnswer, InteractionAnswer};
use rutter_core::refusal::ErrorCode;
use rutter_core::tool::{Effect, UiBlock};
use rutter_core::view::Level;
use rutter_tui_view::{clean, tool_title, ui_block, wrap};
use tokio::time::Instant;

use super::{App, Shown};
use crate::panels::{Field, Panel, Picker, Questions, Row, asked_by};

/// A prompt appears only once the keyboard has rested this long, so that a key pressed twice
/// cannot answer it.
const REST: Duration = Duration::from_millis(300);
/// The user may have been about to answer the one that has just gone.
const PAUSE_AFTER_DISMISSAL: Duration = Duration::from_secs(1);

impl App {
    /// Returns when to look again, if one is not due yet. While there is a draft, it appears
    /// only on request, since any key could be meant for the draft.
    pub(super) fn show_due_ask(&mut self) -> Option<Instant> {
        if !self.has_unseen_ask() || !self.editor.is_empty() {
            return None;
        }
        let due = self.next_ask.max(self.last_key + REST);
        if Instant::now() < due {
            return Some(due);
        }
        self.show_ask();
        None
    }

    pub fn has_unseen_ask(&self) -> bool {
        let can_answer = self.host().is_some() && !self.options.identity.flags.read_only;
        let is_pending =
            self.session.as_ref().is_some_and(|session| session.overview.pending.needs_user());
        let is_free = self.panel.is_none() && self.player.is_none();
        is_pending && can_answer && is_free && self.answered.is_none()
    }

    pub(super) fn show_ask(&mut self) {
        let Some(pending) = self.session.as_ref().map(|session| &session.overview.pending) else {
            return;
        };
        match (pending.approvals.first().cloned(), pending.interactions.first().cloned()) {
            (Some(approval), _) => self.show_for(
                approval.request.approval_id.clone(),
                approval_picker(approval.request, approval.asker),
            ),
            (None, Some(interaction)) => {
                let id = interaction.request.interaction_id;
                let questions = Questions::new(interaction.request.questions, {
                    let id = id.clone();
                    move |app, answer| {
                        app.settle(id.clone(), async move |host, id| {
                            host.answer(&id, &InteractionAnswer { answer }).await.map(drop)
                        })
                    }
                });
                self.show_for(id, questions.asked_by(interaction.asker));
            }
            (None, None) => self.show_review(),
        }
    }

    /// It was answered, here or on another screen.
    pub(super) fn end_ask(&mut self, id: &AskId) {
        self.answered.take_if(|answered| answered == id);
        if self.panel.as_ref().is_some_and(|shown| shown.ask.as_ref() == Some(id)) {
            self.next_ask = Instant::now() + PAUSE_AFTER_DISMISSAL;
            self.close_ask("that was answered elsewhere");
        }
    }

    /// What was being typed in answer becomes the draft, which also holds back the next ask.
    fn close_ask(&mut self, why: &str) {
        let typed = self.panel.as_mut().and_then(|shown| Some(shown.panel.field()?.text()));
        self.close_panel();
        if let Some(typed) = typed.filter(|typed| !typed.is_empty()) {
            self.restore_draft(&typed, Vec::new());
            self.notice(Level::Info, format!("{why}; what you had typed is in the editor"));
        }
    }

    /// With no host to answer to, it is shown again after the next connection.
    pub(super) fn forget_ask(&mut self) {
        self.answered = None;
        if self.panel.as_ref().is_some_and(|shown| shown.ask.is_some()) {
            self.close_ask("that cannot be answered now");
        }
    }

    pub(super) fn show_for(&mut self, ask: AskId, panel: impl Panel + 'static) {
        self.panels_shown += 1;
        self.panel = Some(Shown { panel: Box::new(panel), ask: Some(ask), top: 0 });
    }

    fn decide(&mut self, id: AskId, decision: Decision, reason: Option<String>) {
        self.settle(id, async move |host, id| {
            host.approve(&id, &ApprovalAnswer { decision, reason }).await.map(drop)
        });
    }

    pub(super) fn settle(
        &mut self,
        id: AskId,
        send: impl AsyncFnOnce(Host, AskId) -> Result<(), Error> + 'static,
    ) {
        self.answered = Some(id.clone());
        self.try_call(
            async move |host| send(host, id).await,
            |app, sent| {
                // If another screen answered first, the event that says so is on its way.
                if sent
                    .as_ref()
                    .is_err_and(|error| error.code() != Some(ErrorCode::ApprovalResolved))
                {
                    app.answered = None;
                    app.apply_or_report(sent, |_, ()| {});
                }
            },
        );
    }
}

fn approval_picker(request: ApprovalRequested, asker: Option<String>) -> Picker {
    let id = request.approval_id.clone();
    let deciding = |decision| {
        let id = id.clone();
        move |app: &mut App| app.decide(id.clone(), decision, None)
    };
    let prefixes: Vec<String> = request.prefix_grants.iter().map(describe_grant).collect();
    let mut rows = vec![Row::new("Yes", deciding(Decision::Once))];
    if !prefixes.is_empty() {
        rows.push(Row::new(
            format!("Yes, and {} for this session", prefixes.join(", ")),
            deciding(Decision::Prefix),
        ));
    }
    rows.extend(request.session_grant.iter().map(|grant| {
        Row::new(
            format!("Yes, and {} for this session", describe_grant(grant)),
            deciding(Decision::Session),
        )
    }));
    let explain = id.clone();
    rows.push(Row::new("No, and say what to do instead", move |app| {
        let id = explain.clone();
        let field = Field::new("What should it do instead?", move |app, reason| {
            app.decide(id.clone(), Decision::Deny, Some(reason))
        });
        app.show_for(explain.clone(), field.with_lines().on_escape(App::show_ask));
    }));
    rows.push(Row::new("No", deciding(Decision::Deny)));
    // Last, so that a number which refuses on one machine does not agree on another.
    if request.offers_sandbox {
        let label = "Use the sandbox: run this and later commands confined, without asking";
        rows.push(Row::new(label, deciding(Decision::Sandbox)));
    }

    let title = match request.effect {
        Effect::Process if request.kind == ApprovalKind::Sandbox => {
            "Run this command outside the sandbox?".to_owned()
        }
        Effect::Process if request.name == "python_run" => format!("Run Python {}?", request.label),
        Effect::Process if request.name == "python_install" => {
            "Install these Python packages?".to_owned()
        }
        Effect::Process if request.name == "browser_check" => {
            "Open this page in a browser?".to_owned()
        }
        Effect::Process => "Run this command?".to_owned(),
        Effect::Write => "Make this change?".to_owned(),
        Effect::Read => "Read this?".to_owned(),
        Effect::External if request.name == "webfetch" => "Fetch this page?".to_owned(),
        Effect::External if request.name == "websearch" => "Search the web for this?".to_owned(),
        Effect::External | Effect::Internal => format!("Allow {}?", tool_title(&request.name)),
    };
    Picker::menu(asked_by(asker.as_deref(), &title), rows)
        .on_escape("deny", deciding(Decision::Deny))
        .with_body(move |width, theme| {
            let mut lines = match &request.preview {
                // It shows the command or the arguments, which are the label.
                Some(UiBlock::Terminal { .. } | UiBlock::Json { .. }) => Vec::new(),
                _ => wrap(Line::styled(clean(&request.label), theme.strong), width),
            };
            lines.extend(request.preview.iter().flat_map(|block| ui_block(block, width, theme)));
            let why = format!("It needs approval because {}.", clean(&request.reason));
            lines.extend(wrap(Line::styled(why, theme.dim), width));
            lines
        })
}

fn describe_grant(grant: &Grant) -> String {
    match grant {
        Grant::Command { rule } => format!("`{rule}`"),
        Grant::Effect { effect: Effect::Write } => "all edits".to_owned(),
        Grant::Effect { effect: Effect::Process } => "all commands".to_owned(),
        Grant::Directory { path } => format!("all of {}", path.display()),
        Grant::SecretFile { .. } => "this file".to_owned(),
        Grant::Tool { .. } => "this tool".to_owned(),
        Grant::Site { host } | Grant::PrivateSite { host } => format!("all of {host}"),
        Grant::Effect { .. } | Grant::Unknown => "calls like it".to_owned(),
    }
}
