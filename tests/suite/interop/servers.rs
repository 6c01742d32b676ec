//! The MCP project's own reference servers.

use std::net::{TcpListener, TcpStream};

use rutter_core::protocol::LaunchFlags;
use rutter_scripted::Reply;
use serde_json::{Value, json};

use super::installed;
use crate::support::*;

async fn try_everything(machine: &Machine, definition: Value) {
    let call = |tool: &str, arguments| Reply::call(format!("mcp_all_{tool}"), arguments);
    machine.configure(json!({"mcpServers": {"all": definition}, "mcp": {"startupWaitMs": 30_000}}));
    machine.model.push([
        call("get-sum", json!({"a": 2, "b": 40})),
        call("get-tiny-image", json!({})),
        call("get-structured-content", json!({"location": "Chicago"})),
        call("trigger-long-running-operation", json!({"duration": 0.3, "steps": 3})),
        Reply::call("tool_search", json!({"query": "list_mcp_resources read_mcp_resource"})),
        Reply::call("list_mcp_resources", json!({})),
        Reply::call(
            "read_mcp_resource",
            json!({"server": "all", "uri": "demo://resource/dynamic/text/7"}),
        ),
        Reply::say("Done."),
    ]);
    let lines = machine.run("/mcp:all:args-prompt Cádiz", &["--allow-mcp"]).expect(0).lines();
    assert_has(
        machine.last_turn().user_texts().iter().find(|text| text.contains("weather")).unwrap(),
        "Cádiz",
    );
    let results = machine.last_results();
    for (index, wanted) in [
        (0, "42"),
        (2, "temperature"),
        (3, "completed"),
        (5, "demo://resource/static"),
        (6, "Resource 7"),
    ] {
        assert_has(&results[index], wanted);
    }
    assert_eq!(machine.last_turn().image_count(), 1);
    assert_has(&lines.all("tool_completed")[2].to_string(), r#""kind":"key-value""#);
    assert!(!lines.all("tool_progress").is_empty());
    machine.verify_replay();

    machine.model.push([call("trigger-elicitation-request", json!({})), Reply::say("Done.")]);
    let mut client =
        machine.client_with(LaunchFlags { allow_mcp: true, ..LaunchFlags::default() }).await;
    client.say("Ask me").await;
    let mut answers = vec![vec![]; 13];
    answers[0].push("Marta");
    assert_eq!(client.reply(json!(answers)).await["questions"][0]["header"], "String");
    client.wait_for("run_completed").await;
    assert_has(&machine.last_results()[0], "Marta");
}

#[tokio::test]
#[ignore = "needs tests/interop/check"]
async fn server_everything_over_stdio() {
    try_everything(
        &Machine::new([]),
        json!({"command": installed("mcp-server-everything"), "args": ["stdio"]}),
    )
    .await;
}

#[tokio::test]
#[ignore = "needs tests/interop/check"]
async fn server_everything_over_streamable_http() {
    let machine = Machine::new([]);
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let _server = Running::start(
        machine
            .program(installed("mcp-server-everything"), &["streamableHttp"])
            .env("PORT", address.port().to_string()),
    );
    wait_until("the server listens", || TcpStream::connect(address).is_ok());
    try_everything(&machine, json!({"type": "http", "url": format!("http://{address}/mcp")})).await;
}

#[test]
#[ignore = "needs tests/interop/check"]
fn server_filesystem_reads_writes_and_refuses() {
    let machine = Machine::new([]);
    let (inside, outside) =
        (machine.project.join("note.txt"), machine.home.join(".config/rutter/config.json"));
    machine.model.push([
        Reply::call("mcp_files_write_file", json!({"path": inside, "content": "high tide"})),
        Reply::call("mcp_files_read_text_file", json!({"path": inside})),
        Reply::call("mcp_files_read_text_file", json!({"path": outside})),
        Reply::say("Done."),
    ]);
    machine
        .rutter_bare(&[
            "mcp",
            "add",
            "files",
            "--",
            &installed("mcp-server-filesystem"),
            "${workspaceFolder}",
        ])
        .expect(0);
    let lines =
        machine.run("Go", &["--allow-mcp", "-c", "mcp.startupWaitMs=30000"]).expect(0).lines();
    assert_eq!(machine.read("note.txt"), "high tide");
    assert_has(&machine.last_results()[1], "high tide");
    assert_eq!(lines.field("tool_completed", "outcome"), ["succeeded", "succeeded", "failed"]);
}
