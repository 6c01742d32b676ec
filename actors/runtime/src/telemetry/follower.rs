//! Reads events, and sends their spans in batches. While it sends it reads nothing, so a slow
//! collector leaves the backlog in the log.

use std::sync::Arc;
use std::time::Duration;

use rutter_core::id::{RunId, SessionId};
use rutter_core::model::ModelAddress;
use rutter_core::refusal::Refusal;
use rutter_eventstore::Recorded;
use rutter_resources::config::TelemetrySettings;
use rutter_telemetry::{Collector, Content, Span, Subject, Tracer};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::origin;
use crate::client::Client;
use crate::journal::{decode, session_stream};
use crate::services::{Services, blocking};

/// With content, this many stay within what collectors take in one request.
const BATCH_SPANS: usize = 64;
/// The longest that a finished span waits for others.
const BATCH_DELAY: Duration = Duration::from_secs(2);
const RETRY_DELAYS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

pub enum Traced {
    Run { id: RunId, first_seq: u64, ancestors: Vec<SessionId> },
    Aside(ModelAddress),
}

pub struct Job {
    pub services: Arc<Services>,
    pub client: Arc<Client>,
    pub settings: TelemetrySettings,
    pub session: SessionId,
    /// A resumed run is folded from its start, but spans that ended by here were an earlier host's.
    pub news_after: u64,
    /// Once this fires, the log holds all that there is to trace.
    pub over: CancellationToken,
}

impl Job {
    pub async fn follow(&self, traced: Traced) -> Result<(), Refusal> {
        let (settings, client) = (self.settings.clone(), self.client.clone());
        let collector = blocking(move || super::collector(&settings, &client)).await?;
        let collector = collector.map_err(|problem| Refusal::invalid(problem.to_string()))?;
        let (mut tracer, mut seq) = self.tracer(traced).await?;

        let (journal, stream) = (&self.services.journal, session_stream(&self.session));
        let mut subscription = journal.store.subscribe(vec![(stream.clone(), seq)]);
        let (mut batch, mut due, mut last_seq) = (Vec::new(), Instant::now(), None);
        while !tracer.is_done() && last_seq.is_none_or(|last| seq < last) {
            tokio::select! {
                page = subscription.next() => {
                    let page = page.map_err(|error| journal.refusal(&error))?;
                    seq = page.last().map_or(seq, |recorded| recorded.seq);
                    if batch.is_empty() {
                        due = Instant::now() + BATCH_DELAY;
                    }
                    let spans;
                    (tracer, spans) = self.fold(tracer, page).await?;
                    batch.extend(spans);
                    if batch.len() >= BATCH_SPANS {
                        self.deliver(&collector, &mut batch).await;
                    }
                }
                () = sleep_until(due), if !batch.is_empty() => {
                    self.deliver(&collector, &mut batch).await
                }
                () = self.over.cancelled(), if last_seq.is_none() => {
                    let stream = stream.clone();
                    last_seq = Some(journal.with(move |store| store.head(&stream)).await?);
                }
            }
        }
        self.deliver(&collector, &mut batch).await;
        Ok(())
    }

    /// With the `seq` after which it starts.
    async fn tracer(&self, traced: Traced) -> Result<(Tracer, u64), Refusal> {
        let (subject, seq) = match traced {
            Traced::Aside(address) => (Subject::Aside(address), self.news_after),
            Traced::Run { id, first_seq, ancestors } => {
                let (client, session, run) =
                    (self.client.clone(), self.session.clone(), id.clone());
                let parent = self.services.journal.with(move |store| {
                    origin::parent_of(store, &ancestors, &session, &run, &client.env)
                });
                (Subject::Run { id, parent: parent.await? }, first_seq.saturating_sub(1))
            }
        };
        let content =
            if self.settings.include_content { Content::Included } else { Content::Withheld };
        Ok((Tracer::new(self.session.clone(), subject, content), seq))
    }

    /// Off the actors' thread, since events can be large.
    async fn fold(
        &self,
        mut tracer: Tracer,
        page: Vec<Recorded>,
    ) -> Result<(Tracer, Vec<Span>), Refusal> {
        let news_after = self.news_after;
        blocking(move || {
            let entries = page.iter().filter_map(decode);
            let spans =
                entries.filter_map(|entry| tracer.apply(&entry).filter(|_| entry.seq > news_after));
            let spans = spans.collect();
            (tracer, spans)
        })
        .await
    }

    /// Empties the batch, whether or not the collector takes it.
    async fn deliver(&self, collector: &Collector, batch: &mut Vec<Span>) {
        let stopped = &self.services.stopped;
        for spans in std::mem::take(batch).chunks(BATCH_SPANS) {
            let mut delays = RETRY_DELAYS.into_iter();
            while let Err(problem) = collector.send(spans).await {
                let Some(delay) =
                    delays.next().filter(|_| problem.may_pass && !stopped.is_cancelled())
                else {
                    self.services.telemetry.note_loss(problem);
                    break;
                };
                // A host that is stopping makes one more try, at once.
                stopped.run_until_cancelled(sleep(delay)).await;
            }
        }
    }
}
