//! The JDK's `lib/modules`: every class and resource of its library, under a perfect hash table.
//!
//! ```text
//! header | redirects | offsets | locations | strings | contents
//! ```
//!
//! A name such as `/java.base/java/lang/Object.class` hashes to a redirect, which gives the index of an offset, or a
//! seed with which to hash again for one. The offset leads to a location: the parts of the name, and where the
//! contents lie.

use std::ffi::CStr;
use std::ops::Range;
use std::path::Path;

use bytes::Bytes;

use super::error::{Result, SourceError};
use super::files;
use super::mapped::MappedFile;

const MAGIC: u32 = 0xCAFE_DADA;
const MAJOR_VERSION: u32 = 1;
const HEADER_SIZE: usize = 28;
const HASH_MULTIPLIER: u32 = 0x0100_0193;
const BASE_MODULE: &str = "java.base";

/// Cloning shares the mapping.
#[derive(Clone)]
pub struct Image {
    file: MappedFile,
    table_length: usize,
    locations: usize,
    strings: usize,
    contents: usize,
    version: u16,
}

/// A class of the JDK.
pub struct ImageClass<'a> {
    pub bytes: Bytes,
    pub module: &'a str,
}

/// An entry's attributes. The parts of its name are offsets into the strings.
#[derive(Default)]
struct Location {
    module: usize,
    parent: usize,
    base: usize,
    extension: usize,
    offset: usize,
    compressed_size: usize,
    size: usize,
}

impl Image {
    pub(crate) fn new(path: &Path, file: MappedFile) -> Result<Self> {
        let bad = |problem| SourceError::BadImage { path: path.to_owned(), problem };
        let header = |index: usize| word(&file.bytes, 4 * index).ok_or_else(|| bad("it is cut short"));
        if header(0)? != MAGIC {
            return Err(bad("it does not start like one"));
        }
        if header(1)? >> 16 != MAJOR_VERSION {
            return Err(bad("its format is newer than version 1"));
        }
        let table_length = header(4)? as usize;
        let locations = HEADER_SIZE + 8 * table_length;
        let strings = locations + header(5)? as usize;
        let contents = strings + header(6)? as usize;
        let mut image = Self { file, table_length, locations, strings, contents, version: 0 };

        let object = image.locate(BASE_MODULE, "java/lang/Object", ".class");
        let object = object.ok_or_else(|| bad("java.lang.Object is missing"))?;
        if object.compressed_size != 0 {
            return Err(SourceError::CompressedImage { path: path.to_owned() });
        }
        let class_file = image.range(&object).map(|range| &image.map()[range]);
        let Some(&[_, _, _, _, _, _, high, low, ..]) = class_file else { return Err(bad("it is cut short")) };
        image.version = u16::from_be_bytes([high, low]).saturating_sub(44);
        Ok(image)
    }

    /// The Java release, such as 17, which the library's own class files tell.
    pub fn version(&self) -> u16 {
        self.version
    }

    /// The whole file, for the JDK's own reader of it.
    pub fn map(&self) -> &Bytes {
        &self.file.bytes
    }

    /// The class with this internal name, in whichever module has its package.
    pub fn class(&self, name: &str) -> Option<ImageClass<'_>> {
        let in_module = |module| Some(ImageClass { bytes: self.entry(module, name, ".class")?, module });
        in_module(BASE_MODULE).or_else(|| in_module(self.module_of(files::package_of(name))?))
    }

    /// A file of a module, such as `module-info.class` or `sun/net/www/content-types.properties`.
    pub fn resource(&self, module: &str, path: &str) -> Option<Bytes> {
        self.entry(module, path, "")
    }

    /// The module that has a package such as `java/sql`.
    pub fn module_of(&self, package: &str) -> Option<&str> {
        // The entry lists each module with a folder of that name, after a word that is zero if it holds classes.
        let listing = self.range(&self.locate("packages", &package.replace('/', "."), "")?)?;
        let pair = self.map()[listing].chunks_exact(8).find(|pair| word(pair, 0) == Some(0))?;
        str::from_utf8(self.string(word(pair, 4)? as usize)?).ok()
    }

    fn entry(&self, module: &str, path: &str, suffix: &str) -> Option<Bytes> {
        let range = self.range(&self.locate(module, path, suffix)?)?;
        self.file.note_read(range.len());
        Some(self.map().slice(range))
    }

    fn range(&self, location: &Location) -> Option<Range<usize>> {
        let start = self.contents.checked_add(location.offset)?;
        let end = start.checked_add(location.size)?;
        (location.compressed_size == 0 && end <= self.map().len()).then_some(start..end)
    }

    fn locate(&self, module: &str, path: &str, suffix: &str) -> Option<Location> {
        let name = ["/", module, "/", path, suffix].concat();
        let slot = |seed: u32| {
            let hash = name.bytes().fold(seed, |hash, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            ((hash & 0x7FFF_FFFF) as usize).checked_rem(self.table_length)
        };
        let index = match word(self.map(), HEADER_SIZE + 4 * slot(HASH_MULTIPLIER)?)?.cast_signed() {
            0 => return None,
            seed @ 1.. => slot(seed.cast_unsigned())?,
            direct => !direct as usize,
        };
        let location = self.location(word(self.map(), HEADER_SIZE + 4 * (self.table_length + index))? as usize)?;
        // The table is perfect only for the names that are in it: any other lands on a stranger's entry.
        self.after_name(&location, name.as_bytes())?.is_empty().then_some(location)
    }

    /// What follows the location's name in `name`, if it starts with that.
    fn after_name<'a>(&self, location: &Location, name: &'a [u8]) -> Option<&'a [u8]> {
        let parts = [
            ("/", location.module, "/"),
            ("", location.parent, "/"),
            ("", location.base, ""),
            (".", location.extension, ""),
        ];
        parts.into_iter().filter(|&(_, string, _)| string != 0).try_fold(name, |rest, (before, string, after)| {
            rest.strip_prefix(before.as_bytes())?.strip_prefix(self.string(string)?)?.strip_prefix(after.as_bytes())
        })
    }

    /// Each attribute is a byte with its kind and length, then a big-endian value.
    fn location(&self, offset: usize) -> Option<Location> {
        let mut location = Location::default();
        let mut rest = self.map().get(self.locations + offset..self.strings)?;
        loop {
            let (&tag, tail) = rest.split_first()?;
            let attribute = match tag >> 3 {
                0 => return Some(location),
                1 => &mut location.module,
                2 => &mut location.parent,
                3 => &mut location.base,
                4 => &mut location.extension,
                5 => &mut location.offset,
                6 => &mut location.compressed_size,
                7 => &mut location.size,
                _ => return None,
            };
            let (value, tail) = tail.split_at_checked(usize::from(tag & 7) + 1)?;
            *attribute = value.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
            rest = tail;
        }
    }

    fn string(&self, offset: usize) -> Option<&[u8]> {
        let rest = self.map().get(self.strings.checked_add(offset)?..self.contents)?;
        CStr::from_bytes_until_nul(rest).ok().map(CStr::to_bytes)
    }
}

fn word(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_ne_bytes)
}
