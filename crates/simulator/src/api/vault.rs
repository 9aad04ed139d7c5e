//! Vault v3: setup tokens, and the payment tokens that they are exchanged for.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{
    Api,
    answer::{Answer, link},
    call::Call,
    problem::Problem,
};
use crate::{
    approval::{PAYER_EMAIL, PAYER_ID, Subject},
    books::{Books, HOUR_SECS, Setup},
    ids,
};

const REQUEST_ID_LIFE_SECS: i64 = 3 * HOUR_SECS;

pub async fn create_setup(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let paypal = call.json()?.at("payment_source").at("paypal").required()?;
    paypal.at("usage_type").must_be("MERCHANT")?;
    let setup = Setup {
        id: ids::resource(),
        customer_id: ids::resource(),
        description: paypal.at("description").optional_text(128)?,
        created_at: books.now,
        approval: paypal.at("experience_context").approval()?,
        exchanged: false,
    };
    let request = call.mandatory_request_id()?;
    if let Some(first_id) = books.recall(&request).await?
        && let Some(first) = books.setup(&first_id).await?
    {
        return Ok(Answer::new(StatusCode::OK, setup_view(api, &first)));
    }
    books.save_setup(&setup).await?;
    books.remember(&request, &setup.id, REQUEST_ID_LIFE_SECS).await?;
    Ok(Answer::new(StatusCode::CREATED, setup_view(api, &setup)))
}

pub async fn show_setup(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let setup = books.setup(&call.id).await?.ok_or_else(Problem::not_found)?;
    Ok(Answer::new(StatusCode::OK, setup_view(api, &setup)))
}

pub async fn create_wallet(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let token = call.json()?.at("payment_source").at("token").required()?;
    token.at("type").must_be("SETUP_TOKEN")?;
    let setup_id = token.at("id").text(255)?;
    let request = call.mandatory_request_id()?;
    let mut setup = books.setup(&setup_id).await?.ok_or_else(Problem::not_found)?;
    if let Some(wallet) = books.recall(&request).await? {
        return Ok(Answer::new(StatusCode::OK, wallet_view(api, &wallet, &setup)));
    }
    // PayPal does not document its codes for these two, so the names are the simulator's own.
    if setup.exchanged {
        return Err(Problem::unprocessable("SETUP_TOKEN_ALREADY_USED"));
    }
    if setup.approval.approved_at.is_none() {
        return Err(Problem::unprocessable("SETUP_TOKEN_NOT_APPROVED"));
    }
    let wallet = ids::wallet();
    setup.exchanged = true;
    books.save_setup(&setup).await?;
    books.add_wallet(&wallet).await?;
    books.remember(&request, &wallet, REQUEST_ID_LIFE_SECS).await?;
    Ok(Answer::new(StatusCode::CREATED, wallet_view(api, &wallet, &setup)))
}

pub async fn show_wallet(books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let found = books.has_wallet(&call.id).await?;
    found
        .then(|| Answer::new(StatusCode::OK, json!({ "id": call.id })))
        .ok_or_else(Problem::not_found)
}

pub async fn delete_wallet(books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    books.delete_wallet(&call.id).await?.then(Answer::no_content).ok_or_else(Problem::not_found)
}

fn setup_view(api: &Api, setup: &Setup) -> Value {
    let approval = &setup.approval;
    let own = api.href(&format!("/v3/vault/setup-tokens/{}", setup.id));
    let mut links = vec![link("self", "GET", &own)];
    let status = if setup.exchanged {
        "VAULTED"
    } else if approval.approved_at.is_some() {
        "APPROVED"
    } else if approval.return_url.is_some() && approval.cancel_url.is_some() {
        let page = Subject::Wallet.page_url(&api.public_origin, &setup.id);
        links.push(link("approve", "GET", page.as_str()));
        "PAYER_ACTION_REQUIRED"
    } else {
        "CREATED"
    };
    json!({
        "id": setup.id,
        "customer": { "id": setup.customer_id },
        "status": status,
        "payment_source": { "paypal": { "description": setup.description } },
        "links": links,
    })
}

fn wallet_view(api: &Api, wallet: &str, setup: &Setup) -> Value {
    let own = api.href(&format!("/v3/vault/payment-tokens/{wallet}"));
    json!({
        "id": wallet,
        "customer": { "id": setup.customer_id },
        "payment_source": { "paypal": { "email_address": PAYER_EMAIL, "payer_id": PAYER_ID } },
        "links": [link("delete", "DELETE", &own)],
    })
}
