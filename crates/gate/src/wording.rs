//! The small pieces of English that readbacks, rule details and questions share.

/// `a`, `a and b`, `a, b and c`, without repeats.
pub fn join<S: AsRef<str>>(items: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for item in items {
        if !distinct.iter().any(|seen| seen == item.as_ref()) {
            distinct.push(item.as_ref().to_owned());
        }
    }
    match distinct.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => distinct.concat(),
    }
}

/// `1 purchase`, `3 purchases`.
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `60 minutes`, `24 hours`, `7 days`.
pub fn duration(minutes: u64) -> String {
    const DAY: u64 = 24 * 60;
    if minutes > DAY && minutes.is_multiple_of(DAY) {
        count(minutes / DAY, "day")
    } else if minutes > 60 && minutes.is_multiple_of(60) {
        count(minutes / 60, "hour")
    } else {
        count(minutes, "minute")
    }
}
