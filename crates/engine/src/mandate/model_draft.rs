//! A model fills in the editor's fields from text that the grammar could not read. Its output is
//! treated like a person's input: code validates the fields and writes the readback.

use std::collections::BTreeSet;

use procura_gate::{Category, Period, PolicyForm};
use procura_language::{MAX_TEXT_CHARS, Setting, compile};
use procura_models::{Chat, Quoted, object_schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{MandateRefusal, Mandates};
use crate::{
    Error, Result,
    identity::Account,
    llm::{ModelDraft, ModelUse, figures, shortened},
};

const INSTRUCTIONS: &str = "A person has described what their shopping agent may spend. Fill in \
    the JSON form from their words. Never invent a limit, and where the words can be read in two \
    ways take the stricter. Use null or an empty list for whatever they did not say. currency is an \
    ISO 4217 code. budget, largestPurchase and askAbove are amounts in digits as a person writes \
    them, such as 25 or 12.50; an askAbove of 0 means always ask. A limit on pace is \
    purchasesPerWindow in windowHours. endDate is YYYY-MM-DD. Sellers are slugs from the given \
    list. In leftOut, copy exactly each phrase that the form cannot express.";
const MAX_OUTPUT_TOKENS: u32 = 2_048;
const MAX_SELLERS: usize = 100;
const MAX_WARNINGS: usize = 8;
const SUBJECT: &str = "mandate";
const WAY_ON: &str = "Reword it, or fill in the fields.";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Fields {
    currency: Option<String>,
    budget: Option<String>,
    period: Option<Period>,
    largest_purchase: Option<String>,
    ask_above: Option<String>,
    only_categories: Vec<Category>,
    never_categories: Vec<Category>,
    only_sellers: Vec<String>,
    never_sellers: Vec<String>,
    purchases_per_window: Option<u32>,
    window_hours: Option<u32>,
    purchases_in_all: Option<u32>,
    most_of_one_item: Option<u32>,
    end_date: Option<String>,
    left_out: Vec<String>,
}

impl Mandates {
    /// Merges the model's reading of `words` into the editor's `form`, and returns the draft's id.
    /// `None` means that the grammar can read the words, so no model was called.
    pub async fn draft_mandate(
        &self,
        account: &Account,
        words: &str,
        mut form: PolicyForm,
        setting: &Setting,
    ) -> Result<Option<String>> {
        if words.trim().is_empty() || words.chars().nth(MAX_TEXT_CHARS).is_some() {
            return Err(Error::invalid(
                "The mandate",
                format!("must be 1 to {MAX_TEXT_CHARS} characters"),
            ));
        }
        if compile(words, setting).policy.is_some() {
            return Ok(None);
        }
        let chat = question(words, setting);
        let fields =
            self.llm.ask(&account.id, ModelUse::Mandate, &chat, |reply| reply.json()).await;
        let fields: Fields = fields.map_err(|why| why.refusal(WAY_ON))?;
        let unusable = |why: &str| {
            MandateRefusal::ModelDraftUnusable
                .because(format!("The model's draft was thrown away: {why}. {WAY_ON}"))
        };
        let known = |slug: &String| setting.sellers.iter().any(|seller| seller.slug == *slug);
        if !fields.only_sellers.iter().chain(&fields.never_sellers).all(known) {
            return Err(unusable("it names a seller that does not exist"));
        }
        fields.fill(&mut form);
        form.to_policy(&setting.zone, &setting.sellers).map_err(|error| {
            unusable(&format!("“{}” {}", PolicyForm::label(&error.field), error.problem))
        })?;
        let model = self.llm.model_for(ModelUse::Mandate).unwrap_or_default().to_owned();
        let draft = ModelDraft { model, content: form, warnings: fields.warnings(words) };
        self.llm.keep_draft(account, SUBJECT, &draft).await.map(Some)
    }

    pub async fn mandate_draft(
        &self,
        account: &Account,
        id: &str,
    ) -> Result<ModelDraft<PolicyForm>> {
        self.llm.kept_draft(account, SUBJECT, id).await
    }
}

impl Fields {
    /// Copies the fields into the form. Entries that the model cannot set keep the person's values.
    fn fill(&self, form: &mut PolicyForm) {
        let list = |slugs: &[String]| Some(slugs.join(", "));
        let text = [
            ("budget.period", Some(self.period.unwrap_or(Period::Once).as_ref().to_owned())),
            ("merchants.allow", list(&self.only_sellers)),
            ("merchants.deny", list(&self.never_sellers)),
            ("velocity.windowHours", self.window_hours.map(|hours| hours.to_string())),
            ("expiresAt", self.end_date.as_ref().map(|date| format!("{date}T23:59:59"))),
        ];
        let caps_an_amount = !form.get("velocity.maxAmountCents").is_empty();
        for (name, value) in text.into_iter().chain(self.limits()) {
            let stays = name == "maxQuantity" || (name == "velocity.windowHours" && caps_an_amount);
            if value.is_some() || !stays {
                form.set(name, value.unwrap_or_default());
            }
        }
        if let Some(currency) = &self.currency {
            form.set("currency", currency);
        }
        for category in Category::ALL {
            let choice = match (
                self.never_categories.contains(category),
                self.only_categories.contains(category),
            ) {
                (true, _) => "deny",
                (false, true) => "allow",
                (false, false) => "",
            };
            form.set(&PolicyForm::category_entry(*category), choice);
        }
    }

    fn limits(&self) -> [(&'static str, Option<String>); 6] {
        let count = |number: Option<u32>| number.map(|number| number.to_string());
        [
            ("budget.amountCents", self.budget.clone()),
            ("perPurchaseMaxCents", self.largest_purchase.clone()),
            ("askAboveCents", self.ask_above.clone()),
            ("velocity.maxPurchases", count(self.purchases_per_window)),
            ("maxPurchases", count(self.purchases_in_all)),
            ("maxQuantity", count(self.most_of_one_item)),
        ]
    }

    /// Lists where the draft and the words disagree. The model's own prose is never shown: a phrase
    /// that it reports as left out must occur in `words`.
    fn warnings(&self, words: &str) -> Vec<String> {
        let written: BTreeSet<String> = figures(words).collect();
        let (mut used, mut warnings) = (BTreeSet::new(), Vec::new());
        for (name, value) in self.limits() {
            for figure in figures(&value.unwrap_or_default()) {
                if !written.contains(&figure) {
                    let label = PolicyForm::label(name);
                    warnings.push(format!(
                        "“{label}” is {figure}, a figure that your words do not have."
                    ));
                }
                used.insert(figure);
            }
        }
        warnings.extend(written.difference(&used).map(|figure| {
            format!(
                "Your words have the figure {}, which no amount or count uses.",
                shortened(figure, 20)
            )
        }));
        let own = self
            .left_out
            .iter()
            .map(|phrase| phrase.trim())
            .filter(|phrase| !phrase.is_empty() && words.contains(phrase));
        warnings.extend(own.map(|phrase| {
            format!("“{}” is left out, and will not be enforced.", shortened(phrase, 200))
        }));
        if warnings.len() > MAX_WARNINGS {
            let more = warnings.split_off(MAX_WARNINGS).len();
            warnings.push(format!("Warnings not shown: {more}."));
        }
        warnings
    }
}

fn question(words: &str, setting: &Setting) -> Chat {
    let sellers: Vec<_> = setting.sellers.iter().take(MAX_SELLERS).collect();
    let today = setting.zone.to_datetime(setting.now).strftime("%A %Y-%m-%d").to_string();
    let task = json!({ "words": words, "today": today, "sellers": sellers });
    let or_null = |schema: Value| json!({ "anyOf": [schema, { "type": "null" }] });
    let (text, count) =
        (or_null(json!({ "type": "string" })), or_null(json!({ "type": "integer" })));
    let texts = json!({ "type": "array", "items": { "type": "string" } });
    let categories =
        json!({ "type": "array", "items": { "type": "string", "enum": Category::ALL } });
    Chat::new(INSTRUCTIONS, Quoted::new(&task), MAX_OUTPUT_TOKENS).answering(object_schema(json!({
        "currency": text, "budget": text,
        "period": or_null(json!({ "type": "string", "enum": Period::ALL })),
        "largestPurchase": text, "askAbove": text,
        "onlyCategories": categories, "neverCategories": categories,
        "onlySellers": texts, "neverSellers": texts,
        "purchasesPerWindow": count, "windowHours": count, "purchasesInAll": count,
        "mostOfOneItem": count, "endDate": text, "leftOut": texts,
    })))
}
