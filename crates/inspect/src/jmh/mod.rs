//! Runs classes that were written for JMH, with no JMH.
//!
//! ```text
//! Bench.java --javac, with `supplied`--> classes --`discover`--> benchmarks --`generate`, javac--> a main class
//! ```
//!
//! That main class hands its trials to `java/cortado/bench/Driver.java`, and runs on any JVM.

mod annotations;
mod discover;
mod generate;
mod settings;
mod supplied;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use cortado_library::sources::{Jdk, Program, SourceError, Target, cache_path, read_file};
use thiserror::Error;

pub use settings::{Mode, Phase, Settings, TimeUnit};

#[derive(Debug, Error)]
pub enum JmhError {
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("{0}\nOf JMH's types, Cortado has only these: {types}.", types = supplied::jmh_types().join(", "))]
    MissingType(SourceError),
    #[error("{0} uses JMH, which needs a JDK's class library: install one, or name it with --jdk DIR")]
    NoJdk(PathBuf),
    #[error("{place}: {feature} is not supported")]
    Unsupported { place: String, feature: String },
    #[error("{place}: {problem}")]
    Invalid { place: String, problem: String },
    #[error("no benchmark is named like {wanted}; there are {names}")]
    NoMatch { wanted: String, names: String },
}

/// The benchmarks of one source file, compiled.
pub struct Suite {
    /// Its main class takes [`Suite::arguments`].
    pub program: Program,
    pub trials: Vec<Trial>,
    /// The internal class name and the name of each method that `@CompilerControl` keeps out of line.
    pub dont_inline: Vec<(String, String)>,
}

/// A benchmark method, with a value for each of its parameters.
#[derive(Clone, Debug)]
pub struct Trial {
    /// `package.Class.method`
    pub name: String,
    pub parameters: Vec<(String, String)>,
    pub settings: Settings,
    /// The benchmark's number in the generated class.
    number: usize,
}

/// The source file of `target`, if that is written for JMH.
pub fn source_of(target: &Target) -> Option<&Path> {
    let Target::Java(path) = target else { return None };
    let text = read_file(path).ok()?;
    let text = String::from_utf8_lossy(&text);
    text.lines().any(|line| line.contains("import") && line.contains("org.openjdk.jmh.")).then_some(path)
}

/// Whether the class with this internal name is one of those that run a benchmark, and not the user's.
pub(crate) fn is_supplied(class: &str) -> bool {
    let outermost = class.rsplit('/').next().and_then(|name| name.split('$').next());
    class.starts_with("org/openjdk/jmh/")
        || class.starts_with("cortado/bench/")
        || outermost == generate::FILE_NAME.strip_suffix(".java")
}

/// Compiles a source file against the types that stand in for JMH's.
pub fn compile(source: &Path, class_path: Option<&OsStr>, jdk: Option<&Jdk>) -> Result<Program, JmhError> {
    let supplied = supplied::compile(jdk.ok_or_else(|| JmhError::NoJdk(source.to_owned()))?)?;
    let mut libraries = supplied.class_path.listed()[0].clone().into_os_string();
    if let Some(own) = class_path.map(OsStr::to_owned).or_else(|| std::env::var_os("CLASSPATH")) {
        libraries.extend([OsStr::new(":"), &own]);
    }
    Program::open(&Target::Java(source.to_owned()), Some(&libraries), jdk).map_err(explain_absence)
}

impl Suite {
    pub fn open(source: &Path, class_path: Option<&OsStr>, jdk: Option<&Jdk>) -> Result<Self, JmhError> {
        let user = compile(source, class_path, jdk)?;
        let benchmarks = discover::benchmarks(&user)?;
        if benchmarks.is_empty() {
            let (place, problem) = (source.display().to_string(), "it has no @Benchmark method".into());
            return Err(JmhError::Invalid { place, problem });
        }

        let generated = cache_path(&("jmh", &user.source_root, &user.main_class)).join(generate::FILE_NAME);
        supplied::keep(&generated, &generate::source(&user.main_class, &benchmarks))?;
        let program = Program::open(&Target::Java(generated), Some(&user.class_path.property()), jdk)?;
        Ok(Self {
            dont_inline: discover::kept_out_of_line(&user)?,
            program: Program { source_root: user.source_root, ..program },
            trials: benchmarks.iter().enumerate().flat_map(|(number, benchmark)| benchmark.trials(number)).collect(),
        })
    }

    /// Keeps the trials that have one of `parts` in their titles, or all if there are none.
    pub fn filter(&mut self, parts: &[OsString]) -> Result<(), JmhError> {
        let parts = Vec::from_iter(parts.iter().map(|part| part.to_string_lossy()));
        let is_wanted = |trial: &Trial| parts.is_empty() || parts.iter().any(|part| trial.title().contains(&**part));
        if !self.trials.iter().any(is_wanted) {
            let mut names = Vec::from_iter(self.trials.iter().map(|trial| trial.name.as_str()));
            names.dedup();
            return Err(JmhError::NoMatch { wanted: parts.join(" or "), names: names.join(", ") });
        }
        self.trials.retain(is_wanted);
        Ok(())
    }

    /// What makes the main class run these trials, and write their results to a file.
    pub fn arguments(trials: &[Trial], results: &Path) -> Vec<OsString> {
        let mut words = Vec::new();
        for Trial { number, settings, parameters, .. } in trials {
            words.push(number.to_string());
            for phase in [settings.warm_up, settings.measurement] {
                words.extend(
                    [phase.iterations.into(), phase.time.as_nanos(), phase.batch.into()].map(|n| n.to_string()),
                );
            }
            words.push(parameters.len().to_string());
            words.extend(parameters.iter().flat_map(|(name, value)| [name.clone(), value.clone()]));
        }
        [results.into()].into_iter().chain(words.into_iter().map(OsString::from)).collect()
    }
}

impl Trial {
    /// `Class.method size=10`
    pub fn title(&self) -> String {
        let start = self.name.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1);
        let parameters = self.parameters.iter().map(|(name, value)| format!(" {name}={value}"));
        self.name[start..].to_owned() + &String::from_iter(parameters)
    }
}

fn explain_absence(error: SourceError) -> JmhError {
    let is_about_absence = |text: &str| text.contains("cannot find symbol") || text.contains("does not exist");
    match &error {
        SourceError::Compilation { diagnostics, .. } if is_about_absence(diagnostics) => JmhError::MissingType(error),
        _ => error.into(),
    }
}
