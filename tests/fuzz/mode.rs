//! The ways to run a program that must make no difference to it.

use cortado_runtime::{Inspect, Options, Stress, Tier};

const MAX_HEAP_MIB: usize = 16;

/// `test` is compiled by itself, so that what is counted was done to generated code.
const NEVER_INLINED: [&str; 2] = ["Main.test", "Main.opaque*"];

#[derive(Clone, Debug)]
pub struct Mode {
    pub name: &'static str,
    pub tier: Tier,
    /// As `--stress` takes them.
    stress: &'static [&'static str],
    pub is_synchronous: bool,
    pub disabled: Vec<String>,
}

pub const INTERPRETER: Mode = Mode::new("interpreter", Tier::Interpreter, &[], true);

/// Every program runs in this mode.
pub const OPTIMIZED: Mode = Mode::new("optimized", Tier::Optimized, &[], true);

/// Unless all are asked for, the programs take these in turn.
pub const OTHERS: [Mode; 9] = [
    Mode::new("compile", Tier::Optimized, &["compile"], true),
    Mode::new("deopt", Tier::Optimized, &["deopt"], true),
    Mode::new("gc", Tier::Optimized, &["gc"], true),
    Mode::new("all", Tier::Optimized, &["compile", "deopt", "gc"], true),
    Mode::new("baseline", Tier::Baseline, &["compile", "deopt", "gc"], true),
    Mode::new("background", Tier::Optimized, &[], false),
    Mode::new("background-compile", Tier::Optimized, &["compile"], false),
    Mode::new("background-deopt", Tier::Optimized, &["compile", "deopt"], false),
    Mode::new("background-gc", Tier::Optimized, &["compile", "gc"], false),
];

impl Mode {
    const fn new(name: &'static str, tier: Tier, stress: &'static [&'static str], is_synchronous: bool) -> Self {
        Self { name, tier, stress, is_synchronous, disabled: Vec::new() }
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let all = || [OPTIMIZED].into_iter().chain(OTHERS);
        let names = || Vec::from_iter(all().map(|mode| mode.name)).join(", ");
        all().find(|mode| mode.name == name).ok_or_else(|| format!("the modes are {}", names()))
    }

    pub fn without(&self, pass: &str) -> Self {
        Self { disabled: [&self.disabled[..], &[pass.into()]].concat(), ..self.clone() }
    }

    pub fn options(&self, seed: u64) -> Options {
        let [compile, deopt, gc] = ["compile", "deopt", "gc"].map(|stress| self.stress.contains(&stress));
        Options {
            tier: self.tier,
            max_heap: Some(MAX_HEAP_MIB << 20),
            disabled: self.disabled.clone(),
            dont_inline: NEVER_INLINED.map(String::from).into(),
            compile_synchronously: self.is_synchronous,
            inspect: Inspect { methods: vec!["Main.test".into()], ..Inspect::default() },
            stress: Stress { compile, deopt, gc, seed },
            ..Options::default()
        }
    }

    /// The same options, for `cortado`.
    pub fn arguments(&self, seed: u64) -> String {
        let mut text = format!("--jdk none -Xmx{MAX_HEAP_MIB}m --tier {}", self.tier);
        text.extend(NEVER_INLINED.map(|pattern| format!(" --dont-inline '{pattern}'")));
        text.extend(self.is_synchronous.then_some(" --synchronous"));
        if !self.stress.is_empty() {
            text += &format!(" --stress {} --seed {seed}", self.stress.join(","));
        }
        if !self.disabled.is_empty() {
            text += &format!(" --disable {}", self.disabled.join(","));
        }
        text
    }
}
