//! Chooses the next compilation: that of the method that is taking most time now.

use std::time::{Duration, Instant};

use super::method::Counts;
use super::policy::bytecode_size;
use crate::Tier;
use crate::events::Task;

/// What a call costs besides its bytecode, and the most that its bytecode is taken to cost, in bytes.
const CALL_COST: usize = 10;
const LONGEST_PATH: usize = 200;
/// What a turn of a loop is taken to cost.
const TURN_COST: f32 = 30.0;
/// How much more a millisecond of compiling gains for the baseline tier than for the optimized one.
const BASELINE_ADVANTAGE: f32 = 16.0;
/// How much of its urgency a task keeps from one choice to the next.
const DECAY: f32 = 0.8;
/// A method that has not run for this long has most likely been inlined into all its callers. If not, it asks again.
const FORGOTTEN_AFTER: Duration = Duration::from_millis(10);

struct Waiting {
    task: Task,
    call_cost: f32,
    counts: Counts,
    last_ran: Instant,
    urgency: f32,
}

#[derive(Default)]
pub(super) struct WaitingList(Vec<Waiting>);

impl WaitingList {
    pub fn add(&mut self, task: Task) {
        let call_cost = (CALL_COST + bytecode_size(task.method).min(LONGEST_PATH)) as f32;
        self.0.push(Waiting {
            task,
            call_cost,
            counts: Counts::of(task.method),
            last_ran: Instant::now(),
            urgency: 0.0,
        });
    }

    pub fn take_most_urgent(&mut self) -> Option<Task> {
        // A lone task always has its turn, so that synchronous compilation does not depend on the clock.
        if self.0.len() > 1 {
            let now = Instant::now();
            self.0.retain_mut(|waiting| waiting.reassess(now));
        }
        let worth = |index: &usize| self.0[*index].worth();
        let index = (0..self.0.len()).max_by(|a, b| worth(a).total_cmp(&worth(b)))?;
        Some(self.0.swap_remove(index).task)
    }
}

impl Waiting {
    fn worth(&self) -> f32 {
        if self.task.tier == Tier::Baseline { self.urgency * BASELINE_ADVANTAGE } else { self.urgency }
    }

    /// Returns whether it is still wanted.
    fn reassess(&mut self, now: Instant) -> bool {
        let counts = Counts::of(self.task.method);
        let Counts { calls, turns } = counts.since(std::mem::replace(&mut self.counts, counts));
        self.urgency = self.urgency * DECAY + calls as f32 * self.call_cost + turns as f32 * TURN_COST;
        if calls > 0 || turns > 0 {
            self.last_ran = now;
        }
        let is_wanted = now - self.last_ran < FORGOTTEN_AFTER;
        self.task.is_queued().set(is_wanted);
        is_wanted
    }
}
