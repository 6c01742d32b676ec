//! A plugin is fetched into staging and checked there. Installing it is one rename.

use std::cmp::Ordering;
use std::fs;
use std::path::{Path, PathBuf};

use rutter_core::protocol::{PluginCandidate, PluginChange, UPLOADED_PLUGIN};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_resources::plugin::{DATA, INSTALLED, MANIFEST, Plugin, RECEIPT, Receipt, check_name};
use serde_json::{Map, json};
use tempfile::TempDir;

use crate::catalog::MARKETPLACE;
use crate::source::Source;
use crate::{Depot, STAGING, blocking, invalid, swap_in, unpack, unwritable};

/// In a folder of staging.
const STAGED: &str = "plugin";

impl Depot {
    pub async fn stage(&self, typed: &str) -> Result<PluginCandidate, Refusal> {
        let (own, typed) = (self.clone(), typed.trim().to_owned());
        let (source, receipt) = blocking(move || match Source::typed(&typed, &own) {
            Some(source) => Ok((
                source.clone(),
                Receipt {
                    source: source.spelt(),
                    entry: named_after(&source.spelt()),
                    ..Receipt::default()
                },
            )),
            None => own.look_up(&typed),
        })
        .await?;
        let bench = self.workbench()?;
        self.fetch(&source, &bench.path().join(STAGED)).await?;
        let own = self.clone();
        blocking(move || own.examine(bench, receipt)).await
    }

    pub async fn stage_update(&self, name: &str) -> Result<PluginCandidate, Refusal> {
        let source = self
            .installed(name)
            .ok_or_else(|| not_installed(name))?
            .receipt
            .map(|receipt| receipt.source);
        let source = source.filter(|source| source != UPLOADED_PLUGIN).ok_or_else(|| {
            invalid(format!("{name} came from a file; install a newer one over it"))
        })?;
        self.stage(&source).await
    }

    /// It blocks, as do the methods below.
    pub fn stage_upload(&self, archive: &[u8]) -> Result<PluginCandidate, Refusal> {
        let bench = self.workbench()?;
        unpack::archive(archive, &bench.path().join(STAGED))?;
        self.examine(bench, Receipt { source: UPLOADED_PLUGIN.to_owned(), ..Receipt::default() })
    }

    /// Returns its name.
    pub fn install(&self, staging_id: &str) -> Result<String, Refusal> {
        let bench = self.staged(staging_id)?;
        let staged = bench.join(STAGED);
        let name = Plugin::read(&staged).about.name;
        let swapped = swap_in(&staged, &self.home.join(INSTALLED).join(&name));
        _ = fs::remove_dir_all(bench);
        swapped.map(|()| name)
    }

    pub fn discard(&self, staging_id: &str) -> Result<(), Refusal> {
        fs::remove_dir_all(self.staged(staging_id)?).map_err(unwritable)
    }

    /// With its data.
    pub fn remove(&self, name: &str) -> Result<(), Refusal> {
        let (plugin, bench) =
            (self.installed(name).ok_or_else(|| not_installed(name))?, self.workbench()?);
        fs::rename(plugin.root, bench.path().join(STAGED)).map_err(unwritable)?;
        _ = fs::rename(self.home.join(DATA).join(name), bench.path().join(DATA));
        Ok(())
    }

    pub(crate) fn installed(&self, name: &str) -> Option<Plugin> {
        let root = self.home.join(INSTALLED).join(name);
        (check_name(name).is_ok() && root.is_dir()).then(|| Plugin::read(&root))
    }

    fn staged(&self, id: &str) -> Result<PathBuf, Refusal> {
        let folder = self.home.join(STAGING).join(id);
        let is_there = id.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && folder.join(STAGED).join(RECEIPT).is_file();
        is_there.then_some(folder).ok_or_else(|| {
            Refusal::new(
                ErrorCode::NotFound,
                "that download is no longer waiting; fetch the plugin again",
            )
        })
    }

    fn examine(&self, bench: TempDir, receipt: Receipt) -> Result<PluginCandidate, Refusal> {
        let (root, receipt) = (
            bench.path().join(STAGED),
            Receipt { id: uuid::Uuid::new_v4().to_string(), ..receipt },
        );
        // The plugin may have brought a link of this name.
        _ = fs::remove_file(root.join(RECEIPT));
        fs::write(root.join(RECEIPT), json!(receipt).to_string()).map_err(unwritable)?;
        let plugin = Plugin::read(&root);
        if let Some(problem) = plugin.problems.first() {
            return Err(invalid(format!("the plugin is at fault: {problem}")));
        }
        let mut info = plugin.describe();
        if info.parts.is_empty() && !root.join(MANIFEST).exists() {
            return Err(invalid(match root.join(MARKETPLACE).exists() {
                true => "that is a catalog; add it as one, and install a plugin from it".to_owned(),
                false => format!(
                    "that is no plugin: it has no {MANIFEST}, and no commands, agents, skills, hooks or servers"
                ),
            }));
        }
        info.path = self.home.join(INSTALLED).join(plugin.name());
        let old = self.installed(plugin.name());
        let files = walkdir::WalkDir::new(&root)
            .into_iter()
            .filter_map(|entry| entry.ok()?.metadata().ok());
        Ok(PluginCandidate {
            bytes: files.filter(fs::Metadata::is_file).map(|file| file.len()).sum(),
            change: change(old.as_ref(), info.about.version.as_deref()),
            installed_version: old.as_ref().and_then(|old| old.about.version.clone()),
            replaces: old
                .and_then(|old| old.receipt)
                .map(|old| old.source)
                .filter(|old| *old != receipt.source),
            plugin: info,
            staging_id: bench.keep().file_name().unwrap_or_default().to_string_lossy().into_owned(),
        })
    }
}

pub fn change(installed: Option<&Plugin>, offered: Option<&str>) -> PluginChange {
    let Some(installed) = installed else { return PluginChange::Install };
    let parse = |version: &str| semver::Version::parse(version.trim_start_matches('v')).ok();
    let order = installed.about.version.as_deref().zip(offered).map(|(old, new)| {
        match parse(old).zip(parse(new)) {
            Some((old, new)) => new.cmp(&old),
            None if old == new => Ordering::Equal,
            None => Ordering::Greater,
        }
    });
    match order {
        Some(Ordering::Greater) => PluginChange::Update,
        Some(Ordering::Less) => PluginChange::Downgrade,
        Some(Ordering::Equal) | None => PluginChange::Reinstall,
    }
}

/// For a plugin that has no manifest.
fn named_after(source: &str) -> Map<String, serde_json::Value> {
    let name = Path::new(source).file_stem().unwrap_or_default().to_string_lossy();
    Map::from_iter([("name".to_owned(), rutter_resources::agents::id_of(&name).into())])
}

fn not_installed(name: &str) -> Refusal {
    Refusal::new(
        ErrorCode::NotFound,
        format!(
            "no plugin named {:?} is installed; one in plugins.paths is managed there",
            one_line(name, 80)
        ),
    )
}
