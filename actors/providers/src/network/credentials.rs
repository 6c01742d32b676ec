//! Supplies a connection's key, and remembers each one so that it can be masked.

use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use secrecy::{ExposeSecret, SecretString};
use tokio::io::{self, AsyncRead, AsyncReadExt};
use tokio::process::Command;

use crate::failure::Fault;
use crate::setup::{Key, KeyCommand};

pub(super) struct Credentials {
    source: Arc<Key>,
    /// Held while the command runs, so that requests made together run it once.
    current: tokio::sync::Mutex<Option<SecretString>>,
    printed: Mutex<Vec<SecretString>>,
}

impl Credentials {
    pub fn new(source: Arc<Key>) -> Self {
        Self { source, current: tokio::sync::Mutex::default(), printed: Mutex::default() }
    }

    pub async fn key(&self) -> Result<Option<SecretString>, Fault> {
        let mut current = self.current.lock().await;
        if current.is_none() {
            let key: SecretString = match &*self.source {
                Key::None => return Ok(None),
                Key::Variable { value, .. } | Key::Stored(value) => return Ok(Some(value.clone())),
                Key::Command(command) => run(command).await.map_err(Fault::KeyCommand)?,
                Key::Supplied(supplier) => {
                    let was_refused = !self.printed().is_empty();
                    (supplier.supply)(was_refused).await.map_err(Fault::KeySupplier)?.into()
                }
            };
            self.printed().push(key.clone());
            *current = Some(key);
        }
        Ok(current.clone())
    }

    pub fn can_renew(&self) -> bool {
        matches!(*self.source, Key::Command(_) | Key::Supplied(_))
    }

    /// Forgets a key that was refused, unless another request has replaced it already.
    pub async fn discard(&self, refused: &SecretString) {
        self.current.lock().await.take_if(|key| key.expose_secret() == refused.expose_secret());
    }

    pub fn used(&self) -> Vec<SecretString> {
        match &*self.source {
            Key::Variable { value, .. } | Key::Stored(value) => vec![value.clone()],
            Key::None | Key::Command(_) | Key::Supplied(_) => self.printed().clone(),
        }
    }

    fn printed(&self) -> MutexGuard<'_, Vec<SecretString>> {
        self.printed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Long enough to unlock a password manager.
const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_OUTPUT: u64 = 32 << 10;

/// The key, or else the end of a sentence about the command. Its output is never quoted.
async fn run(command: &KeyCommand) -> Result<SecretString, String> {
    let mut child = Command::new("/bin/sh")
        .args(["-c", &command.line])
        .env_clear()
        .envs(&command.env)
        .current_dir(&command.cwd)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()
        .map_err(|error| format!("could not start ({error})"))?;
    let mut group = GroupGuard(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let (mut printed, mut complaint) = (Vec::new(), Vec::new());
    let status = tokio::time::timeout(TIME_LIMIT, async {
        let reading =
            async { tokio::join!(read(stdout, &mut printed), read(stderr, &mut complaint)) };
        tokio::pin!(reading);
        tokio::select! {
            _ = &mut reading => child.wait().await,
            status = child.wait() => {
                // An agent that the command started may hold its pipes open for good.
                let _ = tokio::time::timeout(Duration::from_millis(500), reading).await;
                status
            }
        }
    })
    .await
    .map_err(|_| format!("did not finish in {TIME_LIMIT:?}"))?
    .map_err(|error| format!("could not be waited for ({error})"))?;
    group.0 = None;
    if !status.success() {
        let complaint = String::from_utf8_lossy(&complaint);
        let last_line = complaint.lines().rfind(|line| !line.trim().is_empty());
        let detail = last_line.map(|line| format!(": {line}")).unwrap_or_default();
        return Err(format!("failed ({status}{detail})"));
    }
    match String::from_utf8_lossy(&printed).trim() {
        "" => Err("printed nothing".to_owned()),
        key if key.bytes().all(|byte| byte.is_ascii_graphic())
            && (printed.len() as u64) < MAX_OUTPUT =>
        {
            Ok(key.into())
        }
        _ => Err("printed more than a key".to_owned()),
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, into: &mut Vec<u8>) -> io::Result<()> {
    if let Some(pipe) = pipe {
        let mut pipe = pipe.take(MAX_OUTPUT);
        while pipe.read_buf(into).await? > 0 {}
    }
    Ok(())
}

/// Ends a command that is given up, with all that it started.
struct GroupGuard(Option<Pid>);

impl Drop for GroupGuard {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            // It may have ended by itself just now.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
