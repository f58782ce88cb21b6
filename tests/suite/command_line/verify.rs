//! `verify`.

use cortado_library::sources::Jdk;

use super::Desk;
use crate::plan::{Outcome, Plan, add_functions};

const BAD: &str = ".class a/Bad\n.method static f()I\n  fconst_0\n  ireturn\n.end method\n";
const LOUD: &str = ".class Loud\n.method static <clinit>()V\n  aconst_null\n  athrow\n.end method\n";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add:
        a_rejection_names_its_place_and_nothing_runs,
        a_missing_class_is_told_from_a_wrong_one,
        classes_of_one_name_are_each_checked,
        a_path_without_bytecode_is_refused,
    );
    add_functions!(plan.add_with_jdk: jars_are_checked_entry_by_entry);
}

#[track_caller]
fn rejects(desk: &Desk, line: &str, report: &str) {
    let run = desk.run(line);
    assert_eq!((run.stdout.as_str(), run.status.code()), (report, Some(1)), "{}", run.stderr);
}

fn a_rejection_names_its_place_and_nothing_runs() -> Outcome {
    let desk = Desk::new();
    desk.write("Bad.j", BAD).write("Loud.j", LOUD);
    assert_eq!(desk.output("verify Loud.j"), "1 accepted, 0 rejected\n");
    let problem =
        "java.lang.VerifyError: expected int on the stack, found float\n  at a.Bad.f()I (Bad.j:4), bytecode 1: ireturn";
    rejects(&desk, "verify Bad.j Loud.j", &format!("Bad.j: {problem}\n1 accepted, 1 rejected\n"));
    desk.output("asm Bad.j Loud.j -d out");
    rejects(&desk, "verify out", &format!("out/a/Bad.class: {problem}\n1 accepted, 1 rejected\n"));
    Ok(())
}

fn a_missing_class_is_told_from_a_wrong_one() -> Outcome {
    let desk = Desk::new();
    desk.write("child/Child.j", ".class Child\n.super Parent\n");
    desk.write("open/Parent.j", ".class Parent\n").output("asm open/Parent.j -d open");
    desk.write("shut/Parent.j", ".class final Parent\n").output("asm shut/Parent.j -d shut");
    assert_eq!(desk.json("verify --format json child")["unchecked"]["Parent"][0], "child/Child.j");
    assert_eq!(desk.output("verify child -cp open"), "1 accepted, 0 rejected\n");
    assert!(
        desk.run("verify -cp shut child").stdout.starts_with("child/Child.j: java.lang.IncompatibleClassChangeError")
    );
    Ok(())
}

fn classes_of_one_name_are_each_checked() -> Outcome {
    let desk = Desk::new();
    desk.write("Good.j", ".class a/Bad\n").output("asm Good.j -d out/first");
    desk.write("Bad.j", BAD).output("asm Bad.j -d out/second");
    desk.write("out/Cut.class", "text");
    let report: serde_json::Value = serde_json::from_str(&desk.run("verify --format json out").stdout)?;
    let rejected = [0, 1].map(|index| ["place", "error"].map(|key| &report["rejected"][index][key]));
    assert_eq!(rejected[0], ["out/Cut.class", "java.lang.ClassFormatError"]);
    assert_eq!(rejected[1], ["out/second/a/Bad.class", "java.lang.VerifyError"]);
    assert_eq!(report["accepted"], 1);
    Ok(())
}

fn a_path_without_bytecode_is_refused() -> Outcome {
    let desk = Desk::new();
    desk.write("src/Main.java", "").write("torn.jar", "text");
    desk.refuses("verify src", 1, &["src", ".class"]);
    desk.refuses("verify Gone.class", 1, &["cannot read Gone.class"]);
    desk.refuses("verify torn.jar", 1, &["torn.jar is not a usable jar"]);
    Ok(())
}

fn jars_are_checked_entry_by_entry(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("Bad.j", BAD).write("Loud.j", LOUD).output("asm Bad.j Loud.j -d out");
    desk.tool("jar", "cf app.jar -C out .");
    let report = desk.run("verify app.jar").stdout;
    assert!(
        report.starts_with("app.jar!/a/Bad.class: java.lang.VerifyError")
            && report.ends_with("1 accepted, 1 rejected\n")
    );
    Ok(())
}
