//! `/memory`: browse, search, save, pin and forget.

use rutter_core::memory::{Memory, MemoryScope};
use rutter_core::protocol::SaveMemory;
use rutter_core::text::head;

use crate::app::App;
use crate::panels::{Field, Picker, Row};

impl App {
    pub fn show_memories(&mut self, words: String, selected: usize) {
        let (session, query) = (self.session_id(), words.clone());
        self.call(
            async move |host| host.memories(session.as_deref(), &query).await,
            move |app, found| app.list_memories(found.items, &words, selected),
        );
    }

    fn list_memories(&mut self, memories: Vec<Memory>, words: &str, selected: usize) {
        let row = |(position, memory): (usize, Memory)| {
            let (words, shown) = (words.to_owned(), memory.clone());
            Row::new(&memory.saved.title, move |app| app.show_memory(&shown, &words, position))
                .detail(&facts(&memory))
                .note(&memory.saved.content)
        };
        let mut rows: Vec<_> = memories.into_iter().enumerate().map(row).collect();
        let saving = |scope| move |app: &mut Self| app.write_memory(scope);
        rows.push(
            Row::new("Remember something", saving(MemoryScope::Project)).detail("in this project"),
        );
        rows.push(
            Row::new("Remember something personal", saving(MemoryScope::Personal))
                .detail("in every project"),
        );
        let title =
            if words.is_empty() { "Memory".to_owned() } else { format!("Memories about {words}") };
        let is_off = self.outlook.as_ref().is_some_and(|outlook| !outlook.memory);
        let picker = Picker::list(title, rows).selecting(selected).explained(if is_off {
            "Memory is off: nothing is saved or recalled. /settings turns it on."
        } else {
            ""
        });
        self.show(picker.with_free_text(|words| {
            let words = words.to_owned();
            Row::new(format!("Search all memories for {words}"), move |app| {
                app.show_memories(words.clone(), 0)
            })
        }));
    }

    fn show_memory(&mut self, memory: &Memory, words: &str, position: usize) {
        let (id, pinned, words) = (memory.id.to_string(), memory.pinned, words.to_owned());
        let back = move |app: &mut Self| app.show_memories(words.clone(), position);
        let pin = {
            let (id, back) = (id.clone(), back.clone());
            move |app: &mut Self| {
                let (id, back) = (id.clone(), back.clone());
                app.call(
                    async move |host| host.pin_memory(&id, !pinned).await,
                    move |app, _| back(app),
                );
            }
        };
        let forget = {
            let back = back.clone();
            move |app: &mut Self| {
                let (id, back) = (id.clone(), back.clone());
                app.call(async move |host| host.forget_memory(&id).await, move |app, _| back(app));
            }
        };
        let rows = vec![
            if pinned {
                Row::new("Unpin", pin)
            } else {
                Row::new("Pin", pin).detail("every session starts with it")
            },
            Row::new("Forget", forget).detail("for good"),
        ];
        let body = format!("{}, {}\n\n{}", memory.id, facts(memory), memory.saved.content);
        self.show(Picker::menu(&memory.saved.title, rows).explained(&body).on_escape("back", back));
    }

    fn write_memory(&mut self, scope: MemoryScope) {
        let field = Field::new("What should be remembered?", move |app, content| {
            let (session, request) = (
                app.session_id(),
                SaveMemory { content, scope: Some(scope), ..SaveMemory::default() },
            );
            app.call(
                async move |host| host.save_memory(session.as_deref(), &request).await,
                |app, _| app.show_memories(String::new(), 0),
            );
        });
        self.show(field.on_escape(|app| app.show_memories(String::new(), 0)));
    }
}

fn facts(memory: &Memory) -> String {
    let (pin, date) = (if memory.pinned { "pinned, " } else { "" }, memory.updated_at.to_string());
    format!("{pin}{}, {}, {}", memory.saved.kind.name(), memory.scope_name(), head(&date, 10))
}
