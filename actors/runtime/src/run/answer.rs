//! Completes a run, once it has an answer that satisfies any schema that came with the prompt.

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use rutter_core::event::{Notice, ReplyRejected, RunCompleted, RunFailed};
use rutter_core::refusal::Refusal;
use rutter_core::session::Report;
use rutter_core::text::head;
use serde_json::Value;

use super::{Driver, Halt};
use crate::services::blocking;

const MAX_CORRECTIONS: u32 = 2;
const MAX_PROBLEM_CHARS: usize = 1_000;
const AFTER_EMPTY_REPLY: &str =
    "Your reply was empty. Go on with the task, or say what came of it.";
const SCHEMA_NAME: &str = "urn:output-schema";

impl Driver {
    pub(super) async fn complete(&mut self, completed: RunCompleted) -> Result<(), Halt> {
        let session = self.session.current();
        let Some(run) = &session.run else { return Ok(()) };
        let Some(schema) = run.output_schema.clone() else {
            if completed.text.trim().is_empty() {
                if run.rejected_replies == 0 {
                    let rejected = ReplyRejected {
                        reason: "the reply was empty".to_owned(),
                        text: AFTER_EMPTY_REPLY.to_owned(),
                    };
                    return self.report([Report::fact(rejected)]).await.map(drop);
                }
                self.report([Report::fact(Notice::new(
                    "empty_reply",
                    "the model ended without an answer",
                ))])
                .await?;
            }
            return self.conclude(completed).await;
        };
        let text = completed.text.clone();
        match blocking(move || validate(&schema, &text)).await? {
            Ok(output) => self.conclude(RunCompleted { output: Some(output), ..completed }).await,
            Err(reason) if run.rejected_replies < MAX_CORRECTIONS => {
                let text = format!(
                    "That reply was not accepted: {reason}. Reply again with only the corrected JSON."
                );
                self.report([Report::fact(ReplyRejected { reason, text })]).await.map(drop)
            }
            Err(reason) => {
                let error = format!(
                    "no answer satisfied the output schema ({reason}); simplify it, or use a stronger model"
                );
                Err(Halt::Failed(RunFailed::new("output_invalid", error)))
            }
        }
    }

    async fn conclude(&mut self, completed: RunCompleted) -> Result<(), Halt> {
        if self.refuses_answer(&completed.text).await? {
            Ok(())
        } else {
            self.end(completed.into()).await
        }
    }
}

/// Blocks.
pub fn check_schema(schema: &Value) -> Result<(), Refusal> {
    compile(schema).map(drop).map_err(|problem| {
        Refusal::invalid(format!("the output schema is not valid ({problem}); correct it"))
    })
}

fn compile(schema: &Value) -> Result<(Schemas, SchemaIndex), String> {
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    // With no loader, a `$ref` can reach no file and no server.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    compiler.add_resource(SCHEMA_NAME, schema.clone()).map_err(on_one_line)?;
    let index = compiler.compile(SCHEMA_NAME, &mut schemas).map_err(on_one_line)?;
    Ok((schemas, index))
}

fn validate(schema: &Value, answer: &str) -> Result<Value, String> {
    let (schemas, index) = compile(schema)?;
    let value = serde_json::from_str(without_fence(answer))
        .map_err(|error| format!("it is not JSON: {error}"))?;
    schemas.validate(&value, index).map_err(on_one_line)?;
    Ok(value)
}

/// Models fence JSON even when told not to, and asking again for that alone would waste a turn.
fn without_fence(answer: &str) -> &str {
    let fenced = answer.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    fenced.and_then(|inner| inner.split_once('\n')).map_or(answer, |(_language, body)| body)
}

fn on_one_line(problem: impl std::fmt::Display) -> String {
    let words = format!("{problem:#}").split_whitespace().collect::<Vec<_>>().join(" ");
    head(&words, MAX_PROBLEM_CHARS).to_owned()
}
