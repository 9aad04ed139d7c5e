//! Gathering, retries, crashes and two servers.

use super::*;
use crate::rig::HOUR;

fn down() -> Option<(&'static str, Failure)> {
    Some((HOME, Failure::Other("the answer was 503".into())))
}

#[tokio::test]
async fn a_notice_is_queued_only_if_its_transaction_commits() {
    let (rig, buyer, post) = listening(json!({})).await;
    let mut tx = rig.db.begin().await.unwrap();
    let notice = Notice::new(Topic::SharedBudget, "Rolled back", "", "/dashboard");
    tx.notify(&buyer.account.id, &notice).await.unwrap();
    drop(tx);
    buyer.tell(Topic::SharedBudget, "Ana asks for more", "Books.\nApprove at https://x").await;
    rig.pass(0).await;
    let Message { title, body, .. } = post.one(HOME);
    assert_eq!([title, body], ["Ana asks for more", "Books. Approve at https: //x"]);
}

#[tokio::test]
async fn a_burst_becomes_one_message_with_the_urgent_first() {
    let (rig, buyer, post) = listening(json!({})).await;
    buyer.buy(turmeric(1)).await;
    post.one(HOME);
    for _ in 0..40 {
        buyer.propose(earbuds()).await;
    }
    rig.pass(30).await;
    assert_eq!(post.take(HOME), [], "blocks wait for the minute to end");
    let held = buyer.buy(gift_set()).await;
    let Message { title, body, url, .. } = post.one(HOME);
    assert!(title.starts_with("Approve $40.00") && title.ends_with("(and 40 more)"), "{title}");
    assert!(url.ends_with(&format!("/approvals/{}", held.id)));
    let listed = body.matches("Blocked: $24.00").count();
    assert!(
        listed > 0 && body.ends_with(&format!("Blocked carts: {} more", 40 - listed)),
        "{body}"
    );
    rig.a_minute().await;
    assert_eq!(post.take(HOME), []);
}

#[tokio::test]
async fn no_warning_is_reduced_to_a_count_and_the_longest_texts_fit() {
    let (rig, buyer, post) = listening(json!({})).await;
    for number in 0..35 {
        buyer.tell(Topic::Account, &format!("Warning {number}"), "").await;
    }
    for topic in Topic::ALL {
        buyer.tell(*topic, &"🌶".repeat(999), &"🌶".repeat(999)).await;
        buyer.tell(*topic, &"\"".repeat(999), &"\"".repeat(999)).await;
    }
    for _ in 0..6 {
        rig.pass(5).await;
    }
    let mut titles = post.titles(HOME);
    titles.retain(|title| title.starts_with("Warning"));
    assert_eq!(titles, Vec::from_iter((0..35).map(|number| format!("Warning {number}"))));
    assert_eq!(buyer.first_channel().await.waiting, 0);
}

#[tokio::test]
async fn a_failing_channel_is_retried_ever_more_slowly_and_holds_up_no_other() {
    let (rig, buyer, post) = listening(json!({})).await;
    rig.add_hook(&buyer.person(), "other.example").await;
    post.fail(down());
    buyer.buy(turmeric(1)).await;
    assert_eq!(post.one("other.example").event, "payment");
    for (secs, tries) in [(4, 0), (1, 1), (9, 0), (1, 1), (19, 0), (1, 1)] {
        *post.tries.lock().unwrap() = 0;
        rig.pass(secs).await;
        assert_eq!(*post.tries.lock().unwrap(), tries);
    }
    let channels = async || rig.notifications.channels(&buyer.account).await.unwrap();
    let failing = channels().await.into_iter().find(|it| it.label == HOME).unwrap();
    assert_eq!(failing.last_result.unwrap().problem.unwrap(), "the answer was 503");
    post.fail(None);
    rig.pass(40).await;
    assert_eq!(post.titles(HOME).len(), 2);
    assert!(channels().await.into_iter().all(|it| it.last_result.unwrap().problem.is_none()));
}

#[tokio::test]
async fn a_notice_is_given_up_after_three_days() {
    let (rig, buyer, post) = listening(json!({})).await;
    post.fail(down());
    buyer.buy(earbuds()).await;
    for (hours, expected) in [(71, (1, 0)), (2, (0, 1))] {
        rig.pass(hours * HOUR).await;
        let channel = buyer.first_channel().await;
        assert_eq!((channel.waiting, channel.given_up), expected);
    }
}

#[tokio::test]
async fn a_failed_write_loses_nothing_and_repeats_nothing() {
    let (rig, buyer, post) = listening(json!({})).await;
    buyer.propose(gift_set()).await;
    let failed = rig.world.database.without("notification_outbox", rig.ops.run_due_jobs()).await;
    assert!(failed.is_err() && post.take(HOME).is_empty());
    let restarted = post.serve(&rig).await;
    restarted.pass(0).await;
    restarted.a_minute().await;
    assert_eq!(post.one(HOME).event, "held");
}

#[tokio::test]
async fn two_servers_tell_once() {
    let (rig, buyer, post) = listening(json!({})).await;
    let twin = post.serve(&rig).await;
    let key = async |rig: &Rig| rig.notifications.options(&buyer.account).await.unwrap().push_key;
    assert_eq!(key(&rig).await, key(&twin).await);
    for _ in 0..5 {
        buyer.propose(earbuds()).await;
        tokio::join!(rig.a_minute(), twin.a_minute());
    }
    assert_eq!(post.titles(HOME).len(), 5);
}

#[tokio::test]
async fn a_clock_that_is_set_back_delays_nothing() {
    let (rig, buyer, post) = listening(json!({})).await;
    buyer.buy(earbuds()).await;
    rig.set_clock("2027-01-14T12:00:00Z");
    buyer.buy(earbuds()).await;
    assert_eq!(post.take(HOME).len(), 2);
}

#[tokio::test]
async fn nothing_is_written_for_people_with_no_channel_and_a_new_one_hears_no_old_news() {
    let post = Arc::new(Post::default());
    let rig = post.serve(&Rig::start().await).await;
    let buyer = rig.buyer(json!({})).await;
    let ours = async || {
        let mut rows = rig.world.database.dump().await;
        rows.retain(|row| row.starts_with("notification_"));
        rows
    };
    let before = ours().await;
    buyer.buy(gift_set()).await;
    assert_eq!(ours().await, before);

    rig.add_hook(&buyer.person(), HOME).await;
    buyer.propose(earbuds()).await;
    rig.add_hook(&buyer.person(), "later.example").await;
    rig.a_minute().await;
    assert_eq!((post.titles(HOME).len(), post.titles("later.example").len()), (2, 0));
}
