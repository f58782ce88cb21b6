//! `--stats`: the totals of one run.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use cortado_runtime::{Event, Vm};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Statistics {
    pub allocated_bytes: u64,
    pub promoted_bytes: u64,
    pub deduplicated_bytes: u64,
    pub collections: u64,
    pub full_collections: u64,
    pub max_pause_ms: f64,
    pub total_pause_ms: f64,
    pub classes: u64,
    pub compilations: u64,
    pub compile_ms: f64,
    pub code_bytes: u64,
    pub deoptimizations: u64,
}

pub struct Counter(Rc<RefCell<Statistics>>);

impl Counter {
    pub fn attach(vm: &Vm) -> Self {
        let counts = Rc::<RefCell<Statistics>>::default();
        let this = Self(counts.clone());
        vm.listen(move |_, event| counts.borrow_mut().count(event));
        this
    }

    pub fn finish(self, vm: &Vm) -> Statistics {
        let heap = vm.inspect_heap(|heap, buffer| heap.statistics(buffer));
        Statistics {
            allocated_bytes: heap.allocated_bytes,
            promoted_bytes: heap.promoted_bytes,
            deduplicated_bytes: heap.deduplicated_bytes,
            collections: heap.collections(),
            full_collections: heap.full_collections,
            max_pause_ms: milliseconds(heap.max_pause),
            total_pause_ms: milliseconds(heap.total_pause),
            ..self.0.take()
        }
    }
}

impl Statistics {
    fn count(&mut self, event: Event<'_>) {
        match event {
            Event::ClassLoaded(_) => self.classes += 1,
            Event::Compiled(compilation) => {
                self.compilations += 1;
                self.compile_ms += milliseconds(compilation.time);
                self.code_bytes += compilation.code.len() as u64;
            }
            Event::Deoptimized(_) => self.deoptimizations += 1,
            _ => {}
        }
    }
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}
