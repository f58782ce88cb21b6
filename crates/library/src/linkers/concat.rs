//! `StringConcatFactory`: joins literal text and values.
//!
//! With a JDK, the code measures the result, allocates its bytes once, and fills them from the end, using the JDK's
//! `StringConcatHelper`. The embedded library has a `StringBuilder` do the work.

use std::mem;

use cortado_classfile::{ClassBuilder, Constant, FieldType, Kind, MethodBuilder, Opcode, Primitive};

use super::{CallSite, Calls, Environment, OBJECT, STRING, in_locals};

const HELPER: &str = "java/lang/StringConcatHelper";
const STRING_TYPE: &str = "Ljava/lang/String;";

/// What a recipe has in place of the next argument of the call, and of the bootstrap method.
const ARGUMENT: u16 = 1;
const CONSTANT: u16 = 2;

pub fn link_plain(site: &CallSite<'_>) -> Option<ClassBuilder> {
    link(site, site.method_type.parameters().map(|_| ARGUMENT), site.arguments)
}

pub fn link_with_recipe(site: &CallSite<'_>) -> Option<ClassBuilder> {
    let [Constant::String(recipe), constants @ ..] = site.arguments else { return None };
    link(site, recipe.units(), constants)
}

fn link(site: &CallSite<'_>, recipe: impl Iterator<Item = u16>, constants: &[Constant<'_>]) -> Option<ClassBuilder> {
    let mut arguments = in_locals(site.method_type.parameters(), 0);
    let mut constants = constants.iter();
    let mut template = Template::default();
    for unit in recipe {
        match unit {
            ARGUMENT => template.value(arguments.next()?),
            CONSTANT => match constants.next()? {
                Constant::String(text) => template.text(text.units()),
                _ => return None,
            },
            _ => template.text([unit]),
        }
    }
    let is_used_up = arguments.next().is_none() && constants.next().is_none();
    (is_used_up && site.method_type.result()?.descriptor() == STRING_TYPE).then(|| {
        site.class_with_entry("Concat", |code| {
            template.emit(code, site.method_type.parameter_words(), site.environment)
        })
    })
}

/// Text with values in it.
#[derive(Default)]
pub struct Template<'a> {
    values: Vec<Value<'a>>,
    /// The text after the last value.
    suffix: Vec<u16>,
}

struct Value<'a> {
    /// The text between the previous value and this one.
    prefix: Vec<u16>,
    value_type: FieldType<'a>,
    local: u16,
}

impl<'a> Template<'a> {
    pub fn text(&mut self, units: impl IntoIterator<Item = u16>) {
        self.suffix.extend(units);
    }

    pub fn value(&mut self, (value_type, local): (FieldType<'a>, u16)) {
        self.values.push(Value { prefix: mem::take(&mut self.suffix), value_type, local });
    }

    /// Emits code that returns the text as a new string. It overwrites the values' locals, and local `free`.
    pub fn emit(&self, code: &mut MethodBuilder<'_>, free: u16, environment: Environment) {
        self.values.iter().for_each(|value| value.stringify(code));
        match environment.release {
            Some(release) => self.fill_bytes(code, free, release),
            None => self.append_to_builder(code),
        }
        code.ret(Some(Kind::Reference));
    }

    /// The helper's methods pass along a long that has the string's coder in its high half, and in its low half a
    /// length, which later serves as the index where the filled part starts.
    fn fill_bytes(&self, code: &mut MethodBuilder<'_>, bytes: u16, release: u32) {
        let literal = || self.values.iter().flat_map(|value| &value.prefix).chain(&self.suffix);
        let coder = i64::from(literal().any(|&unit| unit > 0xff));
        code.constant(Constant::Long(coder << 32 | literal().count() as i64));
        for value in &self.values {
            value.load(code).call_static(HELPER, "mix", &format!("(J{})J", value.descriptor()));
        }

        // The helper's own allocation is reflective. It is left the length that overflows, for which it throws.
        let (fits, allocated) = (code.label(), code.label());
        code.op(Opcode::Dup2).op(Opcode::Dup2).int(32).op(Opcode::Lshr).op(Opcode::L2i).op(Opcode::Lshl);
        code.op(Opcode::L2i).op(Opcode::Dup).jump(Opcode::Ifge, fits);
        code.op(Opcode::Pop).op(Opcode::Dup2).call_static(HELPER, "newArray", "(J)[B").jump(Opcode::Goto, allocated);
        code.bind(fits).new_primitive_array(Primitive::Byte);
        code.bind(allocated).store(Kind::Reference, bytes);

        let prepend = |code: &mut MethodBuilder<'_>, descriptor: &str, prefix: &[u16]| {
            // JDK 17 skips a null prefix, which later releases may not accept.
            if prefix.is_empty() && release == 17 {
                code.op(Opcode::AconstNull);
            } else {
                code.utf16(prefix.iter().copied());
            }
            code.call_static(HELPER, "prepend", &format!("(J[B{descriptor}{STRING_TYPE})J"));
        };
        if !self.suffix.is_empty() {
            prepend(code.load(Kind::Reference, bytes).utf16(self.suffix.iter().copied()), STRING_TYPE, &[]);
        }
        for value in self.values.iter().rev() {
            prepend(value.load(code.load(Kind::Reference, bytes)), value.descriptor(), &value.prefix);
        }
        code.load(Kind::Reference, bytes).op(Opcode::DupX2).op(Opcode::Pop);
        code.call_static(HELPER, "newString", "([BJ)Ljava/lang/String;");
    }

    fn append_to_builder(&self, code: &mut MethodBuilder<'_>) {
        const BUILDER: &str = "java/lang/StringBuilder";
        let append = |code: &mut MethodBuilder<'_>, descriptor: &str| {
            code.call_virtual(BUILDER, "append", &format!("({descriptor})L{BUILDER};"));
        };
        code.class(Opcode::New, BUILDER).op(Opcode::Dup).call_constructor(BUILDER, "()V");
        for value in &self.values {
            append(code.utf16(value.prefix.iter().copied()), STRING_TYPE);
            append(value.load(code), value.descriptor());
        }
        append(code.utf16(self.suffix.iter().copied()), STRING_TYPE);
        code.call_virtual(BUILDER, "toString", "()Ljava/lang/String;");
    }
}

impl Value<'_> {
    /// The type in the value's local after [`stringify`](Self::stringify).
    fn descriptor(&self) -> &'static str {
        match self.value_type.primitive() {
            Some(Primitive::Byte | Primitive::Short) => "I",
            Some(Primitive::Float | Primitive::Double) | None => STRING_TYPE,
            Some(primitive) => primitive.descriptor(),
        }
    }

    fn load<'m, 'c>(&self, code: &'m mut MethodBuilder<'c>) -> &'m mut MethodBuilder<'c> {
        code.load(if self.descriptor() == STRING_TYPE { Kind::Reference } else { self.value_type.kind() }, self.local)
    }

    /// Replaces a value whose length cannot be told beforehand with its text.
    fn stringify(&self, code: &mut MethodBuilder<'_>) {
        let (kind, descriptor) = (self.value_type.kind(), self.value_type.descriptor());
        match kind {
            Kind::Int | Kind::Long => {}
            Kind::Float | Kind::Double => {
                code.load(kind, self.local).call_static(STRING, "valueOf", &format!("({descriptor}){STRING_TYPE}"));
                code.store(Kind::Reference, self.local);
            }
            // Calling `toString` from here, and not from a shared helper, gives the call a profile of its own.
            Kind::Reference => {
                let (null, done) = (code.label(), code.label());
                code.load(kind, self.local);
                if descriptor != STRING_TYPE {
                    code.op(Opcode::Dup).jump(Opcode::Ifnull, null);
                    code.call_virtual(OBJECT, "toString", "()Ljava/lang/String;");
                }
                code.op(Opcode::Dup).jump(Opcode::Ifnonnull, done);
                code.bind(null).op(Opcode::Pop).string("null");
                code.bind(done).store(kind, self.local);
            }
        }
    }
}
