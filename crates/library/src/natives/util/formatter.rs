//! Formats numbers in English without starting the module system.
//!
//! For `%d` or `%f`, `Formatter` asks the locale for its digits and separators, and the locale providers start every module
//! to find them. That takes longer than all the rest of a short program.

use cortado_runtime::{JavaResult, MethodRef, Obj, Value, Vm};

use crate::natives::table::natives;
use crate::stack;
use crate::state::LibraryState;

/// All that `Formatter` reads of a `DecimalFormatSymbols`, as every provider of the JDK's has it for English.
const ENGLISH: [(&str, u8); 4] =
    [("zeroDigit", b'0'), ("groupingSeparator", b','), ("decimalSeparator", b'.'), ("minusSign", b'-')];

natives! {
    "java/text/DecimalFormatSymbols" {
        or_else "getInstance(Ljava/util/Locale;" => english_symbols,
    }
}

fn english_symbols(vm: &Vm, method: MethodRef, arguments: &[Value]) -> JavaResult<Option<Value>> {
    let [Value::Object(Some(locale))] = arguments else { return Ok(None) };
    let caller = || stack::find_frame(vm, |frame| Some(frame.method.class).filter(|&class| class != method.class));
    let for_formatter = || caller().is_some_and(|class| class.name.split('$').next() == Some("java/util/Formatter"));
    if vm.state().modules_started.get() || !for_formatter() || !is_plain_english(vm, locale)? || has_own_providers(vm)?
    {
        return Ok(None);
    }
    let symbols = vm.new_instance(method.class)?;
    ENGLISH.iter().try_for_each(|&(field, symbol)| vm.set(&symbols, field, u16::from(symbol)))?;
    vm.set(&symbols, "locale", locale)?;
    Ok(Some(Value::Object(Some(symbols))))
}

fn is_plain_english(vm: &Vm, locale: &Obj) -> JavaResult<bool> {
    let base: Obj = vm.get(locale, "baseLocale")?;
    let part = |name| vm.get::<String>(&base, name);
    let parts = [part("language")?, part("region")?, part("script")?, part("variant")?];
    let has_extensions = vm.get::<Option<Obj>>(locale, "localeExtensions")?.is_some();
    Ok(!has_extensions
        && matches!(parts.each_ref().map(String::as_str), ["" | "en", "", "", ""] | ["en", "US", "", ""]))
}

fn has_own_providers(vm: &Vm) -> JavaResult<bool> {
    let (descriptor, name) = ("(Ljava/lang/String;)Ljava/lang/String;", "java.locale.providers");
    Ok(vm.call_static::<Option<Obj>>("java/lang/System", "getProperty", descriptor, &[&name])?.is_some())
}
