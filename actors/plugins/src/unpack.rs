//! Copies a plugin's files. All of them are checked before the first is written.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use flate2::read::GzDecoder;
use rutter_core::protocol::MAX_PLUGIN_ARCHIVE_BYTES;
use rutter_core::refusal::{ErrorCode, Refusal};
use tar::{Archive, EntryType};
use walkdir::WalkDir;

use crate::{invalid, unwritable};

const MAX_BYTES: u64 = 250 << 20;
const MAX_FILES: usize = 20_000;

/// The files that are about to be written.
#[derive(Default)]
struct Plan {
    paths: BTreeSet<PathBuf>,
    links: Vec<(PathBuf, PathBuf)>,
    bytes: u64,
}

pub fn read_archive(path: &Path) -> Result<Vec<u8>, Refusal> {
    let file = path.metadata().ok().filter(fs::Metadata::is_file);
    match file
        .ok_or_else(|| invalid(format!("there is no folder or archive at {}", path.display())))?
        .len()
    {
        length if length > MAX_PLUGIN_ARCHIVE_BYTES as u64 => {
            Err(too_large("the archive", MAX_PLUGIN_ARCHIVE_BYTES as u64))
        }
        _ => fs::read(path).map_err(invalid),
    }
}

/// A gzipped tar. One folder around everything, as npm and GitHub add, is dropped.
pub fn archive(bytes: &[u8], into: &Path) -> Result<(), Refusal> {
    let damaged = |error: io::Error| invalid(format!("it is not a whole .tgz archive ({error})"));
    // Names are held in memory, and may be as long as the stream.
    let open = || Archive::new(GzDecoder::new(bytes).take(MAX_BYTES + (32 << 20)));
    let mut plan = Plan::default();
    for entry in open().entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let path = plain(&entry.path().map_err(damaged)?)?;
        match entry.header().entry_type() {
            EntryType::Regular => plan.add(path, entry.size(), None)?,
            EntryType::Symlink => plan.add(
                path,
                0,
                Some(entry.link_name().map_err(damaged)?.unwrap_or_default().into_owned()),
            )?,
            EntryType::Directory | EntryType::XGlobalHeader => {}
            _ => return Err(invalid(format!("{path:?} is a hard link, or no plain file"))),
        }
    }
    let wrapper = plan.wrapper();
    plan.check_links(&wrapper)?;
    fs::create_dir_all(into).map_err(unwritable)?;
    for entry in open().entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        if entry.header().entry_type() == EntryType::Regular
            && let Ok(path) = plain(&entry.path().map_err(damaged)?)?.strip_prefix(&wrapper)
        {
            write(&into.join(path), entry.header().mode().unwrap_or_default(), &mut entry)
                .map_err(unwritable)?;
        }
    }
    plan.write_links(&wrapper, into)
}

/// The plugins of a catalog share files by links. Those that stay within `catalog` become copies.
pub fn folder(from: &Path, catalog: Option<&Path>, into: &Path) -> Result<(), Refusal> {
    let (root, catalog) =
        (from.canonicalize().map_err(invalid)?, catalog.and_then(|path| path.canonicalize().ok()));
    let in_catalog = |path: &Path| {
        path.canonicalize().ok().filter(|real| catalog.iter().any(|own| real.starts_with(own)))
    };
    let (mut plan, mut files) = (Plan::default(), Vec::new());
    let mut walks = vec![WalkDir::new(from).min_depth(1)];
    while let Some(walk) = walks.pop() {
        for entry in walk.into_iter().filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry.map_err(invalid)?;
            let (path, found) = (
                entry.path().strip_prefix(from).map_err(invalid)?.to_owned(),
                entry.metadata().map_err(invalid)?,
            );
            if found.is_symlink() {
                match in_catalog(entry.path()).filter(|real| !real.starts_with(&root)) {
                    Some(_) => walks.push(WalkDir::new(entry.path()).follow_links(true)),
                    None => plan.add(path, 0, Some(entry.path().read_link().map_err(invalid)?))?,
                }
            } else if entry.path_is_symlink() && in_catalog(entry.path()).is_none() {
                return Err(leads_out(&path));
            } else if found.is_file() {
                plan.add(path.clone(), found.len(), None)?;
                files.push((path, found.permissions().mode()));
            }
        }
    }
    plan.check_links(Path::new(""))?;
    fs::create_dir_all(into).map_err(unwritable)?;
    for (path, mode) in files {
        write(&into.join(&path), mode, &mut File::open(from.join(&path)).map_err(invalid)?)
            .map_err(unwritable)?;
    }
    plan.write_links(Path::new(""), into)
}

fn leads_out(link: &Path) -> Refusal {
    invalid(format!(
        "the link {link:?} leads out of the plugin; remove it, or use your own folder in place with --plugin-dir"
    ))
}

pub fn too_large(what: &str, most: u64) -> Refusal {
    Refusal::new(
        ErrorCode::PayloadTooLarge,
        format!("{what} is over the limit of {} MiB. Nothing was changed", most >> 20),
    )
}

impl Plan {
    fn add(&mut self, path: PathBuf, bytes: u64, target: Option<PathBuf>) -> Result<(), Refusal> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_BYTES {
            return Err(too_large("what it unpacks to", MAX_BYTES));
        } else if self.paths.len() == MAX_FILES {
            return Err(invalid(format!("it has over {MAX_FILES} files")));
        }
        self.links.extend(target.map(|target| (path.clone(), target)));
        self.paths
            .insert(path.clone())
            .then_some(())
            .ok_or_else(|| invalid(format!("it has {path:?} twice")))
    }

    fn wrapper(&self) -> PathBuf {
        // macOS adds a hidden twin to each entry.
        let mut paths = self.paths.iter().filter(|path| !path.to_string_lossy().starts_with("._"));
        let first = paths
            .clone()
            .next()
            .and_then(|path| path.iter().next())
            .map(PathBuf::from)
            .unwrap_or_default();
        let is_part = [".claude-plugin", "commands", "agents", "skills", "hooks"]
            .iter()
            .any(|part| first == Path::new(part));
        if !is_part && paths.all(|path| path.starts_with(&first) && *path != first) {
            first
        } else {
            PathBuf::new()
        }
    }

    /// A link may climb only at its start, and only through real folders, so its text says where it leads.
    fn check_links(&self, root: &Path) -> Result<(), Refusal> {
        let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        let links: BTreeSet<_> = self.links.iter().map(|(path, _)| folded(path)).collect();
        if let Some(path) = self
            .paths
            .iter()
            .find(|path| folded(path).ancestors().skip(1).any(|folder| links.contains(folder)))
        {
            return Err(invalid(format!("{path:?} lies behind a link")));
        }
        for (path, target) in &self.links {
            let climbs =
                target.components().take_while(|part| *part == Component::ParentDir).count();
            let only_descends = target
                .components()
                .skip(climbs)
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            if !only_descends || climbs + root.iter().count() >= path.iter().count() {
                return Err(leads_out(path));
            }
        }
        Ok(())
    }

    fn write_links(&self, root: &Path, into: &Path) -> Result<(), Refusal> {
        let links = self
            .links
            .iter()
            .filter_map(|(path, target)| Some((into.join(path.strip_prefix(root).ok()?), target)));
        links
            .into_iter()
            .try_for_each(|(path, target)| {
                fs::create_dir_all(path.parent().unwrap_or(into))
                    .and_then(|()| symlink(target, path))
            })
            .map_err(unwritable)
    }
}

fn plain(path: &Path) -> Result<PathBuf, Refusal> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let is_plain = parts.clone().all(|part| matches!(part, Component::Normal(_)))
        && path.as_os_str().len() < 4_096;
    is_plain.then(|| parts.collect()).ok_or_else(|| {
        invalid(format!(
            "the path {:?} leads out of the plugin",
            rutter_core::text::one_line(&path.to_string_lossy(), 200)
        ))
    })
}

fn write(path: &Path, mode: u32, content: &mut impl Read) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::options()
        .write(true)
        .create_new(true)
        .mode(if mode & 0o100 == 0 { 0o644 } else { 0o755 })
        .open(path)?;
    io::copy(content, &mut file).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is a path, and a link's target or else a file's size. No file has content.
    fn packed(entries: &[(&str, Result<&str, u64>)]) -> Vec<u8> {
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        for (path, target) in entries {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_entry_type(if target.is_ok() {
                EntryType::Symlink
            } else {
                EntryType::Regular
            });
            header.set_link_name_literal(target.unwrap_or_default()).unwrap();
            header.set_size(target.err().unwrap_or_default());
            header.set_cksum();
            archive.append(&header, io::empty()).unwrap();
        }
        archive.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn an_archive_that_reaches_outside_or_is_too_large_writes_nothing() {
        for (entries, cause) in [
            (&[("p/../../x", Err(0))][..], "leads out"),
            (&[("/x", Err(0))], "leads out"),
            (&[("p/link", Ok("/etc"))], "leads out"),
            (&[("p/link", Ok("../x"))], "leads out"),
            (&[("p/a/up", Ok("..")), ("p/link", Ok("a/up/.."))], "leads out"),
            (&[("p/here", Ok(".")), ("p/here/link", Ok(".."))], "behind a link"),
            (&[("p/good", Ok("x"))], "twice"),
            (&[("p/big", Err(1 << 30))], "250 MiB"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let refusal = archive(
                &packed(&[&[("p/good", Err(0))], entries].concat()),
                &folder.path().join("out"),
            )
            .unwrap_err();
            assert!(refusal.message.contains(cause), "{entries:?}: {}", refusal.message);
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
    }

    #[test]
    fn its_wrapper_is_dropped_and_a_link_within_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        archive(
            &packed(&[("./._p", Err(0)), ("./p/a", Err(0)), ("./p/b/link", Ok("../a"))]),
            folder.path(),
        )
        .unwrap();
        assert!(folder.path().join("b/link").is_file());
    }
}
