//! When running iterations side by side could change what a load sees, or which store comes last.
//!
//! Vector code makes one access for several iterations before it makes the next. That goes wrong only if an earlier
//! access, in a later iteration of the same group, touches what a later access does, and one of them is a store. So it
//! is safe if the arrays differ, or if the later access is not ahead by less than the group's width.

use cortado_ir::{BinaryOp, Condition, Detail, Graph, Kind, Memory, Reason, Value};

use super::recipe::{Access, Recipe};
use crate::passes::loops::analysis::{Body, Linear, Refusal, Verdict};
use crate::passes::loops::edit::Gate;

/// Each costs a test ahead of the loop.
const MOST_HAZARDS: usize = 8;

/// Two accesses that must be checked at run time.
#[derive(PartialEq)]
pub struct Hazard {
    arrays: [Value; 2],
    /// How many iterations the later is ahead of the earlier. None if only different arrays will do.
    lead: Option<Linear>,
}

pub fn hazards(graph: &Graph, body: &Body<'_>, recipe: &Recipe) -> Verdict<Vec<Hazard>> {
    let memory = |access: &Access| -> Memory {
        let effects = graph.effects(access.inst);
        if access.is_store { effects.writes } else { effects.reads }
    };
    let mut hazards = Vec::new();
    for (at, later) in recipe.accesses.iter().enumerate() {
        let conflicts =
            |earlier: &&Access| (earlier.is_store || later.is_store) && memory(earlier).overlaps(memory(later));
        for earlier in recipe.accesses[..at].iter().filter(conflicts) {
            let both_move = body.stride(&earlier.index) == body.stride(&later.index);
            let lead = both_move.then(|| (later.index.clone() - &earlier.index) * recipe.direction);
            let fixed_lead = lead.as_ref().and_then(|lead| body.at_first(graph, lead).as_constant());
            // Indices are in range, so they differ by the lead as it wraps.
            if fixed_lead.is_some_and(|lead| !(1..recipe.width).contains(&(lead as i32).into())) {
                continue;
            }
            let hazard = Hazard { arrays: [earlier.array, later.array], lead: lead.filter(|_| fixed_lead.is_none()) };
            if (earlier.array == later.array && hazard.lead.is_none()) || hazards.len() == MOST_HAZARDS {
                return Err(Refusal::Naming(Reason::OverlappingAccess, Detail::Position(graph[later.inst].position)));
            }
            if !hazards.contains(&hazard) {
                hazards.push(hazard);
            }
        }
    }
    Ok(hazards)
}

impl Hazard {
    /// A condition that is true if vectors of this width are safe.
    pub fn check(&self, gate: &mut Gate<'_, '_>, width: i64) -> Value {
        let differ = gate.emit.compare(Condition::Ne, self.arrays[0], self.arrays[1]);
        let Some(lead) = &self.lead else { return differ };
        let lead = gate.sum(&(gate.current(lead) - 1), Kind::Int);
        let least = gate.emit.graph.integer(Kind::Int, width - 1);
        let is_apart = gate.emit.compare(Condition::UGe, lead, least);
        gate.emit.binary(BinaryOp::Or, differ, is_apart)
    }
}
