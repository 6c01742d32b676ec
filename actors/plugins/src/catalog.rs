//! Catalogs: each is a saved copy of a `marketplace.json`, with the plugins that lie beside it.

use std::fs;
use std::path::{Path, PathBuf};

use rutter_core::protocol::{CatalogPlugin, PluginCatalog};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_core::time::Timestamp;
use rutter_resources::config::ConfigFile;
use rutter_resources::plugin::{Plugin, Receipt, about, check_name, icon};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::install::{Located, change};
use crate::source::Source;
use crate::{Depot, blocking, invalid, swap_in, unpack, unwritable};

pub const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const CATALOGS: &str = "catalogs";
const MAX_BYTES: usize = 10 << 20;
/// In a catalog's folder.
const RECORD: &str = "catalog.json";
const CLONE: &str = "files";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    name: String,
    source: String,
    checked_at: Timestamp,
    marketplace: Value,
    /// Where its relative paths start, if it is on this machine.
    folder: Option<PathBuf>,
}

impl Depot {
    /// Adding one again refreshes it. Returns its name.
    pub async fn add_catalog(&self, typed: &str) -> Result<String, Refusal> {
        let source = Source::typed(typed.trim(), self).ok_or_else(|| {
            invalid("give the path or the address of a marketplace.json, or its repository")
        })?;
        let (bench, spelt) = (self.workbench()?, source.spelt());
        let new = bench.path().join("catalog");
        fs::create_dir(&new).map_err(unwritable)?;
        let (bytes, folder) = match &source {
            Source::Download(url) if !url.ends_with(".tgz") => {
                (self.download(url, MAX_BYTES).await?, None)
            }
            Source::Path(path) if path.is_dir() => {
                (read(&path.join(MARKETPLACE))?, Some(path.clone()))
            }
            Source::Path(path) => (
                read(path)?,
                path.ancestors()
                    .skip(1)
                    .find(|folder| !folder.ends_with(".claude-plugin"))
                    .map(Path::to_owned),
            ),
            _ => {
                self.fetch(&source, None, &new.join(CLONE)).await?;
                (read(&new.join(CLONE).join(MARKETPLACE))?, None)
            }
        };
        let own = self.clone();
        blocking(move || {
            let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
            let marketplace =
                ConfigFile { path: PathBuf::new(), text }.parse().map_err(|problem| {
                    invalid(format!("the catalog is not JSON: {}", one_line(&problem, 200)))
                })?;
            let name = marketplace["name"]
                .as_str()
                .filter(|_| marketplace["plugins"].is_array())
                .ok_or_else(|| invalid("a catalog needs a `name` and a list of `plugins`"))?
                .to_lowercase();
            check_name(&name).map_err(invalid)?;
            if let Some(other) =
                own.saved().into_iter().find(|other| other.name == name && other.source != spelt)
            {
                return Err(Refusal::new(
                    ErrorCode::AlreadyExists,
                    format!(
                        "the catalog {name} comes from {} already; remove that first",
                        other.source
                    ),
                ));
            }
            let saved = Saved {
                name,
                source: spelt,
                checked_at: jiff::Timestamp::now().into(),
                marketplace,
                folder,
            };
            fs::write(new.join(RECORD), json!(saved).to_string()).map_err(unwritable)?;
            swap_in(&new, &own.home.join(CATALOGS).join(&saved.name))?;
            drop(bench);
            Ok(saved.name)
        })
        .await
    }

    /// One that cannot be reached keeps its copy, and has a problem.
    pub async fn refresh_catalogs(&self) -> Result<Vec<PluginCatalog>, Refusal> {
        let (own, mut problems) = (self.clone(), Vec::new());
        for saved in blocking(move || Ok(own.saved())).await? {
            problems.extend(
                self.add_catalog(&saved.source)
                    .await
                    .err()
                    .map(|refusal| (saved.name, refusal.message)),
            );
        }
        let own = self.clone();
        let mut catalogs = blocking(move || Ok(own.catalogs())).await?;
        for catalog in &mut catalogs {
            catalog.problem = problems
                .iter()
                .find(|(name, _)| *name == catalog.name)
                .map(|(_, problem)| problem.clone());
        }
        Ok(catalogs)
    }

    /// Its plugins stay installed. It blocks, as do the methods below.
    pub fn remove_catalog(&self, name: &str) -> Result<(), Refusal> {
        let folder = Some(self.home.join(CATALOGS).join(name))
            .filter(|folder| check_name(name).is_ok() && folder.is_dir());
        let missing = || {
            Refusal::new(
                ErrorCode::NotFound,
                format!("there is no catalog named {:?}", one_line(name, 80)),
            )
        };
        fs::rename(folder.ok_or_else(missing)?, self.workbench()?.path().join(CLONE))
            .map_err(unwritable)
    }

    /// An entry without a usable name is left out.
    pub fn catalogs(&self) -> Vec<PluginCatalog> {
        let installed = self.all_installed();
        let describe = |saved: Saved| {
            let plugins = saved.entries().filter_map(|entry| {
                let (mut about, source) = (about(entry).ok()?, self.source_of(&saved, entry));
                // A manifest may disagree with its entry, on the name or the version.
                let spelt = format!("{}@{}", about.name, saved.name);
                let from_here = installed.iter().find_map(|plugin| {
                    Some((plugin, plugin.receipt.as_ref().filter(|one| one.source == spelt)?))
                });
                if let Ok(Source::Path(folder)) = &source
                    && folder.is_dir()
                {
                    about.icon = icon(folder);
                    about.version = Plugin::read(folder).about.version.or(about.version);
                } else if let Some((plugin, receipt)) = from_here
                    && receipt.entry.get("version") == entry.get("version")
                {
                    about.version.clone_from(&plugin.about.version);
                }
                let namesake = || installed.iter().find(|plugin| plugin.name() == about.name);
                let current = from_here.map(|(plugin, _)| plugin).or_else(namesake);
                Some(CatalogPlugin {
                    change: change(current, about.version.as_deref()),
                    problem: source.err(),
                    about,
                })
            });
            PluginCatalog {
                plugins: plugins.collect(),
                name: saved.name,
                source: saved.source,
                checked_at: saved.checked_at,
                problem: None,
            }
        };
        self.saved().into_iter().map(describe).collect()
    }

    /// `NAME@CATALOG`, or a name that only one catalog has.
    pub(crate) fn look_up(&self, typed: &str) -> Result<Located, Refusal> {
        let (typed, catalogs) = (typed.to_lowercase(), self.saved());
        let (name, catalog) =
            typed.split_once('@').map_or((&*typed, None), |(name, catalog)| (name, Some(catalog)));
        let found: Vec<_> = (catalogs
            .iter()
            .filter(|saved| catalog.is_none_or(|catalog| catalog == saved.name)))
        .filter_map(|saved| {
            Some((
                saved,
                saved.entries().find(|entry| about(entry).is_ok_and(|about| about.name == name))?,
            ))
        })
        .collect();
        match found[..] {
            [(saved, entry)] => {
                let receipt = Receipt {
                    source: format!("{name}@{}", saved.name),
                    entry: entry.as_object().cloned().unwrap_or_default(),
                    ..Receipt::default()
                };
                let source = self.source_of(saved, entry).map_err(invalid)?;
                Ok(Located { source, receipt, catalog: self.folder_of(saved) })
            }
            [(first, _), ..] => Err(invalid(format!(
                "several catalogs have {name}; choose one, as in {name}@{}",
                first.name
            ))),
            [] if catalog.is_some_and(|name| catalogs.iter().all(|saved| saved.name != name)) => {
                Err(Refusal::new(
                    ErrorCode::NotFound,
                    format!(
                        "you have no catalog named {:?}; add it with `rutter plugins catalog add`",
                        one_line(catalog.unwrap_or_default(), 80)
                    ),
                ))
            }
            [] => Err(Refusal::new(
                ErrorCode::NotFound,
                format!(
                    "there is no folder named {:?}, and no catalog of yours has it; add or refresh its catalog",
                    one_line(&typed, 100)
                ),
            )),
        }
    }

    fn folder_of(&self, saved: &Saved) -> Option<PathBuf> {
        let clone = self.home.join(CATALOGS).join(&saved.name).join(CLONE);
        saved.folder.clone().or(clone.is_dir().then_some(clone))
    }

    fn source_of(&self, saved: &Saved, entry: &Value) -> Result<Source, String> {
        let base = self
            .folder_of(saved)
            .map_or_else(|| Source::Download(saved.source.clone()), Source::Path);
        Source::of_entry(
            &entry["source"],
            &base,
            saved.marketplace["metadata"]["pluginRoot"].as_str().unwrap_or_default(),
        )
    }

    fn saved(&self) -> Vec<Saved> {
        let folders = self.home.join(CATALOGS).read_dir().into_iter().flatten().flatten();
        let mut saved: Vec<Saved> = folders
            .filter_map(|folder| {
                serde_json::from_slice(&fs::read(folder.path().join(RECORD)).ok()?).ok()
            })
            .collect();
        saved.sort_by(|one, other| one.name.cmp(&other.name));
        saved
    }
}

impl Saved {
    fn entries(&self) -> impl Iterator<Item = &Value> {
        self.marketplace["plugins"].as_array().into_iter().flatten()
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Refusal> {
    match path.metadata().ok().filter(fs::Metadata::is_file) {
        None => Err(invalid(format!("there is no catalog there; it needs {MARKETPLACE}"))),
        Some(file) if file.len() > MAX_BYTES as u64 => {
            Err(unpack::too_large("the catalog", MAX_BYTES as u64))
        }
        Some(_) => fs::read(path).map_err(invalid),
    }
}
