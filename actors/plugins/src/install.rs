//! A plugin is fetched into staging and checked there. Installing it is one rename.

use std::cmp::Ordering;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rutter_core::id::Digest;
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

pub(crate) struct Located {
    pub source: Source,
    pub receipt: Receipt,
    /// The folder of its catalog, if that is on this machine.
    pub catalog: Option<PathBuf>,
}

impl Depot {
    pub async fn stage(&self, typed: &str) -> Result<PluginCandidate, Refusal> {
        let (own, typed) = (self.clone(), typed.trim().to_owned());
        let Located { source, receipt, catalog } = blocking(move || own.locate(&typed)).await?;
        let bench = self.workbench()?;
        self.fetch(&source, catalog, &bench.path().join(STAGED)).await?;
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

    pub(crate) fn all_installed(&self) -> Vec<Plugin> {
        let folders = self.home.join(INSTALLED).read_dir().into_iter().flatten().flatten();
        folders.map(|folder| Plugin::read(&folder.path())).collect()
    }

    fn locate(&self, typed: &str) -> Result<Located, Refusal> {
        let Some(source) = Source::typed(typed, self) else { return self.look_up(typed) };
        // A project's `docs` folder must not hide a catalog's plugin of that name.
        let is_no_plugin = |path: &Path| {
            path.is_dir()
                && !path.join(MANIFEST).exists()
                && Plugin::read(path).describe().parts.is_empty()
        };
        let may_be_name = matches!(&source, Source::Path(path) if is_no_plugin(path));
        if may_be_name && let Ok(found) = self.look_up(typed) {
            return Ok(found);
        }
        let spelt = source.spelt();
        let receipt = Receipt { entry: named_after(&spelt), source: spelt, ..Receipt::default() };
        Ok(Located { source, receipt, catalog: None })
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
        let root = bench.path().join(STAGED);
        // The plugin may have brought a link of this name.
        _ = fs::remove_file(root.join(RECEIPT));
        let (bytes, content) = measure(&root).map_err(unwritable)?;
        let receipt =
            Receipt { id: uuid::Uuid::new_v4().to_string(), content: Some(content), ..receipt };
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
                    "{} is no plugin: it has no {MANIFEST}, and no commands, agents, skills, hooks or servers",
                    receipt.source
                ),
            }));
        }
        info.path = self.home.join(INSTALLED).join(plugin.name());
        let old = self.installed(plugin.name());
        let old_receipt = old.as_ref().and_then(|old| old.receipt.as_ref());
        let is_new_content = old_receipt.is_some_and(|old| old.content != receipt.content);
        Ok(PluginCandidate {
            bytes,
            change: match &info.about.version {
                None if is_new_content => PluginChange::Update,
                version => change(old.as_ref(), version.as_deref()),
            },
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
    let parse = |version: &str| {
        let padded =
            ["", ".0", ".0.0"].map(|rest| format!("{}{rest}", version.trim_start_matches('v')));
        padded.iter().find_map(|version| semver::Version::parse(version).ok())
    };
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

/// The size of a folder's files, and a digest of their paths, modes and contents.
fn measure(root: &Path) -> io::Result<(u64, Digest)> {
    let (mut bytes, mut listing) = (0, String::new());
    for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type());
        let content = match kind {
            _ if kind.is_symlink() => fs::read_link(path)?.into_os_string().into_encoded_bytes(),
            _ if kind.is_file() => fs::read(path)?,
            _ => continue,
        };
        let is_executable = entry.metadata()?.permissions().mode() & 0o100 != 0;
        bytes += content.len() as u64;
        listing +=
            &format!("{:?} {is_executable} {}\n", path.strip_prefix(root), Digest::of(content));
    }
    Ok((bytes, Digest::of(listing)))
}

/// For a plugin that has no manifest.
fn named_after(source: &str) -> Map<String, serde_json::Value> {
    let source = source.split_once('#').map_or(source, |(address, _)| address);
    let name = Path::new(source).file_stem().unwrap_or_default().to_string_lossy();
    Map::from_iter([("name".to_owned(), rutter_resources::agents::id_of(&name).into())])
}

fn not_installed(name: &str) -> Refusal {
    Refusal::new(
        ErrorCode::NotFound,
        format!(
            "no plugin named {:?} is installed; `rutter plugins list` names those that are",
            one_line(name, 80)
        ),
    )
}
