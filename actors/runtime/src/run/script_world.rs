//! What a script can reach from its own thread.

use std::sync::{Mutex, PoisonError, mpsc};

use rutter_core::tool::ToolSpec;
use rutter_resources::config::JavaScriptSettings;
use rutter_script::{Reply, World};
use rutter_tools::{Masker, Progress, Scratch};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

const STATE_FILE: &str = "js-state.json";
const MAX_ARGUMENT_BYTES: usize = 1 << 20;
/// These are the model's own business with the user, its session or its subagents.
const NOT_FOR_SCRIPTS: [&str; 7] = [
    "ask_user_question",
    "exit_plan",
    "get_goal",
    "js_run",
    "todo_write",
    "tool_search",
    "update_goal",
];

pub struct Request {
    pub number: u32,
    pub name: String,
    pub arguments: String,
}

pub struct ScriptWorld {
    pub requests: UnboundedSender<Request>,
    pub replies: mpsc::Sender<Reply>,
    pub tools: Vec<ToolSpec>,
    pub scratch: Scratch,
    pub cancel: CancellationToken,
    pub progress: Progress,
    pub masker: Masker,
    pub settings: JavaScriptSettings,
    pub log: Mutex<String>,
}

pub fn is_for_scripts(tool: &str) -> bool {
    !NOT_FOR_SCRIPTS.contains(&tool)
        && !tool.starts_with("bg_")
        && !rutter_tools::is_delegation(tool)
}

impl ScriptWorld {
    pub fn logged(&self) -> String {
        self.log.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn log(&self, line: &str) {
        let (mut log, most) = (
            self.log.lock().unwrap_or_else(PoisonError::into_inner),
            self.settings.max_output_chars,
        );
        if log.len() <= most {
            let line = format!("{}\n", self.masker.mask(line));
            (self.progress)(rutter_core::text::head(&line, most));
            let rest =
                if log.len() + line.len() > most { "[Later lines are left out.]\n" } else { "" };
            log.extend([&line, rest]);
        }
    }
}

impl World for ScriptWorld {
    fn call(&self, number: u32, name: String, arguments: String) {
        let most = self.settings.max_tool_calls;
        if number <= most && name.len() + arguments.len() <= MAX_ARGUMENT_BYTES {
            _ = self.requests.send(Request { number, name, arguments });
        } else {
            let message =
                format!("a script makes at most {most} calls, each with up to 1 MiB of arguments.");
            _ = self.replies.send((number, json!({"code": "LIMIT", "message": message})));
        }
    }

    fn serve(&self, service: &str, arguments: &[Value]) -> Result<Value, String> {
        let text = |index: usize| {
            arguments
                .get(index)
                .and_then(Value::as_str)
                .ok_or_else(|| format!("{service} takes text."))
        };
        Ok(match service {
            "log" => json!(self.log(text(0)?)),
            "tools" => self.tools.iter().map(|spec| &*spec.name).collect(),
            "describe" => {
                json!(text(0).map(|name| self.tools.iter().find(|spec| spec.name == name))?)
            }
            "list" => json!(self.scratch.list()),
            "read" => String::from_utf8_lossy(&self.scratch.read(text(0)?)?).into(),
            "write" => json!(self.scratch.write(text(0)?, text(1)?)?),
            "remove" => json!(self.scratch.remove(text(0)?)?),
            "save" => json!(self.scratch.write(STATE_FILE, text(0)?)?),
            _ => self
                .scratch
                .read(STATE_FILE)
                .ok()
                .and_then(|saved| serde_json::from_slice(&saved).ok())
                .unwrap_or_else(|| json!({})),
        })
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }
}
