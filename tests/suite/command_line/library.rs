//! What the class library does that a program's output alone does not show.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use cortado_library::sources::Jdk;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};
use crate::support::jdks;

const MODULE_CHECKS: &str = "%/tests/conformance/library/ModulesOnDemand.java";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: a_class_outside_the_embedded_library_asks_for_a_jdk);
    add_functions!(plan.add_with_jdk: an_interrupt_runs_the_shutdown_hooks, a_native_library_is_refused);
    for jdk in jdks::installed() {
        let name = |test| format!("command_line::library::{test}_on_{}", jdk.version());
        plan.add(name("late_modules_match_eager_ones"), || late_modules_match_eager_ones(jdk));
        plan.add(name("a_plain_program_starts_no_modules"), || a_plain_program_starts_no_modules(jdk));
    }
}

fn a_class_outside_the_embedded_library_asks_for_a_jdk() -> Outcome {
    let source = ".class public Main\n.method public static main([Ljava/lang/String;)V\nnew java/util/HashMap\nreturn\n.end method\n";
    Desk::new().write("Main.j", source).refuses("Main.j", 1, &["NoClassDefFoundError", "java/util/HashMap", "--jdk"]);
    Ok(())
}

/// Each check in turn is the first thing to need the module system.
fn late_modules_match_eager_ones(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    let eager = desk.output(&format!("--eager-modules {MODULE_CHECKS}"));
    assert!(eager.lines().count() > 10, "{eager}");
    for expected in eager.lines() {
        let (check, _) = expected.split_once(':').expect("a check prints its name");
        assert_eq!(desk.output(&format!("{MODULE_CHECKS} {check}")).trim_end(), expected.trim_end());
    }
    assert_eq!(desk.output(&format!("--tier interpreter {MODULE_CHECKS} deep")), "deep: 8\n");
    Ok(())
}

fn a_plain_program_starts_no_modules(jdk: &'static Jdk) -> Outcome {
    let source = r#"public class Plain {
        enum Colour { RED }
        public static void main(String[] args) throws Exception {
            Runnable print = () -> System.out.println("it is " + Colour.valueOf("RED"));
            Thread thread = new Thread(print);
            thread.start();
            thread.join();
            new Exception().printStackTrace();
            System.exit(0);
        }
    }"#;
    let run = Desk::with_jdk(jdk).write("Plain.java", source).run("--log class Plain.java");
    assert_eq!(run.stdout, "it is RED\n");
    assert_mentions(&run.stderr, &["at Plain.main(Plain.java:8)", "java.lang.Shutdown"]);
    assert!(!run.stderr.contains("ModuleBootstrap"), "{}", run.describe());
    Ok(())
}

/// Whether the program is computing or waiting for input.
fn an_interrupt_runs_the_shutdown_hooks(jdk: &'static Jdk) -> Outcome {
    let source = r#"public class Stubborn {
        public static void main(String[] args) throws Exception {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
            System.out.println("ready");
            while (args.length == 0 || System.in.read() >= 0) {}
        }
    }"#;
    let desk = Desk::with_jdk(jdk);
    desk.write("Stubborn.java", source);
    for line in ["Stubborn.java", "Stubborn.java read"] {
        let mut child = desk.cortado(line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (_input, mut output) = (child.stdin.take(), BufReader::new(child.stdout.take().expect("piped")));
        let mut printed = String::new();
        output.read_line(&mut printed)?;
        // A shell has background jobs ignore Ctrl-C's own signal. The library treats this one alike.
        Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status()?;
        output.read_to_string(&mut printed)?;
        assert_eq!((printed.as_str(), child.wait()?.code()), ("ready\nhook\n", Some(143)));
    }
    Ok(())
}

fn a_native_library_is_refused(jdk: &'static Jdk) -> Outcome {
    let source = r#"public class Jni { public static void main(String[] args) { System.loadLibrary("mine"); } }"#;
    Desk::with_jdk(jdk).write("Jni.java", source).refuses("Jni.java", 1, &["UnsatisfiedLinkError", "mine", "JNI"]);
    Ok(())
}
