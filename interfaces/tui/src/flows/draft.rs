//! Sending what is in the editor, attaching to it, and taking it back.

use std::path::{Path, PathBuf};

use rutter_core::event::{Delivery, InputQueued};
use rutter_core::protocol::{Cancel, MAX_ATTACHMENTS, MAX_BLOB_BYTES};
use rutter_core::view::{Level, Status};
use rutter_tui_input::clipboard::{self, Copied};

use crate::app::{App, Link, Outgoing};
use crate::panels::{Picker, Row};

const IMAGE_ENDINGS: [&str; 5] = ["gif", "jpeg", "jpg", "png", "webp"];

impl App {
    pub fn submit(&mut self, delivery: Delivery) {
        if matches!(self.link, Link::Offline) {
            self.connect();
        }
        let text = self.editor.take().trim().to_owned();
        if text.is_empty() && self.attachments.is_empty() {
            if self.owes_work() {
                self.send(Outgoing::Continue);
            }
            return;
        }
        self.history.add(&text);
        self.history.reset();
        let first_word = text.split_whitespace().next().unwrap_or_default();
        match (first_word.strip_prefix('/'), text.strip_prefix('!')) {
            // A path, such as /etc/hosts, starts a prompt rather than a command.
            (Some(name), _)
                if !name.is_empty() && !name.contains('/') && !self.stands_for_prompt(name) =>
            {
                self.run_command(name, text[first_word.len()..].trim())
            }
            (_, Some(command)) if !command.trim().is_empty() => {
                self.send(Outgoing::Shell(command.trim().to_owned()))
            }
            _ => {
                let images = std::mem::take(&mut self.attachments);
                self.send(Outgoing::prompt(text, images, delivery));
            }
        }
    }

    /// Whether something waits for a client to continue the session.
    pub fn owes_work(&self) -> bool {
        self.status() == Status::Interrupted
            || (self.run_view().is_none() && !self.waiting_inputs().is_empty())
    }

    /// Prompts that the host has accepted, and that have not reached the model.
    pub fn waiting_inputs(&self) -> &[InputQueued] {
        self.session.as_ref().map_or(&[], |session| &session.overview.pending.inputs)
    }

    pub fn interrupt(&mut self) {
        let (Some(id), Some(run)) = (self.session_id(), self.run_view()) else { return };
        let request = Cancel { run_id: Some(run.id.clone()) };
        self.call(async move |host| host.cancel(&id, &request).await, |_, _| {});
    }

    /// Moves the latest waiting prompt back to the editor. One that the host wrote is only dropped.
    pub fn take_back(&mut self) {
        let (Some(id), Some(input)) = (self.session_id(), self.waiting_inputs().last().cloned())
        else {
            return self.flash("No prompt is waiting.");
        };
        let request = input.request_id.clone();
        self.call(
            async move |host| host.withdraw(&id, &request).await,
            move |app, _| {
                if input.source.is_none() {
                    app.restore_draft(
                        input.display.as_ref().unwrap_or(&input.text),
                        input.attachments,
                    );
                }
            },
        );
    }

    pub fn search_history(&mut self) {
        let rows = self
            .history
            .search("")
            .into_iter()
            .map(|text| Row::new(text.clone(), move |app| app.editor.set_text(&text)));
        self.show(Picker::list("History", rows.collect()));
    }

    /// Dropping a file on a terminal pastes its path, so an image's path attaches the image.
    pub fn paste(&mut self, text: &str) {
        match image_at(text).map(std::fs::read) {
            Some(Ok(data)) => self.attach(data),
            _ => self.editor.paste(text),
        }
    }

    pub fn paste_image(&mut self) {
        self.spawn(clipboard::paste_image(), |app, pasted| match pasted {
            Ok(data) => app.attach(data),
            Err(problem) => app.flash(problem),
        });
    }

    pub fn copy_answer(&mut self) {
        match self.transcript.last_answer().map(str::to_owned) {
            Some(answer) => self.copy(answer),
            None => self.flash("There is no answer to copy yet."),
        }
    }

    pub fn copy(&mut self, text: String) {
        self.spawn(clipboard::copy(text), |app, copied| app.flash(copy_report(copied)));
    }

    fn attach(&mut self, data: Vec<u8>) {
        if self.attachments.len() >= MAX_ATTACHMENTS {
            return self.notice(
                Level::Warning,
                format!("A prompt takes at most {MAX_ATTACHMENTS} images; send these first."),
            );
        }
        self.call(
            async move |host| host.put_image(data).await,
            |app, image| app.attachments.push(image),
        );
    }
}

pub fn copy_report(copied: Copied) -> String {
    match copied {
        Copied::With(tool) => format!("Copied with {tool}."),
        Copied::Unverified => {
            "Sent to the terminal's clipboard, which cannot confirm it.".to_owned()
        }
    }
}

/// Terminals quote a dropped path, or escape its spaces.
fn image_at(pasted: &str) -> Option<PathBuf> {
    let unquoted =
        pasted.trim().trim_matches(['\'', '"']).trim_start_matches("file://").replace("\\ ", " ");
    let path = Path::new(&unquoted);
    let is_image = IMAGE_ENDINGS.contains(&path.extension()?.to_str()?.to_lowercase().as_str());
    let fits =
        || path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BLOB_BYTES as u64);
    (is_image && path.is_absolute() && fits()).then(|| path.to_owned())
}
