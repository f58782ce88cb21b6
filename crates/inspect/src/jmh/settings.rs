//! How a benchmark asks to be run and scored.

use std::time::Duration;

use cortado_classfile::Attributes;

use super::JmhError;
use super::annotations::{self, JmhAnnotation};

/// Far shorter than JMH's own default, because the warm-up goes on until it is steady.
const DEFAULT_TIME: Duration = Duration::from_millis(200);
const DEFAULT_WARM_UPS: u32 = 3;
const DEFAULT_ITERATIONS: u32 = 5;

#[derive(Clone, Debug)]
pub struct Settings {
    pub modes: Vec<Mode>,
    pub unit: TimeUnit,
    pub warm_up: Phase,
    pub measurement: Phase,
    pub forks: u32,
    /// Processes that run first, and whose results are dropped.
    pub warm_up_forks: u32,
    pub jvm_options: Vec<String>,
    pub operations_per_call: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    AverageTime,
    Throughput,
    SingleShot,
}

#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub iterations: u32,
    /// Of each iteration. With none, an iteration is one batch.
    pub time: Duration,
    /// How many calls count as one.
    pub batch: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct TimeUnit {
    constant: &'static str,
    pub symbol: &'static str,
    pub length: Duration,
}

impl TimeUnit {
    pub const NANOSECONDS: Self = Self::new("NANOSECONDS", "ns", Duration::from_nanos(1));
    pub const MILLISECONDS: Self = Self::new("MILLISECONDS", "ms", Duration::from_millis(1));
    const SECONDS: Self = Self::new("SECONDS", "s", Duration::from_secs(1));
    const ALL: [Self; 7] = [
        Self::NANOSECONDS,
        Self::new("MICROSECONDS", "us", Duration::from_micros(1)),
        Self::MILLISECONDS,
        Self::SECONDS,
        Self::new("MINUTES", "min", Duration::from_mins(1)),
        Self::new("HOURS", "hr", Duration::from_hours(1)),
        Self::new("DAYS", "day", Duration::from_hours(24)),
    ];

    const fn new(constant: &'static str, symbol: &'static str, length: Duration) -> Self {
        Self { constant, symbol, length }
    }

    fn named(constant: String) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| unit.constant == constant)
    }
}

/// A method's attributes, then those of its class and of that one's superclasses. The first to say a thing decides it.
struct Places<'a>(&'a [Attributes<'a>]);

impl Places<'_> {
    fn first<T>(&self, annotation: &str, read: impl Fn(JmhAnnotation<'_>) -> Option<T>) -> Option<T> {
        self.0.iter().find_map(|&place| read(annotations::find(place, annotation)?))
    }

    fn number(&self, annotation: &str, element: &str) -> Option<u32> {
        self.first(annotation, |found| found.number(element))
    }

    fn texts(&self, annotation: &str, element: &str) -> Vec<String> {
        self.first(annotation, |found| Some(found.texts(element)).filter(|texts| !texts.is_empty())).unwrap_or_default()
    }

    fn phase(&self, annotation: &str, default_iterations: u32, is_single_shot: bool) -> Phase {
        let time = self.first(annotation, |found| {
            let unit = found.text("timeUnit").and_then(TimeUnit::named).unwrap_or(TimeUnit::SECONDS);
            Some(unit.length * found.number("time")?)
        });
        Phase {
            iterations: self.number(annotation, "iterations").unwrap_or(default_iterations),
            time: if is_single_shot { Duration::ZERO } else { time.unwrap_or(DEFAULT_TIME) },
            batch: self.number(annotation, "batchSize").unwrap_or(1).max(1),
        }
    }
}

impl Settings {
    /// Makes the run just long enough for the JIT to finish its work, for when nothing is being timed.
    pub fn shorten(&mut self) {
        self.warm_up.iterations = 0;
        self.measurement = Phase { iterations: 1, time: 2 * DEFAULT_TIME, ..self.measurement };
    }

    pub(super) fn read(benchmark: &str, places: &[Attributes<'_>]) -> Result<Self, JmhError> {
        let places = Places(places);
        let unsupported = |feature: String| JmhError::Unsupported { place: benchmark.to_owned(), feature };
        if let Some(threads) = places.texts("Threads", "value").pop().filter(|count| count != "1") {
            return Err(unsupported(format!("@Threads({threads})")));
        }
        if !places.texts("Fork", "jvm").is_empty() {
            return Err(unsupported("@Fork(jvm = ...)".into()));
        }
        let mode = |name: String| match name.as_str() {
            "AverageTime" => Ok(Mode::AverageTime),
            "Throughput" => Ok(Mode::Throughput),
            "SingleShotTime" => Ok(Mode::SingleShot),
            _ => Err(unsupported(format!("Mode.{name}"))),
        };
        let modes = places.texts("BenchmarkMode", "value").into_iter().map(mode).collect::<Result<Vec<_>, _>>()?;
        let is_single_shot = modes.contains(&Mode::SingleShot);
        if is_single_shot && modes.len() > 1 {
            return Err(unsupported("Mode.SingleShotTime together with another mode".into()));
        }
        let default_unit = if modes == [Mode::Throughput] { TimeUnit::SECONDS } else { TimeUnit::NANOSECONDS };
        let measurement =
            places.phase("Measurement", if is_single_shot { 1 } else { DEFAULT_ITERATIONS }, is_single_shot);
        Ok(Self {
            modes: if modes.is_empty() { vec![Mode::AverageTime] } else { modes },
            unit: places.texts("OutputTimeUnit", "value").pop().and_then(TimeUnit::named).unwrap_or(default_unit),
            warm_up: places.phase("Warmup", if is_single_shot { 0 } else { DEFAULT_WARM_UPS }, is_single_shot),
            measurement: Phase { iterations: measurement.iterations.max(1), ..measurement },
            forks: places.number("Fork", "value").unwrap_or(1).max(1),
            warm_up_forks: places.number("Fork", "warmups").unwrap_or(0),
            jvm_options: ["jvmArgsPrepend", "jvmArgs", "jvmArgsAppend"].map(|name| places.texts("Fork", name)).concat(),
            operations_per_call: places.number("OperationsPerInvocation", "value").unwrap_or(1).max(1),
        })
    }
}
