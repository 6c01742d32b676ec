//! `/memory`.

use std::sync::Arc;

use rutter_core::memory::Memory;
use rutter_core::protocol::{MemoryFilter, SaveMemory};
use rutter_core::refusal::Refusal;
use rutter_core::text::fenced;

use super::markdown::escape;
use super::verb_of;
use crate::client::Client;
use crate::runtime::{Runtime, Scope};

const MOST_LISTED: usize = 30;

impl Runtime {
    pub(super) async fn memory_command(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        args: &str,
    ) -> Result<String, Refusal> {
        let (verb, rest) = verb_of(args);
        let words = match verb.as_str() {
            "save" => {
                let memory = self
                    .save_memory(
                        client,
                        scope,
                        SaveMemory { content: rest.to_owned(), ..SaveMemory::default() },
                    )
                    .await?;
                return Ok(format!("Saved as {}.", memory.id));
            }
            "show" => {
                return self.memory(rest).await.map(|Memory { saved, .. }| {
                    format!("**{}**\n\n{}", escape(saved.title), fenced("", &saved.content))
                });
            }
            "pin" => {
                return self
                    .pin_memory(client, rest, true)
                    .await
                    .map(|_| "Pinned: every session starts with it.".to_owned());
            }
            "unpin" => {
                return self.pin_memory(client, rest, false).await.map(|_| "Unpinned.".to_owned());
            }
            "forget" => {
                return self
                    .forget_memory(client, rest, true)
                    .await
                    .map(|()| "Forgotten. `/gc now` also erases it from the disk.".to_owned());
            }
            "search" => rest,
            _ => args,
        };
        let filter =
            MemoryFilter { words: words.to_owned(), limit: MOST_LISTED, ..MemoryFilter::default() };
        let rows = self.memories(client, scope, filter).await?.items.into_iter().map(|memory| {
            let pin = if memory.pinned { ", pinned" } else { "" };
            format!(
                "| {} | {} | {}{pin} | {} |\n",
                memory.id,
                memory.saved.kind.name(),
                memory.scope_name(),
                escape(&memory.saved.title)
            )
        });
        Ok(match rows.collect::<String>() {
            rows if !rows.is_empty() => {
                format!("| Id | Type | Scope | Title |\n|---|---|---|---|\n{rows}")
            }
            _ if words.is_empty() => {
                "Nothing is remembered here yet. `/memory save TEXT` saves something.".to_owned()
            }
            _ => "No memory matches.".to_owned(),
        })
    }
}
