//! The Java that Cortado supplies in place of JMH's jar, and how it gets compiled.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use cortado_library::sources::{Jdk, Program, SourceError, Target, cache_path};

macro_rules! embed {
    ($($class:literal),* $(,)?) => {
        &[$(($class, include_str!(concat!("java/", $class, ".java")))),*]
    };
}

/// The internal name and the source of each class.
const SOURCES: &[(&str, &str)] = embed![
    "cortado/bench/Driver",
    "cortado/bench/Trial",
    "org/openjdk/jmh/annotations/Benchmark",
    "org/openjdk/jmh/annotations/BenchmarkMode",
    "org/openjdk/jmh/annotations/CompilerControl",
    "org/openjdk/jmh/annotations/Fork",
    "org/openjdk/jmh/annotations/Level",
    "org/openjdk/jmh/annotations/Measurement",
    "org/openjdk/jmh/annotations/Mode",
    "org/openjdk/jmh/annotations/OperationsPerInvocation",
    "org/openjdk/jmh/annotations/OutputTimeUnit",
    "org/openjdk/jmh/annotations/Param",
    "org/openjdk/jmh/annotations/Scope",
    "org/openjdk/jmh/annotations/Setup",
    "org/openjdk/jmh/annotations/State",
    "org/openjdk/jmh/annotations/TearDown",
    "org/openjdk/jmh/annotations/Threads",
    "org/openjdk/jmh/annotations/Warmup",
    "org/openjdk/jmh/infra/Blackhole",
    "org/openjdk/jmh/runner/Runner",
    "org/openjdk/jmh/runner/RunnerException",
    "org/openjdk/jmh/runner/options/Options",
    "org/openjdk/jmh/runner/options/OptionsBuilder",
];

/// The simple names of the JMH types that there are.
pub fn jmh_types() -> Vec<&'static str> {
    SOURCES.iter().filter_map(|(class, _)| class.strip_prefix("org/openjdk/jmh/")?.rsplit('/').next()).collect()
}

pub fn compile(jdk: &Jdk) -> Result<Program, SourceError> {
    let folder = cache_path(&SOURCES);
    for (class, text) in SOURCES {
        keep(&folder.join(class).with_extension("java"), text)?;
    }
    // javac compiles what a source file mentions.
    let mentions = Vec::from_iter(SOURCES.iter().map(|(class, _)| format!("{}.class", class.replace('/', "."))));
    let root = folder.join("Supplied.java");
    keep(&root, &format!("class Supplied {{ Object[] all = {{ {} }}; }}", mentions.join(", ")))?;
    Program::open(&Target::Java(root), Some(folder.as_os_str()), Some(jdk))
}

/// Makes a file in the cache hold `text`. If it does already, it keeps its date, and so its compilation stays current.
pub fn keep(path: &Path, text: &str) -> Result<(), SourceError> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    let write = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().map_err(|cause| SourceError::Cache { path: folder.to_owned(), cause })
}
