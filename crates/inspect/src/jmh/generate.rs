//! Writes the Java that calls each benchmark in a loop of its own, with no reflection in the way.

use super::discover::{Benchmark, Call};

pub const FILE_NAME: &str = "CortadoBenchmarks.java";

/// The source of a main class in the same package as `user_class`.
pub fn source(user_class: &str, benchmarks: &[Benchmark]) -> String {
    let package = user_class.rsplit_once('/').map(|(package, _)| format!("package {};", package.replace('/', ".")));
    let package = package.unwrap_or_default();
    let cases = String::from_iter((0..benchmarks.len()).map(|n| format!("case {n}: return new Trial{n}();\n")));
    let trials = String::from_iter(benchmarks.iter().enumerate().map(|(number, benchmark)| trial(number, benchmark)));
    format!(
        "{package}
        public final class CortadoBenchmarks implements java.util.function.IntFunction<cortado.bench.Trial> {{
            public static void main(String[] arguments) throws Throwable {{
                cortado.bench.Driver.run(arguments, new CortadoBenchmarks());
            }}
            public cortado.bench.Trial apply(int number) {{
                switch (number) {{ {cases} default: throw new IllegalArgumentException(); }}
            }}
            {trials}
        }}"
    )
}

fn trial(number: usize, benchmark: &Benchmark) -> String {
    let (mut fields, mut creation, mut locals) = (String::new(), String::new(), String::new());
    for (index, state) in benchmark.states.iter().enumerate() {
        let class = &state.source_name;
        fields += &format!("{class} state{index};\n");
        locals += &format!("{class} state{index} = this.state{index};\n");
        creation += &format!("state{index} = new {class}();\n");
        creation.extend(
            state.parameters.iter().map(|(class, name)| format!("inject(state{index}, \"{class}\", \"{name}\");\n")),
        );
    }
    let [trial, iteration, invocation] = ["Trial", "Iteration", "Invocation"].map(|level| fixtures(benchmark, level));
    let call = expression(&benchmark.call);
    let call = if benchmark.call.has_result { format!("blackhole.consume({call});") } else { format!("{call};") };
    let repeat = |body: &str| format!("do {{ {body} }} while (--calls > 0 && !stopped);");
    let time = |body: &str| format!("long start = System.nanoTime(); {body} nanos += System.nanoTime() - start;");
    // Reading the clock round every call costs more than many a benchmark, so only fixtures make it necessary.
    let run = match invocation {
        [before, after] if before.is_empty() && after.is_empty() => time(&repeat(&call)),
        [before, after] => repeat(&format!("{before} {} {after}", time(&call))),
    };
    let ([set_up_trial, tear_down_trial], [set_up_iteration, tear_down_iteration]) = (trial, iteration);
    format!(
        "static final class Trial{number} extends cortado.bench.Trial {{
            {fields}
            protected void setUpTrial() throws Throwable {{ {creation} {set_up_trial} }}
            protected void setUpIteration() throws Throwable {{ {set_up_iteration} }}
            protected long run(int calls) throws Throwable {{
                org.openjdk.jmh.infra.Blackhole blackhole = this.blackhole;
                {locals}
                long nanos = 0;
                {run}
                return nanos;
            }}
            protected void tearDownIteration() throws Throwable {{ {tear_down_iteration} }}
            protected void tearDownTrial() throws Throwable {{ {tear_down_trial} }}
        }}\n"
    )
}

/// The statements that set up and that tear down at one level. A state is torn down before those that it needs.
fn fixtures(benchmark: &Benchmark, level: &str) -> [String; 2] {
    [true, false].map(|is_set_up| {
        let mut states = Vec::from_iter(&benchmark.states);
        if !is_set_up {
            states.reverse();
        }
        let all = states.into_iter().flat_map(|state| &state.fixtures);
        let wanted = all.filter(|fixture| fixture.is_set_up == is_set_up && fixture.level == level);
        wanted.map(|fixture| expression(&fixture.call) + ";\n").collect()
    })
}

fn expression(call: &Call) -> String {
    let name = |argument: &Option<usize>| argument.map_or("blackhole".into(), |index| format!("state{index}"));
    let names = Vec::from_iter(call.arguments.iter().map(name));
    format!("{}.{}({})", names[0], call.method, names[1..].join(", "))
}
