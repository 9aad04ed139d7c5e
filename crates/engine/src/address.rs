//! The buyer's delivery address. Only the buyer sets it, and only a paid seller reads it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Account, Engine, Error, Result, line::one_line, store::Json};

const MAX_LINE_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DeliveryAddress {
    pub name: String,
    pub street: String,
    pub city: String,
    /// Empty where the country has none.
    pub postal_code: String,
    pub country: String,
}

impl Engine {
    pub async fn delivery_address(&self, account: &Account) -> Result<Option<DeliveryAddress>> {
        let (address,): (Option<Json<_>>,) =
            sql!("SELECT address FROM accounts WHERE id = $1", account.id)
                .one(&mut *self.store.read().await?)
                .await?;
        Ok(address.map(|address| address.0))
    }

    /// An order keeps the address that it was paid with. One that had none and is not yet shipped
    /// takes this one.
    pub async fn set_delivery_address(
        &self,
        account: &Account,
        address: Option<DeliveryAddress>,
    ) -> Result<()> {
        let json = address
            .map(|address| Ok::<_, Error>(serde_json::to_string(&address.tidy()?)?))
            .transpose()?;
        let mut write = self.store.write().await?;
        sql!("UPDATE accounts SET address = $2 WHERE id = $1", account.id, json)
            .run(write.db())
            .await?;
        sql!(
            "UPDATE sales SET address = $2 WHERE buyer_id = $1 AND address IS NULL AND tracking_number IS NULL
             AND returned_cents < total_cents",
            account.id,
            json,
        )
        .run(write.db())
        .await?;
        write.touch(&account.id);
        write.commit().await
    }
}

impl DeliveryAddress {
    pub(crate) fn demo() -> Self {
        Self {
            name: "Demo Buyer".to_owned(),
            street: "1 Example Street".to_owned(),
            city: "Demo City".to_owned(),
            postal_code: "00000".to_owned(),
            country: "United States".to_owned(),
        }
    }

    pub fn in_one_line(&self) -> String {
        let town = format!("{} {}", self.postal_code, self.city);
        [&self.name, &self.street, town.trim(), &self.country].join(", ")
    }

    fn tidy(self) -> Result<Self> {
        Ok(Self {
            name: one_line("Name", &self.name, 1, MAX_LINE_CHARS)?,
            street: one_line("Street", &self.street, 1, MAX_LINE_CHARS)?,
            city: one_line("City", &self.city, 1, MAX_LINE_CHARS)?,
            postal_code: one_line("Postal code", &self.postal_code, 0, MAX_LINE_CHARS)?,
            country: one_line("Country", &self.country, 1, MAX_LINE_CHARS)?,
        })
    }
}
