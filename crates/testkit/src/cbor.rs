//! As much of RFC 8949 as an attestation needs.

pub fn int(value: i16) -> Vec<u8> {
    if value < 0 { head(1, (-1 - value) as usize) } else { head(0, value as usize) }
}

pub fn bytes(value: &[u8]) -> Vec<u8> {
    [&head(2, value.len()), value].concat()
}

pub fn text(value: &str) -> Vec<u8> {
    [&head(3, value.len()), value.as_bytes()].concat()
}

pub fn map(entries: &[[Vec<u8>; 2]]) -> Vec<u8> {
    [head(5, entries.len()), entries.concat().concat()].concat()
}

fn head(major: u8, argument: usize) -> Vec<u8> {
    match u16::try_from(argument).unwrap().to_be_bytes() {
        [0, low @ ..24] => vec![major << 5 | low],
        [0, low] => vec![major << 5 | 24, low],
        [high, low] => vec![major << 5 | 25, high, low],
    }
}
