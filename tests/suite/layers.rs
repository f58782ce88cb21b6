//! The modules of each crate can be read in some order: none imports itself by way of others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::plan::{Outcome, Plan, add_functions};
use crate::support::project;

/// It holds the state of all the runtime's modules, and all of them take it.
const SHARED: &str = "Vm";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: no_crate_has_a_circle_of_imports);
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// A module's code, without its comments and its tests.
fn code_in(path: &Path) -> String {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.map(|entry| code_in(&entry.unwrap().path())).collect();
    }
    let is_rust = path.extension().is_some_and(|extension| extension == "rs");
    let text = if is_rust { fs::read_to_string(path).unwrap() } else { String::new() };
    text.lines().take_while(|&line| line != "#[cfg(test)]").filter_map(|line| line.split("//").next()).collect()
}

/// The first name of each path that starts at the crate's root.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|path| {
        let list = path.strip_prefix('{').and_then(|list| list.split(';').next());
        list.map_or(vec![path], |list| list.split(',').collect()).into_iter().filter_map(|item| words(item).next())
    })
}

fn no_crate_has_a_circle_of_imports() -> Outcome {
    for entry in fs::read_dir(project("crates"))? {
        let source = entry?.path().join("src");
        let paths = fs::read_dir(&source)?.map(|entry| entry.unwrap().path());
        let mut modules: BTreeMap<_, _> =
            paths.map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), code_in(&path))).collect();
        let root = modules.remove("lib").unwrap();
        let re_exports = root.split(';').filter_map(|item| item.split_once(" use ")?.1.split_once("::"));
        let mut homes: BTreeMap<_, _> =
            re_exports.flat_map(|(module, names)| words(names).map(move |name| (name, module))).collect();
        homes.extend(modules.keys().map(|module| (module.as_str(), module.as_str())));
        homes.remove(SHARED);

        let needs = |code| imports(code).filter_map(|name| homes.get(name).copied()).collect::<BTreeSet<_>>();
        let mut unread: BTreeMap<_, _> = modules.iter().map(|(module, code)| (module.as_str(), needs(code))).collect();
        while let Some((&next, _)) =
            unread.iter().find(|(module, needs)| needs.iter().all(|need| need == *module || !unread.contains_key(need)))
        {
            unread.remove(next);
        }
        assert!(unread.is_empty(), "{} has a circle among {unread:#?}", source.display());
    }
    Ok(())
}
