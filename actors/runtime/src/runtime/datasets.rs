//! Takes in files of tables, and gives pages of their rows.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use rutter_core::artifact::is_plain_path;
use rutter_core::dataset::Dataset;
use rutter_core::permission::Intent;
use rutter_core::protocol::{DataFile, Ingestion, MAX_ATTACHMENTS, RowQuery, Rows};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::Command;
use rutter_data::{Database, Format, Progress};
use rutter_tools::Holdings;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;

use super::Runtime;
use crate::client::Client;
use crate::services::blocking;

const SAMPLE_ROWS: usize = 5;

impl Runtime {
    /// Returns once the file is stored. Reading it stops if its news is dropped.
    pub async fn upload_dataset(
        &self,
        client: &Client,
        name: String,
        announced_bytes: u64,
        upload: impl Stream<Item = Result<Bytes, Refusal>>,
    ) -> Result<mpsc::Receiver<Ingestion>, Refusal> {
        client.authorise(Intent::Start)?;
        check_name(&name)?;
        let check_size = |bytes| {
            Format::check_size(bytes)
                .map_err(|problem| Refusal::new(ErrorCode::PayloadTooLarge, problem))
        };
        check_size(announced_bytes)?;
        let holdings = self.services.holdings(Arc::default());
        let unstored = |error: String| {
            Refusal::new(ErrorCode::Internal, format!("cannot keep the upload: {error}"))
        };
        let (file, path) = holdings.tables.draft().map_err(unstored)?.into_parts();
        let (mut file, mut bytes, mut upload) =
            (tokio::fs::File::from_std(file), 0, std::pin::pin!(upload));
        while let Some(chunk) = upload.next().await.transpose()? {
            bytes += chunk.len() as u64;
            check_size(bytes)?;
            file.write_all(&chunk).await.map_err(|error| unstored(error.to_string()))?;
        }
        file.flush().await.map_err(|error| unstored(error.to_string()))?;
        let (news, heard) = mpsc::channel(2);
        tokio::task::spawn_blocking(move || {
            let stored = std::fs::File::open(&path)
                .map_err(|error| error.to_string())
                .and_then(|file| holdings.put_file(file));
            drop(path);
            let tell = |share| {
                !matches!(
                    news.try_send(Ingestion::Progress(share)),
                    Err(mpsc::error::TrySendError::Closed(_))
                )
            };
            let read = stored
                .map_err(unstored)
                .and_then(|sha256| open(&holdings, &DataFile { sha256, name }, &tell));
            _ =
                news.blocking_send(read.map_or_else(Ingestion::Error, |database| {
                    Ingestion::Dataset(database.dataset)
                }));
        });
        Ok(heard)
    }

    pub async fn dataset(&self, file: DataFile) -> Result<Dataset, Refusal> {
        self.with_database(file, |database| Ok(database.dataset)).await
    }

    pub async fn dataset_rows(
        &self,
        file: DataFile,
        wanted: RowQuery,
        limit: usize,
    ) -> Result<Rows, Refusal> {
        self.with_database(file, move |database| database.rows(&wanted, limit)).await
    }

    pub async fn datasets(&self, session: &str) -> Result<Vec<Dataset>, Refusal> {
        Ok(self.state(&self.find(session).await?).await?.datasets().to_vec())
    }

    /// The commands that add the files to a session, and what its model is told of them.
    pub(super) async fn attach(
        &self,
        files: Vec<DataFile>,
    ) -> Result<(Vec<Command>, String), Refusal> {
        if files.len() > MAX_ATTACHMENTS {
            return Err(Refusal::invalid(format!(
                "a prompt takes at most {MAX_ATTACHMENTS} tables; send fewer"
            )));
        }
        let (mut commands, mut summaries) = (Vec::new(), String::new());
        for file in files {
            check_name(&file.name)?;
            let summarise = |database: Database| {
                let sample = database.rows(&RowQuery::default(), SAMPLE_ROWS)?.rows;
                Ok((
                    database.dataset.summary(database.dataset.sheet(None)?, &sample),
                    database.dataset,
                ))
            };
            let (summary, dataset) = self.with_database(file, summarise).await?;
            summaries.extend(["\n\n", &summary]);
            commands.push(Command::Attach(dataset));
        }
        Ok((commands, summaries))
    }

    async fn with_database<T: Send + 'static>(
        &self,
        file: DataFile,
        work: impl FnOnce(Database) -> Result<T, String> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (holdings, stopping) =
            (self.services.holdings(Arc::default()), self.services.stopping.clone());
        blocking(move || {
            work(open(&holdings, &file, &|_| !stopping.is_cancelled())?).map_err(Refusal::invalid)
        })
        .await?
    }
}

fn open(holdings: &Holdings, file: &DataFile, progress: Progress) -> Result<Database, Refusal> {
    holdings.database(&file.name, &file.sha256, progress).map_err(unsupported)
}

fn check_name(name: &str) -> Result<(), Refusal> {
    if !is_plain_path(name) || name.contains('/') {
        return Err(Refusal::invalid(
            "a file's name has no folder in it, and does not start with a dot; rename it",
        ));
    }
    Format::of(name).map(drop).map_err(unsupported)
}

fn unsupported(problem: String) -> Refusal {
    Refusal::new(ErrorCode::DatasetUnsupported, problem)
}
