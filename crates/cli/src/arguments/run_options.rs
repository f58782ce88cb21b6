//! The options of every command that runs a program.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use cortado_inspect::log::Topic;
use cortado_library::Assertions;
use cortado_library::sources::Target;
use cortado_optimizer::PASSES;
use cortado_runtime::{Options, Stress, Tier};

const MIN_HEAP: usize = 2 << 20;
const STACK_SIZES: std::ops::RangeInclusive<usize> = 128 << 10..=1 << 30;

// A program, its arguments, and the VM to run it on. A doc comment here would become every command's help.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Running the program")]
pub struct Invocation {
    /// The highest tier used; -Xint means interpreter
    #[arg(long, default_value_t, value_parser = one_of(&Tier::ALL, Tier::name))]
    pub tier: Tier,
    /// Switch optimisations off, by the names in `cortado passes`
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = optimization(), hide_possible_values = true)]
    pub disable: Vec<String>,
    /// Keep methods out of line that match Class.method, with * as a wildcard
    #[arg(long, value_name = "PATTERN")]
    pub dont_inline: Vec<String>,
    /// The class library [default: JAVA_HOME, then the java on PATH, then none, the embedded library]
    #[arg(long, value_name = "DIR|none", value_hint = ValueHint::DirPath)]
    pub jdk: Option<OsString>,
    /// Print one line for each event on standard error
    #[arg(long, value_name = "EVENT,...", value_delimiter = ',', value_parser = one_of(&Topic::ALL, Topic::name))]
    pub log: Vec<Topic>,
    /// Compile early, fail guards at random, collect often
    #[arg(long, value_name = "MODE,...", value_delimiter = ',')]
    pub stress: Vec<StressMode>,
    /// Where the random choices of --stress start from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Compile on the program's own thread, so that every run makes the same decisions; also -Xbatch
    #[arg(long)]
    pub synchronous: bool,
    /// At exit, write counts of allocation, collection and compilation as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Name compiled code for Linux's perf, in /tmp/perf-PID.map
    #[arg(long)]
    pub perf_map: bool,
    /// Folders and jars, separated by colons; also -cp and -classpath
    #[arg(long, value_name = "PATH")]
    pub class_path: Option<OsString>,
    /// PROGRAM is a jar, whatever its name; also -jar
    #[arg(long)]
    pub jar: bool,
    /// Set a system property, as in -Dname=value
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub properties: Vec<String>,
    /// The most that objects may take, such as 64m; also -Xmx64m
    #[arg(long, value_name = "SIZE", value_parser = heap_size)]
    pub max_heap: Option<usize>,
    /// The size to which the heap grows freely; also -Xms
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub initial_heap: Option<usize>,
    /// The size of each thread's stack; also -Xss
    #[arg(long, value_name = "SIZE", value_parser = stack_size)]
    pub stack_size: Option<usize>,
    /// Each of -ea, -da, -esa and -dsa, as written.
    #[arg(long, hide = true)]
    pub assertions: Vec<String>,
    /// Open a package of the JDK to reflection, as java does
    #[arg(long, value_name = "MODULE/PACKAGE=ALL-UNNAMED", hide_short_help = true)]
    pub add_opens: Vec<String>,
    /// Export a package of the JDK, as java does
    #[arg(long, value_name = "MODULE/PACKAGE=ALL-UNNAMED", hide_short_help = true)]
    pub add_exports: Vec<String>,
    /// Resolve more modules of the JDK, as java does
    #[arg(long, value_name = "MODULE,...", hide_short_help = true)]
    pub add_modules: Vec<String>,
    /// Start the JDK's module system before main, and not when something first needs it
    #[arg(long, hide_short_help = true)]
    pub eager_modules: bool,
    /// A .j, .java, .class or .jar file, or a main class
    #[arg(value_name = "PROGRAM", value_hint = ValueHint::FilePath, help_heading = None)]
    pub program: OsString,
    /// What the program's main method receives
    #[arg(value_name = "ARGS", help_heading = None)]
    pub arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum StressMode {
    Compile,
    Deopt,
    Gc,
}

impl Invocation {
    pub fn target(&self) -> Target {
        if self.jar { Target::Jar(self.program.clone().into()) } else { self.program.as_os_str().into() }
    }

    pub fn system_properties(&self) -> Vec<(String, String)> {
        let pairs = self.properties.iter().map(|property| property.split_once('=').unwrap_or((property, "")));
        pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    pub fn assertion_choices(&self) -> Vec<Assertions> {
        self.assertions.iter().map(|flag| assertions(flag)).collect()
    }

    pub fn module_options(&self) -> Vec<(String, String)> {
        let lists =
            [("add-opens", &self.add_opens), ("add-exports", &self.add_exports), ("add-modules", &self.add_modules)];
        lists
            .into_iter()
            .flat_map(|(name, values)| values.iter().map(move |value| (name.into(), value.clone())))
            .collect()
    }

    /// The options that `java` takes too, without the class path.
    pub fn java_options(&self) -> Vec<OsString> {
        let sizes = [("-Xmx", self.max_heap), ("-Xms", self.initial_heap), ("-Xss", self.stack_size)];
        let sizes = sizes.into_iter().filter_map(|(option, size)| Some(format!("{option}{}", size?)));
        let properties = self.properties.iter().map(|property| format!("-D{property}"));
        let modules = self.module_options().into_iter().map(|(name, value)| format!("--{name}={value}"));
        sizes.chain(properties).chain(modules).chain(self.assertions.clone()).map(OsString::from).collect()
    }

    /// The options that make another Cortado like this one, without the tier and the class path.
    pub fn cortado_options(&self) -> Vec<OsString> {
        let mut own = vec![format!("--seed={}", self.seed)];
        own.extend(self.disable.iter().map(|pass| format!("--disable={pass}")));
        own.extend(self.dont_inline.iter().map(|pattern| format!("--dont-inline={pattern}")));
        own.extend(self.log.iter().map(|topic| format!("--log={}", topic.name())));
        own.extend(
            self.stress.iter().filter_map(|mode| Some(format!("--stress={}", mode.to_possible_value()?.get_name()))),
        );
        own.extend(self.synchronous.then(|| "--synchronous".into()));
        own.extend(self.perf_map.then(|| "--perf-map".into()));
        own.extend(self.eager_modules.then(|| "--eager-modules".into()));
        let jdk = self.jdk.iter().flat_map(|jdk| ["--jdk".into(), jdk.clone()]);
        own.into_iter().map(OsString::from).chain(jdk).chain(self.java_options()).collect()
    }

    pub fn vm_options(&self) -> Options {
        let defaults = Options::default();
        let stresses = |mode| self.stress.contains(&mode);
        Options {
            tier: self.tier,
            max_heap: self.max_heap,
            initial_heap: self.initial_heap,
            stack_size: self.stack_size.unwrap_or(defaults.stack_size),
            disabled: self.disable.clone(),
            dont_inline: self.dont_inline.clone(),
            compile_synchronously: self.synchronous,
            inspect: defaults.inspect,
            faults: defaults.faults,
            stress: Stress {
                compile: stresses(StressMode::Compile),
                deopt: stresses(StressMode::Deopt),
                gc: stresses(StressMode::Gc),
                seed: self.seed,
            },
        }
    }
}

/// The name and summary of everything that `--disable` can name.
pub fn optimizations() -> impl Iterator<Item = (&'static str, &'static str)> {
    let collector = (Options::STRING_DEDUPLICATION, "let equal strings that survive a collection share one array");
    PASSES.iter().map(|pass| (pass.name, pass.summary)).chain([collector])
}

pub fn optimization() -> PossibleValuesParser {
    PossibleValuesParser::new(optimizations().map(|(name, _)| name))
}

pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named = move |text: String| all.iter().copied().find(|&value| name(value) == text).expect("a listed name");
    PossibleValuesParser::new(all.iter().copied().map(name)).map(named)
}

fn assertions(flag: &str) -> Assertions {
    let enables = flag.starts_with("-e");
    match flag.split_once(':') {
        Some((_, name)) => Assertions::Named(name.to_owned(), enables),
        None if flag.ends_with("sa") || flag.contains("system") => Assertions::System(enables),
        None => Assertions::Program(enables),
    }
}

/// Bytes, written as `java` takes them: digits, and perhaps one of k, m, g and t.
fn size(text: &str) -> Result<usize, String> {
    let digits = text.trim_end_matches(|unit: char| unit.is_ascii_alphabetic());
    let shift = ["", "k", "m", "g", "t"].iter().position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]));
    let (Ok(count), Some(shift)) = (digits.parse::<usize>(), shift) else {
        return Err("a size is a whole number of bytes, or of k, m or g, as in 64m".into());
    };
    count.checked_mul(1 << (10 * shift)).ok_or_else(|| "the size is too large".into())
}

fn heap_size(text: &str) -> Result<usize, String> {
    let bytes = size(text)?;
    if bytes < MIN_HEAP { Err(format!("the heap needs at least {}m", MIN_HEAP >> 20)) } else { Ok(bytes) }
}

fn stack_size(text: &str) -> Result<usize, String> {
    let (least, most) = (STACK_SIZES.start() >> 10, STACK_SIZES.end() >> 30);
    let bytes = Some(size(text)?).filter(|bytes| STACK_SIZES.contains(bytes));
    bytes.ok_or_else(|| format!("a stack takes from {least}k to {most}g"))
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_are_read_as_java_reads_them() {
        assert_eq!(["4096", "3k", "64M", "2g"].map(size), [4096, 3 << 10, 64 << 20, 2 << 30].map(Ok));
        for wrong in ["", "m", "1.5g", "64mb", "-1", "99999999999t"] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }
}
