//! What the heading of a column means, in the languages that lists come in.

/// Names are lower case, and have no spaces or punctuation.
type Names = &'static str;

const ADDRESS: Names = "address addresses ckbaddress walletaddress recipientaddress toaddress \
    wallet to adresse dirección direccion endereço indirizzo adres адрес 地址 收款地址 アドレス 주소";
/// These more often head a column of names.
const PAYEE: Names = "recipient payee receiver beneficiary destination empfänger bénéficiaire \
    destinataire destinatario beneficiario destinatário получатель 收款人";
const SENDER: Names = "from fromaddress sender senderaddress payer source";
const AMOUNT: Names = "amount amounts betrag montant importe monto cantidad valor quantia \
    importo bedrag kwota сумма 金额 金額 数量 數量 금액 수량";
/// Words beside the amount's own that name no unit, as in `Amount to pay in CKB`.
const FILLER: Names = "in en em of to pay due payment payout net send";
const ASSET: Names = "asset token currency coin unit units symbol ticker denomination \
    tokensymbol tokenhash typehash währung waehrung einheit devise monnaie moneda moeda valuta \
    waluta валюта токен 币种 幣種 货币 代币 资产 单位 單位 通貨 単位 통화 단위";
const MEMO: Names = "memo memos";
const NOTE: Names = "note notes reference description comment comments remark remarks purpose \
    notiz verwendungszweck bemerkung référence libellé nota concepto descripción descrição \
    causale примечание комментарий 备注 備註 備考 メモ 메모 비고";
/// Words that say who or what a row is about, and so cannot bear on its amount.
const LABEL: Names = "name first last full surname employee staff contractor vendor supplier \
    customer client user member contact company department dept team role job title project \
    email e mail phone country city date month period invoice order ticket id no nr number row \
    # № label tag category status \
    nom prénom nombre apellido nome naam vorname nachname mitarbeiter abteilung rechnung datum \
    facture factura fecha имя фамилия дата 姓名 名称 名字 部门 日期 邮箱 序号 编号 氏名 名前 日付 \
    이름 날짜";

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Heading {
    Address,
    Payee,
    Sender,
    /// With whatever else the heading says, which can only be taken for a unit.
    Amount(String),
    Asset,
    Memo,
    Note,
    Label,
    Unknown,
}

pub(super) fn has(names: &str, word: &str) -> bool {
    names.split_whitespace().any(|name| name == word)
}

/// A sign such as `$` or `'` stays with its word, so that it is not lost.
fn words(cell: &str) -> Vec<&str> {
    let is_break = |it: char| it.is_whitespace() || "()[]（）_-:：*./".contains(it);
    cell.split(is_break).filter(|it| !it.is_empty()).collect()
}

/// A cell as the lists above spell it.
pub(super) fn name(cell: &str) -> String {
    words(cell).concat().to_lowercase()
}

impl Heading {
    pub(super) fn of(cell: &str) -> Self {
        let name = name(cell);
        let whole = [
            (ADDRESS, Self::Address),
            (PAYEE, Self::Payee),
            (SENDER, Self::Sender),
            (ASSET, Self::Asset),
            (MEMO, Self::Memo),
            (NOTE, Self::Note),
        ];
        if let Some((_, heading)) = whole.into_iter().find(|(names, _)| has(names, &name)) {
            return heading;
        }
        if has("ckb amountckb amountinckb ckbamount", &name) {
            return Self::Amount("CKB".into());
        }

        let mut words = words(cell);
        let is_in = |word: &str, lists: &[Names]| {
            let word = word.to_lowercase();
            lists.iter().any(|names| has(names, &word))
        };
        if words.iter().any(|word| is_in(word, &[AMOUNT])) {
            words.retain(|word| !is_in(word, &[AMOUNT, FILLER]));
            return Self::Amount(words.join(" "));
        }
        let is_label = |word: &&str| is_in(word, &[LABEL, PAYEE, SENDER, NOTE, FILLER]);
        let is_filler = |word: &&str| is_in(word, &[FILLER]);
        if words.iter().all(is_label) && !words.iter().all(is_filler) {
            return Self::Label;
        }
        Self::Unknown
    }
}
