//! The `cortado` library, as another program uses it.

use std::sync::Barrier;
use std::thread;

use cortado::{Builder, Jvm, JvmError, Value};
use cortado_library::sources::Jdk;

use crate::command_line::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};

const HEAP: usize = 32 << 20;

/// `churn(n)` adds `n` to a static total, by way of `n` arrays, and returns the total.
const TALLY: &str = "
.class public Tally
.super java/lang/Object
.field static total J
.method static churn(I)J
Loop:
    bipush 100
    newarray int
    arraylength
    bipush 100
    idiv
    i2l
    getstatic Tally/total J
    ladd
    putstatic Tally/total J
    iinc 0 -1
    iload_0
    ifgt Loop
    getstatic Tally/total J
    lreturn
.end method
";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: two_vms_run_at_once);
    add_functions!(plan.add_with_jdk: two_vms_run_at_once_on_a_jdk, values_and_failures_come_back);
}

fn two_vms_run_at_once() -> Outcome {
    keep_their_own_statics(Jvm::builder().embedded_library())
}

fn two_vms_run_at_once_on_a_jdk(jdk: &'static Jdk) -> Outcome {
    keep_their_own_statics(Jvm::builder().jdk(jdk.home()))
}

fn keep_their_own_statics(builder: Builder) -> Outcome {
    let desk = Desk::new();
    let builder = builder.program(desk.write("Tally.j", TALLY).path("Tally.j")).max_heap(HEAP);
    let both_built = Barrier::new(2);
    let run = |step: i32| {
        let jvm = builder.clone().build();
        both_built.wait();
        let jvm = jvm.unwrap();
        Vec::from_iter((0..10).map(|_| jvm.call_static("Tally", "churn", &[step.into()]).unwrap())).pop()
    };
    let totals =
        thread::scope(|scope| [30_000, 50_000].map(|step| scope.spawn(move || run(step))).map(|it| it.join().unwrap()));
    assert_eq!(totals, [Some(Value::Long(300_000)), Some(Value::Long(500_000))]);
    Ok(())
}

fn values_and_failures_come_back(jdk: &'static Jdk) -> Outcome {
    let jvm = Jvm::builder().jdk(jdk.home()).property("drink", "café").max_heap(HEAP).build()?;
    assert_eq!(jvm.call_static("java.lang.Math", "max", &[1.5.into(), 2.5.into()])?, Value::Double(2.5));
    assert_eq!(jvm.call_static("java.lang.Boolean", "parseBoolean", &["true".into()])?, Value::Boolean(true));
    assert_eq!(jvm.call_static("java.lang.System", "getProperty", &["drink".into()])?, "café".into());
    assert_eq!(jvm.call_static("java.lang.System", "getProperty", &["food".into()])?, Value::Null);
    assert_eq!(jvm.call_static("java.util.List", "of", &["a".into(), "b".into()])?, "[a, b]".into());

    let failure = |class, method, argument: Value| jvm.call_static(class, method, &[argument]).unwrap_err();
    assert_mentions(&failure("java.lang.Integer", "parseInt", "x".into()).to_string(), &["NumberFormatException"]);
    assert_mentions(&failure("no.Such", "f", Value::Null).to_string(), &["Such"]);
    assert!(matches!(failure("java.lang.Math", "abs", "x".into()), JvmError::NoSuchMethod { .. }));
    assert_mentions(&failure("java.lang.System", "exit", 3.into()).to_string(), &["status 3"]);
    Ok(())
}
