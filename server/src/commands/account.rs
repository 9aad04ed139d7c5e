use clap::Subcommand;
use procura_engine::{INVITATION_LIFE, Invitation, NewMember};

use super::{Outcome, Report, data_dir::DataDir, switch};

#[derive(Subcommand)]
pub enum Command {
    /// Make an account, and print the link with which its person adds a passkey
    Add {
        name: String,
        /// May run the server's pages, invite people and sell
        #[arg(long, env = "PROCURA_OPERATOR", value_parser = switch())]
        operator: bool,
        /// May open shops
        #[arg(long, env = "PROCURA_MAY_SELL", value_parser = switch())]
        seller: bool,
        #[command(flatten)]
        data: DataDir,
    },
    /// For someone locked out: end their passkeys and sessions, and print a link to add a new one
    Recover {
        name: String,
        #[command(flatten)]
        data: DataDir,
    },
}

pub fn run(command: Command) -> Outcome {
    match command {
        Command::Add { name, operator, seller, data } => data.with_log(async |log| {
            report(&log.add_member(NewMember { name, operator, may_sell: seller }).await?, "")
        }),
        Command::Recover { name, data } => data.with_log(async |log| {
            let advice = "\nMandates that an old passkey signed still run, and can only be paused or revoked.";
            report(&log.recover_member(&name).await?, advice)
        }),
    }
}

fn report(invitation: &Invitation, advice: &str) -> Outcome {
    let (Invitation { name, url }, days) = (invitation, INVITATION_LIFE.as_hours() / 24);
    Report::of(
        true,
        format!("Send this link to {name}. It works once, for {days} days.\n{url}{advice}"),
        invitation,
    )
}
