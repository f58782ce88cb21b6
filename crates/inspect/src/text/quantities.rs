//! Numbers as people read them.

/// `1,234,567`
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 object`, `2,048 objects`
pub fn counted(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

/// Three significant digits, or all those ahead of the point.
pub fn significant(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        99.95.. => grouped(value.round() as u64),
        9.995.. => format!("{value:.1}"),
        0.9995.. => format!("{value:.2}"),
        _ => format!("{value:.3}"),
    }
}

pub fn duration(nanoseconds: f64) -> String {
    let (size, unit) = largest_unit(nanoseconds, 1000.0, &["ns", "µs", "ms", "s"]);
    format!("{} {unit}", significant(size))
}

pub fn bytes(count: f64) -> String {
    match largest_unit(count, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"]) {
        (size, "B") if size.fract() == 0.0 => format!("{size} B"),
        (size, unit) => format!("{} {unit}", significant(size)),
    }
}

fn largest_unit(value: f64, step: f64, units: &[&'static str]) -> (f64, &'static str) {
    match units {
        [_, larger @ ..] if value >= step && !larger.is_empty() => largest_unit(value / step, step, larger),
        _ => (value, units[0]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_take_the_largest_unit_that_fits() {
        assert_eq!([0.5, 12.34, 1234.0, 4e12].map(duration), ["0.500 ns", "12.3 ns", "1.23 µs", "4,000 s"]);
        assert_eq!([0.0, 24.0, 1536.0].map(bytes), ["0 B", "24 B", "1.50 KiB"]);
        assert_eq!([counted(1, "class"), counted(1_002_003, "class")], ["1 class", "1,002,003 classes"]);
    }
}
