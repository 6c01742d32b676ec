//! Turns what a script left in its output folder into artifacts. One bad file refuses them all.

use std::collections::BTreeMap;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rutter_core::artifact::{Artifact, is_plain_path};
use walkdir::WalkDir;

use super::Holdings;
use crate::files::content;

pub const MAX_FILES: usize = 200;
pub const MAX_FILE_BYTES: u64 = 100 << 20;
const MAX_TOTAL_BYTES: u64 = 500 << 20;

/// It blocks.
pub fn collect(folder: &Path, holdings: &Holdings) -> Result<Vec<Artifact>, String> {
    let (mut files, mut total) = (Vec::new(), 0);
    for entry in WalkDir::new(folder).follow_root_links(false).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(|error| error.to_string())?;
        let path = entry
            .path()
            .strip_prefix(folder)
            .ok()
            .and_then(Path::to_str)
            .filter(|path| is_plain_path(path));
        let path = path
            .ok_or_else(|| format!("{:?} is hidden, or oddly named", entry.file_name()))?
            .to_owned();
        if entry.file_type().is_dir() {
            continue;
        }
        // It is judged as it was opened, whatever takes its place meanwhile.
        let file = content::open(entry.path()).and_then(|file| Ok((file.metadata()?, file))).ok();
        let (found, file) = file
            .filter(|(found, _)| found.is_file() && found.nlink() == 1)
            .ok_or_else(|| format!("{path} is a link, or no plain file"))?;
        total += found.len();
        if found.len() > MAX_FILE_BYTES || total > MAX_TOTAL_BYTES || files.len() == MAX_FILES {
            return Err(format!(
                "outputs are at most {MAX_FILES} files, of {} MiB each and {} MiB in all",
                MAX_FILE_BYTES >> 20,
                MAX_TOTAL_BYTES >> 20
            ));
        }
        files.push((path, file.take(found.len())));
    }
    let (mut artifacts, mut folders) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (path, mut file) in files {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| format!("cannot read {path}: {error}"))?;
        match path.split_once('/') {
            Some((name, within)) => {
                folders.entry(name.to_owned()).or_default().push(holdings.put(within, &bytes)?)
            }
            None => artifacts.push(Artifact::of_file(holdings.put(&path, &bytes)?)),
        }
    }
    artifacts.extend(folders.into_iter().map(|(name, files)| Artifact::of_folder(&name, files)));
    Ok(artifacts)
}
