//! Compares names word by word, whatever their case, punctuation and plural endings.

/// Whether both are the same words, however they are spaced: "Wal-Mart" is "walmart".
pub fn same(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other)) && words(one).next().is_some()
}

/// Whether `text` has the words of `phrase`, side by side. "Amazonia" does not have "Amazon".
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    let mut rest = words(text);
    loop {
        let (mut wanted, mut run) = (letters(phrase).peekable(), rest.clone());
        while run.next().is_some_and(|word| stem(word).all(|c| wanted.next() == Some(c))) {
            if wanted.peek().is_none() {
                return true;
            }
        }
        if rest.next().is_none() {
            return false;
        }
    }
}

/// The entry that stands in a policy for a shop that no seller is. No shop can get it as a slug,
/// since a new shop's slug has a random end.
pub fn slug_for(name: &str) -> String {
    const LONGEST: usize = 64;
    let bare = name.replace(is_apostrophe, "").to_ascii_lowercase();
    let words = bare.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug = Vec::from_iter(words).join("-");
    if slug.is_ascii() && (1..=LONGEST).contains(&slug.len()) {
        return slug;
    }
    let hash =
        name.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    format!("name.{hash:x}")
}

/// A slug without its random end: `staples` for `staples-0908adf4`.
pub fn without_random_end(slug: &str) -> &str {
    let is_random = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    slug.rsplit_once('-').filter(|(_, end)| is_random(end)).map_or(slug, |(name, _)| name)
}

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_filler = |word: &str| ["the", "and"].iter().any(|it| word.eq_ignore_ascii_case(it));
    let parts = text.split(|c: char| !c.is_alphanumeric() && !is_apostrophe(c));
    let parts = parts.map(|word| word.trim_matches(is_apostrophe));
    parts.filter(move |word| !word.is_empty() && !is_filler(word))
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    words(text).flat_map(stem)
}

/// The letters that a word shares with its plural: "berry" and "berries" both give "berri".
fn stem(word: &str) -> impl Iterator<Item = char> {
    const SHORTEST: usize = 3;
    let mut stem = word.strip_suffix(['s', 'S']).filter(|it| it.len() >= SHORTEST).unwrap_or(word);
    if let Some(rest) = stem.strip_suffix(['e', 'E'])
        && rest.len() >= SHORTEST
        && rest.ends_with(|c: char| "ioxhs".contains(c.to_ascii_lowercase()))
    {
        stem = rest;
    }
    if stem.ends_with("ss") || stem.ends_with("SS") {
        stem = stem.get(..stem.len() - 1).unwrap_or(stem);
    }
    let letters = stem.chars().filter(|c| !is_apostrophe(*c)).flat_map(char::to_lowercase);
    letters.map(|c| if c == 'y' { 'i' } else { c })
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_and_number_do_not_matter() {
        for (one, other) in [
            ("Sainsbury's", "sainsburys"),
            ("Wal-Mart", "WALMART"),
            ("Marks & Spencer", "marks-and-spencer"),
            ("The Home Depot", "home-depot"),
            ("berries", "Berry"),
            ("cookies", "cookie"),
            ("tomatoes", "tomato"),
            ("glasses", "glass"),
            ("boxes", "box"),
            ("cheeses", "cheese"),
            ("shoes", "shoe"),
            ("ÉPICERIE", "épicerie"),
        ] {
            assert!(same(one, other), "{one} and {other}");
        }
        for (one, other) in [("Amazonia", "amazon"), ("wine", "win"), ("the", "and"), ("", "")] {
            assert!(!same(one, other), "{one} and {other}");
        }
    }

    #[test]
    fn a_phrase_is_found_only_as_whole_words() {
        assert!(has_phrase("Red Bull Energy Drink, 250 ml", "energy drinks"));
        assert!(has_phrase("Wal Mart Supercenter", "walmart"));
        assert!(has_phrase("www.amazon.co.uk", "amazon"));
        for (text, phrase) in [
            ("Coconut milk", "nuts"),
            ("Nutmeg", "nuts"),
            ("Energy bar", "energy drinks"),
            ("Tea", ""),
        ] {
            assert!(!has_phrase(text, phrase), "{phrase} in {text}");
        }
    }
}
