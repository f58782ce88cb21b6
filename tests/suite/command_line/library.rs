//! What the class library does that a program's output alone does not show.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use cortado_library::sources::Jdk;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};
use crate::support::{jdks, process};

const MODULE_CHECKS: &str = "%/tests/conformance/library/ModulesOnDemand.java";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: a_class_outside_the_embedded_library_asks_for_a_jdk);
    add_functions!(plan.add_with_jdk:
        an_interrupt_runs_the_shutdown_hooks,
        a_native_library_is_refused,
        more_threads_wait_than_a_process_has_mappings,
        a_thread_with_no_room_for_its_stack_is_an_error,
        a_jar_may_be_emptied_under_a_program,
        a_program_may_open_as_many_files_as_the_hard_limit_allows,
        a_compiled_loop_over_a_file_cut_short_ends,
    );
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

fn more_threads_wait_than_a_process_has_mappings(jdk: &'static Jdk) -> Outcome {
    let source = r#"import java.util.concurrent.CountDownLatch;
    public class Crowd {
        public static void main(String[] args) throws Exception {
            CountDownLatch started = new CountDownLatch(40_000), ended = new CountDownLatch(40_000);
            for (int i = 0; i < 40_000; i++) {
                new Thread(() -> {
                    started.countDown();
                    try { started.await(); } catch (InterruptedException e) { return; }
                    ended.countDown();
                }).start();
            }
            ended.await();
            System.out.println("all ended");
        }
    }"#;
    assert_eq!(Desk::with_jdk(jdk).write("Crowd.java", source).output("Crowd.java"), "all ended\n");
    Ok(())
}

/// Runs `Main.java` under a limit, given as `ulimit` takes it. `javac` is spared that.
fn output_under_limit(jdk: &'static Jdk, limit: &str, source: &str) -> Result<String, String> {
    let desk = Desk::with_jdk(jdk);
    desk.write("Main.java", source).tool("javac", "Main.java");
    let (cortado, mut shell) = (desk.cortado("-Xmx64m Main"), Command::new("sh"));
    shell.args(["-c", &format!(r#"ulimit {limit} && exec "$@""#), "sh"]).arg(cortado.get_program());
    shell.args(cortado.get_args()).current_dir(desk.path(""));
    Ok(process::run(&mut shell)?.stdout)
}

fn a_thread_with_no_room_for_its_stack_is_an_error(jdk: &'static Jdk) -> Outcome {
    let source = r#"public class Main {
        public static void main(String[] args) {
            try {
                new Thread(null, () -> System.out.println("large"), "large", 1L << 30).start();
            } catch (OutOfMemoryError e) {
                new Thread(() -> System.out.println(e.getMessage())).start();
            }
        }
    }"#;
    assert_mentions(&output_under_limit(jdk, "-v 3000000", source)?, &["unable to create native thread"]);
    Ok(())
}

fn a_program_may_open_as_many_files_as_the_hard_limit_allows(jdk: &'static Jdk) -> Outcome {
    let source = r#"public class Main {
        public static void main(String[] args) throws Exception {
            var open = new java.util.ArrayList<Object>();
            while (open.size() < 200) open.add(new java.io.FileInputStream("Main.java"));
            System.out.println(open.size());
        }
    }"#;
    assert_eq!(output_under_limit(jdk, "-S -n 64", source)?, "200\n");
    Ok(())
}

fn a_jar_may_be_emptied_under_a_program(jdk: &'static Jdk) -> Outcome {
    let source = r#"public class Main {
        static class Late {}
        static String untouched() { return "still here"; }
        public static void main(String[] args) throws Exception {
            new java.io.FileOutputStream("app.jar").close();
            System.out.println(untouched());
            try { new Late(); } catch (NoClassDefFoundError e) { System.out.println("gone"); }
        }
    }"#;
    let desk = Desk::with_jdk(jdk);
    desk.write("Main.java", source).tool("javac", "-d classes Main.java");
    desk.tool("jar", "--create --no-compress --file app.jar -C classes .");
    assert_eq!(desk.output("-cp app.jar Main"), "still here\ngone\n");
    Ok(())
}

/// It calls no native, so only a poll can throw.
fn a_compiled_loop_over_a_file_cut_short_ends(jdk: &'static Jdk) -> Outcome {
    let source = r#"import java.nio.*; import java.nio.channels.FileChannel;
    public class Main {
        static int find(ByteBuffer buffer, int at) {
            while (buffer.get(at) == 0) at |= 1;
            return at;
        }
        public static void main(String[] args) throws Exception {
            FileChannel channel = new java.io.RandomAccessFile("data", "rw").getChannel();
            ByteBuffer buffer = channel.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16).put(1, (byte) 1);
            for (int i = 0; i < 50_000; i++) find(buffer, 0);
            channel.truncate(2);
            try { find(buffer, 1 << 15); } catch (InternalError e) { System.out.println(find(buffer, 0)); }
        }
    }"#;
    let desk = Desk::with_jdk(jdk);
    for tier in ["baseline", "optimized"] {
        assert_eq!(desk.write("Main.java", source).output(&format!("--stress compile --tier {tier} Main.java")), "1\n");
    }
    Ok(())
}
