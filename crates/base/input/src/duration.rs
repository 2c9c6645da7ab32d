//! Lengths of time as text.

use std::time::Duration;

/// Reads one number and its unit, such as `500ms`, `1.5 s` or `2MIN`.
pub fn parse(text: &str) -> Option<Duration> {
    let text = text.trim().to_ascii_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    // The library reads only the unit: it would refuse `.5s` and `0.3333333333s`, and take `1 5s` for `15s`.
    let unit = humantime::parse_duration(&format!("1{}", &text[number.len()..])).ok()?;
    let count: f64 = number.trim().parse().ok()?;
    Duration::try_from_secs_f64(count * unit.as_secs_f64()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_goes_with_each_unit_of_the_manual() {
        for (text, nanoseconds) in [
            ("250us", 250_000),
            ("500ms", 500_000_000),
            ("2s", 2_000_000_000),
            ("2min", 120_000_000_000),
            ("2MIN", 120_000_000_000),
            ("2Ms", 2_000_000),
            ("1.5\u{a0}s", 1_500_000_000),
            (".5s", 500_000_000),
            ("5.s", 5_000_000_000),
            ("0.3333333333333333s", 333_333_333),
            ("0ms", 0),
        ] {
            assert_eq!(parse(text), Some(Duration::from_nanos(nanoseconds)), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "0", "5", "s", "-1s", "1 5s", "1,5s", "2min30s", "5 sets", "infs", "inf s", "nan s", "1e400s"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
