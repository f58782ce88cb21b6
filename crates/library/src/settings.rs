//! What the `java` command line says to the class library.

use crate::sources::{ClassPath, Jdk, Manifest};

pub struct Settings {
    /// `None` stands for the embedded library.
    pub jdk: Option<Jdk>,
    pub class_path: ClassPath,
    /// `-D`. Of two with one name, the later wins.
    pub properties: Vec<(String, String)>,
    /// In the order given.
    pub assertions: Vec<Assertions>,
    /// Such as `("add-opens", "java.base/java.lang=ALL-UNNAMED")`.
    pub module_options: Vec<(String, String)>,
    /// The main class or jar and its arguments, for `sun.java.command`.
    pub command: String,
    /// Whether Ctrl-C and its kin go to this VM. Signals belong to the whole process, so that is off unless asked for.
    pub handle_signals: bool,
    /// Start the module system at once, as `java` does, rather than when something first needs it.
    pub eager_modules: bool,
}

/// An option that switches `assert` on or off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assertions {
    /// `-ea`, `-da`
    Program(bool),
    /// `-esa`, `-dsa`
    System(bool),
    /// `-ea:NAME`, where the name is that of a class, or of a package followed by `...`.
    Named(String, bool),
}

impl Settings {
    pub fn new(jdk: Option<Jdk>, class_path: ClassPath) -> Self {
        Self {
            jdk,
            class_path,
            properties: Vec::new(),
            assertions: Vec::new(),
            module_options: Vec::new(),
            command: String::new(),
            handle_signals: false,
            eager_modules: false,
        }
    }

    /// Adds what the manifest of an executable jar asks for.
    pub fn with_manifest(mut self, manifest: &Manifest) -> Self {
        for option in ["add-exports", "add-opens"] {
            let packages = manifest.get(option).unwrap_or_default().split_ascii_whitespace();
            self.module_options.extend(packages.map(|package| (option.into(), format!("{package}=ALL-UNNAMED"))));
        }
        self
    }

    pub(crate) fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Whether `assert` is on in the class with this binary name.
    pub(crate) fn asserts_in(&self, class: &str, is_system: bool) -> bool {
        let package = class.rsplit_once('.').map_or("", |(package, _)| package);
        let enclosing = std::iter::successors(Some(package), |package| package.rsplit_once('.').map(|parts| parts.0));
        let mut patterns = std::iter::once(class.to_owned()).chain(enclosing.map(|package| format!("{package}...")));
        let for_pattern = |pattern: String| self.named_assertions().rfind(|(name, _)| *name == pattern);
        patterns.find_map(for_pattern).map_or_else(|| self.asserts_by_default(is_system), |(_, enabled)| enabled)
    }

    pub(crate) fn asserts_by_default(&self, is_system: bool) -> bool {
        let choice = |option: &Assertions| match *option {
            Assertions::Program(enabled) if !is_system => Some(enabled),
            Assertions::System(enabled) if is_system => Some(enabled),
            _ => None,
        };
        self.assertions.iter().rev().find_map(choice).unwrap_or(false)
    }

    pub(crate) fn named_assertions(&self) -> impl DoubleEndedIterator<Item = (&str, bool)> {
        self.assertions.iter().filter_map(|option| match option {
            Assertions::Named(name, enabled) => Some((name.as_str(), *enabled)),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_assertion_option_wins() {
        let mut settings = Settings::new(None, ClassPath::new(Vec::new(), None));
        let named = |name: &str, enabled| Assertions::Named(name.into(), enabled);
        settings.assertions = vec![named("a.b.Loud", true), named("a...", false), Assertions::Program(true)];
        assert!(settings.asserts_in("a.b.Loud", false));
        assert!(!settings.asserts_in("a.b.Quiet", false));
        assert!(settings.asserts_in("ab.Other", false));
        assert!(!settings.asserts_in("java.lang.String", true));
    }
}
