//! Where a plugin or a catalog comes from, as a user types it or a catalog gives it.

use std::path::{Path, PathBuf};

use rutter_core::text::one_line;
use rutter_resources::locations;
use serde_json::Value;
use url::Url;

use crate::Depot;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A folder, an archive or a `marketplace.json`.
    Path(PathBuf),
    /// Of one of those files.
    Download(String),
    Git {
        url: String,
        revision: Option<String>,
        folder: String,
    },
    Npm(String),
}

impl Source {
    /// `None` for what can only be a name.
    pub fn typed(text: &str, depot: &Depot) -> Option<Self> {
        let path = locations::resolve(Path::new(text), &depot.cwd, &depot.env);
        let is_file = |url: Url| {
            url.scheme().starts_with("http")
                && [".tgz", ".tar.gz", ".json"]
                    .iter()
                    .any(|end| url.path().to_lowercase().ends_with(end))
        };
        if let Some(package) = text.strip_prefix("npm:") {
            Some(Self::Npm(package.to_owned()))
        } else if Url::parse(text).is_ok_and(is_file) {
            Some(Self::Download(text.to_owned()))
        } else if text.starts_with(['.', '/', '~']) || path.exists() {
            Some(Self::Path(path.components().collect()))
        } else {
            let (url, revision) = text
                .split_once('#')
                .map_or((text, None), |(url, revision)| (url, Some(revision.to_owned())));
            url.contains(['/', ':']).then(|| Self::Git {
                url: git_url(url),
                revision,
                folder: String::new(),
            })
        }
    }

    /// `base` is the catalog's folder, or its address if it is only a file.
    pub fn of_entry(source: &Value, base: &Self, plugin_root: &str) -> Result<Self, String> {
        let field = |name: &str| source[name].as_str().map(str::to_owned);
        let needed =
            |name: &str| field(name).ok_or_else(|| format!("its `source` has no `{name}`"));
        let git = |url: String| Self::Git {
            url: git_url(&url),
            revision: field("sha").or(field("ref")),
            folder: field("path").unwrap_or_default(),
        };
        match (source.as_str(), base) {
            (Some(path), Self::Path(root)) => {
                let within = if path.starts_with('.') {
                    path.to_owned()
                } else {
                    format!("./{plugin_root}/{path}")
                };
                within_folder(root, &within).map(Self::Path)
            }
            (Some(path), Self::Download(address)) if path.ends_with(".tgz") => Url::parse(address)
                .and_then(|base| base.join(path))
                .map(|url| Self::Download(url.into()))
                .map_err(|error| error.to_string()),
            (Some(_), _) => {
                Err("it lies beside the catalog; add the catalog's repository in place of its file"
                    .to_owned())
            }
            (None, _) if source.is_null() => Err("its entry has no `source`".to_owned()),
            (None, _) => match &*needed("source")? {
                "github" => needed("repo").map(git),
                "url" | "git-subdir" => needed("url").map(git),
                "npm" => Ok(Self::Npm(
                    needed("package")?
                        + &field("version")
                            .map(|version| format!("@{version}"))
                            .unwrap_or_default(),
                )),
                other => {
                    Err(format!("sources of the kind {} are not supported", one_line(other, 40)))
                }
            },
        }
    }

    /// As it can be typed again from any folder.
    pub fn spelt(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Download(url) | Self::Git { url, revision: None, .. } => url.clone(),
            Self::Git { url, revision: Some(revision), .. } => format!("{url}#{revision}"),
            Self::Npm(package) => format!("npm:{package}"),
        }
    }
}

pub fn within_folder(root: &Path, path: &str) -> Result<PathBuf, String> {
    let real = root
        .join(path)
        .canonicalize()
        .ok()
        .filter(|real| root.canonicalize().is_ok_and(|root| real.starts_with(root)));
    real.ok_or_else(|| format!("{:?} is not there, or leads outside", one_line(path, 100)))
}

/// `OWNER/NAME` is on GitHub.
fn git_url(text: &str) -> String {
    if text.contains(':') { text.to_owned() } else { format!("https://github.com/{text}.git") }
}
