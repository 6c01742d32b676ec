//! What comes between a goal and its next turn: the user, and work in the background.

use rutter_core::event::SubagentStatus;
use rutter_core::protocol::RunCommand;

use super::*;
use crate::subagents::{job_with, tasks};

fn in_background() -> Reply {
    tasks([job_with("JOB-A", json!({"subagent_type": "explore", "background": true}))])
}

impl Client {
    pub(super) async fn command(&self, name: &str, args: &str) -> Result<(), ErrorCode> {
        let command = RunCommand { request_id: "r".into(), name: name.into(), args: args.into() };
        let result = self.run_command(Some(&self.session), &command).await;
        result.map(drop).map_err(|error| error.code().unwrap())
    }
}

#[tokio::test]
async fn a_run_cannot_complete_an_objective_that_its_model_was_never_given() {
    for change in ["--replace Ship the lexer", "edit Ship the lexer"] {
        let gate = Gate::new();
        let machine = Machine::new([report("complete", "test").held(&gate)]);
        machine.model.push([report("complete", "test"), Reply::say("Done.")]);
        let mut client = machine.client().await;
        client.aim_at("Ship the parser", None).await;
        machine.model.wait_for_turns(1);
        client.command("goal", change).await.unwrap();
        gate.open();
        assert_eq!(client.wait_for("tool_completed").await["outcome"], "failed");
        assert_eq!(client.goal_stops().await.state.status, GoalStatus::Complete);
        assert_has(&machine.last_results()[0], "\"Ship the lexer\"");
    }
}

#[test]
fn the_budget_still_bounds_a_model_that_works_on_after_completing() {
    let machine = Machine::new([report("complete", "test")]);
    machine.model.push([Reply::shell("touch late").usage(50_000, 100)]);
    let lines = pursue(&machine, &["--budget", "40k", "--allow-process"], 0);
    assert_eq!(lines.field("run_limit_reached", "limit"), ["goal_tokens"]);
    assert!(!machine.project.join("late").exists());
}

#[tokio::test]
async fn only_the_user_completes_it_over_unmet_criteria_and_must_say_why() {
    let machine = Machine::new([report("complete", "test"), Reply::say("Stuck.")]);
    machine.configure(json!({"goal": {"maxTurns": 1}}));
    let mut client = machine.client().await;
    client.command("proof", "add It works -- false").await.unwrap();
    client.aim_at("Ship", None).await;
    assert_eq!(client.goal_stops().await.state.reason, GoalReason::MaxTurns);
    let flags = LaunchFlags { read_only: true, ..LaunchFlags::default() };
    let watcher = machine.join_with(&client.session, flags).await;
    assert_eq!(watcher.command("goal", "override Mine").await, Err(ErrorCode::CapabilityCeiling));
    assert_eq!(client.command("goal", "override ").await, Err(ErrorCode::ValidationFailed));
    client.command("proof", "optional c1").await.unwrap();
    assert_eq!(client.command("goal", "override the port").await, Err(ErrorCode::GoalConflict));
    client.command("proof", "require c1").await.unwrap();
    client.command("goal", "override The check is broken").await.unwrap();
    assert_eq!(client.own_goal().await.describe(), "completed by the user: The check is broken");
    assert_eq!(client.proof(&client.session).await.unwrap().proof.summary.unmet, 1);
    assert_eq!(client.command("goal", "override Again").await, Err(ErrorCode::GoalConflict));
}

#[tokio::test]
async fn a_draft_holds_it_until_its_client_lets_go_falls_silent_or_leaves() {
    for ending in [Some(0), Some(50), None] {
        let gate = Gate::new();
        let machine = Machine::new([Reply::say("Begun.").held(&gate)]);
        machine.model.push([report("complete", "test"), Reply::say("Done.")]);
        let mut client = machine.client().await;
        let (id, writer) = (client.session.clone(), machine.join(&client.session).await);
        client.aim_at("Ship", None).await;
        let too_long = writer.hold_goal(&id, Some(u64::MAX)).await.unwrap_err();
        assert_eq!(too_long.code(), Some(ErrorCode::ValidationFailed));
        writer.hold_goal(&id, None).await.unwrap();
        gate.open();
        client.wait_for("goal_held").await;
        let held = client.own_goal().await;
        assert_eq!((held.waiting, held.turns), (Some(GoalWait::Draft), 1));
        match ending {
            Some(_) => drop(writer.hold_goal(&id, ending).await.unwrap()),
            None => drop(writer),
        }
        assert_eq!(client.goal_stops().await.state.status, GoalStatus::Complete);
    }
}

#[tokio::test]
async fn it_waits_for_a_background_subagent_whose_wake_up_is_its_next_turn() {
    let gate = Gate::new();
    let machine = Machine::new([in_background(), Reply::say("Started.")]);
    machine.model.push([report("complete", "log"), Reply::say("Done.")]);
    machine.model.push_for("JOB-A", [Reply::say("Found it.").usage(70_000, 0).held(&gate)]);
    let mut client = machine.client().await;
    client.aim_at("Ship", None).await;
    client.wait_for("run_completed").await;
    assert_eq!(client.own_goal().await.waiting, Some(GoalWait::Tasks));
    gate.open();
    let goal = client.goal_stops().await;
    assert_eq!((goal.state.status, goal.turns), (GoalStatus::Complete, 2));
    assert!(goal.tokens_used > 70_000);
    assert_has(&last_prompt(&machine), "Found it.");
}

#[tokio::test]
async fn once_it_is_out_of_budget_its_subagent_stops_and_wakes_nobody() {
    let gate = Gate::new();
    let started = Gate::new();
    let machine =
        Machine::new([in_background(), Reply::say("Started.").usage(50_000, 0).held(&started)]);
    machine.model.push_for("JOB-A", [Reply::call("list_files", json!({})).held(&gate)]);
    let mut client = machine.client().await;
    client.aim_at("Ship", Some(40_000)).await;
    machine.model.wait_for_turns(3);
    started.open();
    assert_eq!(client.goal_stops().await.state.status, GoalStatus::BudgetReached);
    let subagent = client.subagents(&client.session).await.unwrap().items.remove(0);
    let run = client.session(&client.session).await.unwrap().run;
    assert_eq!((subagent.status, run), (SubagentStatus::Cancelled, None));

    machine.model.push([report("complete", "log"), Reply::say("Done.")]);
    client.command("goal", "budget 1M").await.unwrap();
    let goal = client.goal_stops().await;
    assert_eq!((goal.state.status, goal.turns), (GoalStatus::Complete, 2));
    client.wait_for("run_completed").await;
    assert_eq!(machine.model.turns().len(), 5);
}

#[tokio::test]
async fn a_task_that_ends_after_it_has_stopped_starts_no_run_until_it_is_resumed() {
    let task = Reply::call("bg_run", json!({"command": "until test -f go; do sleep 0.05; done"}));
    let machine = Machine::new([task, Reply::say("Started.")]);
    machine.configure(json!({"goal": {"maxTurns": 1}}));
    let flags = LaunchFlags { allow_process: true, ..LaunchFlags::default() };
    let mut client = machine.client_with(flags).await;
    client.aim_at("Ship", None).await;
    assert_eq!(client.goal_stops().await.state.reason, GoalReason::MaxTurns);
    machine.write("go", "");
    client.wait_for("task_ended").await;
    // This waits its turn behind the task's ending, and so behind any run that it starts.
    client.own_goal().await;
    let waiting = client.session(&client.session).await.unwrap();
    assert_eq!((waiting.run, waiting.pending.inputs.len()), (None, 1));

    machine.model.push(turn("Seen."));
    client.command("goal", "resume").await.unwrap();
    let goal = client.goal_stops().await;
    assert_eq!((goal.state.reason, goal.turns), (GoalReason::MaxTurns, 2));
}
