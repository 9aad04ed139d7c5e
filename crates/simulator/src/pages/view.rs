use maud::{DOCTYPE, Markup, html};
use url::Url;

use crate::{
    approval::{Approval, PAYER_EMAIL},
    books::{Order, Purchase, Setup},
};

pub const STYLESHEET_PATH: &str = "/simulator/paypal/style.css";
/// The parts of an order's breakdown besides its items: PayPal's name, a label and a sign.
const ADJUSTMENTS: [(&str, &str, &str); 6] = [
    ("discount", "Discount", "-"),
    ("shipping", "Shipping", ""),
    ("shipping_discount", "Shipping discount", "-"),
    ("handling", "Handling", ""),
    ("insurance", "Insurance", ""),
    ("tax_total", "Tax", ""),
];

pub fn wallet(setup: &Setup) -> Markup {
    let merchant = merchant(&setup.approval);
    let content = html! {
        p { (merchant) " will be able to charge this demo wallet without asking each time, until you unlink it. Nothing is charged now." }
        dl {
            (fact("Wallet", PAYER_EMAIL))
            (fact("Saved with", merchant))
            @if let Some(purpose) = &setup.description { (fact("Used for", purpose)) }
        }
        (choices())
    };
    layout("Save this wallet?", content)
}

pub fn order(order: &Order) -> Markup {
    let content = html! {
        p { (merchant(&order.approval)) " asks for one payment from this demo wallet." }
        dl {
            (fact("Wallet", PAYER_EMAIL))
            @if let Some(purpose) = &order.purchase.description { (fact("For", purpose)) }
        }
        (bill(&order.purchase))
        (choices())
    };
    layout(&format!("Pay {}?", order.purchase.total), content)
}

pub fn already_approved(approval: &Approval, back: Option<&Url>) -> Markup {
    let content = html! {
        p { "You have approved this, and there is nothing more to do here." }
        (way_out(back.map_or("/", Url::as_str), &format!("Return to {}", merchant(approval))))
    };
    layout("Already approved", content)
}

pub fn unknown_link() -> Markup {
    let content = html! {
        p { "It has expired, or was not copied whole. An approval link lasts three hours. Go back and start again to get a new one." }
        (way_out("/", "Back to the start"))
    };
    layout("This link no longer works", content)
}

pub fn failure() -> Markup {
    let content = html! {
        p { "The simulator could not use its records. Reload this page to try again." }
        (way_out("/", "Back to the start"))
    };
    layout("Something went wrong", content)
}

fn merchant(approval: &Approval) -> &str {
    approval.brand_name.as_deref().unwrap_or("Demo shop")
}

pub fn fact(name: &str, value: &str) -> Markup {
    html! { div { dt { (name) } dd { bdi { (value) } } } }
}

pub fn bill(purchase: &Purchase) -> Markup {
    html! {
        table {
            thead { tr { th scope="col" { "Item" } th scope="col" { "Amount" } } }
            tbody {
                @for line in &purchase.lines {
                    tr {
                        td { span.quantity { (line.quantity) " × " } bdi { (line.name) } }
                        td { (line.total) }
                    }
                }
                @for (name, label, sign) in ADJUSTMENTS {
                    @if let Some(amount) = purchase.part_of_total(name) {
                        tr { td { (label) } td { (sign) (amount) } }
                    }
                }
            }
            tfoot { tr { th scope="row" { "Total" } td { (purchase.total) } } }
        }
    }
}

/// With no `action`, the form posts to the page's own address, which names what is approved.
fn choices() -> Markup {
    html! {
        form.actions method="post" {
            button.primary name="choice" value="approve" { "Approve" }
            button name="choice" value="cancel" { "Cancel" }
        }
    }
}

pub fn way_out(href: &str, label: &str) -> Markup {
    html! { div.actions { a.primary href=(href) { (label) } } }
}

pub fn layout(heading: &str, content: Markup) -> Markup {
    layout_for("PayPal", STYLESHEET_PATH, heading, content)
}

pub fn layout_for(processor: &str, stylesheet: &str, heading: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                title { (heading) " · " (processor) " simulator" }
                link rel="icon" href="/favicon.svg";
                link rel="stylesheet" href=(stylesheet);
            }
            body {
                header { strong { (processor) " simulator" } span { "No real money moves" } }
                main { h1 { (heading) } (content) }
                footer { "This page is part of the demo. It is not run by " (processor) ", and never asks for a password." }
            }
        }
    }
}
