//! Which blobs go.

use rutter_eventstore::Retention::{self, Essential, Expirable};
use rutter_eventstore::{Amount, BlobLink};

use super::*;

async fn link(store: &Store, stream: &str, content: &str, retention: Retention, at: i64) {
    let blobs = vec![BlobLink { hash: store.put_blob(content.as_bytes()).unwrap(), retention }];
    let events = vec![NewEvent { blobs, timestamp_ms: at, ..event("") }];
    store.append(append_of(stream, store.head(stream).unwrap() + 1, events)).await.unwrap();
}

fn contents(folder: &TempDir) -> Vec<String> {
    let files = fs::read_dir(folder.path().join("blobs")).unwrap();
    let mut all: Vec<_> =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    all.sort();
    all
}

#[tokio::test]
async fn unused_blobs_go_unless_an_event_for_them_may_be_on_its_way() {
    let (folder, store) = new_store();
    store.put_blob(b"left by a crash").unwrap();
    let store = reopen(&folder, store);
    store.put_blob(b"an upload").unwrap();
    for content in ["inherited", "erased", "put again later", "put twice", "used by both"] {
        link(&store, "gone", content, Essential, 0).await;
    }
    store.put_blob(b"put twice").unwrap();
    store.append(numbered("gone", 6, 1)).await.unwrap();
    store.put_blob(b"put again later").unwrap();
    store.branch("gone".into(), numbered("kept", 2, 1)).await.unwrap();
    link(&store, "kept", "used by both", Expirable, 0).await;

    let tally = erase(&store, &["gone"]).unwrap();
    assert_eq!(contents(&folder), ["an upload", "inherited", "put again later", "used by both"]);
    assert_eq!((tally.unused, tally.blobs_kept.count), (Amount { count: 3, bytes: 30 }, 4));

    link(&store, "gone", "used by both", Expirable, 0).await;
    erase(&store, &["gone"]).unwrap();
    assert_eq!(store.collector().expire(Expiry { max_bytes: 0, ..NEVER }).unwrap().count, 1);
}

#[tokio::test]
async fn expirable_blobs_go_by_their_newest_link_and_then_oldest_first() {
    let (folder, store) = new_store();
    store.put_blob(b"unused").unwrap();
    let store = reopen(&folder, store);
    let links =
        [("old", 1), ("essential", 1), ("awaited", 1), ("renewed", 1), ("c", 30), ("b", 20)];
    for (content, at) in links {
        link(&store, "a", content, Expirable, at).await;
    }
    link(&store, "b", "essential", Essential, 1).await;
    link(&store, "b", "renewed", Expirable, 40).await;
    store.put_blob(b"awaited").unwrap();
    let expire =
        |max_bytes| store.collector().expire(Expiry { before_ms: 10, max_bytes, ..NEVER }).unwrap();

    assert_eq!(expire(16), Amount { count: 1, bytes: 3 });
    assert_eq!(expire(15), Amount { count: 1, bytes: 1 });
    assert_eq!(contents(&folder), ["awaited", "c", "essential", "renewed", "unused"]);
    assert_eq!(expire(0), Amount { count: 2, bytes: 8 });
    assert_eq!(store.read("a", .., 9).unwrap().len(), 6);
}
