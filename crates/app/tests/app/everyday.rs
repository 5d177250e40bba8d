//! Balances, receiving, paying, contacts and the history.

use ckb_sphincs_testkit::assets::{amounts, type_hash};
use ckb_sphincs_testkit::{CKB, ChainExt, assert_has, columns, secp_lock};

use crate::support::Stage;

#[test]
fn a_payment_is_drawn_and_then_made() {
    let stage = Stage::new();
    stage.open("").has("Balance 10,000 CKB");
    let review = stage.review(7, " 1234.5 ckb");
    review
        .has("Leaves the wallet, with the fee 1,234.50017531 CKB")
        .has("From Savings 10,000 CKB")
        .has(&format!("To 1,234.5 CKB {}", stage.payee(7)))
        .has("Comes back to the wallet 8,765.49982469 CKB")
        .has("Goes to the network 0.00017531 CKB");
    let form = review.click("Go back");
    assert_eq!(form.value("to").unwrap(), stage.payee(7));
    assert_eq!(stage.paid(7), 0);

    stage.chain.pause();
    let page = review.submit("Confirm and pay", &[]);
    page.has("On its way");
    let overview = stage.open("");
    overview
        .has("Going out 1,234.50017531 CKB")
        .has("Change on its way back 8,765.49982469 CKB")
        .has("On its way");
    stage.chain.resume();
    let done = page.wait_for("Done");
    assert_eq!(stage.paid(7), 12_345 * CKB / 10);

    let others = ["", "pay", "receive", "history"].map(|it| stage.open(it));
    for page in others.iter().chain([&review, &overview, &done]) {
        let text = page.unfolded_text().to_lowercase();
        for word in ["cell", "witness", "cycle", "shannon"] {
            assert!(!text.replace("cancell", "").contains(word), "{text}");
        }
    }
}

#[test]
fn the_address_comes_with_its_qr_code() {
    let stage = Stage::new();
    let page = stage.open("receive");
    let address = stage.address(&stage.lock);
    page.has(&address)
        .has("The least that anyone can send is 73 CKB");
    let code = qrcode::QrCode::new(&address).unwrap();
    for (at, color) in code.to_colors().into_iter().enumerate() {
        let square = format!("M{} {}h1v1", at % code.width() + 4, at / code.width() + 4);
        assert_eq!(page.html.contains(&square), color == qrcode::Color::Dark);
    }
}

#[test]
fn an_error_stands_beside_its_field_and_keeps_what_was_typed() {
    let stage = Stage::new();
    let form = stage.open("pay");
    let payee = stage.payee(7);
    let long = "a".repeat(501);
    for (field, typed, says) in [
        ("to", "", "Say whom to pay"),
        ("to", "Alice", "no contact"),
        ("to", &payee[..payee.len() - 1], "Not a CKB address"),
        ("amount", "", "Either type an amount"),
        ("amount", "1,500", "is ambiguous, as it can be 1500"),
        ("amount", "60", "no payment of less than 61 CKB"),
        ("amount", "20000", "short"),
        ("amount", "9990", "There is not enough"),
        ("amount", "5 USD", "neither CKB nor"),
        ("memo", &long, "500"),
    ] {
        let fields = [("to", &payee[..]), ("amount", "100"), ("memo", "Rent")];
        let page = form.submit("Review", &[&fields[..], &[(field, typed)]].concat());
        assert_has(&page.error(field), says);
        for (name, value) in fields {
            let expected = if name == field { typed } else { value };
            assert_eq!(page.value(name).unwrap(), expected);
        }
    }
}

#[test]
fn amounts_and_addresses_are_taken_as_people_paste_them() {
    let stage = Stage::new();
    let payee = stage.payee(7);
    let wrapped = format!("\u{200e}\"{} {}\"", &payee[..40], &payee[40..]);
    for amount in [
        "1,234.5 CKB",
        "1 234,50",
        "1'234.5",
        "１２３４．５",
        "CKB 1234.5",
    ] {
        let fields = [("to", &wrapped[..]), ("amount", amount)];
        let review = stage.open("pay").submit("Review", &fields);
        review.has(&format!("To 1,234.5 CKB {payee}"));
        crate::dao::deposit(&stage, amount).has("Stays yours Savings 1,234.5 CKB");
    }
    assert_has(
        &crate::dao::deposit(&stage, "500 USD").error("amount"),
        "in CKB",
    );
}

#[test]
fn tokens_have_names_and_pending_amounts() {
    let stage = Stage::new();
    let script = stage.give_token("GOLD", 100_000);
    let hash = type_hash(&script);
    let overview = stage.open("");
    overview.has(&format!("1,000 GOLD unverified {}", &hash[..8]));

    let to = stage.payee(7);
    let form = stage.open("pay");
    let pay = |amount| {
        form.submit(
            "Review",
            &[("to", &to), ("asset", &hash), ("amount", amount)],
        )
    };
    assert_has(&pay("1.234").error("amount"), "at most 2 decimals");
    assert_has(&pay("100 CKB").error("amount"), "names another asset");
    let review = pay("25.5 gold");
    review.has("To 25.5 GOLD").has("with 142 CKB to hold it");
    stage.chain.pause();
    let page = review.submit("Confirm", &[]);
    stage.open("").has("25.5 going out");
    stage.chain.resume();
    page.wait_for("Done");
    // Paying it is no reason to trust its name.
    stage.open("").has("974.5 GOLD unverified");

    let all = [("to", &to[..]), ("asset", &hash), ("all", "yes")];
    form.submit("Review", &all)
        .submit("Confirm", &[])
        .has("Done");
    let cells = stage.chain.cells_of(&secp_lock(&[7; 20])).unwrap();
    let paid = amounts(cells.iter().map(|it| &it.cell), &script);
    assert_eq!(paid, [(2550, vec![]), (97_450, vec![])]);
    assert_has(&pay("1").error("asset"), "no longer has that token");
}

#[test]
fn all_can_be_sent() {
    let stage = Stage::new();
    let fields = [("to", &stage.payee(7)[..]), ("all", "yes")];
    let form = stage.open("pay");
    let review = form.submit("Review", &fields);
    review.has("with the fee 10,000 CKB").lacks("Comes back");
    review.submit("Confirm", &[]).has("Done");
    assert_eq!(stage.paid(7) / CKB, 9999);
    let page = form.submit("Review", &fields);
    assert_has(&page.error("amount"), "nothing to move");
}

#[test]
fn a_contact_is_paid_by_name() {
    let stage = Stage::new();
    let address = stage.payee(7).to_uppercase();
    let add = |name, address| {
        let fields = [("name", name), ("address", address)];
        stage.open("contacts").submit("Add the contact", &fields)
    };
    let page = add("  Zoë  & Co ", &address);
    for (name, says) in [
        ("ZOË & co", "has this name already"),
        ("savings", "has this name already"),
        ("ckt1qzda", "cannot start as an address does"),
        ("Zo\u{202e}ë", "invisible"),
        ("", "Type a name"),
    ] {
        assert_has(&add(name, &address).error("name"), says);
    }
    assert_has(&add("Bob", "ckt1").error("address"), "Not a CKB address");

    let form = page.click("Pay");
    assert_eq!(form.value("to").unwrap(), "Zoë & Co");
    let review = form.submit("Review", &[("to", "zoë & CO"), ("amount", "100")]);
    review.has(&format!("To Zoë & Co 100 CKB {}", stage.payee(7)));
    review.submit("Confirm", &[]).has("Done");
    stage.open("history").has("Paid to Zoë & Co");
    page.submit("Remove", &[]).lacks("Zoë");
}

#[test]
fn a_spreadsheet_is_paid_at_once() {
    let stage = Stage::new();
    let [first, second] = [7, 8].map(|it| stage.payee(it));
    let form = stage.open("pay").click("A spreadsheet");
    let upload = |csv: &[u8]| form.upload("Review", &[], &[("file", csv)]);
    assert_has(
        &form.upload("Review", &[], &[]).error("file"),
        "Choose the file",
    );
    assert_has(&upload(b"PK\x03\x04\0\xff").error("file"), "CSV UTF-8");
    let faulty = upload(format!("{first},1\n{second},many\n").as_bytes());
    assert_has(
        &faulty.unfolded_text(),
        "Row 1: The network takes no payment of less than 61",
    );
    let twice = format!("{first},100\n{first},100\n");
    assert_has(&upload(twice.as_bytes()).error("file"), "more than once");
    let meant = form.upload(
        "Review",
        &[("repeats", "yes")],
        &[("file", twice.as_bytes())],
    );
    meant.has("Payment to 2 recipients");

    let csv = format!("\u{feff}Address;Amount;Memo\r\n{first};1.000,50;May\r\n{second};200;\r\n");
    let review = upload(csv.as_bytes());
    review.has("Note: May").submit("Confirm", &[]).has("Done");
    assert_eq!(
        [7, 8].map(|it| stage.paid(it)),
        [10_005 * CKB / 10, 200 * CKB]
    );
}

#[test]
fn names_and_memos_stay_text() {
    const MARKUP: &str = "\"'><script>alert(1)</script>";
    let stage = Stage::new();
    let name = format!("Mine {MARKUP}");
    let accounts = stage.open("accounts").submit("Rename", &[("name", &name)]);
    let fields = [("name", MARKUP), ("address", &stage.payee(7))];
    let contacts = stage.open("contacts").submit("Add the contact", &fields);
    let fields = [("to", MARKUP), ("amount", MARKUP), ("memo", MARKUP)];
    let form = stage.open("pay").submit("Review", &fields);
    let review = form.submit("Review", &[("amount", "100")]);
    let done = review.submit("Confirm", &[]);
    let history = stage.open("history");
    history.has(&format!("Note {MARKUP}"));
    for page in [
        accounts,
        contacts,
        form,
        review,
        done,
        history,
        stage.open(""),
    ] {
        assert!(!page.has(MARKUP).html.contains("<script>"));
    }
    // A symbol that is no plain word is not shown at all.
    stage.give_token("<b>", 5);
    stage.open("").has("5 units unnamed token");
}

#[test]
fn the_history_has_pages_and_an_export() {
    let stage = Stage::new();
    for ckb in 101..=125 {
        stage.give(ckb);
    }
    // It spends from a transaction that is not on its page.
    let fields = [
        ("to", &stage.payee(7)[..]),
        ("amount", "500"),
        ("memo", "=1+1"),
    ];
    let review = stage.open("pay").submit("Review", &fields);
    review.submit("Confirm", &[]).has("Done");

    let newest = stage.open("history");
    newest.has("−500.00017531 CKB").has("Fee 0.00017531 CKB");
    newest.has("+107 CKB").lacks("+106 CKB").lacks("Newer");
    let oldest = newest.click("Older");
    oldest.has("+106 CKB").has("+10,000 CKB").lacks("Older");
    oldest.click("Newer").has("+107 CKB");

    let form = newest.click("Export");
    let wrong = form.submit("Make the file", &[("from", "soon")]);
    assert_has(&wrong.error("from"), "Write a date as");
    let wrong = form.submit("Make the file", &[("from", "2021"), ("to", "2020")]);
    assert_has(&wrong.error("to"), "ends before it starts");
    let file = form.submit("Make the file", &[]).click("Save the file");
    assert_eq!(
        file.headers["content-disposition"],
        "attachment; filename=\"history.csv\""
    );
    let rows = columns(&file.html, "kind amount memo");
    assert_eq!(rows.len(), 28);
    assert_eq!(rows[26], "sent|-500.00000000|'=1+1");
    let ready = form.submit("Make the file", &[("comma", "yes")]);
    assert_has(&ready.click("Save the file").html, ";\"-500,00000000\";");
}
