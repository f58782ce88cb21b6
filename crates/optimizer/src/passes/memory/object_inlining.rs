//! Allocates a container and its inlined children with one bump, and finds a child by adding a constant to its container.
//!
//! ```text
//! before                                  after
//!   v1 = new Key key=v0                     v3 = new_group Row
//!   v2 = new Row holder=v1                  v1 = child Row.holder v3
//!   ...                                     store_field Key.key v1, v0
//!   v4 = load_field Row.holder v9           v4 = child Row.holder v9
//! ```
//!
//! The VM says which fields are inlined, and keeps every instance of their class laid out so: its constructors make one child
//! for the field, before anything can see the container. So in compiled code too, each container has to be allocated as a
//! group, and this pass runs in every tier.
//!
//! Escape analysis has gone first, and may have moved a container's allocation after its children's. The group is then
//! allocated where the first of them was. If a store's value cannot be traced to an allocation, the VM is told to give up on
//! the class, and throws this compilation away.

use cortado_ir::{
    Assumption, Block, Cfg, ClassId, Constant, Detail, Dominators, Element, FieldId, Graph, Inst, Op, Reason, Type,
    Value,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::location::original;
use crate::context::Context;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let has_groups = graph.symbols.classes.values().any(|class| class.group_size != 0);
    if !has_groups && !cx.request.remarks {
        return false;
    }
    let cfg = Cfg::new(graph);
    let changed = replace_loads(graph, cx, &cfg);
    if !has_groups {
        return changed;
    }
    match Plan::new(graph, &cfg) {
        Ok(plan) => plan.apply(graph, cx, &cfg) || changed,
        Err(class) => {
            graph.assume(Assumption::Inlined(class));
            cx.vm.stop_inlining(&mut graph.symbols, class);
            changed
        }
    }
}

fn child_of(graph: &Graph, container: Value, field: FieldId, at: Value) -> Inst {
    let class = graph.symbols[field].child.expect("an inlined field").class;
    Inst::new(Op::Child(field), &[container], Type::exactly(class), graph[at].position)
}

fn replace_loads(graph: &mut Graph, cx: &Context<'_>, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in &cfg.order {
        for inst in graph[block].insts.clone() {
            match graph[inst].op {
                Op::LoadField(field) if graph.symbols[field].child.is_some() => {
                    graph[inst] =
                        child_of(graph, graph[inst].args[0], field, inst).depending_on(graph[inst].dependency);
                    graph.assume(Assumption::Inlined(graph.symbols[field].holder));
                    cx.remark(graph, graph[inst].position, Reason::InlinedChild, &[Detail::Field(field)]);
                    changed = true;
                }
                Op::LoadField(field) if let Some(refusal) = graph.symbols[field].inlining_refusal => {
                    cx.remark(
                        graph,
                        graph[inst].position,
                        Reason::SeparateChild,
                        &[Detail::Field(field), Detail::Text(refusal)],
                    );
                }
                Op::Length if let Op::Child(field) = graph[original(graph, graph[inst].args[0])].op => {
                    let length = graph.int(graph.symbols[field].child.expect("an inlined field").length as i32);
                    graph.replace(inst, length);
                }
                _ => {}
            }
        }
    }
    changed
}

/// What an allocation is to another object.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    ChildOf(Value, FieldId),
    /// The two are one container, which escape analysis allocates on different paths.
    SameAs(Value),
}

struct Plan {
    dominators: Dominators,
    places: SecondaryMap<Value, Option<(Block, usize)>>,
    relations: FxHashMap<Value, Relation>,
    /// Every allocation that belongs to a group, with the container's class.
    members: Vec<(Value, ClassId)>,
    /// For each outermost container that is allocated here, the first of its group's allocations.
    first: FxHashMap<Value, Value>,
}

impl Plan {
    /// An error names a class whose groups cannot be kept.
    fn new(graph: &Graph, cfg: &Cfg) -> Result<Plan, ClassId> {
        let (relations, first) = Default::default();
        let mut plan = Plan {
            dominators: Dominators::new(cfg),
            places: SecondaryMap::new(),
            relations,
            members: Vec::new(),
            first,
        };
        for &block in &cfg.order {
            graph[block].params.iter().for_each(|&param| plan.places[param] = Some((block, 0)));
            for (index, &inst) in graph[block].insts.iter().enumerate() {
                plan.places[inst] = Some((block, index + 1));
                match (graph[inst].op, &graph[inst].args[..]) {
                    (Op::New(shape), values) if graph.symbols[graph[shape].class].group_size != 0 => {
                        plan.members.push((inst, graph[shape].class));
                        graph[shape]
                            .fields
                            .iter()
                            .zip(values)
                            .try_for_each(|(&field, &value)| plan.link(graph, inst, field, value))?;
                    }
                    (Op::StoreField { field, .. }, &[container, value]) => plan.link(graph, container, field, value)?,
                    _ => {}
                }
            }
        }
        for &(member, _) in &plan.members {
            let root = plan.root_of(member);
            if is_allocation(graph, root) && plan.first.get(&root).is_none_or(|&first| plan.precedes(member, first)) {
                plan.first.insert(root, member);
            }
        }
        let is_available = |&(member, _): &(Value, ClassId)| {
            let root = plan.root_of(member);
            plan.precedes(*plan.first.get(&root).unwrap_or(&root), member)
        };
        plan.members.iter().find(|member| !is_available(member)).copied().map_or(Ok(plan), |(_, class)| Err(class))
    }

    fn link(&mut self, graph: &Graph, container: Value, field: FieldId, value: Value) -> Result<(), ClassId> {
        let (Some(expected), class) = (graph.symbols[field].child, graph.symbols[field].holder) else { return Ok(()) };
        let (container, child) = (self.canonical(original(graph, container)), self.canonical(original(graph, value)));
        let fits = is_allocation(graph, child)
            && graph[child].ty.class == Some(expected.class)
            && (matches!(graph[child].op, Op::New(_))
                || graph.as_integer(graph[child].args[1]) == Some(expected.length.into()));
        match self.relations.get(&child) {
            None if fits => {
                self.relations.insert(child, Relation::ChildOf(container, field));
                self.members.push((child, class));
            }
            Some(&Relation::ChildOf(other, same)) if same == field && self.canonical(other) == container => {}
            Some(&Relation::ChildOf(other, same))
                if same == field && is_allocation(graph, container) && !self.relations.contains_key(&container) =>
            {
                self.relations.insert(container, Relation::SameAs(other));
            }
            _ => return Err(class),
        }
        Ok(())
    }

    fn canonical(&self, value: Value) -> Value {
        if let Some(&Relation::SameAs(other)) = self.relations.get(&value) { self.canonical(other) } else { value }
    }

    fn root_of(&self, value: Value) -> Value {
        match self.relations.get(&value) {
            Some(&(Relation::ChildOf(other, _) | Relation::SameAs(other))) => self.root_of(other),
            None => value,
        }
    }

    /// Whether `a` is available at `b`, or is `b`.
    fn precedes(&self, a: Value, b: Value) -> bool {
        self.places[a]
            .zip(self.places[b])
            .is_some_and(|(a, b)| if a.0 == b.0 { a.1 <= b.1 } else { self.dominators.dominates(a.0, b.0) })
    }

    fn apply(self, graph: &mut Graph, cx: &Context<'_>, cfg: &Cfg) -> bool {
        let mut groups = FxHashMap::default();
        for &(_, class) in &self.members {
            graph.assume(Assumption::Inlined(class));
        }
        for &(member, _) in &self.members {
            let root = self.root_of(member);
            if self.first.get(&root) == Some(&member) && !groups.contains_key(&root) {
                let (Inst { ty, position, .. }, state) = (graph[root].clone(), graph[member].state);
                let class = ty.class.expect("an allocation has a class");
                groups.insert(root, graph.add(Inst::new(Op::NewGroup(class), &[], ty, position).with_state(state)));
                cx.remark(graph, position, Reason::AllocatedAsGroup, &[Detail::Class(class)]);
            }
        }
        for &block in cfg.order.iter().filter(|_| !self.members.is_empty()) {
            for inst in std::mem::take(&mut graph[block].insts) {
                let root = self.root_of(inst);
                match graph[inst].op {
                    Op::StoreField { field, .. } if graph.symbols[field].child.is_some() => {}
                    _ if root != inst || groups.contains_key(&root) => {
                        graph[block].insts.extend(groups.get(&root).filter(|_| self.first[&root] == inst));
                        let object = self.locate(graph, block, &groups, inst, inst);
                        // Another compilation may have begun on this child, and then deoptimised to before its allocation.
                        if !groups.contains_key(&root)
                            && let Op::Child(field) = graph[object].op
                        {
                            graph[object].op = Op::RenewChild(field);
                        }
                        store_first_values(graph, block, inst, object);
                        graph.replace(inst, object);
                    }
                    _ => graph[block].insts.push(inst),
                }
            }
        }
        !self.members.is_empty()
    }

    /// Appends the arithmetic that leads from a group to one of its members.
    fn locate(
        &self,
        graph: &mut Graph,
        block: Block,
        groups: &FxHashMap<Value, Value>,
        member: Value,
        at: Value,
    ) -> Value {
        match self.relations.get(&member) {
            Some(&Relation::SameAs(other)) => self.locate(graph, block, groups, other, at),
            Some(&Relation::ChildOf(container, field)) => {
                let container = self.locate(graph, block, groups, container, at);
                // The container may be known not to be null only here, so the sum must not move up.
                let anchor = graph.append(block, Inst::new(Op::Anchor, &[], Type::VOID, graph[at].position));
                graph.append(block, child_of(graph, container, field, at).depending_on(anchor))
            }
            None => groups.get(&member).copied().unwrap_or(member),
        }
    }
}

fn is_allocation(graph: &Graph, value: Value) -> bool {
    matches!(graph[value].op, Op::New(_) | Op::NewArray(_))
}

/// Turns the values that `allocation` starts with into stores. A group starts zeroed, with its children linked.
fn store_first_values(graph: &mut Graph, block: Block, allocation: Value, object: Value) {
    let Inst { op, args, position, .. } = graph[allocation].clone();
    for (index, &value) in args.iter().skip(if matches!(op, Op::New(_)) { 0 } else { 2 }).enumerate() {
        let (op, operands): (_, &[Value]) = match op {
            _ if graph.as_constant(value).is_some_and(Constant::is_zero) => continue,
            Op::NewArray(element) => (
                Op::StoreElement { element, barrier: element == Element::Ref },
                &[object, graph.int(index as i32), value],
            ),
            Op::New(shape)
                if let field = graph[shape].fields[index]
                    && graph.symbols[field].child.is_none() =>
            {
                (Op::StoreField { field, barrier: graph.symbols[field].element == Element::Ref }, &[object, value])
            }
            _ => continue,
        };
        graph.append(block, Inst::new(op, operands, Type::VOID, position));
    }
}
