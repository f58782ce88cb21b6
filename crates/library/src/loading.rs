//! Finds classes for loaders. The boot, platform and application loaders are served here in Rust, and the rest are asked.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use cortado_runtime::classes::Origin;
use cortado_runtime::{ClassRef, JavaResult, LoaderRef, Obj, Vm};
use rustc_hash::FxHashMap;

use crate::sources::{Jdk, PathClass, SourceError};
use crate::state::LibraryState;
use crate::{embedded, modules};

/// The field of a `ClassLoader` that holds its place among those bound, counting from one.
pub(crate) const LOADER_FIELD: &str = "<loader>";

/// The jar or folder that a class on the class path came from.
#[derive(Clone)]
pub(crate) struct Location {
    pub path: Arc<Path>,
    pub is_jar: bool,
}

#[derive(Default)]
struct Loaders {
    application: OnceCell<LoaderRef>,
    platform: Cell<Option<LoaderRef>>,
    bound: RefCell<Vec<LoaderRef>>,
    locations: RefCell<FxHashMap<ClassRef, Location>>,
    /// The first class of each package on the class path, and whether the loader's object has been told of it.
    packages: RefCell<FxHashMap<&'static str, (ClassRef, bool)>>,
}

pub fn application_loader(vm: &Vm) -> LoaderRef {
    *vm.part::<Loaders>().application.get_or_init(|| vm.new_loader())
}

/// Loads a class of the program or the library, by a name like `java/util/List` or `java.util.List`.
pub fn load_class(vm: &Vm, name: &str) -> JavaResult<ClassRef> {
    vm.load_class(application_loader(vm), &name.replace('.', "/"))
}

/// Has the library make the platform and application loaders' objects, and returns the latter.
pub(crate) fn create_builtin_loaders(vm: &Vm) -> JavaResult<Obj> {
    let builtin = |name| vm.get_static::<Obj>("jdk/internal/loader/ClassLoaders", name);
    let application = builtin("APP_LOADER")?;
    bind(vm, application_loader(vm), &application)?;
    vm.part::<Loaders>().platform.set(Some(loader_of(vm, Some(&builtin("PLATFORM_LOADER")?))?));
    Ok(application)
}

/// The runtime's record of a `ClassLoader`, where null is the boot loader.
pub(crate) fn loader_of(vm: &Vm, object: Option<&Obj>) -> JavaResult<LoaderRef> {
    let Some(object) = object else { return Ok(vm.boot_loader()) };
    match vm.get::<i64>(object, LOADER_FIELD)? {
        0 => bind(vm, vm.new_loader(), object),
        place => Ok(vm.part::<Loaders>().bound.borrow()[place as usize - 1]),
    }
}

fn bind(vm: &Vm, loader: LoaderRef, object: &Obj) -> JavaResult<LoaderRef> {
    vm.set_loader_object(loader, object)?;
    let bound = &vm.part::<Loaders>().bound;
    bound.borrow_mut().push(loader);
    let place = bound.borrow().len() as i64;
    vm.set(object, LOADER_FIELD, place)?;
    Ok(loader)
}

pub(crate) fn is_platform_loader(vm: &Vm, loader: LoaderRef) -> bool {
    vm.part::<Loaders>().platform.get() == Some(loader)
}

pub(crate) fn find(vm: &Vm, loader: LoaderRef, name: &str) -> JavaResult<Option<ClassRef>> {
    let is_application = loader == application_loader(vm);
    if !(loader.is_boot() || is_application || is_platform_loader(vm, loader)) {
        return ask(vm, loader, name);
    }
    if let Some(class) = vm.boot_loader().find_loaded(name) {
        return Ok(Some(class));
    }
    let in_library = match vm.jdk() {
        Some(jdk) => find_in_jdk(vm, jdk, loader, name)?,
        None => find_embedded(vm, name)?,
    };
    match in_library {
        Search::Found(class) => Ok(Some(class)),
        Search::NotItsPackage if is_application => find_on_class_path(vm, loader, name),
        _ => Ok(None),
    }
}

enum Search {
    Found(ClassRef),
    /// The package is the library's, so nothing else may supply the class.
    Missing,
    NotItsPackage,
}

fn find_in_jdk(vm: &Vm, jdk: &Jdk, asker: LoaderRef, name: &str) -> JavaResult<Search> {
    let package = name.rsplit_once('/').map_or("", |(package, _)| package);
    let Some(found) = jdk.image().class(name).filter(|_| !package.contains('.')) else {
        let reserved = name.starts_with("java/") || jdk.image().module_of(package).is_some();
        return Ok(if reserved { Search::Missing } else { Search::NotItsPackage });
    };
    let loader = if found.module == modules::BASE {
        Some(vm.boot_loader())
    } else {
        modules::ensure_started(vm)?;
        let builtin = [Some(vm.boot_loader()), vm.part::<Loaders>().platform.get(), Some(application_loader(vm))];
        builtin.into_iter().flatten().find(|&loader| modules::with_package(vm, loader, package).is_some())
    };
    match loader {
        // The module is not in the boot layer.
        None => Ok(Search::NotItsPackage),
        Some(loader) if asker.is_boot() && !loader.is_boot() => Ok(Search::Missing),
        Some(loader) => define_once(vm, loader, name, found.bytes, true).map(Search::Found),
    }
}

fn find_embedded(vm: &Vm, name: &str) -> JavaResult<Search> {
    match embedded::class_bytes(name) {
        Some(bytes) => define_once(vm, vm.boot_loader(), name, bytes, true).map(Search::Found),
        None if name.starts_with("java/") => Err(vm.throw(
            "java/lang/NoClassDefFoundError",
            format!("{name} is not in the embedded library; point at a JDK with --jdk DIR or JAVA_HOME"),
        )),
        None => Ok(Search::NotItsPackage),
    }
}

fn find_on_class_path(vm: &Vm, loader: LoaderRef, name: &str) -> JavaResult<Option<ClassRef>> {
    let unreadable = |error: SourceError| vm.throw("java/lang/NoClassDefFoundError", format!("{name}: {error}"));
    let found = vm.settings().class_path.class(name).map_err(unreadable)?;
    let Some(PathClass { bytes, location, in_jar }) = found else { return Ok(None) };
    let class = define_once(vm, loader, name, bytes, false)?;
    let loaders = vm.part::<Loaders>();
    loaders.locations.borrow_mut().insert(class, Location { path: location, is_jar: in_jar });
    loaders.packages.borrow_mut().entry(class.package()).or_insert((class, false));
    Ok(Some(class))
}

/// Loading a supertype can give another thread a turn, in which it may define the same class.
fn define_once(vm: &Vm, loader: LoaderRef, name: &str, bytes: Bytes, trusted: bool) -> JavaResult<ClassRef> {
    loader.find_loaded(name).map_or_else(
        || {
            let defined = vm.define_class(bytes, Origin { trusted, ..Origin::new(loader, Some(name)) });
            defined.or_else(|thrown| loader.find_loaded(name).ok_or(thrown))
        },
        Ok,
    )
}

fn ask(vm: &Vm, loader: LoaderRef, name: &str) -> JavaResult<Option<ClassRef>> {
    let object = vm.loader_object(loader).expect("a program's loader has an object");
    let load =
        || vm.call_virtual(&object, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", &[&name.replace('/', ".")]);
    match vm.get::<Option<Obj>>(&object, "parallelLockMap")? {
        Some(_) => load(),
        None => vm.synchronized(&object, load),
    }
}

/// `None` unless the class came from the class path.
pub(crate) fn location_of(vm: &Vm, class: ClassRef) -> Option<Location> {
    vm.part::<Loaders>().locations.borrow().get(&class).cloned()
}

/// A class of each package on the class path that no earlier call has returned.
pub(crate) fn take_new_packages(vm: &Vm) -> Vec<ClassRef> {
    let mut packages = vm.part::<Loaders>().packages.borrow_mut();
    packages.values_mut().filter_map(|(class, told)| (!std::mem::replace(told, true)).then_some(*class)).collect()
}
