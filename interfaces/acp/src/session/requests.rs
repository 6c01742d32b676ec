//! What the editor asks of an open session.

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    AvailableCommandsUpdate, CloseSessionResponse, ConfigOptionUpdate, ContentBlock,
    CurrentModeUpdate, PromptResponse, SessionConfigId, SessionConfigOptionValue, SessionModeId,
    SessionUpdate, SetSessionConfigOptionResponse, SetSessionModeResponse, StopReason,
};
use rutter_core::event::{Event, EventLine};
use rutter_core::id::RequestId;
use rutter_core::protocol::{Cancel, Receipt};

use super::Session;
use super::turn::Turn;
use crate::choices::{Choices, MODE};
use crate::commands::Commands;
use crate::editor::{new_id, respond};
use crate::error::{Result, invalid};
use crate::prompt::Draft;

pub enum Request {
    Prompt(Vec<ContentBlock>, Responder<PromptResponse>),
    SetMode(SessionModeId, Responder<SetSessionModeResponse>),
    SetOption(SessionConfigId, SessionConfigOptionValue, Responder<SetSessionConfigOptionResponse>),
    Cancel,
    Close(Responder<CloseSessionResponse>),
}

impl Request {
    pub fn refuse(self, error: rutter_client::Error) {
        match self {
            Self::Prompt(_, responder) => respond(responder, Err(error)),
            Self::SetMode(_, responder) => respond(responder, Err(error)),
            Self::SetOption(.., responder) => respond(responder, Err(error)),
            Self::Close(responder) => respond(responder, Err(error)),
            Self::Cancel => {}
        }
    }
}

impl Session {
    pub(super) async fn take(&mut self, request: Request) {
        if !matches!(request, Request::Cancel | Request::Close(_))
            && let Err(error) = self.reattach_if_lost().await
        {
            return request.refuse(error);
        }
        match request {
            Request::Prompt(blocks, responder) => {
                let request = RequestId::from(new_id());
                match self.submit(blocks, &request).await {
                    Ok(receipt) => self.turns.extend(Turn::begin(request, receipt, responder)),
                    Err(error) => respond(responder, Err(error)),
                }
            }
            Request::SetMode(mode, responder) => {
                let chosen = self.choose(MODE, &mode.0).await;
                respond(responder, chosen.map(|()| SetSessionModeResponse::new()));
            }
            Request::SetOption(option, value, responder) => {
                let chosen = match value {
                    SessionConfigOptionValue::ValueId { value } => {
                        self.choose(&option.0, &value.0).await
                    }
                    _ => Err(invalid("each option is a menu; give one of its values")),
                };
                let options = self.choices.options();
                respond(responder, chosen.map(|()| SetSessionConfigOptionResponse::new(options)));
            }
            Request::Cancel => self.cancel().await,
            Request::Close(responder) => {
                self.close().await;
                respond(responder, Ok(CloseSessionResponse::new()));
            }
        }
    }

    /// Stops the session's run, whoever began it. A prompt is answered once that has ended.
    pub(super) async fn cancel(&mut self) {
        self.turns.iter_mut().for_each(|turn| turn.is_cancelled = true);
        if self.frames.is_none() {
            return;
        }
        let is_refused = match self.host.cancel(&self.id().0, &Cancel::default()).await {
            Ok(_) => false,
            Err(error) => {
                self.editor.warn(error);
                true
            }
        };
        let over = self.turns.extract_if(.., |turn| is_refused || !turn.has_run());
        for turn in over.collect::<Vec<_>>() {
            self.withdraw(&turn.input).await;
            turn.end(Ok(StopReason::Cancelled));
        }
    }

    /// Ends the work that the editor is waiting for. What another screen began goes on.
    pub(super) async fn close(&mut self) {
        if self.turns.iter().any(Turn::has_run) {
            self.cancel().await;
        }
        for turn in std::mem::take(&mut self.turns) {
            self.withdraw(&turn.input).await;
            turn.end(Ok(StopReason::Cancelled));
        }
    }

    pub(super) async fn advance_turns(&mut self, line: &EventLine, event: &Event) {
        for mut turn in std::mem::take(&mut self.turns) {
            let Some(outcome) = turn.advance(line, event, &self.overview) else {
                self.turns.push(turn);
                continue;
            };
            if turn.is_owed(&self.overview) {
                self.withdraw(&turn.input).await;
            }
            turn.end(outcome);
        }
    }

    pub(super) async fn refresh_choices(&mut self) -> Result<()> {
        let fresh = Choices::fetch(&self.host, &self.id().0, Some(&self.choices)).await?;
        let (mode, options) = (fresh.modes().current_mode_id, fresh.options());
        if mode != self.choices.modes().current_mode_id {
            self.editor.update(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(mode)));
        }
        if options != self.choices.options() {
            self.editor.update(SessionUpdate::ConfigOptionUpdate(ConfigOptionUpdate::new(options)));
        }
        self.choices = fresh;
        Ok(())
    }

    pub(super) async fn refresh_commands(&mut self) {
        match Commands::fetch(&self.host).await {
            Ok(fresh) if fresh == self.commands => {}
            Ok(fresh) => {
                let update = AvailableCommandsUpdate::new(fresh.available());
                self.editor.update(SessionUpdate::AvailableCommandsUpdate(update));
                self.commands = fresh;
            }
            Err(error) => self.editor.warn(error),
        }
    }

    /// `None` for a command that started no work.
    async fn submit(
        &mut self,
        blocks: Vec<ContentBlock>,
        request: &RequestId,
    ) -> Result<Option<Receipt>> {
        let draft = Draft::of(blocks)?;
        if let Some(help) = self.commands.help(&draft) {
            self.editor.say(&help);
            return Ok(None);
        }
        let receipt = match self.commands.parse(&draft, request)? {
            Some(command) => {
                let result = self.host.run_command(Some(&self.id().0), &command).await?;
                result.text.inspect(|text| self.editor.say(text));
                // It may have changed either, as `/reload` does.
                self.refresh_commands().await;
                _ = self.refresh_choices().await;
                result.receipt
            }
            None => {
                let prompt = draft.into_prompt(&self.host, request.clone()).await?;
                Some(self.host.prompt(&self.id().0, &prompt).await?)
            }
        };
        self.own_inputs.extend(receipt.is_some().then(|| request.clone()));
        Ok(receipt)
    }

    async fn choose(&mut self, option: &str, value: &str) -> Result<()> {
        // Another screen may have changed the mode that this one is to replace.
        self.refresh_choices().await?;
        self.choices.choose(&self.host, &self.id().0, option, value).await?;
        self.refresh_choices().await
    }

    /// A prompt that the editor has given up must not turn up in a later run.
    async fn withdraw(&mut self, input: &RequestId) {
        // This is refused, rightly, if it has reached the model.
        _ = self.host.withdraw(&self.id().0, input).await;
    }
}
