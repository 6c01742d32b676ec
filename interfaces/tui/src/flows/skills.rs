//! `/skills`: the catalog, with a switch for each.

use rutter_core::protocol::{SkillInfo, SkillList};
use rutter_core::text::count;

use crate::app::App;
use crate::panels::{Picker, Row};

impl App {
    pub fn show_skills(&mut self, selected: usize) {
        let session = self.session_id();
        self.call(
            async move |host| host.skills(session.as_deref()).await,
            move |app, list| app.list_skills(list, selected),
        );
    }

    fn list_skills(
        &mut self,
        SkillList { items, warnings, untrusted }: SkillList,
        selected: usize,
    ) {
        let mut rows: Vec<_> = items
            .into_iter()
            .enumerate()
            .map(|(position, skill)| skill_row(skill, position))
            .collect();
        rows.push(Row::new("New skill", Self::describe_skill).detail("build one with the model"));
        if !untrusted.is_empty() {
            let waiting = format!("{} not loaded", count(untrusted.len(), "file"));
            rows.push(Row::new("Trust this project", Self::ask_for_trust_again).detail(&waiting));
        }
        let left_out: String =
            warnings.iter().map(|warning| format!("Left out: {warning}\n")).collect();
        self.show(Picker::list("Skills", rows).selecting(selected).explained(&left_out));
    }

    fn switch_skill(&mut self, name: String, enabled: bool, position: usize) {
        let session = self.session_id();
        self.call(
            async move |host| host.switch_skill(session.as_deref(), &name, enabled).await,
            move |app, list| app.list_skills(list, position),
        );
    }
}

fn skill_row(skill: SkillInfo, position: usize) -> Row {
    let detail = format!("{}, {}, {} tokens", skill.status(), skill.scope.name(), skill.tokens);
    let (command, name, enabled) =
        (format!("/skill:{} ", skill.name), skill.name.clone(), skill.enabled);
    Row::new(skill.name, move |app| app.restore_draft(&command, Vec::new()))
        .detail(&detail)
        .note(&skill.description)
        .on_tab(if enabled { "turn off" } else { "turn on" }, move |app| {
            app.switch_skill(name.clone(), !enabled, position)
        })
}
