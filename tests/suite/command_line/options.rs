//! Help, and the options that every command shares.

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: help_has_examples, wrong_options_are_named, passes_are_listed, a_closed_pipe_is_quiet);
}

fn help_has_examples() -> Outcome {
    let desk = Desk::new();
    assert_mentions(&desk.output("--help"), &["Examples:", "cortado -jar app.jar"]);
    assert_mentions(&desk.output("run --help"), &["Run a program;", "--tier", "-Xmx64m"]);
    assert_mentions(&desk.output("help layout"), &["Print the layout", "[CLASS]..."]);
    assert_mentions(&desk.output("completions bash"), &["--dont-inline"]);
    assert_mentions(&desk.run("-version").stderr, &["embedded library"]);
    desk.refuses("", 2, &["Usage:"]);
    Ok(())
}

fn wrong_options_are_named() -> Outcome {
    let desk = Desk::new();
    desk.refuses("--tier fast A.j", 2, &["'fast'", "interpreter, baseline, optimized"]);
    desk.refuses("--disable dead-cod A.j", 2, &["similar value exists: 'dead-code'"]);
    desk.refuses("--teir baseline A.j", 2, &["'--tier'"]);
    desk.refuses("-Xmx1.5g A.j", 2, &["'1.5g'", "whole number"]);
    desk.refuses("-cp", 2, &["--class-path"]);
    desk.refuses("-cp out", 2, &["<PROGRAM>"]);
    desk.refuses("-javaagent:a.jar Main", 1, &["-javaagent:a.jar is not supported"]);
    desk.refuses("@options Main", 1, &["argument file options"]);
    desk.refuses("--jdk nowhere A.j", 1, &["nowhere, from --jdk, is not a JDK"]);
    desk.refuses("A.j", 1, &["cannot read A.j"]);
    desk.write("A.java", "class A {}").refuses("A.java", 1, &["needs a JDK"]);
    Ok(())
}

fn passes_are_listed() -> Outcome {
    let desk = Desk::new();
    let (text, json) = (desk.output("passes"), desk.json("passes --format json"));
    assert_mentions(&text, &["dead-code", "string-dedup"]);
    assert_eq!(json["passes"].as_array().unwrap().len(), text.lines().count());
    Ok(())
}

fn a_closed_pipe_is_quiet() -> Outcome {
    let (reader, writer) = std::io::pipe()?;
    drop(reader);
    let run = Desk::new().cortado("passes").stdout(writer).output()?;
    assert_eq!((run.status.code(), run.stderr), (Some(0), Vec::new()));
    Ok(())
}
