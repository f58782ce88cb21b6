//! Shares the low 4 GiB of the address space between the heaps of a process. This is the only global state.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::mapping::Mapping;
use super::{GIB, HUGE_PAGE, MIB};
use crate::error::CreateError;

/// Left unmapped after each range, so that an overrun faults.
const GUARD: usize = HUGE_PAGE;
const LOWEST: usize = 16 * MIB;
const HIGHEST: usize = 4 * GIB;
/// How far to move on after meeting a mapping that someone else made.
const STEP: usize = 32 * MIB;

/// The ranges in use, ascending.
static TAKEN: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());

fn taken() -> MutexGuard<'static, Vec<Range<usize>>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Zeroed memory whose addresses fit in 32 bits, aligned to a huge page.
pub struct LowRange {
    // Fields drop in order: the pages are unmapped before the addresses are offered again.
    mapping: Mapping,
    _claim: Claim,
}

struct Claim {
    start: usize,
}

impl Drop for Claim {
    fn drop(&mut self) {
        taken().retain(|range| range.start != self.start);
    }
}

impl LowRange {
    /// Reserves `wanted` bytes as low as possible, or else the largest free range of at least `least`. Both are
    /// multiples of a huge page.
    pub fn reserve(wanted: usize, least: usize) -> Result<Self, CreateError> {
        let mut taken = taken();
        for floor in (LOWEST..HIGHEST).step_by(STEP) {
            let gaps = || gaps(&taken, floor);
            let roomy = gaps().find(|gap| gap.len() >= wanted).or_else(|| gaps().max_by_key(Range::len));
            let Some(gap) = roomy.filter(|gap| gap.len() >= least) else { break };
            let mapping = Mapping::new(gap.start, gap.len().min(wanted))?;
            if mapping.addresses().start == gap.start {
                taken.push(mapping.addresses());
                taken.sort_unstable_by_key(|range| range.start);
                return Ok(Self { mapping, _claim: Claim { start: gap.start } });
            }
        }
        Err(CreateError::NoAddressSpace)
    }

    pub fn addresses(&self) -> Range<usize> {
        self.mapping.addresses()
    }
}

/// The free ranges from `floor` up. Some may be empty.
fn gaps(taken: &[Range<usize>], floor: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::once(floor).chain(taken.iter().map(move |range| floor.max(range.end + GUARD)));
    let ends = taken.iter().map(|range| range.start).chain([HIGHEST]);
    starts.zip(ends).map(|(start, end)| start..end - GUARD)
}
