//! `/tasks`: keeps the panel of background tasks current, and asks about them on leaving.

use std::time::Duration;

use rutter_core::id::TaskId;
use rutter_core::protocol::{Sharing, TaskProgress};
use rutter_core::text::count;
use tokio::time::Instant;

use crate::app::App;
use crate::panels::{Picker, Row, TAIL_BYTES, Tasks};

const CLOCK_TICK: Duration = Duration::from_secs(1);

impl App {
    pub fn running_tasks(&self) -> usize {
        self.session.as_ref().map_or(0, |session| session.overview.session.running_tasks)
    }

    /// Does what the panel asks for, if it is open. Returns when its clocks next move.
    pub fn tend_tasks(&mut self) -> Option<Instant> {
        let is_attached = self.host().is_some();
        let panel = self.panel.as_mut()?.panel.tasks()?;
        panel.update(self.session.as_ref().map_or(&[], |session| &session.overview.tasks));
        panel.subagents =
            self.session.iter().flat_map(|open| &open.overview.subagents).cloned().collect();
        let to_stop = panel.to_stop.take();
        let tail = panel.opened.as_mut().filter(|_| is_attached);
        let to_fetch = tail.and_then(|tail| tail.begin_fetch().then(|| tail.task.clone()));
        let id = self.session_id()?;
        if let Some(task) = to_stop {
            let id = id.clone();
            self.call(async move |host| host.stop_task(&id, &task).await, |_, _| {});
        }
        if let Some(task) = to_fetch {
            self.fetch_tail(id, task);
        }
        (self.running_tasks() > 0).then(|| Instant::now() + CLOCK_TICK)
    }

    pub fn show_task_states(&mut self) {
        if let Some(session) = &self.session {
            self.transcript.show_tasks(&session.overview.tasks);
        }
    }

    pub fn take_task_output(&mut self, progress: TaskProgress) {
        let tail = self.tasks_panel().and_then(|panel| panel.opened.as_mut());
        if let Some(tail) = tail.filter(|tail| tail.task == progress.task_id) {
            tail.take_progress(progress);
        }
    }

    /// Those of the open session, and of those that were open before. Each is with its session.
    pub fn own_tasks(&self) -> Vec<(String, TaskId)> {
        let open = self.session.iter().filter(|_| self.running_tasks() > 0);
        let here = open.flat_map(|open| {
            open.overview.live_tasks().map(|task| (open.id.clone(), task.id.clone()))
        });
        here.chain(self.tasks_elsewhere.iter().cloned()).collect()
    }

    /// Leaves, after asking what becomes of any tasks that would go on.
    pub fn quit_minding_tasks(&mut self) {
        if self.tasks_elsewhere.is_empty() || self.host().is_none() {
            return self.ask_about_tasks();
        }
        self.try_call(
            async |host| host.status().await,
            |app, status| {
                let work = status.map(|status| status.work).unwrap_or_default();
                app.tasks_elsewhere.retain(|(session, task)| {
                    let there = work.iter().filter(|work| work.session_id.as_str() == session);
                    there.flat_map(|work| &work.tasks).any(|live| live.id == *task)
                });
                app.ask_about_tasks();
            },
        );
    }

    fn ask_about_tasks(&mut self) {
        let has_a_say = self.options.target.sharing == Sharing::Shared
            && !self.options.identity.flags.read_only;
        let tasks = self.own_tasks();
        if !has_a_say || tasks.is_empty() {
            return self.quit();
        }
        let title = format!("{} running", count(tasks.len(), "background task"));
        let stop = Row::new("Stop, and leave", move |app| {
            let tasks = tasks.clone();
            let stop_all = async move |host: rutter_client::Host| {
                for (session, task) in &tasks {
                    host.stop_task(session, task).await?;
                }
                Ok(())
            };
            app.call(stop_all, |app, ()| {
                app.session.iter_mut().for_each(|open| open.overview.session.running_tasks = 0);
                app.tasks_elsewhere.clear();
                app.quit();
            });
        });
        let rows = vec![stop, Row::new("Leave running", App::quit), Row::new("Stay", |_| {})];
        self.show(Picker::menu(&title, rows));
    }

    fn fetch_tail(&mut self, id: String, task: TaskId) {
        let asked_for = task.clone();
        self.try_call(
            async move |host| host.task_output(&id, &task, None, TAIL_BYTES).await,
            move |app, page| {
                let page = page.map_err(|error| app.flash(error.to_string())).ok();
                let tail = app.tasks_panel().and_then(|panel| panel.opened.as_mut());
                if let Some(tail) = tail.filter(|tail| tail.task == asked_for) {
                    tail.take_page(page);
                }
            },
        );
    }

    fn tasks_panel(&mut self) -> Option<&mut Tasks> {
        self.panel.as_mut()?.panel.tasks()
    }
}
