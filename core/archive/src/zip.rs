//! Files as one ZIP archive.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchiveWriter};
use rutter_core::time::Timestamp;

pub fn zip(files: &[(String, Vec<u8>)], modified: Timestamp) -> io::Result<Vec<u8>> {
    pack(files, UtcDateTime::from_unix(modified.millis() / 1_000)).map_err(io::Error::other)
}

fn pack(files: &[(String, Vec<u8>)], modified: UtcDateTime) -> Result<Vec<u8>, rawzip::Error> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, content) in files {
        let file = archive.new_file(name.as_str()).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, counting) = file.last_modified(modified).unix_permissions(0o644).start()?;
        let mut writer = counting.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(content)?;
        let (encoder, descriptor) = writer.finish()?;
        encoder.finish()?;
        entry.finish(descriptor)?;
    }
    archive.finish()
}
