//! Defining and finding classes, and what a loader would have recorded had it loaded the class path itself.

use std::ops::Range;

use bytes::Bytes;
use cortado_classfile::Primitive;
use cortado_runtime::classes::Origin;
use cortado_runtime::{ClassRef, JavaResult, LoaderRef, MethodRef, Null, Obj, Unused, Value, Vm};

use crate::loading::{self, Location};
use crate::modules;
use crate::natives::table::{natives, nothing};
use crate::state::LibraryState;

/// The flags of `defineClass0`, from `MethodHandleNatives.Constants`.
const NESTMATE: i32 = 1;
const HIDDEN: i32 = 2;

natives! {
    "java/lang/Class" {
        "forName0" => for_name,
        "getProtectionDomain0" => protection_domain,
        before "getProtectionDomain" => prepare_protection_domain,
    }
    "java/lang/ClassLoader" {
        "defineClass0" => define_for_lookup,
        "defineClass1" => define_from_array,
        "defineClass2" => define_from_buffer,
        "findBootstrapClass" => |vm: &Vm, name: String| find(vm, vm.boot_loader(), &name),
        "findLoadedClass0" => find_loaded,
        "retrieveDirectives" => assertion_directives,
        before "definePackage(Ljava/lang/Class;" | "getDefinedPackage" | "packages" => define_class_path_packages,
        replace "loadLibrary(Ljava/lang/Class;Ljava/lang/String;" => load_library,
        replace "loadLibrary(Ljava/lang/Class;Ljava/io/File;" => load_library_file,
    }
    "jdk/internal/loader/BuiltinClassLoader" {
        replace "loadClassOrNull(Ljava/lang/String;Z" | "findClassOnClassPathOrNull" => find_builtin,
        replace "findClassInModuleOrNull" => |vm: &Vm, loader, _: Unused, name| find_builtin(vm, loader, name),
    }
    "jdk/internal/loader/URLClassPath" {
        or_else "<init>(Ljava/lang/String;Z" => postpone_class_path,
    }
    "jdk/internal/loader/BootLoader" {
        replace "loadLibrary" => nothing,
    }
    "jdk/internal/misc/Unsafe" {
        "defineClass0" => |vm: &Vm, _: Unused, name, bytes, offset, length, loader, domain| {
            define_from_array(vm, loader, name, bytes, offset, length, domain)
        },
    }
}

fn internal_name(name: &str) -> String {
    name.replace('.', "/")
}

/// By a binary name, such as `java.util.List` or `[Ljava.util.List;`.
fn find(vm: &Vm, loader: LoaderRef, name: &str) -> JavaResult<Option<ClassRef>> {
    if name.contains('/') { Ok(None) } else { vm.try_load_class(loader, &internal_name(name)) }
}

fn find_builtin(vm: &Vm, loader: Obj, name: String) -> JavaResult<Option<ClassRef>> {
    if name.starts_with('[') { Ok(None) } else { find(vm, loading::loader_of(vm, Some(&loader))?, &name) }
}

fn find_loaded(vm: &Vm, loader: Obj, name: Option<String>) -> JavaResult<Option<ClassRef>> {
    let loader = loading::loader_of(vm, Some(&loader))?;
    Ok(name.and_then(|name| loader.find_loaded(&internal_name(&name))))
}

fn for_name(vm: &Vm, name: String, initialise: bool, loader: Option<Obj>) -> JavaResult<ClassRef> {
    let loader = loading::loader_of(vm, loader.as_ref())?;
    let Some(class) = find(vm, loader, &name)? else {
        let element = name.trim_start_matches('[').strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        let missing = element.filter(|_| name.starts_with('[')).unwrap_or(&name);
        let missing = if loader.is_boot() { &internal_name(missing) } else { missing };
        return Err(vm.throw("java/lang/ClassNotFoundException", missing));
    };
    if initialise {
        vm.initialise(class)?;
    }
    Ok(class)
}

fn checked_range(vm: &Vm, offset: i32, length: i32, capacity: usize) -> JavaResult<Range<usize>> {
    let range =
        usize::try_from(offset).ok().zip(usize::try_from(length).ok()).map(|(start, length)| start..start + length);
    range.filter(|range| range.end <= capacity).ok_or_else(|| {
        let (end, class) = (i64::from(offset) + i64::from(length), "java/lang/ArrayIndexOutOfBoundsException");
        vm.throw(class, format!("Array region {offset}..{end} out of bounds for length {capacity}"))
    })
}

fn copy_of(vm: &Vm, array: &Obj, offset: i32, length: i32) -> JavaResult<Bytes> {
    let range = checked_range(vm, offset, length, array.length())?;
    Ok(array.with_elements(|bytes: &mut [u8]| Bytes::copy_from_slice(&bytes[range])))
}

fn origin<'a>(vm: &Vm, loader: Option<&Obj>, name: Option<&'a str>) -> JavaResult<Origin<'a>> {
    // The accessors that reflection generates break the rules of access and of construction by design.
    let trusted = loader.is_none_or(|loader| {
        loader.class().is_trusted() && loader.class().name == "jdk/internal/reflect/DelegatingClassLoader"
    });
    Ok(Origin { trusted, ..Origin::new(loading::loader_of(vm, loader)?, name) })
}

fn define(vm: &Vm, bytes: Bytes, origin: Origin<'_>, domain: Option<Obj>) -> JavaResult<ClassRef> {
    let class = vm.define_class(bytes, origin)?;
    vm.set(&vm.mirror(class)?, "protectionDomain", domain)?;
    Ok(class)
}

fn define_from_array(
    vm: &Vm,
    loader: Option<Obj>,
    name: Option<String>,
    bytes: Obj,
    offset: i32,
    length: i32,
    domain: Option<Obj>,
) -> JavaResult<ClassRef> {
    let name = name.as_deref().map(internal_name);
    define(vm, copy_of(vm, &bytes, offset, length)?, origin(vm, loader.as_ref(), name.as_deref())?, domain)
}

fn define_from_buffer(
    vm: &Vm,
    loader: Option<Obj>,
    name: Option<String>,
    buffer: Obj,
    offset: i32,
    length: i32,
    domain: Option<Obj>,
) -> JavaResult<ClassRef> {
    let bytes = vm.new_array(vm.primitive_array_class(Primitive::Byte), length)?;
    vm.call_virtual::<()>(&buffer, "get", "(I[B)Ljava/nio/ByteBuffer;", &[&offset, &bytes])?;
    define_from_array(vm, loader, name, bytes, 0, length, domain)
}

#[expect(clippy::too_many_arguments, reason = "the Java method has them")]
fn define_for_lookup(
    vm: &Vm,
    loader: Option<Obj>,
    lookup: ClassRef,
    name: Option<String>,
    bytes: Obj,
    offset: i32,
    length: i32,
    domain: Option<Obj>,
    initialise: bool,
    flags: i32,
    class_data: Option<Obj>,
) -> JavaResult<ClassRef> {
    let name = name.as_deref().map(internal_name);
    let origin = Origin {
        hidden: flags & HIDDEN != 0,
        nest_host: (flags & NESTMATE != 0).then(|| vm.nest_host(lookup)).transpose()?,
        ..origin(vm, loader.as_ref(), name.as_deref())?
    };
    let class = define(vm, copy_of(vm, &bytes, offset, length)?, origin, domain)?;
    vm.set(&vm.mirror(class)?, "classData", class_data)?;
    vm.verify(class)?;
    if initialise {
        vm.initialise(class)?;
    }
    Ok(class)
}

/// The application loader's own view of the class path serves only for resources, and those wait for the module system.
fn postpone_class_path(vm: &Vm, constructor: MethodRef, arguments: &[Value]) -> JavaResult<Option<Value>> {
    let arguments = arguments.to_vec();
    modules::when_started(vm, move |vm| vm.call_with_values(vm.without_native(constructor), &arguments).map(drop))?;
    Ok(Some(Value::Void))
}

fn url_of(vm: &Vm, location: &Location) -> JavaResult<Obj> {
    let path = location.path.to_string_lossy().into_owned();
    let file = vm.construct(vm.boot_class("java/io/File")?, "(Ljava/lang/String;)V", &[&path])?;
    vm.call_static("sun/net/www/ParseUtil", "fileToEncodedURL", "(Ljava/io/File;)Ljava/net/URL;", &[&file])
}

/// A class that was loaded in Rust gets its domain when that is first asked for.
fn protection_domain(vm: &Vm, class: ClassRef) -> JavaResult<Option<Obj>> {
    let (class, mirror) = (class.innermost(), vm.mirror(class.innermost())?);
    let known: Option<Obj> = vm.get(&mirror, "protectionDomain")?;
    let Some(loader) = vm.loader_object(class.loader).filter(|_| known.is_none()) else { return Ok(known) };
    if class.is_hidden && vm.nest_host(class)? != class {
        return protection_domain(vm, vm.nest_host(class)?);
    }
    let url = match (loading::location_of(vm, class), modules::named_module_of(vm, class)?) {
        (Some(location), _) => url_of(vm, &location)?,
        (None, Some(module)) if class.is_trusted() => {
            vm.construct(vm.boot_class("java/net/URL")?, "(Ljava/lang/String;)V", &[&format!("jrt:/{}", module.name)])?
        }
        _ => return Ok(None),
    };
    let source = vm.boot_class("java/security/CodeSource")?;
    let source = vm.construct(source, "(Ljava/net/URL;[Ljava/security/CodeSigner;)V", &[&url, &Null])?;
    let descriptor = "(Ljava/security/CodeSource;)Ljava/security/ProtectionDomain;";
    let domain: Obj = vm.call_virtual(&loader, "getProtectionDomain", descriptor, &[&source])?;
    vm.set(&mirror, "protectionDomain", &domain)?;
    Ok(Some(domain))
}

fn prepare_protection_domain(vm: &Vm, _: MethodRef, arguments: &[Value]) -> JavaResult<()> {
    let [Value::Object(Some(mirror))] = arguments else { return Ok(()) };
    let class = vm.mirrored_class(mirror).expect("the receiver is a class");
    vm.set(mirror, "protectionDomain", protection_domain(vm, class)?)
}

/// Gives each package on the class path its `Package`, with what its jar's manifest says of it.
fn define_class_path_packages(vm: &Vm, _: MethodRef, _: &[Value]) -> JavaResult<()> {
    let Some(loader) = vm.loader_object(loading::application_loader(vm)) else { return Ok(()) };
    for class in loading::take_new_packages(vm) {
        let Some(location) = loading::location_of(vm, class).filter(|_| !class.package().is_empty()) else { continue };
        let manifest = if location.is_jar { manifest_of(vm, &location)? } else { None };
        let descriptor = "(Ljava/lang/String;Ljava/util/jar/Manifest;Ljava/net/URL;)Ljava/lang/Package;";
        let (name, url) = (class.package().replace('/', "."), url_of(vm, &location)?);
        vm.call_virtual::<()>(&loader, "defineOrCheckPackage", descriptor, &[&name, &manifest, &url])?;
    }
    Ok(())
}

fn manifest_of(vm: &Vm, jar: &Location) -> JavaResult<Option<Obj>> {
    let path = jar.path.to_string_lossy().into_owned();
    let jar = vm.construct(vm.boot_class("java/util/jar/JarFile")?, "(Ljava/lang/String;Z)V", &[&path, &false])?;
    let manifest = vm.call_virtual(&jar, "getManifest", "()Ljava/util/jar/Manifest;", &[]);
    vm.call_virtual::<()>(&jar, "close", "()V", &[]).and(manifest)
}

/// The JDK's own libraries are the natives table.
fn load_library(vm: &Vm, caller: Option<ClassRef>, name: String) -> JavaResult<Null> {
    if caller.is_some_and(|caller| caller.is_trusted()) {
        return Ok(Null);
    }
    Err(vm.throw("java/lang/UnsatisfiedLinkError", format!("cannot load {name}: JNI libraries are not supported")))
}

fn load_library_file(vm: &Vm, caller: Option<ClassRef>, file: Obj) -> JavaResult<Null> {
    load_library(vm, caller, vm.get(&file, "path")?)
}

fn assertion_directives(vm: &Vm) -> JavaResult<Obj> {
    let directives = vm.new_instance(vm.boot_class("java/lang/AssertionStatusDirectives")?)?;
    let (packages, classes): (Vec<_>, Vec<_>) =
        vm.settings().named_assertions().partition(|(name, _)| name.ends_with("..."));
    let boolean = vm.primitive_class(Some(Primitive::Boolean));
    for (names, switches, list) in [("packages", "packageEnabled", packages), ("classes", "classEnabled", classes)] {
        let texts = list.iter().map(|(name, _)| name.trim_end_matches("..."));
        vm.set(&directives, names, vm.new_array_of(vm.core().string, texts)?)?;
        vm.set(&directives, switches, vm.new_array_of(boolean, list.iter().map(|&(_, enabled)| enabled))?)?;
    }
    vm.set(&directives, "deflt", vm.settings().asserts_by_default(false))?;
    Ok(directives)
}
