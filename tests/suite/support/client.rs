//! An interactive client of the real host, as a terminal UI or a browser would be.

use std::ops::Deref;

use rutter_client::{Connection, Frames, Identity, Start, Target};
use rutter_core::event::Decision;
use rutter_core::permission::ClientKind;
use rutter_core::protocol::{
    ApprovalAnswer, CreateSession, Frame, LaunchFlags, Prompt, Receipt, RunCommand, Sharing,
};
use serde_json::Value;

use super::process::DEADLINE;
use super::{Machine, RUTTER, text};

pub struct Client {
    connection: Connection,
    pub session: String,
    frames: Frames,
}

impl Machine {
    pub async fn connect(&self, kind: ClientKind, flags: LaunchFlags) -> Connection {
        let api_mode = serde_json::from_value(self.api.name().into()).ok();
        let flags = LaunchFlags {
            base_url: Some(self.model.base_url()),
            model: Some("scripted".to_owned()),
            api_mode,
            ..flags
        };
        let target =
            Target { program: RUTTER.into(), db: Some(self.state()), sharing: Sharing::Shared };
        target
            .connect(Identity { kind, cwd: self.project.clone(), env: self.env.clone(), flags })
            .await
            .unwrap()
    }

    /// A client with no permissions given, in a new session.
    pub async fn client(&self) -> Client {
        self.client_with(LaunchFlags::default()).await
    }

    pub async fn client_with(&self, flags: LaunchFlags) -> Client {
        let connection = self.connect(ClientKind::Interactive, flags).await;
        let request = CreateSession { workspace: text(&self.project), ..CreateSession::default() };
        let session = connection.create_session(&request).await.unwrap().session.id.to_string();
        Client::follow(connection, session).await
    }

    /// Another client in an existing session, which it follows from now on.
    pub async fn join(&self, session: &str) -> Client {
        self.join_with(session, LaunchFlags::default()).await
    }

    pub async fn join_with(&self, session: &str, flags: LaunchFlags) -> Client {
        Client::follow(self.connect(ClientKind::Interactive, flags).await, session.to_owned()).await
    }
}

impl Client {
    async fn follow(connection: Connection, session: String) -> Self {
        let frames = connection.follow(&session, Start::Snapshot).await.unwrap();
        Self { connection, session, frames }
    }

    /// The text is also the request's id.
    pub async fn say(&self, text: &str) -> Receipt {
        self.prompt(&self.session, &Prompt::new(text.replace(' ', "-").into(), text)).await.unwrap()
    }

    /// The answer is the command's text.
    pub async fn slash(&self, name: &str, args: &str) -> String {
        let request = RunCommand {
            request_id: format!("command-{}", fastrand::u64(..)).into(),
            name: name.to_owned(),
            args: args.to_owned(),
        };
        self.run_command(Some(&self.session), &request).await.unwrap().text.unwrap_or_default()
    }

    /// Answers the next questions, and returns them.
    pub async fn reply(&mut self, answers: Value) -> Value {
        let asked = self.wait_for("question_asked").await;
        let answer = serde_json::from_value(serde_json::json!({"answer": answers})).unwrap();
        self.answer(&asked["interactionId"].as_str().unwrap().into(), &answer).await.unwrap();
        asked
    }

    pub async fn next_frame(&mut self) -> Frame {
        tokio::time::timeout(DEADLINE, self.frames.next())
            .await
            .expect("the stream went silent")
            .unwrap()
    }

    /// The `data` of the next event of this type. A run that fails first fails the test.
    pub async fn wait_for(&mut self, kind: &str) -> Value {
        // Heartbeats keep the stream from ever going silent.
        let deadline = std::time::Instant::now() + DEADLINE;
        loop {
            assert!(std::time::Instant::now() < deadline, "gave up waiting for {kind}");
            if let Frame::Event { event, .. } = self.next_frame().await {
                if event.kind == kind {
                    return event.data;
                }
                assert_ne!(event.kind, "run_failed", "{}", event.data);
            }
        }
    }

    /// Answers the next approval, and returns what it asked.
    pub async fn decide(&mut self, decision: Decision) -> Value {
        let request = self.wait_for("approval_requested").await;
        let id = request["approvalId"].as_str().unwrap().into();
        self.approve(&id, &ApprovalAnswer { decision, reason: None }).await.unwrap();
        request
    }
}

impl Deref for Client {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}
