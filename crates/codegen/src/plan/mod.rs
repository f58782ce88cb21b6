//! What lowering needs to know about a whole graph before it emits the first instruction.

mod forms;
mod liveness;
mod regions;
mod state_only;

use cortado_ir::Graph;

pub(crate) use forms::{Forms, split_index};
pub(crate) use liveness::Liveness;
pub(crate) use regions::Regions;

pub(crate) struct Plan {
    pub regions: Regions,
    pub forms: Forms,
    pub liveness: Liveness,
}

impl Plan {
    pub fn new(graph: &Graph) -> Self {
        let regions = Regions::new(graph);
        let forms = Forms::new(graph, &regions);
        let liveness = Liveness::new(graph, &regions, &forms);
        Self { regions, forms, liveness }
    }
}
