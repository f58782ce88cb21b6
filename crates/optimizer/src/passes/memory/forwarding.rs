//! Finds the value that a load will read, by searching backwards from it for stores and other loads.
//!
//! The search has a fixed budget, which keeps a whole pass linear. It makes a *region* of the blocks that it passes right
//! through, and each edge into one of them gets a source: a value, nothing, or another block of the region. The value is
//! then put in SSA form over the region alone.

use cortado_ir::{Block, Cfg, Constant, Graph, Incoming, Inst, Memory, Op, Value, Values};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::location::{Aliases, Location, original, stored_value};
use super::stored::{survives_store, truncate};
use crate::passes::cleanup::merge_twins;

/// How many instructions one search looks at.
const BUDGET: u32 = 400;
/// How many new loads may make up for the paths on which the value is not known.
const MOST_INSERTIONS: usize = 4;

pub enum Outcome {
    /// The load has been replaced. So many loads were added, on paths that run less often.
    Replaced {
        insertions: usize,
    },
    /// This instruction may change the value on a path that runs too often.
    Clobbered(Value),
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Value(Value),
    /// What the region's block with this index starts with.
    Node(usize),
    /// The load itself, in an earlier iteration.
    Itself,
    Missing,
}

/// What is being looked for at some point. Going up through a block parameter changes it.
#[derive(Clone, Copy)]
struct Query {
    location: Location,
    /// The object operand that a load here would have.
    operand: Option<Value>,
    /// Whether a load here would be safe.
    can_load: bool,
}

/// A block that does not touch the location, or the part of the load's block above the load.
struct Node {
    block: Block,
    query: Query,
    /// One for each edge into the block, with the query on that edge.
    sources: SmallVec<[(Source, Query); 2]>,
    /// Whether the value is known on some path to it.
    is_supplied: bool,
}

struct Search {
    load: Value,
    inputs: Values,
    budget: u32,
    nodes: Vec<Node>,
    clobber: Option<Value>,
}

pub struct Forwarder<'a> {
    cfg: &'a Cfg,
    aliases: Aliases,
    /// New loads wait here, because splitting an edge would spoil `cfg`.
    edge_loads: FxHashMap<Incoming, Vec<Value>>,
    node_of: FxHashMap<Block, usize>,
    has_added_params: bool,
}

impl<'a> Forwarder<'a> {
    pub fn new(graph: &Graph, cfg: &'a Cfg) -> Forwarder<'a> {
        let (edge_loads, node_of) = Default::default();
        Forwarder { cfg, aliases: Aliases::new(graph, &cfg.order), edge_loads, node_of, has_added_params: false }
    }

    /// Tries to replace the load at `index` in `block`. New loads may run up to `allowance` times for each call of the
    /// method. A replaced load stays in its block until [`Self::finish`], as a signpost for later searches.
    pub fn forward(&mut self, graph: &mut Graph, block: Block, index: usize, allowance: f32) -> Outcome {
        let load = graph[block].insts[index];
        graph.resolve_inputs(load);
        let Some(location) = Location::of(graph, load) else { return Outcome::Unknown };
        let inputs = graph[load].inputs().collect();
        let mut search = Search { load, inputs, budget: BUDGET, nodes: Vec::new(), clobber: None };
        let mut query = Query { location, operand: graph[load].args.first().copied(), can_load: true };
        let scanned = search.scan(graph, &self.aliases, |graph| &graph[block].insts[..index], &mut query);
        let (value, insertions, is_exact) = match scanned {
            Some(Source::Value(value)) => (value, 0, survives_store(graph, value, location.element)),
            Some(_) => return Outcome::Unknown,
            None => {
                search.nodes.push(Node { block, query, sources: SmallVec::new(), is_supplied: false });
                self.explore(graph, &mut search);
                let Some(insertions) = self.fill_gaps(graph, &mut search, allowance) else {
                    let is_known_somewhere = search.nodes[0].is_supplied;
                    return search.clobber.filter(|_| is_known_somewhere).map_or(Outcome::Unknown, Outcome::Clobbered);
                };
                let mut sources = search.nodes.iter().flat_map(|node| &node.sources);
                let is_exact = sources.all(|source| match source.0 {
                    Source::Value(value) => survives_store(graph, value, location.element),
                    _ => true,
                });
                (self.connect(graph, &search), insertions, is_exact)
            }
        };
        let value = if is_exact { value } else { truncate(graph, value, location.element, graph[load].position) };
        if !is_exact {
            graph[block].insts.insert(index, value);
        }
        graph.replace(load, value);
        Outcome::Replaced { insertions }
    }

    /// Removes the loads that were replaced, and places the new ones.
    pub fn finish(self, graph: &mut Graph) {
        for &block in &self.cfg.order {
            graph.retain_insts(block, |graph, inst| graph.resolve(inst) == inst);
        }
        for (edge, loads) in self.edge_loads {
            graph.insert_on_edge(edge.block, edge.index as usize, loads);
        }
        if self.has_added_params {
            merge_twins(graph);
        }
    }

    /// Grows the region breadth first, so that the budget is spent close to the load.
    fn explore(&mut self, graph: &mut Graph, search: &mut Search) {
        self.node_of.clear();
        let mut next = 0;
        while let Some(&Node { block, query, .. }) = search.nodes.get(next) {
            let edges = self.cfg.predecessors(block);
            let is_defined_here = graph[block].params.iter().any(|&param| query.location.index.base == Some(param));
            if !is_defined_here && edges.len() < search.budget as usize {
                for &edge in edges {
                    let query = search.translate(graph, query, edge);
                    let source = self.source_along(graph, search, edge, query);
                    search.nodes[next].sources.push((source, query));
                }
            }
            next += 1;
        }
        let mut order: SmallVec<[usize; 16]> = (0..search.nodes.len()).collect();
        order.sort_unstable_by_key(|&node| self.cfg.rank(search.nodes[node].block));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &node in &order {
                let is_supplied = search.nodes[node].sources.iter().any(|source| search.supplies(source.0));
                changed |= std::mem::replace(&mut search.nodes[node].is_supplied, is_supplied) != is_supplied;
            }
        }
    }

    fn source_along(&mut self, graph: &mut Graph, search: &mut Search, edge: Incoming, mut query: Query) -> Source {
        let waiting = self.edge_loads.get(&edge).cloned().unwrap_or_default();
        for load in waiting.into_iter().rev() {
            if let Some(source) = search.step(graph, &self.aliases, load, &mut query) {
                return source;
            }
        }
        if let Some(source) = search.scan(graph, &self.aliases, |graph| &graph[edge.block].insts, &mut query) {
            return source;
        }
        let node = *self.node_of.entry(edge.block).or_insert_with(|| {
            search.nodes.push(Node { block: edge.block, query, sources: SmallVec::new(), is_supplied: false });
            search.nodes.len() - 1
        });
        if search.nodes[node].query.location == query.location { Source::Node(node) } else { Source::Missing }
    }

    /// Puts a load on each edge that needs one, if that is safe and pays, and says how many.
    fn fill_gaps(&mut self, graph: &mut Graph, search: &mut Search, allowance: f32) -> Option<usize> {
        let mut needed = vec![false; search.nodes.len()];
        let mut pending = vec![0];
        let mut gaps = SmallVec::<[(usize, usize, Incoming); MOST_INSERTIONS]>::new();
        while let Some(node) = pending.pop().filter(|_| search.nodes[0].is_supplied) {
            if std::mem::replace(&mut needed[node], true) {
                continue;
            }
            let edges = self.cfg.predecessors(search.nodes[node].block);
            for (index, &(source, query)) in search.nodes[node].sources.iter().enumerate() {
                match source {
                    Source::Node(earlier) if search.supplies(source) => pending.push(earlier),
                    _ if search.supplies(source) => {}
                    _ if query.can_load && gaps.len() < MOST_INSERTIONS => gaps.push((node, index, edges[index])),
                    _ => return None,
                }
            }
        }
        let cost: f32 = gaps.iter().map(|gap| gap.2.frequency(graph)).sum();
        if !needed[0] || (!gaps.is_empty() && cost >= allowance) {
            return None;
        }
        for &(node, index, edge) in &gaps {
            let (source, query) = &mut search.nodes[node].sources[index];
            let mut load = graph[search.load].clone();
            load.args.iter_mut().zip(query.operand).for_each(|(arg, operand)| *arg = operand);
            let load = graph.add(load);
            self.edge_loads.entry(edge).or_default().push(load);
            *source = Source::Value(load);
        }
        search.nodes.iter_mut().zip(needed).for_each(|(node, needed)| node.is_supplied = needed);
        Some(gaps.len())
    }

    /// Gives a parameter to each block whose sources differ, and returns what the load's block starts with.
    fn connect(&mut self, graph: &mut Graph, search: &Search) -> Value {
        let mut order: Vec<usize> = (0..search.nodes.len()).filter(|&node| search.nodes[node].is_supplied).collect();
        order.sort_unstable_by_key(|&node| self.cfg.rank(search.nodes[node].block));
        let mut values: Vec<Option<Value>> = vec![None; search.nodes.len()];
        let mut joins = Vec::new();
        let value_of = |values: &[Option<Value>], source| match source {
            Source::Value(value) => Some(value),
            Source::Node(node) => values[node],
            Source::Itself | Source::Missing => values[0],
        };
        let Inst { ty, position, .. } = graph[search.load];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            order.retain(|&node| {
                let mut known = search.nodes[node].sources.iter().filter_map(|source| value_of(&values, source.0));
                let first = known.next();
                let is_join = known.any(|value| Some(value) != first);
                let value = if is_join { Some(graph.add(Inst::new(Op::Param, &[], ty, position))) } else { first };
                changed |= std::mem::replace(&mut values[node], value) != value;
                joins.extend(is_join.then_some(node));
                !is_join
            });
        }
        let settled = |source| value_of(&values, source).expect("every path into the region has a value");
        self.has_added_params |= !joins.is_empty();
        for node in joins {
            let Node { block, ref sources, .. } = search.nodes[node];
            graph[block].params.push(settled(Source::Node(node)));
            for (edge, &(source, _)) in self.cfg.predecessors(block).iter().zip(sources) {
                edge.edge_mut(graph).args.push(settled(source));
            }
        }
        settled(Source::Itself)
    }
}

impl Search {
    fn supplies(&self, source: Source) -> bool {
        match source {
            Source::Value(_) | Source::Itself => true,
            Source::Node(node) => self.nodes[node].is_supplied,
            Source::Missing => false,
        }
    }

    /// Looks at instructions from the last to the first. None if they leave the location alone.
    fn scan(
        &mut self,
        graph: &mut Graph,
        aliases: &Aliases,
        insts: impl Fn(&Graph) -> &[Value],
        query: &mut Query,
    ) -> Option<Source> {
        (0..insts(graph).len()).rev().find_map(|index| {
            let inst = insts(graph)[index];
            self.step(graph, aliases, inst, query)
        })
    }

    fn step(&mut self, graph: &mut Graph, aliases: &Aliases, inst: Value, query: &mut Query) -> Option<Source> {
        let Some(budget) = self.budget.checked_sub(1) else { return Some(Source::Missing) };
        self.budget = budget;
        let location = query.location;
        if location.depends_on(inst) {
            return Some(first_value(graph, inst, location).map_or(Source::Missing, Source::Value));
        }
        query.can_load &= !self.inputs.contains(&inst) && query.operand != Some(inst);
        let effects = graph.effects(inst);
        if !effects.reads.overlaps(location.memory) && !effects.writes.overlaps(location.memory) {
            return None;
        }
        if Location::of(graph, inst) == Some(location) {
            let value = graph.resolve(stored_value(graph, inst).unwrap_or(inst));
            return Some(if inst == self.load { Source::Itself } else { Source::Value(value) });
        }
        aliases.may_write(graph, inst, location).then(|| {
            self.clobber.get_or_insert(inst);
            Source::Missing
        })
    }

    /// The query at the other end of an edge.
    fn translate(&self, graph: &Graph, mut query: Query, edge: Incoming) -> Query {
        let edge = edge.edge(graph);
        for (&param, &arg) in graph[edge.target].params.iter().zip(&edge.args) {
            if query.location.object == Some(param) {
                // Only a load that the parameter's own type makes safe is also safe for its arguments.
                query.can_load &= query.operand == Some(param) && self.inputs.len() == 1;
                query.operand = Some(graph.resolve(arg));
                query.location.object = Some(original(graph, arg));
                return query;
            }
            query.can_load &= !self.inputs.contains(&param);
        }
        query
    }
}

/// What an allocation puts in the location.
fn first_value(graph: &mut Graph, allocation: Value, location: Location) -> Option<Value> {
    let args = &graph[allocation].args;
    let given = match (graph[allocation].op, location.memory) {
        (Op::New(shape), Memory::Field(field)) => {
            graph[shape].fields.iter().position(|&other| other == field).map(|index| args[index])
        }
        (Op::Box(boxed), Memory::Field(field)) if boxed == field => Some(args[0]),
        (Op::NewArray(element), memory) if memory == Memory::array(element) => match location.index.base {
            None => args[2..].get(usize::try_from(location.index.offset).ok()?).copied(),
            Some(_) if args.len() == 2 => None,
            Some(_) => return None,
        },
        _ => return None,
    };
    let value = given.unwrap_or_else(|| graph.constant(Constant::zero(location.element)));
    Some(graph.resolve(value))
}
