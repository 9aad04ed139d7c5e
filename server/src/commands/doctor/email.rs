//! The mail server's check. It sends no mail.

use procura_channels::Mailer;

use super::checklist::Checklist;

pub async fn check(mailer: Option<Mailer>) -> Checklist {
    let Some(mailer) = mailer else {
        let how = "To offer notifications by email, set PROCURA_SMTP_URL and --mail-from.";
        return Checklist::not_set_up("Email", how);
    };
    let mut list = Checklist::new("Email");
    let advice = "Check the host, the port and the password in PROCURA_SMTP_URL.";
    let connected = mailer.check_connection().await.map_err(|why| format!("{why}. {advice}"));
    list.record("Connect and sign in to the SMTP server", connected).ok();
    list
}
