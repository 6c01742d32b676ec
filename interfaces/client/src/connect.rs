//! Reaches a host that fits this client: finds one, replaces one that is out of date, or starts one.

use std::fs::File;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rutter_core::protocol::{Attach, Frame, Health, PROTOCOL_VERSION, Sharing, StateFolder};
use rutter_core::refusal::{ErrorCode, Refusal};
use tokio::process::Child;
use tokio::task::AbortHandle;

use crate::identity::{Identity, is_newer_than, namespaces, output_files, umask};
use crate::launch::{Keep, launch};
use crate::transport::Transport;
use crate::{Error, Host, location};

/// Each try can meet a host that is just leaving.
const TRIES: usize = 4;
const EXIT_PATIENCE: Duration = Duration::from_secs(30);

/// Which host to use.
#[derive(Clone, Debug)]
pub struct Target {
    /// This binary, found at start-up because an upgrade may replace it later.
    pub program: PathBuf,
    pub db: Option<PathBuf>,
    pub sharing: Sharing,
}

/// An attached client. The host takes its dropping as the client's end.
pub struct Connection {
    host: Host,
    attachment: AbortHandle,
    private_host: Option<Child>,
}

impl Target {
    /// The folder that `--db` names, or else the user's own, if it exists.
    pub fn existing_folder(&self) -> Result<Option<StateFolder>, Error> {
        Ok(location::existing(&location::state_path(self.db.as_deref())?))
    }

    /// The same folder, made if need be.
    pub fn create_folder(&self) -> Result<StateFolder, Error> {
        location::create(&location::state_path(self.db.as_deref())?)
    }

    /// The shared host, if that is the target and one is running. This starts nothing.
    pub async fn running_host(&self) -> Result<Option<Host>, Error> {
        let Some(folder) = self.existing_folder()?.filter(|_| self.sharing == Sharing::Shared)
        else {
            return Ok(None);
        };
        let host = Host::new(Transport::new(folder, Sharing::Shared)?);
        Ok(probe(&host).await?.map(|_| host))
    }

    pub async fn connect(&self, identity: Identity) -> Result<Connection, Error> {
        let request = attach_request(identity);
        let (folder, keep) = match (self.sharing, self.db.as_deref()) {
            (Sharing::Private, None) => (location::temporary()?, Keep::Nothing),
            _ => (self.create_folder()?, Keep::Store),
        };
        if self.sharing == Sharing::Private {
            let child = launch(&self.program, &folder, self.sharing, keep).await?;
            return Connection::attach(
                Transport::new(folder, self.sharing)?,
                &request,
                Some(child),
            )
            .await;
        }
        let mut tries = 1;
        loop {
            match self.connect_shared(&folder, &request).await {
                Err(error) if error.is_host_gone() && tries < TRIES => tries += 1,
                outcome => return outcome,
            }
        }
    }

    async fn connect_shared(
        &self,
        folder: &StateFolder,
        request: &Attach,
    ) -> Result<Connection, Error> {
        let transport = || Transport::new(folder.clone(), Sharing::Shared);
        let found = Host::new(transport()?);
        if let Some(health) = probe(&found).await?
            && !make_way(&self.program, &found, &health).await?
        {
            return Connection::attach(found.transport, request, None).await;
        }
        let mut child = launch(&self.program, folder, Sharing::Shared, Keep::Store).await?;
        tokio::spawn(async move { child.wait().await });
        Connection::attach(transport()?, request, None).await
    }
}

impl Connection {
    async fn attach(
        mut transport: Transport,
        request: &Attach,
        private_host: Option<Child>,
    ) -> Result<Self, Error> {
        let mut frames = Host::new(transport.clone()).attach(request).await?;
        let Frame::Attached { client_id } = frames.next().await? else {
            return Err(Error::Unreadable("it did not name this client".to_owned()));
        };
        transport.client = Some(client_id);
        let attachment =
            tokio::spawn(async move { while frames.next().await.is_ok() {} }).abort_handle();
        Ok(Self { host: Host::new(transport), attachment, private_host })
    }

    /// One more client of the same host. A private host still ends with this one.
    pub async fn attach_another(&self, identity: Identity) -> Result<Self, Error> {
        Self::attach(self.host.transport.clone(), &attach_request(identity), None).await
    }

    /// False once the host has gone, or this client has left.
    pub fn is_attached(&self) -> bool {
        !self.attachment.is_finished()
    }

    /// Ends the attachment, and with it any work that was tied to it. Reading still works.
    pub fn leave(&self) {
        self.attachment.abort();
    }

    /// Also waits for a private host to end, so that its store is free when this process is gone.
    pub async fn close(mut self) {
        self.leave();
        if let Some(mut child) = self.private_host.take() {
            _ = child.wait().await;
        }
    }
}

impl Deref for Connection {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.host
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.leave();
    }
}

impl Host {
    /// After a stop: returns once the host has let go of its state folder.
    pub async fn wait_until_gone(self) {
        let (folder, deadline) = (self.transport.folder.clone(), Instant::now() + EXIT_PATIENCE);
        // An open connection would keep it waiting.
        drop(self);
        let is_held = || File::open(folder.lock_file()).is_ok_and(|lock| lock.try_lock().is_err());
        while is_held() && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

fn attach_request(Identity { kind, cwd, env, flags }: Identity) -> Attach {
    Attach {
        output_files: output_files(&cwd),
        protocol_version: PROTOCOL_VERSION,
        kind,
        cwd,
        env,
        flags,
        umask: Some(umask()),
        namespaces: namespaces(),
    }
}

async fn probe(host: &Host) -> Result<Option<Health>, Error> {
    match host.health().await {
        Ok(health) => Ok(Some(health)),
        Err(error) if error.is_host_gone() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Whether the host has agreed to leave for this client's. A busy one stays, if it can be used.
async fn make_way(program: &Path, host: &Host, health: &Health) -> Result<bool, Error> {
    let fits = health.protocol_version == PROTOCOL_VERSION;
    if fits && !is_newer_than(program, health) {
        return Ok(false);
    }
    match host.stop_if_idle().await {
        Ok(_) => Ok(true),
        Err(error) if error.code() != Some(ErrorCode::RunsActive) => Err(error),
        Err(_) if fits => Ok(false),
        Err(_) => {
            let status = host.status().await?;
            let work = status.work.iter().map(|work| {
                format!("{} ({})", work.session_id, work.title.as_deref().unwrap_or("untitled"))
            });
            let busy_with = work.chain(
                (status.clients > 0).then(|| format!("{} attached clients", status.clients)),
            );
            let message = format!(
                "a host of version {} cannot serve this client, and is busy with {}; wait for that, or run `rutter host stop`",
                health.version,
                busy_with.collect::<Vec<_>>().join(", ")
            );
            Err(Refusal::new(ErrorCode::ProtocolMismatch, message).into())
        }
    }
}
