//! A jar: a zip archive with a manifest, and perhaps other editions of its entries for later Java releases.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};
use rustc_hash::FxHashMap;
use zlib_rs::{InflateConfig, ReturnCode};

use super::error::{Result, SourceError};
use super::manifest::Manifest;
use super::mapped::MappedFile;

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const EDITIONS: &str = "META-INF/versions/";
/// The largest class or manifest that is inflated.
const MAX_ENTRY_SIZE: u64 = 256 << 20;

pub struct Jar {
    pub path: PathBuf,
    pub manifest: Manifest,
    file: MappedFile,
    archive: ZipSliceArchive<Bytes>,
    entries: FxHashMap<Bytes, (ZipArchiveEntryWayfinder, CompressionMethod)>,
    /// The releases that have editions here, latest first.
    editions: Vec<u16>,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(path, MappedFile::open(path).map_err(SourceError::reading(path))?)
    }

    /// A jar that is already in memory. `path` names it in messages.
    pub fn from_bytes(path: &Path, bytes: Bytes) -> Result<Self> {
        Self::new(path, MappedFile::unmapped(bytes))
    }

    fn new(path: &Path, file: MappedFile) -> Result<Self> {
        let map = &file.bytes;
        let archive = ZipArchive::from_slice(map.clone()).map_err(|error| bad_jar(path, error))?;
        let mut entries = FxHashMap::default();
        // The archive's own count could be anything, but a directory record is at least 46 bytes long.
        entries.reserve((archive.entries_hint() as usize).min(map.len() / 46));
        let mut editions = Vec::new();
        for record in archive.entries() {
            let record = record.map_err(|error| bad_jar(path, error))?;
            let name = map.slice_ref(record.file_path().as_bytes());
            editions.extend(edition_of(&name));
            entries.insert(name, (record.wayfinder(), record.compression_method()));
        }
        editions.sort_unstable_by(|a, b| b.cmp(a));
        editions.dedup();

        let mut jar = Self { path: path.to_owned(), manifest: Manifest::default(), file, archive, entries, editions };
        jar.manifest = Manifest::parse(&jar.read(MANIFEST)?.unwrap_or_default());
        if !jar.manifest.is_multi_release() {
            jar.editions.clear();
        }
        Ok(jar)
    }

    /// The internal names of its classes, in no order.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().filter_map(|name| str::from_utf8(name).ok()?.strip_suffix(".class"))
    }

    /// The latest edition of an entry that Java `release` may use.
    pub fn read_for(&self, release: u16, name: &str) -> Result<Option<Bytes>> {
        for edition in self.editions.iter().filter(|&&edition| edition <= release) {
            if let Some(bytes) = self.read(&format!("{EDITIONS}{edition}/{name}"))? {
                return Ok(Some(bytes));
            }
        }
        self.read(name)
    }

    pub fn read(&self, name: &str) -> Result<Option<Bytes>> {
        let Some(&(place, method)) = self.entries.get(name.as_bytes()) else { return Ok(None) };
        let bad = |problem: &dyn Display| bad_jar(&self.path, format_args!("{name}: {problem}"));
        let data = self.archive.get_entry(place).map_err(|error| bad(&error))?.data();
        self.file.note_read(place.uncompressed_size_hint().min(MAX_ENTRY_SIZE) as usize);
        if method == CompressionMethod::STORE {
            return Ok(Some(self.archive.get_ref().slice_ref(data)));
        }
        if method != CompressionMethod::DEFLATE {
            return Err(bad(&format_args!("the compression method {method} is not one that jars use")));
        }
        if place.uncompressed_size_hint() > MAX_ENTRY_SIZE {
            return Err(bad(&format_args!("it is larger than {} MiB", MAX_ENTRY_SIZE >> 20)));
        }
        let mut bytes = vec![0; place.uncompressed_size_hint() as usize];
        let headerless = InflateConfig { window_bits: -15 };
        let (inflated, outcome) = zlib_rs::decompress_slice(&mut bytes, data, headerless);
        if outcome != ReturnCode::Ok || inflated.len() != bytes.len() {
            return Err(bad(&"its compressed data is damaged"));
        }
        Ok(Some(bytes.into()))
    }
}

fn bad_jar(path: &Path, problem: impl Display) -> SourceError {
    SourceError::BadJar { path: path.to_owned(), problem: problem.to_string() }
}

fn edition_of(name: &[u8]) -> Option<u16> {
    let rest = str::from_utf8(name.strip_prefix(EDITIONS.as_bytes())?).ok()?;
    rest.split_once('/')?.0.parse().ok()
}
