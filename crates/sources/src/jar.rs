//! A jar: a zip archive with a manifest, and perhaps other editions of its entries for later Java releases.
//!
//! It is read, not mapped. A build may rewrite the file while a program runs, and a verified class must not change.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use rawzip::{
    CompressionMethod, FileReader, MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder,
    ZipLocator,
};
use rustc_hash::FxHashMap;
use zlib_rs::{InflateConfig, ReturnCode};

use super::error::{Result, SourceError};
use super::manifest::Manifest;

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const EDITIONS: &str = "META-INF/versions/";
/// The largest class or manifest that is read.
const MAX_ENTRY_SIZE: u64 = 256 << 20;
const SMALLEST_DIRECTORY_RECORD: u64 = 46;
/// The end of the directory is looked for in steps of this size. It is nearly always in the first.
const SEARCH_STEP: usize = 1024;

type Storage = Box<dyn ReaderAt + Send + Sync>;

pub struct Jar {
    pub path: PathBuf,
    pub manifest: Manifest,
    archive: ZipArchive<Storage>,
    entries: FxHashMap<Box<[u8]>, (ZipArchiveEntryWayfinder, CompressionMethod)>,
    /// The releases that have editions here, latest first.
    editions: Vec<u16>,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(SourceError::reading(path))?;
        let size = file.metadata().map_err(SourceError::reading(path))?.len();
        Self::new(path, size, Box::new(FileReader::from(file)))
    }

    /// A jar that is already in memory. `path` names it in messages.
    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        Self::new(path, bytes.len() as u64, Box::new(bytes))
    }

    fn new(path: &Path, size: u64, storage: Storage) -> Result<Self> {
        let mut buffer = vec![0; MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let located = ZipLocator::new().locate_in_reader(storage, &mut buffer[..SEARCH_STEP], size);
        let archive = located.map_err(|(_, error)| bad_jar(path, error))?;
        let mut entries = FxHashMap::default();
        // The archive's own count could be anything.
        entries.reserve(archive.entries_hint().min(size / SMALLEST_DIRECTORY_RECORD) as usize);
        let (mut records, mut editions) = (archive.entries(&mut buffer), Vec::new());
        while let Some(record) = records.next_entry().map_err(|error| bad_jar(path, error))? {
            let name: Box<[u8]> = record.file_path().as_bytes().into();
            editions.extend(edition_of(&name));
            entries.insert(name, (record.wayfinder(), record.compression_method()));
        }
        editions.sort_unstable_by(|a, b| b.cmp(a));
        editions.dedup();

        let mut jar = Self { path: path.to_owned(), manifest: Manifest::default(), archive, entries, editions };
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
        if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method) {
            return Err(bad(&format_args!("the compression method {method} is not one that jars use")));
        }
        if place.uncompressed_size_hint().max(place.compressed_size_hint()) > MAX_ENTRY_SIZE {
            return Err(bad(&format_args!("it is larger than {} MiB", MAX_ENTRY_SIZE >> 20)));
        }
        let mut data = vec![0; place.compressed_size_hint() as usize];
        let entry = self.archive.get_entry(place).map_err(|error| bad(&error))?;
        entry.reader().read_exact(&mut data).map_err(|_| bad(&"it is cut short"))?;
        if method == CompressionMethod::STORE {
            return Ok(Some(data.into()));
        }
        let mut bytes = vec![0; place.uncompressed_size_hint() as usize];
        let headerless = InflateConfig { window_bits: -15 };
        let (inflated, outcome) = zlib_rs::decompress_slice(&mut bytes, &data, headerless);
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
