//! The Skill Builder: describe a skill, review the model's draft, and save it. No failure loses the draft.

use rutter_core::protocol::{AgentScope, DraftSkill, SaveSkill, SkillDraft};
use rutter_core::refusal::ErrorCode;
use rutter_core::view::Level;

use crate::app::App;
use crate::panels::{Field, Picker, Row};

type Act = dyn Fn(&mut App, SkillDraft);
type Text = fn(&mut SkillDraft) -> &mut String;

const FIELDS: [(&str, &str, Text); 3] = [
    ("Name", "Lowercase letters, digits and hyphens.", |draft| &mut draft.name),
    (
        "Description",
        "What it does, and when to use it. The model reads this to choose it.",
        |draft| &mut draft.description,
    ),
    (
        "Instructions",
        "What the model reads once it loads the skill. Write \\n for a line break.",
        |draft| &mut draft.instructions,
    ),
];

impl App {
    pub(super) fn describe_skill(&mut self) {
        self.ask_for_idea("");
    }

    fn ask_for_idea(&mut self, earlier: &str) {
        let field = Field::new("What should the skill do?", |app, idea| match idea.is_empty() {
            true => app.review_skill(SkillDraft::default()),
            false => app.draft_skill(DraftSkill { idea, current: None }),
        });
        self.show(
            field
                .holding(earlier)
                .explained("The model writes it from this. Leave it empty to write it yourself."),
        );
    }

    fn draft_skill(&mut self, request: DraftSkill) {
        let (session, DraftSkill { idea, current }) = (self.session_id(), request.clone());
        let go_back = move |app: &mut Self| match current {
            Some(current) => app.review_skill(current),
            None => app.ask_for_idea(&idea),
        };
        self.draft(
            go_back.clone(),
            async move |host| host.draft_skill(session.as_deref(), &request).await,
            move |app, drafted| match drafted {
                Ok(draft) => app.review_skill(draft),
                Err(error) => {
                    app.notice(Level::Error, error.to_string());
                    go_back(app);
                }
            },
        );
    }

    fn review_skill(&mut self, mut draft: SkillDraft) {
        let own = draft.clone();
        let row = |label: &str, act: Box<Act>| {
            let draft = own.clone();
            Row::new(label, move |app| act(app, draft.clone()))
        };
        let saving = |scope| {
            Box::new(move |app: &mut Self, draft| {
                app.save_skill(SaveSkill { scope, draft, overwrite: false })
            })
        };
        let mut rows = vec![
            row("Save in this project", saving(AgentScope::Project)).detail(".agents/skills"),
            row("Save for all projects", saving(AgentScope::Global)).detail("~/.agents/skills"),
            row("Refine with Rutter", Box::new(Self::ask_how_to_refine))
                .detail("say what to change"),
        ];
        for (label, help, text) in FIELDS {
            rows.push(
                row(
                    label,
                    Box::new(move |app, draft| app.edit_skill_field(draft, label, help, text)),
                )
                .detail(text(&mut draft)),
            );
        }
        // Whoever saves a script should have seen it.
        let files: String = draft
            .files
            .iter()
            .map(|file| format!("\n\n--- {}\n{}", file.path, file.content))
            .collect();
        let picker = Picker::menu("New skill", rows).explained(&(draft.instructions + &files));
        self.show(picker.on_escape("discard", move |app| {
            app.confirm_over_skill(own.clone(), "Discard the draft?", "Yes, discard it", |_| {})
        }));
    }

    fn edit_skill_field(&mut self, mut draft: SkillDraft, label: &str, help: &str, text: Text) {
        let (unchanged, before) = (draft.clone(), text(&mut draft).clone());
        let field = Field::new(label, move |app, typed| {
            let mut draft = draft.clone();
            *text(&mut draft) = typed;
            app.review_skill(draft);
        });
        self.show(
            field
                .with_lines()
                .explained(help)
                .holding(&before)
                .on_escape(move |app| app.review_skill(unchanged)),
        );
    }

    fn ask_how_to_refine(&mut self, draft: SkillDraft) {
        let unchanged = draft.clone();
        let field = Field::new("What should change?", move |app, idea| {
            app.draft_skill(DraftSkill { idea, current: Some(draft.clone()) })
        });
        self.show(field.on_escape(move |app| app.review_skill(unchanged)));
    }

    fn confirm_over_skill(
        &mut self,
        draft: SkillDraft,
        question: &str,
        yes: &str,
        confirm: impl Fn(&mut Self) + 'static,
    ) {
        let keep = move |app: &mut Self| app.review_skill(draft.clone());
        let rows = vec![Row::new("No, go on editing", keep.clone()), Row::new(yes, confirm)];
        self.show(Picker::menu(question, rows).on_escape("go on editing", keep));
    }

    fn save_skill(&mut self, request: SaveSkill) {
        let (session, sent) = (self.session_id(), request.clone());
        self.try_call(
            async move |host| host.save_skill(session.as_deref(), &sent).await,
            move |app, saved| match saved {
                Ok(saved) => {
                    let when = if saved.needs_trust {
                        "It loads once you trust this project.".to_owned()
                    } else {
                        format!("/skill:{} uses it.", request.draft.name)
                    };
                    app.notice(Level::Info, format!("Saved {}. {when}", saved.path.display()));
                    if saved.needs_trust {
                        app.ask_for_trust_again();
                    }
                }
                Err(error) if error.code() == Some(ErrorCode::AlreadyExists) => {
                    let question =
                        format!("Replace the skill {} that is there?", request.draft.name);
                    app.confirm_over_skill(
                        request.draft.clone(),
                        &question,
                        "Yes, replace it",
                        move |app| app.save_skill(SaveSkill { overwrite: true, ..request.clone() }),
                    );
                }
                Err(error) => {
                    app.notice(Level::Error, error.to_string());
                    app.review_skill(request.draft);
                }
            },
        );
    }
}
