//! What needs no JDK. The root package's tests cover real images and `javac`.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use rawzip::{CompressionMethod, ZipArchiveWriter};
use tempfile::TempDir;
use zlib_rs::DeflateConfig;

use super::*;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    fn jar(&self, name: &str, entries: &[(&str, &str)]) -> PathBuf {
        let mut archive = ZipArchiveWriter::new(Vec::new());
        for &(name, text) in entries {
            let (mut entry, config) =
                archive.new_file(name).compression_method(CompressionMethod::DEFLATE).start().unwrap();
            let mut summed = config.wrap(std::io::sink());
            summed.write_all(text.as_bytes()).unwrap();
            let headerless = DeflateConfig { window_bits: -15, ..DeflateConfig::default() };
            entry.write_all(zlib_rs::compress_slice(&mut [0; 512], text.as_bytes(), headerless).0).unwrap();
            entry.finish(summed.finish().unwrap().1).unwrap();
        }
        self.file(name, archive.finish().unwrap())
    }

    /// A JDK whose image holds only the start of `Object.class`.
    fn jdk(&self, version: u8, compressed_size: u8) -> Result<Option<Jdk>, SourceError> {
        let strings = b"\0java.base\0java/lang\0Object\0class\0";
        let location = [1 << 3, 1, 2 << 3, 11, 3 << 3, 21, 4 << 3, 28, 6 << 3, compressed_size, 7 << 3, 8, 0];
        let tables = [0xCAFE_DADA, 1 << 16, 0, 1, 1, location.len() as u32, strings.len() as u32, u32::MAX, 0];
        let class = [0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, version + 44];
        self.file(
            "jdk/lib/modules",
            [tables.map(u32::to_ne_bytes).as_flattened(), &location, strings, &class].concat(),
        );
        Jdk::find(&JdkChoice::Home(self.0.path().join("jdk")))
    }

    fn class_path(&self, list: &str, jdk: Option<&Jdk>) -> ClassPath {
        ClassPath::parse(list.replace('~', self.0.path().to_str().unwrap()).as_ref(), jdk)
    }
}

fn text_of(class_path: &ClassPath, class: &str) -> Option<String> {
    class_path.class(class).unwrap().map(|class| String::from_utf8(class.bytes.to_vec()).unwrap())
}

fn open(path: &Path) -> Result<Program, SourceError> {
    Program::open(&path.as_os_str().into(), Some(OsStr::new("/nowhere")), None)
}

fn error_of<T>(result: Result<T, SourceError>) -> String {
    result.err().expect("an error").to_string()
}

const MANIFEST: &str = "META-INF/MANIFEST.MF";

#[test]
fn the_first_entry_with_the_class_wins_and_bad_entries_are_passed_over() {
    let folder = Folder::new();
    folder.file("classes/p/A.class", "folder");
    folder.file("lib/broken.jar", "not a zip");
    let jar = folder.jar("lib/good.JAR", &[("p/A.class", "jar"), ("p/B.class", "only jar")]);
    let class_path = folder.class_path("~/missing:~/classes:~/lib/*", None);
    assert_eq!(text_of(&class_path, "p/A").unwrap(), "folder");
    assert_eq!(text_of(&class_path, "p/B").unwrap(), "only jar");
    assert_eq!(*class_path.class("p/B").unwrap().unwrap().location, jar.canonicalize().unwrap());
    assert_eq!(text_of(&class_path, "../classes/p/A"), None);
    assert_eq!(class_path.listed().len(), 4);
}

#[test]
fn manifests_extend_the_class_path_in_place_even_in_a_circle() {
    let folder = Folder::new();
    let app = folder.jar("app.jar", &[(MANIFEST, "Main-Class: p.Main\nClass-Path: lib/a.jar late.jar\n")]);
    folder.jar("lib/a.jar", &[(MANIFEST, "Class-Path: ../app.jar b.jar\n")]);
    folder.jar("lib/b.jar", &[("B.class", "early")]);
    folder.jar("late.jar", &[("B.class", "late")]);
    let program = open(&app).unwrap();
    assert_eq!(program.main_class, "p/Main");
    assert_eq!(text_of(&program.class_path, "B").unwrap(), "early");
    assert_eq!(text_of(&program.class_path, "Missing"), None);
    assert_eq!(program.class_path.property(), app);
}

#[test]
fn a_multi_release_jar_gives_the_latest_edition_that_the_jdk_may_use() {
    let folder = Folder::new();
    let jdk = folder.jdk(21, 0).unwrap();
    for (manifest, expected) in [("Multi-Release: true\n", "17"), ("", "base")] {
        let editions = ["9", "17", "25"].map(|edition| (format!("META-INF/versions/{edition}/A.class"), edition));
        let mut entries = vec![(MANIFEST, manifest), ("A.class", "base")];
        entries.extend(editions.iter().map(|(name, text)| (name.as_str(), *text)));
        folder.jar("a.jar", &entries);
        assert_eq!(text_of(&folder.class_path("~/a.jar", jdk.as_ref()), "A").unwrap(), expected);
    }
}

#[test]
fn a_jasmin_program_finds_its_siblings_and_minds_only_the_mistakes_in_those_it_uses() {
    let folder = Folder::new();
    let class = |name: &str| format!(".class public {name} ; remark\r\n.super java/lang/Object\r\n");
    let main = ".method public static native main([Ljava/lang/String;)V\n.end method\n";
    folder.file("shapes.j", class("p/Circle") + &class("Helper"));
    folder.file("broken.j", class("Broken") + "nonsense");
    let program = open(&folder.file("demo.j", class("Helper") + &class("Start") + main)).unwrap();
    assert_eq!(program.main_class, "Start");
    let own_helper = program.class_path.class("Helper").unwrap().unwrap().bytes;
    assert!(program.class_path.class("p/Circle").unwrap().is_some());
    assert_eq!(program.class_path.class("Helper").unwrap().unwrap().bytes, own_helper);
    assert!(program.class_path.class("Missing").unwrap().is_none());
    assert!(error_of(program.class_path.class("Broken")).contains("broken.j:3:1"));
}

#[test]
fn a_class_file_finds_the_root_of_its_package() {
    let folder = Folder::new();
    let class = &assemble_file(&folder.file("a.j", ".class a/b/Main\n.super java/lang/Object")).unwrap()[0];
    folder.file("out/a/Other.class", "other");
    let program = open(&folder.file("out/a/b/Main.class", class.bytes())).unwrap();
    assert_eq!(text_of(&program.class_path, "a/Other").unwrap(), "other");
    let stray = open(&folder.file("Renamed.class", class.bytes())).unwrap();
    assert!(stray.class_path.class(&stray.main_class).unwrap().is_some());
}

#[test]
fn bad_programs_are_refused_by_name() {
    let folder = Folder::new();
    assert!(error_of(open(&folder.jar("lib.jar", &[]))).contains("lib.jar has no Main-Class"));
    assert!(error_of(open(&folder.file("empty.jar", ""))).contains("empty.jar is not a usable jar"));
    assert!(error_of(open(&folder.file("A.class", "just some text"))).contains("A.class: not a class file"));
    assert!(error_of(open(Path::new("Missing.java"))).starts_with("cannot read Missing.java"));
}

#[test]
fn a_jdk_is_accepted_or_refused_by_its_image() {
    let folder = Folder::new();
    let jdk = folder.jdk(17, 0).unwrap().unwrap();
    assert_eq!((jdk.version(), jdk.warning()), (17, None));
    assert_eq!(jdk.image().class("java/lang/Object").unwrap().module, "java.base");
    assert!(jdk.image().class("java/lang/Objects").is_none());
    assert!(folder.jdk(22, 0).unwrap().unwrap().warning().unwrap().contains("JDK 22 is untested"));
    assert!(error_of(folder.jdk(11, 0)).contains("older than JDK 17"));
    assert!(error_of(folder.jdk(17, 5)).contains("jlink --compress"));

    let find = |home: &str| Jdk::find(&JdkChoice::Home(folder.0.path().join(home)));
    folder.file("eight/jre/lib/rt.jar", "");
    assert!(error_of(find("eight")).contains("older than JDK 17"));
    folder.file("cut/lib/modules", 0xCAFE_DADA_u32.to_ne_bytes());
    assert!(error_of(find("cut")).contains("cut short"));
    assert!(error_of(find("missing")).contains("from --jdk, is not a JDK"));
}
