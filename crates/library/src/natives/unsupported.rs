//! The natives of what Cortado leaves out. Each throws an exception that says so.

use cortado_runtime::natives::{NativeFn, variadic};
use cortado_runtime::{JavaResult, MethodRef, Obj, Unused, Value, Vm};

use super::table::{ClassNatives, natives, no, null, yes};

const NO_GRAPHICS: &str = "GUI, graphics and sound are not supported by Cortado";
const NO_SOCKETS: &str = "sockets are not supported by Cortado";

// Addresses and URLs work as values, and a program that only asks for its host's name can go on.
natives! {
    "java/net/InetAddress" | "java/net/InetAddressImplFactory" {
        "isIPv4Available" => yes,
        "isIPv6Supported" => no,
    }
    "java/lang/foreign/Linker" {
        replace "nativeLinker" => |vm: &Vm| JavaResult::<()>::Err(vm.throw(UNSUPPORTED, "foreign functions are not supported by Cortado")),
    }
    "java/net/Inet4AddressImpl" {
        "getLocalHostName" => |_: &Vm| rustix::system::uname().nodename().to_string_lossy().into_owned(),
        "lookupAllHostAddr" => |vm: &Vm, _: Unused, host: String| unknown_host(vm, &host),
        "getHostByAddr" => |vm: &Vm| unknown_host(vm, "address"),
    }
    "sun/nio/ch/InheritedChannel" {
        replace "getChannel" => null,
    }
}

pub(super) const FILES: &[&[ClassNatives]] = &[NATIVES];

/// The starts of class names.
const NETWORKING: [&str; 4] = ["java/net/", "jdk/net/", "sun/net/", "sun/nio/ch/"];
const GRAPHICS: [&str; 7] =
    ["java/awt/", "sun/awt/", "sun/font/", "sun/java2d/", "sun/print/", "com/sun/imageio/", "com/sun/media/sound/"];
const AGENTS: [&str; 2] = ["sun/instrument/", "sun/tools/attach/"];

/// The body for a native of this class that has no row.
pub(super) fn refusal(class_name: &str) -> Option<NativeFn> {
    let refusals: [(&[&str], NativeFn); 3] = [
        (&NETWORKING, variadic(|vm, method, _| refuse(vm, method, "java/net/SocketException", NO_SOCKETS))),
        (&GRAPHICS, variadic(|vm, method, _| refuse(vm, method, UNSUPPORTED, NO_GRAPHICS))),
        (&AGENTS, variadic(|vm, method, _| refuse(vm, method, UNSUPPORTED, "agents are not supported by Cortado"))),
    ];
    let covers = |prefixes: &[&str]| prefixes.iter().any(|prefix| class_name.starts_with(prefix));
    refusals.into_iter().find_map(|(prefixes, body)| covers(prefixes).then_some(body))
}

const UNSUPPORTED: &str = "java/lang/UnsupportedOperationException";

fn refuse(vm: &Vm, method: MethodRef, exception: &str, reason: &str) -> JavaResult<Value> {
    // An initialiser asks what the platform can do, and hears "nothing". An exception here would surface as a
    // `NoClassDefFoundError` that hides the reason.
    let is_setting_up = method.class.is_being_initialised() && (method.argument_words == 0 || method.name == "initIDs");
    if is_setting_up || method.name.ends_with("Supported0") {
        return Ok(Value::Void);
    }
    Err(vm.throw(exception, format!("{reason} ({}.{})", method.class, method.name)))
}

fn unknown_host(vm: &Vm, host: &str) -> JavaResult<Obj> {
    Err(vm.throw("java/net/UnknownHostException", format!("{host}: {NO_SOCKETS}")))
}
