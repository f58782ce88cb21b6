//! Keeps a field or an element that a loop updates in a register, and stores it once, on the way out.
//!
//! ```text
//! before                                     after
//! b1(v1: int):                               b1(v1: int):
//!   v2 = add v1, 1                             v2 = add v1, 1
//!   store_field Counter.count v0, v2           branch v3 -> b1(v2), b2
//!   branch v3 -> b1(v2), b2                  b2:
//! b2:                                          store_field Counter.count v0, v2
//! ```
//!
//! `loads` has already carried the value round the loop, so only the stores are left to move. That is sound when nothing in
//! the loop can see the word: no access that may alias it, no guard and no safepoint. An exit that the stores may not have
//! come before writes back what was there, which no other thread can notice because none has run in between.

use cortado_ir::{
    Block, Cfg, Detail, Dominators, Element, Graph, Incoming, Inst, LoopId, Loops, Op, Placement, Reason, Type, Value,
};
use smallvec::SmallVec;

use super::forwarding::{Forwarder, Outcome};
use super::location::{Aliases, Location, stored_value};
use crate::context::Context;

/// Each store is compared with every instruction of its loop, so longer loops are left alone.
const LONGEST_LOOP: usize = 250;
const MOST_EXITS: usize = 6;
/// The stores must run this many times as often as the loop is left.
const LEAST_GAIN: f32 = 2.0;

/// The stores of one loop to one location.
struct Promotion {
    location: Location,
    stores: SmallVec<[(Block, Value); 2]>,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let cfg = Cfg::new(graph);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    if loops.is_empty() {
        return false;
    }
    let (aliases, placement) = (Aliases::new(graph, &cfg.order), Placement::new(graph, &cfg.order));
    let mut plans = Vec::new();
    for id in loops.inner_first().filter(|&id| loops[id].is_innermost) {
        let exits: Vec<Incoming> = loops.exits(graph, id).collect();
        let promotions = find(graph, cx, &Body { loops: &loops, id, placement: &placement, aliases: &aliases }, &exits);
        plans.extend((!promotions.is_empty()).then_some((id, exits, promotions)));
    }
    if plans.is_empty() {
        return false;
    }
    // Entries are split first, because one loop's exit may be the next one's entry.
    let mut split = |edges: &[Incoming]| -> Vec<Block> {
        edges.iter().map(|edge| graph.split_edge(edge.block, edge.index as usize)).collect()
    };
    let entries: Vec<_> = plans.iter().map(|plan| split(&loops[plan.0].entries)).collect();
    let exits: Vec<_> = plans.iter().map(|plan| split(&plan.1)).collect();

    let cfg = Cfg::new(graph);
    let mut forwarder = Forwarder::new(graph, &cfg);
    let mut needless = Vec::new();
    for (index, (id, _, promotions)) in plans.into_iter().enumerate() {
        for promotion in promotions {
            if promotion.write_back(graph, &mut forwarder, &entries[index], &exits[index]) {
                let position = graph[promotion.stores[0].1].position;
                cx.remark(graph, position, Reason::Promoted, &[promotion.location.detail()]);
                needless.extend(promotion.stores);
                // Memory is now out of date inside the loop, so no later pass may add a guard that resumes there.
                graph[loops[id].header].state = None;
            }
        }
    }
    needless.into_iter().for_each(|(block, store)| graph.retain_insts(block, |_, inst| inst != store));
    forwarder.finish(graph);
    true
}

struct Body<'a> {
    loops: &'a Loops,
    id: LoopId,
    placement: &'a Placement,
    aliases: &'a Aliases,
}

fn find(graph: &mut Graph, cx: &Context<'_>, body: &Body<'_>, exits: &[Incoming]) -> Vec<Promotion> {
    let blocks = body.loops[body.id].blocks.iter();
    let insts: Vec<(Block, Value)> = blocks.flat_map(|&b| graph[b].insts.iter().map(move |&inst| (b, inst))).collect();
    if insts.len() > LONGEST_LOOP || !(1..=MOST_EXITS).contains(&exits.len()) {
        return Vec::new();
    }
    let varies = |value| body.placement.block(value).is_some_and(|block| body.loops.contains(body.id, block));
    let mut promotions: Vec<Promotion> = Vec::new();
    for &(block, store) in &insts {
        let Some(location) = stored_value(graph, store).and_then(|_| Location::of(graph, store)) else { continue };
        match promotions.iter_mut().find(|promotion| promotion.location == location) {
            Some(promotion) => promotion.stores.push((block, store)),
            None if address(graph, store).iter().any(|&value| varies(value)) => {}
            None => promotions.push(Promotion { location, stores: [(block, store)][..].into() }),
        }
    }
    let leaving: f32 = exits.iter().map(|exit| exit.frequency(graph)).sum();
    promotions.retain(|Promotion { location, stores, .. }| {
        let observes = |inst| {
            let touches =
                body.aliases.may_read(graph, inst, *location) || body.aliases.may_write(graph, inst, *location);
            graph.effects(inst).may_trap() || touches
        };
        if let Some(&(_, observer)) = insts.iter().find(|inst| !stores.contains(inst) && observes(inst.1)) {
            let details = [location.detail(), Detail::Position(graph[observer].position)];
            cx.remark(graph, graph[stores[0].1].position, Reason::StoredEachTime, &details);
            return false;
        }
        stores.iter().map(|store| graph[store.0].frequency).sum::<f32>() >= LEAST_GAIN * leaving
    });
    promotions
}

/// A store's operands, without its value.
fn address(graph: &Graph, store: Value) -> &[Value] {
    graph[store].args.split_last().map_or(&[], |(_, address)| address)
}

impl Promotion {
    /// Stores the location's value at each exit, if it is known at them all.
    fn write_back(&self, graph: &mut Graph, forwarder: &mut Forwarder<'_>, entries: &[Block], exits: &[Block]) -> bool {
        let Inst { op, position, .. } = graph[self.stores[0].1];
        let address = address(graph, self.stores[0].1).to_vec();
        let (element, barrier) = (self.location.element, self.location.element == Element::Ref);
        // A store is safe where it is. Ahead of the loop, only the types can show that the word exists.
        let (load, store, always_exists) = match op {
            Op::StoreField { field, .. } => {
                let (ty, holder) = (graph[address[0]].ty, graph.symbols[field].holder);
                let has_field = ty.class.is_some_and(|class| graph.symbols.is_subtype(class, holder));
                (Op::LoadField(field), Op::StoreField { field, barrier }, ty.non_null && has_field)
            }
            Op::StoreStatic { field, .. } => (Op::LoadStatic(field), Op::StoreStatic { field, barrier }, true),
            _ => (Op::LoadElement(element), Op::StoreElement { element, barrier }, false),
        };
        let mut read = |graph: &mut Graph, block: Block| {
            let load = graph.insert_before_terminator(block, Inst::new(load, &address, element.kind(), position));
            let outcome = forwarder.forward(graph, block, graph[block].insts.len() - 2, 0.0);
            matches!(outcome, Outcome::Replaced { .. }).then_some(load).ok_or((block, load))
        };
        for &block in entries.iter().filter(|_| always_exists) {
            _ = read(graph, block);
        }
        match exits.iter().map(|&block| read(graph, block)).collect::<Result<Vec<_>, _>>() {
            Ok(values) => {
                for (&block, value) in exits.iter().zip(values) {
                    let args = [&address[..], &[value]].concat();
                    graph.insert_before_terminator(block, Inst::new(store, &args, Type::VOID, position));
                }
                true
            }
            Err((block, unknown)) => {
                graph.retain_insts(block, |_, inst| inst != unknown);
                false
            }
        }
    }
}
