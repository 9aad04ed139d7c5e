//! Signing, pausing, resuming and revoking mandates, and managing their tokens.

use leptos::prelude::*;
use procura_engine::{
    Error,
    id::{CredentialId, MandateId},
    mandate::{AddCredential, ResumeMandate, Signed, Stop, setting_in},
};
use procura_gate::PolicyForm;
use serde_json::{Map, Value};

use crate::{
    form_action::{
        confirming::confirmed_form_action,
        run::{Reply, assertion_field, form_action, json_action, json_field},
    },
    refusal::PageRefusal,
    request_context::{Redirect, RequestContext},
};

#[server(prefix = "/actions", endpoint = "confirm-mandate")]
async fn confirm_mandate(#[server(default)] draft: String) -> Reply {
    form_action(|context| async move {
        let draft = json_field("draft", &draft)?;
        let account = context.account_or_new_visitor().await?;
        Ok(show(&context, context.engine.mandates.confirm_mandate(&account, draft).await?))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "begin-signing")]
async fn begin_signing(#[server(default)] draft: String) -> Reply {
    json_action(|context| async move {
        let draft = json_field("draft", &draft)?;
        context.engine.mandates.begin_signing(&context.account_or_new_visitor().await?, draft).await
    })
    .await
}

#[server(prefix = "/actions", endpoint = "finish-signing")]
async fn finish_signing(
    #[server(default)] ceremony: String,
    #[server(default)] assertion: String,
) -> Reply {
    form_action(|context| async move {
        let assertion = assertion_field(&assertion)?.ok_or_else(|| {
            PageRefusal::NeedsJavascript.because("Signing with a passkey needs JavaScript.")
        })?;
        Ok(show(
            &context,
            context
                .engine
                .mandates
                .finish_signing(context.account()?, &ceremony, assertion)
                .await?,
        ))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "finish-registration")]
async fn finish_registration(
    #[server(default)] ceremony: String,
    #[server(default)] credential: String,
) -> Reply {
    json_action(|context| async move {
        context
            .engine
            .identity
            .finish_passkey_registration(context.account()?, &ceremony, &credential)
            .await
    })
    .await
}

#[server(prefix = "/actions", endpoint = "change-status")]
async fn change_status(
    #[server(default)] id: MandateId,
    #[server(default)] change: String,
) -> Reply {
    form_action(|context| async move {
        let account = context.account()?;
        let stop =
            change.parse().map_err(|_| Error::invalid("change", "must be pause or revoke"))?;
        context.engine.mandates.stop(account, &id, stop).await?;
        Ok(match stop {
            Stop::Pause => Redirect::back().saying(
                "Paused. Every cart is blocked until you resume, and waiting ones were released.",
            ),
            Stop::Revoke => Redirect::to(format!("/mandates/{id}")).saying(
                "Revoked. The agent can buy nothing more, and waiting carts were released.",
            ),
        })
    })
    .await
}

#[server(name = ResumeMandateForm, prefix = "/actions", endpoint = "resume-mandate")]
async fn resume_mandate(
    #[server(default)] id: MandateId,
    #[server(default)] passkey: String,
) -> Reply {
    confirmed_form_action(
        passkey,
        Ok(ResumeMandate { mandate_id: id }),
        |context, confirmed| async move {
            context.engine.mandates.resume(confirmed).await?;
            Ok(Redirect::back().saying("Resumed. The agent may buy again."))
        },
    )
    .await
}

#[server(name = AddCredentialForm, prefix = "/actions", endpoint = "add-credential")]
async fn add_credential(
    #[server(default)] id: MandateId,
    #[server(default)] name: String,
    #[server(default)] passkey: String,
) -> Reply {
    confirmed_form_action(
        passkey,
        Ok(AddCredential { mandate_id: id, name }),
        |context, confirmed| async move {
            context.keep_agent_token(context.engine.mandates.add_credential(confirmed).await?);
            Ok(Redirect::back().saying("The new token is under “Connect your agent”. Copy it now."))
        },
    )
    .await
}

#[server(prefix = "/actions", endpoint = "revoke-credential")]
async fn revoke_credential(
    #[server(default)] id: MandateId,
    #[server(default)] credential: CredentialId,
) -> Reply {
    form_action(|context| async move {
        context.engine.mandates.revoke_credential(context.account()?, &id, &credential).await?;
        Ok(Redirect::back().saying("That token no longer works."))
    })
    .await
}

fn show(context: &RequestContext, signed: Signed) -> Redirect {
    let page = Redirect::to(format!("/mandates/{}", signed.mandate.id));
    match signed.agent_token {
        Some(token) => {
            context.keep_agent_token(token);
            page.saying("The mandate is signed. Give your agent its token.")
        }
        None => page.saying(
            "The change is signed. The agent keeps its token, and spending so far still counts.",
        ),
    }
}

/// Takes the editor's whole form, and goes back to the editor with all of it whatever happens.
#[server(prefix = "/actions", endpoint = "draft-mandate")]
async fn draft_mandate(#[server(flatten)] fields: Map<String, Value>) -> Reply {
    form_action(|context| async move {
        let form: PolicyForm = serde_json::from_value(fields.into())
            .map_err(|_| Error::invalid("The form", "must hold only text"))?;
        let (engine, account) = (&context.engine, context.account_or_new_visitor().await?);
        let as_typed = Redirect::reposting("/mandates/review?edit=1");
        let zone_name = Some(form.get("timeZone")).filter(|name| !name.is_empty()).unwrap_or("UTC");
        let sellers = engine.catalogs.sellers((&account).into()).await?;
        let Ok(setting) = setting_in(zone_name, engine.now(), sellers) else { return Ok(as_typed) };
        Ok(
            match engine
                .mandates
                .draft_mandate(&account, form.get("words"), form.clone(), &setting)
                .await
            {
                Ok(Some(id)) => Redirect::to(format!("/mandates/review?draft={id}")),
                Ok(None) => {
                    as_typed.saying("The grammar reads these words, so no model was called.")
                }
                Err(error) => as_typed.failing(&error),
            },
        )
    })
    .await
}
