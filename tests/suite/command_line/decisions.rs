//! The optimisations that need bytecode and a profile, and so cannot be tested on a file of IR: where each acts, and
//! where it must not.

use cortado_library::sources::Jdk;
use serde_json::Value;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};
use crate::support::large_methods;

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add_with_jdk:
        the_example_shows_each_pass, disabled_passes_do_nothing, near_misses_are_left_alone, no_bet_is_lost_twice,
        a_huge_method_stays_in_baseline, rows_and_ignored_exceptions_need_no_call, the_library_gets_its_kernels,
    );
}

/// A method of `examples/Calls.java`, a pass, and what it does there.
const SHOWN: [(&str, &str, &str); 11] = [
    ("checked", "speculate", "untaken-branch"),
    ("area", "devirtualize", "profiled-receiver"),
    ("area", "inline", "inlined"),
    ("triangular", "inline", "inlined"),
    ("bits", "intrinsics", "intrinsic"),
    ("scaled", "fold", "folded-field"),
    ("twice", "value-numbering", "reused-value"),
    ("elementOrZero", "checks", "redundant-check"),
    ("collatz", "selects", "conditional-move"),
    ("lastDigit", "strength", "cheaper-quotient"),
    ("width", "switches", "frequent-case"),
];

const NEAR_MISSES: &str = "
import java.util.function.IntUnaryOperator;

public class Near {
    static int mutable = 3;
    static final class Math { static int abs(int x) { return x + 1; } }
    static final IntUnaryOperator[] MANY = {
        x -> x, x -> x + 1, x -> x + 2, x -> x + 3, x -> x + 4, x -> x + 5, x -> x + 6, x -> x + 7, x -> x + 8, x -> x + 9,
        x -> -x, x -> x - 1, x -> x - 2, x -> x - 3, x -> x - 4, x -> x - 5, x -> x - 6, x -> x - 7, x -> x - 8, x -> x - 9,
        x -> ~x, x -> x ^ 1, x -> x ^ 2, x -> x ^ 3,
    };

    static int seldom(int x) { return x % 1000 == 0 ? bulky(x) : x; }
    static int bulky(int x) { return x * x * x + x * x / 3 + (x ^ 77) * (x | 99) + (x >> 3) * (x << 5) + x % 11 * (x & 123); }
    static int many(int x) { return MANY[x % MANY.length].applyAsInt(x); }
    static int ownMath(int x) { return Math.abs(x); }
    static int variable(int x) { return x * mutable; }
    static int even(int x) { switch (x & 3) { case 0: return 5; case 1: return 9; case 2: return 4; default: return 7; } }
    static int deep(int x) { return x <= 0 ? 0 : 1 + deep(x - 1); }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 10_000; i++) {
            sum += seldom(i) + many(i) + ownMath(i) + variable(i) + even(i) + deep(i & 15);
        }
        System.out.println(sum);
    }
}";

fn has_remark(report: &Value, method: &str, key: &str, value: &str) -> bool {
    report["remarks"].as_array().unwrap().iter().any(|remark| remark["method"] == method && remark[key] == value)
}

fn the_example_shows_each_pass(jdk: &'static Jdk) -> Outcome {
    let report = Desk::with_jdk(jdk).json("explain --format json --method Calls.* %/examples/Calls.java");
    for (method, pass, kind) in SHOWN {
        let method = format!("Calls.{method}");
        assert!(has_remark(&report, &method, "kind", kind), "{pass} on {method}: {:#}", report["remarks"]);
    }
    Ok(())
}

fn disabled_passes_do_nothing(jdk: &'static Jdk) -> Outcome {
    let passes = SHOWN.map(|(_, pass, _)| pass).join(",");
    let line = format!("explain --format json --method Calls.* --disable {passes} %/examples/Calls.java");
    let report = Desk::with_jdk(jdk).json(&line);
    for (method, pass, _) in SHOWN {
        assert!(!has_remark(&report, &format!("Calls.{method}"), "pass", pass), "{pass} acted on {method}");
    }
    Ok(())
}

fn near_misses_are_left_alone(jdk: &'static Jdk) -> Outcome {
    let report =
        Desk::with_jdk(jdk).write("Near.java", NEAR_MISSES).json("explain --format json --method Near.* Near.java");
    for (method, kind, is_expected) in [
        ("Near.seldom", "cold-call", true),
        ("Near.seldom", "untaken-branch", false),
        ("Near.many", "many-receivers", true),
        ("Near.ownMath", "inlined", true),
        ("Near.ownMath", "intrinsic", false),
        ("Near.variable", "folded-field", false),
        ("Near.even", "frequent-case", false),
        ("Near.deep", "recursive", true),
    ] {
        assert_eq!(
            has_remark(&report, method, "kind", kind),
            is_expected,
            "{kind} in {method}: {:#}",
            report["remarks"]
        );
    }
    Ok(())
}

fn rows_and_ignored_exceptions_need_no_call(jdk: &'static Jdk) -> Outcome {
    let line = "explain --format json --method CheapShapes.* %/tests/conformance/jit/CheapShapes.java";
    let report = Desk::with_jdk(jdk).json(line);
    for (method, kind, is_expected) in [
        ("CheapShapes.grids", "rows-in-line", true),
        ("CheapShapes.tesseract", "rows-in-line", false),
        ("CheapShapes.ignored", "never-made", true),
        ("CheapShapes.inspected", "never-made", false),
    ] {
        assert_eq!(has_remark(&report, method, "kind", kind), is_expected, "{kind} in {method}");
    }
    Ok(())
}

fn the_library_gets_its_kernels(jdk: &'static Jdk) -> Outcome {
    let line = "dump --method SHA2.implCompress --method BigInteger.* %/tests/conformance/jit/LibraryKernels.java";
    let text = Desk::with_jdk(jdk).output(line);
    assert_mentions(&text, &["call    sha256", "call    multiply", "call    montgomery_multiply"]);
    Ok(())
}

fn no_bet_is_lost_twice(jdk: &'static Jdk) -> Outcome {
    let run =
        Desk::with_jdk(jdk).run("run --synchronous --log deopt %/tests/conformance/jit/LostBets.java").succeeded()?;
    let mut traps = Vec::from_iter(run.stderr.lines().filter_map(|line| Some(line.split_once("] deopt")?.1)));
    traps.retain(|trap| trap.contains(" at LostBets") && !trap.contains("was loaded"));
    traps.sort_unstable();
    assert_mentions(&traps.concat(), &["untaken-branch", "receiver-type", "negative-size"]);
    assert_eq!(traps.windows(2).find(|pair| pair[0] == pair[1]), None);
    Ok(())
}

fn a_huge_method_stays_in_baseline(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    desk.write("Large.java", &large_methods::program(large_methods::SHAPES[0].1, 1500));
    let limit = format!("over the limit of {}", cortado_optimizer::LARGEST_OPTIMIZED_METHOD);
    assert_mentions(&desk.output("explain --method Large.work Large.java"), &[&limit, "baseline"]);
    Ok(())
}
