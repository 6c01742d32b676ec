//! One request to a server, with its progress and its questions. A call is never sent twice.

use std::time::Duration;

use futures_util::future::BoxFuture;
use rutter_core::tool::Question;
use rutter_tools::{Context, Output, Progress};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::connection::{Fault, Link, News};
use crate::elicitation::Form;
use crate::server::Order;
use crate::{Phase, Prompt, Server, results};

/// How often the user is asked for one form, if their answers do not fit it.
const FORM_TRIES: usize = 3;

/// For each question, what the user chose or typed. Empty if they dismissed them.
type Answers = BoxFuture<'static, Vec<Vec<String>>>;

/// Who waits for a request. Dropping the request's future cancels it.
pub struct Caller {
    /// How long the server may say nothing.
    pub patience: Duration,
    pub progress: Progress,
    /// Absent if there is nobody to ask.
    pub ask: Option<Box<dyn Fn(Vec<Question>) -> Answers + Send + Sync>>,
}

impl Server {
    pub async fn call_tool(
        &self,
        name: &str,
        arguments: Value,
        caller: &Caller,
        context: &Context,
    ) -> Result<Output, String> {
        let result = self
            .request("tools/call", json!({"name": name, "arguments": arguments}), caller)
            .await?;
        results::output(result, &self.masking(context)).await
    }

    /// For Rutter to read, and not the model: the tool's structured result, or its text as JSON.
    pub async fn consult(
        &self,
        name: &str,
        arguments: Value,
        patience: Duration,
    ) -> Result<Value, String> {
        let caller = Caller { patience, progress: std::sync::Arc::new(|_| {}), ask: None };
        let mut result = self
            .request("tools/call", json!({"name": name, "arguments": arguments}), &caller)
            .await?;
        let structured =
            result.get_mut("structuredContent").map(Value::take).filter(|value| !value.is_null());
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        if result["isError"] == true {
            return Err(self.setup.shown(text));
        }
        structured.map_or_else(
            || serde_json::from_str(text).map_err(|_| "its answer is not JSON".to_owned()),
            Ok,
        )
    }

    pub async fn read_resource(
        &self,
        uri: &str,
        caller: &Caller,
        context: &Context,
    ) -> Result<Output, String> {
        results::output(
            self.request("resources/read", json!({"uri": uri}), caller).await?,
            &self.masking(context),
        )
        .await
    }

    pub async fn prompt(
        &self,
        prompt: &Prompt,
        words: &[String],
        caller: &Caller,
    ) -> Result<String, String> {
        let params = json!({"name": prompt.name, "arguments": prompt.arguments_from(words)?});
        let text = results::prompt_text(&self.request("prompts/get", params, caller).await?);
        Ok(self.setup.context.masker.mask(&text).into_owned())
    }

    fn masking(&self, context: &Context) -> Context {
        Context { masker: context.masker.with(&self.setup.launch.secrets), ..context.clone() }
    }

    async fn request(&self, method: &str, params: Value, caller: &Caller) -> Result<Value, String> {
        let (name, link) = (&self.name, self.link().await?);
        let outcome = async {
            let mut pending = link.send(method, params).await?;
            loop {
                let silent = |_| {
                    Fault::Refused(format!(
                        "it said nothing for {} s, so the call was cancelled",
                        caller.patience.as_secs_f32()
                    ))
                };
                match timeout(caller.patience, pending.next()).await.map_err(silent)? {
                    Ok(outcome) => return outcome,
                    Err(News::Progress { line, .. }) => {
                        (caller.progress)(&format!("{}\n", self.setup.shown(&line)))
                    }
                    Err(News::Form(request, mut reply)) => {
                        // The server may tire of waiting, or go.
                        let answer = tokio::select! {
                            answer = caller.fill(Form::read(&request)) => answer,
                            () = reply.closed() => continue,
                            outcome = pending.outcome() => return outcome,
                        };
                        _ = reply.send(answer);
                    }
                }
            }
        };
        outcome.await.map_err(|fault| {
            let text = match &fault {
                Fault::Refused(problem) => return format!("The server {name} failed: {}", self.setup.context.masker.mask(problem)),
                Fault::Unauthorised(_) => needs_sign_in(name),
                Fault::Broken(how) => format!(
                    "The connection to {name} broke ({}), so the call's outcome is unknown. It is being reconnected.",
                    self.setup.shown(how)
                ),
            };
            self.report(fault, &link);
            text
        })
    }

    /// One that is down gets another try first.
    async fn link(&self) -> Result<Link, String> {
        let status = self.status();
        if matches!(status.phase, Phase::Resting | Phase::Failed(_) | Phase::NeedsSignIn(_))
            || status.link.is_some_and(|link| link.is_closed())
        {
            self.restart().await;
        }
        let status = self.settled().await;
        status.link.ok_or_else(|| match status.phase {
            Phase::Failed(problem) => {
                format!("Not run: the server {} is down: {problem}.", self.name)
            }
            _ => needs_sign_in(&self.name),
        })
    }

    fn report(&self, fault: Fault, link: &Link) {
        // The keeper sees a closed connection by itself, and knows better why it closed.
        if !link.is_closed() {
            link.mark_broken();
            self.order(Order::Report(fault));
        }
    }
}

impl Caller {
    async fn fill(&self, form: Form) -> Value {
        let Some(ask) = &self.ask else { return json!({"action": "decline"}) };
        let mut problem: Option<String> = None;
        for _ in 0..FORM_TRIES {
            match form.result(&ask(form.questions(problem.as_deref())).await) {
                Ok(result) => return result,
                Err(need) => problem = Some(need),
            }
        }
        json!({"action": "cancel"})
    }
}

fn needs_sign_in(name: &str) -> String {
    format!(
        "Not run: the user has to sign in to {name} first, with /mcps or `rutter mcp login {name}`."
    )
}
