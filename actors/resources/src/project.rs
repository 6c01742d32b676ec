//! The files that trust in a project is bound to, read once so that what is trusted is what is used.

use std::path::Path;

use rutter_core::id::Digest;

use crate::config::{ConfigError, ConfigFile};
use crate::locations;

pub struct ProjectFiles {
    pub config: Option<ConfigFile>,
    /// That it cannot be read costs only its servers.
    pub mcp: Result<Option<ConfigFile>, ConfigError>,
}

impl ProjectFiles {
    pub fn read(project: &Path) -> Result<Self, ConfigError> {
        Ok(Self {
            config: ConfigFile::read(&locations::project_config(project))?,
            mcp: ConfigFile::read(&locations::project_mcp(project)),
        })
    }

    /// A project without a configuration has an empty one.
    pub fn hash(&self) -> Digest {
        let config = Digest::of(self.config.as_ref().map_or("", |file| &file.text));
        match &self.mcp {
            Ok(Some(mcp)) => Digest::of(format!("{config} {}", mcp.hash())),
            Ok(None) | Err(_) => config,
        }
    }
}
