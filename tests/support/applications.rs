//! The real applications of `benches/apps/apps.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use cortado_library::sources::{Jdk, Program, Target};
use serde::Deserialize;

use super::process::{self, Finished};
use super::{files_under, project};

const DEBIAN_JARS: &str = "/usr/share/java";

#[derive(Clone, Debug, Deserialize)]
pub struct Application {
    #[serde(skip)]
    pub name: String,
    package: Option<String>,
    jars: Vec<String>,
    compile: Option<String>,
    command: String,
}

/// All that a run leaves behind.
pub struct Outcome {
    pub process: Finished,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

pub fn all() -> Vec<Application> {
    let text = fs::read_to_string(project("benches/apps/apps.toml")).expect("the list of applications can be read");
    let listed: BTreeMap<String, Application> = toml::from_str(&text).expect("the list of applications is well formed");
    listed.into_iter().map(|(name, application)| Application { name, ..application }).collect()
}

impl Application {
    /// What has to be installed before it can run.
    pub fn missing_package(&self) -> Option<&str> {
        self.package.as_deref().filter(|_| !self.jar_paths().all(|jar| jar.exists()))
    }

    fn jar_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.jars.iter().map(|jar| Path::new(DEBIAN_JARS).join(jar))
    }

    /// Runs it on `jvm`, in a scratch copy of its folder. `jdk` compiles its driver, if it has one.
    pub fn run(&self, mut jvm: Command, jdk: &Jdk) -> Result<Outcome, String> {
        let folder = project("benches/apps").join(&self.name);
        let mut class_path = std::env::join_paths(self.jar_paths().chain([".".into()])).map_err(|it| it.to_string())?;
        if let Some(driver) = &self.compile {
            let jars = std::env::join_paths(self.jar_paths()).map_err(|error| error.to_string())?;
            let program = Program::open(&Target::Java(folder.join(driver)), Some(&jars), Some(jdk));
            class_path = program.map_err(|error| error.to_string())?.class_path.property();
        }
        let scratch = copy_of(&folder).map_err(|error| format!("cannot copy {}: {error}", folder.display()))?;
        let mut process =
            process::run(jvm.current_dir(&scratch).arg("-cp").arg(class_path).args(self.command.split(' ')))?;
        process.stdout = process.stdout.replace(&*scratch.path().to_string_lossy(), ".");
        let written = |path: PathBuf| Some((path.strip_prefix(&scratch).ok()?.to_owned(), fs::read(&path).ok()?));
        let files = files_under(&scratch.path().join("out")).into_iter().filter_map(written).collect();
        Ok(Outcome { process, files })
    }
}

impl Outcome {
    pub fn check_against(&self, expected: &Outcome) -> Result<(), String> {
        let blame = |problem: String| format!("{problem}\n{}", self.process.describe());
        process::compare_lines(&expected.process.stdout, &self.process.stdout).map_err(blame)?;
        if self.process.status != expected.process.status {
            return Err(blame(format!("expected {}", expected.process.status)));
        }
        let mut paths = expected.files.keys().chain(self.files.keys());
        match paths.find(|&path| self.files.get(path) != expected.files.get(path)) {
            Some(path) => Err(blame(format!("{} differs", path.display()))),
            None => Ok(()),
        }
    }
}

fn copy_of(folder: &Path) -> io::Result<tempfile::TempDir> {
    let scratch = tempfile::tempdir()?;
    fs::create_dir(scratch.path().join("out"))?;
    for file in files_under(folder) {
        fs::copy(&file, scratch.path().join(file.file_name().unwrap_or_default()))?;
    }
    Ok(scratch)
}
