//! The program goes on when the compiler fails or the code cache fills. Stack and heap are in `conformance/exhaustion`.

use std::cell::RefCell;
use std::fs;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cortado_library::sources::{Jdk, Program, Target};
use cortado_library::{Jvm, Settings, load_class};
use cortado_runtime::{Event, Faults, JavaResult, Options, Stress, Vm};

use crate::plan::{Outcome, Plan, add_functions};
use crate::support::project;

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add:
        a_full_code_cache_leaves_methods_interpreted,
        a_panic_of_the_compiler_leaves_baseline_code,
        a_site_that_always_traps_is_given_up_and_its_code_reclaimed,
    );
    add_functions!(plan.add_with_jdk: no_page_is_writable_and_executable);
}

type Log = Rc<RefCell<Vec<String>>>;

fn start(target: Target, jdk: Option<&Jdk>, options: Options) -> Jvm {
    let program = Program::open(&target, None, jdk).unwrap();
    let options = Options { max_heap: Some(32 << 20), ..options };
    Jvm::new(options, Settings::new(jdk.cloned(), program.class_path)).unwrap()
}

/// A VM for `Unlucky.j`, and a line for each thing that its JIT does.
fn unlucky(options: Options) -> (Jvm, Log) {
    let (jvm, log) =
        (start(Target::Jasmin(project("tests/suite/exhaustion/Unlucky.j")), None, options), Log::default());
    let lines = log.clone();
    jvm.vm().listen(move |_, event| {
        lines.borrow_mut().push(match event {
            Event::Compiled(it) => format!("compiled {}", it.task),
            Event::CompilationFailed(task, failure) => format!("{task}: {failure}"),
            Event::Deoptimized(it) => format!("deoptimised {}", it.task.method),
            _ => return,
        });
    });
    (jvm, log)
}

fn call(vm: &Vm, name: &str, argument: i32) -> JavaResult<i32> {
    vm.call(vm.method(load_class(vm, "Unlucky")?, name, "(I)I")?, &[&argument])
}

fn count(log: &Log, start: &str) -> usize {
    log.borrow().iter().filter(|line| line.starts_with(start)).count()
}

/// Checks squares until each of the lines has been logged.
fn square_until(jvm: &Jvm, log: &Log, lines: &'static [&str]) -> Outcome {
    let seen = log.clone();
    let is_done = move || lines.iter().all(|line| count(&seen, line) > 0);
    let finished = jvm.run(move |vm| {
        for _ in 0..1000 {
            let was_done = is_done();
            (0..500).try_for_each(|number| call(vm, "square", number).map(|it| assert_eq!(it, number * number)))?;
            vm.await_compiler();
            if was_done {
                return Ok(true);
            }
        }
        Ok(false)
    })?;
    assert!(finished, "{lines:?} are not all in {:#?}", log.borrow());
    Ok(())
}

fn a_full_code_cache_leaves_methods_interpreted() -> Outcome {
    for compile_synchronously in [true, false] {
        let faults = Faults { code_cache_size: Some(64), ..Faults::default() };
        let (jvm, log) = unlucky(Options { compile_synchronously, faults, ..Options::default() });
        std::thread::sleep(Duration::from_millis(30));
        let line = match compile_synchronously {
            true => &["Unlucky.square (optimized): the code cache is full"],
            false => &["Unlucky.square (baseline): the code cache is full"],
        };
        square_until(&jvm, &log, line)?;
        assert_eq!(count(&log, "compiled"), 0);
    }
    Ok(())
}

fn a_panic_of_the_compiler_leaves_baseline_code() -> Outcome {
    const PANICKED: &str = "Unlucky.square (optimized): the compiler panicked";
    for compile_synchronously in [true, false] {
        let faults = Faults { compiler_panics: vec!["Unlucky.square".into()], ..Faults::default() };
        let (jvm, log) = unlucky(Options { compile_synchronously, faults, ..Options::default() });
        square_until(&jvm, &log, &[PANICKED, "compiled Unlucky.square (baseline)"])?;
        assert_eq!(count(&log, PANICKED), 1);
    }
    Ok(())
}

fn a_site_that_always_traps_is_given_up_and_its_code_reclaimed() -> Outcome {
    // Each compilation takes at least 64 bytes.
    let faults = Faults { code_cache_size: Some(36 * 64), ..Faults::default() };
    let (stress, dont_inline) = (Stress { compile: true, ..Stress::default() }, vec!["missing".into()]);
    let (jvm, log) =
        unlucky(Options { compile_synchronously: true, stress, dont_inline, faults, ..Options::default() });
    assert_eq!(jvm.run(|vm| call(vm, "attempts", 2_000_000))?, 2_000_000);
    let counts = ["compiled Unlucky.missing", "deoptimised Unlucky.missing"].map(|start| count(&log, start));
    assert_eq!(counts, [40, 40], "{:#?}", log.borrow());
    Ok(())
}

/// The permissions of each mapping of this process, with its addresses.
fn mappings() -> Vec<(std::ops::Range<usize>, String)> {
    let read = |line: &str| {
        let (addresses, rest) = line.split_once(' ')?;
        let (start, end) = addresses.split_once('-')?;
        let address = |text| usize::from_str_radix(text, 16).ok();
        Some((address(start)?..address(end)?, rest.get(..3)?.to_owned()))
    };
    fs::read_to_string("/proc/self/maps").unwrap().lines().map(|line| read(line).unwrap()).collect()
}

fn no_page_is_writable_and_executable(jdk: &'static Jdk) -> Outcome {
    let options = Options { compile_synchronously: true, ..Options::default() };
    let jvm = start(Target::Java(project("tests/suite/soak/Soak.java")), Some(jdk), options);
    let invalidations = Rc::new(std::cell::Cell::new(0));
    let counted = invalidations.clone();
    jvm.vm().listen(move |_, event| match event {
        Event::Compiled(it) => {
            let home = mappings().into_iter().find(|(addresses, _)| addresses.contains(&it.code.start));
            assert_eq!(home.unwrap().1, "r-x");
        }
        Event::Invalidated(..) => counted.update(|count| count + 1),
        _ => {}
    });
    // Another thread looks while code is being installed, linked and patched.
    let finished = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !finished.load(Ordering::Relaxed) {
                assert_eq!(mappings().into_iter().find(|(_, permissions)| permissions.ends_with("wx")), None);
            }
        });
        let outcome =
            jvm.run(|vm| vm.call::<()>(vm.method(load_class(vm, "Soak")?, "generation", "(I)V")?, &[&60_000]));
        finished.store(true, Ordering::Relaxed);
        outcome
    })?;
    assert!(invalidations.get() > 0);
    Ok(())
}
