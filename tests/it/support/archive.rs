//! Package files, with whatever names and links a test wants in them.

use std::io::{Cursor, Write};

use tar::EntryType;

#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    File(&'a str, &'a [u8]),
    Symlink(&'a str, &'a str),
    HardLink(&'a str, &'a str),
}

/// The name is written as it is: the builder's own setter refuses `..` and absolute paths.
pub(crate) fn tar_header(name: &str, kind: EntryType, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

pub(crate) fn tar(items: &[Item<'_>]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &item in items {
        let (name, kind, link, content) = match item {
            Item::File(name, content) => (name, EntryType::Regular, "", content),
            Item::Symlink(name, target) => (name, EntryType::Symlink, target, &[][..]),
            Item::HardLink(name, target) => (name, EntryType::Link, target, &[][..]),
        };
        let mut header = tar_header(name, kind, content.len() as u64);
        header.as_old_mut().linkname[..link.len()].copy_from_slice(link.as_bytes());
        header.set_cksum();
        builder.append(&header, content).unwrap();
    }
    builder.into_inner().unwrap()
}

pub(crate) fn zip(items: &[Item<'_>]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for &item in items {
        match item {
            Item::File(name, content) => {
                writer.start_file(name, options).unwrap();
                writer.write_all(content).unwrap();
            }
            Item::Symlink(name, target) => writer.add_symlink(name, target, options).unwrap(),
            Item::HardLink(..) => panic!("a zip has no hard links"),
        }
    }
    writer.finish().unwrap().into_inner()
}

pub(crate) fn deb(items: &[Item<'_>]) -> Vec<u8> {
    let control = gzip(&tar(&[Item::File("./control", b"Package: test\n")]));
    let mut file = b"!<arch>\n".to_vec();
    for (name, content) in [
        ("debian-binary", b"2.0\n".to_vec()),
        ("control.tar.gz", control),
        ("data.tar.xz", xz(&tar(items))),
    ] {
        writeln!(
            file,
            "{name:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`",
            0,
            0,
            0,
            644,
            content.len()
        )
        .unwrap();
        file.extend(content);
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}

pub(crate) fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}
