//! Folds loads from constant objects, and questions that an object's type or origin answers.

use cortado_ir::{ClassId, Constant, Detail, Element, FieldId, Inst, Op, RawAccess, Reason, Symbols, Type, Value};

use super::Emitter;

/// The outcome of testing a value of this type against a class, if the type settles it.
pub fn test_type(symbols: &Symbols, ty: Type, class: ClassId, null_passes: bool) -> Option<bool> {
    let objects_pass = match ty.class {
        _ if symbols[class].superclass.is_none() && &*symbols[class].name == "java/lang/Object" => true,
        Some(known) if symbols.is_subtype(known, class) => true,
        Some(known) if ty.exact || symbols.are_disjoint(known, class) => false,
        _ => return None,
    };
    (ty.non_null || null_passes == objects_pass).then_some(objects_pass)
}

impl Emitter<'_, '_> {
    pub fn load_field(&mut self, object: Value, field: FieldId) -> Value {
        let symbols = &self.graph.symbols;
        let (info, ty) = (&symbols[field], symbols.field_type(field));
        if &*info.name != "referent" || &*symbols[info.holder].name != "java/lang/ref/Reference" {
            return self.op(Op::LoadField(field), &[object], ty);
        }
        // Any collection may clear it, so the load must be neither moved nor merged with an earlier one.
        let offset = Constant::Long(info.offset.into());
        let address = [object, self.graph.constant(offset)];
        self.op(Op::LoadRaw(RawAccess { element: Element::Ref, array: None, volatile: false }), &address, ty)
    }

    pub(super) fn simplify_object_op(&mut self, inst: &Inst) -> Option<Value> {
        let &subject = inst.args.first()?;
        let ty = self.graph[subject].ty;
        let origin = &self.graph[self.graph.unnarrowed(subject)];
        let symbols = &self.graph.symbols;
        let constant = match (inst.op, origin.op) {
            (Op::Narrow, Op::Const(Constant::Null)) => return (!inst.ty.non_null).then_some(subject),
            (Op::Narrow, _) => return (symbols.intersection(ty, inst.ty) == ty).then_some(subject),
            (Op::Length, Op::NewArray(_) | Op::CopyOf(_)) => return Some(origin.args[1]),
            (Op::Length, Op::Const(Constant::Object(array))) => Constant::Int(symbols[array].length? as i32),
            (Op::LoadHub, Op::NewArray(_) | Op::CopyOf(_)) => return Some(origin.args[0]),
            (Op::LoadHub, _) => Constant::Hub(ty.exact_class()?),
            (Op::ElementHub, Op::Const(Constant::Hub(class))) => Constant::Hub(symbols[class].element_class?),
            (Op::Mirror, Op::Const(Constant::Hub(class))) => {
                Constant::Object(self.cx.vm.mirror(&mut self.graph.symbols, class)?)
            }
            (Op::InstanceOf { null_passes }, Op::Const(Constant::Null)) => Constant::Int(null_passes.into()),
            (Op::InstanceOf { null_passes }, _) => return self.simplify_type_test(subject, inst.args[1], null_passes),
            (Op::LoadField(field), Op::Const(Constant::Object(object))) if self.is_trusted(field) => {
                let held = self.cx.vm.read_field(&mut self.graph.symbols, object, field)?;
                return self.constant_field(field, held);
            }
            (Op::LoadElement(element), Op::Const(Constant::Object(array)))
                if self.cx.stable_arrays.contains(&array) =>
            {
                let index = u32::try_from(self.graph.as_integer(inst.args[1])?).ok()?;
                let held = self.cx.vm.read_element(&mut self.graph.symbols, array, index)?;
                (!held.is_zero() && held.kind() == element.kind()).then_some(held)?
            }
            _ => return None,
        };
        Some(self.graph.constant(constant))
    }

    /// Reflection can set an ordinary final field, but the core of the class library is closed to it.
    fn is_trusted(&self, field: FieldId) -> bool {
        let symbols = &self.graph.symbols;
        let info = &symbols[field];
        // The VM changes a call site's final target, and says itself which fields of that package are stable.
        let holder = &symbols[info.holder].name;
        info.is_stable
            || (info.is_final && holder.starts_with("java/lang/") && !holder.starts_with("java/lang/invoke/"))
    }

    /// The value of a final or stable field that now holds `held`, unless it may yet change.
    pub fn constant_field(&mut self, field: FieldId, held: Constant) -> Option<Value> {
        let info = &self.graph.symbols[field];
        if !self.folds || (held.is_zero() && !info.is_final) {
            return None;
        }
        if let (Constant::Object(array), true) = (held, info.has_stable_elements) {
            self.cx.stable_arrays.insert(array);
        }
        self.remark("fold", Reason::FoldedField, &[Detail::Field(field)]);
        Some(self.graph.constant(held))
    }

    fn simplify_type_test(&mut self, object: Value, hub: Value, null_passes: bool) -> Option<Value> {
        let Constant::Hub(class) = self.graph.as_constant(hub)? else { return None };
        let (ty, symbols) = (self.graph[object].ty, &self.graph.symbols);
        if let Some(passes) = test_type(symbols, ty, class, null_passes) {
            return Some(self.boolean(passes));
        }
        if test_type(symbols, ty.not_null(), class, null_passes) == Some(true) {
            return Some(self.is_not_null(object));
        }
        (ty.non_null && symbols.is_leaf(class)).then(|| self.has_class(object, class))
    }
}
