//! One file for each tool. The registry lists them.

pub mod ask_user_question;
pub mod background;
pub mod edit_file;
pub mod exit_plan;
pub mod git_diff;
pub mod git_status;
pub mod goal;
pub mod hosted;
pub mod list_files;
pub mod memory;
pub mod read_file;
pub mod run_process;
pub mod search_text;
pub mod shell;
pub mod subagents;
pub mod todo_write;
pub mod web;
pub mod write_file;
