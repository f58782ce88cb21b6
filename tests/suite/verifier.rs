//! Ill-formed classes, classes that cannot be linked, and near misses get the verdict that `java` gives them.

use cortado_classfile::verify::{check_format, verify};
use cortado_classfile::{ClassFile, Opcode, inline_subroutines, jasmin};
use cortado_library::embedded;
use cortado_library::sources::Jdk;

use crate::ancestry::ancestry;
use crate::cases::{self, Case};
use crate::plan::{Outcome, Plan, add_functions};
use crate::support::{jdks, process, project};

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: each_case_gets_its_verdict, a_rejection_says_what_and_where, a_range_may_not_split_an_instruction);
    add_functions!(plan.add_with_jdk: java_gives_the_same_verdicts, the_vm_gives_the_same_verdicts);
}

fn cases() -> Vec<(Case, ClassFile)> {
    let with_class = |case: Case| {
        let class = jasmin::assemble("Case.j", &case.source).unwrap_or_else(|error| panic!("{error}")).remove(0);
        (case, class)
    };
    cases::all().into_iter().map(with_class).collect()
}

fn linked() -> Vec<ClassFile> {
    jasmin::assemble("Linked.j", include_str!("../verifier/Linked.j")).unwrap_or_else(|error| panic!("{error}"))
}

fn judge(class: &ClassFile, library: &[ClassFile]) -> Result<(), (&'static str, String)> {
    check_format(class).map_err(|error| (error.java_class(), error.to_string()))?;
    let class = ClassFile::parse(class.bytes().clone()).expect("it was parsed before");
    let class = inline_subroutines(class).map_err(|error| (error.java_class(), error.to_string()))?;
    let find = |name: &str| library.iter().chain([&class]).find(|class| class.name() == name);
    verify(&class, &mut |name| ancestry(name, find)).map_err(|error| (error.java_class(), error.to_string()))
}

fn each_case_gets_its_verdict() -> Outcome {
    let mut library = Vec::from_iter(embedded::classes());
    for class in &library {
        judge(class, &library).map_err(|(_, message)| message)?;
    }
    library.extend(linked());
    for (Case { verdict, source, .. }, class) in cases().into_iter().filter(|(case, _)| !case.needs_vm) {
        let outcome = judge(&class, &library);
        let found = outcome.as_ref().map_or_else(|(error, _)| error.trim_start_matches("java/lang/"), |()| "accepted");
        assert_eq!(found, verdict, "{outcome:?}\n{source}");
    }
    Ok(())
}

fn a_rejection_says_what_and_where() -> Outcome {
    let source = ".class Main\n.method static f()V\nldc \"text\"\nathrow\n.end method";
    let (_, message) =
        judge(&jasmin::assemble("Main.j", source)?[0], &Vec::from_iter(embedded::classes())).unwrap_err();
    let place = "Main.f()V (Main.j:4), bytecode 2: athrow";
    assert_eq!(message, format!("expected java.lang.Throwable on the stack, found java.lang.String\n  at {place}"));
    Ok(())
}

/// Jasmin cannot say this, so three `nop`s are made into one `sipush`.
fn a_range_may_not_split_an_instruction() -> Outcome {
    for range in [".var 0 is a I from A to B", ".catch all from A to B using B"] {
        let code = format!(".limit stack 1\n.limit locals 1\nnop\nA:\nnop\nnop\nB:\nreturn\n{range}");
        let class =
            &jasmin::assemble("A.j", &format!(".bytecode 52\n.class A\n.method static f()V\n{code}\n.end method"))?[0];
        let mut bytes = class.bytes().to_vec();
        bytes[class.offset_of(class.method(0).code().unwrap().bytes)] = Opcode::Sipush as u8;
        let (error, message) = judge(&ClassFile::parse(bytes)?, &[]).unwrap_err();
        assert!(error == "java/lang/ClassFormatError" && message.contains("inside an instruction"), "{message}");
    }
    Ok(())
}

fn java_gives_the_same_verdicts(jdk: &'static Jdk) -> Outcome {
    check_verdicts_of(jdks::java(jdk), jdk)
}

fn the_vm_gives_the_same_verdicts(jdk: &'static Jdk) -> Outcome {
    check_verdicts_of(jdks::cortado_on(jdk), jdk)
}

fn check_verdicts_of(mut vm: std::process::Command, jdk: &Jdk) -> Outcome {
    let (cases, folder) = (cases(), tempfile::tempdir()?);
    std::fs::create_dir(folder.path().join("lib"))?;
    for class in cases.iter().map(|(_, class)| class).chain(&linked()) {
        std::fs::write(folder.path().join(format!("{}.class", class.name())), class.bytes())?;
    }
    let [option, mut class_path, main] = jdks::compile(&project("tests/verifier/Verdicts.java"), jdk)?;
    class_path.extend([":".as_ref(), folder.path().as_os_str()]);
    let run = process::run(vm.args([option, class_path, main]).arg(cases.len().to_string()))?.succeeded()?;
    assert_eq!(run.stdout.lines().count(), cases.len());
    let wrong = cases.iter().zip(run.stdout.lines()).filter(|((case, _), found)| case.verdict != *found);
    let wrong: String =
        wrong.map(|((case, _), found)| format!("{found}, not {}:\n{}\n\n", case.verdict, case.source)).collect();
    if wrong.is_empty() { Ok(()) } else { Err(wrong.into()) }
}
