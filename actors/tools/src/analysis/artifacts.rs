//! Publishes text, lists and reads artifacts, and copies one into the workspace.

use std::path::Path;

use rutter_core::artifact::{Artifact, ArtifactFile, is_plain_path};
use rutter_core::event::{ArtifactPublished, Event};
use rutter_core::permission::Access;
use rutter_core::tool::{Effect, FileVersion, UiBlock};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Holdings, sentence};
use crate::arguments::{given, given_number};
use crate::files::pinned::Pinned;
use crate::files::{content, store};
use crate::job::{PAGE_BYTES, unblock};
use crate::paths::Target;
use crate::registry::Tool;
use crate::{Action, Context, Output, Prepared, prepare_image};

const TITLE_CHARS: usize = 120;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ArtifactCreate {
    /// With an extension, such as report.md or chart.html
    file_name: String,
    text: String,
    title: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ArtifactList {
    kind: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ArtifactRead {
    id: String,
    /// One file of a folder
    path: Option<String>,
    /// The byte to start at
    offset: Option<usize>,
    max_bytes: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ArtifactExport {
    id: String,
    /// The folder to copy it into
    target: String,
    overwrite: Option<bool>,
}

impl Tool for ArtifactCreate {
    const NAME: &str = "artifact_create";
    const DESCRIPTION: &str = "Publish text as a file that the user can preview and download, outside the workspace. \
        HTML opens with no network, so embed all that it needs.";
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let (bench, name) = (context.bench()?, file_name(&self.file_name)?);
        let label = name.clone();
        let publish = move |context: &Context, _: &_| {
            Ok(Output {
                facts: vec![publish(
                    &bench.holdings,
                    &name,
                    self.title,
                    &context.masker.mask(&self.text),
                )?],
                ..Output::default()
            })
        };
        Ok(Prepared::plain(Self::EFFECT, label, Action::read(context, publish)))
    }
}

impl Tool for ArtifactList {
    const NAME: &str = "artifact_list";
    const DESCRIPTION: &str = "List this session's artifacts, the newest first, and its datasets.";
    const EFFECT: Effect = Effect::Read;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let (bench, kind) = (context.bench()?, given(self.kind));
        let list = move |_: &Context, _: &_| {
            let mut artifacts = bench.holdings.artifacts();
            artifacts
                .retain(|info| kind.as_ref().is_none_or(|kind| info.artifact.kind.name() == *kind));
            artifacts.truncate(given_number(self.limit).unwrap_or(50));
            let lines = artifacts.iter().map(|info| {
                format!(
                    "{} {} {}: {}\n",
                    info.artifact.id,
                    info.artifact.describe(),
                    info.status.name(),
                    info.artifact.title
                )
            });
            let text: String = lines
                .chain(
                    bench
                        .holdings
                        .session
                        .datasets()
                        .iter()
                        .map(|dataset| format!("{} {}\n", dataset.id, dataset.describe())),
                )
                .collect();
            Ok(Output::text(if text.is_empty() { "There are none." } else { &text }))
        };
        Ok(Prepared::plain(Self::EFFECT, String::new(), Action::read(context, list)))
    }
}

impl Tool for ArtifactRead {
    const NAME: &str = "artifact_read";
    const DESCRIPTION: &str = "Read an artifact's text, or look at its image.";
    const EFFECT: Effect = Effect::Read;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let (bench, label) = (context.bench()?, self.id.clone());
        let read = move |context: &Context, _: &_| {
            let (file, bytes) =
                bench.holdings.file(&self.id, given(self.path).as_deref()).map_err(sentence)?;
            if content::is_binary(&bytes) {
                let image = prepare_image(bytes).map_err(|_| {
                    format!(
                        "{} is neither text nor an image. data_inspect reads a workbook.",
                        file.path
                    )
                })?;
                return Ok(Output { images: vec![image], ..Output::text(file.path) });
            }
            let text = context.masker.mask(&String::from_utf8_lossy(&bytes)).into_owned();
            let start = text.ceil_char_boundary(self.offset.unwrap_or_default().min(text.len()));
            let end = text.floor_char_boundary(
                start + given_number(self.max_bytes).unwrap_or(PAGE_BYTES).min(PAGE_BYTES),
            );
            let rest = if end < text.len() {
                format!("\n[It has {} bytes. Go on with offset {end}.]", text.len())
            } else {
                String::new()
            };
            Ok(Output::text(text[start..end].to_owned() + &rest))
        };
        Ok(Prepared::plain(Self::EFFECT, label, Action::read(context, read)))
    }
}

impl Tool for ArtifactExport {
    const NAME: &str = "artifact_export";
    const DESCRIPTION: &str = "Copy an artifact into a folder of the workspace.";
    const EFFECT: Effect = Effect::Write;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let bench = context.bench()?;
        let artifact = bench.holdings.ready(&self.id).map_err(sentence)?.artifact;
        let own_folder = if artifact.only_file().is_some() {
            ""
        } else {
            artifact.file_name.trim_end_matches(".zip")
        };
        let (mut copies, mut rows) = (Vec::new(), Vec::new());
        for file in artifact.files {
            let target = Target::relative_to(
                &context.cwd,
                &Path::new(self.target.trim()).join(own_folder).join(&file.path),
                context,
            )?;
            let exists = content::check(&target).unwrap_or(true);
            if exists && self.overwrite != Some(true) {
                return Err(format!(
                    "{} already exists. Choose another folder, or overwrite it.",
                    target.shown
                ));
            }
            rows.push(vec![
                target.shown.clone(),
                if exists { "replaced" } else { "new" }.to_owned(),
            ]);
            copies.push((file, target, exists));
        }
        let writes = copies.iter().map(|(_, target, _)| target.real.clone()).collect();
        Ok(Prepared {
            access: Access { writes, ..Access::new(Self::EFFECT) },
            label: format!("{} to {}", artifact.file_name, self.target),
            preview: Some(UiBlock::Table {
                columns: vec!["File".to_owned(), "Change".to_owned()],
                rows,
                caption: None,
            }),
            action: Action::run(context, |context, _, _| {
                unblock(move || copy(&copies, &bench.holdings, context.umask))
            }),
        })
    }
}

pub fn file_name(given: &str) -> Result<String, String> {
    let name = given.trim();
    let is_sound = is_plain_path(name) && !name.contains('/');
    is_sound.then(|| name.to_owned()).ok_or_else(|| {
        "A file's name has no folder in it, and does not start with a dot.".to_owned()
    })
}

pub fn publish(
    holdings: &Holdings,
    name: &str,
    title: Option<String>,
    text: &str,
) -> Result<Event, String> {
    let artifact = titled(Artifact::of_file(holdings.put(name, text.as_bytes())?), title);
    Ok(ArtifactPublished { artifact, recipe: None }.into())
}

pub fn titled(artifact: Artifact, title: Option<String>) -> Artifact {
    let title = given(title).map(|title| rutter_core::text::one_line(&title, TITLE_CHARS));
    Artifact { title: title.unwrap_or(artifact.title), ..artifact }
}

fn copy(
    copies: &[(ArtifactFile, Target, bool)],
    holdings: &Holdings,
    umask: u32,
) -> Result<Output, String> {
    let mut output = Output::text("Copied:");
    for (file, target, exists) in copies {
        target.recheck()?;
        let bytes = holdings.read(file).map_err(sentence)?;
        let write = |place: Pinned| {
            if *exists {
                store::overwrite(&place.path, &bytes)
            } else {
                store::create(&place.path, &bytes, umask)
            }
        };
        Pinned::new(&target.real, umask)
            .and_then(write)
            .map_err(|error| format!("Cannot write {}: {error}. {}", target.shown, output.text))?;
        output.text += &format!("\n{}", target.shown);
        output.files.push(FileVersion { path: target.real.clone(), sha256: file.sha256.clone() });
    }
    Ok(output)
}
