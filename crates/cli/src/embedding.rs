//! A VM inside another program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use cortado_classfile::{FieldType, Primitive};
use cortado_library::Settings;
use cortado_library::sources::{ClassPath, Jdk, JdkChoice, Program, SourceError, Target};
use cortado_runtime::{ClassRef, JavaResult, MethodRef, Options, Tier, ToJava, Vm};
use thiserror::Error;

/// Why a [`Jvm`] could not be built, or a call gave no result.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum JvmError {
    /// The JDK or the program could not be read or compiled.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The heap could not be reserved. All the VMs of a process share the low 4 GiB of its addresses.
    #[error("{0}")]
    Create(String),
    /// An exception came out of the call, or the VM has stopped, as it does on `System.exit`.
    #[error("{0}")]
    Java(String),
    #[error("{class} has no static method {method} that takes {arguments:?}")]
    NoSuchMethod { class: String, method: String, arguments: Vec<Value> },
}

/// An argument or a result. An object other than a string comes back as what its `toString` gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Void,
    Boolean(bool),
    /// Also a `byte`, `short` or `char` that a method returns.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(String),
    Null,
}

macro_rules! values_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
values_from!(bool => Boolean, i32 => Int, i64 => Long, f32 => Float, f64 => Double, String => String, &str => String);

/// Chooses what a [`Jvm`] runs, and on what.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    jdk: JdkChoice,
    class_path: Option<OsString>,
    program: Option<PathBuf>,
    properties: Vec<(String, String)>,
    options: Options,
}

impl Builder {
    /// The JDK whose class library to use. The default is `JAVA_HOME`, then the `java` on `PATH`, then the embedded library.
    pub fn jdk(self, home: impl Into<PathBuf>) -> Self {
        Self { jdk: JdkChoice::Home(home.into()), ..self }
    }

    /// Uses the few classes that are built into Cortado, and no JDK.
    pub fn embedded_library(self) -> Self {
        Self { jdk: JdkChoice::Embedded, ..self }
    }

    /// Folders and jars, as after `-cp`.
    pub fn class_path(self, list: impl Into<OsString>) -> Self {
        Self { class_path: Some(list.into()), ..self }
    }

    /// A `.j`, `.java`, `.class` or `.jar` file, whose classes come ahead of the class path.
    pub fn program(self, file: impl AsRef<Path>) -> Self {
        Self { program: Some(file.as_ref().into()), ..self }
    }

    /// As `-Dname=value`.
    pub fn property(mut self, name: &str, value: &str) -> Self {
        self.properties.push((name.into(), value.into()));
        self
    }

    /// As `-Xmx`. Set it if the process will have several VMs, because the default may take half of their addresses.
    pub fn max_heap(mut self, bytes: usize) -> Self {
        self.options.max_heap = Some(bytes);
        self
    }

    /// The highest tier used.
    pub fn tier(mut self, tier: Tier) -> Self {
        self.options.tier = tier;
        self
    }

    pub fn build(self) -> Result<Jvm, JvmError> {
        let jdk = Jdk::find(&self.jdk)?;
        let list = self.class_path.unwrap_or_default();
        let class_path = match self.program.map(|file| Target::from(file.as_os_str())) {
            None => ClassPath::parse(&list, jdk.as_ref()),
            Some(Target::MainClass(name)) => {
                return Err(JvmError::Create(format!("{name} is not a .j, .java, .class or .jar file")));
            }
            // It needs no Main-Class to be called into.
            Some(Target::Jar(jar)) => ClassPath::parse(&[jar.as_os_str(), &list].join(":".as_ref()), jdk.as_ref()),
            Some(file) => Program::open(&file, Some(&list), jdk.as_ref())?.class_path,
        };
        let settings =
            Settings { properties: self.properties, handle_signals: false, ..Settings::new(jdk, class_path) };
        cortado_library::Jvm::new(self.options, settings).map(Jvm).map_err(|error| JvmError::Create(error.to_string()))
    }
}

/// A Java virtual machine. It stays on the thread that built it, and Java code runs only during a call.
pub struct Jvm(cortado_library::Jvm);

impl Jvm {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Loads and initialises a class, named as `java.util.Map$Entry` is, and calls one of its static methods. Of several
    /// with that name, it is the first whose parameters have exactly the types of the arguments, or can hold them.
    pub fn call_static(&self, class: &str, method: &str, arguments: &[Value]) -> Result<Value, JvmError> {
        let (class, method, arguments) = (class.to_owned(), method.to_owned(), arguments.to_vec());
        let call = self.0.run(move |vm| {
            let holder = cortado_library::load_class(vm, &class.replace('.', "/"))?;
            match find_static(vm, holder, &method, &arguments) {
                Some(found) => call(vm, found, &arguments).map(Ok),
                None => Ok(Err(JvmError::NoSuchMethod { class, method, arguments })),
            }
        });
        call.map_err(|failure| JvmError::Java(failure.to_string()))?
    }

    /// Runs a class as `java` would, until its threads end or it exits, and gives the exit code.
    pub fn run_main(self, class: &str, arguments: &[&str]) -> Result<i32, JvmError> {
        let arguments = Vec::from_iter(arguments.iter().map(OsString::from));
        self.0.run_main(&class.replace('.', "/"), &arguments).map_err(JvmError::Java)
    }
}

fn find_static(vm: &Vm, class: ClassRef, name: &str, arguments: &[Value]) -> Option<MethodRef> {
    let fits = |method: &MethodRef| {
        let parameters = method.method_type().parameters();
        parameters.clone().count() == arguments.len()
            && arguments.iter().zip(parameters).all(|(it, wanted)| it.fits(wanted))
    };
    let methods = class.ancestors().flat_map(|class| vm.declared_methods(class));
    methods.filter(|method| method.is_static() && method.name == name && !name.starts_with('<')).find(fits)
}

fn call(vm: &Vm, method: MethodRef, arguments: &[Value]) -> JavaResult<Value> {
    use cortado_runtime::Value as Java;
    let arguments = arguments.iter().map(|argument| argument.to_java(vm)).collect::<JavaResult<Vec<_>>>()?;
    Ok(match vm.call_with_values(method, &arguments)? {
        Java::Void => Value::Void,
        Java::Int(value) if method.descriptor.ends_with(")Z") => Value::Boolean(value != 0),
        Java::Int(value) => Value::Int(value),
        Java::Long(value) => Value::Long(value),
        Java::Float(value) => Value::Float(value),
        Java::Double(value) => Value::Double(value),
        Java::Object(None) => Value::Null,
        Java::Object(Some(object)) => vm
            .call_virtual::<Option<String>>(&object, "toString", "()Ljava/lang/String;", &[])?
            .map_or(Value::Null, Value::String),
    })
}

impl Value {
    fn fits(&self, parameter: FieldType<'_>) -> bool {
        let holders_of_strings = ["java/lang/String", "java/lang/CharSequence", "java/lang/Object"];
        match (self, parameter.primitive()) {
            (Self::Boolean(_), Some(Primitive::Boolean))
            | (Self::Int(_), Some(Primitive::Int))
            | (Self::Long(_), Some(Primitive::Long))
            | (Self::Float(_), Some(Primitive::Float))
            | (Self::Double(_), Some(Primitive::Double))
            | (Self::Null, None) => true,
            (Self::String(_), None) => parameter.class_name().is_some_and(|name| holders_of_strings.contains(&name)),
            _ => false,
        }
    }

    fn to_java(&self, vm: &Vm) -> JavaResult<cortado_runtime::Value> {
        match self {
            Self::Void => ().to_value(vm),
            Self::Boolean(value) => value.to_value(vm),
            Self::Int(value) => value.to_value(vm),
            Self::Long(value) => value.to_value(vm),
            Self::Float(value) => value.to_value(vm),
            Self::Double(value) => value.to_value(vm),
            Self::String(text) => text.to_value(vm),
            Self::Null => None::<&str>.to_value(vm),
        }
    }
}
