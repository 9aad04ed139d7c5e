use futures_util::future::join_all;
use procura_catalog::ListingForm;
use procura_engine::{
    Result,
    catalog::{
        Browse, ClearReferencePrices, Destination, MAX_SHOPS, NewShop, OwnShop, Preview,
        SaveUpload, Saved, Viewer,
    },
    mandate::Stop,
    purchase::{Order, PurchaseState::*},
    settlement::SetPayoutAddress,
};
use procura_gate::Currency;
use serde_json::json;

use crate::{
    buyer::*,
    rig::{HOUR, Rig},
};

const TEAS: &str =
    "sku,title,category,price,stock\nASSAM,Assam tea,tea,2.00,3\nMUG,Mug,kitchen,3.00,\n";

pub fn details(name: &str) -> NewShop {
    NewShop { name: name.into(), currency: Currency::USD, payout_address: "tea@example.com".into() }
}

impl Buyer {
    async fn upload(&self, destination: Destination, file: &str) -> Result<Preview> {
        self.rig.catalogs.upload(&self.account, destination, file.into()).await
    }

    pub async fn save_upload(&self, id: &str) -> Result<Saved> {
        let preview = self.rig.catalogs.preview(&self.account, id).await?;
        self.rig.catalogs.save_upload(self.confirm(SaveUpload::from(&preview)).await?).await
    }

    pub async fn clear_reference_prices(&self) -> Result<()> {
        self.rig.catalogs.clear_reference_prices(self.confirm(ClearReferencePrices {}).await?).await
    }

    pub async fn import(&self, destination: Destination, file: &str) -> Saved {
        let preview = self.upload(destination, file).await.unwrap();
        self.save_upload(&preview.id).await.unwrap()
    }

    /// Returns the slug.
    pub async fn open_shop(&self, name: &str, file: &str) -> String {
        self.import(Destination::NewShop(details(name)), file).await.shop_slug.unwrap()
    }

    pub async fn stock(&self, slug: &str, sku: &str) -> Option<u32> {
        let catalog = self.rig.catalog((&self.account).into(), slug).await.unwrap();
        catalog.products.iter().find(|product| product.sku == sku).unwrap().stock
    }

    async fn median(&self, slug: &str, sku: &str) -> Option<i64> {
        self.propose(order(slug, sku, 1)).await.decision.facts.listings[0].market_median_cents
    }
}

#[tokio::test]
async fn a_shop_is_previewed_saved_once_and_bought_from() {
    let (rig, owner) = start_as(Role::Seller, json!({})).await;
    let file = format!("{TEAS}BAD,Jam,,free,\n");
    let preview =
        owner.upload(Destination::NewShop(details(" Léa's  Teas ")), &file).await.unwrap();
    assert_eq!((preview.listings.count, preview.problems.first[0].line), (2, 4));
    assert!(rig.catalogs.own_shops(&owner.account).await.unwrap().is_empty());

    let elsewhere = Buyer { rig: rig.another().await, ..owner.clone() };
    let saves = [&owner, &elsewhere].map(|owner| owner.save_upload(&preview.id));
    assert_eq!(join_all(saves).await.iter().flatten().count(), 1);
    let [OwnShop { shop, listing_count: 2 }] =
        &rig.catalogs.own_shops(&owner.account).await.unwrap()[..]
    else {
        panic!("expected one shop with two listings")
    };
    let slug = &shop.seller.slug;
    assert!(slug.starts_with("leas-teas-") && shop.seller.name == "Léa's Teas", "{shop:?}");
    let access = format!("SELECT payout_address FROM seller_access WHERE seller_slug = '{slug}'");
    assert_eq!(rig.world.database.rows(&access).await, ["tea@example.com"]);

    assert_eq!(owner.buy(order(slug, "ASSAM", 2)).await.state, Paid);
    assert_eq!((rig.taken().await, owner.stock(slug, "ASSAM").await), (vec![400], Some(1)));
    rig.audit().await;
}

#[tokio::test]
async fn a_shop_in_rupees_needs_no_payout_address_and_is_paid_through_razorpay() {
    let (rig, owner) = start_as(Role::Operator, crate::razorpay::rupees()).await;
    let shop =
        NewShop { currency: Currency::INR, payout_address: String::new(), ..details("Teas") };
    let slug = owner.import(Destination::NewShop(shop), TEAS).await.shop_slug.unwrap();
    assert_eq!(owner.pay_for(order(&slug, "ASSAM", 2)).await.state, Paid);
    assert_eq!((rig.taken().await, owner.stock(&slug, "ASSAM").await), (vec![400], Some(1)));
    let change = SetPayoutAddress { shop: slug.clone(), address: "a@example.com".parse().unwrap() };
    rig.refuses(
        "no payouts",
        rig.settlement.set_payout_address(owner.confirm(change).await.unwrap()),
    )
    .await;

    let slug = {
        let shop = NewShop { currency: Currency::INR, ..details("Sweets") };
        owner.import(Destination::NewShop(shop), "sku,title,price\nMINT,Mint,0.50").await.shop_slug
    };
    let mint = owner.propose(order(&slug.unwrap(), "MINT", 1)).await;
    rig.refuses("₹1.00 or more", owner.begin_checkout(&mint)).await;
    rig.audit().await;
}

#[tokio::test]
async fn a_failed_save_leaves_no_shop_and_can_be_tried_again() {
    let (rig, owner) = start_as(Role::Seller, json!({})).await;
    let preview = owner.upload(Destination::NewShop(details("Teas")), TEAS).await.unwrap();
    let save = || owner.save_upload(&preview.id);
    rig.refuses("went wrong", rig.world.database.without("seller_access", save())).await;
    assert_eq!(save().await.unwrap().count, 2);
}

#[tokio::test]
async fn what_cannot_be_a_shop_is_refused() {
    let (rig, owner) = start_as(Role::Seller, json!({})).await;
    for (words, shop, file) in [
        ("needs a word", details("(Demo) !"), TEAS),
        ("at most 60", details(&"x".repeat(61)), TEAS),
        ("not one that PayPal", NewShop { currency: Currency::USDC, ..details("Teas") }, TEAS),
        ("Payout address", NewShop { payout_address: "tea".into(), ..details("Teas") }, TEAS),
        ("no header row", details("Teas"), "hello"),
    ] {
        rig.refuses(words, owner.upload(Destination::NewShop(shop), file)).await;
    }
    let euros = owner.upload(Destination::NewShop(details("Teas")), "title,price\nTea,€4").await;
    rig.refuses("no listing that can", owner.save_upload(&euros.unwrap().id)).await;

    let late = owner.upload(Destination::NewShop(details("Teas")), TEAS).await.unwrap();
    rig.pass(HOUR + 1).await;
    rig.refuses("over an hour old", owner.save_upload(&late.id)).await;

    for number in 0..MAX_SHOPS {
        owner.open_shop(&format!("Teas {number}"), TEAS).await;
    }
    rig.refuses("at most 5 shops", owner.upload(Destination::NewShop(details("More")), TEAS)).await;
}

#[tokio::test]
async fn a_name_that_looks_like_another_shops_is_refused() {
    for rig in Rig::both().await {
        let owner = rig.buyer_as(Role::Seller, json!({})).await;
        owner.open_shop("Salt & Pepper", TEAS).await;
        owner.open_shop("Век", TEAS).await;
        for name in [
            "Ravi's Spices",
            "RAVI’S  SPICES (DEMO)",
            "Ravis-Spices.",
            "Ravi Spices",
            "R\u{430}vi's Spi\u{200d}ces",
            "Rávi's Spices\u{3164}",
            "Ｒａｖｉ｜ｓ Spices",
            "VoIt E1ectronics",
            "Comer Grocer",
            "Maple \u{412}00ks",
            "salt and pepper",
            "ВЕК",
        ] {
            let refused = owner.upload(Destination::NewShop(details(name)), TEAS).await;
            assert!(refused.is_err_and(|e| e.to_string().contains("could be mistaken")), "{name}");
        }
        owner.open_shop("Ravi's Rice", TEAS).await;
        let other = rig.buyer_as(Role::Seller, json!({})).await;
        if rig.world.demo {
            // A guest's shop is private, and a refusal would tell a stranger that the name is in use.
            other.open_shop("Salt & Pepper", TEAS).await;
        } else {
            let upload = other.upload(Destination::NewShop(details("Salt & Pepper")), TEAS);
            rig.refuses("could be mistaken", upload).await;
        }
    }
}

#[tokio::test]
async fn a_visitors_shop_and_upload_exist_for_nobody_else() {
    let (rig, owner) = start_demo(json!({})).await;
    let (slug, stranger) = (owner.open_shop("Teas", TEAS).await, rig.buyer(json!({})).await);
    let agent = rig.mandates.agent(&owner.token).await.unwrap();
    let finds_it = async |viewer| {
        let hits = rig.catalogs.search(viewer, "assam").await.unwrap();
        hits.iter().any(|hit| hit.seller_slug == slug)
    };
    assert!(finds_it((&agent).into()).await);
    for viewer in [Viewer::PUBLIC, (&stranger.account).into()] {
        assert_eq!(rig.catalogs.sellers(viewer.clone()).await.unwrap().len(), 5);
        assert!(!finds_it(viewer.clone()).await);
        rig.refuses("No such seller", rig.catalog(viewer.clone(), &slug)).await;
        rig.refuses("No such seller", rig.catalogs.browse(viewer, &slug, &Browse::default())).await;
    }
    let tried = stranger.propose(order(&slug, "ASSAM", 1)).await;
    assert_eq!((tried.state, tried.seller_name()), (Blocked, "Unknown seller"));

    let mug = rig.catalogs.own_listing(&owner.account, &slug, "MUG").await.unwrap();
    let (form, them) = (ListingForm::of(mug, Currency::USD), &stranger.account);
    for slug in [slug.as_str(), "ravi-spices"] {
        rig.refuses("No such shop", rig.catalogs.own_listings(them, slug, &Browse::default()))
            .await;
        rig.refuses("No such shop", rig.catalogs.own_listing(them, slug, "MUG")).await;
        rig.refuses("No such shop", rig.catalogs.add_listing(them, slug, &form)).await;
        rig.refuses("No such shop", rig.catalogs.change_listing(them, slug, &form, None)).await;
        rig.refuses("No such shop", rig.catalogs.remove_listing(them, slug, "MUG")).await;
        rig.refuses("No such shop", stranger.upload(Destination::Catalog(slug.into()), TEAS)).await;
    }
    let upload = owner.upload(Destination::Catalog(slug), TEAS).await.unwrap();
    rig.refuses("This upload", rig.catalogs.preview(them, &upload.id)).await;
    let theft = stranger.confirm(SaveUpload::from(&upload)).await.unwrap();
    rig.refuses("This upload", rig.catalogs.save_upload(theft)).await;
}

#[tokio::test]
async fn a_race_cannot_oversell_and_a_release_gives_stock_back() {
    for rig in Rig::both().await {
        let owner = rig.buyer_as(Role::Seller, json!({})).await;
        let slug = owner.open_shop("Teas", TEAS).await;
        let elsewhere = Buyer { rig: rig.another().await, ..owner.clone() };
        let racers = [&owner, &elsewhere].into_iter().cycle().take(10);
        let carts = join_all(racers.map(|buyer| buyer.propose(order(&slug, "ASSAM", 1)))).await;
        assert_eq!(carts.iter().filter(|purchase| purchase.state.holds()).count(), 3);
        assert_eq!(owner.stock(&slug, "ASSAM").await, Some(0));
        owner.stop(Stop::Pause).await;
        assert_eq!(owner.stock(&slug, "ASSAM").await, Some(3));

        owner.resume().await.unwrap();
        let split = Order::new(&slug, &[("ASSAM", 1), ("MUG", 1), ("ASSAM", 1)]);
        for _ in 0..2 {
            owner.send("one key", split.clone()).await.unwrap();
            assert_eq!(owner.stock(&slug, "ASSAM").await, Some(1));
        }
        owner.propose(order("corner-grocer", "MILK", 1)).await;
        // No guest can empty the shelves of a shop that all guests share.
        let left = if rig.world.demo { 60 } else { 59 };
        assert_eq!(owner.stock("corner-grocer", "MILK").await, Some(left));
        owner.stop(Stop::Revoke).await;
        assert_eq!(owner.stock(&slug, "ASSAM").await, Some(3));
        assert_eq!(owner.stock(&slug, "MUG").await, None);
        assert_eq!(owner.stock("corner-grocer", "MILK").await, Some(60));
        rig.audit().await;
    }
}

#[tokio::test]
async fn listings_are_added_changed_removed_and_replaced() {
    let (rig, owner) = start_as(Role::Seller, json!({})).await;
    let (slug, me) = (owner.open_shop("Teas", TEAS).await, &owner.account);
    let opened =
        ListingForm::of(rig.catalogs.own_listing(me, &slug, "ASSAM").await.unwrap(), Currency::USD);
    let sold = owner.buy(order(&slug, "ASSAM", 1)).await;

    let form = ListingForm { title: "Malty tea".into(), price: "2,50".into(), ..opened };
    rig.catalogs.change_listing(me, &slug, &form, Some(3)).await.unwrap();
    let found = rig.catalogs.search(me.into(), "malty").await.unwrap().remove(0).product;
    assert_eq!((found.price_cents, found.stock), (250, Some(2)), "the sale is not undone");
    let restocked = ListingForm { stock: "9".into(), ..form.clone() };
    rig.catalogs.change_listing(me, &slug, &restocked, Some(2)).await.unwrap();
    assert_eq!(owner.stock(&slug, "ASSAM").await, Some(9));

    rig.refuses("already lists", rig.catalogs.add_listing(me, &slug, &form)).await;
    let free = ListingForm { price: "0".into(), ..form.clone() };
    rig.refuses("more than zero", rig.catalogs.change_listing(me, &slug, &free, None)).await;
    let added =
        rig.catalogs.add_listing(me, &slug, &ListingForm { sku: "".into(), ..form }).await.unwrap();
    assert_eq!(owner.buy(order(&slug, &added.sku, 1)).await.state, Paid);

    rig.catalogs.remove_listing(me, &slug, "ASSAM").await.unwrap();
    assert_eq!(owner.propose(order(&slug, "ASSAM", 1)).await.state, Blocked);
    assert_eq!(owner.reload(&sold).await.cart().total_cents, 200);

    owner.import(Destination::Catalog(slug.clone()), "title,price\nJam,4").await;
    let left = rig.catalogs.own_listings(me, &slug, &Browse::default()).await.unwrap();
    assert_eq!((left.total, left.rows[0].title.as_str()), (1, "Jam"));
}

#[tokio::test]
async fn nobody_sets_their_own_market() {
    for rig in Rig::both().await {
        let owner = rig.buyer_as(Role::Operator, json!({})).await;
        let file = |price| {
            format!(
                "sku;title;price;market_price\nT;Ground turmeric, 200 g;{price};99\nU;Urn;{price};99"
            )
        };
        let slug = owner.open_shop("First", &file(9)).await;
        owner.open_shop("Second", &file(8)).await;
        assert_eq!(owner.median(&slug, "T").await, Some(435), "the two other sellers");
        assert_eq!(owner.median(&slug, "U").await, None);
        assert_eq!(owner.median("ravi-spices", "TURMERIC").await, Some(610), "one price an owner");

        let references =
            "sku;title;price;market_price\n1;urn;3\n2;Urns;1;4\n3;URN;9\n4;200 g ground turmeric;1";
        assert_eq!(
            owner.import(Destination::ReferencePrices(Currency::USD), references).await.count,
            2
        );
        owner.import(Destination::ReferencePrices(Currency::EUR), "title,price\nUrn,70").await;
        assert_eq!(owner.median(&slug, "U").await, Some(400));
        assert_eq!(owner.median(&slug, "T").await, Some(420));
        let urns = Browse { q: "ur".into(), page: 0 };
        assert_eq!(rig.catalogs.reference_prices(&owner.account, &urns).await.unwrap().total, 2);
        let stranger = rig.buyer(json!({})).await;
        assert_eq!(stranger.median("ravi-spices", "TURMERIC").await, Some(420));

        owner.clear_reference_prices().await.unwrap();
        assert_eq!(owner.median(&slug, "U").await, None);
    }
}

#[tokio::test]
async fn a_long_catalog_is_searched_and_paged() {
    let (rig, owner) = start_as(Role::Seller, json!({})).await;
    let rows = (1..=125).map(|n| format!("S{n},{} sock,{n}\n", ["Red", "Blue"][n % 2]));
    let slug =
        owner.open_shop("Socks", &format!("sku,title,price\n{}", rows.collect::<String>())).await;
    let viewer = || Viewer::from(&owner.account);
    for (q, page, total, first, length, next) in [
        ("", 0, 125, "S1", 20, Some(1)),
        ("", 99, 125, "S121", 5, None),
        ("RE socks%", 1, 62, "S42", 20, Some(2)),
    ] {
        let found =
            rig.catalogs.browse(viewer(), &slug, &Browse { q: q.into(), page }).await.unwrap();
        let seen = (found.total, found.rows[0].sku.as_str(), found.rows.len(), found.next_page());
        assert_eq!(seen, (total, first, length, next));
    }
    let hits = rig.catalogs.search(viewer(), "red socks").await.unwrap();
    assert_eq!((hits.len(), hits[0].product.sku.as_str()), (20, "S2"));
    assert_eq!(rig.catalogs.search(viewer(), "").await.unwrap()[0].product.sku, "S1");
}
