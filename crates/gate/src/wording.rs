//! The small pieces of English that the readback and the outcomes share. The readback is signed,
//! so a change here needs a new readback version.

/// `a`, `a and b`, `a, b and c`, without repeats.
pub fn join<S: AsRef<str>>(items: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    let items = Vec::from_iter(items);
    let mut distinct: Vec<&str> = Vec::new();
    for item in &items {
        if !distinct.contains(&item.as_ref()) {
            distinct.push(item.as_ref());
        }
    }
    match distinct.split_last() {
        None => String::new(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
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

/// Sets someone's own words apart from ours. A valid policy has no such marks in them.
pub fn quoted(words: impl AsRef<str>) -> String {
    format!("“{}”", words.as_ref())
}
