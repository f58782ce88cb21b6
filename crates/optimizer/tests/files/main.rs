//! Runs every `tests/opt/PASS/NAME.ir` at the top of the workspace: parses it, runs passes, and checks the result.
//!
//! | Comment in the file | Meaning |
//! |---|---|
//! | `; passes: fold, dead-code` | What to run, in order. |
//! | `; disable: devirtualize` | Optimisations to switch off. |
//! | `; trapped: null-check @7` | That bet has failed at that bytecode. |
//! | `; expect: count load_field == 1` | How many instructions have this mnemonic. Also `<=` and `>=`. |
//! | `; expect: count guard in-loop == 0` | The same, inside loops. `blocks`, `params` and `loops` can be counted too. |
//! | `; expect: remark fold folded-field` | That pass gave that reason. |
//! | `; expect: text return 42` | The printed graph holds this text. |
//! | `; expect: no remark ...`, `no text ...` | The opposite. |

mod declared_vm;

use std::fs;
use std::path::Path;

use cortado_ir::{Cfg, Dominators, Graph, Loops, TrapReason, check, parse};
use cortado_optimizer::{Context, Driver, Pass, Request, Tier};
use libtest_mimic::{Arguments, Failed, Trial};

use declared_vm::DeclaredVm;

fn main() -> std::io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/opt");
    let mut trials = Vec::new();
    for folder in fs::read_dir(&root)? {
        for file in fs::read_dir(folder?.path())? {
            let path = file?.path();
            let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
            trials.push(Trial::test(name, move || run(&fs::read_to_string(path)?)));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let comments = text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.strip_prefix(';'));
    comments.filter_map(move |comment| Some(comment.trim().strip_prefix(name)?.strip_prefix(':')?.trim()))
}

fn names<'a>(text: &'a str, directive: &'a str) -> impl Iterator<Item = &'a str> {
    directives(text, directive).flat_map(|list| list.split(',')).map(str::trim)
}

fn run(text: &str) -> Result<(), Failed> {
    let mut graph = parse(text)?;
    check(&graph)?;
    let passes = names(text, "passes").map(|name| Pass::named(name).ok_or(format!("`{name}` is no pass")));
    let passes = passes.collect::<Result<Vec<_>, _>>()?;
    let disabled: Vec<String> = names(text, "disable").map(str::to_owned).collect();
    let method = graph.method();
    let request = Request { method, tier: Tier::Optimized, osr_bci: None, disabled: &disabled, remarks: true };
    let mut cx = Context::new(&DeclaredVm, request);
    for trap in directives(text, "trapped") {
        let (reason, bci) = trap.split_once(" @").ok_or("expected `trapped: REASON @BCI`")?;
        cx.traps_at(method, bci.parse()?).insert(TrapReason::from_name(reason).ok_or("unknown trap reason")?);
    }
    Driver::new(cx, None).run_passes(&mut graph, passes);
    check(&graph)?;

    let reprinted = parse(&format!("{graph:#}"))?;
    check(&reprinted)?;
    assert_eq!(reprinted.listing().len(), graph.listing().len(), "the printed graph should parse back");

    directives(text, "expect").next().ok_or("the test expects nothing")?;
    for expectation in directives(text, "expect") {
        if !holds(&graph, expectation)? {
            let remarks = graph.remarks.iter().map(|remark| format!("remark {} {}\n", remark.pass, remark.reason));
            return Err(format!("expected: {expectation}\n{graph}{}", remarks.collect::<String>()).into());
        }
    }
    Ok(())
}

fn holds(graph: &Graph, expectation: &str) -> Result<bool, Failed> {
    if let Some(opposite) = expectation.strip_prefix("no ") {
        return Ok(!holds(graph, opposite)?);
    }
    if let Some(text) = expectation.strip_prefix("text ") {
        return Ok(graph.to_string().contains(text));
    }
    let (found, relation, wanted) = match expectation.split_whitespace().collect::<Vec<_>>()[..] {
        ["remark", pass, reason] => {
            cortado_ir::Reason::from_name(reason).ok_or(format!("`{reason}` is no reason"))?;
            return Ok(graph.remarks.iter().any(|remark| remark.pass == pass && remark.reason.name() == reason));
        }
        ["count", what, relation, wanted] => (count(graph, what, 0), relation, wanted.parse()?),
        ["count", what, "in-loop", relation, wanted] => (count(graph, what, 1), relation, wanted.parse()?),
        _ => return Err(format!("cannot understand `{expectation}`").into()),
    };
    match relation {
        "==" => Ok(found == wanted),
        "<=" => Ok(found <= wanted),
        ">=" => Ok(found >= wanted),
        _ => Err(format!("`{relation}` is no relation").into()),
    }
}

fn count(graph: &Graph, what: &str, least_depth: u32) -> usize {
    let cfg = Cfg::new(graph);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let blocks = cfg.order.iter().copied().filter(|&block| loops.depth(block) >= least_depth);
    let in_block = |block| match what {
        "blocks" => 1,
        "loops" => usize::from(loops.headed_by(block).is_some()),
        "params" if block != graph.entry => graph.blocks[block].params.len(),
        _ => graph.blocks[block].insts.iter().filter(|&&inst| graph[inst].op.mnemonic() == what).count(),
    };
    blocks.map(in_block).sum()
}
