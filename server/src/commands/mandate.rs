use clap::{ArgAction, Subcommand};
use jiff::Timestamp;
use procura_engine::mandate::setting_in;
use procura_language::compile;
use serde_json::json;

use super::{Outcome, Report, consent, data_dir::DataDir, switch};

#[derive(Subcommand)]
pub enum Command {
    /// Turn plain words into a policy and its readback; exits 1 while a question is open
    Compile {
        /// Such as '$60 a month on groceries'. Use single quotes, or the shell eats the $
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The IANA zone in which periods turn over
        #[arg(long, env = "PROCURA_TIME_ZONE", default_value = "UTC")]
        time_zone: String,
    },
    /// Say whether members' mandates must draw on a budget, or set that
    RequireBudgets {
        /// on or off. On pauses the topmost mandates of everyone who is no operator
        #[arg(value_parser = switch(), hide_possible_values = true, action = ArgAction::Set)]
        setting: Option<bool>,
        #[command(flatten)]
        data: DataDir,
    },
    #[command(flatten)]
    Consent(consent::Command),
}

pub fn run(command: Command) -> Outcome {
    match command {
        Command::Compile { text, time_zone } => compile_words(&text, &time_zone),
        Command::RequireBudgets { setting, data } => require_budgets(setting, &data),
        Command::Consent(command) => consent::run(command),
    }
}

fn compile_words(text: &str, time_zone: &str) -> Outcome {
    let compiled = compile(text, &setting_in(time_zone, Timestamp::now(), Vec::new())?);
    let assumptions = compiled.assumptions.iter().map(|text| format!("Assumed: {text}"));
    let questions = compiled.questions.iter().map(|text| format!("Question: {text}"));
    let wishes = compiled.policy.iter().flat_map(|policy| &policy.preferences);
    let wishes = wishes.map(|text| format!("Preference, not enforced: {text}"));
    let choices = compiled.choices.iter().map(|it| format!("Choice: {}\n  {}", it.label, it.text));
    let readback = compiled.readback.iter().cloned();
    let lines =
        Vec::from_iter(readback.chain(wishes).chain(assumptions).chain(questions).chain(choices));
    Report::of(compiled.policy.is_some(), lines.join("\n"), &compiled)
}

fn require_budgets(setting: Option<bool>, data: &DataDir) -> Outcome {
    data.with_engine(async |engine| {
        let paused = match setting {
            Some(required) => engine.mandates.require_budgets_by_command(required).await?,
            None => 0,
        };
        let required = engine.mandates.budgets_required().await?;
        let mut text = match required {
            Some(true) => "Members' mandates must draw on a budget.",
            Some(false) => "Members may sign mandates of their own.",
            None => "Members may sign mandates of their own. No operator has chosen yet.",
        }
        .to_owned();
        if paused > 0 {
            text += &format!(" Mandates paused: {paused}.");
        }
        Report::of(true, text, &json!({ "required": required, "paused": paused }))
    })
}
