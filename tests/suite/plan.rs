//! The list of tests, and what becomes of one whose tools are not installed.

use cortado_library::sources::Jdk;
use libtest_mimic::{Failed, Trial};

use crate::support::jdks;

pub type Outcome = Result<(), Failed>;

#[derive(Default)]
pub struct Plan {
    trials: Vec<Trial>,
}

impl Plan {
    pub fn add(&mut self, name: impl Into<String>, test: impl FnOnce() -> Outcome + Send + 'static) {
        self.trials.push(Trial::test(name, test));
    }

    /// Adds a test that runs on the oldest JDK.
    pub fn add_with_jdk(
        &mut self,
        name: impl Into<String>,
        test: impl FnOnce(&'static Jdk) -> Outcome + Send + 'static,
    ) {
        match jdks::installed().first() {
            Some(jdk) => self.add(name, || test(jdk)),
            None => self.add_lacking(name, "a JDK, 17 or later"),
        }
    }

    /// Lists a test that cannot run here. It is ignored, except in CI, where nothing may be missing.
    pub fn add_lacking(&mut self, name: impl Into<String>, missing: &str) {
        let reason = format!("needs {missing}");
        let trial = Trial::test(format!("{} ({reason})", name.into()), || Err(reason.into()));
        self.trials.push(trial.with_ignored_flag(!is_set("CI")));
    }

    pub fn into_trials(self) -> Vec<Trial> {
        self.trials
    }
}

/// Whether to run every combination of program, JDK and options, which takes too long for every commit.
pub fn is_exhaustive() -> bool {
    is_set("CORTADO_EXHAUSTIVE")
}

fn is_set(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"))
}

/// Adds functions as tests, under their own names. `with_jdk` ones take the JDK.
macro_rules! add_functions {
    ($plan:ident.$add:ident: $($test:ident),+ $(,)?) => {
        $($plan.$add(format!("{}::{}", module_path!().trim_start_matches("suite::"), stringify!($test)), $test);)+
    };
}
pub(crate) use add_functions;
