//! Adds samples up by tier, method, line and instruction.

use cortado_runtime::classes::Frame;
use cortado_runtime::{MethodRef, Tier};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Focus;
use crate::recording::{Place, Recording};

/// Counts of samples.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tiers {
    pub interpreter: u32,
    pub baseline: u32,
    pub optimized: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub samples: u32,
    #[serde(flatten)]
    pub tiers: Tiers,
    pub runtime: u32,
    pub collector: u32,
    pub compiler: u32,
}

#[derive(Default)]
pub struct MethodTime {
    pub tiers: Tiers,
    /// By the frame that they are shown on.
    pub frames: FxHashMap<Frame, u32>,
    /// By index of compilation.
    pub compilations: FxHashMap<usize, u32>,
}

#[derive(Default)]
pub struct Time {
    pub totals: Totals,
    pub methods: FxHashMap<MethodRef, MethodTime>,
    /// For each compilation that has any, the samples on each line of its assembly.
    pub instructions: FxHashMap<usize, FxHashMap<usize, u32>>,
}

impl Tiers {
    pub fn counts(self) -> [(Tier, u32); 3] {
        [(Tier::Optimized, self.optimized), (Tier::Baseline, self.baseline), (Tier::Interpreter, self.interpreter)]
    }

    pub fn sum(self) -> u32 {
        self.interpreter + self.baseline + self.optimized
    }

    fn of(&mut self, tier: Tier) -> &mut u32 {
        match tier {
            Tier::Interpreter => &mut self.interpreter,
            Tier::Baseline => &mut self.baseline,
            Tier::Optimized => &mut self.optimized,
        }
    }
}

impl Totals {
    pub fn share(&self, samples: u32) -> f64 {
        f64::from(samples) / f64::from(self.samples.max(1))
    }

    /// `1.25 s: 91% optimized, 9% interpreter`
    pub fn summary(&self, seconds: f64) -> String {
        let tiers = self.tiers.counts().map(|(tier, count)| (tier.name(), count));
        let rest = [("compiler", self.compiler), ("collector", self.collector), ("runtime", self.runtime)];
        let parts = tiers.into_iter().chain(rest).filter(|&(_, count)| self.share(count) >= 0.005);
        let parts = Vec::from_iter(parts.map(|(name, count)| format!("{:.0}% {name}", self.share(count) * 100.0)));
        let colon = if parts.is_empty() { "" } else { ": " };
        format!("{}{colon}{}", crate::text::duration(seconds * 1e9), parts.join(", "))
    }
}

impl Time {
    pub fn new(samples: &[Place], recording: &Recording, focus: &Focus) -> Self {
        let mut time = Self::default();
        time.totals.samples = samples.len() as u32;
        let mut in_code: FxHashMap<(usize, u32), u32> = FxHashMap::default();
        for sample in samples {
            match *sample {
                Place::Compiled { compilation, offset } => *in_code.entry((compilation, offset)).or_default() += 1,
                Place::Interpreted(frame) => _ = time.add(&[frame], Tier::Interpreter, 1, focus),
                Place::Runtime => time.totals.runtime += 1,
                Place::Collecting => time.totals.collector += 1,
                Place::Compiling => time.totals.compiler += 1,
            }
        }
        for ((index, offset), count) in in_code {
            let compiled = &recording.compilations[index];
            let lines = compiled.inspection.dumps.as_ref().map_or(&[][..], |dumps| &dumps.assembly.lines);
            let line = lines.iter().rposition(|line| line.offset.is_some_and(|start| start <= offset)).unwrap_or(0);
            *time.instructions.entry(index).or_default().entry(line).or_default() += count;
            let position = lines.iter().take(line + 1).rev().find_map(|line| line.position);
            let frames = compiled.frames(position.unwrap_or(cortado_ir::Position::START));
            *time.add(&frames, compiled.task.tier, count, focus).compilations.entry(index).or_default() += count;
        }
        time
    }

    fn add(&mut self, frames: &[Frame], tier: Tier, count: u32, focus: &Focus) -> &mut MethodTime {
        *self.totals.tiers.of(tier) += count;
        let owner = focus.owner(frames).or_else(|| Focus(None).owner(frames)).unwrap_or(frames.len() - 1);
        let method = self.methods.entry(frames[owner].method).or_default();
        *method.tiers.of(tier) += count;
        *method.frames.entry(frames[focus.shown(frames)]).or_default() += count;
        method
    }
}
