//! What is done with an input to each parser, and the inputs to start from. Any panic is a finding.
//!
//! `cargo fuzz` and the suite's quick `parsers` tests both compile this file.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use cortado_classfile::flow::{ControlFlow, Liveness, TypeFlow, has_paired_locks};
use cortado_classfile::verify::{check_format, verify};
use cortado_classfile::{ClassFile, inline_subroutines, jasmin, null_pointer_message};
use cortado_sources::{Jar, Manifest};

use crate::ancestry::ancestry;

pub struct Target {
    pub name: &'static str,
    /// Says whether the input was accepted.
    pub examine: fn(&[u8]) -> bool,
    /// Takes the root of the repository.
    pub seeds: fn(&Path) -> Vec<Vec<u8>>,
}

pub const CLASS_FILE: Target = Target { name: "class_file", examine: class_file, seeds: class_file_seeds };
pub const JASMIN: Target = Target { name: "jasmin", examine: jasmin_source, seeds: jasmin_seeds };
pub const JAR: Target =
    Target { name: "jar", examine: jar, seeds: |root| files_under(&root.join("tests/parsers/seeds"), &["jar", "MF"]) };
pub const IR: Target = Target { name: "ir", examine: ir, seeds: |root| files_under(&root.join("tests/opt"), &["ir"]) };

/// What the verifier can load. It takes any other name for the last of these, and so gets as far as it can.
static LIBRARY: LazyLock<Vec<ClassFile>> = LazyLock::new(|| {
    let source = ".class public java/lang/Object
        .method protected native clone()Ljava/lang/Object;
        .end method
        .class public java/lang/Throwable
        .class public java/lang/Exception
        .super java/lang/Throwable
        .interface public abstract java/lang/Runnable
        .class public final java/lang/String
        .class public Other";
    jasmin::assemble("Library.j", source).expect("it is Jasmin")
});

fn class_file(input: &[u8]) -> bool {
    ClassFile::parse(input.to_vec()).is_ok_and(examine_class)
}

/// Does with a class everything that the VM and its tools do.
fn examine_class(class: ClassFile) -> bool {
    _ = jasmin::disassemble(&class);
    _ = class.attributes().annotations();
    let is_well_formed = check_format(&class).is_ok();
    let Ok(class) = inline_subroutines(class) else { return false };
    let find = |name: &str| [&class].into_iter().chain(&*LIBRARY).find(|it| it.name() == name).or(LIBRARY.last());
    let is_verified = is_well_formed && verify(&class, &mut |name| ancestry(name, find)).is_ok();
    for code in class.methods().filter_map(|method| method.code()) {
        let flow = match ControlFlow::new(&code) {
            Ok(flow) => flow,
            Err(error) if is_verified => panic!("the verifier accepts code that cannot be run: {error}"),
            Err(_) => continue,
        };
        assert!(flow.max_stack() <= code.max_stack && flow.max_locals() <= code.max_locals);
        _ = Liveness::new(&code, &flow);
        let Ok(types) = TypeFlow::new(&code, &flow) else { continue };
        has_paired_locks(&code, &flow);
        for block in flow.blocks() {
            assert!(types.before(&code, &flow, block.last).is_some());
        }
        if is_verified {
            // Each message analyses the whole method.
            flow.blocks().iter().take(4).for_each(|block| _ = null_pointer_message(&code, block.start));
        }
    }
    is_verified
}

fn jasmin_source(input: &[u8]) -> bool {
    match jasmin::assemble("Input.j", &String::from_utf8_lossy(input)) {
        Ok(classes) => classes.into_iter().for_each(|class| _ = examine_class(class)),
        Err(error) => {
            assert!(error.to_string().contains("Input.j"), "the message does not name the file: {error}");
            return false;
        }
    }
    true
}

/// The input is tried as a manifest, and as a whole jar.
fn jar(input: &[u8]) -> bool {
    let is_usable = |manifest: &Manifest| {
        _ = (manifest.is_multi_release(), manifest.class_path(Path::new("/app")));
        manifest.get("Main-Class").is_some()
    };
    let Ok(jar) = Jar::from_bytes(Path::new("input.jar"), input.to_vec()) else {
        return is_usable(&Manifest::parse(input));
    };
    jar.class_names().for_each(|name| _ = jar.read_for(21, &format!("{name}.class")));
    is_usable(&jar.manifest)
}

fn ir(input: &[u8]) -> bool {
    let Ok(graph) = cortado_ir::parse(&String::from_utf8_lossy(input)) else { return false };
    let printed = format!("{graph:#}");
    if cortado_ir::check(&graph).is_err() {
        return false;
    }
    if let Err(error) = cortado_ir::parse(&printed) {
        panic!("what was printed does not parse back: {error}\n{printed}");
    }
    true
}

fn jasmin_seeds(root: &Path) -> Vec<Vec<u8>> {
    let files = ["crates", "examples", "tests/conformance", "tests/verifier"]
        .map(|folder| files_under(&root.join(folder), &["j"]));
    files.into_iter().flatten().chain(crate::cases::all().into_iter().map(|case| case.source.into_bytes())).collect()
}

fn class_file_seeds(root: &Path) -> Vec<Vec<u8>> {
    let assemble = |source: Vec<u8>| jasmin::assemble("Seed.j", &String::from_utf8_lossy(&source)).ok();
    // Some of the files are templates, or parts of classes.
    jasmin_seeds(root).into_iter().filter_map(assemble).flatten().map(|class| class.bytes().to_vec()).collect()
}

/// The contents of the files with these extensions, in the order of their paths.
fn files_under(path: &Path, extensions: &[&str]) -> Vec<Vec<u8>> {
    let Ok(listing) = fs::read_dir(path) else {
        let is_wanted = extensions.iter().any(|&wanted| path.extension().is_some_and(|found| found == wanted));
        return Vec::from_iter(is_wanted.then(|| fs::read(path).expect("a seed can be read")));
    };
    let mut paths = Vec::from_iter(listing.flatten().map(|entry| entry.path()));
    paths.sort();
    paths.iter().flat_map(|path| files_under(path, extensions)).collect()
}
