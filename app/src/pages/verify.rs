use leptos::prelude::*;
use procura_engine::Result;

use crate::{
    VerifyForm, Visit,
    islands::{Place, Verifier},
    page::{Address, Page},
    parts::{Heading, Panel},
};

/// A posted form arrives as context, when the browser could not check it itself.
pub async fn load(visit: Visit, _: Address) -> Result<Page> {
    let engine = &visit.engine;
    let (form, checked) = match use_context::<VerifyForm>() {
        Some(mut posted) => {
            let checked = posted.check(engine.now(), Place::Server);
            (posted, Some(checked))
        }
        None => (
            VerifyForm {
                keys: serde_json::to_string(&engine.jwks().await?)?,
                ..VerifyForm::default()
            },
            None,
        ),
    };
    let command = format!(
        "curl -o jwks.json {}\nprocura receipt verify --jws receipt.jws --cart cart.json --seller SLUG --jwks jwks.json --mode audit",
        engine.url("/.well-known/jwks.json")
    );
    let body = view! {
        <Heading title="Verify a receipt"
            lead="Paste a receipt and its cart. The keys start as this server's own; replace them with a copy that you kept, to trust it less." />
        <div class="card"><Verifier form editable=true checked /></div>
        <Panel title="Or with no browser">
            <p class="note">"The command line runs the same check offline. Like this page, audit mode ignores the receipt's age."</p>
            <pre class="code">{command}</pre>
        </Panel>
    };
    Ok(Page::new("Verify a receipt", body))
}
