//! Makes a failing program smaller, one node at a time, for as long as it still fails.

use crate::program::{Node, Program};

/// A method, then 0 for its body or 1 for its result, then a child at each level.
type Path = Vec<usize>;

pub fn shrink(program: &Program, mut still_fails: impl FnMut(&Program) -> bool) -> Program {
    let mut best = program.clone();
    loop {
        let before = best.to_jasmin("");
        // `test` and its inputs come last, and what they no longer use can then go in one step.
        let mut pending = Vec::from_iter((0..best.methods.len()).flat_map(|method| [vec![method, 0], vec![method, 1]]));
        while let Some(path) = pending.pop() {
            let with = |replacement| {
                let mut candidate = best.clone();
                *node_at(&mut candidate, &path) = replacement;
                candidate
            };
            let node = node_at(&mut best.clone(), &path).clone();
            match simpler(&node).into_iter().map(with).find(&mut still_fails) {
                Some(smaller) => {
                    best = smaller;
                    pending.push(path);
                }
                None => pending.extend((0..node.children.len()).map(|child| [&path[..], &[child]].concat())),
            }
        }
        for method in 0..best.methods.len() {
            if best.methods[method].is_synchronized {
                let mut candidate = best.clone();
                candidate.methods[method].is_synchronized = false;
                best = if still_fails(&candidate) { candidate } else { best };
            }
        }
        if best.to_jasmin("") == before {
            return best;
        }
    }
}

fn node_at<'p>(program: &'p mut Program, path: &Path) -> &'p mut Node {
    let method = &mut program.methods[path[0]];
    let root = if path[1] == 0 { &mut method.body } else { &mut method.result };
    path[2..].iter().fold(root, |node, &child| &mut node.children[child])
}

/// What could stand in for `node`, simplest first.
fn simpler(node: &Node) -> Vec<Node> {
    let trivial = Node::trivial(node.ty);
    let parts = node.children.iter().filter(|&child| child.ty == node.ty && *child != trivial).cloned();
    let mut candidates = Vec::from_iter(parts);
    if *node != trivial {
        candidates.insert(0, trivial);
    }
    candidates
}
