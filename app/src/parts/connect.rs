use leptos::prelude::*;

use super::{ActionButton, Panel};
use crate::islands::CopyButton;

/// The agent's token and a line that uses it. `token` is known only just after it was made.
#[component]
pub fn ConnectAgent(mandate_id: String, origin: String, token: Option<String>) -> impl IntoView {
    let command = format!(
        "curl '{origin}/purchase?wait=5' \\\n  -H 'Authorization: Bearer {}' \\\n  -H \"Idempotency-Key: $(date +%s)-$RANDOM\" \\\n  \
         -H 'Content-Type: application/json' \\\n  -d '{{\"sellerSlug\":\"ravi-spices\",\"items\":[{{\"sku\":\"TURMERIC\",\"quantity\":1}}]}}'",
        token.as_deref().unwrap_or("AGENT_TOKEN"),
    );
    let advice = match token {
        Some(_) => {
            "This token lets an agent propose carts under this mandate, and nothing else. Procura keeps only its hash, so copy it now."
        }
        None => {
            "Procura keeps only a hash of the token, so it cannot be shown again. A new one stops the old one working."
        }
    };
    view! {
        <Panel title="Connect your agent">
            <p class="note">{advice}</p>
            {token.clone().map(|token| view! { <p class="code" data-testid="agent-token">{token}</p> })}
            <p class="note">"Send a cart from any terminal, and watch it arrive:"</p>
            <pre class="code" data-testid="curl">{command.clone()}</pre>
            <div class="actions">
                {token.map(|token| view! {
                    <CopyButton text=command label="Copy command".to_owned() />
                    <CopyButton text=token label="Copy token".to_owned() />
                })}
                <ActionButton action="replace-token" fields=vec![("id", mandate_id)]>"Make a new token"</ActionButton>
            </div>
        </Panel>
    }
}
