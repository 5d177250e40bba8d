//! Who paid whom, as a ledger's rows say it, and the dates that choose them.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_testkit::assets::{plain, token, type_hash};
use ckb_sphincs_wallet::Period;
use ckb_sphincs_wallet::report::EventReport;
use ckb_sphincs_wallet::report::ledger::{self, Dialect};
use ckb_types::core::TransactionView;
use ckb_types::packed::CellInput;
use serde_json::json;

use super::*;

fn stranger(byte: u8) -> (Script, String) {
    let lock = secp_lock(&[byte; 20]);
    let address = Network::TESTNET.address(&lock).unwrap();
    (lock, address)
}

impl Lab {
    /// Commits a transaction with no check, and gives its outputs.
    fn commit(&self, inputs: &[OutPoint], outputs: &[Output]) -> Vec<OutPoint> {
        let tx = TransactionView::new_advanced_builder()
            .inputs(inputs.iter().map(|it| CellInput::new(it.clone(), 0)))
            .outputs(outputs.iter().map(|it| it.0.clone()))
            .outputs_data(outputs.iter().map(|it| it.1.clone().into()))
            .build();
        self.chain.insert(&tx);
        tx.output_pts()
    }

    /// Some columns of the rows of the newest transaction in a period.
    fn last_rows(&self, period: Period, names: &str) -> Vec<String> {
        let events = self
            .wallet
            .history_in(std::slice::from_ref(&self.lock), period);
        let last = [events.unwrap().pop().unwrap()];
        let text = ledger::to_csv(self.wallet.network(), &last, Dialect::default());
        columns(&text, names)
    }
}

#[test]
fn each_payee_has_a_row_and_each_sender_is_named() {
    let lab = Lab::new();
    let [(ann, anns), (bob, bobs), (eve, _)] = [1, 2, 3].map(stranger);
    let inputs = [&ann, &bob, &ann, &eve].map(|lock| lab.issue(plain(lock, 500)));
    // Eve's cell is only topped up.
    let made = lab.commit(&inputs, &[plain(&lab.lock, 1000), plain(&eve, 999)]);
    let names = "kind amount fee from to";
    assert_eq!(
        lab.last_rows(Period::ALL, names),
        [format!("received|1000.00000000||{anns} {bobs}|")]
    );

    let outputs = [(&ann, 100), (&bob, 200), (&ann, 100), (&lab.lock, 599)];
    lab.commit(&made[..1], &outputs.map(|(lock, ckb)| plain(lock, ckb)));
    assert_eq!(
        lab.last_rows(Period::ALL, names),
        [
            format!("sent|-100.00000000|||{anns}"),
            format!("sent|-200.00000000|||{bobs}"),
            format!("sent|-100.00000000|||{anns}"),
            "sent|-1.00000000|1.00000000||".into(),
        ]
    );
}

#[test]
fn a_token_has_its_symbol_and_a_top_up_costs_only_what_is_added() {
    let lab = Lab::new();
    let [(ann, anns), (bob, bobs)] = [1, 2].map(stranger);
    let script = lab.named_token(9, "SEAL", 6, 100_000_000);
    let own = lab.cells(&lab.lock).remove(0).out_point;
    let account = lab.issue(token(&ann, &script, 7_000_000, b""));
    let outputs = [
        token(&ann, &script, 32_500_000, b""),
        token(&bob, &script, 1, b""),
        token(&lab.lock, &script, 74_499_999, b""),
        plain(&lab.lock, 857),
    ];
    lab.commit(&[own, account, lab.issue(plain(&lab.lock, 1000))], &outputs);
    let hash = type_hash(&script);
    assert_eq!(
        lab.last_rows(Period::ALL, "asset amount symbol quantity fee to"),
        [
            format!("{hash}|-25500000|unverified SEAL|-25.5||{anns}"),
            format!("{hash}|-1|unverified SEAL|-0.000001||{bobs}"),
            format!("CKB|-142.00000000|CKB|-142.00000000||{bobs}"),
            "CKB|-1.00000000|CKB|-1.00000000|1.00000000|".into(),
        ]
    );

    let event = lab.wallet.history(&[ann]).unwrap().pop().unwrap();
    let report = json!(EventReport::new(lab.wallet.network(), &event));
    let sender = lab.wallet.network().address(&lab.lock).unwrap();
    assert_eq!(
        json!([
            report["kind"],
            report["change"],
            report["from"],
            report["fee"]
        ]),
        json!(["received", "0", [sender], null])
    );
    assert_eq!([&report["to"], &report["payments"]], [&json!([]); 2]);
    let change = &report["tokens"][0];
    assert_eq!(
        json!([change["change"], change["decimal_change"], change["symbol"]]),
        json!(["25500000", "25.5", "SEAL"])
    );
}

#[test]
fn nobody_is_said_to_be_paid_with_what_others_put_in() {
    let lab = Lab::new();
    let (ann, anns) = stranger(1);
    let (script, _) = lab.sudt(1);
    let units = 123_456_789_012_345_678_901;
    let inputs = [plain(&lab.lock, 1000), token(&ann, &script, units, b"")];
    let outputs = [plain(&ann, 987), token(&lab.lock, &script, units, b"")];
    lab.commit(&inputs.map(|it| lab.issue(it)), &outputs);
    assert_eq!(
        lab.last_rows(Period::ALL, "exact fee from to"),
        [
            format!("CKB: -846.00000000|||{anns}"),
            format!("base units: {units}||{anns}|"),
        ]
    );
}

#[test]
fn a_stranger_cannot_swell_the_file_or_change_its_encoding() {
    let lab = Lab::new();
    lab.named_token(9, "熊猫", 0, 5);
    let huge = script_of(b"any", &[1; 40_000]);
    let senders = (0..150).map(|byte| stranger(byte).0);
    let senders = [huge.clone()].into_iter().chain(senders);
    let inputs = Vec::from_iter(senders.map(|it| lab.issue(plain(&it, 100))));
    lab.commit(&inputs, &[plain(&lab.lock, 100)]);
    let events = lab.wallet.history(std::slice::from_ref(&lab.lock)).unwrap();
    assert_eq!(events[1].senders.len(), 100);
    let text = ledger::to_csv(lab.wallet.network(), &events, Dialect::default());
    assert!(text.is_ascii() && text.len() < 12_000);
    assert_has(&text, &format!(",{:#x} ckt1", huge.calc_script_hash()));
}

#[test]
fn a_period_leaves_the_rest_out_and_changes_no_amount() {
    let lab = Lab::new();
    let (ann, anns) = stranger(1);
    let mut cell = lab.issue(plain(&lab.lock, 1000));
    // The embedded chain starts in 1970, and six epochs are a day.
    for left in [899, 798, 697] {
        lab.chain.skip_epochs(6);
        cell = lab
            .commit(&[cell], &[plain(&lab.lock, left), plain(&ann, 100)])
            .remove(0);
    }
    let period = |from: &str, to: &str| Period::spanning(from.parse().ok(), to.parse().ok());
    for (from, to, count) in [
        ("", "", 4),
        ("1970-01-03", "", 2),
        ("", "1970-01-03", 3),
        ("1970-01-03", "1970-01-03", 1),
        ("1970-01-03 -01:00", "1970-01-03", 0),
        ("Feb 1970", "", 0),
    ] {
        let period = period(from, to).unwrap();
        let events = lab
            .wallet
            .history_in(std::slice::from_ref(&lab.lock), period);
        assert_eq!(events.unwrap().len(), count, "{from} to {to}");
    }
    assert_eq!(
        lab.last_rows("1970-01-03".parse().unwrap(), "kind amount fee to"),
        [
            format!("sent|-100.00000000||{anns}"),
            "sent|-1.00000000|1.00000000|".into()
        ]
    );
    assert_fails(period("1970-01-04", "1970-01-03"), "ends before it starts");
}

#[test]
fn a_date_means_the_same_however_it_is_written() {
    let day = "2027-05-31|2027/5/31|2027.05.31|20270531|31.5.2027|31/05/2027|5/31/2027|\
        31 May 2027|May 31st, 2027|31-MAY-2027|2027年5月31日|２０２７－０５－３１|2027–05–31|\
        2027-05-31 UTC| \"2027-05-31\",";
    let second = "2027-05-31T09:12:40Z|2027-05-31 09:12:40|2027-05-31T09:12:40.123Z|\
        2027-05-31T17:12:40+08:00|2027-05-31 14:42:40 +0530|5/31/2027 4:12:40 AM UTC-5|\
        2027-05-30T23:12:40-10:00";
    for (spellings, first, last) in [
        (day, "2027-05-31T00:00:00Z", "2027-05-31T23:59:59Z"),
        (second, "2027-05-31T09:12:40Z", "2027-05-31T09:12:40Z"),
        (
            "1.2.2027|2027-2-1",
            "2027-02-01T00:00:00Z",
            "2027-02-01T23:59:59Z",
        ),
        (
            "2027-05-31 12:30 pm",
            "2027-05-31T12:30:00Z",
            "2027-05-31T12:30:59Z",
        ),
        (
            "2028-02|Feb 2028|2/2028",
            "2028-02-01T00:00:00Z",
            "2028-02-29T23:59:59Z",
        ),
        ("2027", "2027-01-01T00:00:00Z", "2027-12-31T23:59:59Z"),
        (
            "2027-05 -05|May 2027 -0500",
            "2027-05-01T05:00:00Z",
            "2027-06-01T04:59:59Z",
        ),
        (
            "2027-05 +08:00|2027-05 UTC+8",
            "2027-04-30T16:00:00Z",
            "2027-05-31T15:59:59Z",
        ),
    ] {
        for text in spellings.split('|') {
            let period: Period = text.parse().unwrap_or_else(|it| panic!("{text}: {it}"));
            let ends = [period.first(), period.last()].map(Option::unwrap);
            assert_eq!(ends, [first, last], "{text}");
        }
    }
    for (text, cause) in [
        ("05/06/2027", "write 2027-05-06 or 2027-06-05"),
        ("2027-02-29", "the calendar has no 2027-02-29"),
        ("2027-13", "the calendar has no"),
        ("1969-12-31", "from 1970"),
    ] {
        assert_fails(text.parse::<Period>(), cause);
    }
    let unreadable = "|31/5/27|soon|2027-05-31 24:00|2027-05 09:00|2027-05-31 +15|\
        2027-05-31 09:00 CST|2027-05-31+é1x|:|+|99999999999999999999999";
    for text in unreadable.split('|') {
        assert_fails(text.parse::<Period>(), "write a date as 2027-05-31");
    }
}
