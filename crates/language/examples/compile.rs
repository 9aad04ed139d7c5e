//! Compiles each line of standard input, in which `\n` is a line break, and prints the result as JSON.

use std::io::{self, BufRead};

use jiff::{Timestamp, tz::TimeZone};
use procura_language::{Setting, compile};

fn main() -> io::Result<()> {
    let now =
        std::env::args().nth(1).and_then(|time| time.parse().ok()).unwrap_or_else(Timestamp::now);
    let setting = Setting {
        now,
        zone_name: "UTC".to_owned(),
        zone: TimeZone::UTC,
        sellers: Vec::new(),
        people: Vec::new(),
        currency: None,
    };
    for line in io::stdin().lock().lines() {
        println!("{}", serde_json::to_string(&compile(&line?.replace("\\n", "\n"), &setting))?);
    }
    Ok(())
}
