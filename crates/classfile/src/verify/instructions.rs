//! What each instruction demands of a frame, and what it makes of it.

use smallvec::SmallVec;

use super::FIRST_WITH_FRAMES;
use super::frame::{Frame, Result, wrong_type};
use super::hierarchy::Hierarchy;
use super::types::Type;
use crate::Bci;
use crate::bytecode::{Decoded, Element, Instruction, InvokeKind};
use crate::descriptor::{FieldType, Kind, MethodType, Primitive};
use crate::error::{CodeError, CodeProblem};
use crate::read::{Code, Constant, Handler, MemberRef, Method};

/// Checks the instructions of one method.
pub(super) struct Checker<'h, 'l, 'a> {
    pub method: Method<'a>,
    pub code: Code<'a>,
    pub hierarchy: &'h mut Hierarchy<'l, 'a>,
    /// Each handler, with the type that it finds on the stack.
    pub handlers: Vec<(Handler, Type<'a>)>,
    this: Type<'a>,
}

fn require(holds: bool, rule: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(CodeProblem::rule(rule)) }
}

impl<'h, 'l, 'a> Checker<'h, 'l, 'a> {
    pub fn new(
        method: Method<'a>,
        code: Code<'a>,
        hierarchy: &'h mut Hierarchy<'l, 'a>,
    ) -> std::result::Result<Self, CodeError> {
        let mut with_type = |handler: Handler| {
            let name = handler.catch_type.map(|index| code.pool.class_name(index)).transpose()?;
            let caught = name.map_or(Type::THROWABLE, Type::named);
            if !hierarchy.is_assignable(caught, Type::THROWABLE) {
                return Err(wrong_type("as the class that a handler catches", Type::THROWABLE, caught));
            }
            if code.max_stack == 0 { Err(CodeProblem::Overflow(0)) } else { Ok((handler, caught)) }
        };
        let handlers = code.handlers().map(|handler| with_type(handler).map_err(|problem| problem.at(handler.target)));
        let handlers = handlers.collect::<std::result::Result<_, _>>()?;
        Ok(Self { method, code, hierarchy, handlers, this: Type::Objects(method.class().name(), 0) })
    }

    pub fn entry_frame(&self) -> std::result::Result<Frame<'a>, CodeError> {
        let declared = self.method.entry_frame().map_err(CodeProblem::from);
        declared.and_then(|frame| Frame::declared(&frame, &self.code)).map_err(|problem| problem.at(0))
    }

    /// Turns the frame before an instruction into the one after it.
    pub fn step(&mut self, frame: &mut Frame<'a>, decoded: &Decoded<'a>) -> std::result::Result<(), CodeError> {
        let max_locals = self.code.max_locals;
        let end = decoded.instruction.local().map_or(0, |(kind, local)| u32::from(local) + u32::from(kind.words()));
        if end > max_locals.into() {
            return Err(CodeProblem::LocalOutOfRange { index: end - 1, max_locals }.at(decoded.bci));
        }
        match self.execute(frame, decoded) {
            Ok(Some(result)) => frame.push(result),
            Ok(None) => {}
            Err(problem) => return Err(problem.at(decoded.bci)),
        }
        if frame.stack.len() > self.code.max_stack.into() {
            return Err(CodeProblem::Overflow(self.code.max_stack).at(decoded.bci));
        }
        Ok(())
    }

    fn pop(&mut self, frame: &mut Frame<'a>, expected: Type<'a>) -> Result<Type<'a>> {
        frame.pop_if(expected, |found| self.hierarchy.is_assignable(found, expected))
    }

    fn class_at(&self, index: u16) -> Result<Type<'a>> {
        Ok(Type::named(self.code.pool.class_name(index)?))
    }

    /// Pops the operands, and returns the result if there is one.
    fn execute(&mut self, frame: &mut Frame<'a>, decoded: &Decoded<'a>) -> Result<Option<Type<'a>>> {
        use Instruction::*;
        let pool = self.code.pool;
        Ok(match decoded.instruction {
            Null => Some(Type::Null),
            Constant { index, .. } => {
                decoded.instruction.stack_effect(pool)?;
                Some(self.constant_type(pool.constant(index)?)?)
            }
            Load(kind, local) => Some(frame.load(kind, local)?),
            Increment { local, .. } => frame.load(Kind::Int, local).map(|_| None)?,
            Store(kind, local) => frame.pop_kind(kind).map(|value| frame.store(local.into(), value)).map(|()| None)?,
            Stack(op) => frame.shuffle(op).map(|()| None)?,
            ArrayLoad(element) => Some(pop_element(frame, element)?),
            ArrayStore(element) => {
                self.pop(
                    frame,
                    if element == Element::Reference { Type::OBJECT } else { Type::Number(element.kind()) },
                )?;
                pop_element(frame, element).map(|_| None)?
            }
            ArrayLength => {
                frame.pop_if("an array", |found| found == Type::Null || found.dimensions() > 0)?;
                Some(Type::INT)
            }
            Jsr(_) | Ret(_) => return Err(CodeProblem::rule("jsr and ret are not allowed from class file version 51")),
            Return(kind) => self.leave(frame, kind).map(|()| None)?,
            Throw => self.pop(frame, Type::THROWABLE).map(|_| None)?,
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                self.access(frame, decoded.instruction, pool.field_ref(index)?)?
            }
            Invoke { kind, index } => self.invoke(frame, decoded.bci, kind, pool.method_ref(index)?)?,
            InvokeDynamic(index) => {
                let site = pool.call_site(index)?;
                require(!site.name.starts_with('<'), "invokedynamic cannot call an initialiser")?;
                self.pop_arguments(frame, MethodType::parse(site.descriptor)?)?
            }
            New(index) => {
                require(self.class_at(index)?.dimensions() == 0, "`new` cannot make an array")?;
                let object = Type::Uninitialized(Some(decoded.bci));
                require(!frame.stack.contains(&object), "the last object that this `new` made is still unconstructed")?;
                frame.replace(object, Type::Top);
                Some(object)
            }
            NewArray(element) => frame.pop_kind(Kind::Int).map(|_| Some(Type::Primitives(element, 1)))?,
            NewReferenceArray(index) => {
                frame.pop_kind(Kind::Int)?;
                Some(self.class_at(index)?.array().ok_or(CodeProblem::rule("an array has at most 255 dimensions"))?)
            }
            NewMultiArray { index, dimensions } => {
                let array = self.class_at(index)?;
                require(array.dimensions() >= dimensions, "the array has fewer dimensions than are to be made")?;
                (0..dimensions).try_for_each(|_| frame.pop_kind(Kind::Int).map(drop))?;
                Some(array)
            }
            CheckCast(index) => self.pop(frame, Type::OBJECT).and(self.class_at(index)).map(Some)?,
            InstanceOf(index) => self.pop(frame, Type::OBJECT).and(self.class_at(index)).map(|_| Some(Type::INT))?,
            // The rest care only for kinds, and none of them gives a reference.
            instruction => {
                let mut operands = SmallVec::<[Kind; 2]>::new();
                let result = instruction.signature(pool, |kind| operands.push(kind))?;
                operands.iter().rev().try_for_each(|&kind| frame.pop_kind(kind).map(drop))?;
                result.map(Type::Number)
            }
        })
    }

    fn constant_type(&self, constant: Constant<'a>) -> Result<Type<'a>> {
        Ok(match constant {
            Constant::String(_) => Type::named("java/lang/String"),
            Constant::Class(_) => {
                require(self.method.class().version().major >= 49, "ldc cannot load a class before version 49")?;
                Type::named("java/lang/Class")
            }
            Constant::MethodType(_) => Type::named("java/lang/invoke/MethodType"),
            Constant::MethodHandle(_) => Type::named("java/lang/invoke/MethodHandle"),
            Constant::Dynamic(dynamic) => Type::of(FieldType::parse(dynamic.descriptor)?),
            _ => Type::Number(constant.kind()?),
        })
    }

    fn leave(&mut self, frame: &mut Frame<'a>, kind: Option<Kind>) -> Result<()> {
        let declared = self.method.method_type()?.result();
        if kind != declared.map(FieldType::kind) {
            let expected = declared.map_or("void".into(), |declared| declared.to_string());
            let found = kind.map_or("void", Kind::name).into();
            return Err(CodeProblem::WrongType { place: "as the method's result".into(), expected, found });
        }
        require(!frame.is_unconstructed, "a constructor must call another constructor before it returns")?;
        declared.map_or(Ok(()), |declared| self.pop(frame, Type::of(declared)).map(drop))
    }

    fn access(
        &mut self,
        frame: &mut Frame<'a>,
        access: Instruction<'_>,
        field: MemberRef<'a>,
    ) -> Result<Option<Type<'a>>> {
        require(!field.class.starts_with('['), "an array has no fields")?;
        let value = Type::of(FieldType::parse(field.descriptor)?);
        let is_store = matches!(access, Instruction::PutField(_) | Instruction::PutStatic(_));
        if is_store {
            self.pop(frame, value)?;
        }
        if matches!(access, Instruction::GetField(_) | Instruction::PutField(_)) {
            // A constructor may set its own class's fields first, as an inner class does with its outer object.
            let class = self.method.class();
            let is_own = || field.class == class.name() && class.find_field(field.name, field.descriptor).is_some();
            if is_store && frame.stack.last() == Some(&Type::Uninitialized(None)) && is_own() {
                frame.stack.pop();
            } else {
                self.pop_receiver(frame, field)?;
            }
        }
        Ok((!is_store).then_some(value))
    }

    fn pop_receiver(&mut self, frame: &mut Frame<'a>, member: MemberRef<'a>) -> Result<()> {
        let receiver = self.pop(frame, Type::named(member.class))?;
        let is_array_clone = receiver.dimensions() > 0 && member.name == "clone";
        if receiver == self.this || is_array_clone { Ok(()) } else { self.check_protected(member, receiver) }
    }

    fn check_protected(&mut self, member: MemberRef<'a>, receiver: Type<'a>) -> Result<()> {
        if self.hierarchy.is_protected(member) && !self.hierarchy.may_use_protected(receiver) {
            return Err(wrong_type(
                format_args!("as the owner of the protected `{}`", member.name),
                self.this,
                receiver,
            ));
        }
        Ok(())
    }

    fn pop_arguments(&mut self, frame: &mut Frame<'a>, method_type: MethodType<'a>) -> Result<Option<Type<'a>>> {
        let parameters = SmallVec::<[_; 8]>::from_iter(method_type.parameters());
        parameters.iter().rev().try_for_each(|&parameter| self.pop(frame, Type::of(parameter)).map(drop))?;
        Ok(method_type.result().map(Type::of))
    }

    fn invoke(
        &mut self,
        frame: &mut Frame<'a>,
        bci: Bci,
        kind: InvokeKind,
        callee: MemberRef<'a>,
    ) -> Result<Option<Type<'a>>> {
        let (class, method_type) = (self.method.class(), MethodType::parse(callee.descriptor)?);
        let is_right_constant = match kind {
            InvokeKind::Interface => callee.is_interface,
            InvokeKind::Virtual => !callee.is_interface,
            _ => !callee.is_interface || class.version().major >= 52,
        };
        require(is_right_constant, "the instruction and its constant disagree on whether the class is an interface")?;
        let is_constructor = kind == InvokeKind::Special && callee.name == "<init>";
        require(is_constructor || !callee.name.starts_with('<'), "only invokespecial can call a constructor")?;
        let result = self.pop_arguments(frame, method_type)?;
        match kind {
            _ if is_constructor => self.construct(frame, callee)?,
            InvokeKind::Static => {}
            InvokeKind::Virtual => self.pop_receiver(frame, callee)?,
            InvokeKind::Interface => {
                let words = self.code.bytes[bci as usize + 3];
                require(u16::from(words) == method_type.parameter_words() + 1, "the count of argument words is wrong")?;
                self.pop(frame, Type::named(callee.class))?;
            }
            InvokeKind::Special => {
                let is_own_interface = class.interfaces().any(|name| name == callee.class);
                let is_direct =
                    callee.class == class.name() || is_own_interface && class.version().major >= FIRST_WITH_FRAMES;
                let is_above = is_direct || !callee.is_interface && self.hierarchy.extends(class.name(), callee.class);
                require(is_above, "invokespecial must name this class, a superclass or a direct superinterface")?;
                self.pop(frame, self.this)?;
            }
        }
        Ok(result)
    }

    fn construct(&mut self, frame: &mut Frame<'a>, constructor: MemberRef<'a>) -> Result<()> {
        let (class, named) = (self.method.class(), Type::named(constructor.class));
        let object = frame.pop_if("an unconstructed object", |found| matches!(found, Type::Uninitialized(_)))?;
        if let Type::Uninitialized(Some(bci)) = object {
            let made = match self.code.decode(bci).map(|decoded| decoded.instruction) {
                Ok(Instruction::New(index)) => self.class_at(index)?,
                _ => Type::Top,
            };
            if made != named {
                return Err(wrong_type("as the constructor's class", made, named));
            }
            self.check_protected(constructor, made)?;
            frame.replace(object, made);
        } else {
            let is_near = named == self.this || Some(constructor.class) == class.super_name();
            require(is_near, "a constructor must call one of its own class or of its superclass")?;
            frame.replace(object, self.this);
            frame.is_unconstructed = false;
        }
        Ok(())
    }
}

/// Pops an index and an array, and returns the type of its elements.
fn pop_element<'a>(frame: &mut Frame<'a>, element: Element) -> Result<Type<'a>> {
    frame.pop_kind(Kind::Int)?;
    let Some(primitive) = element.primitive() else {
        let array =
            frame.pop_if("an array of references", |found| found == Type::Null || found.component().is_some())?;
        return Ok(array.component().unwrap_or(Type::Null));
    };
    let expected = Type::Primitives(primitive, 1);
    let alike = if element == Element::Byte { Type::Primitives(Primitive::Boolean, 1) } else { expected };
    frame.pop_if(expected, |found| [Type::Null, expected, alike].contains(&found))?;
    Ok(Type::Number(primitive.kind()))
}
