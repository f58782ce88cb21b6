//! Why a pass leaves a loop alone.

use cortado_ir::{Detail, Graph, Position, Reason};

use crate::context::Context;

pub type Verdict<T> = Result<T, Refusal>;

#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    /// The loop has nothing for the pass to do, which is not worth a remark.
    NothingToDo,
    Because(Reason),
    Naming(Reason, Detail),
}

impl Refusal {
    pub fn report(self, graph: &mut Graph, cx: &Context<'_>, position: Position) {
        match self {
            Refusal::NothingToDo => {}
            Refusal::Because(reason) => cx.remark(graph, position, reason, &[]),
            Refusal::Naming(reason, detail) => cx.remark(graph, position, reason, &[detail]),
        }
    }
}
