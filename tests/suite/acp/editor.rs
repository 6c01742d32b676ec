//! An editor that speaks raw JSON-RPC to the real `rutter acp`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Finished, Machine, Running};

pub struct Editor {
    agent: Running,
    last_id: u64,
    /// Every message so far, in order.
    heard: Vec<Value>,
    pub introduction: Value,
    pub session: Value,
}

impl Editor {
    /// In a new session, with none of the protocol's optional parts.
    pub fn open(machine: &Machine, flags: &[&str]) -> Self {
        let mut editor = Self::start(machine.command(&["acp"]).args(flags), json!({}));
        editor.new_session(machine);
        editor
    }

    pub fn start(command: &mut Command, capabilities: Value) -> Self {
        // Only a session's `cwd` says where to work.
        let agent = Running::start(command.current_dir("/").stdin(Stdio::piped()));
        let (introduction, session) = (Value::Null, Value::Null);
        let mut editor = Self { agent, last_id: 0, heard: Vec::new(), introduction, session };
        let greeting = json!({"protocolVersion": 1, "clientCapabilities": capabilities});
        editor.introduction = editor.call("initialize", greeting);
        editor
    }

    pub fn new_session(&mut self, machine: &Machine) -> Value {
        let opened = self.call("session/new", json!({"cwd": machine.project, "mcpServers": []}));
        self.session = opened["sessionId"].clone();
        opened
    }

    /// With `session/load` or `session/resume`.
    pub fn reopen(&mut self, method: &str, machine: &Machine, session: &str) -> Value {
        self.session = session.into();
        self.call(method, json!({"cwd": machine.project, "mcpServers": []}))
    }

    pub fn id(&self) -> &str {
        self.session.as_str().unwrap()
    }

    pub fn write(&mut self, line: impl std::fmt::Display) {
        writeln!(self.agent.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// The parameters name the current session, if there is one. Returns the request's id.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        if !self.session.is_null() {
            params.as_object_mut().unwrap().entry("sessionId").or_insert(self.session.clone());
        }
        self.last_id += 1;
        self.write(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        self.last_id
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn response(&mut self, id: u64) -> Value {
        let is_it = |message: &Value| message["id"] == id && message.get("method").is_none();
        self.heard.iter().find(|heard| is_it(heard)).cloned().unwrap_or_else(|| self.read_to(is_it))
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let response = self.response(id);
        assert!(response.get("error").is_none(), "{response}");
        response["result"].clone()
    }

    #[track_caller]
    pub fn error(&mut self, method: &str, params: Value) -> (i64, String) {
        let id = self.send(method, params);
        let response = self.response(id);
        let code = response["error"]["code"].as_i64().unwrap_or_else(|| panic!("{response}"));
        (code, response["error"]["message"].as_str().unwrap().to_owned())
    }

    pub fn prompt(&mut self, text: &str) -> u64 {
        self.send("session/prompt", words(text))
    }

    #[track_caller]
    pub fn stop_reason(&mut self, prompt: u64) -> String {
        let response = self.response(prompt);
        response["result"]["stopReason"].as_str().unwrap_or_else(|| panic!("{response}")).to_owned()
    }

    /// A whole prompt that needs no answers. Returns its stop reason.
    #[track_caller]
    pub fn say(&mut self, text: &str) -> String {
        let prompt = self.prompt(text);
        self.stop_reason(prompt)
    }

    /// The agent's next request or notification of this method.
    pub fn next(&mut self, method: &str) -> Value {
        self.read_to(|message| message["method"] == method)
    }

    pub fn reply(&mut self, request: &Value, result: Value) {
        self.write(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
    }

    /// Answers the next request for permission, and returns its parameters.
    pub fn choose(&mut self, option: &str) -> Value {
        let request = self.next("session/request_permission");
        self.reply(&request, json!({"outcome": {"outcome": "selected", "optionId": option}}));
        request["params"].clone()
    }

    /// Reads on until an update of this kind holds the text, unless one already has.
    pub fn wait_for(&mut self, kind: &str, text: &str) {
        while !self.updates(kind).iter().any(|update| update.to_string().contains(text)) {
            self.next("session/update");
        }
    }

    pub fn updates(&self, kind: &str) -> Vec<&Value> {
        let updates = self.heard.iter().map(|message| &message["params"]["update"]);
        updates.filter(|update| update["sessionUpdate"] == kind).collect()
    }

    /// All chunks of one kind, joined.
    pub fn text(&self, kind: &str) -> String {
        self.updates(kind).iter().filter_map(|chunk| chunk["content"]["text"].as_str()).collect()
    }

    pub fn said(&self) -> String {
        self.text("agent_message_chunk")
    }

    /// Each tool call, with its updates applied.
    pub fn cards(&self) -> Vec<Value> {
        let card = |announced: &Value| {
            let mut card = announced.as_object().unwrap().clone();
            let updates = self.updates("tool_call_update").into_iter();
            for update in updates.filter(|update| update["toolCallId"] == announced["toolCallId"]) {
                card.extend(update.as_object().unwrap().clone());
            }
            card.remove("sessionUpdate");
            Value::Object(card)
        };
        self.updates("tool_call").into_iter().map(card).collect()
    }

    pub fn hang_up(mut self) -> Finished {
        drop(self.agent.child.stdin.take());
        self.agent.finish()
    }

    pub fn read_to(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = self.agent.next_line().unwrap_or_else(|| panic!("{:#?}", self.heard));
            let message: Value = serde_json::from_str(&line).expect("stdout is for the protocol");
            self.heard.push(message.clone());
            if is_wanted(&message) {
                return message;
            }
        }
    }
}

pub fn words(text: &str) -> Value {
    json!({"prompt": [{"type": "text", "text": text}]})
}

/// One text field of each item of a list.
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}
