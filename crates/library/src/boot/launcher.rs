//! Finds and calls `main`, with the `java` launcher's rules and messages.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use cortado_classfile::{MethodFlags, Primitive};
use cortado_runtime::{ClassRef, JavaResult, MethodRef, Obj, Thrown, Vm};

use crate::loading;
use crate::state::LibraryState;

const WITH_ARGUMENTS: &str = "([Ljava/lang/String;)V";
const DEFINE_AS: &str = "please define the main method as:\n   public static void main(String[] args)";
/// The first release in which `main` need not be public or static, nor take arguments.
const FLEXIBLE_MAIN: u32 = 25;

pub(crate) struct Main {
    class: ClassRef,
    method: MethodRef,
}

impl Main {
    /// An error is what to tell the user.
    pub fn find(vm: &Vm, name: &str) -> Result<Self, String> {
        let class = load(vm, name)?;
        vm.verify(class).map_err(|thrown| {
            format!("Unable to initialize main class {class}\nCaused by: {}", vm.describe(&thrown))
        })?;
        let is_flexible = vm.release() >= FLEXIBLE_MAIN;
        let usable = |method: &MethodRef| {
            let inherited = method.class == class || !(method.is_static() && method.class.is_interface());
            inherited && if is_flexible { !method.is_private() } else { method.flags.contains(MethodFlags::PUBLIC) }
        };
        let descriptors = [WITH_ARGUMENTS].into_iter().chain(is_flexible.then_some("()V"));
        let mut candidates = descriptors.filter_map(|descriptor| vm.find_method(class, "main", descriptor));
        match candidates.find(usable) {
            Some(method) if method.is_static() => Ok(Self { class, method }),
            Some(_) if !is_flexible => Err(format!("Main method is not static in class {class}, {DEFINE_AS}")),
            Some(method) if vm.find_method(class, "<init>", "()V").is_some_and(|it| !it.is_private()) => {
                Ok(Self { class, method })
            }
            Some(_) => Err(format!("no non-private zero argument constructor found in class {class}")),
            None => Err(format!("Main method not found in class {class}, {DEFINE_AS}")),
        }
    }

    pub fn call(&self, vm: &Vm, arguments: &[OsString]) -> JavaResult<()> {
        vm.initialise(self.class)?;
        let mut values = Vec::new();
        if !self.method.is_static() {
            values.push(vm.construct(self.class, "()V", &[])?);
        }
        if self.method.descriptor == WITH_ARGUMENTS {
            values.push(vm.new_array_of(vm.core().string, arguments.iter().map(|text| decode(vm, text)))?);
        }
        vm.call(self.method, &values.iter().map(|value| value as _).collect::<Vec<_>>())
    }
}

fn load(vm: &Vm, name: &str) -> Result<ClassRef, String> {
    let binary_name = name.replace('/', ".");
    let load = || {
        let loader = match vm.jdk() {
            Some(_) => loading::loader_of(vm, Some(&vm.get_static("java/lang/ClassLoader", "scl")?))?,
            None => loading::application_loader(vm),
        };
        vm.try_load_class(loader, &name.replace('.', "/"))
    };
    let not_found = |cause: String| format!("Could not find or load main class {binary_name}\nCaused by: {cause}");
    let is_absence =
        |thrown: &Thrown| !thrown.is("java/lang/LinkageError") || thrown.is("java/lang/NoClassDefFoundError");
    match load() {
        Ok(Some(class)) => Ok(class),
        Ok(None) => Err(not_found(format!("java.lang.ClassNotFoundException: {binary_name}"))),
        Err(thrown) if is_absence(&thrown) => Err(not_found(vm.describe(&thrown))),
        Err(thrown) => {
            Err(format!("LinkageError occurred while loading main class {binary_name}\n\t{}", vm.describe(&thrown)))
        }
    }
}

/// An argument's bytes are in the locale's encoding.
fn decode(vm: &Vm, argument: &OsString) -> JavaResult<Obj> {
    if argument.is_ascii() || vm.jdk().is_none() {
        return vm.new_string(&argument.to_string_lossy());
    }
    let descriptor = "(Ljava/lang/String;)Ljava/lang/String;";
    let encoding: Obj = vm.call_static("java/lang/System", "getProperty", descriptor, &[&"sun.jnu.encoding"])?;
    let bytes = vm.new_primitive_array(Primitive::Byte, argument.as_bytes())?;
    vm.construct(vm.core().string, "([BLjava/lang/String;)V", &[&bytes, &encoding])
}
