//! What answers a run's requests: a provider's model, or a recording of one.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};
use std::time::SystemTime;

use rutter_archive::{Header, Record};
use rutter_core::event::Parentage;
use rutter_core::model::{ModelAddress, RequestParams, Usage};
use rutter_core::refusal::Refusal;
use rutter_providers::{Endpoint, ModelFacts};
use rutter_replay::rerun::{Cast, PREFIX, Role};
use rutter_resources::locations;

use crate::client::Client;

/// What stands for the provider, on every screen.
const RECORDING: &str = "recording";

#[derive(Clone)]
pub enum Responder {
    Provider(Box<Endpoint>),
    /// It has no address to send anything to.
    Recording(Arc<Recording>),
}

#[derive(Clone)]
pub struct Recording {
    pub role: Arc<Role>,
    pub is_redacted: bool,
    path: PathBuf,
    /// The file's size and time, as it was read.
    version: (u64, Option<SystemTime>),
}

impl Responder {
    pub fn address(&self) -> ModelAddress {
        match self {
            Self::Provider(endpoint) => endpoint.address(),
            Self::Recording(recording) => ModelAddress {
                model: short_name(&recording.path),
                provider: RECORDING.to_owned(),
                base_url: format!("{PREFIX}{}", recording.path.display()),
                ..ModelAddress::default()
            },
        }
    }

    pub fn params(&self, effort: Option<&str>, cache_key: &str) -> RequestParams {
        match self {
            Self::Provider(endpoint) => endpoint.params(effort, cache_key),
            Self::Recording(recording) => RequestParams {
                model: short_name(&recording.path),
                origin: RECORDING.into(),
                ..RequestParams::default()
            },
        }
    }

    pub fn facts(&self) -> ModelFacts {
        self.provider().map(Endpoint::facts).unwrap_or_default()
    }

    pub fn is_local(&self) -> bool {
        self.provider().is_some_and(Endpoint::is_local)
    }

    /// In US dollars, or `None` when the price is unknown.
    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        self.provider().map_or(Some(0.0), |endpoint| endpoint.cost(usage))
    }

    pub fn provider(&self) -> Option<&Endpoint> {
        match self {
            Self::Provider(endpoint) => Some(endpoint),
            Self::Recording(_) => None,
        }
    }

    pub fn recording(&self) -> Option<&Arc<Recording>> {
        match self {
            Self::Provider(_) => None,
            Self::Recording(recording) => Some(recording),
        }
    }
}

impl From<Endpoint> for Responder {
    fn from(endpoint: Endpoint) -> Self {
        Self::Provider(Box::new(endpoint))
    }
}

impl Recording {
    /// The file that a model's name stands for, if it is a recording's. Screens name the recording
    /// in use as `provider/model`, which leaves out its folder, so it is found among `in_use`.
    pub fn named<'a>(
        model: &str,
        client: &Client,
        mut in_use: impl Iterator<Item = &'a str>,
    ) -> Option<PathBuf> {
        let file_of = |model: &str| {
            let file = model.trim().strip_prefix(PREFIX)?;
            Some(locations::resolve(Path::new(file), &client.cwd, &client.env))
        };
        match model.strip_prefix(RECORDING).and_then(|rest| rest.strip_prefix('/')) {
            Some(short) => in_use
                .find_map(|known| file_of(known).filter(|file| short_name(file) == short))
                .or_else(|| file_of(short)),
            None => file_of(model),
        }
    }

    /// A client keeps the one that it used last, for as long as the file stays the same. Blocks.
    pub fn open(path: PathBuf, client: &Client) -> Result<Arc<Self>, Refusal> {
        let unreadable = |error: io::Error| {
            Refusal::invalid(format!(
                "cannot read the recording {}: {error}; give {PREFIX}FILE a file that `rutter export` wrote",
                path.display()
            ))
        };
        let metadata = path.metadata().map_err(unreadable)?;
        // A pipe could be read only once, and `/dev/stdin` would be the host's.
        if !metadata.is_file() {
            return Err(unreadable(io::Error::other("it is not a regular file")));
        }
        let version = (metadata.len(), metadata.modified().ok());
        let mut kept = client.recording.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(same) =
            kept.as_ref().filter(|kept| kept.path == path && kept.version == version)
        {
            return Ok(same.clone());
        }
        let (role, is_redacted) = read(File::open(&path).map_err(unreadable)?)
            .map_err(|problem| Refusal::invalid(format!("{}: {problem}", path.display())))?;
        Ok(kept.insert(Arc::new(Self { role: Arc::new(role), is_redacted, path, version })).clone())
    }

    pub fn of_subagent(&self, parentage: &Parentage) -> Result<Responder, Refusal> {
        let role = self.role.subagent(parentage).ok_or_else(|| {
            Refusal::invalid("its session is not in the recording, as a fork's export leaves out the subagents from before it")
        })?;
        Ok(Responder::Recording(Arc::new(Self { role, ..self.clone() })))
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

fn short_name(path: &Path) -> String {
    format!("{PREFIX}{}", path.file_name().unwrap_or_default().to_string_lossy())
}

fn read(file: File) -> Result<(Role, bool), String> {
    let (mut cast, mut header) = (Cast::default(), Header::default());
    for record in rutter_archive::read(BufReader::new(file)) {
        match record.map_err(|error| error.to_string())? {
            Record::Header(next) => header = next,
            Record::Event(line) => match line.event() {
                Some(event) => cast.apply(&header.session_id, line.seq, event),
                None if line.required => {
                    let seq = line.seq;
                    return Err(format!("this version cannot read event {seq}; upgrade Rutter"));
                }
                None => {}
            },
            _ => {}
        }
    }
    Ok((cast.finish()?, header.redacted))
}
