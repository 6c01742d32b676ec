//! A conversation in plain lines, for dumb terminals, screen readers and pipes.
//!
//! Lines are taken one after another. Ctrl+C ends the process, and with it the run.

mod asks;
mod going_back;

use std::collections::HashSet;
use std::io::{self, IsTerminal};

use rutter_client::{Connection, Start};
use rutter_core::event::{Event, PlanDecision, SubagentProgress};
use rutter_core::id::{AskId, TaskId};
use rutter_core::protocol::{
    AskAside, Cancel, CreateSession, PlanRevision, Prompt, Receipt, RunCommand, RunShell, RunsIn,
};
use rutter_core::view::Status;
use rutter_tui::Opening;

use super::follow::end_tasks;
use super::run::latest_session;
use crate::exit::Exit;
use crate::flags::Flags;
use crate::lines::Lines;
use crate::output::{self, ClosedPipe};
use crate::print::{Layout, Printer};
use crate::signals::Signals;

/// Those of the registry's front-end commands that need no screen.
const OWN_COMMANDS: [&str; 8] = ["help", "clear", "btw", "undo", "redo", "rewind", "fork", "exit"];

struct Conversation<'a> {
    host: &'a Connection,
    flags: &'a Flags,
    session: Option<String>,
    is_following: bool,
    /// The background tasks that were started while it followed.
    tasks: Vec<TaskId>,
    lines: Lines,
    /// What subagents have asked, which their later updates may repeat.
    relayed: HashSet<AskId>,
}

pub async fn converse(
    host: &Connection,
    opening: Opening,
    banner: bool,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    let session = match opening {
        Opening::New => None,
        Opening::Session(id) => Some(host.session(&id).await?.session.id.to_string()),
        Opening::Latest | Opening::Picker => Some(latest_session(host, flags).await?.to_string()),
    };
    if let Some(id) = &session {
        super::run::apply_agent_flag(host, id, flags).await?;
    }
    if banner && io::stderr().is_terminal() {
        output::note(concat!(
            "Rutter ",
            env!("CARGO_PKG_VERSION"),
            ". /help lists commands, and Ctrl+D leaves."
        ));
    }
    let mut conversation = Conversation {
        host,
        flags,
        session,
        is_following: false,
        tasks: Vec::new(),
        lines: Lines::default(),
        relayed: HashSet::new(),
    };
    let mut signals = Signals::listen()?;
    tokio::select! {
        outcome = conversation.talk() => outcome?,
        () = signals.next() => {
            if let Some(id) = conversation.session.as_ref().filter(|_| conversation.is_following) {
                _ = host.cancel(id, &Cancel::default()).await;
            }
            return Ok(Exit::Cancelled);
        }
    }
    if let Some(id) = conversation.session.as_ref().filter(|_| !conversation.tasks.is_empty()) {
        end_tasks(host, id, |task| conversation.tasks.contains(&task.id), flags).await;
    }
    if let Some(id) = conversation.session.filter(|_| !flags.quiet) {
        output::note(&format!("session {id}"));
    }
    Ok(Exit::Done)
}

impl Conversation<'_> {
    async fn talk(&mut self) -> anyhow::Result<()> {
        self.catch_up().await?;
        while let Some(line) =
            self.lines.next("> ").await?.filter(|line| !matches!(line.as_str(), "/exit" | "/quit"))
        {
            let outcome = self.take(&line).await;
            self.is_following = false;
            match outcome {
                Err(error)
                    if error.is::<ClosedPipe>()
                        || error.downcast_ref().is_some_and(rutter_client::Error::is_host_gone) =>
                {
                    return Err(error);
                }
                Err(error) => output::note(&format!("error: {error:#}")),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    async fn take(&mut self, line: &str) -> anyhow::Result<()> {
        let (first_word, args) = line.split_once(' ').unwrap_or((line, ""));
        let request_id = uuid::Uuid::new_v4().to_string().into();
        let receipt = match (
            first_word.strip_prefix('/').filter(|name| !name.contains('/')),
            line.strip_prefix('!'),
        ) {
            _ if line.is_empty() => None,
            (Some("help"), _) => return self.help().await,
            (Some("clear" | "new"), _) => self.session.take().and(None),
            (Some("btw"), _) => {
                let aside = self
                    .host
                    .ask_aside(&self.session().await?, &AskAside { question: args.to_owned() })
                    .await?;
                return output::line(&aside.answer);
            }
            (Some(name @ ("undo" | "redo" | "rewind" | "fork")), _) => {
                return self.go_back(name, args).await;
            }
            (Some(name), _) => {
                if let Some(instead) = going_back::elsewhere(name, self.session.as_deref()) {
                    anyhow::bail!("/{name} needs the full screen; from a shell, use `{instead}`");
                }
                let command =
                    RunCommand { request_id, name: name.to_owned(), args: args.trim().to_owned() };
                let result = self.host.run_command(Some(&self.session().await?), &command).await?;
                result.text.iter().try_for_each(|text| output::line(text))?;
                result.receipt
            }
            (None, Some(command)) => Some(
                self.host
                    .run_shell(&self.session().await?, &RunShell { command: command.to_owned() })
                    .await?,
            ),
            (None, None) => {
                let prompt = Prompt { cancel_on_disconnect: true, ..Prompt::new(request_id, line) };
                Some(self.host.prompt(&self.session().await?, &prompt).await?)
            }
        };
        match receipt {
            Some(Receipt { after_seq, .. }) => self.follow(after_seq, line.starts_with('!')).await,
            None => Ok(()),
        }
    }

    async fn session(&mut self) -> anyhow::Result<String> {
        if let Some(id) = &self.session {
            return Ok(id.clone());
        }
        let workspace = self.flags.cwd()?.display().to_string();
        let created = self
            .host
            .create_session(&CreateSession { workspace, ..CreateSession::default() })
            .await?;
        Ok(self.session.insert(created.session.id.to_string()).clone())
    }

    /// A resumed session may be working, or waiting for the user.
    async fn catch_up(&mut self) -> anyhow::Result<()> {
        let Some(id) = self.session.as_ref().filter(|_| io::stdin().is_terminal()) else {
            return Ok(());
        };
        let detail = self.host.session(id).await?;
        if let Some(plan) = detail.plan.as_ref().filter(|_| detail.pending.review.is_some()) {
            let shown = self.host.plans(id).await?.items.pop();
            if let Some(PlanRevision { proposed, document, .. }) = shown {
                output::line(&document)?;
                self.review(&plan.plan_id, plan.revision, &proposed.call_id, detail.seq).await?;
            }
            return self.follow(detail.seq, false).await;
        }
        let (mut own, mut below) = (detail.pending.of(&detail.session.id), detail.pending);
        below.approvals.retain(|open| open.asker.is_some());
        below.interactions.retain(|open| open.asker.is_some());
        let is_relaying = below.needs_user();
        let (approvals, interactions) = (below.approvals, below.interactions);
        self.relay(&SubagentProgress { approvals, interactions, ..Default::default() }, detail.seq)
            .await?;
        match (own.approvals.pop().as_ref(), own.interactions.pop().as_ref()) {
            (None, None) if is_relaying && detail.run.is_some() => {}
            (Some(approval), _) => self.approve(&approval.request, detail.seq).await?,
            (None, Some(interaction)) => self.answer(&interaction.request, detail.seq).await?,
            (None, None) if matches!(detail.session.status, Status::Queued | Status::Running) => {}
            (None, None) => return Ok(()),
        }
        self.follow(detail.seq, false).await
    }

    async fn follow(&mut self, after_seq: u64, shows_output: bool) -> anyhow::Result<()> {
        let mut frames =
            self.host.follow(&self.session().await?, Start::AfterSeq(after_seq)).await?;
        self.is_following = true;
        let mut printer = Printer::prose(Layout::Streaming);
        let mut build_follows = false;
        loop {
            let line = printer.next_event(&mut frames).await?;
            let event = line.event();
            printer.event(&line, event.as_ref())?;
            match &event {
                Some(Event::SubagentUpdated(update)) => {
                    self.relay(&update.progress, line.seq).await?
                }
                Some(Event::ApprovalRequested(request)) => self.approve(request, line.seq).await?,
                Some(Event::QuestionAsked(request)) => self.answer(request, line.seq).await?,
                Some(Event::TaskQueued(task)) => self.tasks.push(task.task_id.clone()),
                Some(Event::ToolCompleted(result)) if shows_output => {
                    output::line(&rutter_core::message::text_in(&result.content))?
                }
                Some(Event::PlanProposed(plan)) if !self.flags.read_only => {
                    self.review(&plan.plan_id, plan.revision, &plan.call_id, line.seq).await?
                }
                Some(Event::PlanDecided(decided)) => {
                    build_follows =
                        decided.decision == PlanDecision::Approve && line.run_id.is_some()
                }
                Some(event) if event.ends_run() && !std::mem::take(&mut build_follows) => {
                    self.is_following = false;
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    async fn help(&self) -> anyhow::Result<()> {
        let mut commands = self.host.commands(self.session.as_deref()).await?.items;
        commands.retain(|command| {
            command.runs_in == RunsIn::Host || OWN_COMMANDS.contains(&command.name.as_str())
        });
        let rows = commands.into_iter().map(|command| {
            [
                format!("/{} {}", command.name, command.usage.unwrap_or_default()),
                command.description,
            ]
        });
        output::table(&rows.collect::<Vec<_>>())
    }
}
