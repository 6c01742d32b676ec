//! `/plan`: the plan's revisions, and saving a plan or its Proof to a file.

use std::io::ErrorKind;

use rutter_archive::plan_file;
use rutter_client::Error;
use rutter_core::protocol::{PlanFormat, PlanRevision};
use rutter_core::view::Level;
use tokio::io::AsyncWriteExt;

use crate::app::App;
use crate::panels::{Page, Viewer};

const NO_PLAN: &str = "There is no plan yet. /agent:plan switches to the agent that makes one.";

impl App {
    pub fn show_plan(&mut self) {
        match self.undecided_plan().filter(|_| !self.options.identity.flags.read_only) {
            Some(_) => self.show_review(),
            None => self.view_plans(),
        }
    }

    pub fn view_plans(&mut self) {
        let Some(id) = self.session_id() else { return self.flash(NO_PLAN) };
        self.call(
            async move |host| host.plans(&id).await,
            |app, plans| {
                let current = app.current_among(&plans.items);
                let pages = plans.items.into_iter().map(|plan| Page {
                    title: format!(
                        "Revision {}, {}",
                        plan.proposed.revision,
                        plan.status.describe()
                    ),
                    markdown: plan.document,
                });
                match current {
                    Some(index) => app.show(Viewer::new(pages.collect()).opened_at(index)),
                    None => app.flash(NO_PLAN),
                }
            },
        );
    }

    /// After a rewind, it need not be the last.
    fn current_among(&self, plans: &[PlanRevision]) -> Option<usize> {
        let current = self.session.as_ref().and_then(|session| session.overview.plan.as_ref());
        let is_current = |PlanRevision { proposed, .. }: &PlanRevision| {
            current.is_some_and(|current| {
                (&current.plan_id, current.revision) == (&proposed.plan_id, proposed.revision)
            })
        };
        plans.iter().position(is_current).or(plans.len().checked_sub(1))
    }

    pub fn save_plan(&mut self, name: &str) {
        let Some(id) = self.session_id() else { return self.flash(NO_PLAN) };
        let name = if name.is_empty() { "plan.md" } else { name }.to_owned();
        self.call(
            async move |host| host.plans(&id).await,
            move |app, plans| {
                let plan = app.current_among(&plans.items).and_then(|index| plans.items.get(index));
                match plan.map(|plan| plan_file(plan, format_of(&name))) {
                    Some(Ok(file)) => app.save_new(name, file),
                    Some(Err(error)) => {
                        app.notice(Level::Error, format!("cannot write {name}: {error}"))
                    }
                    None => app.flash(NO_PLAN),
                }
            },
        );
    }

    pub fn save_proof(&mut self, name: &str) {
        let Some(id) = self.session_id() else {
            return self.flash("There is nothing to save yet.");
        };
        let name = if name.is_empty() { "proof.md" } else { name }.to_owned();
        self.call(
            async move |host| host.proof(&id).await,
            move |app, ledger| {
                let text = match format_of(&name) {
                    PlanFormat::Json => json(&ledger),
                    PlanFormat::Md | PlanFormat::Zip => ledger.document(),
                };
                app.save_new(name, text)
            },
        );
    }

    /// It never replaces a file.
    pub(super) fn save_new(&mut self, name: String, content: impl Into<Vec<u8>>) {
        let (path, content) = (self.typed_path(&name), content.into());
        let write = async move {
            let written = async {
                let mut file = tokio::fs::File::create_new(&path).await?;
                file.write_all(&content).await?;
                file.flush().await
            };
            written.await.map_err(|error| {
                let cause = match error.kind() {
                    ErrorKind::AlreadyExists => "it is there already".to_owned(),
                    _ => error.to_string(),
                };
                Error::Launch(format!(
                    "cannot write {}: {cause}; give another name",
                    path.display()
                ))
            })
        };
        self.spawn(write, move |app, written| {
            app.apply_or_report(written, |app, ()| {
                app.notice(Level::Info, format!("Saved {name}."))
            })
        });
    }
}

fn format_of(name: &str) -> PlanFormat {
    match name.to_lowercase().rsplit_once('.') {
        Some((_, "json")) => PlanFormat::Json,
        Some((_, "zip")) => PlanFormat::Zip,
        _ => PlanFormat::Md,
    }
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}
