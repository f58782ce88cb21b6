//! How the time to compile a method grows with its size.

use std::fs;
use std::path::Path;

use cortado_inspect::text::Align::{Left, Right};
use cortado_inspect::text::Table;
use cortado_library::sources::Jdk;

use crate::race::{Lap, Referee, Rival, ratio};
use crate::settings::Settings;
use crate::support::{self, large_methods, process};

const STATEMENTS: [usize; 2] = [40, 400];

pub fn growth(settings: &Settings, jdk: &Jdk, referee: &mut Referee) -> Table {
    let mut table =
        Table::new([("Code", Left), ("40 statements", Right), ("400 statements", Right), ("Growth", Right)]);
    for (shape, statement) in large_methods::SHAPES {
        let name = format!("compile-time.{shape}");
        if !settings.wants(&name) {
            continue;
        }
        let rivals = STATEMENTS.map(|copies| {
            let source = support::cache(&format!("{name}.{copies}")).join("Large.java");
            Rival::new(copies.to_string(), move || {
                fs::write(&source, large_methods::program(statement, copies)).map_err(|error| error.to_string())?;
                time_compilation(settings, jdk, &source)
            })
        });
        if let Some([small, large]) = referee.race(&name, settings.runs, rivals.into()) {
            table.push([shape.into(), small.time(), large.time(), ratio(small.speed_over(&large))]);
        }
    }
    table
}

fn time_compilation(settings: &Settings, jdk: &Jdk, source: &Path) -> Result<Lap, String> {
    let options = ["--synchronous", "--log=compile"];
    let run = process::run(settings.cortado(jdk).args(options).arg(source))?.succeeded()?;
    let line = run.stderr.lines().find(|line| line.contains("Large.work (optimized)"));
    let milliseconds = line.and_then(|line| line.strip_suffix(" ms")?.rsplit(' ').next()?.parse::<f64>().ok());
    let milliseconds = milliseconds.ok_or_else(|| format!("the method was not optimised\n{}", run.describe()))?;
    Ok(Lap { nanoseconds: milliseconds * 1e6, peak_bytes: run.cost.peak_bytes })
}
