//! MCP servers that are slow, dead, awkward or unwelcome. `interop` has real ones.

use rutter_core::event::Decision;
use rutter_core::protocol::LaunchFlags;
use rutter_scripted::{Api, Options, Reply};
use serde_json::{Value, json};

use crate::support::*;

const ALLOW: &[&str] = &["--allow-mcp"];

fn with_server(manner: &str, replies: impl IntoIterator<Item = Reply>) -> Machine {
    let machine = Machine::new(replies.into_iter().chain([Reply::say("Done.")]));
    machine.configure(json!({"mcpServers": {"s": mcp_server(manner)}}));
    machine
}

fn call(tool: &str) -> Reply {
    Reply::call(format!("mcp_s_{tool}"), json!({"text": "hi"}))
}

fn servers_tools(machine: &Machine) -> Vec<String> {
    machine.last_turn().tool_names().into_iter().filter(|name| name.starts_with("mcp_")).collect()
}

fn allowed() -> LaunchFlags {
    LaunchFlags { allow_mcp: true, ..LaunchFlags::default() }
}

#[test]
fn p4_a_projects_server_needs_trust_and_consent_and_trust_ends_with_a_change() {
    let machine = Machine::new(std::iter::repeat_n(Reply::say("Done."), 4));
    let is_started = |args| {
        _ = std::fs::remove_file(machine.project.join("plain.pid"));
        let warnings = machine.run("Go", args).expect(0).lines().field("notice", "code").join(" ");
        (!machine.read("plain.pid").is_empty(), warnings)
    };
    machine.write(
        ".mcp.json",
        format!("\u{feff}{{\r\n// ours\r\n\"mcpServers\": {{\"s\": {}}}}}", mcp_server("plain")),
    );
    assert_eq!(is_started(ALLOW), (false, "project_untrusted".to_owned()));
    assert_has(&machine.rutter_bare(&["trust"]).expect(0).stdout, "trust");
    assert_eq!(is_started(&[]), (false, "mcp_not_allowed".to_owned()));
    assert_eq!(is_started(ALLOW), (true, String::new()));
    machine.write(".mcp.json", json!({"mcpServers": {"other": mcp_server("plain")}}).to_string());
    assert_eq!(is_started(ALLOW), (false, "project_untrusted".to_owned()));
}

#[test]
fn e1_e2_awkward_names_and_schemas_work_on_every_api_and_a_hopeless_tool_is_named() {
    for api in Api::ALL {
        let machine = Machine::with(api, Options::default(), [Reply::say("Seen.")]);
        machine.configure(json!({"mcpServers": {"s": mcp_server("awkward")}}));
        let lines = machine.run("Look", ALLOW).expect(0).lines();
        assert_has(lines.only("notice")["message"].as_str().unwrap(), "hopeless");
        let names = servers_tools(&machine);
        assert_eq!(names.len(), 6, "{names:?}");

        machine.model.push([
            names.iter().fold(Reply::empty(), |reply, name| reply.and_call(name, json!({}))),
            Reply::say("Done."),
        ]);
        machine.resume(&["Call them", "--allow-mcp"]).expect(0);
        let mut called: Vec<_> = machine
            .last_results()
            .iter()
            .map(|result| result.split(' ').next().unwrap().to_owned())
            .collect();
        called.sort();
        assert_eq!(
            called,
            ["bare", "calendar.list", "calendar_list", "either", "linked", &"n".repeat(90)]
        );
        assert_eq!((servers_tools(&machine), machine.model.refusals()), (names, vec![]));
        machine.verify_replay();
    }
}

#[test]
fn each_bad_server_costs_one_named_warning_and_the_good_one_works() {
    let machine = Machine::new([call("echo"), Reply::say("Done.")]);
    let mut good = mcp_server("plain");
    good["env"] = json!({"API_TOKEN": "${UNSET:-tok-4f9a8b7c6d5e}"});
    machine.configure(json!({"mcpServers": {
        "s": good,
        "absent": {"command": "no-such-program"},
        "dying": {"command": "sh", "args": ["-c", "echo no licence >&2; exit 1"]},
        "gone": {"url": Site::start().url("/mcp")},
        "vague": {"args": []},
    }}));
    let lines = machine.run("Go", ALLOW).expect(0).lines();
    let warnings = lines.field("notice", "message");
    assert_eq!(warnings.len(), 4, "{warnings:?}");
    for part in ["absent", "dying is down", "no licence", "gone is down", "vague is left out"] {
        assert_has(&warnings.join("\n"), part);
    }
    assert_has(&machine.last_results()[0], r#"echo got {"text": "hi"}"#);
    assert!(!machine.last_turn().contains("4f9a8b7c6d5e"));
    assert_has(&machine.rutter_bare(&["mcp", "doctor"]).expect(1).stdout, "connected: 5 tools");
}

#[test]
fn a_server_that_never_answers_holds_up_neither_the_run_nor_the_exit() {
    let machine = with_server("mute", []);
    let lines =
        machine.run("Go", &["--allow-mcp", "-c", "mcp.startupWaitMs=300"]).expect(0).lines();
    assert_has(lines.only("notice")["message"].as_str().unwrap(), "still starting");
    assert_eq!(servers_tools(&machine), [""; 0]);
}

#[test]
fn a_server_that_dies_in_a_call_is_reconnected_and_the_call_is_not_repeated() {
    let machine = with_server("plain", [call("crash"), call("echo"), call("flood")]);
    machine.run("Go", ALLOW).expect(0);
    let results = machine.last_results();
    assert_has(&results[0], "outcome is unknown");
    assert_has(&results[1], "echo got");
    assert_has(&results[2], "left out");
    assert!(results[2].len() < 100_000);
}

#[tokio::test]
async fn x3_a_cancelled_call_is_cancelled_there_and_no_grandchild_outlives_its_client_or_host() {
    for kills_host in [false, true] {
        let machine = with_server("plain", [call("hang")]);
        let mut client = machine.client_with(allowed()).await;
        client.say("Go").await;
        let grandchild = machine.pid_in("pid");
        client.cancel(&client.session, &Default::default()).await.unwrap();
        client.wait_for("run_cancelled").await;
        wait_until("the server has heard", || machine.project.join("cancelled").exists());
        if kills_host {
            machine.kill_host();
        }
        drop(client);
        tokio::task::spawn_blocking(move || {
            wait_until("the grandchild is dead", || !is_alive(grandchild))
        })
        .await
        .unwrap();
    }
}

#[tokio::test]
async fn a_check_asks_a_server_that_is_connected_already_and_leaves_a_sound_one_running() {
    let machine = with_server("plain", []);
    let client = machine.client_with(allowed()).await;
    let check = async || client.check_mcp_servers(None).await.unwrap().items.remove(0).standing();
    assert_has(&check().await, "connected");
    let pid = machine.pid_in("plain.pid");
    assert_has(&check().await, "connected");
    assert_eq!(machine.pid_in("plain.pid"), pid);
    machine.write("ailing", "");
    assert_has(&check().await, "aground");
}

#[tokio::test]
async fn a_call_asks_first_and_a_servers_form_is_put_to_the_user_until_it_fits() {
    let machine = with_server("plain", [call("ask")]);
    let mut client = machine.client().await;
    assert_has(&client.slash("mcps", "").await, "not allowed");
    assert_has(&client.slash("mcps", "allow").await, "connected");
    client.say("Go").await;
    assert_eq!(client.decide(Decision::Once).await["name"], "mcp_s_ask");
    assert_eq!(client.reply(json!([["many"], []])).await["server"], "s");
    assert_has(&client.reply(json!([["41"], []])).await.to_string(), "age needs a whole number");
    client.wait_for("run_completed").await;
    let result: Value = serde_json::from_str(&machine.last_results()[0]).unwrap();
    assert_eq!(result, json!({"action": "accept", "content": {"age": 41, "city": "Cádiz"}}));

    machine.model.push([call("ask"), Reply::say("Done.")]);
    machine.run("Headless", ALLOW).expect(0);
    assert_has(&machine.last_results()[0], "decline");
}

#[test]
fn tools_past_the_budget_are_found_by_search_and_then_called() {
    let machine = with_server(
        "large",
        [Reply::call("tool_search", json!({"query": "mcp_s_weather_77"})), call("weather_77")],
    );
    machine.run("Go", ALLOW).expect(0);
    assert!(!machine.model.turns()[0].tool_names().iter().any(|name| name.starts_with("mcp_")));
    assert_eq!(servers_tools(&machine), ["mcp_s_weather_77"]);
    assert_has(&machine.last_results()[1], "weather_77 got");
    machine.verify_replay();
}

#[test]
fn claude_codes_spelling_finds_and_calls_a_tool_under_the_same_rules() {
    let search = |query: &str| Reply::call("tool_search", json!({"query": query}));
    let weather = || Reply::call("mcp__s__weather_77", json!({"text": "hi"}));
    let machine = with_server("large", [search("select:mcp__s__weather_77"), weather()]);
    machine.run("Go", ALLOW).expect(0);
    assert_eq!(servers_tools(&machine), ["mcp_s_weather_77"]);
    assert_has(&machine.last_results()[1], "weather_77 got");
    machine.verify_replay();

    let agent = json!({"dry": {"prompt": "Work.", "disallowedTools": "mcp_s_weather_77"}});
    machine.model.push([weather(), Reply::say("Done.")]);
    machine.run("Go", &["--allow-mcp", "--agents", &agent.to_string(), "--agent", "dry"]).expect(0);
    assert_has(&machine.last_results()[0], "does not have this tool");

    let hook = json!({"matcher": "mcp_s_weather_77", "hooks": [{"command": "exit 2"}]});
    machine.configure(
        json!({"mcpServers": {"s": mcp_server("large")}, "hooks": {"PreToolUse": [hook]}}),
    );
    machine.model.push([weather(), Reply::say("Done.")]);
    assert_eq!(
        machine.run("Go", ALLOW).expect(0).lines().field("tool_completed", "outcome"),
        ["denied"]
    );
}

#[test]
fn a_search_for_a_tool_that_is_offered_says_to_call_it() {
    let machine =
        with_server("plain", [Reply::call("tool_search", json!({"query": "mcp__s__echo"}))]);
    let lines = machine.run("Go", ALLOW).expect(0).lines();
    assert_has(&machine.last_results()[0], "call these now:\n- mcp_s_echo(");
    assert!(lines.all("tools_loaded").is_empty());
}

#[test]
fn add_list_and_remove_keep_the_rest_of_the_file() {
    let machine = Machine::new([]);
    let site = Site::start();
    machine
        .rutter_bare(&["mcp", "add", "docs", &site.url("/mcp?key=k"), "-H", "X-Team: blue"])
        .expect(0);
    machine
        .rutter_bare(&["mcp", "add", "files", "--scope", "project", "--", "cat", "-u"])
        .expect(0);
    assert_has(
        machine.rutter_bare(&["mcp", "add", "docs", "cat"]).expect(1).only_error(),
        "already",
    );
    machine.rutter_bare(&["mcp", "add", "docs", "--scope", "project", "cat"]).expect(0);
    machine.rutter_bare(&["trust", "--yes"]).expect(0);
    assert_has(
        machine.rutter_bare(&["mcp", "add", "docs", "cat"]).expect(1).only_error(),
        "already",
    );
    machine.rutter_bare(&["mcp", "remove", "docs"]).expect(0);
    let listed = machine.report(&["mcp", "list"]);
    assert_eq!(
        [&listed[0]["target"], &listed[1]["target"]],
        [&json!(site.url("/mcp")), &json!("cat -u")]
    );
    assert_eq!(site.visits(), [""; 0]);
    machine.rutter_bare(&["mcp", "remove", "files"]).expect(0);
    machine.rutter_bare(&["mcp", "doctor"]).expect(1);
    assert_has(&site.visits()[0], "x-team: blue");
    assert_has(
        &std::fs::read_to_string(machine.home.join(".config/rutter/config.json")).unwrap(),
        "titles",
    );
}

#[tokio::test]
async fn reload_reports_what_changed_and_a_broken_file_stops_no_server() {
    let machine = with_server("plain", []);
    let client = machine.client_with(allowed()).await;
    client.commands(Some(&client.session)).await.unwrap();
    let first = machine.pid_in("plain.pid");

    machine.write_at_home(".config/rutter/config.json", "{ not json");
    let reload =
        serde_json::from_value(json!({"requestId": "r", "name": "reload", "args": ""})).unwrap();
    assert_has(
        &client.run_command(Some(&client.session), &reload).await.unwrap_err().to_string(),
        "config.json",
    );
    assert!(is_alive(first));

    machine.configure(json!({"mcpServers": {"big": mcp_server("large")}}));
    machine.write_at_home(".agents/skills/pdf/SKILL.md", "---\ndescription: PDFs\n---\nFill them.");
    let report = client.slash("reload", "").await;
    for change in ["Skills added: pdf", "MCP servers added: big", "MCP servers removed: s"] {
        assert_has(&report, change);
    }
    wait_until("the old server is gone", || !is_alive(first));
}
