//! The module system, which starts when something first needs it.
//!
//! Until then the library is told that it has started. Every class has the module that it will keep: an unnamed one, or a
//! stand-in for `java.base` that has only a name and gets the rest later. The few methods that would notice are guarded
//! (see [`is_guarded`]), and so is loading a class of any other module.

pub(crate) mod access;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use cortado_runtime::classes::Class;
use cortado_runtime::threads::ThreadRef;
use cortado_runtime::{ClassRef, JavaResult, LoaderRef, MethodRef, Obj, Value, Vm};
use rustc_hash::FxHashMap;

use self::access::Relations;
use crate::state::LibraryState;

pub(crate) const BASE: &str = "java.base";
/// The field of a named `Module` that holds its place among those defined, counting from one.
pub(crate) const NUMBER_FIELD: &str = "<number>";

/// More than building the boot layer ever holds at once.
const HEAP_TO_START: usize = 1 << 20;

pub(crate) struct NamedModule {
    pub object: Obj,
    pub name: String,
    pub version: Option<String>,
    pub loader: LoaderRef,
    pub relations: Relations,
}

#[derive(Default)]
struct Modules {
    base: OnceCell<Rc<NamedModule>>,
    defined: RefCell<Vec<Rc<NamedModule>>>,
    boot_unnamed: OnceCell<Obj>,
    /// Each package, such as `java/sql`, with the modules that have it: at most one for each loader.
    by_package: RefCell<FxHashMap<String, Vec<Rc<NamedModule>>>>,
    /// The id of the thread that is starting the module system.
    starter: Cell<Option<u64>>,
    waiting: RefCell<Vec<ThreadRef>>,
    postponed: RefCell<Vec<Postponed>>,
}

type Postponed = Box<dyn FnOnce(&Vm) -> JavaResult<()>>;

/// Whether a method must wait for the module system, through [`before_guarded`].
pub(crate) fn is_guarded(class: &Class, method: &str) -> bool {
    match class.name {
        "java/lang/Module" => {
            let needs_only_a_name = ["isNamed", "getName", "getClassLoader", "toString", "ensureNativeAccess"];
            !method.starts_with('<') && !needs_only_a_name.contains(&method)
        }
        "java/lang/ModuleLayer" => method == "boot",
        "jdk/internal/loader/BuiltinClassLoader" => method.starts_with("findResource") || method == "findClass",
        "jdk/internal/module/ServicesCatalog" => method.starts_with("getServicesCatalog"),
        _ => false,
    }
}

pub(crate) fn before_guarded(vm: &Vm, method: MethodRef, arguments: &[Value]) -> JavaResult<()> {
    let on_base =
        || matches!(arguments, [Value::Object(Some(module)), ..] if base(vm).is_ok_and(|it| it.object == *module));
    if vm.state().modules_started.get() || method.class.name == "java/lang/Module" && !on_base() {
        return Ok(());
    }
    ensure_started(vm)
}

/// Returns once the boot layer exists, or at once on the thread that is building it.
pub(crate) fn ensure_started(vm: &Vm) -> JavaResult<()> {
    start_by(vm, || {
        let layer: Obj =
            vm.call_static("jdk/internal/module/ModuleBootstrap", "boot", "()Ljava/lang/ModuleLayer;", &[])?;
        vm.set_static("java/lang/System", "bootLayer", layer)
    })
}

pub(crate) fn start_by(vm: &Vm, build_boot_layer: impl FnOnce() -> JavaResult<()>) -> JavaResult<()> {
    let (modules, started) = (vm.part::<Modules>(), &vm.state().modules_started);
    while modules.starter.get().is_some_and(|starter| starter != vm.thread().id()) {
        modules.waiting.borrow_mut().push(vm.current_thread());
        vm.suspend(None);
    }
    if started.get() || modules.starter.get().is_some() {
        return Ok(());
    }
    vm.ensure_free_heap(HEAP_TO_START)?;
    modules.starter.set(Some(vm.thread().id()));
    let start = || {
        build_boot_layer()?;
        modules.postponed.take().into_iter().try_for_each(|work| work(vm))
    };
    // Half a boot layer can be neither used nor finished.
    if let Err(thrown) = vm.with_room_to_spare(start) {
        vm.abort(format!("Error occurred during initialization of boot layer\n{}", vm.describe(&thrown)));
    }
    started.set(true);
    modules.starter.set(None);
    modules.waiting.take().iter().for_each(|thread| vm.wake(thread));
    Ok(())
}

/// Does `work` as the last step of starting the module system, or now if that is over.
pub(crate) fn when_started(vm: &Vm, work: impl FnOnce(&Vm) -> JavaResult<()> + 'static) -> JavaResult<()> {
    if vm.state().modules_started.get() {
        return work(vm);
    }
    vm.part::<Modules>().postponed.borrow_mut().push(Box::new(work));
    Ok(())
}

fn base(vm: &Vm) -> JavaResult<&Rc<NamedModule>> {
    let base = &vm.part::<Modules>().base;
    if let Some(base) = base.get() {
        return Ok(base);
    }
    // The first mirrors are made before any Java code can run.
    let object = vm.new_uninitialised(vm.boot_class("java/lang/Module")?)?;
    vm.set(&object, "name", vm.interned_string(BASE)?)?;
    vm.set(&object, "enableNativeAccess", true)?;
    let module = NamedModule {
        object,
        name: BASE.into(),
        version: None,
        loader: vm.boot_loader(),
        relations: Relations::default(),
    };
    Ok(base.get_or_init(|| Rc::new(module)))
}

/// Records a module that the library has just constructed.
pub(crate) fn define(vm: &Vm, module: NamedModule, packages: Vec<String>) -> JavaResult<()> {
    let module = if module.name == BASE && module.loader.is_boot() {
        let stand_in = base(vm)?;
        vm.set(&stand_in.object, "descriptor", vm.get::<Obj>(&module.object, "descriptor")?)?;
        stand_in.clone()
    } else {
        Rc::new(module)
    };
    let packages: Vec<_> = packages.iter().map(|package| package.replace('.', "/")).collect();
    if let Some((package, other)) = packages.iter().find_map(|it| Some((it, with_package(vm, module.loader, it)?))) {
        let (package, name, other) = (package.replace('/', "."), &module.name, &other.name);
        let problem = format!(
            "Package {package} for module {name} is already in another module, {other}, defined to the class loader"
        );
        return Err(vm.throw("java/lang/IllegalStateException", problem));
    }
    let defined = &vm.part::<Modules>().defined;
    defined.borrow_mut().push(module.clone());
    vm.set(&module.object, NUMBER_FIELD, defined.borrow().len() as i32)?;
    let mut by_package = vm.part::<Modules>().by_package.borrow_mut();
    packages.into_iter().for_each(|package| by_package.entry(package).or_default().push(module.clone()));
    Ok(())
}

/// `None` for an unnamed `Module`.
pub(crate) fn named(vm: &Vm, module: &Obj) -> JavaResult<Option<Rc<NamedModule>>> {
    let place = (vm.get::<i32>(module, NUMBER_FIELD)? as usize).checked_sub(1);
    Ok(place.map(|place| vm.part::<Modules>().defined.borrow()[place].clone()))
}

pub(crate) fn set_boot_unnamed(vm: &Vm, module: Obj) {
    vm.part::<Modules>().boot_unnamed.get_or_init(|| module);
}

/// The loader's named module that has a package such as `java/sql`.
pub(crate) fn with_package(vm: &Vm, loader: LoaderRef, package: &str) -> Option<Rc<NamedModule>> {
    vm.part::<Modules>().by_package.borrow().get(package)?.iter().find(|module| module.loader == loader).cloned()
}

/// `None` for a class in an unnamed module.
pub(crate) fn named_module_of(vm: &Vm, class: ClassRef) -> JavaResult<Option<Rc<NamedModule>>> {
    if vm.jdk().is_none() {
        return Ok(None);
    }
    let found = with_package(vm, class.loader, class.package());
    let in_base = || class.innermost().is_primitive() || class.loader.is_boot() && !vm.state().modules_started.get();
    Ok(if found.is_none() && in_base() { Some(base(vm)?.clone()) } else { found })
}

/// The class's `java.lang.Module`.
pub(crate) fn module_of(vm: &Vm, class: ClassRef) -> JavaResult<Option<Obj>> {
    match (named_module_of(vm, class)?, vm.loader_object(class.loader)) {
        (Some(module), _) => Ok(Some(module.object.clone())),
        (None, Some(loader)) => vm.get(&loader, "unnamedModule"),
        (None, None) => Ok(vm.part::<Modules>().boot_unnamed.get().cloned()),
    }
}

impl NamedModule {
    pub fn version(&self, vm: &Vm) -> Option<String> {
        // The stand-in has no descriptor to tell it.
        let of_base = || vm.get_static("java/lang/VersionProps", "java_version").ok();
        if self.name == BASE { of_base() } else { self.version.clone() }
    }

    /// Whether it is a part of the JDK that cannot be upgraded, so that messages leave its version out.
    pub fn is_fixed(&self, vm: &Vm) -> bool {
        is_fixed(vm, &self.name)
    }
}

pub(crate) fn is_fixed(vm: &Vm, module: &str) -> bool {
    module != "java.compiler" && vm.jdk().is_some_and(|jdk| jdk.image().resource(module, "module-info.class").is_some())
}
