//! `dump`.

use cortado_library::sources::Jdk;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};

/// The line numbers matter.
pub const TOTALS: &str = "public class Totals {
    static int[] data = new int[100];
    static int twice(int x) { return x * 2; }
    static int cold() { return 1; }
    static class Unused { void never() {} }
    static int sum(int[] values) {
        int sum = 0;
        for (int value : values) {
            sum += twice(value) / data.length; // </script><b>&amp;
        }
        return sum;
    }
    public static void main(String[] args) {
        int total = cold();
        for (int i = 0; i < 3000; i++) total += sum(data);
        System.out.println(total);
    }
}";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: every_stage_is_printed, dumps_repeat, compiled_code_is_named_for_perf);
    add_functions!(plan.add_with_jdk: assembly_has_source_and_bytecode, an_empty_dump_is_explained);
    add_functions!(plan.add_with_jdk: getters_compile_to_the_code_of_a_field);
}

fn getters_compile_to_the_code_of_a_field(jdk: &'static Jdk) -> Outcome {
    let [field, getters @ ..] = ["rawField", "finalGetter", "inheritedGetter"].map(|case| {
        let command =
            format!("dump --method Getters.{case} -Dharness.scale=0.1 %/benches/experiments/Getters.java {case}");
        let listing = Desk::with_jdk(jdk).output(&command);
        let code = listing.lines().filter_map(|line| line.split(';').next()).filter(|code| !code.trim().is_empty());
        Vec::from_iter(code.map(|code| code.trim().to_owned()))
    });
    let mut calls = field.iter().filter(|line| line.contains("call"));
    assert!(!field.is_empty() && calls.all(|call| call.ends_with("deoptimize") || call.ends_with("slow_path")));
    assert_eq!(getters, [field.clone(), field]);
    Ok(())
}

fn every_stage_is_printed() -> Outcome {
    let stages: [(&str, &[&str]); 7] = [
        ("bytecode", &["int Shape.sides()", "0  iconst_3"]),
        ("ir", &["fn LateOverride.countSides", "return"]),
        ("ir:build", &["; after build", "fn LateOverride.countSides"]),
        ("ir:dead-code", &["; after dead-code"]),
        ("ir:all", &["; after build", "; after dead-code"]),
        ("clif", &["block0", "iadd"]),
        ("asm", &["the last of", "ret", "@"]),
    ];
    for (stage, phrases) in stages {
        let run = Desk::new().run(&format!("dump --method *ides --stage {stage} %/examples/LateOverride.j"));
        assert_mentions(&run.stdout, phrases);
        assert_eq!(run.stderr, "65000000\n");
    }
    Desk::new().refuses("dump --method f --stage ir:nothing A.j", 2, &["there is no pass nothing"]);
    Ok(())
}

fn dumps_repeat() -> Outcome {
    for stage in ["ir:all", "clif", "asm"] {
        let line = format!("dump --method * --stage {stage} %/examples/Getters.j");
        assert!(Desk::new().output(&line) == Desk::new().output(&line), "{line}");
    }
    Ok(())
}

fn compiled_code_is_named_for_perf() -> Outcome {
    let desk = Desk::new();
    let mut child = desk
        .cortado("--perf-map --synchronous %/examples/LateOverride.j")
        .stdout(std::process::Stdio::null())
        .spawn()?;
    child.wait()?;
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = std::fs::read_to_string(&path)?;
    std::fs::remove_file(path)?;
    assert_mentions(&map, &[" LateOverride.countSides (optimized"]);
    assert!(map.split(' ').take(2).all(|number| u64::from_str_radix(number, 16).is_ok()), "{map}");
    Ok(())
}

fn assembly_has_source_and_bytecode(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    let text = desk.write("Totals.java", TOTALS).output("dump --method Totals.sum Totals.java");
    assert_mentions(&text, &["Totals.twice:3 in Totals.sum:9  static int twice(int x)", "@2 imul", "null-check"]);
    let text = desk.output("dump --method Totals.sum --dont-inline twice Totals.java");
    assert!(text.lines().any(|line| line.contains("call") && line.contains("Totals.twice")), "{text}");

    desk.write("java/Totals.java", &format!("\u{feff}{}", TOTALS.replace('\n', "\r\n")))
        .tool("javac", "-d out Totals.java");
    std::fs::remove_file(desk.path("Totals.java"))?;
    let text = desk.output("dump --method sum --stage bytecode --source-path java -cp out Totals");
    assert_mentions(&text, &["; line 7: int sum = 0;\n"]);
    Ok(())
}

fn an_empty_dump_is_explained(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("Totals.java", TOTALS).refuses(
        "dump --method Total.sun Totals.java",
        1,
        &["nearest names are:\n  Totals.sum\n"],
    );
    desk.refuses("dump --method Totals.cold Totals.java", 1, &["never got hot", "--stress compile"]);
    desk.refuses("dump --method never Totals.java", 1, &["did not load Totals$Unused"]);
    desk.refuses("dump -Xint --method Totals.sum Totals.java", 1, &["--tier is interpreter"]);
    let rare = TOTALS.replace("sum += twice(value) /", "sum += (value == 0 && ++count % 50 == 0 ? twice(value) : 1) /");
    desk.write("Totals.java", &rare.replace("static int[] data", "static int count; static int[] data"));
    desk.refuses(
        "dump --method Totals.twice Totals.java",
        1,
        &["inlined into its callers", "--dont-inline 'Totals.twice'"],
    );
    Ok(())
}
