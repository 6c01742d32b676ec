//! `/artifacts`: preview, open, save, copy, rerun and delete.

use std::io::Write;

use rutter_client::{Error, open_browser};
use rutter_core::artifact::{ArtifactInfo, ArtifactStatus, Preview, extension_of};
use rutter_core::protocol::{DataFile, ExportArtifact};
use rutter_core::text::{byte_size, code_span, escape_markdown, fenced};
use serde_json::Value;

use crate::app::App;
use crate::panels::{Field, Page, Picker, Row, Viewer};

const MOST_SHEETS: usize = 10;
const CELL_CHARS: usize = 80;
/// Their usual programs show them, and run nothing in them.
const OPENED_AS_THEY_ARE: [&str; 12] =
    ["csv", "docx", "gif", "jpeg", "jpg", "md", "pdf", "png", "tsv", "txt", "webp", "xlsx"];
/// A frame inherits its page's policy, so the artifact gets no network, as in the browser's viewer.
const ISOLATED: &str = r#"<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src data: blob: 'unsafe-inline' 'unsafe-eval'; connect-src 'none'; form-action 'none'"><body style="margin:0"><iframe sandbox="allow-scripts" style="display:block;width:100%;height:100vh;border:0" srcdoc=""#;

type Action = fn(&mut App, String, ArtifactInfo);

impl App {
    pub fn show_artifacts(&mut self, filter: &str) {
        let Some(session) = self.session_id() else {
            return self.flash("Nothing has been published yet.");
        };
        let (id, filter) = (session.clone(), filter.to_lowercase());
        self.call(
            async move |host| {
                Ok((host.artifacts(&id).await?.items, host.datasets(&id).await?.items))
            },
            move |app, (artifacts, datasets)| {
                let artifacts = artifacts.into_iter().map(|info| {
                    let (title, session) = (info.artifact.title.clone(), session.clone());
                    let expired =
                        if info.status == ArtifactStatus::Ready { "" } else { ", expired" };
                    (
                        format!("{title} {}", info.artifact.describe()),
                        Row::new(title, {
                            let info = info.clone();
                            move |app| app.offer_artifact_actions(session.clone(), info.clone())
                        })
                        .detail(&(info.artifact.describe() + expired)),
                    )
                });
                let datasets = datasets.into_iter().map(|dataset| {
                    let file =
                        DataFile { sha256: dataset.sha256.clone(), name: dataset.name.clone() };
                    (
                        dataset.name.clone(),
                        Row::new(&dataset.name, move |app| app.preview_table(file.clone()))
                            .detail(&dataset.describe()),
                    )
                });
                let rows: Vec<_> = artifacts
                    .chain(datasets)
                    .filter(|(words, _)| words.to_lowercase().contains(&filter))
                    .map(|(_, row)| row)
                    .collect();
                if rows.is_empty() {
                    app.flash("There is no such artifact in this session.")
                } else {
                    app.show(Picker::list("Artifacts", rows))
                }
            },
        );
    }

    fn offer_artifact_actions(&mut self, session: String, info: ArtifactInfo) {
        let (artifact, is_ready) = (&info.artifact, info.status == ArtifactStatus::Ready);
        let is_file = is_ready && artifact.only_file().is_some();
        let is_drawn = matches!(
            artifact.preview,
            Some(Preview::Markdown | Preview::Json | Preview::Text | Preview::Table)
        );
        let opens =
            is_isolated(&info) || OPENED_AS_THEY_ARE.contains(&&*extension_of(&artifact.file_name));
        let actions: [(_, _, Action); 7] = [
            ("Preview here", is_file && is_drawn, Self::preview),
            ("Open with the default app", is_file && opens, Self::open_outside),
            ("Copy to the workspace", is_ready, Self::ask_for_folder),
            ("Save as", is_ready, Self::ask_for_file),
            ("Details", true, |app, _, info| {
                app.show(Viewer::single(&info.artifact.title, details(&info)))
            }),
            ("Run again", info.recipe.is_some(), |app, session, info| {
                app.call(
                    async move |host| {
                        host.rerun_artifact(&session, info.artifact.id.as_str()).await
                    },
                    |_, _| {},
                )
            }),
            ("Delete", true, Self::confirm_deletion),
        ];
        let row = |(label, _, act): (&str, bool, Action)| {
            let (session, info) = (session.clone(), info.clone());
            Row::new(label, move |app| act(app, session.clone(), info.clone()))
        };
        let rows = actions.into_iter().filter(|(_, applies, _)| *applies).map(row).collect();
        let hint = if artifact.preview == Some(Preview::Page) && !is_file {
            "\nA page of several files opens in `rutter serve`."
        } else {
            ""
        };
        self.show(
            Picker::menu(&artifact.title, rows)
                .explained(&(artifact.describe() + hint))
                .on_escape("back", |app| app.show_artifacts("")),
        );
    }

    fn preview(&mut self, session: String, ArtifactInfo { artifact, .. }: ArtifactInfo) {
        if let (Some(Preview::Table), Some(file)) = (artifact.preview, artifact.only_file()) {
            return self
                .preview_table(DataFile { sha256: file.sha256.clone(), name: file.path.clone() });
        }
        let id = artifact.id.clone();
        self.call(
            async move |host| host.download_artifact(&session, id.as_str()).await,
            move |app, bytes| {
                let text = String::from_utf8_lossy(&bytes).into_owned();
                app.show(Viewer::single(
                    &artifact.title,
                    if artifact.preview == Some(Preview::Markdown) {
                        text
                    } else {
                        fenced(&extension_of(&artifact.file_name), &text)
                    },
                ));
            },
        );
    }

    fn preview_table(&mut self, file: DataFile) {
        let read = async move |host: rutter_client::Host| {
            let (dataset, mut pages) = (host.dataset(&file).await?, Vec::new());
            for sheet in dataset.sheets.iter().take(MOST_SHEETS) {
                let rows = host.first_rows(&file, &sheet.table).await?.rows;
                let cell = |cell: &Value| {
                    cell.as_str().map_or_else(
                        || if cell.is_null() { String::new() } else { cell.to_string() },
                        |text| escape_markdown(rutter_core::text::one_line(text, CELL_CHARS)),
                    )
                };
                let names =
                    sheet.columns.iter().map(|column| escape_markdown(&column.name)).collect();
                let rules = sheet
                    .columns
                    .iter()
                    .map(|column| if column.kind.is_numeric() { "--:" } else { "---" }.to_owned())
                    .collect();
                let lines = [names, rules]
                    .into_iter()
                    .chain(rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>()))
                    .map(|cells| format!("| {} |\n", cells.join(" | ")));
                let markdown = format!(
                    "{}\n\n{}",
                    escape_markdown(dataset.notes.join(" ")),
                    lines.collect::<String>()
                );
                pages.push(Page {
                    title: format!(
                        "{}, {}: {} of {} rows",
                        file.name,
                        sheet.name,
                        rows.len(),
                        sheet.rows
                    ),
                    markdown,
                });
            }
            Ok(pages)
        };
        self.call(read, |app, pages| app.show(Viewer::new(pages).opened_at(0)));
    }

    fn open_outside(&mut self, session: String, info: ArtifactInfo) {
        let open = async move |host: rutter_client::Host| {
            let mut bytes = host.download_artifact(&session, info.artifact.id.as_str()).await?;
            let mut suffix = format!(".{}", extension_of(&info.artifact.file_name));
            if is_isolated(&info) {
                let escaped =
                    String::from_utf8_lossy(&bytes).replace('&', "&amp;").replace('"', "&quot;");
                (bytes, suffix) =
                    (format!("{ISOLATED}{escaped}\"></iframe>").into(), ".html".to_owned());
            }
            let open = || {
                let (mut file, path) = tempfile::Builder::new()
                    .prefix("rutter-")
                    .suffix(&suffix)
                    .tempfile()?
                    .keep()?;
                file.write_all(&bytes)?;
                let path = path.display().to_string();
                Ok(open_browser(&path).map_or_else(
                    |problem| format!("It is in {path}, and was not opened: {problem}."),
                    |()| format!("Opened {path}."),
                ))
            };
            open().map_err(|error: std::io::Error| {
                Error::Launch(format!("cannot write a temporary file: {error}; save it instead"))
            })
        };
        self.call(open, |app, said| app.notice(rutter_core::view::Level::Info, said));
    }

    fn ask_for_folder(&mut self, session: String, info: ArtifactInfo) {
        let field = Field::new("Copy it into which folder?", move |app, target| {
            let (session, id, request) = (
                session.clone(),
                info.artifact.id.clone(),
                ExportArtifact { target, overwrite: false },
            );
            app.call(
                async move |host| host.export_artifact(&session, id.as_str(), &request).await,
                |_, _| {},
            );
        });
        self.show(field.holding("."));
    }

    fn ask_for_file(&mut self, session: String, ArtifactInfo { artifact, .. }: ArtifactInfo) {
        let field = Field::new("Save it as", move |app, name| {
            let (session, id) = (session.clone(), artifact.id.clone());
            app.call(
                async move |host| host.download_artifact(&session, id.as_str()).await,
                move |app, bytes| app.save_new(name, bytes),
            );
        });
        self.show(field.holding(&artifact.file_name));
    }

    fn confirm_deletion(&mut self, session: String, ArtifactInfo { artifact, .. }: ArtifactInfo) {
        let delete = move |app: &mut Self| {
            let (session, id) = (session.clone(), artifact.id.clone());
            app.call(
                async move |host| host.delete_artifact(&session, id.as_str()).await,
                |app, _| app.flash("Deleted."),
            );
        };
        self.show(Picker::menu(
            format!("Delete {}?", artifact.file_name),
            vec![Row::new("No", |app| app.show_artifacts("")), Row::new("Yes, delete it", delete)],
        ));
    }
}

fn is_isolated(info: &ArtifactInfo) -> bool {
    matches!(&*extension_of(&info.artifact.file_name), "html" | "htm" | "svg")
}

fn details(ArtifactInfo { artifact, status, created_at, recipe }: &ArtifactInfo) -> String {
    let mut text = format!(
        "{} is {}. {} published it at {created_at}, in {}.\n\n",
        code_span(artifact.id.as_str()),
        status.name(),
        code_span(&artifact.tool),
        code_span(artifact.call_id.as_str())
    );
    let inputs = recipe.iter().flat_map(|recipe| &recipe.inputs).map(|file| ("Input", file));
    for (role, file) in artifact.files.iter().map(|file| ("File", file)).chain(inputs) {
        text += &format!(
            "- {role} {}, {}, SHA-256 {}\n",
            code_span(&file.path),
            byte_size(file.bytes),
            code_span(file.sha256.short())
        );
    }
    text.extend(
        recipe
            .iter()
            .flat_map(|recipe| &recipe.rerun_of)
            .map(|id| format!("- A rerun of {}\n", code_span(id.as_str()))),
    );
    text + "\n" + &recipe.as_ref().map(|recipe| fenced("python", &recipe.code)).unwrap_or_default()
}
