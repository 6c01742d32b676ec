//! Puts a server's form to the user as questions, and reads the answers back into its types.

use rutter_core::text::{head, one_line};
use rutter_core::tool::{Question, QuestionOption};
use serde_json::{Map, Value, json};

use crate::results::{items, text};

const MESSAGE_CHARS: usize = 1_000;
const HEADER_CHARS: usize = 40;
const AGREE: &str = "Accept";

pub struct Form {
    message: String,
    fields: Vec<Field>,
}

struct Field {
    name: String,
    schema: Value,
    is_required: bool,
    /// Each with its label.
    choices: Vec<(String, Value)>,
}

impl Form {
    pub fn read(request: &Value) -> Self {
        let schema = &request["requestedSchema"];
        let field = |(name, own): (&String, &Value)| Field {
            name: name.clone(),
            is_required: items(&schema["required"]).any(|required| required == name),
            choices: choices_of(own),
            schema: own.clone(),
        };
        let fields = schema["properties"].as_object().into_iter().flatten().map(field).collect();
        Self { message: head(text(&request["message"]), MESSAGE_CHARS).to_owned(), fields }
    }

    /// `problem` is what was wrong with the last answers.
    pub fn questions(&self, problem: Option<&str>) -> Vec<Question> {
        let opening =
            problem.map_or(self.message.clone(), |problem| format!("{problem} {}", self.message));
        let mut questions: Vec<_> = self.fields.iter().map(Field::question).collect();
        match questions.first_mut() {
            Some(first) => first.question = format!("{opening}\n{}", first.question),
            None => {
                let options = [AGREE, "Decline"].map(|label| option(label, false)).into();
                questions.push(Question {
                    header: "Confirm".to_owned(),
                    question: opening,
                    multi_select: false,
                    options,
                });
            }
        }
        questions
    }

    /// The result for the server. The error is for the user, who may try again.
    pub fn result(&self, answers: &[Vec<String>]) -> Result<Value, String> {
        if answers.is_empty() {
            return Ok(json!({"action": "cancel"}));
        }
        if self.fields.is_empty() && answers != [[AGREE]] {
            return Ok(json!({"action": "decline"}));
        }
        let mut content = Map::new();
        for (field, answer) in self.fields.iter().zip(answers) {
            let value =
                field.value(answer).map_err(|need| format!("{} needs {need}.", field.title()))?;
            content.extend(value.map(|value| (field.name.clone(), value)));
        }
        Ok(json!({"action": "accept", "content": content}))
    }
}

impl Field {
    fn title(&self) -> &str {
        self.schema["title"].as_str().unwrap_or(&self.name)
    }

    fn question(&self) -> Question {
        let about =
            head(self.schema["description"].as_str().unwrap_or(self.title()), MESSAGE_CHARS);
        let note = match self.schema.get("default") {
            Some(default) => format!(" (skip for {default})"),
            None if self.is_required => String::new(),
            None => " (optional)".to_owned(),
        };
        let options = self
            .choices
            .iter()
            .map(|(label, value)| option(label, *value == self.schema["default"]));
        Question {
            header: one_line(self.title(), HEADER_CHARS),
            question: format!("{about}{note}"),
            multi_select: self.schema["type"] == "array",
            options: options.collect(),
        }
    }

    fn value(&self, answer: &[String]) -> Result<Option<Value>, String> {
        let values =
            answer.iter().map(|typed| self.parse(typed.trim())).collect::<Result<Vec<_>, _>>()?;
        let given = if self.schema["type"] == "array" && !values.is_empty() {
            Some(values.into())
        } else {
            values.into_iter().next()
        };
        match given.or(self.schema.get("default").cloned()) {
            None if self.is_required => Err("an answer".to_owned()),
            value => Ok(value),
        }
    }

    fn parse(&self, typed: &str) -> Result<Value, String> {
        if !self.choices.is_empty() {
            let chosen = self
                .choices
                .iter()
                .find(|(label, value)| label.eq_ignore_ascii_case(typed) || value == typed);
            return chosen
                .map(|(_, value)| value.clone())
                .ok_or_else(|| "one of its choices".to_owned());
        }
        let value = match text(&self.schema["type"]) {
            "integer" => typed.parse::<i64>().map(Value::from).map_err(|_| "a whole number")?,
            "number" => typed.parse().map(Value::Number).map_err(|_| "a number, such as 1.5")?,
            _ => return Ok(typed.into()),
        };
        match (self.schema["minimum"].as_f64(), value.as_f64(), self.schema["maximum"].as_f64()) {
            (Some(least), Some(number), _) if number < least => Err(format!("at least {least}")),
            (_, Some(number), Some(most)) if number > most => Err(format!("at most {most}")),
            _ => Ok(value),
        }
    }
}

fn choices_of(schema: &Value) -> Vec<(String, Value)> {
    let schema = schema.get("items").unwrap_or(schema);
    if schema["type"] == "boolean" {
        return vec![("Yes".to_owned(), true.into()), ("No".to_owned(), false.into())];
    }
    let label = |title: &Value, value: &Value| {
        (title.as_str().unwrap_or(text(value)).to_owned(), value.clone())
    };
    let plain = items(&schema["enum"])
        .enumerate()
        .map(|(index, value)| label(&schema["enumNames"][index], value));
    let titled = items(&schema["oneOf"])
        .chain(items(&schema["anyOf"]))
        .map(|one| label(&one["title"], &one["const"]));
    plain.chain(titled).collect()
}

fn option(label: &str, recommended: bool) -> QuestionOption {
    QuestionOption { label: label.to_owned(), description: None, recommended }
}
