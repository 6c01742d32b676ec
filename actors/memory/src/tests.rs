use rutter_core::memory::{MemorySaved, MemorySource};
use rutter_core::protocol::{MemoryFilter, SaveMemory};

use super::*;

fn memory(content: &str, project: Option<&str>) -> Memory {
    let request = SaveMemory { content: content.to_owned(), ..SaveMemory::default() };
    let saved = MemorySaved {
        project: project.map(PathBuf::from),
        ..MemorySaved::new(request, Path::new(""), None, MemorySource::User).unwrap()
    };
    Memory { id: saved.id(), saved, ..Memory::default() }
}

fn found(index: &Index, words: &str) -> Vec<String> {
    let filter = MemoryFilter { words: words.to_owned(), limit: 10, ..MemoryFilter::default() };
    let query = Query { reach: Reach::Project("/a".into()), filter, needs_all_words: false };
    index.find(&query).unwrap().into_iter().map(|memory| memory.saved.content).collect()
}

#[test]
fn a_search_finds_words_in_any_form_and_keeps_to_its_project() {
    let folder = tempfile::tempdir().unwrap();
    let mut index = Index::open(&folder.path().join("memory.db")).unwrap();
    let mut memories = [
        memory("Deploying needs the staging key", Some("/a")),
        memory("I deploy on Fridays", None),
        memory("Deploy staging elsewhere", Some("/b")),
        memory("La configuración: 数据库连接", Some("/a")),
    ];
    index.update(memories.iter().map(|memory| (&memory.id, Some(memory))), "1").unwrap();
    assert_eq!(
        found(&index, "how do I DEPLOY to staging?"),
        ["Deploying needs the staging key", "I deploy on Fridays"]
    );
    for words in ["configuracion", "confi", "数据库", "\"configuración\" NEAR( * - ^"] {
        assert_eq!(found(&index, words), ["La configuración: 数据库连接"], "{words}");
    }
    assert_eq!(found(&index, "*"), [""; 0]);

    memories[0].pinned = true;
    index.update([(&memories[0].id, Some(&memories[0])), (&memories[1].id, None)], "2").unwrap();
    assert_eq!(
        found(&index, ""),
        ["Deploying needs the staging key", "La configuración: 数据库连接"]
    );
    assert_eq!(found(&index, "Fridays"), [""; 0]);
    assert_eq!(index.around(&memories[3].id).unwrap(), [memories[0].clone(), memories[3].clone()]);
}
