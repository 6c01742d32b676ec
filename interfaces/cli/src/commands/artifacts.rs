//! `rutter artifacts`.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Context;
use rutter_client::Connection;
use rutter_core::artifact::ArtifactInfo;
use rutter_core::text::printable;

use crate::flags::Flags;
use crate::output;

pub async fn dispatch(
    host: &Connection,
    session: &str,
    id: Option<String>,
    path: Option<PathBuf>,
    flags: &Flags,
) -> anyhow::Result<()> {
    let Some(id) = id else {
        let row = |ArtifactInfo { artifact, status, .. }: &ArtifactInfo| {
            [artifact.id.to_string(), status.name(), artifact.describe(), artifact.title.clone()]
        };
        return flags.list(&host.artifacts(session).await?.items, row);
    };
    // The host refuses to send one whose name is not a plain one.
    let (bytes, info) =
        (host.download_artifact(session, &id).await?, host.artifact(session, &id).await?);
    let path = path.unwrap_or_else(|| info.artifact.file_name.clone().into());
    match path.to_str() {
        Some("-") if io::stdout().is_terminal() => {
            output::text(&printable(&String::from_utf8_lossy(&bytes)))
        }
        Some("-") => output::bytes(&bytes),
        _ => {
            let written = File::create_new(&path).and_then(|mut file| file.write_all(&bytes));
            written.with_context(|| {
                format!("cannot write {}; name a new file with --output", path.display())
            })?;
            flags.report(&info, &format!("saved {}", path.display()))
        }
    }
}
