use std::{fs, net::TcpListener, process::Command};

use serde_json::{Value, json};

use crate::running::*;

/// The exit status, and what was printed to either stream.
pub fn run(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn compile_exits_1_while_a_question_is_open() {
    let compile = |text| {
        let (status, printed) = run(procura().args(["mandate", "compile", text, "--json"]));
        (status, printed.parse::<Value>().unwrap())
    };
    let (status, compiled) = compile(WORDS);
    assert_eq!(
        (status, &compiled["policy"]["askAboveCents"], &compiled["questions"]),
        (0, &json!(2500), &json!([]))
    );
    let (status, compiled) = compile("$100 a month, organic only");
    assert_eq!((status, &compiled["policy"]), (1, &Value::Null));
    assert!(compiled["questions"][0].as_str().unwrap().contains("organic"));
    let chosen = compiled["choices"][0]["text"].as_str().unwrap();
    assert_eq!(run(procura().args(["mandate", "compile", chosen])).0, 0);
    assert_eq!(
        run(procura().args(["mandate", "compile", WORDS]).env("PROCURA_TIME_ZONE", "Nowhere")).0,
        2
    );
}

#[tokio::test]
async fn receipt_verify_answers_offline_as_the_route_does() {
    let server = Server::demo();
    let paid = server.paid(&server.usual_buyer().await, "1").await;
    let (jws, cart) = (paid["receiptJws"].as_str().unwrap(), paid["cart"].to_string());
    let presented = json!({ "jws": jws, "cart": paid["cart"], "sellerSlug": "ravi-spices" });
    let (_, from_route) = answer(server.post("/api/receipts/verify").json(&presented)).await;
    let (_, keys) = text(server.get("/.well-known/jwks.json")).await;
    drop(server);

    let dir = tempfile::tempdir().unwrap();
    let verify = |files: [&[u8]; 3], seller: &str| {
        let mut command = procura();
        for (flag, content) in ["jws", "cart", "jwks"].into_iter().zip(files) {
            fs::write(dir.path().join(flag), content).unwrap();
            command.arg(format!("--{flag}")).arg(dir.path().join(flag));
        }
        run(procura()
            .args(["receipt", "verify", "--json", "--seller", seller])
            .args(command.get_args()))
    };
    let (jws_bytes, cart_bytes, key_bytes) = (jws.as_bytes(), cart.as_bytes(), keys.as_bytes());
    let (status, printed) = verify([jws_bytes, cart_bytes, key_bytes], "ravi-spices");
    assert_eq!((status, printed.parse::<Value>().unwrap()), (0, from_route));

    let from_notepad = format!("\u{feff}{jws}\r\n");
    let from_powershell: Vec<u8> =
        format!("\u{feff}{cart}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cheaper = cart.replace("450", "45");
    let cases: [([&[u8]; 3], _, _, _); 7] = [
        ([from_notepad.as_bytes(), &from_powershell, key_bytes], "ravi-spices", 0, r#""ok": true"#),
        ([jws_bytes, cheaper.as_bytes(), key_bytes], "ravi-spices", 1, "cart_mismatch"),
        ([jws_bytes, cart_bytes, key_bytes], "volt-electronics", 1, "wrong_seller"),
        ([b"junk", cart_bytes, key_bytes], "ravi-spices", 1, "bad_signature"),
        ([jws_bytes, b"{", key_bytes], "ravi-spices", 2, "cart is not JSON"),
        ([jws_bytes, cart_bytes, b"[]"], "ravi-spices", 3, "jwks is not a JSON key set"),
        ([jws_bytes, cart_bytes, br#"{"keys":[]}"#], "ravi-spices", 3, "no Ed25519 key"),
    ];
    for (files, seller, status, words) in cases {
        let (got, printed) = verify(files, seller);
        assert!(got == status && printed.contains(words), "{words}: {got} {printed}");
    }
}

#[test]
fn a_start_that_cannot_work_names_the_fix() {
    let (dir, taken) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let busy = taken.local_addr().unwrap().port().to_string();
    let cases = [
        (
            "PROCURA_PORT",
            busy.as_str(),
            1,
            "is busy. Stop what is using it, or choose another: --port",
        ),
        ("PROCURA_ORIGIN", "example.com/shop", 2, "--origin"),
        ("PROCURA_SITE_DIR", "missing", 2, "--site-dir"),
        ("PAYPAL_CLIENT_ID", "id", 2, "PAYPAL_CLIENT_SECRET"),
        ("DATABASE_URL", "mysql://localhost", 2, "DATABASE_URL"),
    ];
    for (variable, value, status, words) in cases {
        let mut serve = procura();
        serve
            .args(["serve", "--data-dir"])
            .arg(dir.path())
            .env("PROCURA_PORT", "0")
            .env(variable, value);
        let (got, printed) = run(&mut serve);
        assert!(got == status && printed.contains(words), "{variable}: {got} {printed}");
    }
}
