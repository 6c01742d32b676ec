//! Goals: their turns, limits, breakers and waits, and who may change them.

mod interference;

use rutter_core::event::{Decision, GoalReason, GoalStatus};
use rutter_core::protocol::{Cancel, GoalPatch, LaunchFlags, SessionPatch, SetGoal, TokenBudget};
use rutter_core::refusal::ErrorCode;
use rutter_core::view::{Goal, GoalWait};
use rutter_scripted::{Gate, Reply};
use serde_json::json;

use crate::support::*;

pub fn report(status: &str, kind: &str) -> Reply {
    let evidence = json!([{"kind": kind, "detail": "what was seen"}]);
    Reply::call(
        "update_goal",
        json!({"status": status, "summary": "As said.", "evidence": evidence}),
    )
}

fn turn(answer: &str) -> [Reply; 2] {
    [Reply::call("list_files", json!({})), Reply::say(answer)]
}

fn pursue(machine: &Machine, args: &[&str], code: i32) -> Lines {
    machine
        .rutter(&[&["run", "--json", "--goal", "Ship \"it\""], args].concat())
        .expect(code)
        .lines()
}

fn last_prompt(machine: &Machine) -> String {
    machine.model.turns().pop().unwrap().user_texts().pop().unwrap()
}

impl Client {
    async fn aim_at(&self, objective: &str, budget: Option<u64>) -> Goal {
        let token_budget = budget.map(TokenBudget::Tokens);
        let set = SetGoal { objective: objective.to_owned(), token_budget, ..SetGoal::default() };
        self.set_goal(&self.session, &set).await.unwrap().goal.unwrap()
    }

    async fn own_goal(&self) -> Goal {
        self.goal(&self.session).await.unwrap().unwrap()
    }

    async fn goal_stops(&mut self) -> Goal {
        while self.wait_for("goal_status_changed").await["status"] == "active" {}
        self.own_goal().await
    }
}

#[test]
fn it_goes_on_until_the_model_reports_it_complete() {
    let machine = Machine::new(turn("Begun."));
    machine.model.push([
        Reply::call("get_goal", json!({})),
        report("complete", "test"),
        Reply::say("Shipped."),
    ]);
    let lines = pursue(&machine, &["--budget", "1.5M", "--request-id", "mine"], 0);
    assert_eq!(lines.field("goal_status_changed", "reason"), ["model_complete"]);
    assert_eq!((lines.all("run_completed").len(), lines.kinds().pop()), (2, Some("run_completed")));

    let turns = machine.model.turns();
    assert_has(&turns[0].user_texts().concat(), r#""Ship \"it\"""#);
    assert!(!last_prompt(&machine).contains("Ship"));
    assert_has(&machine.last_results().concat(), "Turn 2 of 50");
    assert!(turns.windows(2).all(|pair| pair[1].extends(&pair[0])));

    // Repeating the command starts nothing, and the goal's tools leave with it.
    pursue(&machine, &["--budget", "1.5M", "--request-id", "mine"], 0);
    machine.model.push([Reply::say("Welcome.")]);
    machine.resume(&["Thanks"]).expect(0);
    let offered = machine
        .model
        .turns()
        .into_iter()
        .map(|turn| turn.tool_names().contains(&"update_goal".into()));
    assert_eq!(Vec::from_iter(offered), [true, true, true, true, true, false]);
    machine.rutter_bare(&["replay", &machine.last_session(), "--verify"]).expect(0);
}

#[test]
fn each_limit_breaker_and_blocker_stops_it_with_its_reason_and_exit_code() {
    let blocked = |kind| [report("blocked", kind), Reply::say(kind)];
    let cases: [(&[&str], Vec<Reply>, i32, &str); 8] = [
        (&["-c", "goal.maxTurns=2"], [turn("1"), turn("2")].concat(), 3, "max_turns"),
        (&["--max-turns", "1"], turn("1")[..1].to_vec(), 3, "run_limit"),
        (&[], [turn("Same"), turn("Same"), turn("Same")].concat(), 1, "no_progress repeated_reply"),
        (&[], ["1", "2", "3"].map(Reply::say).to_vec(), 1, "no_progress no_tool_turns"),
        (
            &[],
            [blocked("log"), turn("Retry"), blocked("file"), blocked("other")].concat(),
            1,
            "model_blocked As said.",
        ),
        // A denial blocks at once, but only one that happened.
        (&[], [blocked("denied"), blocked("denied")].concat(), 1, "model_blocked As said."),
        (
            &[],
            [&[Reply::shell("true")], &blocked("denied")[..]].concat(),
            1,
            "policy_denied As said.",
        ),
        (&[], vec![Reply::error(401, "wrong key")], 1, "run_error"),
    ];
    let machine = Machine::new([]);
    for (args, replies, code, outcome) in cases {
        let expected = machine.model.turns().len() + replies.len();
        machine.model.push(replies);
        let lines = pursue(&machine, args, code);
        let [reason, detail] = ["reason", "detail"]
            .map(|key| lines.only("goal_status_changed")[key].as_str().unwrap_or_default());
        assert!(format!("{reason} {detail}").starts_with(outcome), "{reason} {detail}");
        assert_eq!(machine.model.turns().len(), expected, "{outcome}");
        assert_eq!(last_prompt(&machine).contains("no visible progress"), reason == "no_progress");
    }
}

#[test]
fn only_fresh_evidence_for_each_required_criterion_completes_it() {
    let (check, done) = (|| Reply::shell("test -f made"), || report("complete", "test"));
    let machine = Machine::new([done(), Reply::shell("touch made"), check()]);
    machine.model.push([Reply::shell("touch other"), done(), check(), done(), Reply::say("Made.")]);
    let args =
        ["--allow-process", "--proof", "--criterion", "It is made", "--verify", "test -f made"];
    let lines = pursue(&machine, &args, 0);
    let reports =
        lines.all("tool_completed").into_iter().filter(|result| result["name"] == "update_goal");
    assert_eq!(
        Vec::from_iter(reports.map(|result| &result["outcome"])),
        ["failed", "failed", "succeeded"]
    );
    assert_has(&machine.last_results()[0], "It is made");

    machine.model.push(["1", "2", "3"].into_iter().flat_map(|answer| [done(), Reply::say(answer)]));
    let args =
        ["run", "--json", "--goal", "Ship", "--proof", "--criterion", "Never", "--verify", "false"];
    let refused = machine.rutter(&args);
    assert_ne!(refused.code, Some(0));
    assert_eq!(refused.lines().field("goal_status_changed", "detail"), ["unmet_criteria"]);
}

#[test]
fn a_bad_goal_is_refused_before_any_session_is_made() {
    let (machine, long) = (Machine::new([]), "x".repeat(4_001));
    let cases: [(&[&str], &str); 5] = [
        (&["--goal", " "], "blank"),
        (&["--goal", &long], "the limit is 4000"),
        (&["--goal", "Ship", "--budget", "lots"], "50k"),
        (&["--goal", "Ship", "Also this"], "not both"),
        (&["Ship", "--budget", "5k"], "--goal"),
    ];
    for (args, cause) in cases {
        assert_has(&machine.rutter(&[&["run"], args].concat()).expect(2).stderr, cause);
    }
    let off = machine.rutter(&["run", "--goal", "Ship", "-c", "goal.enabled=false"]).expect(1);
    assert_has(&off.stderr, "goal.enabled");
    assert_eq!(machine.report(&["sessions", "list"]), json!([]));
}

#[tokio::test]
async fn a_spent_budget_runs_no_more_calls_and_raising_it_goes_on() {
    let machine = Machine::new([Reply::say("First.").usage(500, 100)]);
    machine.model.push([Reply::shell("touch late").usage(500, 100)]);
    let flags = LaunchFlags { allow_process: true, ..LaunchFlags::default() };
    machine.configure(json!({"titles": {"auto": false}}));
    let mut client = machine.client_with(flags).await;
    client.aim_at("Ship", Some(1_000)).await;
    let spent = client.goal_stops().await;
    assert_eq!((spent.state.status, spent.tokens_used), (GoalStatus::BudgetReached, 1_200));
    assert!(!machine.project.join("late").exists());
    let refused = client.resume_goal(&client.session, spent.expectation()).await.unwrap_err();
    assert_eq!(refused.code(), Some(ErrorCode::GoalConflict));

    machine.model.push([report("complete", "test"), Reply::say("Done.")]);
    let (objective, token_budget) = (Some("Ship more".to_owned()), Some(TokenBudget::Tokens(0)));
    client
        .edit_goal(&client.session, &GoalPatch { objective, token_budget, expect: None })
        .await
        .unwrap();
    assert_eq!(client.goal_stops().await.state.status, GoalStatus::Complete);
    assert_has(&last_prompt(&machine), "Ship more");
}

#[test]
fn a_script_takes_up_a_goal_that_has_stopped_with_what_it_has_used() {
    let machine = Machine::new(turn("First.").map(|reply| reply.usage(500, 100)));
    pursue(&machine, &["--budget", "1k"], 3);
    let resume = |args: &[&str]| machine.rutter(&[&["resume", "--last"], args].concat());
    assert_has(&resume(&["/goal resume"]).expect(2).stderr, "--continue-goal");
    assert_has(&resume(&["--continue-goal"]).expect(1).stderr, "budget");
    assert_has(&resume(&["--budget", "1100"]).expect(1).stderr, "budget");

    machine.model.push(turn("Second."));
    machine.model.push([report("complete", "test"), Reply::say("Done.")]);
    let lines = resume(&["--budget", "1M", "--json"]).expect(0).lines();
    assert_eq!(lines.field("goal_status_changed", "status"), ["active", "complete"]);
    assert_eq!(lines.field("run_completed", "text"), ["Second.", "Done."]);
}

#[tokio::test]
async fn a_read_only_client_steers_the_goal_and_the_agent_of_its_own_session_alone() {
    let machine = Machine::new([Reply::say("Looked.").usage(500, 100)]);
    let flags = LaunchFlags { read_only: true, ..LaunchFlags::default() };
    let mut owner = machine.client_with(flags.clone()).await;
    owner.aim_at("Look", Some(100)).await;
    owner.goal_stops().await;
    let other = machine.join_with(&owner.session, flags).await;
    for (name, args) in
        [("goal", "edit Look closer"), ("goal", "clear"), ("agents", "plan"), ("model", "other")]
    {
        assert_eq!(other.command(name, args).await, Err(ErrorCode::CapabilityCeiling), "{args}");
        assert_eq!(owner.command(name, args).await, Ok(()), "{args}");
    }
    assert_eq!(owner.command("permission", "full").await, Err(ErrorCode::CapabilityCeiling));
}

#[tokio::test]
async fn a_pause_lets_the_turn_finish_and_a_stale_action_is_refused() {
    let gate = Gate::new();
    let machine = Machine::new([Reply::say("Finished my turn.").held(&gate)]);
    machine.configure(json!({"goal": {"maxTurns": 1}}));
    let mut client = machine.client().await;
    let (id, seen) = (client.session.clone(), client.aim_at("Ship", None).await.expectation());
    machine.model.wait_for_turns(1);
    let second = SetGoal { objective: "Other".to_owned(), ..SetGoal::default() };
    let paused = client.pause_goal(&id, seen.clone()).await.unwrap().goal.unwrap();
    for stale in [client.clear_goal(&id, seen).await, client.set_goal(&id, &second).await] {
        assert_eq!(stale.unwrap_err().code().map(ErrorCode::status), Some(409));
    }
    let watcher =
        machine.client_with(LaunchFlags { read_only: true, ..LaunchFlags::default() }).await;
    let refused = watcher.resume_goal(&id, paused.expectation()).await.unwrap_err();
    assert_eq!(refused.code(), Some(ErrorCode::CapabilityCeiling));
    gate.open();
    client.wait_for("run_completed").await;

    // Resuming at a limit grants it once more.
    machine.model.push(turn("Again."));
    client.resume_goal(&id, paused.expectation()).await.unwrap();
    let stopped = client.goal_stops().await;
    assert_eq!(
        (stopped.state.reason, stopped.turns, stopped.max_turns),
        (GoalReason::MaxTurns, 2, 2)
    );
    assert_eq!(client.clear_goal(&id, stopped.expectation()).await.unwrap().goal, None);
    let gone = client.edit_goal(&id, &GoalPatch::default()).await.unwrap_err();
    assert_eq!(gone.code(), Some(ErrorCode::GoalNotFound));
}

#[tokio::test]
async fn it_waits_in_plan_mode_and_for_permission_and_stopping_its_turn_pauses_it() {
    let machine =
        Machine::new([Reply::shell("true"), Reply::say("Never sent.").held(&Gate::new())]);
    let mut client = machine.client().await;
    let id = client.session.clone();
    let agent = |id: &str| SessionPatch { agent: Some(id.to_owned()), ..SessionPatch::default() };
    client.update_session(&id, &agent("plan")).await.unwrap();
    assert_eq!(client.aim_at("Ship", None).await.waiting, Some(GoalWait::PlanMode));
    assert!(client.session(&id).await.unwrap().run.is_none());

    let mut approver = machine.join(&id).await;
    client.update_session(&id, &agent("build")).await.unwrap();
    client.wait_for("approval_requested").await;
    assert_eq!(client.own_goal().await.waiting, Some(GoalWait::Permission));
    approver.decide(Decision::Once).await;
    machine.model.wait_for_turns(2);
    client.cancel(&id, &Cancel::default()).await.unwrap();
    assert_eq!(client.goal_stops().await.state.reason, GoalReason::UserInterrupt);
}

#[tokio::test]
async fn it_waits_for_a_background_task_unless_nobody_could_stop_it() {
    let server = || Reply::call("bg_run", json!({"command": "sleep 600"}));
    let script =
        || [server(), Reply::say("Serving."), report("complete", "log"), Reply::say("Done.")];
    let machine = Machine::new(script());
    pursue(&machine, &["--allow-process"], 0);

    machine.model.push(script());
    let flags = LaunchFlags { allow_process: true, ..LaunchFlags::default() };
    let mut client = machine.client_with(flags).await;
    client.aim_at("Ship", None).await;
    let task = client.wait_for("task_queued").await["taskId"].as_str().unwrap().into();
    client.wait_for("run_completed").await;
    assert_eq!(client.own_goal().await.waiting, Some(GoalWait::Tasks));
    client.stop_task(&client.session, &task).await.unwrap();
    assert_eq!(client.goal_stops().await.state.status, GoalStatus::Complete);
}

#[tokio::test]
async fn after_a_crash_it_is_paused_whether_it_worked_or_waited() {
    let machine = Machine::new([Reply::say("Never sent.").held(&Gate::new())]);
    let (working, waiting) = (machine.client().await, machine.client().await);
    working.aim_at("Ship", None).await;
    let plan = SessionPatch { agent: Some("plan".to_owned()), ..SessionPatch::default() };
    waiting.update_session(&waiting.session, &plan).await.unwrap();
    waiting.aim_at("Ship", None).await;
    machine.model.wait_for_turns(1);
    machine.kill_host();

    let listed = machine.report(&["sessions", "list"]);
    assert_eq!([&listed[0]["goal"], &listed[1]["goal"]], ["paused", "paused"]);
    let mut client = machine.join(&working.session).await;
    let paused = client.own_goal().await;
    assert_eq!((paused.state.reason, machine.model.turns().len()), (GoalReason::Restart, 1));
    machine.model.push([report("complete", "test"), Reply::say("Done.")]);
    client.resume_goal(&client.session, paused.expectation()).await.unwrap();
    assert_eq!(client.goal_stops().await.state.status, GoalStatus::Complete);
}
