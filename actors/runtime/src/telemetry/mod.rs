//! Exports runs as OpenTelemetry spans. Each traced run has a follower of its own, which is a
//! cursor into the log: no run waits for it, and with telemetry off there is none.

mod follower;
mod origin;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rutter_core::session::Session;
use rutter_resources::config::TelemetrySettings;
use rutter_telemetry::{Collector, Problem, is_switched_off};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::activity::Activity;
use crate::client::Client;
use crate::services::{Services, now};
use crate::world::World;
use follower::{Job, Traced};

/// How long a stopping host waits for collectors.
const FLUSH_PATIENCE: Duration = Duration::from_secs(2);
/// Followers outlive their runs while a collector is slow, so they too are bounded.
const MAX_FOLLOWERS: usize = 1_024;

#[derive(Default)]
pub struct Telemetry {
    followers: Activity,
    last_loss: Mutex<Option<String>>,
}

impl Telemetry {
    /// For a host whose runs have recorded their last events.
    pub async fn flush(&self) {
        let flushed = self.followers.idle_for(Duration::ZERO);
        if self.followers.count() > 0
            && tokio::time::timeout(FLUSH_PATIENCE, flushed).await.is_err()
        {
            self.note_loss("the collector had not answered when the host stopped; make it quicker");
        }
    }

    /// When this host last gave spans up, and why.
    pub fn last_loss(&self) -> Option<String> {
        self.last_loss.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn note_loss(&self, cause: impl ToString) {
        let cause = cause.to_string();
        tracing::warn!("spans were lost: {cause}");
        let loss = format!("spans were lost at {}: {cause}", now());
        *self.last_loss.lock().unwrap_or_else(PoisonError::into_inner) = Some(loss);
    }
}

pub fn is_on(settings: &TelemetrySettings, client: &Client) -> bool {
    settings.enabled && !is_switched_off(&client.env)
}

/// Blocks.
pub fn collector(settings: &TelemetrySettings, client: &Client) -> Result<Collector, Problem> {
    Collector::new(settings.endpoint.as_deref(), &client.env, &client.cwd)
}

/// Traces the session's open run, which is about to start or to be resumed.
pub fn trace_run(services: &Arc<Services>, world: &World, session: &Session) {
    if is_on(&world.config.telemetry, &world.client)
        && let Some(run) = &session.overview.last_run
    {
        let ancestors = session.overview.session.ancestors().to_vec();
        let traced = Traced::Run { id: run.id.clone(), first_seq: run.first_seq, ancestors };
        start(services, world, session, traced, services.stopped.clone());
    }
}

/// Traces a side question's requests, until the guard is dropped.
pub fn trace_aside(
    services: &Arc<Services>,
    world: &World,
    session: &Session,
) -> Option<DropGuard> {
    is_on(&world.config.telemetry, &world.client).then(|| {
        let over = services.stopped.child_token();
        start(services, world, session, Traced::Aside(world.endpoint.address()), over.clone());
        over.drop_guard()
    })
}

fn start(
    services: &Arc<Services>,
    world: &World,
    session: &Session,
    traced: Traced,
    over: CancellationToken,
) {
    let telemetry = &services.telemetry;
    if telemetry.followers.count() >= MAX_FOLLOWERS {
        return telemetry.note_loss("too many runs are waiting for the collector; make it quicker");
    }
    let job = Job {
        services: services.clone(),
        client: world.client.clone(),
        settings: world.config.telemetry.clone(),
        session: session.overview.session.id.clone(),
        news_after: session.overview.seq,
        over,
    };
    let counted = telemetry.followers.begin();
    tokio::spawn(async move {
        if let Err(refusal) = job.follow(traced).await {
            job.services.telemetry.note_loss(refusal);
        }
        drop(counted);
    });
}
