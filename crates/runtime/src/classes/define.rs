//! Makes a class from its class file (JVMS 5.3.5), and the array and primitive classes that have none.

use std::cell::Cell;
use std::sync::Arc;

use bytes::Bytes;
use cortado_classfile::verify::check_format;
use cortado_classfile::{
    ClassFile, ClassFlags, FieldFlags, FieldType, FormatError, MethodFlags, Primitive, inline_subroutines, java_name,
};
use cortado_heap::{FieldKind, InstanceLayout, Kind, Ref, Shape};

use super::initialise::Initialisation;
use super::mirrors::HUB_FIELD;
use super::{Change, Class, ClassRef, Field, FieldRef, LinkError, LoaderRef};
use crate::{JavaResult, Thrown, Vm};

/// Each class lists all its interfaces and is searched from the bottom up, so a limit keeps both small.
pub(super) const MOST_SUPERTYPES: usize = 2048;

/// Where a class file comes from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub loader: LoaderRef,
    /// The name that it must have, if one was asked for.
    pub name: Option<&'a str>,
    /// See [`Class::is_trusted`].
    pub trusted: bool,
    /// See [`Class::is_hidden`].
    pub hidden: bool,
    /// The host of the nest that it joins, whatever the file says.
    pub nest_host: Option<ClassRef>,
}

impl<'a> Origin<'a> {
    pub fn new(loader: LoaderRef, name: Option<&'a str>) -> Self {
        Self { loader, name, trusted: false, hidden: false, nest_host: None }
    }
}

/// A field before it has a place.
struct Declared {
    name: &'static str,
    descriptor: &'static str,
    flags: FieldFlags,
    index: Option<u16>,
}

impl Declared {
    fn is_static(&self) -> bool {
        self.flags.contains(FieldFlags::STATIC)
    }

    fn storage(&self) -> FieldKind {
        storage(Primitive::from_letter(self.descriptor.as_bytes()[0]))
    }
}

fn storage(primitive: Option<Primitive>) -> FieldKind {
    match primitive.map(Primitive::size) {
        None => FieldKind::Reference,
        Some(1) => FieldKind::Bits8,
        Some(2) => FieldKind::Bits16,
        Some(4) => FieldKind::Bits32,
        Some(_) => FieldKind::Bits64,
    }
}

impl Vm {
    pub fn define_class(&self, bytes: Bytes, origin: Origin<'_>) -> JavaResult<ClassRef> {
        let file = self.read_class_file(bytes, origin)?;
        let (superclass, direct_interfaces) = self.load_supertypes(&file, origin)?;
        if !origin.hidden {
            self.check_name(origin.loader, file.name()).map_err(|error| self.raise(error))?;
        }

        let (shared, file) = (file.clone(), &**self.arena.keep(file).get());
        let declared = self.declared_fields(file, origin.loader);
        let (layout, offsets) = self.place_fields(superclass, &declared)?;
        let offset_of = |name: &str| {
            let own = declared.iter().position(|field| field.name == name).map(|index| offsets[index]);
            own.or_else(|| superclass?.find_field_named(name).map(|field| field.offset)).map(|offset| offset as u16)
        };
        let special = if origin.loader.is_boot() { special_kind(file.name(), offset_of) } else { None };
        let inherited = superclass.filter(|parent| parent.is_reference()).map(|parent| parent.hub.shape.kind());
        let shape = Shape::instance(&layout, special.or(inherited).unwrap_or(Kind::Plain));

        let class = Class {
            flags: file.flags(),
            file: Some(shared),
            is_hidden: origin.hidden,
            trusted: origin.trusted,
            layout,
            methods: self.arena.keep_all(file.methods().map(|_| Cell::new(None))),
            initialisation: Initialisation::pending(),
            ..self.bare_class(self.name_for(file, origin), origin.loader, shape, superclass, &direct_interfaces)?
        };
        let class = self.arena.keep(class);
        class.hub.class.set(class.address());
        let field = |(Declared { name, descriptor, flags, index }, offset)| -> FieldRef {
            self.arena.keep(Field {
                class,
                name,
                descriptor,
                flags,
                offset,
                index,
                may_change: Cell::new(false),
                refusal: Cell::new(None),
            })
        };
        let fields: Vec<_> = declared.into_iter().zip(offsets).map(field).collect();
        class.fields.set(self.arena.keep_all(fields.into_iter()));
        if let Some(host) = origin.nest_host {
            class.nest_host.get_or_init(|| host);
        }
        if !origin.trusted {
            self.check_supertypes(class).map_err(|error| self.raise(error))?;
        }
        if !origin.hidden {
            self.record_class(origin.loader, class);
        }
        self.publish(class);
        Ok(class)
    }

    /// The class of arrays of `component`.
    #[inline]
    pub fn array_class(&self, component: ClassRef) -> JavaResult<ClassRef> {
        component.existing_array_class().map_or_else(|| self.define_array(component), Ok)
    }

    fn define_array(&self, component: ClassRef) -> JavaResult<ClassRef> {
        let name = format!("[{}", component.descriptor());
        if FieldType::parse(&name).is_err() {
            return Err(self.throw("java/lang/IllegalArgumentException", format!("no array can hold {component}")));
        }
        let object = self.boot_class("java/lang/Object")?;
        let interfaces = [self.boot_class("java/lang/Cloneable")?, self.boot_class("java/io/Serializable")?];
        let (name, shape) = (self.arena.keep_text(&name), Shape::array(storage(component.primitive)));
        let class = self.arena.keep(Class {
            flags: component.flags & ClassFlags::PUBLIC | ClassFlags::FINAL | ClassFlags::ABSTRACT,
            component: Some(component),
            ..self.bare_class(name, component.loader, shape, Some(object), &interfaces)?
        });
        component.array.set(Some(class));
        self.publish(class);
        Ok(class)
    }

    pub(super) fn define_primitive(&self, primitive: Option<Primitive>) -> JavaResult<ClassRef> {
        let (name, shape) =
            (primitive.map_or("void", Primitive::name), Shape::instance(&Default::default(), Kind::Plain));
        let class =
            self.arena.keep(Class { primitive, ..self.bare_class(name, self.boot_loader(), shape, None, &[])? });
        class.hub.class.set(class.address());
        class.join_hierarchy(0);
        Ok(class)
    }

    /// A class with no members, which needs no initialising.
    fn bare_class(
        &self,
        name: &'static str,
        loader: LoaderRef,
        shape: Shape,
        superclass: Option<ClassRef>,
        direct_interfaces: &[ClassRef],
    ) -> JavaResult<Class> {
        let mut interfaces = superclass.map_or(Vec::new(), |superclass| superclass.interfaces.to_vec());
        for interface in
            direct_interfaces.iter().flat_map(|direct| std::iter::once(direct).chain(direct.get().interfaces))
        {
            if !interfaces.contains(interface) {
                interfaces.push(*interface);
            }
            if interfaces.len() > MOST_SUPERTYPES {
                break;
            }
        }
        let depth = superclass.map_or(0, |superclass| superclass.depth + 1);
        if depth + interfaces.len() > MOST_SUPERTYPES {
            return Err(self.raise(LinkError::TooManySupertypes(java_name(name))));
        }
        Ok(Class {
            hub: self.new_metadata(|heap| heap.new_hub(shape))?,
            name,
            loader,
            flags: ClassFlags::PUBLIC | ClassFlags::FINAL | ClassFlags::ABSTRACT,
            superclass,
            direct_interfaces: self.arena.keep_all(direct_interfaces.iter().copied()),
            interfaces: self.arena.keep_all(interfaces.into_iter()),
            component: None,
            primitive: None,
            file: None,
            is_hidden: false,
            trusted: true,
            verified: Cell::new(false),
            depth,
            layout: InstanceLayout::default(),
            fields: Cell::new(&[]),
            methods: &[],
            resolved: Default::default(),
            selected: Default::default(),
            initialisation: Initialisation::done(),
            subtypes: Default::default(),
            array: Cell::new(None),
            inlining: Default::default(),
            nest_host: Default::default(),
            reassigns_finals: Default::default(),
        })
    }

    fn publish(&self, class: ClassRef) {
        class.hub.class.set(class.address());
        class.join_hierarchy(self.classes.all.borrow().len());
        self.classes.all.borrow_mut().push(class);
        class.superclass.inspect(|&superclass| self.stop_inlining(superclass, "a subclass was loaded"));
        self.classes_changed(Change::Defined(class));
    }

    fn read_class_file(&self, bytes: Bytes, origin: Origin<'_>) -> JavaResult<Arc<ClassFile>> {
        let malformed = |error: FormatError| -> Thrown {
            self.throw(error.java_class(), format!("{error} in class file {}", origin.name.unwrap_or("<Unknown>")))
        };
        let file = ClassFile::parse(bytes).map_err(malformed)?;
        if !origin.trusted {
            check_format(&file).map_err(malformed)?;
        }
        if let Some(expected) = origin.name.filter(|&expected| !origin.hidden && expected != file.name()) {
            return Err(
                self.throw("java/lang/NoClassDefFoundError", format!("{expected} (wrong name: {})", file.name()))
            );
        }
        if origin.trusted {
            return Ok(Arc::new(file));
        }
        // The VM takes each name in these packages for the library's class, whichever loader uses it.
        if let Some((package, _)) = file.name().rsplit_once('/').filter(|_| file.name().starts_with("java/")) {
            let message = format!("Prohibited package name: {}", java_name(package));
            return Err(self.throw("java/lang/SecurityException", message));
        }
        inline_subroutines(file).map(Arc::new).map_err(|error| self.throw(error.java_class(), error.to_string()))
    }

    fn check_name(&self, loader: LoaderRef, name: &str) -> Result<(), LinkError> {
        match loader.find_loaded(name) {
            Some(_) => Err(LinkError::Duplicate(java_name(name))),
            None => self.check_constraints(loader, name, None),
        }
    }

    fn name_for(&self, file: &'static ClassFile, origin: Origin<'_>) -> &'static str {
        if !origin.hidden {
            return file.name();
        }
        let number = self.classes.hidden_count.get() + 1;
        self.classes.hidden_count.set(number);
        self.arena.keep_text(&format!("{}+{number:#018x}", origin.name.unwrap_or(file.name())))
    }

    fn load_supertypes(&self, file: &ClassFile, origin: Origin<'_>) -> JavaResult<(Option<ClassRef>, Vec<ClassRef>)> {
        let (in_progress, loader) = (&self.thread().classes_being_defined, origin.loader);
        if in_progress.borrow().iter().any(|(other, name)| *other == loader && name == file.name()) {
            return Err(self.throw("java/lang/ClassCircularityError", file.name()));
        }
        // The library's hierarchies are shallow, and `StackOverflowError` is in one of them.
        if !origin.trusted {
            self.check_stack()?;
        }
        if file.super_name().is_none() && !(loader.is_boot() && file.name() == "java/lang/Object") {
            return Err(self.throw("java/lang/ClassFormatError", format!("{} has no superclass", file.name())));
        }
        in_progress.borrow_mut().push((loader, file.name().to_owned()));
        let interfaces: JavaResult<_> = file.interfaces().map(|name| self.load_class(loader, name)).collect();
        let supertypes = interfaces.and_then(|interfaces| {
            Ok((file.super_name().map(|name| self.load_class(loader, name)).transpose()?, interfaces))
        });
        in_progress.borrow_mut().pop();
        supertypes
    }

    fn check_supertypes(&self, class: ClassRef) -> Result<(), LinkError> {
        let supertypes = class.superclass.iter().map(|parent| (*parent, false));
        for (parent, as_interface) in supertypes.chain(class.direct_interfaces.iter().map(|parent| (*parent, true))) {
            if parent.is_interface() != as_interface || parent.is_final() || !permits(parent, class) {
                return Err(LinkError::BadSupertype { class, parent, as_interface });
            }
            if !class.can_access(parent) {
                return Err(LinkError::InaccessibleSupertype { class, parent });
            }
            if let Err(LinkError::InaccessibleModule(reason)) = self.check_module_access(class, parent) {
                let check = if as_interface { "superinterface check" } else { "superclass access check" };
                return Err(LinkError::InaccessibleModule(format!("{check} failed: {reason}")));
            }
        }
        let overriding = |flags: MethodFlags| !flags.intersects(MethodFlags::STATIC | MethodFlags::PRIVATE);
        for ancestor in class.ancestors().skip(1) {
            let finals = ancestor.class_file().methods().filter(|method| method.flags().contains(MethodFlags::FINAL));
            for method in finals.filter(|method| overriding(method.flags())) {
                let own = class.class_file().find_method(method.name(), method.descriptor());
                if own.is_some_and(|own| overriding(own.flags())) {
                    let method = self.method_at(ancestor, method.index());
                    if method.is_inherited_by(class) {
                        return Err(LinkError::OverridesFinal { class, method });
                    }
                }
            }
        }
        Ok(())
    }

    fn declared_fields(&self, file: &'static ClassFile, loader: LoaderRef) -> Vec<Declared> {
        let written = file.fields().map(|field| Declared {
            name: field.name(),
            descriptor: field.descriptor(),
            flags: field.flags(),
            index: Some(field.index() as u16),
        });
        let own = (file.name() == "java/lang/Class").then_some(&HUB_FIELD);
        let hidden = own.into_iter().chain(self.library.hidden_fields(file.name())).filter(|_| loader.is_boot());
        let flags = FieldFlags::PRIVATE | FieldFlags::SYNTHETIC;
        written.chain(hidden.map(|&(name, descriptor)| Declared { name, descriptor, flags, index: None })).collect()
    }

    /// The layout of an instance, and the offset or address of each field.
    fn place_fields(
        &self,
        superclass: Option<ClassRef>,
        fields: &[Declared],
    ) -> JavaResult<(InstanceLayout, Vec<u32>)> {
        let kinds: Vec<_> = fields.iter().filter(|field| !field.is_static()).map(Declared::storage).collect();
        let (layout, offsets) =
            superclass.map_or(&InstanceLayout::default(), |parent| &parent.get().layout).extend(&kinds);
        let mut offsets = offsets.into_iter();
        let place = |field: &Declared| match field.storage() {
            _ if !field.is_static() => Ok(offsets.next().expect("an offset for each instance field")),
            FieldKind::Reference => Ok(self.new_root(Ref::NULL)?.address()),
            _ => Ok(self.new_metadata(|heap| heap.new_static())?.address()),
        };
        Ok((layout, fields.iter().map(place).collect::<JavaResult<_>>()?))
    }
}

/// Whether a class that may be sealed allows `class` as a direct subtype.
fn permits(parent: ClassRef, class: ClassRef) -> bool {
    match parent.class_file().attributes().permitted_subclasses() {
        Ok(Some(permitted)) => parent.loader == class.loader && permitted.contains(&class.name),
        _ => true,
    }
}

/// How the collector treats the instances of one of the boot loader's classes, if not as plain ones.
fn special_kind(name: &str, offset_of: impl Fn(&str) -> Option<u16>) -> Option<Kind> {
    Some(match name {
        "java/lang/String" => Kind::String { value_offset: offset_of("value")?, coder_offset: offset_of("coder") },
        "java/lang/ref/SoftReference" => Kind::Soft { referent_offset: offset_of("referent")? },
        "java/lang/ref/WeakReference" => Kind::Weak { referent_offset: offset_of("referent")? },
        "java/lang/ref/PhantomReference" => Kind::Phantom { referent_offset: offset_of("referent")? },
        _ => return None,
    })
}
