//! `cortado explain`: where time went, what the JIT did and did not do, and why.
//!
//! ```text
//! Recording + samples --> Analysis --> Explanation --> text, JSON, --compare
//!                            |-------> --deny
//!                            `-------> page
//! ```

mod compare;
mod deny;
mod explanation;
mod findings;
mod focus;
mod page;
mod text;
mod time;

use cortado_classfile::ClassFile;
use cortado_runtime::{MethodRef, Tier, Vm};
use rustc_hash::FxHashMap;

use crate::jmh;
use crate::recording::{Recorder, Recording, Sampler, Sources};
pub use compare::Saved;
pub use deny::Denied;
pub use explanation::Explanation;
use findings::Finding;
pub use focus::Focus;
use time::Time;

/// Watches a run.
pub struct Observer {
    recorder: Recorder,
    sampler: Sampler,
    focus: Focus,
}

/// All that is known of a run.
pub struct Analysis {
    recording: Recording,
    focus: Focus,
    sources: Sources,
    time: Time,
    /// For each compilation.
    findings: Vec<Vec<Finding>>,
    /// The loaded methods that the focus's pattern names, if it has one.
    named: Vec<MethodRef>,
}

impl Observer {
    /// The VM's options have been through [`Recorder::prepare`].
    pub fn attach(vm: &Vm, focus: Focus) -> Self {
        let for_steps = focus.clone();
        let recorder =
            Recorder::attach(vm, move |method| for_steps.includes(method) || jmh::is_supplied(method.class.name));
        Self { recorder, sampler: Sampler::start(vm), focus }
    }

    /// `classes` are the program's own. It is an error if the focus is on no method.
    pub fn finish(self, vm: &Vm, sources: Sources, classes: &[ClassFile]) -> Result<Analysis, String> {
        let Self { recorder, sampler, focus } = self;
        let recording = recorder.finish();
        let time = Time::new(&sampler.finish(&recording), &recording, &focus);
        let named = focus.0.as_ref().map(|wanted| recording.methods_matching(vm, wanted)).unwrap_or_default();
        if let Some(wanted) = focus.0.as_ref().filter(|_| named.is_empty()) {
            return Err(crate::dump::no_match(wanted, &recording, classes));
        }
        let findings = recording.compilations.iter().map(findings::of).collect();
        Ok(Analysis { recording, focus, sources, time, findings, named })
    }
}

impl Analysis {
    /// The index of the last optimized compilation of each method, in order. Code for entering a loop counts only if
    /// nothing has superseded it.
    fn final_compilations(&self) -> Vec<usize> {
        let mut last: FxHashMap<MethodRef, Vec<usize>> = FxHashMap::default();
        let compilations = &self.recording.compilations;
        for (index, compiled) in compilations.iter().enumerate().filter(|(_, it)| it.task.tier == Tier::Optimized) {
            let kept = last.entry(compiled.task.method).or_default();
            kept.retain(|&earlier| compiled.task.osr_bci.is_some() && compilations[earlier].task != compiled.task);
            kept.push(index);
        }
        let mut indices = Vec::from_iter(last.into_values().flatten());
        indices.sort_unstable();
        indices
    }
}
