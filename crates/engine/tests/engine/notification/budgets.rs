//! What a budget's giver and its holder are told.

use procura_engine::amount::Cents;

use super::*;

#[tokio::test]
async fn each_step_with_a_budget_is_told_to_the_other_person() {
    let post = Arc::new(Post::default());
    let rig = post.serve(&Rig::start().await).await;
    let (root, sam) =
        (rig.root_budget(rig.named("Mum").await, json!({})).await, rig.named("Sam").await);
    rig.add_hook(&root.person(), HOME).await;
    rig.add_hook(&sam, "sam.example").await;
    let told = async || {
        rig.a_minute().await;
        let about_budgets = |title: &String| title.starts_with("Mum") || title.starts_with("Sam");
        [HOME, "sam.example"]
            .map(|to| Vec::from_iter(post.titles(to).into_iter().filter(about_budgets)).join("; "))
    };
    let allowance = root.give(&sam, json!({})).await;
    assert_eq!(told().await, ["Sam accepted your invitation", "Mum gave you a budget"]);

    let (mandates, id) = (&rig.mandates, &allowance.mandate_id);
    mandates.ask_for_more(&sam.account, id, Cents(500), "A book").await.unwrap();
    assert_eq!(told().await, ["Sam asks for $5.00 more", ""]);
    mandates.close_request(&root.account, id).await.unwrap();
    assert_eq!(told().await, ["", "Mum refused your request for more"]);

    mandates.ask_for_more(&sam.account, id, Cents(200), "A comic").await.unwrap();
    let request = mandates.requests_to(&root.account, 1).await.unwrap().remove(0);
    allowance.sign(request.granted(&allowance.mandate().await)).await.unwrap();
    assert_eq!(told().await, ["Sam asks for $2.00 more", "Mum raised your budget"]);
}
