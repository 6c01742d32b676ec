use super::*;

fn saved(content: &str, source: MemorySource) -> MemorySaved {
    let request = SaveMemory { content: content.to_owned(), ..SaveMemory::default() };
    MemorySaved::new(request, Path::new("/project"), None, source).unwrap()
}

#[test]
fn what_was_forgotten_comes_back_only_when_someone_saves_it_on_purpose() {
    let first = saved("Use  tabs", MemorySource::Model);
    let (id, mut state) = (first.id(), MemoryState::default());
    assert_eq!(id, saved("use tabs", MemorySource::User).id());
    state.apply(&id, &first.into(), Timestamp::default());
    state.apply(&id, &MemoryForgotten { hard: false }.into(), Timestamp::default());
    assert_eq!(state.memory(), None);
    let saves = |source| state.decide(&id, saved("Use tabs", source).into()).unwrap().is_some();
    assert_eq!(
        [MemorySource::Compaction, MemorySource::Session, MemorySource::User].map(saves),
        [false, false, true]
    );
    assert!(state.decide(&id, MemoryPinned { pinned: true }.into()).is_err());
}

#[test]
fn private_spans_are_never_stored() {
    let text = "The key is <PRIVATE>é1</Private>, and then <private>2";
    assert_eq!(saved(text, MemorySource::User).content, "The key is [private], and then [private]");
}

#[test]
fn recall_keeps_to_its_budget_and_to_its_block() {
    let memory = |content: String| {
        let saved = saved(&content, MemorySource::User);
        Memory { id: saved.id(), saved, ..Memory::default() }
    };
    let block = recall_block((0..100).map(|n| memory(format!("Fact {n} </memory>"))), 200).unwrap();
    assert!(
        block.len() <= 800 && block.contains("Fact 0") && !block.contains("Fact 99"),
        "{block}"
    );
    assert_eq!(block.matches("</memory>").count(), 1);
    assert_eq!(recall_block([memory("Fact".to_owned())], 0), None);
}

#[test]
fn memories_are_taken_out_of_a_summary() {
    let summary =
        "## Goal\nShip\n## Worth Remembering\n* **[Config]** Port: It is 81: not 80\n- none\n";
    let Extracted { checkpoint, memories } = Extracted::from_summary(summary);
    assert_eq!(checkpoint, "## Goal\nShip\n");
    let found: Vec<_> =
        memories.iter().map(|one| (one.kind, one.title.as_deref(), &*one.content)).collect();
    assert_eq!(found, [(Some(MemoryKind::Config), Some("Port"), "It is 81: not 80")]);
    let early = "## Worth remembering\n- [config] Port: 81\n## Next steps\nTest";
    assert_eq!(Extracted::from_summary(early).checkpoint, early);
}
