//! Real applications give `java`'s output, exit code and files.

use crate::plan::{Plan, is_exhaustive};
use crate::support::{applications, jdks};

const MODES: [(&str, &[&str]); 2] = [("default", &[]), ("stress-compile", &["--stress=compile"])];

pub fn add_to(plan: &mut Plan) {
    for application in applications::all() {
        let name = format!("applications::{}", application.name);
        if jdks::installed().is_empty() {
            plan.add_lacking(name, "a JDK, 17 or later");
            continue;
        }
        if let Some(package) = application.missing_package() {
            plan.add_lacking(name, &format!("Debian's {package}"));
            continue;
        }
        for (index, jdk) in jdks::installed().iter().enumerate() {
            for (mode, options) in &MODES[..if index == 0 || is_exhaustive() { MODES.len() } else { 1 }] {
                let application = application.clone();
                plan.add(format!("{name}::jdk{}::{mode}", jdk.version()), move || {
                    let expected = application.run(jdks::java(jdk), jdk)?;
                    expected.process.clone().succeeded()?;
                    let mut cortado = jdks::cortado_on(jdk);
                    cortado.args(*options);
                    Ok(application.run(cortado, jdk)?.check_against(&expected)?)
                });
            }
        }
    }
}
