//! The command line: `java`'s spellings are rewritten as long options, and then clap reads them all.

mod argument_file;
mod java_style;
mod reports;
mod run_options;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, ValueHint};

use crate::error::Result;
pub use reports::*;
pub use run_options::{Invocation, optimizations};

const EXAMPLES: &str = "\
PROGRAM is a .j (Jasmin), .java, .class or .jar file, or a main class with -cp. Options come before it, and
everything after it belongs to the program.

Examples:
  cortado Hello.java
  cortado -Xmx64m -cp out com.example.Main input.txt
  cortado -jar app.jar
  cortado dump --method Fibonacci.fib examples/Fibonacci.j
  cortado explain --html report.html Main.java";

/// A small JVM that shows its work
#[derive(Debug, Parser)]
#[command(name = "cortado", version, after_help = EXAMPLES, args_override_self = true)]
// Only the command that is used has its options declared, which shortens every start.
#[command(defer = true)]
pub enum Command {
    /// Run a program; the word `run` may be left out
    #[command(after_help = EXAMPLES)]
    Run(Invocation),
    /// Run a program and print the last compilation of some methods
    #[command(after_help = DUMP_EXAMPLES)]
    Dump(Dump),
    /// Run a program and say what the JIT did and did not do, and why
    #[command(after_help = EXPLAIN_EXAMPLES)]
    Explain(Explain),
    /// Time a program, or the benchmarks of a JMH class, on each tier
    #[command(after_help = BENCH_EXAMPLES)]
    Bench(Bench),
    /// Print the layout of objects
    #[command(after_help = LAYOUT_EXAMPLES)]
    Layout(Layout),
    /// Run a program and report what filled the heap, and duplicate strings
    #[command(after_help = HEAP_EXAMPLES)]
    Heap(Heap),
    /// Run a program and find the reference fields whose objects could live inside their containers
    #[command(after_help = FIELDS_EXAMPLES)]
    Fields(Fields),
    /// Assemble Jasmin text into class files
    Asm(Asm),
    /// Print class files as Jasmin text
    Disasm(Disasm),
    /// Check classes as a JVM does before it runs them, and run none
    Verify(Verify),
    /// List the optimisations that --disable can name
    Passes(Formatted),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// What `-version` stands for.
    #[command(hide = true)]
    JavaVersion {
        #[arg(long)]
        jdk: Option<OsString>,
    },
}

#[derive(Debug, Args)]
pub struct Asm {
    #[arg(required = true, value_name = "FILE.j")]
    pub files: Vec<PathBuf>,
    /// Where to put the class files, each in the folder of its package
    #[arg(short = 'd', long = "directory", value_name = "DIR", default_value = ".")]
    pub folder: PathBuf,
}

#[derive(Debug, Args)]
pub struct Disasm {
    #[arg(required = true, value_name = "FILE.class")]
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Verify {
    /// .class, .j and .jar files, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Folders and jars with other classes that they use, separated by colons; also -cp and -classpath
    #[arg(long, value_name = "PATH")]
    pub class_path: Option<OsString>,
    /// The class library [default: JAVA_HOME, then the java on PATH, then none, the embedded library]
    #[arg(long, value_name = "DIR|none", value_hint = ValueHint::DirPath)]
    pub jdk: Option<OsString>,
    #[command(flatten)]
    pub format: Formatted,
}

pub fn parse(arguments: Vec<OsString>) -> Result<Command> {
    let grammar = Command::command();
    let arguments = java_style::rewrite(&grammar, arguments)?;
    let mut matches = grammar.try_get_matches_from(["cortado".into()].into_iter().chain(arguments))?;
    Ok(Command::from_arg_matches_mut(&mut matches)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grammar_is_consistent() {
        Command::command().debug_assert();
    }
}
