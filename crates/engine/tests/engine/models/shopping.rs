
#[tokio::test]
async fn the_model_is_told_the_persons_preferences_as_quoted_text() {
    let wishes = json!(["organic if possible"]);
    let (server, _rig, buyer) = start(Api::OpenAi, SHOPPING, json!({"preferences": wishes})).await;
    server.play(|_| Move::Say("Nothing fits.".into()));
    shop(&buyer, "something yellow for a curry").await;
    assert_eq!(server.heard()[0].data()[0]["preferences"], wishes);
}
