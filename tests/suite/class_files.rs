//! The reader, verifier, disassembler and assembler, on the classes of every installed JDK.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::process::Command;

use cortado_classfile::flow::{ControlFlow, has_paired_locks};
use cortado_classfile::verify::{check_format, verify};
use cortado_classfile::{ClassFile, jasmin};
use cortado_library::sources::Jdk;

use crate::ancestry::ancestry;
use crate::plan::{Outcome, Plan, is_exhaustive};
use crate::support::{jdks, process};

pub fn add_to(plan: &mut Plan) {
    if jdks::installed().is_empty() {
        plan.add_lacking("class_files", "a JDK, 17 or later");
    }
    for jdk in jdks::installed() {
        plan.add(format!("class_files::jdk{}::verify", jdk.version()), || every_class_verifies(jdk));
        plan.add(format!("class_files::jdk{}::round-trip", jdk.version()), || listings_survive_a_round_trip(jdk));
    }
}

/// The names of the classes of `java.base`.
fn base_classes(jdk: &Jdk) -> Result<Vec<String>, String> {
    let mut list = Command::new(jdk.tool("jimage"));
    list.args(["list", "--include", "regex:/java.base/.*"]).arg(jdk.home().join("lib/modules"));
    let listing = process::run(&mut list)?.succeeded()?.stdout;
    let names = listing.lines().filter_map(|line| line.trim().strip_suffix(".class"));
    let names = Vec::from_iter(names.filter(|&name| name != "module-info").map(String::from));
    assert!(names.len() > 5000, "{listing}");
    Ok(names)
}

fn read(jdk: &Jdk, name: &str) -> ClassFile {
    ClassFile::parse(jdk.image().class(name).expect(name).bytes).expect(name)
}

fn every_class_verifies(jdk: &Jdk) -> Outcome {
    let classes: HashMap<_, _> = base_classes(jdk)?.into_iter().map(|name| (name, OnceCell::new())).collect();
    let find = |name: &str| Some(classes.get(name)?.get_or_init(|| read(jdk, name)));
    for class in classes.keys().filter_map(|name| find(name)) {
        check_format(class).map_err(|error| format!("{}: {error}", class.name()))?;
        verify(class, &mut |name| ancestry(name, find))?;
        for code in class.methods().filter_map(|method| method.code()) {
            assert!(has_paired_locks(&code, &ControlFlow::new(&code)?), "{}", class.name());
        }

        // The same code must pass with its frames ignored, if it has nothing that an old class cannot.
        let mut bytes = class.bytes().to_vec();
        bytes[7] = 49;
        let old = ClassFile::parse(bytes)?;
        if let Err(error) = verify(&old, &mut |name| ancestry(name, find)) {
            assert!(error.to_string().contains("whether the class is an interface"), "{error}");
        }
    }
    Ok(())
}

fn listings_survive_a_round_trip(jdk: &Jdk) -> Outcome {
    for name in base_classes(jdk)?.iter().step_by(if is_exhaustive() { 1 } else { 10 }) {
        let listing = jasmin::disassemble(&read(jdk, name))?;
        let again = jasmin::disassemble(&jasmin::assemble("Listing.j", &listing)?[0])?;
        process::compare_lines(&essence(&listing), &essence(&again)).map_err(|problem| format!("{name}: {problem}"))?;
    }
    Ok(())
}

/// A listing without what depends on the order of constants and attributes: the width of `ldc`, and so bcis.
fn essence(listing: &str) -> String {
    let mut labels = HashMap::new();
    let (mut header, mut members) = (Vec::new(), Vec::new());
    for line in listing.lines().filter(|line| !line.trim_start().starts_with(';')) {
        if line.starts_with(".method") {
            labels.clear();
        }
        let words = line.split_whitespace().map(|word| match word.trim_end_matches(':').strip_prefix('L') {
            Some(bci) if bci.parse::<u16>().is_ok() => {
                let next = labels.len();
                format!("L{}", labels.entry(bci).or_insert(next))
            }
            _ => word.replace("ldc_w", "ldc"),
        });
        let is_header = members.is_empty() && !line.starts_with(".method");
        let is_attribute = line.trim_start().starts_with('.')
            && ![".method", ".line", ".frame"].iter().any(|start| line.trim_start().starts_with(start));
        if is_header || is_attribute { &mut header } else { &mut members }.push(Vec::from_iter(words).join(" ") + "\n");
    }
    header.sort();
    header.concat() + &members.concat()
}
