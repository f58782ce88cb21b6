//! Ill-formed classes, and near misses, get the verdict that `java` gives them.

use cortado_classfile::verify::{check_format, verify};
use cortado_classfile::{ClassFile, inline_subroutines, jasmin};
use cortado_library::embedded;
use cortado_library::sources::Jdk;

use crate::class_files::ancestry;
use crate::plan::{Outcome, Plan, add_functions};
use crate::support::{jdks, process, project};

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: each_case_gets_its_verdict, a_rejection_says_what_and_where);
    add_functions!(plan.add_with_jdk: java_gives_the_same_verdicts, the_vm_gives_the_same_verdicts);
}

/// Each case's verdict and class. `Cases.txt` explains its own format.
fn cases() -> Vec<(&'static str, ClassFile)> {
    let (mut verdict, mut versions) = ("", "");
    let mut cases = Vec::new();
    for line in include_str!("../verifier/Cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(heading) = line.strip_prefix("== ") {
            (verdict, versions) = heading.split_once(' ').expect("a verdict and versions");
            continue;
        }
        for version in versions.split(' ') {
            let source = expand(line, version).replace("SELF", &format!("Case{}", cases.len()));
            cases.push((
                verdict,
                jasmin::assemble("Case.j", &source).unwrap_or_else(|error| panic!("{error}")).remove(0),
            ));
        }
    }
    cases
}

fn expand(line: &str, version: &str) -> String {
    let mut text = line.to_owned();
    if !text.starts_with('.') {
        text = format!(
            ".method static f(IJLjava/lang/String;[I)V | .limit stack 6 | .limit locals 8 | {text} | .end method"
        );
    }
    if !text.starts_with(".class") && !text.starts_with(".interface") {
        text = format!(".class public SELF | {text}");
    }
    format!(".bytecode {version} | {text}").replace(" | ", "\n")
}

fn judge(class: &ClassFile, library: &[ClassFile]) -> Result<(), (&'static str, String)> {
    check_format(class).map_err(|error| (error.java_class(), error.to_string()))?;
    let class = ClassFile::parse(class.bytes().clone()).expect("it was parsed before");
    let class = inline_subroutines(class).map_err(|error| ("java/lang/VerifyError", error.to_string()))?;
    let find = |name: &str| library.iter().chain([&class]).find(|class| class.name() == name);
    verify(&class, &mut |name| ancestry(name, find)).map_err(|error| (error.java_class(), error.to_string()))
}

fn library() -> Vec<ClassFile> {
    embedded::class_names().filter_map(|name| ClassFile::parse(embedded::class_bytes(name)?).ok()).collect()
}

fn each_case_gets_its_verdict() -> Outcome {
    let library = library();
    for (verdict, class) in cases() {
        let outcome = judge(&class, &library);
        let found = outcome.as_ref().map_or_else(|(error, _)| error.trim_start_matches("java/lang/"), |()| "accepted");
        assert_eq!(found, verdict, "{outcome:?}\n{}", jasmin::disassemble(&class).unwrap_or_default());
    }
    for class in &library {
        judge(class, &library).map_err(|(_, message)| message)?;
    }
    Ok(())
}

fn a_rejection_says_what_and_where() -> Outcome {
    let source = ".class Main\n.method static f()V\nldc \"text\"\nathrow\n.end method";
    let (_, message) = judge(&jasmin::assemble("Main.j", source)?[0], &library()).unwrap_err();
    let place = "Main.f()V (Main.j:4), bytecode 2: athrow";
    assert_eq!(message, format!("expected java.lang.Throwable on the stack, found java.lang.String\n  at {place}"));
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
    for (_, class) in &cases {
        std::fs::write(folder.path().join(format!("{}.class", class.name())), class.bytes())?;
    }
    let [option, mut class_path, main] = jdks::compile(&project("tests/verifier/Verdicts.java"), jdk)?;
    class_path.extend([":".as_ref(), folder.path().as_os_str()]);
    let run = process::run(vm.args([option, class_path, main]).arg(cases.len().to_string()))?.succeeded()?;
    assert_eq!(run.stdout.lines().count(), cases.len());
    let wrong = cases.iter().zip(run.stdout.lines()).filter(|((verdict, _), found)| verdict != found);
    let wrong: String = wrong
        .map(|((verdict, class), found)| {
            format!("{found}, not {verdict}:\n{}\n", jasmin::disassemble(class).unwrap_or_default())
        })
        .collect();
    if wrong.is_empty() { Ok(()) } else { Err(wrong.into()) }
}
