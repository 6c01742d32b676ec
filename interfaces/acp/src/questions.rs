//! Puts the model's questions to the user: in a form if the editor has forms, or else as buttons.

use std::collections::BTreeMap;

use agent_client_protocol::v1::schema::{
    CreateElicitationRequest, ElicitationAction, ElicitationContentValue, ElicitationFormMode,
    ElicitationSchema, ElicitationSessionScope, EnumOption, MultiSelectPropertySchema,
    PermissionOptionKind, StringPropertySchema, ToolCallId, ToolCallUpdate, ToolCallUpdateFields,
};
use rutter_core::text::escape_markdown;
use rutter_core::tool::{Question, QuestionOption};

use crate::editor::{Editor, Offer, Unanswered};

/// For each question, the labels chosen or the user's own words. Empty if they are dismissed.
pub type Answers = Vec<Vec<String>>;

pub async fn ask(
    editor: &Editor,
    call: ToolCallId,
    questions: &[Question],
) -> Result<Answers, Unanswered> {
    if editor.abilities.forms {
        return in_a_form(editor, call, questions).await;
    }
    if questions.iter().any(|question| question.options.is_empty()) {
        return Err(Unanswered::Unable);
    }
    let mut answers = Vec::new();
    for question in questions {
        match with_buttons(editor, call.clone(), question).await? {
            Some(label) => answers.push(vec![label]),
            None => return Ok(Vec::new()),
        }
    }
    Ok(answers)
}

async fn in_a_form(
    editor: &Editor,
    call: ToolCallId,
    questions: &[Question],
) -> Result<Answers, Unanswered> {
    let scope = ElicitationSessionScope::new(editor.session.clone()).tool_call_id(call);
    let form = questions.iter().enumerate().fold(ElicitationSchema::new(), add_fields);
    let message = match questions {
        [only] => only.question.as_str(),
        _ => "Rutter has some questions.",
    };
    let request = CreateElicitationRequest::new(ElicitationFormMode::new(scope, form), message);
    let response = editor.connection.send_request(request).block_task().await;
    let ElicitationAction::Accept(accepted) = response.map_err(|_| Unanswered::Unable)?.action
    else {
        return Ok(Vec::new());
    };
    let mut filled = accepted.content.unwrap_or_default();
    let answers: Answers = (questions.iter().enumerate())
        .map(|(index, question)| read_fields(&mut filled, index, question))
        .collect();
    Ok(if answers.iter().all(Vec::is_empty) { Vec::new() } else { answers })
}

/// The field for a choice, and the one for the user's own words. Forms show them sorted by name.
fn field_names(index: usize) -> [String; 2] {
    ["choice", "words"].map(|field| format!("q{:02}_{field}", index + 1))
}

fn add_fields(form: ElicitationSchema, (index, asked): (usize, &Question)) -> ElicitationSchema {
    let [choice, words] = field_names(index);
    let (title, question) = (asked.header.as_str(), asked.question.as_str());
    let text = StringPropertySchema::new().title(title).description(question);
    if asked.options.is_empty() {
        return form.property(words, text, false);
    }
    let options = asked.options.iter().map(|option| {
        EnumOption::new(&option.label, caption(option)).description(option.description.clone())
    });
    let form = if asked.multi_select {
        let several = MultiSelectPropertySchema::titled(options.collect());
        form.property(choice, several.title(title).description(question), false)
    } else {
        form.property(choice, text.one_of(options.collect::<Vec<_>>()), false)
    };
    form.property(words, StringPropertySchema::new().title("Or in your own words"), false)
}

fn read_fields(
    filled: &mut BTreeMap<String, ElicitationContentValue>,
    index: usize,
    question: &Question,
) -> Vec<String> {
    let values = field_names(index).into_iter().flat_map(|name| match filled.remove(&name) {
        Some(ElicitationContentValue::String(text)) => vec![text],
        Some(ElicitationContentValue::StringArray(labels)) => labels,
        _ => Vec::new(),
    });
    let mut values: Vec<_> = values.filter(|value| !value.trim().is_empty()).collect();
    // The user's own words come last, and overrule a single choice.
    if question.multi_select { values } else { values.pop().into_iter().collect() }
}

async fn with_buttons(
    editor: &Editor,
    call: ToolCallId,
    question: &Question,
) -> Result<Option<String>, Unanswered> {
    let explained = question.options.iter().filter_map(|option| {
        let description = escape_markdown(option.description.as_ref()?);
        Some(format!("\n- **{}**: {description}", escape_markdown(&option.label)))
    });
    let text = format!("{}\n{}", escape_markdown(&question.question), String::from_iter(explained));
    let about = ToolCallUpdateFields::new().title(&*question.question).content(vec![text.into()]);
    let offers = question.options.iter().zip(1..).map(|(option, number): (_, u32)| {
        let label = Some(option.label.clone());
        Offer::new(&number.to_string(), caption(option), PermissionOptionKind::AllowOnce, label)
    });
    let dismiss = Offer::new("dismiss", "Dismiss", PermissionOptionKind::RejectOnce, None);
    editor.choose(ToolCallUpdate::new(call, about), offers.chain([dismiss]).collect()).await
}

fn caption(option: &QuestionOption) -> String {
    format!("{}{}", option.label, if option.recommended { " (recommended)" } else { "" })
}
