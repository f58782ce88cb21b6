//! Code that has lost an assumption really stops running, wherever its frames are. The events are the evidence.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use cortado_library::sources::{Jdk, Program, Target};
use cortado_library::{Jvm, Settings, load_class};
use cortado_runtime::events::{DeoptimizationCause, Failure};
use cortado_runtime::{Event, JavaResult, Obj, Options, Tier, Vm};

use crate::plan::{Outcome, Plan, add_functions};
use crate::support::project;

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: code_made_stale_in_the_background_is_discarded);
    add_functions!(plan.add_with_jdk:
        a_frame_is_deoptimised_three_frames_down,
        a_frame_is_deoptimised_across_a_call_that_returns_a_double,
        a_frame_is_deoptimised_in_a_thread_parked_at_a_poll,
    );
}

/// A VM, and a line for each of its optimized compilations and of its frames that lose an assumption.
struct Watched {
    jvm: Jvm,
    log: Rc<RefCell<Vec<String>>>,
}

impl Watched {
    fn new(target: fn(PathBuf) -> Target, source: &str, jdk: Option<&Jdk>, options: Options) -> Self {
        let program = Program::open(&target(project(source)), None, jdk).unwrap();
        let options = Options { max_heap: Some(32 << 20), ..options };
        let jvm = Jvm::new(options, Settings::new(jdk.cloned(), program.class_path)).unwrap();
        let log = Rc::<RefCell<Vec<String>>>::default();
        let lines = log.clone();
        jvm.vm().listen(move |_, event| {
            lines.borrow_mut().push(match event {
                Event::Compiled(it) if it.task.tier == Tier::Optimized => format!("compiled {}", it.task.method.name),
                Event::CompilationFailed(task, Failure::Stale(_)) => format!("discarded {}", task.method.name),
                Event::Deoptimized(it) if matches!(it.cause, DeoptimizationCause::Invalidated(_)) => {
                    format!("deoptimised {}: {}", it.task.method.name, it.cause)
                }
                _ => return,
            });
        });
        Self { jvm, log }
    }

    /// `InvalidatedFrames`, with each of its methods in a frame of its own.
    fn invalidated_frames(jdk: &Jdk) -> Self {
        let dont_inline = vec!["InvalidatedFrames.*".to_owned()];
        let options = Options { compile_synchronously: true, dont_inline, ..Options::default() };
        Self::new(Target::Java, "tests/conformance/jit/InvalidatedFrames.java", Some(jdk), options)
    }

    #[track_caller]
    fn assert_logged(&self, lines: &[&str]) {
        let log = self.log.borrow();
        assert!(lines.iter().all(|line| log.iter().any(|logged| logged == line)), "{lines:?} are not all in {log:#?}");
    }
}

fn call<T: cortado_runtime::FromJava>(
    vm: &Vm,
    (class, name, descriptor): (&str, &str, &str),
    arguments: cortado_runtime::Arguments<'_>,
) -> JavaResult<T> {
    vm.call(vm.method(load_class(vm, class)?, name, descriptor)?, arguments)
}

fn a_frame_is_deoptimised_three_frames_down(jdk: &'static Jdk) -> Outcome {
    let watched = Watched::invalidated_frames(jdk);
    let result = watched.jvm.run(|vm| {
        let third = ("InvalidatedFrames", "third", "(ZJLjava/lang/String;)Ljava/lang/String;");
        (0..5000).try_for_each(|_| call::<()>(vm, third, &[&false, &0i64, &"warm"]))?;
        call::<String>(vm, third, &[&true, &(6i64 << 40), &"deep"])
    })?;
    assert_eq!(result, "deep 3 163 4 6597069766656");
    watched.assert_logged(&[
        "compiled loadDeep",
        "compiled first",
        "compiled second",
        "deoptimised third: InvalidatedFrames$DeepSquare was loaded",
    ]);
    Ok(())
}

fn a_frame_is_deoptimised_across_a_call_that_returns_a_double(jdk: &'static Jdk) -> Outcome {
    let watched = Watched::invalidated_frames(jdk);
    let result = watched.jvm.run(|vm| {
        let scaled = ("InvalidatedFrames", "scaled", "(ZDF)D");
        (0..5000).try_for_each(|_| call::<()>(vm, scaled, &[&false, &1f64, &1f32]))?;
        call::<f64>(vm, scaled, &[&true, &1.5f64, &0.25f32])
    })?;
    assert_eq!(result, 0.25 + 1.625 * 4.0 + 1.5);
    watched.assert_logged(&["deoptimised scaled: InvalidatedFrames$DoubleScale was loaded"]);
    Ok(())
}

fn a_frame_is_deoptimised_in_a_thread_parked_at_a_poll(jdk: &'static Jdk) -> Outcome {
    let watched = Watched::invalidated_frames(jdk);
    let seen = watched.jvm.run(|vm| {
        call::<()>(vm, ("InvalidatedFrames", "parked", "()V"), &[])?;
        vm.get_field::<i32>(None, vm.field(load_class(vm, "InvalidatedFrames")?, "seen")?)
    })?;
    assert_eq!(seen, 4);
    watched.assert_logged(&["deoptimised spin: InvalidatedFrames$SpunSquare was loaded"]);
    Ok(())
}

fn code_made_stale_in_the_background_is_discarded() -> Outcome {
    let watched = Watched::new(Target::Jasmin, "tests/suite/deoptimization/Stale.j", None, Options::default());
    let compiled = Rc::<RefCell<Vec<(String, Tier)>>>::default();
    let seen = compiled.clone();
    watched.jvm.vm().listen(move |_, event| {
        if let Event::Compiled(it) = event {
            seen.borrow_mut().push((it.task.method.to_string(), it.task.tier));
        }
    });
    // The baseline tier is not used at first, and would be skipped.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let sides = watched.jvm.run(move |vm| {
        let ask = |shape: &Obj| call::<i32>(vm, ("Stale", "ask", "(LStale;)I"), &[shape]);
        let shape = vm.new_instance(load_class(vm, "Stale")?)?;
        let heat = |calls| (0..calls).try_for_each(|_| ask(&shape).map(drop)).map(|()| vm.await_compiler());
        // On a busy machine the queue may drop a request, so each step goes on until it has had its effect.
        let until = |method: &str, tier, step: &dyn Fn() -> JavaResult<()>| {
            let mut rounds = (0..10_000).take_while(|_| !compiled.borrow().contains(&(method.to_owned(), tier)));
            rounds.try_for_each(|_| step().map(|()| vm.await_compiler()))
        };
        // All else is compiled first, so that the compilation that is held up is the optimized one of `ask`.
        until("Stale.ask", Tier::Baseline, &|| heat(100))?;
        until("Stale.sides", Tier::Optimized, &|| {
            (0..100).try_for_each(|_| vm.call_virtual(&shape, "sides", "()I", &[]))
        })?;
        let square = vm.delaying_compiler(|| heat(10_000).and_then(|()| vm.new_instance(load_class(vm, "Square")?)))?;
        let at_once = ask(&square)?;
        until("Stale.ask", Tier::Optimized, &|| heat(100))?;
        Ok([at_once, ask(&square)?, ask(&shape)?])
    })?;
    assert_eq!(sides, [4, 4, 3]);
    assert_eq!(*watched.log.borrow(), ["compiled sides", "discarded ask", "compiled ask"]);
    Ok(())
}
