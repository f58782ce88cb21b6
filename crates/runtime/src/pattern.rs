//! How users name methods: `Class.method`, with `*` for any run of characters.

/// Whether `pattern` names this method. `class` is an internal name or a binary one.
///
/// The class may be written without its package or its outer classes, and `::` may stand for the last dot. A pattern
/// with no dot names a method of any class, or every method of a class. Commas separate alternatives.
pub fn matches(pattern: &str, class: &str, method: &str) -> bool {
    pattern.split(',').any(|alternative| names(alternative, class, method))
}

fn names(pattern: &str, class: &str, method: &str) -> bool {
    let is_class = |pattern: &str| {
        let starts = class.match_indices(['/', '.', '$']).map(|(at, _)| at + 1);
        [0].into_iter().chain(starts).any(|start| fits(pattern.as_bytes(), &class.as_bytes()[start..]))
    };
    let is_method = |pattern: &str| fits(pattern.as_bytes(), method.as_bytes());
    match pattern.rsplit_once("::").or_else(|| pattern.rsplit_once('.')) {
        Some((class_part, method_part)) => is_method(method_part) && is_class(class_part),
        None => is_method(pattern) || is_class(pattern),
    }
}

fn fits(pattern: &[u8], name: &[u8]) -> bool {
    let is_same = |(&wanted, &found): (&u8, &u8)| {
        wanted == found || matches!((wanted, found), (b'.', b'/' | b'$') | (b'/', b'.'))
    };
    let is_at = |part: &[u8], at: usize| at + part.len() <= name.len() && part.iter().zip(&name[at..]).all(is_same);
    let mut parts = pattern.split(|&byte| byte == b'*');
    let first = parts.next().unwrap_or_default();
    let Some(last) = parts.next_back() else { return first.len() == name.len() && is_at(first, 0) };
    // Taking each part at its earliest place leaves the most room for the rest.
    let end =
        parts.try_fold(first.len(), |from, part| Some((from..=name.len()).find(|&at| is_at(part, at))? + part.len()));
    is_at(first, 0) && end.is_some_and(|end| end + last.len() <= name.len() && is_at(last, name.len() - last.len()))
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_method_has_many_spellings() {
        let names = |pattern| matches(pattern, "java/util/Map$Entry", "getKey");
        let right = [
            "java.util.Map$Entry.getKey",
            "Map.Entry::getKey",
            "Entry.get*",
            "java.*.*K*y",
            "getKey",
            "Entry",
            "*",
            "a,getKey",
        ];
        let wrong = ["Map.getKey", "Map.*", "ntry.getKey", "Entry.get", "Entry.getK*Key", "Key", ""];
        assert_eq!(right.map(names), [true; 8]);
        assert_eq!(wrong.map(names), [false; 7]);
    }
}
