//! `--deny`: what optimised code must not do, for a user's CI.

use super::explanation::Site;
use super::{Analysis, findings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denied {
    Allocation,
    Deoptimization,
}

impl Denied {
    pub const ALL: [Self; 2] = [Self::Allocation, Self::Deoptimization];

    pub fn name(self) -> &'static str {
        match self {
            Self::Allocation => "allocation",
            Self::Deoptimization => "deopt",
        }
    }
}

impl Analysis {
    /// A line for each breach by the methods in focus and what is inlined into them.
    pub fn breaches(&self, denied: &[Denied]) -> Vec<String> {
        let mut breaches = Vec::new();
        let compilations =
            Vec::from_iter(self.final_compilations().into_iter().map(|it| &self.recording.compilations[it]));
        // Passing would claim something of code that does not exist.
        if !denied.is_empty() && !self.named.iter().any(|&method| compilations.iter().any(|it| it.contains(method))) {
            let excuse = |&method| {
                format!("{method} has no optimized code to check: {}", self.recording.why_not_optimized(method))
            };
            breaches.extend(self.named.iter().map(excuse));
        }
        for compiled in compilations.iter().filter(|_| denied.contains(&Denied::Allocation)) {
            let chains = findings::allocations(&compiled.inspection.graph).map(|position| compiled.frames(position));
            let in_focus = chains.filter(|frames| self.focus.owner(frames).is_some());
            breaches
                .extend(in_focus.map(|frames| format!("{} allocates", Site::from(frames[self.focus.shown(&frames)]))));
        }
        if denied.contains(&Denied::Deoptimization) {
            breaches.extend(self.deoptimizations().iter().map(|it| format!("{} deoptimised: {}", it.site, it.reason)));
        }
        crate::distinct(breaches)
    }
}
