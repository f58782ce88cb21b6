//! Inlined children and fields that are written once: that the bets are made, and withdrawn. The conformance programs check
//! that nothing can tell.

use cortado_library::sources::Jdk;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};

const SCALED: &str = "
public class Scaled {
    static final class Part { long weight = 2; }
    final Part part = new Part();
    int scale;

    Scaled(int scale) { this.scale = scale; }

    static void step(Scaled it, int i, String change) throws Exception {
        if (i == 900_000 && change.equals(\"scale\")) Scaled.class.getDeclaredField(change).setInt(it, 1000);
        if (i == 900_000 && change.equals(\"part\")) Scaled.class.getDeclaredField(change).get(it);
    }

    static long sum(Scaled it, String change) throws Exception {
        long total = 0;
        for (int i = 0; i < 1_000_000; i++) {
            total += it.scale * it.part.weight;
            step(it, i, change);
        }
        return total;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(sum(new Scaled(3), args[0]));
    }
}";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add_with_jdk: reads_load_no_child, a_load_passes_a_call, reflection_revokes_both);
}

fn reads_load_no_child(jdk: &'static Jdk) -> Outcome {
    for (case, field) in [("readPairs", "Pair.x"), ("readRows", "Row.holder"), ("readBuffers", "Buffer.items")] {
        let dump = |options| {
            let program = "-Dharness.scale=0.2 %/benches/experiments/ObjectInlining.java";
            Desk::with_jdk(jdk)
                .output(&format!("dump {options} --stage ir --method ObjectInlining.{case} {program} {case}"))
        };
        let loads_child =
            |ir: String| ir.lines().any(|line| line.contains("load_field") && line.contains(&format!("{field} ")));
        assert!(!loads_child(dump("")), "{case}");
        assert!(loads_child(dump("--disable object-inlining")), "{case}");
    }
    Ok(())
}

fn a_load_passes_a_call(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("Scaled.java", SCALED);
    let kinds = |options| {
        let report = desk.json(&format!("explain --format json --dont-inline step {options} Scaled.java nothing"));
        Vec::from_iter(report["remarks"].as_array().unwrap().iter().map(|remark| remark["kind"].to_string())).concat()
    };
    assert_mentions(&kinds(""), &["written-once", "inlined-child"]);
    assert!(!kinds("--disable write-once").contains("written-once"));
    Ok(())
}

fn reflection_revokes_both(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("Scaled.java", SCALED);
    for (field, total, cause) in
        [("scale", "205398006", "Scaled.scale was changed"), ("part", "6000000", "children of Scaled")]
    {
        let run = desk.run(&format!("--synchronous --log deopt,compile --dont-inline step Scaled.java {field}"));
        assert_eq!(run.stdout.trim(), total);
        assert_mentions(&run.stderr, &[cause]);
    }
    Ok(())
}
