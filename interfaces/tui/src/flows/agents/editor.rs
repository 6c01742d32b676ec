//! Creating and editing an agent, as a list of fields. No failure loses what has been typed.

use rutter_core::protocol::{AgentMode, AgentScope, AgentValues, DraftAgent};
use rutter_core::refusal::ErrorCode;
use rutter_core::view::Level;

use super::manage::scope_name;
use crate::app::App;
use crate::panels::{Field, Picker, Row};

#[derive(Clone, Default)]
pub struct Form {
    /// Absent until it is saved.
    id: Option<String>,
    values: AgentValues,
    saved: AgentValues,
    /// The user has been told that the file has changed too.
    is_warned: bool,
}

/// What a row does, given the form and its own position.
type Act = Box<dyn Fn(&mut App, Form, usize)>;

struct TextField {
    label: &'static str,
    help: &'static str,
    get: fn(&AgentValues) -> Option<String>,
    set: fn(&mut AgentValues, String),
}

const TEXT_FIELDS: [TextField; 6] = [
    TextField {
        label: "Name",
        help: "What to call it.",
        get: |values| Some(values.name.clone()),
        set: |values, text| values.name = text,
    },
    TextField {
        label: "Description",
        help: "What it does, and when to use it. A model reads this to choose a subagent.",
        get: |values| Some(values.description.clone()),
        set: |values, text| values.description = text,
    },
    TextField {
        label: "Instructions",
        help: "Added to the system prompt.",
        get: |values| Some(values.instructions.clone()),
        set: |values, text| values.instructions = text,
    },
    TextField {
        label: "Model",
        help: "An id, or provider/id. Leave it empty for the session's.",
        get: |values| values.model.clone(),
        set: |values, text| values.model = Some(text),
    },
    TextField {
        label: "Effort",
        help: "Such as low, medium or high. Leave it empty for the session's.",
        get: |values| values.reasoning.effort.clone(),
        set: |values, text| values.reasoning.effort = Some(text),
    },
    TextField {
        label: "Tools",
        help: "The only ones, such as Read, Grep, Bash(git diff:*). Leave it empty for all.",
        get: |values| values.tools.clone(),
        set: |values, text| values.tools = Some(text),
    },
];

impl Form {
    pub fn of_saved(id: String, values: AgentValues) -> Self {
        Self { id: Some(id), saved: values.clone(), values, is_warned: false }
    }
}

impl App {
    pub(super) fn describe_agent(&mut self) {
        let field =
            Field::new("What should the agent do?", |app, request| match request.is_empty() {
                true => app.edit_agent(Form::default(), 0),
                false => app.draft_agent(Form::default(), request),
            });
        self.show(
            field.explained("The model writes it from this. Leave it empty to write it yourself."),
        );
    }

    pub(super) fn pick_template(&mut self) {
        self.call(
            async |host| host.agent_templates().await,
            |app, templates| {
                let rows = templates.items.into_iter().map(|values| {
                    let (name, description) = (values.name.clone(), values.description.clone());
                    let form = Form { values, ..Form::default() };
                    Row::new(name, move |app| app.edit_agent(form.clone(), 0)).detail(&description)
                });
                app.show(Picker::list("Start from a template", rows.collect()));
            },
        );
    }

    /// Has the model write the instructions, or change them, and shows the result unsaved.
    pub(super) fn draft_agent(&mut self, form: Form, request: String) {
        let (session, unchanged) = (self.session_id(), form.clone());
        let request = DraftAgent { request, current: Some(form.values.clone()) };
        self.draft(
            move |app| {
                if unchanged.values != AgentValues::default() {
                    app.edit_agent(unchanged, 0);
                }
            },
            async move |host| host.draft_agent(session.as_deref(), &request).await,
            move |app, drafted| match drafted {
                Ok(values) => app.edit_agent(Form { values, ..form }, 0),
                Err(error) => {
                    app.notice(Level::Error, error.to_string());
                    app.edit_agent(form, 0);
                }
            },
        );
    }

    pub(super) fn edit_agent(&mut self, form: Form, selected: usize) {
        let mut rows: Vec<Row> = Vec::new();
        let mut add = |label: &str, detail: &str, act: Act| {
            let (form, position) = (form.clone(), rows.len());
            rows.push(Row::new(label, move |app| act(app, form.clone(), position)).detail(detail));
        };
        let toggle = |change: fn(&mut AgentValues)| {
            Box::new(move |app: &mut Self, mut form: Form, position| {
                change(&mut form.values);
                app.edit_agent(form, position);
            })
        };
        let values = &form.values;
        add("Save", "", Box::new(|app, form, _| app.save_agent(form)));
        add("Refine with Rutter", "say what to change", Box::new(Self::ask_what_to_change));
        for field in &TEXT_FIELDS {
            let text = (field.get)(values).unwrap_or_default();
            add(
                field.label,
                &text,
                Box::new(|app, form, at| app.edit_agent_field(form, at, field)),
            );
        }
        let answer = if values.read_only == Some(true) { "yes" } else { "no" };
        add(
            "Read-only",
            answer,
            toggle(|values| values.read_only = Some(values.read_only != Some(true))),
        );
        add(
            "Used by",
            mode_words(values.mode),
            toggle(|values| values.mode = Some(next_mode(values.mode))),
        );
        if form.id.is_none() {
            let scope = scope_name(values.scope.unwrap_or(AgentScope::Project));
            add("Scope", scope, toggle(|values| values.scope = Some(other_scope(values.scope))));
        }

        let title = form.id.as_ref().map_or("New agent".to_owned(), |id| format!("Edit {id}"));
        let mut picker =
            Picker::menu(title, rows).selecting(selected).explained(&values.instructions);
        if form.values != form.saved {
            picker =
                picker.on_escape("discard", move |app| app.confirm_discarding_agent(form.clone()));
        }
        self.show(picker);
    }

    fn edit_agent_field(&mut self, form: Form, position: usize, field: &'static TextField) {
        let (text, unchanged) = ((field.get)(&form.values).unwrap_or_default(), form.clone());
        let mut input = Field::new(field.label, move |app, text| {
            let mut form = form.clone();
            (field.set)(&mut form.values, text);
            app.edit_agent(form, position);
        });
        // Where a line break could not be typed, it would be lost.
        if field.label == "Instructions" || text.contains('\n') {
            input = input.with_lines();
        }
        let input = input.explained(field.help).holding(&text);
        self.show(input.on_escape(move |app| app.edit_agent(unchanged, position)));
    }

    fn ask_what_to_change(&mut self, form: Form, position: usize) {
        let unchanged = form.clone();
        let field = Field::new("What should change?", move |app, request| {
            app.draft_agent(form.clone(), request)
        });
        self.show(field.on_escape(move |app| app.edit_agent(unchanged, position)));
    }

    fn confirm_discarding_agent(&mut self, form: Form) {
        let keep = move |app: &mut Self| app.edit_agent(form.clone(), 0);
        let rows = vec![
            Row::new("No, go on editing", keep.clone()),
            Row::new("Yes, discard them", |_| {}),
        ];
        self.show(Picker::menu("Discard the changes?", rows).on_escape("go on editing", keep));
    }

    fn save_agent(&mut self, form: Form) {
        let (session, Form { id, values, saved, is_warned }) = (self.session_id(), form.clone());
        let opened = id.is_some().then(|| Box::new(saved));
        let values = AgentValues { opened, overwrite: is_warned, ..values };
        self.try_call(
            async move |host| host.save_agent(session.as_deref(), id.as_deref(), &values).await,
            move |app, saved| match saved {
                Ok(saved) => {
                    app.refresh_outlook();
                    app.offer_agent_actions("Saved", saved.agent);
                }
                Err(error) => {
                    app.notice(Level::Error, error.to_string());
                    let is_warned = error.code() == Some(ErrorCode::AgentConflict);
                    app.edit_agent(Form { is_warned, ..form }, 0);
                }
            },
        );
    }
}

fn mode_words(mode: Option<AgentMode>) -> &'static str {
    match mode.unwrap_or_default() {
        AgentMode::All => "you, and the model as a subagent",
        AgentMode::Primary => "you",
        AgentMode::Subagent => "the model, as a subagent",
    }
}

fn next_mode(mode: Option<AgentMode>) -> AgentMode {
    match mode.unwrap_or_default() {
        AgentMode::All => AgentMode::Primary,
        AgentMode::Primary => AgentMode::Subagent,
        AgentMode::Subagent => AgentMode::All,
    }
}

fn other_scope(scope: Option<AgentScope>) -> AgentScope {
    if scope == Some(AgentScope::Global) { AgentScope::Project } else { AgentScope::Global }
}
