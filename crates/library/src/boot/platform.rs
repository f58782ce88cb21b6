//! What the class library asks about the machine and the user while it starts.

use std::env;
use std::ffi::CStr;
use std::io::{self, IsTerminal};

use crate::accounts::User;

/// The locale as POSIX spells it, `language_COUNTRY.encoding@variant`, in Java's terms.
#[derive(Debug, Default, PartialEq, Eq)]
struct Locale {
    language: String,
    country: Option<String>,
    script: Option<&'static str>,
}

impl Locale {
    fn parse(name: &str) -> Self {
        let name = if matches!(name, "C" | "POSIX") { "en_US" } else { name };
        let (name, modifier) = name.split_once('@').unwrap_or((name, ""));
        let name = name.split('.').next().unwrap_or_default();
        let (language, country) = match name.split_once('_') {
            Some((language, country)) => (language, Some(country.to_owned())),
            None if matches!(name, "C" | "POSIX") => ("en", None),
            None => (name, None),
        };
        let script = match modifier {
            "arabic" => Some("Arab"),
            "cyrillic" => Some("Cyrl"),
            "devanagari" => Some("Deva"),
            "latin" | "iqtelif" => Some("Latn"),
            _ => None,
        };
        Self { language: language.to_owned(), country, script }
    }
}

pub(crate) struct Platform {
    display: Locale,
    format: Locale,
    encoding: String,
    user: Option<(String, String)>,
}

impl Platform {
    pub fn detect() -> Self {
        // As with `setlocale`, a locale that is not installed counts as `C`.
        let encoding = environment_encoding();
        let locale = |category| Locale::parse(&encoding.as_ref().map_or("C".into(), |_| locale_name(category)));
        Self {
            display: locale("LC_MESSAGES"),
            format: locale("LC_CTYPE"),
            encoding: encoding.clone().unwrap_or_else(|| "ANSI_X3.4-1968".into()),
            user: User::with_id(rustix::process::getuid().as_raw()).map(|user| (text(&user.name), text(&user.home))),
        }
    }

    /// The value of one of `SystemProps$Raw`'s slots, which are named like `user_home`.
    pub fn property(&self, slot: &str) -> Option<String> {
        let on_terminal = |is_terminal: bool| is_terminal.then(|| self.encoding.clone());
        let text = match slot {
            "display_language" => &self.display.language,
            "display_country" => self.display.country.as_ref()?,
            "display_script" => self.display.script?,
            "format_language" => &self.format.language,
            "format_country" => self.format.country.as_ref()?,
            "format_script" => self.format.script?,
            "file_encoding" | "native_encoding" | "sun_jnu_encoding" => &self.encoding,
            "stdin_encoding" => return on_terminal(io::stdin().is_terminal()),
            "stdout_encoding" | "sun_stdout_encoding" => return on_terminal(io::stdout().is_terminal()),
            "stderr_encoding" | "sun_stderr_encoding" => return on_terminal(io::stderr().is_terminal()),
            "file_separator" => "/",
            "path_separator" => ":",
            "line_separator" => "\n",
            "java_io_tmpdir" => "/tmp",
            "os_arch" => "amd64",
            "os_name" => "Linux",
            "os_version" => return Some(text(rustix::system::uname().release())),
            "sun_arch_data_model" => "64",
            "sun_cpu_endian" => "little",
            "sun_io_unicode_encoding" => "UnicodeLittle",
            "user_dir" => return Some(env::current_dir().ok()?.to_string_lossy().into_owned()),
            "user_name" => self.user.as_ref().map_or("?", |(name, _)| name),
            "user_home" => match &self.user {
                Some((_, home)) if home.len() > 1 => home,
                _ => return Some(env::var("HOME").unwrap_or_else(|_| "?".into())),
            },
            _ => return None,
        };
        Some(text.to_owned())
    }
}

fn text(text: &CStr) -> String {
    text.to_string_lossy().into_owned()
}

fn locale_name(category: &str) -> String {
    let chosen = ["LC_ALL", category, "LANG"].into_iter().filter_map(|name| env::var(name).ok());
    chosen.into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| "C".into())
}

/// Asks without `setlocale`, which would change the whole process for an embedder.
fn environment_encoding() -> Option<String> {
    // SAFETY: the locale is checked before use and freed after the text that it owns has been copied.
    unsafe {
        let locale = libc::newlocale(libc::LC_CTYPE_MASK, c"".as_ptr(), std::ptr::null_mut());
        if locale.is_null() {
            return None;
        }
        let encoding = CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale)).to_string_lossy().into_owned();
        libc::freelocale(locale);
        Some(encoding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_posix_locale_names() {
        let serbian = Locale { language: "sr".into(), country: Some("RS".into()), script: Some("Latn") };
        assert_eq!(Locale::parse("sr_RS.UTF-8@latin"), serbian);
        assert_eq!(Locale::parse("C.UTF-8"), Locale { language: "en".into(), ..Locale::default() });
    }
}
