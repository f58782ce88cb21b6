//! Joins the objects of several paths.
//!
//! The heaps are traversed side by side from the live values and the block's parameters. Objects met at the same spot
//! become one virtual object, with a parameter for each slot on which they differ. That keeps their identity only if each
//! is met with the same partners every time; one that is not, or that meets a real value, is materialised on its edge.

use std::rc::Rc;

use cortado_ir::{Block, Incoming, Inst, Op, Type, Value, Values};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::fate::Clash;
use super::lessons::{Cause, Lesson};
use super::objects::{Content, Fallback, Heap, Name, Object, Place, Slot, Status};
use super::rewrite::EdgeEdit;
use super::walk::{LoopEntry, Path, Walk};

const MEETS_OTHER: &str = "it meets another object where paths join";
const CHANGED_BY_LOOP: &str = "a loop replaces it, or lets it escape";

/// One item for each path.
type Row<T> = SmallVec<[T; 2]>;

/// One attempt at a join.
struct Join {
    heap: Heap,
    is_header: bool,
    /// The partners of each object, by the index of its path.
    partners: FxHashMap<(usize, Name), Row<Name>>,
    unvisited: Vec<Row<Name>>,
    conflicts: Vec<(usize, Name)>,
    /// The parameters and live values that have conflicts, with what they are on each path.
    clashing: Vec<(Value, Row<Content>)>,
    /// What each parameter of the original graph stands for, if that is a virtual object.
    aliases: Vec<Option<Name>>,
    params: Vec<(Value, Row<Value>)>,
    /// For a header, the slots that get a parameter whatever they hold on entry.
    varying: Vec<(Name, Slot)>,
    /// Other new parameters. They come last, and a back edge passes them on unchanged.
    invariant: Vec<(Value, Row<Value>)>,
}

enum Meeting {
    Objects(Name),
    Values(Row<Value>),
    Conflict,
}

impl Join {
    fn meet(&mut self, paths: &[Path], contents: &[Content]) -> Meeting {
        let (mut names, mut values) = (Row::new(), Row::new());
        for &content in contents {
            match content {
                Content::Object(name) => names.push(name),
                Content::Value(value) => values.push(value),
            }
        }
        if names.is_empty() {
            return Meeting::Values(values);
        }
        if values.is_empty() {
            if self.partners.get(&(0, names[0])) == Some(&names) {
                return Meeting::Objects(names[0]);
            }
            let object = |index: usize| paths[index].heap.get(names[index]);
            let is_free_and_alike = |index| {
                let is_alike = object(0).zip(object(index)).is_some_and(|(first, other)| first.is_like(other));
                is_alike && !self.partners.contains_key(&(index, names[index]))
            };
            if (0..paths.len()).all(is_free_and_alike) {
                // Only the first path's entry is ever compared, so the others stay empty and wide joins stay linear.
                self.partners.extend(names.iter().enumerate().map(|(index, &name)| ((index, name), Row::new())));
                self.partners.insert((0, names[0]), names.clone());
                self.unvisited.push(names.clone());
                return Meeting::Objects(names[0]);
            }
        }
        let objects = contents.iter().enumerate().filter_map(|(index, content)| match *content {
            Content::Object(name) => Some((index, name)),
            Content::Value(_) => None,
        });
        self.conflicts.extend(objects);
        Meeting::Conflict
    }
}

impl Walk<'_, '_> {
    /// The objects at the start of a block, and its new parameters.
    pub fn enter(&mut self, block: Block) -> (Heap, Vec<Value>) {
        let cfg = self.facts.cfg;
        let all = cfg.predecessors(block);
        let edges = &all[..all.partition_point(|edge| !cfg.is_retreating(edge.block, block))];
        let here = Place::Entering(block);
        if edges.is_empty() {
            return (Heap::new(Fallback::Lost(here), here), self.graph[block].params.clone());
        }
        let mut paths: Vec<Path> = edges.iter().map(|&edge| self.path_along(edge)).collect();
        for (name, cause) in self.lessons.early(here).to_vec() {
            paths.iter_mut().for_each(|path| self.materialize(path, name, cause));
        }
        let cause = Cause { position: self.graph[self.graph[block].insts[0]].position, how: MEETS_OTHER };
        let mut is_first_try = true;
        let mut join = loop {
            let join = self.try_join(block, edges, &paths, edges.len() < all.len());
            if join.conflicts.is_empty() {
                break join;
            }
            if std::mem::take(&mut is_first_try) && !join.is_header {
                self.fates.clashes.extend(clash(block, edges, &paths, &join.clashing));
            }
            join.conflicts.into_iter().for_each(|(index, name)| self.materialize(&mut paths[index], name, cause));
        };

        for (&(_, first), partners) in &join.partners {
            partners.iter().for_each(|&other| self.fates.joined(first, other));
        }
        let invariant = join.invariant.iter().map(|param| param.0).collect();
        join.params.append(&mut join.invariant);
        for (index, (path, &incoming)) in paths.into_iter().zip(edges).enumerate() {
            let args = join.params.iter().map(|(_, args)| args[index]).collect();
            self.rewrite.edges.push(EdgeEdit { incoming, args, insts: path.insts });
        }
        if join.is_header {
            let entry =
                LoopEntry { heap: join.heap.clone(), aliases: join.aliases.clone(), varying: join.varying, invariant };
            self.loop_entries.insert(block, Rc::new(entry));
        }
        for (index, alias) in join.aliases.into_iter().enumerate() {
            if let Some(name) = alias {
                self.alias(&mut join.heap, self.graph[block].params[index], Content::Object(name));
            }
        }
        (join.heap, join.params.into_iter().map(|param| param.0).collect())
    }

    fn path_along(&self, edge: Incoming) -> Path {
        let heap = self.exits[edge.block].clone().expect("the block has been walked");
        Path { heap, insts: Vec::new(), frequency: edge.frequency(self.graph) }
    }

    fn try_join(&mut self, block: Block, edges: &[Incoming], paths: &[Path], is_header: bool) -> Join {
        let heap = self.empty_heap_after(block, paths, is_header);
        let (partners, unvisited, conflicts, clashing, aliases, params, varying, invariant) = Default::default();
        let mut join =
            Join { heap, is_header, partners, unvisited, conflicts, clashing, aliases, params, varying, invariant };
        for &(value, name) in &paths[0].heap.references {
            if !self.facts.liveness.is_live_in(value, block) {
                continue;
            }
            join.heap.references.push((value, name));
            let contents: Row<_> = paths.iter().map(|path| path.heap.current(Content::Object(name))).collect();
            match join.meet(paths, &contents) {
                Meeting::Values(values) if !join.heap.objects.contains_key(&name) => {
                    let value = self.join_values(block, values, &mut join.invariant);
                    join.heap.objects.insert(name, Status::Real(value));
                }
                Meeting::Conflict => join.clashing.push((value, contents)),
                _ => {}
            }
        }
        for (index, &param) in self.graph[block].params.iter().enumerate() {
            let argument =
                |(path, edge): (&Path, &Incoming)| self.content(&path.heap, edge.edge(self.graph).args[index]);
            let contents: Row<_> = paths.iter().zip(edges).map(argument).collect();
            match join.meet(paths, &contents) {
                Meeting::Objects(name) => join.aliases.push(Some(name)),
                Meeting::Values(values) => {
                    join.aliases.push(None);
                    join.params.push((param, values));
                }
                Meeting::Conflict => join.clashing.push((param, contents)),
            }
        }
        while let Some(names) = join.unvisited.pop() {
            self.join_objects(block, paths, &names, &mut join);
        }
        join
    }

    /// A state is good after a join if every path has it, or if it is the dominator's and no path has had an effect since.
    fn empty_heap_after(&self, block: Block, paths: &[Path], is_header: bool) -> Heap {
        let (first, here) = (&paths[0].heap, Place::Entering(block));
        if is_header || paths.iter().any(|path| path.heap.last_effect != first.last_effect) {
            return Heap::new(Fallback::Lost(here), here);
        }
        if paths.iter().all(|path| path.heap.fallback == first.fallback) {
            return Heap::new(first.fallback, first.last_effect);
        }
        let dominator = self.facts.dominators.parent(block).and_then(|dominator| self.exits[dominator].as_ref());
        let usable =
            |heap: &&Rc<Heap>| heap.last_effect == first.last_effect && matches!(heap.fallback, Fallback::Resume(_));
        Heap::new(dominator.filter(usable).map_or(Fallback::Lost(here), |heap| heap.fallback), first.last_effect)
    }

    fn join_objects(&mut self, block: Block, paths: &[Path], names: &[Name], join: &mut Join) {
        let objects: Row<&Rc<Object>> =
            paths.iter().zip(names).filter_map(|(path, &name)| path.heap.get(name)).collect();
        let varying: Row<Slot> = if join.is_header { self.lessons.varying(names[0]).into() } else { Row::new() };
        let mut joined = Object::clone(objects[0]);
        for slot in slots_of(objects.iter().map(|object| &***object), &varying) {
            let contents: Row<_> =
                paths.iter().zip(&objects).map(|(path, object)| self.read(&path.heap, object, slot)).collect();
            let content = match join.meet(paths, &contents) {
                Meeting::Objects(name) => Content::Object(name),
                Meeting::Values(values) if varying.contains(&slot) => {
                    let ty = self.graph.kind(values[0]).into();
                    join.varying.push((names[0], slot));
                    Content::Value(self.add_param(block, ty, values, &mut join.params))
                }
                Meeting::Values(values) => Content::Value(self.join_values(block, values, &mut join.invariant)),
                Meeting::Conflict => continue,
            };
            joined.set(slot, content);
        }
        join.heap.insert(names[0], joined);
    }

    fn join_values(&mut self, block: Block, values: Row<Value>, params: &mut Vec<(Value, Row<Value>)>) -> Value {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let types = values.iter().map(|&value| self.graph[value].ty);
        let ty = types.fold(self.graph[values[0]].ty, |a, b| self.graph.symbols.union(a, b));
        self.add_param(block, ty, values, params)
    }

    fn add_param(&mut self, block: Block, ty: Type, args: Row<Value>, params: &mut Vec<(Value, Row<Value>)>) -> Value {
        let param = self.graph.add(Inst::new(Op::Param, &[], ty, self.graph[self.graph[block].insts[0]].position));
        params.push((param, args));
        param
    }

    /// Checks each back edge of a block against what its header assumed, and gives it its arguments.
    pub fn close_loops(&mut self, block: Block) {
        for index in 0..self.graph[block].edges.len() {
            let incoming = Incoming { block, index: index as u32 };
            let header = incoming.edge(self.graph).target;
            if let Some(entry) = self.loop_entries.get(&header).cloned() {
                self.close_loop(incoming, header, &entry);
            }
        }
    }

    fn close_loop(&mut self, incoming: Incoming, header: Block, entry: &LoopEntry) {
        let mut path = self.path_along(incoming);
        let position = self.graph[self.graph.terminator(incoming.block)].position;
        let cause = Cause { position, how: CHANGED_BY_LOOP };
        let old_args = incoming.edge(self.graph).args.clone();

        // Each object of the header, with what is in its place at the end of the iteration.
        let named =
            entry.heap.references.iter().map(|reference| reference.1).filter(|&name| entry.heap.get(name).is_some());
        let mut pairs: Vec<(Name, Content)> = named.map(|name| (name, Content::Object(name))).collect();
        let mut args = SmallVec::<[Content; 8]>::new();
        for (&arg, &alias) in old_args.iter().zip(&entry.aliases) {
            match alias {
                Some(name) => pairs.push((name, self.content(&path.heap, arg))),
                None => args.push(self.content(&path.heap, arg)),
            }
        }
        let (mut successors, mut predecessors) = (FxHashMap::default(), FxHashMap::default());
        let mut broken = Vec::new();
        while let Some((name, content)) = pairs.pop() {
            let (Some(assumed), Content::Object(next)) = (entry.heap.get(name), content) else {
                broken.push((name, name));
                continue;
            };
            let Some(actual) = path.heap.get(next).filter(|actual| actual.is_like(assumed)) else {
                broken.push((name, next));
                continue;
            };
            match (successors.insert(name, next), predecessors.insert(next, name)) {
                (None, None) => {}
                known if known == (Some(next), Some(name)) => continue,
                _ => {
                    broken.push((name, next));
                    continue;
                }
            }
            self.fates.joined(name, next);
            for slot in slots_of([&**assumed, actual].into_iter(), &[]) {
                match (self.read(&entry.heap, assumed, slot), self.read(&path.heap, actual, slot)) {
                    (Content::Object(held), content) => pairs.push((held, content)),
                    (before, after) if before == after || entry.varying.contains(&(name, slot)) => {}
                    _ => self.lessons.learn(name, Lesson::Varies(slot), cause),
                }
            }
        }
        for &(name, slot) in &entry.varying {
            // Where there is no successor a lesson is due, and the arguments do not matter.
            if let Some(actual) = successors.get(&name).and_then(|&next| path.heap.get(next)) {
                args.push(self.read(&path.heap, actual, slot));
            }
        }
        let escape = Cause { position, how: MEETS_OTHER };
        let mut args: Values = args.into_iter().map(|content| self.real_value(&mut path, content, escape)).collect();
        args.extend_from_slice(&entry.invariant);

        broken.extend(successors.into_iter().filter(|&(_, next)| path.heap.get(next).is_none()));
        for (name, next) in broken {
            let cause = self.fates.cause(next).unwrap_or(cause);
            self.lessons.learn(name, Lesson::Early(Place::Entering(header)), cause);
        }
        self.rewrite.edges.push(EdgeEdit { incoming, args, insts: path.insts });
    }
}

/// Parts the edges into those whose objects could be joined with the most frequent one's, and the others.
fn clash(block: Block, edges: &[Incoming], paths: &[Path], clashing: &[(Value, Row<Content>)]) -> Option<Clash> {
    let object = |index: usize| match clashing.first()?.1[index] {
        Content::Object(name) => paths[index].heap.get(name),
        Content::Value(_) => None,
    };
    let virtuals = (0..paths.len()).filter(|&index| object(index).is_some());
    let usual = object(virtuals.max_by(|&a, &b| paths[a].frequency.total_cmp(&paths[b].frequency))?)?;
    let is_other = |&index: &usize| !object(index).is_some_and(|object| object.is_like(usual));
    let others: Vec<Incoming> = (0..paths.len()).filter(is_other).map(|index| edges[index]).collect();
    (!others.is_empty()).then(|| Clash { block, references: clashing.iter().map(|entry| entry.0).collect(), others })
}

/// The slots that any of the objects has, and some more, in order.
fn slots_of<'a>(objects: impl Iterator<Item = &'a Object>, more: &[Slot]) -> SmallVec<[Slot; 8]> {
    let mut slots: SmallVec<[Slot; 8]> = objects.flat_map(Object::slots).map(|entry| entry.0).collect();
    slots.extend_from_slice(more);
    slots.sort_unstable();
    slots.dedup();
    slots
}
