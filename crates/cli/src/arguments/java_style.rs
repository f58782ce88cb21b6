//! Rewrites a command line in the manner of `java` as one that clap can read.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::argument_file;
use crate::error::{Error, Result};
use crate::messages;

/// What to do with an option of `java`.
enum Meaning {
    /// It is this option of ours, followed by whatever followed it.
    Is(&'static str),
    /// The whole of it is the value of `--assertions`.
    Assertions,
    /// It asks for what Cortado does anyway.
    Implied,
    Ignored,
    Unsupported(&'static str),
}

use Meaning::{Assertions, Ignored, Implied, Is, Unsupported};

const CLASS_PATH: &[&str] = &["-cp", "-classpath"];
const NO_AGENTS: Meaning = Unsupported("Cortado runs no agents");
const NO_MODULE_PATH: Meaning = Unsupported("put the jars on the class path, with -cp");

/// The first row that fits counts. A `*` at the end fits any rest.
const JAVA_OPTIONS: &[(&[&str], Meaning)] = &[
    (CLASS_PATH, Is("--class-path")),
    (&["-jar"], Is("--jar")),
    (&["-help", "-?"], Is("--help")),
    (&["-Xmx*", "-XX:MaxHeapSize=*"], Is("--max-heap=")),
    (&["-Xms*", "-XX:InitialHeapSize=*"], Is("--initial-heap=")),
    (&["-Xss*"], Is("--stack-size=")),
    (&["-Xint"], Is("--tier=interpreter")),
    (&["-Xbatch"], Is("--synchronous")),
    (&["-verbose", "-verbose:class"], Is("--log=class")),
    (&["-verbose:gc", "-Xlog:gc"], Is("--log=gc")),
    (&["-XX:+PrintCompilation"], Is("--log=compile")),
    (&["-XX:-UseStringDeduplication"], Is("--disable=string-dedup")),
    (&["-ea", "-ea:*", "-enableassertions", "-enableassertions:*", "-esa", "-enablesystemassertions"], Assertions),
    (&["-da", "-da:*", "-disableassertions", "-disableassertions:*", "-dsa", "-disablesystemassertions"], Assertions),
    (&["-server", "-client", "-Xmixed", "-XX:+UseStringDeduplication"], Implied),
    (&["--enable-native-access=*", "--sun-misc-unsafe-memory-access=*", "--illegal-access=*"], Ignored),
    (&["--enable-preview"], Unsupported("Cortado refuses classes that use preview features")),
    (&["-XX:*", "-Xmn*", "-Xshare:*", "-Xverify:*", "-noverify", "-Xlog:*", "-Xrs", "-Xcomp"], Ignored),
    (&["-javaagent:*", "-agentlib:*", "-agentpath:*"], NO_AGENTS),
    (&["-p", "--module-path", "--module-path=*", "-m", "--module", "--module=*"], NO_MODULE_PATH),
];

/// The result names its command, has only our own options, and has `--` ahead of the program.
pub fn rewrite(grammar: &clap::Command, arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let Some(first) = arguments.first() else { return Ok(arguments) };
    let named = grammar.find_subcommand(first);
    let asks_about_cortado = ["help", "--help", "-h", "--version", "-V"].iter().any(|word| first == word);
    let command = named.or_else(|| grammar.find_subcommand("run")).filter(|_| !asks_about_cortado);
    let Some(mut command) = command.cloned() else { return Ok(arguments) };
    command.build();
    if !command.get_arguments().any(|argument| argument.get_id() == "program") {
        let respell =
            |word: OsString| if CLASS_PATH.iter().any(|it| word == *it) { "--class-path".into() } else { word };
        return Ok(arguments.into_iter().map(respell).collect());
    }

    let mut rest = Rest { waiting: arguments.into_iter().skip(named.iter().len()).collect(), expanded: 0 };
    let mut rewritten = vec![OsString::from(command.get_name())];
    let mut wants_version = false;
    while let Some(argument) = rest.next()? {
        if argument == "--" || !argument.as_bytes().starts_with(b"-") {
            rewritten.push("--".into());
            rewritten.extend((argument != "--").then_some(argument));
            break;
        }
        if argument == "-version" {
            wants_version = true;
        } else if let Some(mut option) = translate(argument)? {
            // Joined to its option, a value cannot be taken for anything else.
            if takes_value(&command, &option)
                && let Some(value) = rest.next()?
            {
                option.extend([OsStr::new("="), &value]);
            }
            rewritten.push(option);
        }
    }
    if wants_version {
        rewritten.retain(|option| option.as_bytes().starts_with(b"--jdk="));
        rewritten.insert(0, "java-version".into());
    } else {
        rewritten.extend(rest.waiting);
    }
    Ok(rewritten)
}

fn translate(argument: OsString) -> Result<Option<OsString>> {
    let text = argument.to_string_lossy();
    let tail_after = |spelling: &&str| match spelling.strip_suffix('*') {
        Some(head) => text.strip_prefix(head),
        None => (text == *spelling).then_some(""),
    };
    let row =
        JAVA_OPTIONS.iter().find_map(|(spellings, meaning)| Some((spellings.iter().find_map(tail_after)?, meaning)));
    let Some((tail, meaning)) = row else {
        // Clap would take `-word` for a run of short options, and complain of the first letter.
        if text.len() > 2 && !text.starts_with("--") && !text.starts_with("-D") {
            let message = format!("unexpected argument '{text}' found\n\nFor more information, try '--help'.\n");
            return Err(clap::Error::raw(clap::error::ErrorKind::UnknownArgument, message).into());
        }
        return Ok(Some(argument));
    };
    let ours = match meaning {
        Is(option) => format!("{option}{tail}"),
        Assertions => format!("--assertions={text}"),
        Implied => return Ok(None),
        Ignored => {
            messages::warning(format_args!("ignoring {text}, which means nothing to Cortado"));
            return Ok(None);
        }
        Unsupported(reason) => return Err(Error::Unsupported { option: text.into_owned(), reason }),
    };
    Ok(Some(ours.into()))
}

fn takes_value(command: &clap::Command, option: &OsStr) -> bool {
    let Some(long) = option.to_str().and_then(|option| option.strip_prefix("--")) else { return false };
    command.get_arguments().any(|known| known.get_long() == Some(long) && known.get_action().takes_values())
}

/// The arguments that have not been looked at.
struct Rest {
    waiting: VecDeque<OsString>,
    /// How many of the first came from an argument file, where `@` means nothing.
    expanded: usize,
}

impl Rest {
    /// The next argument, with `@file` replaced by what the file holds.
    fn next(&mut self) -> Result<Option<OsString>> {
        while self.expanded == 0
            && let Some(name) = self.waiting.front().and_then(|argument| argument.as_bytes().strip_prefix(b"@"))
        {
            let escaped = name.starts_with(b"@");
            let name = OsStr::from_bytes(name);
            let words = if escaped { vec![name.to_owned()] } else { argument_file::read(name.as_ref())? };
            self.expanded = words.len();
            self.waiting = words.into_iter().chain(self.waiting.drain(1..)).collect();
        }
        self.expanded = self.expanded.saturating_sub(1);
        Ok(self.waiting.pop_front())
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use crate::arguments::Command;

    fn rewritten(line: &str) -> String {
        let arguments = line.split(' ').map(Into::into).collect();
        super::rewrite(&Command::command(), arguments).unwrap().join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn java_options_become_ours() {
        assert_eq!(
            rewritten("-cp out -Xmx64m -ea:a... Main"),
            "run --class-path=out --max-heap=64m --assertions=-ea:a... -- Main"
        );
        assert_eq!(rewritten("run -jar -Xint app"), "run --jar --tier=interpreter -- app");
        assert_eq!(rewritten("--jdk none -Xss1m -version"), "java-version --jdk=none");
    }

    #[test]
    fn what_follows_the_program_is_its_own() {
        assert_eq!(
            rewritten("--tier baseline A.j -cp --help @x -- y"),
            "run --tier=baseline -- A.j -cp --help @x -- y"
        );
        assert_eq!(rewritten("@@Main @@x"), "run -- @Main @@x");
    }

    #[test]
    fn an_unknown_option_is_named_in_full() {
        let error = super::rewrite(&Command::command(), vec!["-Xfuture".into(), "Main".into()]).unwrap_err();
        assert!(error.to_string().contains("'-Xfuture'"), "{error}");
    }

    #[test]
    fn other_commands_are_left_alone() {
        assert_eq!(rewritten("asm A.j -d out"), "asm A.j -d out");
    }
}
