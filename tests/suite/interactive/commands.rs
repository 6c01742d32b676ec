//! Slash commands, and the grants that `/permission` shows.

use rutter_core::event::Decision;
use rutter_core::protocol::RunsIn;
use rutter_scripted::{Reply, ScriptedModel};
use serde_json::json;

use super::*;

#[tokio::test]
async fn some_commands_need_no_session_and_the_rest_say_why_not() {
    let machine = Machine::new([]);
    let host = attach(&machine, read_only()).await;
    for command in host.commands(None).await.unwrap().items {
        let outcome = slash(&host, None, command.aliases.first().unwrap_or(&command.name)).await;
        match (command.runs_in, command.name.as_str()) {
            (RunsIn::Client, _) => {
                assert_refused(outcome, ErrorCode::ValidationFailed, "front-end")
            }
            (_, "tools") => {
                assert_has(&outcome.unwrap().text.unwrap(), "`shell` | runs commands | off")
            }
            (_, "gc") => assert_refused(outcome, ErrorCode::CapabilityCeiling, "--read-only"),
            (_, "sandbox") => assert_has(&outcome.unwrap().text.unwrap(), "**off**"),
            (_, "agents") => assert_has(&outcome.unwrap().text.unwrap(), "| plan |"),
            (_, "goal") => assert_has(&outcome.unwrap().text.unwrap(), "budget=50k"),
            (_, "decisions") => assert_has(&outcome.unwrap().text.unwrap(), "rules"),
            (_, "skills" | "mcps" | "plugins") => {
                assert_has(&outcome.unwrap().text.unwrap(), "There are no")
            }
            (_, "memory") => assert_has(&outcome.unwrap().text.unwrap(), "Nothing is remembered"),
            (_, "init") => assert_refused(outcome, ErrorCode::CapabilityCeiling, "change files"),
            (_, "reload") => assert_has(&outcome.unwrap().text.unwrap(), "valid"),
            (_, "changelog") => {
                assert_has(&outcome.unwrap().text.unwrap(), env!("CARGO_PKG_VERSION"))
            }
            _ => assert_refused(outcome, ErrorCode::ValidationFailed, "needs a session"),
        }
    }
    assert_refused(slash(&host, None, "modle").await, ErrorCode::UnknownCommand, "/model?");
    assert!(
        slash(&host, None, "changelog v0.1.0").await.unwrap().text.unwrap().starts_with("## 0.1.0")
    );
    assert_refused(slash(&host, None, "changelog 9").await, ErrorCode::NotFound, "0.1.0");
}

#[tokio::test]
async fn a_picked_profile_wins_over_the_launch_url_and_a_bare_id_stays_with_it() {
    let machine = Machine::new([]);
    let other = ScriptedModel::start([Reply::say("From the other.")]);
    machine.configure(json!({"providers": {"work": {"baseURL": other.base_url()}, "locked": {"baseURL": other.base_url(), "apiKeyEnv": "UNSET"}}}));
    let mut client = machine.client().await;
    let session = client.session.clone();
    assert_has(&answer(&client, "model").await, "**scripted** at custom");
    assert_has(&client.slash("model", "scriptde").await, "nearest that it lists is **scripted**");
    assert!(!client.slash("model", "scripted").await.contains("does not list"));
    // As a gateway might name them.
    assert_has(&answer(&client, "model openai/*big*").await, r"**openai/\*big\*** at custom");
    assert_has(&answer(&client, "model custom/work/x").await, "**work/x** at custom");
    assert_refused(
        slash(&client, Some(&session), "model locked/x").await,
        ErrorCode::ProviderNotConfigured,
        "UNSET",
    );

    answer(&client, "model work/big").await;
    assert_has(&answer(&client, "model scripted").await, "**scripted** at work");
    assert_eq!(client.session_models(&session).await.unwrap().items[0].provider, "work");
    client.say("go").await;
    assert_eq!(client.wait_for("run_completed").await["text"], "From the other.");
    assert!(machine.model.requests().iter().all(|request| request.path == "/v1/models"));
}

#[tokio::test]
async fn effort_auto_clears_the_flag_and_the_setting() {
    let machine = Machine::new([Reply::say("1"), Reply::say("2")]);
    machine.configure(json!({"agents": {"effort": "medium"}}));
    let mut client = machine
        .client_with(LaunchFlags { effort: Some("low".into()), ..LaunchFlags::default() })
        .await;
    assert_has(&answer(&client, "effort").await, "**low**");
    for level in ["high", "auto"] {
        assert_has(&answer(&client, &format!("effort {level}")).await, level);
        client.say(level).await;
        client.wait_for("run_completed").await;
    }
    let sent: Vec<_> =
        machine.model.turns().iter().map(|turn| turn.body["reasoning_effort"].clone()).collect();
    assert_eq!(sent, [json!("high"), json!(null)]);
}

#[tokio::test]
async fn a_mode_changes_the_tools_and_a_revoked_grant_asks_again() {
    let machine = Machine::new([Reply::shell("touch a"), Reply::say("1"), Reply::shell("touch b")]);
    let mut client = machine.client().await;
    let session = client.session.clone();
    assert_has(&answer(&client, "permissions auto").await, "**auto**");
    let tools = answer(&client, "tools").await;
    assert_has(&tools, "`write_file` | changes files | on");
    assert_has(&tools, "`shell` | runs commands | ask");

    client.say("one").await;
    client.decide(Decision::Prefix).await;
    client.wait_for("run_completed").await;
    assert_has(&answer(&client, "permission status").await, "- Run commands that start with touch");
    let [grant] = client.grants(&session).await.unwrap().items.try_into().unwrap();
    let watcher = attach(&machine, read_only()).await;
    assert_refused(
        watcher.revoke_grant(&session, &grant.id).await,
        ErrorCode::CapabilityCeiling,
        "--read-only",
    );
    assert_refused(
        slash(&watcher, Some(&session), "permission full").await,
        ErrorCode::CapabilityCeiling,
        "--read-only",
    );
    assert_eq!(client.revoke_grant(&session, &grant.id).await.unwrap().items, []);
    assert_refused(client.revoke_grant(&session, &grant.id).await, ErrorCode::NotFound, "grant");
    client.say("two").await;
    assert_eq!(client.wait_for("approval_requested").await["label"], "touch b");
}

#[tokio::test]
async fn ask_and_compact_start_work_and_stats_counts_it() {
    let machine = Machine::new([
        read_file("missing").and_call("a|b", json!({})).usage(4_000, 10),
        Reply::say("Done.").usage(4_200, 5),
    ]);
    let mut client = machine.client().await;
    let session = client.session.clone();
    assert!(slash(&client, Some(&session), "ask Tabs?").await.unwrap().receipt.is_some());
    let delivered = client.wait_for("input_delivered").await;
    assert_eq!(delivered["display"], "/ask Tabs?");
    assert_has(delivered["text"].as_str().unwrap(), "Call ask_user_question now");
    client.wait_for("run_completed").await;

    let stats = answer(&client, "stats").await;
    for wanted in [
        "8,200 in, 15 out",
        "**Turns:** 2",
        "scripted",
        "unknown",
        r"| read\_file | 1 | 1 |",
        r"| a\|b | 1 | 1 |",
        "4,205 ",
    ] {
        assert_has(&stats, wanted);
    }
    assert!(slash(&client, Some(&session), "compact the tabs").await.unwrap().receipt.is_some());
    client.wait_for("compaction_completed").await;
    assert!(machine.model.side_calls()[0].contains("focus on: the tabs"));
}

#[tokio::test]
async fn reload_names_what_changed_and_refuses_what_is_broken() {
    let machine = Machine::new([]);
    let client = machine.client().await;
    client.outlook(None).await.unwrap();
    machine.configure(json!({"limits": {"maxTurns": "many"}}));
    assert_refused(
        slash(&client, None, "reload").await,
        ErrorCode::ConfigInvalid,
        "limits.maxTurns",
    );
    machine.configure(json!({"limits": {"maxTurns": 3}, "tui": {"mouse": false}}));
    client.outlook(None).await.unwrap();
    assert_has(&answer(&client, "reload").await, "Changed: limits, tui.");
    assert_has(&answer(&client, "reload").await, "nothing in it has changed");
}
