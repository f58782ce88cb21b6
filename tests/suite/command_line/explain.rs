//! `explain`, and its page in a real browser.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cortado_library::sources::Jdk;
use serde_json::Value;

use super::dump::TOTALS;
use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};
use crate::support::{process, project};

const SCREEN_LINES: usize = 40;

/// Runs in the page, as a user who clicks line 3, steps back through the passes and asks for the graph.
const CLICKS: &str = "<script>
const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const click = (selector, words) => [...document.querySelectorAll(selector)].find((it) => it.textContent.includes(words)).click();
click('#methods button', 'Totals.sum');
click('#source .row', 'static int twice');
const seen = { source: texts('#source .row'), bytecode: texts('#bytecode .lit'), ir: texts('#ir .lit') };
Object.assign(seen, { lit: texts('#assembly .lit'), assembly: texts('#assembly .row'), marks: texts('#timeline rect') });
click('#previous', '');
seen.changed = texts('#ir .added, #ir .removed');
click('#as-graph', '');
seen.loops = texts('#ir path.back');
document.documentElement.textContent = encodeURIComponent(JSON.stringify(seen));
</script>";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: remarks_repeat, deoptimisation_can_be_denied);
    add_functions!(plan.add_with_jdk:
        a_rare_escape, a_local_clone, a_special_iteration, a_late_override, allocation_can_be_denied, runs_are_compared,
    );
    let name = "command_line::explain::a_click_lights_the_counterparts";
    let on_path =
        |name| std::env::split_paths(&std::env::var_os("PATH")?).map(|it| it.join(name)).find(|it| it.is_file());
    match ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(on_path) {
        Some(browser) => plan.add_with_jdk(name, |jdk| a_click_lights_the_counterparts(jdk, browser)),
        None => plan.add_lacking(name, "Chromium"),
    }
}

/// The number of the first line that has `words`, from the one that has `start`.
fn line_of(program: &str, start: &str, words: &str) -> usize {
    let text = fs::read_to_string(project(program)).unwrap();
    let mut rest = text.lines().enumerate().skip_while(|(_, line)| !line.contains(start));
    rest.find(|(_, line)| line.contains(words)).unwrap().0 + 1
}

/// Checks that the JSON has this decision on this line, and that the text has it on its first screen.
#[track_caller]
fn assert_explains(jdk: &'static Jdk, program: &str, case: &str, words: &str, kind: &str) {
    let (desk, line) = (Desk::with_jdk(jdk), line_of(program, &format!(" {case}(int"), words));
    let arguments = format!("-Dharness.scale=0.6 %/{program} {case}");
    let report = desk.json(&format!("explain --format json {arguments}"));
    let is_it = |remark: &&Value| remark["line"] == line && remark["kind"] == kind && remark["applied"] == true;
    let remark =
        report["remarks"].as_array().unwrap().iter().find(is_it).unwrap_or_else(|| panic!("{:#}", report["remarks"]));
    assert!(remark["method"].as_str().unwrap().ends_with(case) && remark["bci"].is_u64() && remark["pass"].is_string());
    let screen =
        Vec::from_iter(desk.output(&format!("explain {arguments}")).lines().take(SCREEN_LINES).map(String::from));
    assert_mentions(&screen.join("\n"), &[&format!("{line} |"), remark["reason"].as_str().unwrap()]);
}

fn a_rare_escape(jdk: &'static Jdk) -> Outcome {
    assert_explains(jdk, "benches/experiments/Escapes.java", "rareEscape", "Point point", "allocated-late");
    Ok(())
}

fn a_local_clone(jdk: &'static Jdk) -> Outcome {
    let report = Desk::with_jdk(jdk)
        .json("explain --format json -Dharness.scale=0.6 %/benches/experiments/CloneVsCopy.java cloneLocal32");
    let hottest = &report["methods"][0];
    assert_eq!(hottest["method"], "CloneVsCopy.cloneLocal32");
    let number = line_of("benches/experiments/CloneVsCopy.java", " cloneLocal32(int ", ".clone()");
    let line = hottest["lines"].as_array().unwrap().iter().find(|line| line["line"] == number).unwrap();
    assert!(
        line["remarks"].as_array().unwrap().iter().any(|remark| remark["kind"] == "never-allocated"),
        "{hottest:#}"
    );
    Ok(())
}

fn a_special_iteration(jdk: &'static Jdk) -> Outcome {
    assert_explains(jdk, "benches/experiments/CodeMotion.java", "middleCase", "if (", "split-around-case");
    Ok(())
}

fn a_late_override(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    let report = desk.json("explain --format json %/examples/LateOverride.j");
    let trap = &report["deoptimizations"][0];
    assert_eq!(trap["line"], line_of("examples/LateOverride.j", "countSides(LShape", "Square/create"));
    assert_eq!((&trap["method"], &trap["kind"]), (&"LateOverride.countSides".into(), &"untaken-branch".into()));

    let program = "tests/conformance/core/LateOverride.java";
    let invalidation = &desk.json(&format!("explain --format json %/{program}"))["invalidations"][0];
    assert_eq!(invalidation["reason"], "LateOverride$Premium was loaded");
    assert_eq!(invalidation["calls"][0]["line"], line_of(program, " run(", "current.get()"));
    let text = desk.output(&format!("explain %/{program}"));
    assert_mentions(
        &Vec::from_iter(text.lines().take(SCREEN_LINES)).join("\n"),
        &["deoptimisation", "Premium was loaded"],
    );
    Ok(())
}

fn remarks_repeat() -> Outcome {
    let remarks = || Desk::new().json("explain --format json %/examples/Getters.j")["remarks"].clone();
    let first = remarks();
    assert!(first.as_array().unwrap().iter().any(|remark| remark["kind"] == "inlined"));
    assert_eq!(first, remarks());
    Ok(())
}

fn deoptimisation_can_be_denied() -> Outcome {
    let desk = Desk::new();
    let run = desk.run("explain --method countSides --deny deopt %/examples/LateOverride.j");
    assert_eq!(run.status.code(), Some(3));
    assert_mentions(&run.stderr, &["LateOverride.countSides:", "deoptimised: a branch"]);
    desk.output("explain --method countPrimes --deny deopt --disable speculate %/examples/Sieve.j");
    let run = desk.run("explain --method Hello.main --deny deopt %/benches/startup/Hello.j");
    assert_eq!(run.status.code(), Some(3));
    assert_mentions(&run.stderr, &["no optimized code to check"]);
    desk.refuses("explain --deny deopt A.j", 2, &["--method"]);
    Ok(())
}

fn allocation_can_be_denied(jdk: &'static Jdk) -> Outcome {
    let deny = |case| {
        Desk::with_jdk(jdk)
            .run(&format!("explain --method {case} --deny allocation %/examples/jmh/CloneBench.java {case}"))
    };
    deny("cloneLocal").succeeded()?;
    let run = deny("copyEscapes");
    assert_eq!(run.status.code(), Some(3));
    assert_mentions(
        &run.stderr,
        &[&format!("copyEscapes:{} allocates", line_of("examples/jmh/CloneBench.java", "copyEscapes", "new"))],
    );
    Ok(())
}

fn runs_are_compared(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("saved.json", &desk.write("Totals.java", TOTALS).output("explain --format json Totals.java"));
    let moved = desk.write("Totals.java", &format!("\n\n{TOTALS}")).output("explain --compare saved.json Totals.java");
    assert_eq!(moved, "Every decision is the same.\n");
    let changed = desk.output("explain --compare saved.json --dont-inline twice Totals.java");
    assert_mentions(&changed, &["before  + inline: inlined Totals.twice", "now     - inline: Totals.twice is marked"]);
    desk.refuses("explain --compare Totals.java Totals.java", 1, &["is not from `cortado explain --format json`"]);
    Ok(())
}

fn a_click_lights_the_counterparts(jdk: &'static Jdk, browser: PathBuf) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("Totals.java", TOTALS).output("explain --html page.html Totals.java");
    desk.write("clicked.html", &(fs::read_to_string(desk.path("page.html"))? + CLICKS));
    let seen = open(&browser, &desk)?;
    let texts = |name: &str| Vec::from_iter(seen[name].as_array().unwrap().iter().map(|text| text.as_str().unwrap()));
    assert_mentions(&texts("source").concat(), &["// </script><b>&amp;"]);
    assert_eq!(texts("bytecode"), ["0iload_0", "1iconst_2", "2imul", "3ireturn"]);
    assert!(!texts("ir").is_empty() && texts("ir").iter().all(|line| line.contains("@2/")), "{seen:#}");
    let is_doubling = |line: &&str| ["shl", "add", "lea", "mov"].iter().any(|mnemonic| line.contains(mnemonic));
    assert!(texts("lit").iter().any(is_doubling) && texts("lit").len() < texts("assembly").len() / 2, "{seen:#}");
    assert!(["changed", "loops", "marks"].iter().all(|name| !texts(name).is_empty()), "{seen:#}");
    Ok(())
}

/// What the script in `clicked.html` leaves in place of the page.
fn open(browser: &Path, desk: &Desk) -> Result<Value, String> {
    let mut command = Command::new(browser);
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    command.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    // SAFETY: `geteuid` cannot fail. Chromium has no sandbox for root.
    command.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", desk.path("profile").display())).arg(desk.path("clicked.html"));
    let run = process::run(&mut command)?.succeeded()?;
    let encoded = run.stdout.split(['<', '>']).find(|part| part.starts_with("%7B")).ok_or_else(|| run.describe())?;
    serde_json::from_slice(&Vec::from_iter(percent_encoding::percent_decode_str(encoded)))
        .map_err(|error| error.to_string())
}
