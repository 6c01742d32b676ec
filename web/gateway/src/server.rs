//! The gateway's life: take the port, attach to the host, serve, and stop.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use actix_web::dev::{Server, ServerHandle};
use actix_web::http::KeepAlive;
use actix_web::middleware::from_fn;
use actix_web::web::Data;
use actix_web::{App, HttpServer};
use rutter_client::{Host, Identity, Target};
use rutter_core::id::SessionId;
use rutter_core::protocol::{GatewayInfo, Work};

use crate::address::Address;
use crate::desktop::FolderDialog;
use crate::link::Link;
use crate::log::LogLevel;
use crate::login::{Login, LoginSocket};
use crate::routes;
use crate::security::{self, Lifetime, Secrets};
use crate::state::State;
use crate::streams::{self, Streams};
use crate::ui::Ui;

/// Longer than a browser keeps an idle connection, so that no request meets one that is closing.
const KEEP_ALIVE: std::time::Duration = std::time::Duration::from_secs(6 * 60);

pub struct Options {
    pub address: Address,
    pub target: Target,
    /// The world of every run that the browser starts.
    pub identity: Identity,
}

pub struct Gateway {
    state: Arc<State>,
    server: ServerHandle,
    login_socket: anyhow::Result<LoginSocket>,
    first_page: String,
}

impl Gateway {
    pub async fn start(Options { mut address, target, identity }: Options) -> anyhow::Result<Self> {
        let listener = address.bind()?;
        let (flags, cwd) = (identity.flags.clone(), identity.cwd.clone());
        let link = Link::new(target.clone(), identity);
        let opened = link.connection().await?.open_workspace(&cwd).await?;
        // They would show this machine's folders to someone who sits at another.
        let is_local = !address.allows_remote();
        let folder_dialog = is_local.then(FolderDialog::find).flatten();
        let state = Arc::new(State {
            info: GatewayInfo {
                version: env!("CARGO_PKG_VERSION").to_owned(),
                workspace_id: opened.workspace.id,
                remote: !is_local,
                read_only: flags.read_only,
                trust_fixed: flags.trust_project || flags.config.is_some(),
                folder_dialog: folder_dialog.is_some(),
                folder_browser: is_local,
            },
            address,
            secrets: Secrets::new()?,
            link,
            streams: Streams::from_environment(),
            ui: Ui::from_environment(),
            folder_dialog,
            log_level: LogLevel::from_environment(),
        });
        let server = listen(listener, state.clone().into())?;
        let handle = server.handle();
        tokio::spawn(server);
        let login_socket = LoginSocket::listen(&target, state.clone());
        Ok(Self { state, server: handle, login_socket, first_page: String::new() })
    }

    /// The host, as the client that the browser is.
    pub async fn host(&self) -> Result<Host, rutter_client::Error> {
        Ok(Host::clone(&*self.state.link.connection().await?))
    }

    /// Makes later logins lead to this session.
    pub fn land_on(&mut self, session: &SessionId) {
        self.first_page = format!("s/{session}");
    }

    /// Returns once a browser has begun to follow events.
    pub async fn first_visit(&self) {
        self.state.streams.opened.notified().await;
    }

    pub fn login(&self) -> io::Result<Login> {
        self.mint(Lifetime::UntilUsed)
    }

    /// Other users can read a command's arguments, so the browser gets a token of its own, which
    /// soon expires.
    pub fn open_browser(&self) -> io::Result<()> {
        rutter_client::open_browser(&self.mint(Lifetime::Brief)?.url())
    }

    /// What the user should know before going on.
    pub fn warnings(&self) -> Vec<String> {
        let remote = self.state.address.allows_remote().then(|| {
            "--allow-remote encrypts nothing, so whoever can read the traffic can run commands as \
             you; an SSH tunnel is safer"
                .to_owned()
        });
        let no_logins = self.login_socket.as_ref().err();
        let no_logins = no_logins.map(|why| format!("`rutter serve login` will not work: {why:#}"));
        [remote, self.state.ui.problem(), no_logins].into_iter().flatten().collect()
    }

    /// Gives the runs that had not ended.
    pub async fn stop(self) -> Vec<Work> {
        drop(self.login_socket);
        let work = self.state.link.work().await;
        // Streams never end by themselves, and runs are the host's, so there is nothing to wait for.
        self.server.stop(false).await;
        self.state.link.close().await;
        work
    }

    fn mint(&self, lifetime: Lifetime) -> io::Result<Login> {
        let mut login = Login::mint(&self.state, lifetime)?;
        login.page.clone_from(&self.first_page);
        Ok(login)
    }
}

fn listen(listener: TcpListener, state: Data<State>) -> io::Result<Server> {
    let server = HttpServer::new(move || {
        App::new()
            .app_data(state.clone())
            .wrap(from_fn(security::guard))
            .configure(routes::configure)
    })
    .on_connect(streams::keep_socket)
    // Otherwise a browser that hangs up is not noticed until something is written to it.
    .h1_allow_half_closed(false)
    .keep_alive(KeepAlive::Timeout(KEEP_ALIVE))
    .tcp_nodelay(true)
    .disable_signals()
    .workers(1);
    Ok(server.listen(listener)?.run())
}
