//! What the tests and the benchmarks share: the installed JDKs, child processes, and the real applications.

pub mod applications;
pub mod jdks;
pub mod large_methods;
pub mod process;

use std::fs;
use std::path::{Path, PathBuf};

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder in the build directory, whose contents last from one run to the next.
pub fn cache(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).expect("the build directory can be written");
    folder
}

/// Keeps compiled `.java` files out of the user's own cache, and the user's class path out of every run.
///
/// # Safety
/// No other thread has started.
pub unsafe fn isolate_environment() {
    // SAFETY: the caller's promise.
    unsafe {
        std::env::set_var("XDG_CACHE_HOME", cache("cache"));
        std::env::set_var("LC_ALL", "C.UTF-8");
        std::env::remove_var("CLASSPATH");
    }
}

/// Every file under `folder`, sorted.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files =
        Vec::from_iter(entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }));
    files.sort();
    files
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

/// The `.java` files under a folder of the benchmarks that run named cases through `Harness`.
pub fn harness_programs(folder: &str) -> Vec<PathBuf> {
    let has_cases = |path: &PathBuf| fs::read_to_string(path).is_ok_and(|text| text.contains("new Harness("));
    files_under(&project("benches").join(folder)).into_iter().filter(has_cases).collect()
}
