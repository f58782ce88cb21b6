//! The main section of a jar's `META-INF/MANIFEST.MF`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    attributes: Vec<(String, String)>,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Self {
        // A line is folded after 72 bytes, even in the middle of a character, so unfold before decoding.
        let mut lines: Vec<Vec<u8>> = Vec::new();
        let folded = bytes.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        for line in folded.take_while(|line| !line.is_empty()) {
            match (line.strip_prefix(b" "), lines.last_mut()) {
                (Some(continuation), Some(last)) => last.extend_from_slice(continuation),
                _ => lines.push(line.to_vec()),
            }
        }
        let attribute = |line: &Vec<u8>| {
            let line = String::from_utf8_lossy(line);
            let (name, value) = line.trim_start_matches('\u{feff}').split_once(':')?;
            Some((name.to_owned(), value.trim().to_owned()))
        };
        Self { attributes: lines.iter().filter_map(attribute).collect() }
    }

    /// The value of an attribute such as `Main-Class`. Case does not matter in the name.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().rfind(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn is_multi_release(&self) -> bool {
        self.get("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The files that `Class-Path` names. They are written as URLs, relative to the jar's `folder`.
    pub fn class_path(&self, folder: &Path) -> Vec<PathBuf> {
        let resolve = |url: &str| {
            let path: Vec<u8> = percent_decode_str(url.strip_prefix("file:").unwrap_or(url)).collect();
            folder.join(OsStr::from_bytes(&path))
        };
        self.get("Class-Path").unwrap_or_default().split_ascii_whitespace().map(resolve).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unfolds_lines_and_reads_only_the_main_section() {
        let manifest = Manifest::parse(b"main-class: caf\xC3\r\n \xA9.Main\r\n\r\nName: x\r\nMain-Class: Other\r\n");
        assert_eq!(manifest.get("Main-Class"), Some("café.Main"));
        assert_eq!(manifest.get("Name"), None);
    }

    #[test]
    fn class_path_entries_are_urls() {
        let manifest = Manifest::parse(b"Class-Path: my%20lib/a.jar  file:/opt/b.jar /opt/c/");
        let expected = ["/app/my lib/a.jar", "/opt/b.jar", "/opt/c"].map(PathBuf::from);
        assert_eq!(manifest.class_path(Path::new("/app")), expected);
    }
}
