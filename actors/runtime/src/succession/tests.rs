//! A panic in each kind of actor or job. The triggers exist only in this crate's own test build.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use actix::{Actor, AsyncContext, Context, Handler, Message, fut};
use rutter_core::event::EventLine;
use rutter_core::permission::ClientKind;
use rutter_core::protocol::{Attach, CreateSession, LaunchFlags, Prompt};
use rutter_core::view::SessionSummary;
use rutter_scripted::{Reply, ScriptedModel};
use serde_json::json;

use crate::children::Unload;
use crate::session::SessionActor;
use crate::workspace::{FindSession, WorkspaceActor};
use crate::{Client, Runtime};

/// In a model's answer it strikes the Run, and in a command's output the tool.
pub const PANICS_WHEN_SHOWN: char = '💣';
/// In a call's arguments it strikes the blocking job that judges them.
pub const PANICS_WHEN_JUDGED: char = '🧨';

#[derive(Clone, Copy)]
enum Panic {
    InHandler,
    WhileMailboxIsHeld,
}

impl Message for Panic {
    type Result = ();
}

impl Panic {
    fn strike<A: Actor<Context = Context<A>>>(self, context: &mut Context<A>) {
        match self {
            Self::InHandler => panic!("as the test asked"),
            Self::WhileMailboxIsHeld => {
                context.wait(fut::wrap_future(async { panic!("as the test asked") }));
            }
        }
    }
}

impl Handler<Panic> for SessionActor {
    type Result = ();

    fn handle(&mut self, panic: Panic, context: &mut Context<Self>) {
        panic.strike(context);
    }
}

impl Handler<Panic> for WorkspaceActor {
    type Result = ();

    fn handle(&mut self, panic: Panic, context: &mut Context<Self>) {
        panic.strike(context);
    }
}

struct Host {
    runtime: Runtime,
    client: Arc<Client>,
    model: ScriptedModel,
    project: PathBuf,
}

/// Runs `test` on a session, while another in its workspace is in the middle of a command.
fn beside_a_bystander(test: impl AsyncFnOnce(&Host, &SessionSummary)) {
    let home = tempfile::tempdir().unwrap();
    actix::System::new().block_on(async {
        let host = Host::start(home.path().canonicalize().unwrap()).await;
        let (bystander, session) = (host.new_session().await, host.new_session().await);
        let waits = "touch waiting; until [ -e go ]; do sleep 0.01; done";
        host.say(&bystander, "wait", [Reply::shell(waits)]).await;
        until("the bystander is at work", async || host.project.join("waiting").exists()).await;

        test(&host, &session).await;

        let ended = host.endings(&session).await.len();
        host.say(&session, "again", [Reply::shell("true"), Reply::say("Carried on.")]).await;
        assert_eq!(host.ending(&session, ended).await.data["text"], "Carried on.");
        host.model.push([Reply::say("Unharmed.")]);
        std::fs::write(host.project.join("go"), "").unwrap();
        assert_eq!(host.ending(&bystander, 0).await.data["text"], "Unharmed.");
        assert_eq!(host.model.refusals(), [""; 0]);
        host.runtime.stop().await;
    });
}

impl Host {
    async fn start(home: PathBuf) -> Self {
        let (model, project) = (ScriptedModel::start([]), home.join("project"));
        std::fs::create_dir_all(project.join(".git")).unwrap();
        std::fs::create_dir(home.join("state")).unwrap();
        std::fs::write(home.join("outside"), "").unwrap();
        let env = [("HOME", home.display().to_string()), ("PATH", std::env::var("PATH").unwrap())];
        let runtime = Runtime::open(&home.join("state"), &Default::default()).await.unwrap();
        let client = Client::new(
            Attach {
                protocol_version: 0,
                kind: ClientKind::Interactive,
                cwd: project.clone(),
                env: env.map(|(name, value)| (name.to_owned(), value)).into(),
                umask: None,
                output_files: Vec::new(),
                flags: LaunchFlags {
                    base_url: Some(model.base_url()),
                    model: Some("scripted".to_owned()),
                    allow_process: true,
                    allow_write: true,
                    ..LaunchFlags::default()
                },
                namespaces: Vec::new(),
            },
            &runtime,
        );
        Self { runtime, client: Arc::new(client), model, project }
    }

    async fn new_session(&self) -> SessionSummary {
        let workspace = self.project.display().to_string();
        let request = CreateSession { workspace, ..CreateSession::default() };
        self.runtime.create_session(&self.client, request).await.unwrap().session
    }

    async fn say(&self, to: &SessionSummary, text: &str, replies: impl IntoIterator<Item = Reply>) {
        self.model.push(replies);
        let prompt = Prompt::new(text.into(), text);
        self.runtime.prompt(&self.client, to.id.as_str(), prompt).await.unwrap();
    }

    /// It only reads the log, as a subscriber does, and so starts no actor.
    async fn events(&self, session: &SessionSummary) -> Vec<EventLine> {
        self.runtime.events(session.id.as_str(), 0, 500).await.unwrap().items
    }

    async fn endings(&self, session: &SessionSummary) -> Vec<EventLine> {
        let ends = |line: &EventLine| {
            line.kind == "run_interrupted" || line.event().is_some_and(|event| event.ends_run())
        };
        self.events(session).await.into_iter().filter(ends).collect()
    }

    async fn ending(&self, session: &SessionSummary, index: usize) -> EventLine {
        until("the run has ended", async || self.endings(session).await.len() > index).await;
        self.endings(session).await.remove(index)
    }

    async fn assert_failed(&self, session: &SessionSummary) {
        let ending = self.ending(session, 0).await;
        assert_eq!(
            (ending.kind.as_str(), &ending.data["code"]),
            ("run_failed", &json!("internal"))
        );
        assert!(ending.data["error"].as_str().unwrap().contains("see the host's log"));
    }

    /// The command of [`endless_command`], once it has started.
    async fn command_pid(&self) -> String {
        let pid = || std::fs::read_to_string(self.project.join("pid")).unwrap_or_default();
        until("the command has started", async || pid().ends_with('\n')).await;
        pid().trim().to_owned()
    }

    async fn assert_command_is_killed(&self) {
        let pid = self.command_pid().await;
        until("the command is dead", async || {
            let ps = std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid]).output();
            ps.unwrap().stdout.trim_ascii().first().is_none_or(|state| *state == b'Z')
        })
        .await;
    }

    async fn strike_session(&self, session: &SessionSummary, panic: Panic) {
        let workspace = self.runtime.workspace_actor(&session.workspace_id).await.unwrap();
        let found = workspace.address.send(FindSession(session.id.clone())).await.unwrap();
        found.unwrap().address.do_send(panic);
    }
}

fn endless_command(output: &str) -> Reply {
    Reply::shell(format!("sleep 600 & echo $! > pid; echo {output}; wait"))
}

async fn until(what: &str, mut is_so: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so().await {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[test]
fn a_panic_in_a_run_fails_it() {
    beside_a_bystander(async |host, session| {
        host.say(session, "go", [Reply::say(PANICS_WHEN_SHOWN)]).await;
        host.assert_failed(session).await;
    });
}

#[test]
fn a_panic_in_a_tool_fails_its_run_and_kills_its_command() {
    beside_a_bystander(async |host, session| {
        host.say(session, "go", [endless_command(&PANICS_WHEN_SHOWN.to_string())]).await;
        host.assert_failed(session).await;
        host.assert_command_is_killed().await;
    });
}

#[test]
fn a_panic_in_a_blocking_job_fails_its_run() {
    beside_a_bystander(async |host, session| {
        host.say(session, "go", [Reply::shell(PANICS_WHEN_JUDGED)]).await;
        host.assert_failed(session).await;
    });
}

#[test]
fn a_panic_in_a_session_fails_its_run_and_kills_its_command() {
    for panic in [Panic::InHandler, Panic::WhileMailboxIsHeld] {
        beside_a_bystander(async |host, session| {
            host.say(session, "go", [endless_command("")]).await;
            host.command_pid().await;
            host.strike_session(session, panic).await;
            host.assert_failed(session).await;
            host.assert_command_is_killed().await;
        });
    }
}

#[test]
fn a_panic_in_a_session_that_waits_for_the_user_fails_its_run() {
    beside_a_bystander(async |host, session| {
        host.say(session, "go", [Reply::call("read_file", json!({"path": "../outside"}))]).await;
        let is_asked = |line: &EventLine| line.kind == "approval_requested";
        until("it asks", async || host.events(session).await.iter().any(is_asked)).await;
        host.strike_session(session, Panic::InHandler).await;
        host.assert_failed(session).await;
    });
}

#[test]
fn a_panic_in_a_workspace_fails_no_run() {
    for panic in [Panic::InHandler, Panic::WhileMailboxIsHeld] {
        beside_a_bystander(async |host, session| {
            let workspace = host.runtime.workspace_actor(&session.workspace_id).await.unwrap();
            let actors = async || {
                let workspace = host.runtime.workspace_actor(&session.workspace_id).await.unwrap();
                workspace
                    .address
                    .send(FindSession(session.id.clone()))
                    .await
                    .unwrap()
                    .unwrap()
                    .address
            };
            let before = actors().await;
            workspace.address.do_send(panic);
            until("it has stopped", async || !workspace.address.connected()).await;
            assert!(actors().await == before, "the session has a second actor");
        });
    }
}

#[test]
fn a_session_that_was_found_stays_loaded_for_its_message() {
    beside_a_bystander(async |host, session| {
        let workspace = host.runtime.workspace_actor(&session.workspace_id).await.unwrap().address;
        let found = workspace.send(FindSession("new".into())).await.unwrap().unwrap();
        let address = found.address.clone();
        assert!(!address.send(Unload).await.unwrap());
        drop(found);
        assert!(address.send(Unload).await.unwrap());
    });
}
