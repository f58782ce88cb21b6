//! `LambdaMetafactory`: a class that implements the functional interface, with a final field for each captured value.
//!
//! The entry method makes an instance. A lambda that captures nothing has one instance, in a constant field.

use cortado_classfile::{
    ClassBuilder, Constant, FieldFlags, FieldType, HandleKind, InvokeKind, Kind, MemberRef, MethodBuilder, MethodFlags,
    MethodHandle, MethodType, Opcode,
};

use super::convert::{Type, convert, put_in_box};
use super::{CallSite, Calls, OBJECT, in_locals, new_class};

const SERIALIZABLE: i32 = 1;
const HAS_MARKERS: i32 = 2;
const HAS_BRIDGES: i32 = 4;

pub fn link_plain(site: &CallSite<'_>) -> Option<ClassBuilder> {
    let (lambda, []) = Lambda::read(site)? else { return None };
    lambda.build()
}

/// After the three plain arguments come flags, then the counted lists that the flags announce.
pub fn link_with_flags(site: &CallSite<'_>) -> Option<ClassBuilder> {
    let (mut lambda, &[Constant::Int(flags), ref rest @ ..]) = Lambda::read(site)? else { return None };
    let (markers, rest) = counted(rest, flags & HAS_MARKERS != 0)?;
    let (bridges, []) = counted(rest, flags & HAS_BRIDGES != 0)? else { return None };
    for &marker in markers {
        let Constant::Class(marker) = marker else { return None };
        add_once(&mut lambda.interfaces, marker);
    }
    for &bridge in bridges {
        let Constant::MethodType(bridge) = bridge else { return None };
        add_once(&mut lambda.descriptors, bridge);
    }
    if flags & SERIALIZABLE != 0 {
        lambda.is_serializable = true;
        add_once(&mut lambda.interfaces, "java/io/Serializable");
    }
    lambda.build()
}

fn counted<'a>(arguments: &'a [Constant<'a>], is_present: bool) -> Option<(&'a [Constant<'a>], &'a [Constant<'a>])> {
    match *arguments {
        _ if !is_present => Some((&[], arguments)),
        [Constant::Int(count), ref rest @ ..] => rest.split_at_checked(count.try_into().ok()?),
        _ => None,
    }
}

fn add_once<'a>(list: &mut Vec<&'a str>, item: &'a str) {
    if !list.contains(&item) {
        list.push(item);
    }
}

struct Lambda<'a> {
    site: &'a CallSite<'a>,
    class_name: String,
    /// The functional interface, then any markers.
    interfaces: Vec<&'a str>,
    /// The interface method's erased descriptor, then those of any bridges.
    descriptors: Vec<&'a str>,
    implementation: MethodHandle<'a>,
    /// The interface method's descriptor with its type variables filled in. Arguments are cast to these types.
    instantiated: &'a str,
    /// The name and type of each field.
    captured: Vec<(String, FieldType<'a>)>,
    is_serializable: bool,
}

impl<'a> Lambda<'a> {
    /// Reads the arguments that both factories take, and returns the rest.
    fn read(site: &'a CallSite<'a>) -> Option<(Self, &'a [Constant<'a>])> {
        use Constant::{MethodHandle, MethodType};
        let (&[MethodType(erased), MethodHandle(implementation), MethodType(instantiated)], rest) =
            site.arguments.split_first_chunk()?
        else {
            return None;
        };
        let class_name = match site.environment.release {
            Some(21..) => site.class_name("Lambda"),
            _ => site.class_name(&format!("Lambda${}", site.environment.serial)),
        };
        let lambda = Self {
            site,
            class_name,
            interfaces: vec![site.method_type.result()?.class_name()?],
            descriptors: vec![erased],
            implementation,
            instantiated,
            captured: (1..).map(|number| format!("arg${number}")).zip(site.method_type.parameters()).collect(),
            is_serializable: false,
        };
        (!site.name.starts_with('<')).then_some((lambda, rest))
    }

    fn build(&self) -> Option<ClassBuilder> {
        // In the generated class this name would mean that class, and a cast to it would let the wrong objects through.
        let member = self.implementation.member;
        let types = [self.site.descriptor, self.instantiated, member.class, member.descriptor];
        if types.iter().chain(&self.descriptors).any(|text| text.contains(&self.class_name)) {
            return None;
        }
        let mut class = new_class(&self.class_name);
        for interface in &self.interfaces {
            class.implement(interface);
        }
        for (name, field_type) in &self.captured {
            class.field(FieldFlags::PRIVATE | FieldFlags::FINAL, name, field_type.descriptor());
        }
        self.add_factory(&mut class);
        for descriptor in &self.descriptors {
            class.method(MethodFlags::PUBLIC, self.site.name, descriptor, |code| self.forward(code, descriptor))?;
        }
        if self.is_serializable {
            let flags = MethodFlags::PRIVATE | MethodFlags::FINAL;
            class.method(flags, "writeReplace", "()Ljava/lang/Object;", |code| self.write_replace(code));
        }
        Some(class)
    }

    fn field(&self, index: usize) -> MemberRef<'_> {
        let (name, field_type) = &self.captured[index];
        MemberRef::new(&self.class_name, name, field_type.descriptor())
    }

    /// Adds the constructor, and the entry method that calls it.
    fn add_factory(&self, class: &mut ClassBuilder) {
        let parameters = || self.site.method_type.parameters();
        let constructor = format!("({})V", parameters().map(FieldType::descriptor).collect::<String>());
        class.method(MethodFlags::PRIVATE, "<init>", &constructor, |code| {
            code.load(Kind::Reference, 0).call_constructor(OBJECT, "()V");
            for (index, (value, local)) in in_locals(parameters(), 1).enumerate() {
                code.load(Kind::Reference, 0).load(value.kind(), local).field(Opcode::Putfield, self.field(index));
            }
            code.ret(None);
        });
        let create = |code: &mut MethodBuilder<'_>| {
            code.class(Opcode::New, &self.class_name).op(Opcode::Dup);
            for (value, local) in in_locals(parameters(), 0) {
                code.load(value.kind(), local);
            }
            code.call_constructor(&self.class_name, &constructor);
        };
        let interface = format!("L{};", self.interfaces[0]);
        let instance = MemberRef::new(&self.class_name, "INSTANCE", &interface);
        if self.captured.is_empty() {
            let flags = FieldFlags::PRIVATE | FieldFlags::STATIC | FieldFlags::FINAL | FieldFlags::SYNTHETIC;
            class.field(flags, instance.name, instance.descriptor);
            class.method(MethodFlags::STATIC, "<clinit>", "()V", |code| {
                create(code);
                code.field(Opcode::Putstatic, instance).ret(None);
            });
        }
        self.site.add_entry(class, |code| {
            if self.captured.is_empty() {
                code.field(Opcode::Getstatic, instance);
            } else {
                create(code);
            }
            code.ret(Some(Kind::Reference));
        });
    }

    fn invoke_kind(&self) -> Option<InvokeKind> {
        let MethodHandle { kind, member } = self.implementation;
        if member.name.starts_with('<') != (kind == HandleKind::NewInvokeSpecial) {
            return None;
        }
        match kind {
            HandleKind::InvokeStatic => Some(InvokeKind::Static),
            HandleKind::InvokeVirtual => Some(InvokeKind::Virtual),
            HandleKind::InvokeInterface => Some(InvokeKind::Interface),
            HandleKind::NewInvokeSpecial => (member.name == "<init>").then_some(InvokeKind::Special),
            // Before nestmates, this was how a class named a private method of its own.
            HandleKind::InvokeSpecial => {
                let caller = self.site.caller;
                let method = caller.find_method(member.name, member.descriptor)?;
                let is_private = member.class == caller.name() && method.flags().contains(MethodFlags::PRIVATE);
                is_private.then_some(if caller.is_interface() { InvokeKind::Interface } else { InvokeKind::Virtual })
            }
            _ => None,
        }
    }

    /// The body of the interface method, or of a bridge: captured values, then arguments, go to the implementation.
    fn forward(&self, code: &mut MethodBuilder<'_>, descriptor: &str) -> Option<()> {
        let (own, instantiated) = (MethodType::parse(descriptor).ok()?, MethodType::parse(self.instantiated).ok()?);
        let (kind, member) = (self.invoke_kind()?, self.implementation.member);
        let target = MethodType::parse(member.descriptor).ok()?;
        let is_constructor = kind == InvokeKind::Special;
        let receiver = (kind.has_receiver() && !is_constructor).then_some(Type::Class(member.class));
        let mut wanted = receiver.into_iter().chain(target.parameters().map(Type::from));
        let arity = own.parameters().count();
        if wanted.clone().count() != self.captured.len() + arity || instantiated.parameters().count() != arity {
            return None;
        }

        if is_constructor {
            code.class(Opcode::New, member.class).op(Opcode::Dup);
        }
        for (index, &(_, captured)) in self.captured.iter().enumerate() {
            code.load(Kind::Reference, 0).field(Opcode::Getfield, self.field(index));
            convert(code, captured.into(), wanted.next()?)?;
        }
        for ((argument, local), checked) in in_locals(own.parameters(), 1).zip(instantiated.parameters()) {
            code.load(argument.kind(), local);
            convert(code, argument.into(), checked.into())?;
            convert(code, checked.into(), wanted.next()?)?;
        }
        code.invoke(kind, member);
        if let Some(result) = own.result() {
            let given = if is_constructor { Type::Class(member.class) } else { target.result()?.into() };
            convert(code, given, result.into())?;
        }
        code.ret(own.result().map(FieldType::kind));
        Some(())
    }

    /// Returns the `SerializedLambda` from which the caller's `$deserializeLambda$` makes the lambda again.
    fn write_replace(&self, code: &mut MethodBuilder<'_>) {
        const CLASS: &str = "java/lang/invoke/SerializedLambda";
        const CONSTRUCTOR: &str = "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;I\
            Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V";
        let MethodHandle { kind, member } = self.implementation;
        code.class(Opcode::New, CLASS).op(Opcode::Dup).constant(Constant::Class(self.site.caller.name()));
        code.string(self.interfaces[0]).string(self.site.name).string(self.descriptors[0]);
        code.int(kind as i32).string(member.class).string(member.name).string(member.descriptor);
        code.string(self.instantiated).int(self.captured.len() as i32).class(Opcode::Anewarray, OBJECT);
        for (index, (_, captured)) in self.captured.iter().enumerate() {
            code.op(Opcode::Dup).int(index as i32).load(Kind::Reference, 0).field(Opcode::Getfield, self.field(index));
            if let Some(primitive) = captured.primitive() {
                put_in_box(code, primitive);
            }
            code.op(Opcode::Aastore);
        }
        code.call_constructor(CLASS, CONSTRUCTOR).ret(Some(Kind::Reference));
    }
}
