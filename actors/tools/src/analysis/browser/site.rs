//! What is opened. Files are handed to the browser as it asks for them, so no port is opened and no
//! page gets a `file:` origin.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rutter_core::artifact::{INDEX_PAGE, is_plain_path};
use url::Url;

use crate::Context;
use crate::analysis::sentence;
use crate::files::content;
use crate::paths::Target;

/// Browsers treat it as secure, and never look it up.
pub const ORIGIN: &str = "http://page.localhost";

#[derive(Clone)]
pub enum Site {
    Server(Url),
    Artifact { id: String, page: String },
    Files { root: PathBuf, page: Target },
}

impl Site {
    pub fn of(target: &str, context: &Context) -> Result<Self, String> {
        let holdings = &context.bench()?.holdings;
        if holdings.session.artifact(target).is_ok() {
            return Ok(Self::Artifact {
                id: target.to_owned(),
                page: holdings.file(target, None).map_err(sentence)?.0.path,
            });
        }
        if target.contains("://") {
            let is_local = |url: &Url| {
                matches!(url.scheme(), "http" | "https")
                    && matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
            };
            return Url::parse(target).ok().filter(is_local).map(Self::Server).ok_or_else(|| {
                "Only an address on localhost can be checked. Give a file as a path.".to_owned()
            });
        }
        let named = Target::existing(target, context)?;
        let page = if named.real.is_dir() {
            Target::existing(&format!("{target}/{INDEX_PAGE}"), context)?
        } else {
            named
        };
        let root = if page.real.starts_with(&context.workspace) {
            &context.workspace
        } else {
            page.real.parent().unwrap_or(&page.real)
        };
        Ok(Self::Files { root: root.to_owned(), page })
    }

    pub fn reads(&self) -> Vec<PathBuf> {
        if let Self::Files { page, .. } = self { page.read_access().reads } else { Vec::new() }
    }

    pub fn address(&self) -> Result<Url, String> {
        let path = match self {
            Self::Server(url) => return Ok(url.clone()),
            Self::Artifact { page, .. } => Path::new(page),
            Self::Files { root, page } => page.real.strip_prefix(root).unwrap_or(&page.real),
        };
        let mut url = Url::parse(ORIGIN).map_err(sentence)?;
        url.path_segments_mut().into_iter().for_each(|mut segments| {
            _ = segments.extend(path.iter().map(|part| part.to_string_lossy()))
        });
        Ok(url)
    }

    /// A file's name and bytes. None that is hidden, secret or outside the root. It blocks.
    pub fn file(&self, address: &str, context: &Context) -> Option<(String, Vec<u8>)> {
        let url = Url::parse(address).ok()?;
        let index = if url.path().ends_with('/') { INDEX_PAGE } else { "" };
        let path =
            percent_decode_str(url.path().trim_start_matches('/')).decode_utf8().ok()?.into_owned()
                + index;
        let bytes = match self {
            Self::Server(_) => None,
            Self::Artifact { id, .. } => {
                context.bench().ok()?.holdings.file(id, Some(&path)).ok().map(|(_, bytes)| bytes)
            }
            // A built site names its files from its own folder.
            Self::Files { root, page } => {
                [root, page.real.parent()?].into_iter().find_map(|base| {
                    let target = Target::at(base.join(&path), context).ok()?;
                    let is_open = target.real == page.real
                        || (is_plain_path(&path)
                            && target.real.starts_with(root)
                            && !target.is_secret());
                    is_open.then(|| content::load(&target).ok()?)?
                })
            }
        };
        Some((path, bytes?))
    }
}
