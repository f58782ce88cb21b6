//! `bench`. Times are checked only for their shape: speed is the business of `cargo bench`.

use std::fs;

use cortado_library::sources::Jdk;
use serde_json::{Value, json};

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};

/// Prints what is called, in order.
const LIFE_CYCLE: &str = r#"
package lab;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.runner.*;
import org.openjdk.jmh.runner.options.*;

@State(Scope.Benchmark)
abstract class Base {
    @Setup public void base() { System.out.print("base "); }
}

@Fork(value = 2, jvmArgsAppend = "-Dgreeting=hello")
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class Cycle extends Base {
    public enum Colour { RED, BLUE }

    @State(Scope.Thread)
    public static class Input {
        @Param private Colour colour;
        @Param("=1+1") String text;
        @Setup public void load() { System.out.print(colour + text + " " + System.getProperty("greeting") + " "); }
        @TearDown public void unload() { System.out.println("unload"); }
    }

    @Setup(Level.Iteration) public void open(Input input) { System.out.print("["); }
    @TearDown(Level.Iteration) public void close() { System.out.print("] "); }
    @Setup(Level.Invocation) public void before() { System.out.print("<"); }
    @TearDown(Level.Invocation) public void after() { System.out.print(">"); }

    @Benchmark @BenchmarkMode(Mode.SingleShotTime) @OperationsPerInvocation(4)
    @Warmup(iterations = 1) @Measurement(iterations = 2, batchSize = 3)
    public void work(Input input, Blackhole hole) { System.out.print("w"); hole.consume(input); }

    public static void main(String[] args) throws RunnerException {
        new Runner(new OptionsBuilder().include("Cycle").forks(1).build()).run();
    }
}"#;

const LIBRARY_USER: &str = r#"
import java.util.*;
import java.util.concurrent.*;
import org.openjdk.jmh.annotations.*;

@State(Scope.Benchmark) @BenchmarkMode({Mode.Throughput, Mode.AverageTime})
public class Everyday {
    Random random = new Random(1);
    ConcurrentHashMap<Integer, String> map = new ConcurrentHashMap<>();

    @Benchmark public String mixed() { return map.put(random.nextInt(9), String.format("%d %s", 1, new Date())); }
}"#;

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: a_program_is_timed_on_each_tier);
    add_functions!(plan.add_with_jdk:
        java_is_timed_beside, allocation_is_exact, fixtures_run_in_order, the_class_library_can_be_used, what_is_lacking_is_named,
    );
}

fn column(entries: &Value, pointer: &str) -> Value {
    entries.as_array().unwrap().iter().map(|entry| entry.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn a_program_is_timed_on_each_tier() -> Outcome {
    let desk = Desk::new();
    let run = desk.run("bench --runs 2 --without dead-code --html charts.html %/benches/startup/Hello.j");
    assert_mentions(
        &run.stdout,
        &["Hello.main", "speed-up", "interpreter", "baseline", "optimized", "without dead-code"],
    );
    assert_eq!(run.stderr, "Hello, world\n");
    assert_mentions(&fs::read_to_string(desk.path("charts.html"))?, &["class='bar baseline'"]);
    desk.refuses("bench Missing", 1, &["Missing.main failed on interpreter"]);
    desk.refuses("bench --vs-java %/benches/startup/Hello.j", 1, &["needs a JDK"]);
    Ok(())
}

fn java_is_timed_beside(jdk: &'static Jdk) -> Outcome {
    let entries = Desk::with_jdk(jdk)
        .json("bench --vs-java --jdk none --tier baseline --runs 2 --format json %/examples/Hello.j");
    assert_eq!(column(&entries, "/params/tier"), json!(["interpreter", "baseline", "java"]));
    let metric = &entries[0]["primaryMetric"];
    assert!(
        metric["score"].as_f64() > Some(0.0) && metric["scoreError"].is_f64() && metric["scoreUnit"] == "ms/op",
        "{metric}"
    );
    assert!(entries[0]["secondaryMetrics"]["gc.alloc.rate.norm"]["score"].as_f64() > Some(0.0));
    Ok(())
}

fn allocation_is_exact(jdk: &'static Jdk) -> Outcome {
    let line = "bench --tiers optimized --synchronous --time 30 --format json %/examples/jmh/CloneBench.java .clone";
    let entries = Desk::with_jdk(jdk).json(line);
    assert_eq!(column(&entries, "/benchmark"), json!(["CloneBench.cloneEscapes", "CloneBench.cloneLocal"]));
    assert_eq!(column(&entries, "/secondaryMetrics/gc.alloc.rate.norm/score"), json!([24.0, 0.0]));
    Ok(())
}

fn fixtures_run_in_order(jdk: &'static Jdk) -> Outcome {
    let run = Desk::with_jdk(jdk)
        .write("lab/Cycle.java", LIFE_CYCLE)
        .run("bench --tiers optimized --vs-java --format csv lab/Cycle.java BLUE");
    assert_eq!(run.stderr, "BLUE=1+1 hello base [<w>] [<w><w><w>] [<w><w><w>] unload\n");
    let header =
        "Benchmark,Mode,Threads,Samples,Score,Score Error (99.9%),Unit,Param: colour,Param: text,Param: tier\n";
    assert_mentions(
        &run.stdout,
        &[header, "lab.Cycle.work,ss,1,4,", "us/op,BLUE,'=1+1,optimized\n", "B/op,BLUE,'=1+1,java\n"],
    );
    Ok(())
}

fn the_class_library_can_be_used(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    let text =
        desk.write("Everyday.java", LIBRARY_USER).output("bench --time 10 --warmups 0 --iterations 2 Everyday.java");
    assert_mentions(
        &text,
        &["Time per operation", "ops/ns", "Bytes allocated", "Speed-up over interpreter", "Everyday.mixed"],
    );
    desk.refuses("bench Everyday.java nothing", 1, &["no benchmark is named like nothing", "Everyday.mixed"]);
    Ok(())
}

fn what_is_lacking_is_named(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    let lacks = [
        ("@Threads(4)", "A.f: @Threads(4) is not supported"),
        ("@BenchmarkMode(Mode.SampleTime)", "Mode.SampleTime is not supported"),
        ("@Group(\"g\")", "class Group"),
    ];
    for (annotation, message) in lacks {
        let source = format!(
            "import org.openjdk.jmh.annotations.*;\npublic class A {{ @Benchmark {annotation} public void f() {{}} }}"
        );
        desk.write("A.java", &source).refuses("bench A.java", 1, &[message]);
    }
    Ok(())
}
