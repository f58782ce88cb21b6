//! Which code a report is about, and whom a chain of inlined frames is put down to.

use cortado_runtime::classes::Frame;
use cortado_runtime::{MethodRef, pattern};

use crate::recording::is_own;

/// The methods that a pattern names or, with none, the program's own.
#[derive(Clone, Debug)]
pub struct Focus(pub Option<String>);

impl Focus {
    pub fn includes(&self, method: MethodRef) -> bool {
        self.0
            .as_ref()
            .map_or_else(|| is_own(method.class), |wanted| pattern::matches(wanted, method.class.name, method.name))
    }

    /// The index of the frame whose method's entry has what happens in `frames`, which come innermost first.
    ///
    /// Small methods that were inlined are told of under the loop that calls them, which is where their fate was decided.
    pub(super) fn owner(&self, frames: &[Frame]) -> Option<usize> {
        let mut included = (0..frames.len()).filter(|&index| self.includes(frames[index].method));
        let has_looped = |&index: &usize| frames[index].method.profile.back_edges.get() > 0;
        included.clone().find(has_looped).or_else(|| included.next_back())
    }

    /// The index of the frame on whose line something is shown: the innermost that the user wrote or asked about.
    pub(super) fn shown(&self, frames: &[Frame]) -> usize {
        frames.iter().position(|frame| is_own(frame.method.class) || self.includes(frame.method)).unwrap_or(0)
    }
}
