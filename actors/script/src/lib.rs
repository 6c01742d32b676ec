//! Runs a model's JavaScript in QuickJS. It has no files, network or timers: all that it can reach
//! is what its caller answers.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rquickjs::{CatchResultExt, Context, Ctx, Function, Object, Promise, Runtime};
use serde_json::Value;

const PRELUDE: &str = include_str!("prelude.js");
/// Well within the stack of the thread that it runs on.
const MAX_STACK_BYTES: usize = 512 << 10;
/// How often a script that waits looks whether it has been cancelled.
const WAKE: Duration = Duration::from_millis(50);

pub struct Limits {
    pub time: Duration,
    pub memory_bytes: usize,
}

/// The script's way out.
pub trait World: Send + Sync + 'static {
    /// Starts a tool call. Its reply carries the same number.
    fn call(&self, number: u32, name: String, arguments: String);
    /// Answers at once.
    fn serve(&self, service: &str, arguments: &[Value]) -> Result<Value, String>;
    fn is_cancelled(&self) -> bool;
}

/// `{text, data}`, or `{code, message}` if the call failed.
pub type Reply = (u32, Value);

/// `code` is the body of an async function. The result is what it returns, as text. It blocks.
pub fn run(
    code: &str,
    limits: &Limits,
    world: Arc<dyn World>,
    replies: &Receiver<Reply>,
) -> Result<String, String> {
    let deadline = Instant::now() + limits.time;
    let stop = {
        let (world, time) = (world.clone(), limits.time);
        move || match world.is_cancelled() {
            true => Some("Cancelled before it finished.".to_owned()),
            false => (Instant::now() > deadline)
                .then(|| format!("TIMEOUT: the script was stopped after {} ms.", time.as_millis())),
        }
    };
    let runtime = Runtime::new().map_err(|error| error.to_string())?;
    let context = Context::full(&runtime).map_err(|error| error.to_string())?;
    runtime.set_memory_limit(limits.memory_bytes);
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    let interrupt = stop.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || interrupt().is_some())));
    let outcome = context.with(|context| {
        drive(&context, code, world, replies, &stop)
            .catch(&context)
            .map_err(|error| error.to_string())
    });
    match (outcome, stop()) {
        (Ok(Some(outcome)), None) => outcome,
        (_, Some(stopped)) => Err(stopped),
        (Ok(None), None) => {
            Err("The script awaits a promise that nothing will settle, or ran out of memory."
                .to_owned())
        }
        (Err(problem), None) => {
            Err(format!("The script failed, perhaps for want of memory: {}", problem.trim()))
        }
    }
}

/// `None` if it cannot go on.
fn drive<'js>(
    context: &Ctx<'js>,
    code: &str,
    world: Arc<dyn World>,
    replies: &Receiver<Reply>,
    stop: &dyn Fn() -> Option<String>,
) -> rquickjs::Result<Option<Result<String, String>>> {
    let caller = world.clone();
    let call = Function::new(context.clone(), move |number, name, arguments| {
        caller.call(number, name, arguments)
    })?;
    let serve = Function::new(context.clone(), move |service: String, arguments: String| {
        let answer = world
            .serve(&service, &serde_json::from_str::<Vec<Value>>(&arguments).unwrap_or_default());
        serde_json::json!(answer).to_string()
    })?;
    context.eval::<(), _>(PRELUDE)?;
    let engine: Object =
        context.globals().get::<_, Function>("start")?.call((call, serve, code))?;
    let (done, settle, waiting): (Promise, Function, Function) =
        (engine.get("done")?, engine.get("settle")?, engine.get("waiting")?);
    while stop().is_none() {
        match done.finish::<Object>() {
            Ok(ending) => {
                let text = ending.get("text")?;
                return Ok(Some(if ending.get("failed")? { Err(text) } else { Ok(text) }));
            }
            Err(rquickjs::Error::WouldBlock) if waiting.call(())? => {}
            Err(rquickjs::Error::WouldBlock) => break,
            Err(error) => return Err(error),
        }
        match replies.recv_timeout(WAKE) {
            Ok((number, reply)) => settle.call((number, reply.to_string()))?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(None)
}
