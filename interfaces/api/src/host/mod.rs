//! The host's life: win the state folder, serve, and leave when nothing needs it.

mod claim;
mod offline;
mod platform;

pub use offline::{inspect_store, repair_store};

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use actix_web::body::MessageBody;
use actix_web::dev::{Server, ServiceRequest, ServiceResponse};
use actix_web::middleware::{Next, from_fn};
use actix_web::rt::System;
use actix_web::web::Data;
use actix_web::{App, HttpServer};
use anyhow::Context;
use futures_util::FutureExt;
use rutter_core::protocol::{Health, PROTOCOL_VERSION, READY, Sharing, StateFolder};
use rutter_core::refusal::ErrorCode;
use rutter_runtime::{Closing, Runtime, VERSION};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::error::ApiError;
use crate::routes;
use crate::state::Host;

const MAX_LOG_BYTES: u64 = 4 << 20;
/// How long the client that started the host gets to attach, however short the idle time.
const FIRST_CLIENT_PATIENCE: Duration = Duration::from_secs(10);
/// How long streams get to send their last frames.
const DRAIN: Duration = Duration::from_millis(500);

pub struct HostOptions {
    /// Its real path.
    pub state_folder: PathBuf,
    /// A private host ends when its standard input does.
    pub sharing: Sharing,
    /// Remove the state folder on exit.
    pub temporary: bool,
    pub idle: Duration,
    /// What the starter knows about this binary and this place, to compare with later clients.
    pub build: u64,
    pub namespaces: Vec<String>,
    pub log_level: LevelFilter,
    /// Those of the starter's variables that say where its plugins are. No run uses them.
    pub likely_env: BTreeMap<String, String>,
}

/// Marks a connection from the user who runs the host.
struct SameUser;

/// Runs the host. It prints one line, [`READY`] or why not, and then lets go of its output.
pub fn serve(options: HostOptions) -> ExitCode {
    platform::detach();
    let outcome = run(&options);
    if options.temporary {
        _ = fs::remove_dir_all(&options.state_folder);
    }
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            announce(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(options: &HostOptions) -> anyhow::Result<()> {
    let folder = StateFolder::new(options.state_folder.clone(), platform::user());
    let Some(_lock) = claim::lock(&folder, options.sharing)? else {
        announce(READY);
        return Ok(());
    };
    open_log(&folder, options)
        .with_context(|| format!("cannot write {}", folder.log_file().display()))?;
    System::new().block_on(async {
        let runtime = Runtime::open(folder.path(), &options.likely_env).await?;
        let socket = folder.socket(options.sharing);
        let server = start_server(claim::bind(&socket)?, describe(&runtime, &folder, options))?;
        let (handle, server) = (server.handle(), actix_web::rt::spawn(server));
        let leaving = reason_to_leave(&runtime, options)?;
        announce(READY);
        tracing::info!(pid = std::process::id(), version = VERSION, "the host started");

        let reason = leaving.await;
        tracing::info!(reason, "the host is stopping");
        // From here on, new clients start a host of their own, which waits for the lock.
        _ = fs::remove_file(&socket);
        runtime.stop().await;
        _ = tokio::time::timeout(DRAIN, runtime.activity().idle_for(Duration::ZERO)).await;
        _ = tokio::time::timeout(DRAIN, handle.stop(true)).await;
        server.abort();
        runtime.close(if options.temporary { Closing::Quick } else { Closing::Tidy });
        Ok(())
    })
}

fn describe(runtime: &Runtime, folder: &StateFolder, options: &HostOptions) -> Host {
    let health = Health {
        name: "rutter".to_owned(),
        version: VERSION.to_owned(),
        protocol_version: PROTOCOL_VERSION,
        build: options.build,
        capabilities: Vec::new(),
    };
    Host {
        runtime: runtime.clone(),
        clients: Default::default(),
        health,
        folder: folder.clone(),
        socket: folder.socket(options.sharing),
        namespaces: options.namespaces.clone(),
    }
}

fn start_server(listener: UnixListener, host: Host) -> io::Result<Server> {
    let host = Data::new(host);
    let server = HttpServer::new(move || {
        App::new().app_data(host.clone()).wrap(from_fn(same_user_only)).configure(routes::configure)
    })
    .on_connect(|connection, marks| {
        let peer = connection
            .downcast_ref::<tokio::net::UnixStream>()
            .and_then(|stream| stream.peer_cred().ok());
        if peer.is_some_and(|peer| peer.uid() == platform::user()) {
            marks.insert(SameUser);
        }
    })
    // Otherwise a client that dies is not noticed until something is written to it.
    .h1_allow_half_closed(false)
    .keep_alive(actix_web::http::KeepAlive::Os)
    .disable_signals()
    .workers(1);
    Ok(server.listen_uds(listener)?.run())
}

async fn same_user_only(
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    if request.conn_data::<SameUser>().is_none() {
        let message = "this host belongs to another user; use --standalone, or another --db";
        return Err(ApiError::new(ErrorCode::ForbiddenClient, message).into());
    }
    next.call(request).await
}

fn reason_to_leave(
    runtime: &Runtime,
    options: &HostOptions,
) -> io::Result<impl Future<Output = &'static str> + use<>> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // Handled rather than ignored, since commands would inherit an ignored signal.
    let hangup = signal(SignalKind::hangup())?;
    let (runtime, idle, is_shared) =
        (runtime.clone(), options.idle, options.sharing == Sharing::Shared);
    if !is_shared {
        let stopping = runtime.stopping().clone();
        std::thread::spawn(move || {
            _ = io::stdin().read_to_end(&mut Vec::new());
            stopping.cancel();
        });
    }
    let first_client =
        tokio::time::timeout(FIRST_CLIENT_PATIENCE, runtime.activity().next_change());
    Ok(async move {
        let _hangup = hangup;
        let idleness = first_client.then(|_| runtime.activity().idle_for(idle));
        tokio::select! {
            () = idleness, if is_shared => "it is idle",
            () = runtime.stopping().cancelled() => "it was asked to, its client ended, or a write failed",
            _ = terminate.recv() => "SIGTERM",
            _ = interrupt.recv() => "SIGINT",
        }
    })
}

/// Standard error becomes the log, so that a panic's message lands there too.
fn open_log(folder: &StateFolder, options: &HostOptions) -> io::Result<()> {
    let path = folder.log_file();
    if path.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
        fs::rename(&path, path.with_extension("log.old"))?;
    }
    platform::redirect_stderr(&File::options().create(true).append(true).open(path)?)?;
    let targets = Targets::new()
        .with_target("rutter", options.log_level)
        .with_default(options.log_level.min(LevelFilter::WARN));
    tracing_subscriber::registry()
        .with(fmt::layer().with_writer(io::stderr).with_target(false))
        .with(targets)
        .init();
    Ok(())
}

fn announce(line: &str) {
    // The starter may be gone already, which is no reason to stop.
    _ = writeln!(io::stdout(), "{line}");
    _ = platform::release_stdout();
}
