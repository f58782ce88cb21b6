//! Replaces a load with the value that an earlier store wrote, or an earlier load read.
//!
//! ```text
//! before                                   after
//!   jump -> b1                               v4 = load_field Counter.count v0
//! b1:                                        jump -> b1(v4)
//!   v1 = load_field Counter.count v0       b1(v1: int):
//!   v2 = add v1, 1                           v2 = add v1, 1
//!   store_field Counter.count v0, v2         store_field Counter.count v0, v2
//!   branch v3 -> b1, b2                      branch v3 -> b1(v2), b2
//! ```
//!
//! Where paths bring different values, they meet in a block parameter. A path that brings none gets a load of its own, if
//! such paths run much less often than the load that goes: so a field that a loop updates is read once, ahead of the
//! loop, and is read again only after a rare call.
//!
//! Nothing is carried across a call, a lock, a volatile access, or a store that may be to the same word. A poll lets other
//! threads run, but without synchronisation the memory model does not promise that their stores are seen.

use cortado_ir::{Cfg, Detail, Graph, Op, Reason};

use super::forwarding::{Forwarder, Outcome};
use super::location::Location;
use crate::context::Context;

/// The new loads together must run less than this share as often as the one that they replace.
const WORTHWHILE_SHARE: f32 = 0.45;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let cfg = Cfg::new(graph);
    let mut forwarder = Forwarder::new(graph, &cfg);
    let mut changed = false;
    for &block in &cfg.order {
        // Counted from the end, because replacing a load may put a conversion before it.
        for remaining in (1..=graph[block].insts.len()).rev() {
            let index = graph[block].insts.len() - remaining;
            let load = graph[block].insts[index];
            let is_load = matches!(graph[load].op, Op::LoadField(_) | Op::LoadStatic(_) | Op::LoadElement(_));
            let Some(what) = is_load.then(|| Location::of(graph, load)).flatten().map(Location::detail) else {
                continue;
            };
            let position = graph[load].position;
            match forwarder.forward(graph, block, index, WORTHWHILE_SHARE * graph[block].frequency) {
                Outcome::Replaced { insertions } => {
                    let reason = if insertions == 0 { Reason::ForwardedLoad } else { Reason::MovedLoad };
                    cx.remark(graph, position, reason, &[what]);
                    changed = true;
                }
                Outcome::Clobbered(writer) => {
                    let details = [what, Detail::Position(graph[writer].position)];
                    cx.remark(graph, position, Reason::Reloaded, &details);
                }
                Outcome::Unknown => {}
            }
        }
    }
    forwarder.finish(graph);
    changed
}
