//! Turns the text of a `.grammar` file into patterns.

use std::{collections::BTreeSet, iter::Peekable, vec::IntoIter};

use super::{Pattern, uncommented};
use crate::mark::Mark;

/// Each definition's name and alternatives, in order.
pub fn definitions(
    files: &[&'static str],
    vocabulary: &mut BTreeSet<&'static str>,
) -> Vec<(&'static str, Vec<Pattern>)> {
    let mut bodies: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in files.iter().flat_map(|file| uncommented(file)) {
        match (line.split_once(" = "), bodies.last_mut()) {
            (Some((name, body)), _) => bodies.push((name, symbols(body).collect())),
            (None, Some((_, body))) => body.extend(symbols(line)),
            (None, None) => {}
        }
    }
    let read = |(name, body): (_, Vec<_>)| {
        (name, Reader { symbols: body.into_iter().peekable(), vocabulary }.choices())
    };
    bodies.into_iter().map(read).collect()
}

struct Reader<'a> {
    symbols: Peekable<IntoIter<&'static str>>,
    vocabulary: &'a mut BTreeSet<&'static str>,
}

impl Reader<'_> {
    /// Reads up to and including the closing bracket.
    fn choices(&mut self) -> Vec<Pattern> {
        let mut choices = vec![self.sequence()];
        while self.symbols.next() == Some("|") {
            choices.push(self.sequence());
        }
        choices
    }

    fn sequence(&mut self) -> Pattern {
        let mut parts = Vec::new();
        while let Some(symbol) = self.symbols.next_if(|it| !matches!(*it, "|" | ")" | "]" | "}")) {
            parts.push(match symbol {
                "(" => Pattern::Choice(self.choices()),
                "[" => {
                    let nothing = Pattern::Sequence(Vec::new());
                    Pattern::Choice(self.choices().into_iter().chain([nothing]).collect())
                }
                "{" => Pattern::Repeat(Box::new(Pattern::Choice(self.choices()))),
                "&" | "!" if self.symbols.next_if_eq(&"(").is_some() => {
                    Pattern::Ahead(symbol == "&", Box::new(Pattern::Choice(self.choices())))
                }
                _ => self.single(symbol),
            });
        }
        Pattern::Sequence(parts)
    }

    /// A misspelt mark or leaf becomes a rule that doesn't exist, which a test finds.
    fn single(&mut self, symbol: &'static str) -> Pattern {
        if let Some(name) = symbol.strip_prefix('@') {
            return Mark::named(name).map_or(Pattern::Rule(symbol), Pattern::Mark);
        }
        if let Some(name) = symbol.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
            return name.parse().map_or(Pattern::Rule(name), Pattern::Leaf);
        }
        let spell = |word| match word {
            "SLASH" => "/",
            "OPEN" => "(",
            "CLOSE" => ")",
            "NEWLINE" => "\n",
            _ => word,
        };
        let words: Vec<_> = symbol.split('/').map(spell).collect();
        self.vocabulary.extend(&words);
        Pattern::Word(words)
    }
}

fn symbols(body: &'static str) -> impl Iterator<Item = &'static str> {
    const BRACKETS: [char; 7] = ['(', ')', '[', ']', '{', '}', '|'];
    let pieces = body.split_whitespace().flat_map(|chunk| chunk.split_inclusive(BRACKETS));
    pieces
        .flat_map(|piece| {
            let word = piece.trim_end_matches(BRACKETS);
            [word, piece.strip_prefix(word).unwrap_or_default()]
        })
        .filter(|symbol| !symbol.is_empty())
}
