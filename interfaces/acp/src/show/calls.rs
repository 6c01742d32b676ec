//! Tool calls as an editor's cards: announced once, then updated until they end.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    ContentBlock, Diff, SessionUpdate, ToolCall, ToolCallContent, ToolCallLocation, ToolCallStatus,
    ToolCallUpdate, ToolCallUpdateFields, ToolKind,
};
use rutter_core::event::ApprovalRequested;
use rutter_core::id::CallId;
use rutter_core::message::{Call, text_in};
use rutter_core::text::{clip_middle, escape_markdown, fenced, one_line, without_redraws};
use rutter_core::tool::UiBlock;
use rutter_core::view::ToolResult;
use serde_json::Value;

use super::diff::hunks;
use crate::editor::Editor;

const TITLE_CHARS: usize = 200;
/// Each update replaces a card's whole content, so live output is only its latest part.
const LIVE_OUTPUT_BYTES: usize = 8 << 10;
const RESULT_BYTES: usize = 32 << 10;
/// The arguments that best say what a call is about, until the host has labelled it.
const SUBJECTS: [&str; 6] = ["command", "pattern", "query", "url", "path", "description"];

pub struct Calls {
    editor: Editor,
    /// What the paths in calls are relative to.
    pub cwd: PathBuf,
    open: HashMap<CallId, Output>,
}

#[derive(Default)]
struct Output {
    tail: String,
    /// The bytes of all output up to the end of `tail`.
    end: u64,
    is_unsent: bool,
}

impl Calls {
    pub fn new(editor: Editor, cwd: PathBuf) -> Self {
        Self { editor, cwd, open: HashMap::new() }
    }

    pub fn announce(&mut self, call: &Call) {
        self.put(&call.id, describe(&call.name, None, &call.arguments, &self.cwd));
    }

    pub fn start(&mut self, id: &CallId, name: &str, label: &str, arguments: &str) {
        let fields = describe(name, Some(label), arguments, &self.cwd);
        self.put(id, fields.status(ToolCallStatus::InProgress));
    }

    /// What a call that has no output of its own is doing.
    pub fn report(&mut self, id: &CallId, activity: &str) {
        if self.open.contains_key(id) {
            let fields = ToolCallUpdateFields::new().status(ToolCallStatus::InProgress);
            self.put(id, fields.content(vec![escape_markdown(activity).into()]));
        }
    }

    pub fn add_output(&mut self, id: &CallId, offset: u64, chunk: &str) {
        let Some(output) = self.open.get_mut(id) else { return };
        // Some was skipped, or it starts over after a reconnect.
        if offset != output.end {
            output.tail.clear();
        }
        output.tail.push_str(chunk);
        let excess = output.tail.len().saturating_sub(LIVE_OUTPUT_BYTES);
        output.tail.drain(..output.tail.ceil_char_boundary(excess));
        (output.end, output.is_unsent) = (offset.saturating_add(chunk.len() as u64), true);
    }

    pub fn has_unsent_output(&self) -> bool {
        self.open.values().any(|output| output.is_unsent)
    }

    pub fn send_output(&mut self) {
        for (id, output) in self.open.iter_mut().filter(|(_, output)| output.is_unsent) {
            output.is_unsent = false;
            let text = fenced("", &without_redraws(&output.tail));
            let fields = ToolCallUpdateFields::new().content(vec![text.into()]);
            let update = ToolCallUpdate::new(id.to_string(), fields);
            self.editor.update(SessionUpdate::ToolCallUpdate(update));
        }
    }

    pub fn finish(&mut self, id: &CallId, result: &ToolResult, images: Vec<ContentBlock>) {
        let mut fields = describe(&result.name, Some(&result.label), "", &self.cwd);
        let text = text_in(&result.content);
        match &result.ui {
            Some(UiBlock::Diff { path, patch, .. }) if !result.is_error => {
                fields = with_diff(fields, &self.cwd.join(path), patch)
            }
            Some(UiBlock::Markdown { text }) => fields.content = Some(vec![text.as_str().into()]),
            _ if text.trim().is_empty() => fields.content = Some(Vec::new()),
            _ => {
                let text = fenced("", &clip_middle(&text, RESULT_BYTES));
                fields.content = Some(vec![text.into()]);
            }
        }
        fields.content.get_or_insert_default().extend(images.into_iter().map(Into::into));
        let status =
            if result.is_error { ToolCallStatus::Failed } else { ToolCallStatus::Completed };
        self.close(id, fields.status(status));
    }

    /// Announces a call that the editor has not heard of, as after a resume, or else updates it.
    pub fn put(&mut self, id: &CallId, fields: ToolCallUpdateFields) {
        if self.open.contains_key(id) {
            let update = ToolCallUpdate::new(id.to_string(), fields);
            return self.editor.update(SessionUpdate::ToolCallUpdate(update));
        }
        self.open.insert(id.clone(), Output::default());
        let mut call = ToolCall::new(id.to_string(), "");
        call.update(fields);
        self.editor.update(SessionUpdate::ToolCall(call));
    }

    pub fn close(&mut self, id: &CallId, fields: ToolCallUpdateFields) {
        self.put(id, fields);
        self.open.remove(id);
    }
}

/// All that the user needs to decide: the whole command or change, and why it asks.
pub fn describe_approval(request: &ApprovalRequested, cwd: &Path) -> ToolCallUpdateFields {
    let mut fields = describe(&request.name, Some(&request.label), &request.input, cwd);
    match &request.preview {
        Some(UiBlock::Diff { path, patch, .. }) => {
            fields = with_diff(fields, &cwd.join(path), patch)
        }
        Some(UiBlock::Terminal { command, .. }) => {
            fields.content = Some(vec![fenced("sh", command).into()])
        }
        _ => fields.content = Some(vec![fenced("json", &request.input).into()]),
    }
    let reason = escape_markdown(format!("It needs approval because {}.", request.reason));
    fields.content.get_or_insert_default().push(reason.into());
    fields.status(ToolCallStatus::Pending)
}

fn describe(name: &str, label: Option<&str>, arguments: &str, cwd: &Path) -> ToolCallUpdateFields {
    let input: Option<Value> = serde_json::from_str(arguments).ok();
    let argument = |key: &str| input.as_ref()?.get(key);
    let subject = label.or_else(|| SUBJECTS.iter().find_map(|key| argument(key)?.as_str()));
    let (kind, verb) = kind_of(name);
    let title = one_line(&format!("{verb} {}", subject.unwrap_or_default()), TITLE_CHARS);
    let names_a_file = matches!(kind, ToolKind::Read | ToolKind::Edit | ToolKind::Search);
    let path = argument("path").and_then(Value::as_str).filter(|_| names_a_file);
    let line = argument("startLine").and_then(|line| u32::try_from(line.as_u64()?).ok());
    let locations = path.map(|path| vec![ToolCallLocation::new(cwd.join(path)).line(line)]);
    ToolCallUpdateFields::new()
        .name(name)
        .kind(kind)
        .title(if title.is_empty() { name } else { title.as_str() })
        .locations(locations)
        .raw_input(input)
}

/// With the word that its title starts with.
fn kind_of(name: &str) -> (ToolKind, &str) {
    match name {
        "read_file" => (ToolKind::Read, "Read"),
        "git_diff" | "git_status" | "bg_output" => (ToolKind::Read, name),
        "write_file" => (ToolKind::Edit, "Write"),
        "edit_file" => (ToolKind::Edit, "Edit"),
        "list_files" => (ToolKind::Search, "List"),
        "search_text" => (ToolKind::Search, "Search"),
        "shell" | "run_process" | "bg_run" => (ToolKind::Execute, ""),
        "webfetch" => (ToolKind::Fetch, "Fetch"),
        "websearch" => (ToolKind::Fetch, "Search the web for"),
        "todo_write" => (ToolKind::Think, "Tasks:"),
        "task" => (ToolKind::Think, "Subagent:"),
        "exit_plan" => (ToolKind::SwitchMode, "Plan:"),
        "ask_user_question" => (ToolKind::Other, ""),
        _ => (ToolKind::Other, name),
    }
}

fn with_diff(fields: ToolCallUpdateFields, path: &Path, patch: &str) -> ToolCallUpdateFields {
    let hunks = hunks(patch);
    let location = ToolCallLocation::new(path).line(hunks.first().and_then(|hunk| hunk.line));
    let diffs = hunks.into_iter().map(|hunk| Diff::new(path, hunk.new).old_text(hunk.old));
    fields.content(diffs.map(ToolCallContent::from).collect::<Vec<_>>()).locations(vec![location])
}
