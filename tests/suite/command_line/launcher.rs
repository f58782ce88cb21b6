//! `run`, and the ways in which `java` lets one name a program.

use std::fs;

use cortado_library::sources::Jdk;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};
use crate::support::{jdks, project};

const ECHO: &str = r#"
package shop;
public class Echo {
    public static void main(String[] args) {
        boolean asserts = false;
        assert asserts = true;
        System.out.println(String.join("|", args) + " " + System.getProperty("drink") + " " + asserts + " " + Part.name());
        System.err.println("to stderr");
        System.exit(Integer.getInteger("status", 0));
    }
}"#;

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: runs_with_no_jdk, logs_and_counts, a_huge_heap_is_capped, a_huge_file_is_refused_unread);
    add_functions!(plan.add_with_jdk: programs_are_named_as_java_names_them, an_edited_source_is_compiled_again, a_missing_main_is_named);
    for jdk in jdks::installed().iter().filter(|jdk| jdk.version() >= 25) {
        plan.add(format!("command_line::launcher::instance_main_on_{}", jdk.version()), || instance_main(jdk));
    }
}

fn part(name: &str) -> String {
    format!("package shop; public class Part {{ static String name() {{ return \"{name}\"; }} }}")
}

fn runs_with_no_jdk() -> Outcome {
    let desk = Desk::new();
    assert_eq!(desk.output("%/benches/startup/Hello.j"), "Hello, world\n");
    fs::copy(project("benches/startup/Hello.j"), desk.path("HELLO.J"))?;
    assert_eq!(desk.output("HELLO.J"), "Hello, world\n");
    desk.output("asm HELLO.J -d out");
    assert_eq!(desk.output("run -cp out Hello"), "Hello, world\n");
    let run = desk.run("-XX:+UseZGC out/Hello.class");
    assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("Hello, world\n", 1));
    assert_mentions(&run.stderr, &["ignoring -XX:+UseZGC"]);
    Ok(())
}

fn logs_and_counts() -> Outcome {
    let desk = Desk::new();
    let run = desk.run("--synchronous --log compile,deopt,class --stats late.json %/examples/LateOverride.j");
    assert_mentions(
        &run.stderr,
        &["class   Square", "compile LateOverride.countSides", "deopt   LateOverride.countSides"],
    );
    let late: serde_json::Value = serde_json::from_slice(&fs::read(desk.path("late.json"))?)?;
    assert!(late["compilations"].as_u64() >= Some(2) && late["deoptimizations"].as_u64() >= Some(1), "{late}");

    let run = desk.run("-Xint --log gc --stats clone.json %/examples/CloneVsCopy.j");
    let clone: serde_json::Value = serde_json::from_slice(&fs::read(desk.path("clone.json"))?)?;
    assert_eq!(clone["collections"], run.stderr.lines().count());
    assert!(clone["allocated_bytes"].as_u64() > Some(1 << 20) && clone["max_pause_ms"].is_f64(), "{clone}");
    assert_eq!(clone["compilations"], 0);
    desk.refuses("--stats no/such/folder %/examples/Hello.j", 1, &["cannot write no/such/folder"]);
    Ok(())
}

fn a_huge_heap_is_capped() -> Outcome {
    let run = Desk::new().run("-Xmx64g %/benches/startup/Hello.j");
    assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("Hello, world\n", 1));
    assert_mentions(&run.stderr, &["capped"]);
    Ok(())
}

fn a_huge_file_is_refused_unread() -> Outcome {
    let desk = Desk::new();
    for name in ["Huge.j", "Huge.class", "Huge.java", "arguments"] {
        fs::File::create(desk.path(name))?.set_len(1 << 40)?;
    }
    for line in
        ["Huge.j", "Huge.class", "Huge.java", "-cp . Huge", "@arguments", "verify Huge.class", "disasm /dev/zero"]
    {
        desk.refuses(line, 1, &["larger than 64 MiB"]);
    }
    Ok(())
}

fn programs_are_named_as_java_names_them(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("shop/Echo.java", ECHO).write("shop/Part.java", &part("old")).write("new/Part.java", &part("new"));
    desk.tool("javac", "-d café shop/Echo.java shop/Part.java");
    desk.tool("javac", "-d new new/Part.java");
    desk.write("manifest", "Class-Path: lib/part.jar\n").write("lib/notes.txt", "");
    desk.tool("jar", "-c -f lib/part.jar -C café shop/Part.class --release 17 -C new shop/Part.class");
    desk.tool("jar", "-c -f app.jar -m manifest -e shop.Echo -C café shop/Echo.class");
    desk.write("options", "# the class path\r\n-cp \"caf\\\r\n  é\"\r\n-Ddrink='flat white' shop.Echo first");
    let lines = [
        "-cp café shop.Echo naïve 咖啡 --help @options",
        "-classpath nowhere:lib/*:café -ea -Ddrink=a=b shop/Echo",
        "--class-path café -ea:shop... -da:shop.Part -Ddrink -Dstatus=7 shop.Echo",
        "-Xss1m -Xms8m -Xmx32m -ea -da -jar app.jar -jar",
        "@options second",
    ];
    for line in lines {
        let (ours, theirs) = (desk.run(line), desk.try_tool("java", line));
        assert_mentions(&theirs.stderr, &["to stderr"]);
        assert_eq!((ours.stdout, ours.stderr, ours.status), (theirs.stdout, theirs.stderr, theirs.status), "{line}");
    }
    assert_eq!(desk.output("app.jar x"), "x null false new\n");
    assert_eq!(desk.output("café/shop/Echo.class x"), "x null false old\n");
    assert_eq!(desk.cortado("shop.Echo").env("CLASSPATH", "café").output()?.stdout, b" null false old\n");
    Ok(())
}

fn an_edited_source_is_compiled_again(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("shop/Echo.java", ECHO).write("shop/Part.java", &part("first"));
    assert_eq!(desk.output("shop/Echo.java"), " null false first\n");
    assert_eq!(desk.write("shop/Part.java", &part("second")).output("shop/Echo.java"), " null false second\n");
    desk.write("shop/Part.java", "package shop; class Part { int }").refuses("shop/Echo.java", 1, &["Part.java:1"]);
    Ok(())
}

fn a_missing_main_is_named(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.refuses("-cp . no.Such", 1, &["no.Such"]);
    desk.write("Empty.j", ".class Empty\n.super java/lang/Object\n").refuses("Empty.j", 1, &["Empty", "main"]);
    let ill_typed = ".class Odd\n.super java/lang/Object\n.method static f()I\nreturn\n.end method\n";
    desk.write("Odd.j", ill_typed).refuses(
        "Odd.j",
        1,
        &["Unable to initialize main class Odd", "VerifyError", "Odd.j:4"],
    );
    desk.write("broken.jar", "not a zip").refuses("-jar broken.jar", 1, &["broken.jar is not a usable jar"]);
    assert_mentions(&desk.run("-version").stderr, &[&format!("version \"{}\"", jdk.full_version())]);
    Ok(())
}

fn instance_main(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("Short.java", "String name = \"world\"; void main() { IO.println(\"Hello, \" + name); }");
    assert_eq!(desk.output("Short.java"), "Hello, world\n");
    Ok(())
}
