//! Reads `Cases.txt` and `Linkage.txt`, which explain their own format.

// The fuzzers use only the sources.
#[allow(dead_code)]
pub struct Case {
    /// `accepted`, or the simple name of the error.
    pub verdict: &'static str,
    /// Jasmin for a class whose name is `Case` and the case's index.
    pub source: String,
    /// Whether the verdict shows only when the class is linked or run.
    pub needs_vm: bool,
}

pub fn all() -> Vec<Case> {
    let mut cases = Vec::new();
    for (text, needs_vm) in [(include_str!("Cases.txt"), false), (include_str!("Linkage.txt"), true)] {
        let (mut verdict, mut versions) = ("", "");
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(heading) = line.strip_prefix("== ") {
                (verdict, versions) = heading.split_once(' ').expect("a verdict and versions");
                continue;
            }
            for version in versions.split(' ') {
                let source = format!(".bytecode {version} | {}", expand(line, needs_vm)).replace(" | ", "\n");
                cases.push(Case { verdict, source: source.replace("SELF", &format!("Case{}", cases.len())), needs_vm });
            }
        }
    }
    cases
}

fn expand(line: &str, is_run: bool) -> String {
    let line = line.replace("BASE", "invokestatic lib/Base/make()Llib/Base;");
    let initialiser = |code: &str| format!(".method static <clinit>()V | {code} | return | .end method");
    let text = if let Some((header, code)) = line.split_once(" || ") {
        let parent = header.split(" | ").find_map(|part| part.strip_prefix(".super ")).unwrap_or("java/lang/Object");
        let constructor =
            format!(".method <init>()V | aload_0 | invokespecial {parent}/<init>()V | return | .end method");
        let code = format!("new SELF | dup | invokespecial SELF/<init>()V | {code}");
        format!("{header} | {constructor} | {}", initialiser(&code))
    } else if line.starts_with('.') {
        line
    } else if is_run {
        initialiser(&line)
    } else {
        format!(".method static f(IJLjava/lang/String;[I)V | .limit stack 6 | .limit locals 8 | {line} | .end method")
    };
    if text.starts_with(".class") || text.starts_with(".interface") {
        text
    } else {
        format!(".class public SELF | {text}")
    }
}
