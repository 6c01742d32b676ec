//! Names and figures as people read them.

use ratatui::text::Span;

use crate::text::clean;
use crate::theme::Theme;

const ACRONYMS: &[&str] =
    &["api", "cli", "csv", "html", "http", "id", "json", "lsp", "mcp", "pdf", "sql", "url"];

/// A tool's plain name: `Read` for `read_file`, `Fetch URL` for `fetch_url`.
pub fn tool_title(name: &str) -> String {
    let known = match name {
        "read_file" => "Read",
        "list_files" => "List",
        "search_text" => "Search",
        "write_file" => "Write",
        "edit_file" => "Edit",
        "shell" | "run_process" => "Run",
        "bg_run" => "Start",
        "bg_list" => "List tasks",
        "bg_output" => "Output of",
        "bg_stop" => "Stop",
        "ask_user_question" => "Ask",
        "task" => "Delegate",
        "task_status" => "Check",
        "task_wait" => "Wait for",
        "task_stop" => "Stop",
        "task_merge" => "Worktree:",
        "send_message" => "Tell",
        "todo_write" => "Tasks",
        "python_run" => "Python",
        "js_run" => "Script",
        "data_inspect" => "Inspect",
        "data_query" => "Query",
        "dashboard_generate" => "Dashboard",
        "browser_check" => "Check page",
        "artifact_create" => "Publish",
        "artifact_export" => "Copy",
        "webfetch" => "Fetch",
        "websearch" => "Search the web",
        "skill_load" => "Skill",
        "skill_search" => "Find skills",
        "skill_resource" => "Read skill",
        "tool_search" => "Find tools",
        "memory_save" => "Remember",
        "memory_search" | "memory_get" | "memory_context" | "memory_timeline" => "Recall",
        "memory_pin" => "Pin memory",
        "memory_forget" => "Forget",
        "list_mcp_resources" => "List resources",
        "read_mcp_resource" => "Read resource",
        _ if name.starts_with("mcp_") => return format!("MCP {}", clean(&name["mcp_".len()..])),
        _ => return sentence_case(&clean(name)),
    };
    known.to_owned()
}

/// `40ms`, `2.9s`, `42s`, `3m 05s` or `1h 20m`.
pub fn duration(ms: u64) -> String {
    let seconds = ms / 1000;
    match seconds {
        0 => format!("{ms}ms"),
        1..10 => format!("{seconds}.{}s", ms % 1000 / 100),
        10..60 => format!("{seconds}s"),
        60..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

/// `950`, `9.9k`, `128k` or `1.2M`.
pub fn count(tokens: u64) -> String {
    let (unit, suffix) = match tokens {
        0..1000 => return tokens.to_string(),
        1000..999_500 => (1e3, "k"),
        _ => (1e6, "M"),
    };
    let value = tokens as f64 / unit;
    let figure = if value < 100.0 { format!("{value:.1}") } else { format!("{value:.0}") };
    format!("{}{suffix}", figure.trim_end_matches(".0"))
}

/// `+3 -1`.
pub fn line_counts(added: u32, removed: u32, theme: &Theme) -> Vec<Span<'static>> {
    vec![
        Span::styled(format!("+{added}"), theme.success),
        Span::styled(format!(" -{removed}"), theme.error),
    ]
}

pub(crate) fn counted(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

fn sentence_case(name: &str) -> String {
    let words = name.split(['_', '-', '\n']).filter(|word| !word.is_empty());
    let words = words
        .map(|word| if ACRONYMS.contains(&word) { word.to_uppercase() } else { word.to_owned() });
    let sentence = words.collect::<Vec<_>>().join(" ");
    let mut characters = sentence.chars();
    match characters.next() {
        Some(first) => first.to_uppercase().chain(characters).collect(),
        None => "Tool".to_owned(),
    }
}
