//! The operations that act on virtual objects, and so leave no instruction behind.

use std::rc::Rc;

use cortado_ir::{ClassId, Constant, Element, FieldId, Inst, Op, Reason, Type, Value};
use smallvec::SmallVec;

use super::fate::Obstacle;
use super::objects::{Content, Fallback, LONGEST_ARRAY, Layout, Name, Object, Slot};
use super::stack_traces::{holds_trace, is_trace_call};
use super::walk::{Path, Walk};
use crate::passes::memory::stored::{survives_store, truncate};

/// The most fields that are read one by one to stand for a clone.
const WIDEST_CLONE: usize = 64;

type Contents = SmallVec<[Content; 8]>;

impl Walk<'_, '_> {
    /// Says whether the instruction has been dealt with, and is not needed.
    pub fn absorb(&mut self, path: &mut Path, inst: Value) -> bool {
        if super::makes_object(self.graph, inst) {
            return self.absorb_allocation(path, inst);
        }
        self.graph[inst].args.iter().any(|&arg| self.is_reference(arg)) && self.absorb_use(path, inst).is_some()
    }

    fn absorb_allocation(&mut self, path: &mut Path, inst: Value) -> bool {
        let name = Name(inst);
        let layout = match self.lessons.why_real(name).map_or_else(|| self.layout_of(path, inst), |c| Err(c.into())) {
            Ok(layout) => layout,
            Err(obstacle) => {
                self.fates.left_alone(name, obstacle);
                return false;
            }
        };
        self.fall_back_on_dropped(path, inst);
        let Inst { op, args, .. } = self.graph[inst].clone();
        let mut object = Object::new(layout);
        let contents = |walk: &Self, args: &[Value]| args.iter().map(|&arg| walk.content(&path.heap, arg)).collect();
        let (slots, values): (Vec<Slot>, Contents) = match op {
            Op::New(shape) => (self.graph[shape].fields.iter().copied().map(Slot::of).collect(), contents(self, &args)),
            Op::Box(field) => (vec![Slot::of(field)], contents(self, &args[..1])),
            Op::NewArray(_) => ((0..LONGEST_ARRAY).map(Slot).collect(), contents(self, &args[2..])),
            Op::CopyOf(element) => {
                let [from, count] = [args[3], args[4]].map(|arg| self.index(path, arg).unwrap_or_default());
                ((0..count).map(Slot).collect(), self.read_elements(path, inst, element, args[2], from..from + count))
            }
            _ => self.read_fields(path, inst, layout.class).into_iter().unzip(),
        };
        slots.into_iter().zip(values).for_each(|(slot, content)| object.set(slot, content));
        let source = match op {
            Op::Clone(_) => Some(args[0]),
            Op::CopyOf(_) => Some(args[2]),
            _ => None,
        };
        let copies_heap = source.is_some_and(|source| self.as_virtual(&path.heap, source).is_none());
        self.fates.made_virtual(name, layout.class, path.frequency, copies_heap);
        path.heap_mut().insert(name, object);
        self.alias(path.heap_mut(), inst, Content::Object(name));
        true
    }

    /// The state of an instruction that is dropped still serves the allocations that follow it.
    fn fall_back_on_dropped(&mut self, path: &mut Path, inst: Value) {
        if let Some(state) = self.graph[inst].state {
            path.heap_mut().fallback = Fallback::Resume(self.describe_within_limit(path, inst, state));
        }
    }

    fn layout_of(&mut self, path: &Path, inst: Value) -> Result<Layout, Obstacle> {
        let Inst { op, args, .. } = self.graph[inst].clone();
        let layout = match op {
            Op::New(shape) => Layout::instance(self.graph[shape].class),
            Op::Box(field) => {
                let Some(Constant::Object(cache)) = self.graph.as_constant(args[1]) else {
                    unreachable!("the cache of a box is a constant")
                };
                Layout { cache: Some(cache), ..Layout::instance(self.graph.symbols[field].holder) }
            }
            Op::Clone(class) => {
                if let Some((_, original)) = self.as_virtual(&path.heap, args[0]) {
                    if original.layout != Layout::instance(class) {
                        return Err(Obstacle::Kind("it copies part of an object, or an exception"));
                    }
                } else {
                    let fields = self.instance_fields(class);
                    if fields.len() > WIDEST_CLONE || fields.iter().any(|&field| self.graph.symbols[field].is_volatile)
                    {
                        return Err(Obstacle::Kind("its fields are too many, or volatile, to read one by one"));
                    }
                }
                Layout::instance(class)
            }
            _ => {
                let Some(Constant::Hub(class)) = self.as_constant(&path.heap, args[0]) else {
                    return Err(Obstacle::Kind("its class is not known"));
                };
                let length = self.index(path, args[1]).ok_or(Obstacle::Kind("its length is not a constant"))?;
                if length > LONGEST_ARRAY {
                    return Err(Obstacle::TooLong(length));
                }
                if matches!(op, Op::CopyOf(_))
                    && self.range(path, args[2], args[3], args[4]).is_none_or(|r| r.1 > length)
                {
                    return Err(Obstacle::Kind("the range that it copies is not a constant"));
                }
                Layout { length: Some(length), ..Layout::instance(class) }
            }
        };
        if self.graph.symbols[layout.class].is_special {
            return Err(Obstacle::Kind("the collector has to see it"));
        }
        Ok(layout)
    }

    fn instance_fields(&mut self, class: ClassId) -> Rc<[FieldId]> {
        let (vm, known) = (self.facts.vm, &mut self.facts.instance_fields);
        known.entry(class).or_insert_with(|| vm.instance_fields(&mut self.graph.symbols, class).into()).clone()
    }

    fn index(&self, path: &Path, value: Value) -> Option<u32> {
        let Constant::Int(index) = self.as_constant(&path.heap, value)? else { return None };
        index.try_into().ok()
    }

    /// A short constant range. Dead code may go beyond the end of a virtual array, and that is refused too.
    fn range(&self, path: &Path, array: Value, from: Value, count: Value) -> Option<(u32, u32)> {
        let (from, count) = (self.index(path, from)?, self.index(path, count)?);
        let length = self.as_virtual(&path.heap, array).map_or(Some(i32::MAX as u32), |array| array.1.layout.length)?;
        (count <= LONGEST_ARRAY && from + count <= length).then_some((from, count))
    }

    /// The fields of the object that `clone` copies. Those that nothing uses are dropped later, as dead code.
    fn read_fields(&mut self, path: &mut Path, clone: Value, class: ClassId) -> Vec<(Slot, Content)> {
        let Inst { ref args, dependency, position, .. } = self.graph[clone];
        let source = match self.content(&path.heap, args[0]) {
            Content::Object(name) => return path.heap.get(name).map_or(Vec::new(), |object| object.slots().to_vec()),
            Content::Value(source) => source,
        };
        let fields = self.instance_fields(class);
        let mut load = |&field: &FieldId| {
            let load = Inst::new(Op::LoadField(field), &[source], self.graph.symbols.field_type(field), position);
            (Slot::of(field), Content::Value(path.emit(self.graph, load.depending_on(dependency))))
        };
        fields.iter().map(&mut load).collect()
    }

    fn read_elements(
        &mut self,
        path: &mut Path,
        copy: Value,
        element: Element,
        array: Value,
        indices: std::ops::Range<u32>,
    ) -> Contents {
        if let Some((_, object)) = self.as_virtual(&path.heap, array) {
            return indices.map(|index| self.read(&path.heap, &object, Slot(index))).collect();
        }
        let Content::Value(array) = self.content(&path.heap, array) else { unreachable!("it is not virtual") };
        let (ty, position) =
            (self.graph.symbols.element_type(self.graph[array].ty, element), self.graph[copy].position);
        // The checks of the copy's range are what make these loads safe.
        let checked = path.emit(self.graph, Inst::new(Op::Anchor, &[], Type::VOID, position));
        let mut load = |index| {
            let load = Inst::new(Op::LoadElement(element), &[array, self.graph.int(index as i32)], ty, position);
            Content::Value(path.emit(self.graph, load.depending_on(checked)))
        };
        indices.map(&mut load).collect()
    }

    fn absorb_use(&mut self, path: &mut Path, inst: Value) -> Option<()> {
        let Inst { op, args, .. } = self.graph[inst].clone();
        match op {
            Op::Compare(condition) => {
                return self.compare(path, inst, condition);
            }
            Op::ArrayCopy(element) => return self.absorb_copy(path, inst, element),
            _ => {}
        }
        let (name, object) = self.as_virtual(&path.heap, args[0])?;
        let Layout { class, length, cache, .. } = object.layout;
        match op {
            Op::Narrow => self.alias(path.heap_mut(), inst, Content::Object(name)),
            Op::Length => self.fold(path, inst, Constant::Int(length? as i32))?,
            Op::LoadHub => self.fold(path, inst, Constant::Hub(class))?,
            Op::InstanceOf { .. } => {
                let Constant::Hub(tested) = self.as_constant(&path.heap, args[1])? else { return None };
                self.fold(path, inst, Constant::Int(self.graph.symbols.is_subtype(class, tested).into()))?;
            }
            Op::LoadField(_) | Op::LoadElement(_) => {
                let (mut content, element) = match (self.slot_of(path, inst, object.layout), op) {
                    (Some((slot, element)), _) => (self.read(&path.heap, &object, slot), element),
                    (None, Op::LoadElement(element)) if self.holds(object.layout, element) => {
                        (Content::Value(self.choose_element(path, inst, &object)?), element)
                    }
                    _ => return None,
                };
                if let Content::Value(value) = &mut content
                    && !survives_store(self.graph, *value, element)
                {
                    *value = truncate(self.graph, *value, element, self.graph[inst].position);
                    path.insts.push(*value);
                }
                self.alias(path.heap_mut(), inst, content);
            }
            // A box may be one that the whole VM shares.
            _ if cache.is_some() => return None,
            Op::StoreField { .. } | Op::StoreElement { .. } => {
                let (slot, _) = self.slot_of(path, inst, object.layout)?;
                let content = self.content(&path.heap, *args.last()?);
                drop(object);
                path.heap_mut().change(name, |object| object.set(slot, content));
            }
            _ if is_trace_call(self.graph, op) => {
                path.heap_mut().change(name, |object| object.layout.traced_by = Some(inst));
                self.fates.removed(inst, Reason::RemovedTrace, class);
                self.alias(path.heap_mut(), inst, Content::Object(name));
            }
            Op::MonitorEnter => {
                path.heap_mut().change(name, |object| {
                    object.locks += 1;
                    object.locked_at.get_or_insert(inst);
                });
                self.fates.removed(inst, Reason::RemovedLock, class);
                self.fall_back_on_dropped_lock(path, inst);
            }
            Op::MonitorExit if object.locks > 0 => path.heap_mut().change(name, |object| {
                object.locks -= 1;
                object.locked_at.take_if(|_| object.locks == 0);
            }),
            _ => return None,
        }
        Some(())
    }

    fn fall_back_on_dropped_lock(&mut self, path: &mut Path, enter: Value) {
        if let Some(state) = self.graph[enter].state {
            path.heap_mut().fallback = Fallback::Resume(self.describe(&path.heap, state).0);
        }
    }

    pub fn fold(&mut self, path: &mut Path, inst: Value, constant: Constant) -> Option<()> {
        let constant = self.graph.constant(constant);
        self.alias(path.heap_mut(), inst, Content::Value(constant));
        Some(())
    }

    /// The slot that a load or store touches. None if it varies, or if this is dead code and the object has no such slot.
    fn slot_of(&self, path: &Path, inst: Value, layout: Layout) -> Option<(Slot, Element)> {
        let symbols = &self.graph.symbols;
        match self.graph[inst].op {
            Op::LoadField(field) | Op::StoreField { field, .. } => {
                let is_known = layout.traced_by.is_none() || !holds_trace(symbols, field);
                let exists = symbols.is_subtype(layout.class, symbols[field].holder);
                (is_known && exists).then(|| (Slot::of(field), symbols[field].element))
            }
            Op::LoadElement(element) | Op::StoreElement { element, .. } => {
                let index = self.index(path, self.graph[inst].args[1])?;
                (index < layout.length? && self.holds(layout, element)).then_some((Slot(index), element))
            }
            _ => None,
        }
    }

    fn holds(&self, array: Layout, element: Element) -> bool {
        self.graph.symbols[array.class].element.is_some_and(|own| own.kind() == element.kind())
    }

    fn absorb_copy(&mut self, path: &mut Path, inst: Value, element: Element) -> Option<()> {
        let &[source, from, target, to, count] = &self.graph[inst].args[..] else { return None };
        let (name, object) = self.as_virtual(&path.heap, target)?;
        let source_fits = self.as_virtual(&path.heap, source).is_none_or(|source| self.holds(source.1.layout, element));
        let ((to, _), (from, count)) = (self.range(path, target, to, count)?, self.range(path, source, from, count)?);
        // A block move beats many single ones if the target is going to be allocated after all.
        let is_cheap = count <= 8 || self.as_virtual(&path.heap, source).is_some();
        if !(is_cheap && source_fits && self.holds(object.layout, element)) {
            return None;
        }
        let contents = self.read_elements(path, inst, element, source, from..from + count);
        path.heap_mut()
            .change(name, |object| (to..).zip(contents).for_each(|(to, content)| object.set(Slot(to), content)));
        Some(())
    }
}
