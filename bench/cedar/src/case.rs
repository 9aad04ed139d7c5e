//! Random carts and facts. Each rule objects to some, and the rest pass.

use fastrand::Rng;
use procura_gate::{Cart, CartItem, Category, Currency, Facts, Seller};
use serde_json::{Value, json};

pub struct Case {
    pub cart: Cart,
    pub facts: Facts,
}

impl Case {
    pub fn draw(rng: &mut Rng) -> Self {
        let items: Vec<CartItem> = (0..rng.u8(1..=3)).map(|line| item(rng, line)).collect();
        let listings: Vec<Value> = items.iter().map(|item| listing(rng, item)).collect();
        let slug =
            mostly(rng, "ravi-spices", &["corner-grocer", "volt-electronics", "maple-books"]);
        let cart = Cart {
            seller: Seller { slug: slug.to_owned(), name: "A seller's name".to_owned() },
            currency: mostly(rng, Currency::USD, &[Currency::EUR]),
            total_cents: Cart::sum(&items).unwrap(),
            items,
            adjustments: Vec::new(),
        };
        let facts = json!({
            "now": mostly(rng, "2027-01-15T12:00:00Z", &["2027-06-30T23:59:59Z", "2027-07-01T00:00:00Z"]),
            "status": mostly(rng, "active", &["paused", "revoked"]),
            "rail": mostly(rng, "paypal", &["razorpay"]),
            "walletLinked": mostly(rng, true, &[false]),
            "sellerKnown": mostly(rng, true, &[false]),
            "unknownLines": mostly(rng, &[][..], &[&[4]]),
            "listings": listings,
            "usage": {
                "spentCents": rng.i64(0..26_000),
                "heldCents": rng.i64(0..3_000),
                "lifetimePurchases": rng.u32(0..=101),
                "windowPurchases": rng.u32(0..=10),
                "windowCents": rng.i64(0..12_000),
                "unapprovedCents": mostly(rng, 0, &[500, 3_000]),
            },
            "intent": "consistent",
            "localTime": mostly(rng, "2027-01-15T12:00", &["2027-01-15T17:00", "2027-01-16T12:00"]),
            "limits": [
                {"usedCents": rng.i64(0..2_000), "purchases": 1},
                {"usedCents": rng.i64(0..8_000), "purchases": 1},
                {"usedCents": 0, "purchases": rng.u32(0..=20)},
            ],
        });
        Self { cart, facts: serde_json::from_value(facts).unwrap() }
    }
}

fn mostly<T: Copy>(rng: &mut Rng, usual: T, others: &[T]) -> T {
    if rng.u8(..40) == 0 { *rng.choice(others).unwrap() } else { usual }
}

fn item(rng: &mut Rng, line: u8) -> CartItem {
    let usual = *rng.choice(&[Category::Groceries, Category::Spices]).unwrap();
    let quantity = rng.u32(1..=3);
    CartItem {
        sku: format!("SKU-{line}"),
        title: "Ground turmeric, 200 g".to_owned(),
        category: mostly(rng, usual, &[Category::Electronics, Category::Books]),
        unit_price_cents: rng.i64(100..1_500),
        quantity: mostly(rng, quantity, &[5, 6]),
    }
}

fn listing(rng: &mut Rng, item: &CartItem) -> Value {
    let median = item.unit_price_cents * rng.i64(64..140) / 100;
    json!({
        "sku": item.sku,
        "stock": mostly(rng, Some(50), &[None, Some(0), Some(2)]),
        "flagged": mostly(rng, false, &[true]),
        "likelierCategory": mostly(rng, None, &[Some("electronics"), Some("books")]),
        "marketMedianCents": mostly(rng, Some(median), &[None]),
    })
}
