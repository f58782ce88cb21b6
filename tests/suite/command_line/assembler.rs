//! `asm` and `disasm`.

use cortado_library::sources::Jdk;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: text_survives_a_round_trip, a_mistake_is_shown_in_place, classes_stay_in_the_folder);
    add_functions!(plan.add_with_jdk: java_runs_what_was_disassembled_and_assembled_again);
}

fn text_survives_a_round_trip() -> Outcome {
    let desk = Desk::new();
    desk.output("asm %/benches/startup/Hello.j -d first");
    let text = desk.output("disasm first/Hello.class");
    assert_mentions(&text, &[".class public", "ldc \"Hello, world\""]);
    desk.write("Hello.j", &text).output("asm -d second Hello.j");
    assert_eq!(desk.output("disasm second/Hello.class"), text);
    Ok(())
}

fn a_mistake_is_shown_in_place() -> Outcome {
    let desk = Desk::new();
    desk.write("A.j", ".class A\n.super java/lang/Object\n.method static f()V\n  retrun\n.end method\n");
    desk.refuses("asm %/benches/startup/Hello.j A.j", 1, &["A.j:4:3", "retrun"]);
    assert!(!desk.path("Hello.class").exists());
    desk.refuses("disasm A.j", 1, &["A.j"]);
    desk.refuses("disasm B.class", 1, &["cannot read B.class"]);
    Ok(())
}

fn classes_stay_in_the_folder() -> Outcome {
    let desk = Desk::new();
    desk.write("A.j", ".class a/b/C\n.super java/lang/Object\n").output("asm A.j -d out");
    assert!(desk.path("out/a/b/C.class").exists());
    desk.write("B.j", &format!(".class \"{}\"\n.super java/lang/Object\n", desk.path("Escaped").display()));
    desk.refuses("asm B.j -d out", 1, &["B.j"]);
    assert!(!desk.path("Escaped.class").exists());
    Ok(())
}

fn java_runs_what_was_disassembled_and_assembled_again(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.tool("javac", "-d javac %/benches/startup/Everyday.java");
    desk.write("Both.j", &desk.output("disasm javac/Everyday.class javac/Everyday$Item.class"))
        .output("asm Both.j -d asm");
    assert_eq!(desk.tool("java", "-cp asm Everyday").stdout, desk.tool("java", "-cp javac Everyday").stdout);
    Ok(())
}
