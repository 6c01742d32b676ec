//! What the model is offered, and what it is told about a bad call.

use rutter_core::tool::{Effect, Todo, TodoStatus};
use rutter_tools::{Action, Offer, effect_of, prepare, specs};
use serde_json::{Value, json};

use crate::project::{KEY, Project, assert_has};

#[test]
fn specs_are_small_sorted_and_pinned() {
    let specs = specs(Offer::All);
    assert!(specs.is_sorted_by_key(|spec| &spec.name));
    let size = serde_json::to_string(&specs).unwrap().len();
    assert!(size < 14_000, "{size}");

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/specs.json");
    let current = serde_json::to_string_pretty(&specs).unwrap() + "\n";
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(path, &current).unwrap();
    }
    let pinned = std::fs::read_to_string(path).unwrap();
    assert_eq!(current, pinned, "if the change is meant, run again with UPDATE_EXPECT=1");
}

#[test]
fn schemas_use_only_what_every_provider_accepts() {
    fn check(schema: &Value) {
        for keyword in schema.as_object().unwrap().keys() {
            let known = ["type", "description", "properties", "required", "items", "enum"];
            assert!(known.contains(&keyword.as_str()), "{keyword}");
        }
        match schema["type"].as_str().unwrap() {
            "object" => schema["properties"].as_object().unwrap().values().for_each(check),
            "array" => check(&schema["items"]),
            scalar => assert!(["string", "integer", "boolean"].contains(&scalar)),
        }
    }
    specs(Offer::All)
        .iter()
        .chain(&rutter_tools::deferred_specs())
        .for_each(|spec| check(&spec.parameters));
}

#[test]
fn offers_select_tools() {
    let names =
        |offer| specs(offer).into_iter().map(|spec| spec.name).collect::<Vec<_>>().join(" ");
    assert_eq!(
        names(Offer::Few),
        "edit_file exit_plan get_goal read_file search_text shell skill_load skill_resource skill_search tool_search update_goal write_file"
    );
    assert_eq!(
        names(Offer::ReadOnly),
        "ask_user_question bg_list bg_output bg_stop exit_plan get_goal git_diff git_status list_files memory_save memory_search read_file search_text send_message skill_load skill_resource skill_search task task_status task_stop task_wait todo_write tool_search update_goal"
    );
    assert_eq!(effect_of("todo_write"), Some(Effect::Internal));
    assert_eq!(effect_of("bash"), None);
}

#[test]
fn s5_cut_off_arguments_are_neither_run_nor_guessed() {
    let project = Project::new();
    for arguments in
        [r#"{"path":"#, r#"{"path":"a","content":"half"#, r#"{"path":"a","content":"""#]
    {
        assert_has(&prepare("write_file", arguments, &project.context).err().unwrap(), "cut off");
    }
    assert!(!project.path("a").exists());
}

#[test]
fn a_bad_call_says_how_to_mend_it() {
    let project = Project::new();
    for (tool, arguments, advice) in [
        ("Bash", "{}", "read_file, run_process, search_text"),
        ("read_file", "{path: 1}", "not valid JSON"),
        ("read_file", r#"["a", 1, 2]"#, "one JSON object"),
        ("read_file", "", "missing field `path`"),
        ("read_file", r#"{"file":"a"}"#, "(path: string, startLine?: integer, limit?: integer)"),
        ("read_file", r#"{"path":"a","limit":"9"}"#, "limit: invalid type"),
        ("read_file", r#"{"path":""}"#, "path is empty"),
        ("read_file", r#"{"path":"a\u0000"}"#, "Cannot follow"),
        ("edit_file", r#"{"path":"a","oldText":"x"}"#, "both oldText and newText"),
        ("edit_file", r#"{"path":"a","edits":[{"oldText":"x"}]}"#, "edits[0]: missing field"),
        ("write_file", r#"{"path":"a/","content":""}"#, "names a folder"),
        ("search_text", r#"{"pattern":"f("}"#, "unclosed group"),
        ("list_files", r#"{"glob":"{a"}"#, "Bad glob"),
        ("shell", r#"{"command":" "}"#, "empty"),
        ("shell", r#"{"command":"a\u0000"}"#, "NUL"),
        ("run_process", r#"{"command":"ls -l"}"#, "the rest in args"),
        ("ask_user_question", r#"{"questions":[]}"#, "1 to 4"),
        ("todo_write", r#"{"todos":[{"content":"a","status":"done"}]}"#, "`completed`"),
        ("todo_write", r#"{"todos":[{"content":" ","status":"pending"}]}"#, "Task 1"),
    ] {
        assert_has(&prepare(tool, arguments, &project.context).err().unwrap(), advice);
    }
}

#[test]
fn errors_labels_and_previews_are_masked_and_bounded() {
    let project = Project::new();
    let misplaced = json!({ "path": "a", "limit": KEY.repeat(10_000) }).to_string();
    let error = prepare("read_file", &misplaced, &project.context).err().unwrap();
    assert!(error.len() < 1000 && !error.contains("sk-"), "{error}");

    let prepared = project.prepare("shell", json!({ "command": format!("echo\x1b{KEY}\nls") }));
    assert_eq!(prepared.label, "echo [redacted]…");
    assert!(!format!("{:?}", prepared.preview).contains(KEY));
}

#[tokio::test]
async fn questions_and_tasks_are_validated_for_the_caller() {
    let mut project = Project::new();
    let ask = |second| {
        let options = json!([{ "label": "Yes", "recommended": true }, { "label": second }]);
        json!({ "questions": [{ "header": "API", "question": "Break it?", "options": options }] })
    };
    let Action::Ask(questions) = project.prepare("ask_user_question", ask("No")).action else {
        panic!("not a question")
    };
    let options = questions[0].options.iter().map(|option| (&*option.label, option.recommended));
    assert_eq!(options.collect::<Vec<_>>(), [("Yes", true), ("No", false)]);
    assert_has(&project.error("ask_user_question", ask("Yes")).await, "a different label");

    let todos = json!({ "todos": [{ "content": "Test", "status": "in_progress" }] });
    let Action::SetTodos(todos) = project.prepare("todo_write", todos).action else {
        panic!("not a task list")
    };
    assert_eq!(todos, [Todo { content: "Test".into(), status: TodoStatus::InProgress }]);
}
