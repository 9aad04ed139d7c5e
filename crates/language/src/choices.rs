//! Turns the fixes of the open questions into whole rewordings that compile.

use std::ops::Range;

use crate::{
    Choice, MAX_TEXT_CHARS, Reader, Reading, edit,
    notes::{Edit, Fix},
    scan::one_line,
};

const MAX_CHOICES: usize = 3;
/// Settling some questions can raise others, such as a missing budget.
const MAX_ROUNDS: usize = 8;
/// The bytes that may be read again for one text's choices, which bounds a keystroke's work.
const MAX_WORK_BYTES: usize = 12_000;

pub fn offer(reader: &Reader, source: &str, reading: &Reading) -> Vec<Choice> {
    let mut work = Work { reader, bytes_left: MAX_WORK_BYTES };
    let mut found =
        Vec::from_iter((0..MAX_CHOICES).filter_map(|nth| work.settle(source, reading, nth)));
    if found.iter().any(|(_, upsets)| !upsets) {
        found.retain(|(_, upsets)| !upsets);
    }
    let mut choices: Vec<Choice> = Vec::new();
    for (choice, _) in found {
        if choices.iter().all(|known| known.text != choice.text) {
            choices.push(choice);
        }
    }
    if choices.is_empty() {
        let label = "Drop all of this, and start again from $100 a month on anything";
        choices.push(Choice { label: label.to_owned(), text: "$100 a month".to_owned() });
    }
    choices
}

struct Work<'a> {
    reader: &'a Reader<'a>,
    bytes_left: usize,
}

impl Work<'_> {
    /// Answers each question with its `preferred` fix, or its first, until none is left. It also
    /// says whether that upset a rule which no question was about.
    fn settle(
        &mut self,
        source: &str,
        first: &Reading,
        preferred: usize,
    ) -> Option<(Choice, bool)> {
        let mut upsets = false;
        let (mut text, mut labels, mut latest) = (source.to_owned(), Vec::new(), None);
        for _ in 0..MAX_ROUNDS {
            let reading = latest.as_ref().unwrap_or(first);
            let fixes = compatible_fixes(reading, preferred);
            let edits = Vec::from_iter(fixes.iter().flat_map(|fix| &fix.edits));
            let before = std::mem::take(&mut text);
            text = edit::apply(&before, &edits);
            labels.extend(fixes.iter().map(|fix| fix.label.clone()));
            self.bytes_left = self.bytes_left.checked_sub(text.len().min(2 * MAX_TEXT_CHARS))?;
            text.chars().nth(MAX_TEXT_CHARS).is_none().then_some(())?;
            let next = self.reader.read(&text);
            for bytes in upset_rules(reading, &edits, &next) {
                let words = one_line(before.get(bytes.clone())?);
                labels.push(format!("“{words}” then no longer holds as it stands"));
                upsets = true;
            }
            if next.notes.questions.is_empty() {
                return Some((Choice { label: sentence(&labels), text }, upsets));
            }
            latest = Some(next);
        }
        None
    }
}

/// One fix for each question, but none that touches words which an earlier one changes.
fn compatible_fixes(reading: &Reading, preferred: usize) -> Vec<&Fix> {
    let mut chosen: Vec<&Fix> = Vec::new();
    for question in &reading.notes.questions {
        let Some(fix) = question.fixes.get(preferred).or(question.fixes.first()) else { continue };
        let taken = Vec::from_iter(chosen.iter().flat_map(|it| &it.edits).filter_map(Edit::bytes));
        let clashes = fix
            .edits
            .iter()
            .filter_map(Edit::bytes)
            .any(|it| taken.iter().any(|other| touch(it, other)));
        if !clashes && !chosen.contains(&fix) {
            chosen.push(fix);
        }
    }
    chosen
}

/// The restrictions that no edit touched, but that are read differently afterwards.
fn upset_rules(before: &Reading, edits: &[&Edit], after: &Reading) -> Vec<Range<usize>> {
    let is_edited = |bytes| edits.iter().filter_map(|it| it.bytes()).any(|it| touch(it, bytes));
    let untouched = before.rules.iter().filter(|rule| !is_edited(&rule.bytes));
    let upset = untouched.filter(|rule| !after.rules.iter().any(|it| it.restates(rule)));
    upset.map(|rule| rule.bytes.clone()).collect()
}

fn touch(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}

fn sentence(labels: &[String]) -> String {
    let joined = labels.join("; ");
    let mut letters = joined.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
