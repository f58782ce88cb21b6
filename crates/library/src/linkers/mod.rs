//! Links the `invokedynamic` call sites that `javac` emits, without running their bootstrap methods.
//!
//! The JDK links such a site by composing method handles, which loads about a hundred classes. Here each becomes a
//! small class with a static method of the site's type, which starts at once and is inlined like any other method.
//!
//! A linker reads nothing but the caller's class file. It declines whatever is unusual or malformed, so that the real
//! bootstrap method can link it, or throw what it throws.

mod concat;
mod convert;
mod lambda;
mod records;
mod switch;

use cortado_classfile::{
    ClassBuilder, ClassFile, ClassFlags, Constant, FieldType, HandleKind, InvokeKind, MemberRef, MethodBuilder,
    MethodFlags, MethodType,
};

/// The name of the static method that stands for the call site.
pub const ENTRY: &str = "call$site";

const OBJECT: &str = "java/lang/Object";
const STRING: &str = "java/lang/String";

/// What a linker must know besides the call site.
#[derive(Clone, Copy, Debug)]
pub struct Environment {
    /// The JDK's feature release, or `None` for the embedded library.
    pub release: Option<u32>,
    /// A number that no other call site of this VM has. JDK 17 puts one in the name of a lambda's class.
    pub serial: u32,
}

/// The class for the call site at `index` in `caller`'s pool, or `None` if the bootstrap method has to run.
///
/// It must be defined as a hidden class in the caller's loader, and neither verified nor checked for access: it is
/// well typed by construction, and it uses private members of the caller and of `java.lang`. So it is for the VM to
/// check that the caller may use the method handles among the bootstrap arguments.
pub fn link(caller: &ClassFile, index: u16, environment: Environment) -> Option<ClassFile> {
    let site = caller.pool().call_site(index).ok()?;
    let bootstrap = caller.bootstrap_method(site.bootstrap).ok()?;
    if bootstrap.method.kind != HandleKind::InvokeStatic {
        return None;
    }
    let site = CallSite {
        caller,
        name: site.name,
        descriptor: site.descriptor,
        method_type: MethodType::parse(site.descriptor).ok()?,
        arguments: &bootstrap.arguments,
        environment,
    };
    let linker = match (bootstrap.method.member.class, bootstrap.method.member.name) {
        ("java/lang/invoke/LambdaMetafactory", "metafactory") => lambda::link_plain,
        ("java/lang/invoke/LambdaMetafactory", "altMetafactory") => lambda::link_with_flags,
        ("java/lang/invoke/StringConcatFactory", "makeConcat") => concat::link_plain,
        ("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants") => concat::link_with_recipe,
        ("java/lang/runtime/ObjectMethods", "bootstrap") => records::link,
        ("java/lang/runtime/SwitchBootstraps", "typeSwitch") => switch::link_type_switch,
        ("java/lang/runtime/SwitchBootstraps", "enumSwitch") => switch::link_enum_switch,
        _ => return None,
    };
    linker(&site)?.finish().ok()
}

struct CallSite<'a> {
    caller: &'a ClassFile,
    name: &'a str,
    descriptor: &'a str,
    method_type: MethodType<'a>,
    /// The bootstrap method's static arguments.
    arguments: &'a [Constant<'a>],
    environment: Environment,
}

impl CallSite<'_> {
    fn class_name(&self, suffix: &str) -> String {
        format!("{}$${suffix}", self.caller.name())
    }

    /// A class that has just the entry method.
    fn class_with_entry(&self, suffix: &str, build: impl FnOnce(&mut MethodBuilder<'_>)) -> ClassBuilder {
        let mut class = new_class(&self.class_name(suffix));
        self.add_entry(&mut class, build);
        class
    }

    fn add_entry(&self, class: &mut ClassBuilder, build: impl FnOnce(&mut MethodBuilder<'_>)) {
        class.method(MethodFlags::STATIC | MethodFlags::SYNTHETIC, ENTRY, self.descriptor, build);
    }
}

fn new_class(name: &str) -> ClassBuilder {
    ClassBuilder::new(ClassFlags::FINAL | ClassFlags::SUPER | ClassFlags::SYNTHETIC, name, Some(OBJECT))
}

/// Each of `types` with the local that holds it, when they are laid out from local `first`.
fn in_locals<'a>(
    types: impl IntoIterator<Item = FieldType<'a>>,
    first: u16,
) -> impl Iterator<Item = (FieldType<'a>, u16)> {
    types.into_iter().scan(first, |next, value| {
        let local = *next;
        *next = next.saturating_add(value.words());
        Some((value, local))
    })
}

/// Calls to methods of classes, spelled briefly.
trait Calls {
    fn call(&mut self, kind: InvokeKind, class: &str, name: &str, descriptor: &str) -> &mut Self;

    fn call_static(&mut self, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.call(InvokeKind::Static, class, name, descriptor)
    }

    fn call_virtual(&mut self, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.call(InvokeKind::Virtual, class, name, descriptor)
    }

    fn call_constructor(&mut self, class: &str, descriptor: &str) -> &mut Self {
        self.call(InvokeKind::Special, class, "<init>", descriptor)
    }
}

impl Calls for MethodBuilder<'_> {
    fn call(&mut self, kind: InvokeKind, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.invoke(kind, MemberRef::new(class, name, descriptor))
    }
}
