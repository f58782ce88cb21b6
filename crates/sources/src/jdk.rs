//! Finds the JDK whose class library a program runs on.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::error::{Result, SourceError};
use super::image::Image;
use super::mapped::MappedFile;

const TESTED_VERSIONS: [u16; 3] = [17, 21, 25];

/// Which class library to use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum JdkChoice {
    /// `JAVA_HOME`, then the `java` on `PATH`, then the embedded library.
    #[default]
    Installed,
    Home(PathBuf),
    Embedded,
}

/// The value of `--jdk`: a folder, or `none`.
impl From<&OsStr> for JdkChoice {
    fn from(text: &OsStr) -> Self {
        if text == "none" { Self::Embedded } else { Self::Home(text.into()) }
    }
}

/// Cloning is cheap.
#[derive(Clone)]
pub struct Jdk {
    home: PathBuf,
    image: Image,
}

impl Jdk {
    /// `None` stands for the embedded library.
    pub fn find(choice: &JdkChoice) -> Result<Option<Self>> {
        match choice {
            JdkChoice::Embedded => Ok(None),
            JdkChoice::Home(home) => Self::open(home, "--jdk").map(Some),
            JdkChoice::Installed => match env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
                Some(home) => Self::open(home.as_ref(), "JAVA_HOME").map(Some),
                None => java_on_path().map(|java| Self::of_launcher(&java)).transpose(),
            },
        }
    }

    fn of_launcher(java: &Path) -> Result<Self> {
        const NAMED_BY: &str = "the java on PATH";
        let real = java.canonicalize().map_err(SourceError::reading(java))?;
        match Self::open(real.ancestors().nth(2).unwrap_or(&real), NAMED_BY) {
            // Version managers put a script on PATH, and only running it tells which JDK it stands for.
            Err(error @ SourceError::NotAJdk { .. }) => Self::open(&reported_home(java).ok_or(error)?, NAMED_BY),
            found => found,
        }
    }

    fn open(home: &Path, named_by: &'static str) -> Result<Self> {
        let home = std::path::absolute(home).map_err(SourceError::reading(home))?;
        let path = home.join("lib/modules");
        let image = match MappedFile::open(&path) {
            Ok(map) => Image::new(&path, map)?,
            Err(_) if home.join("jre/lib/rt.jar").exists() || home.join("lib/rt.jar").exists() => {
                return Err(SourceError::JdkTooOld { home });
            }
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => return Err(SourceError::Read { path, cause }),
            Err(_) => return Err(SourceError::NotAJdk { home, named_by }),
        };
        if image.version() < TESTED_VERSIONS[0] {
            return Err(SourceError::JdkTooOld { home });
        }
        Ok(Self { home, image })
    }

    /// An absolute path.
    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The release, such as 17.
    pub fn version(&self) -> u16 {
        self.image.version()
    }

    /// Such as `17.0.15`, or only the release if the JDK does not say.
    pub fn full_version(&self) -> String {
        let release = fs::read_to_string(self.home.join("release")).unwrap_or_default();
        let stated = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="));
        stated.map_or_else(|| self.version().to_string(), |version| version.trim_matches('"').to_owned())
    }

    /// What to tell the user if this release is not one of those that are tested.
    pub fn warning(&self) -> Option<String> {
        let version = self.version();
        (!TESTED_VERSIONS.contains(&version))
            .then(|| format!("JDK {version} is untested; the tested releases are {TESTED_VERSIONS:?}"))
    }

    /// The path of a program such as `java` or `javac`.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}

fn java_on_path() -> Option<PathBuf> {
    let is_program =
        |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join("java")).find(is_program)
}

fn reported_home(java: &Path) -> Option<PathBuf> {
    let output = Command::new(java).args(["-XshowSettings:properties", "-version"]).output().ok()?;
    let settings = String::from_utf8_lossy(&output.stderr);
    settings.lines().find_map(|line| line.trim_start().strip_prefix("java.home = ")).map(PathBuf::from)
}
