//! Lengths of time.

use ckb_sphincs_core::delay::{Delay, YEAR, in_words};

#[test]
fn a_delay_is_read_as_people_type_it_and_rounded_up_to_epochs() {
    let table = [
        ("180d", 1080),
        (" 180 Days ", 1080),
        ("\"6 months\"", 1080),
        ("6MO", 1080),
        ("1080 epochs", 1080),
        ("26w", 1092),
        ("1y", 2190),
        ("1.5 years", 3285),
        ("1 year and 6 months", 3270),
        ("1y, 2w3d", 2292),
        ("4h", 1),
        ("5 hours", 2),
        ("25 years", 54_750),
    ];
    for (text, epochs) in table {
        let delay: Delay = text.parse().expect(text);
        assert_eq!(delay, Delay(epochs), "{text}");
        assert_eq!(delay.to_string().parse::<Delay>().unwrap(), delay);
    }
}

#[test]
fn a_delay_that_is_unclear_or_out_of_range_is_refused() {
    let table = [
        ("", "a number and its unit"),
        ("180", "a number and its unit"),
        ("days", "a number and its unit"),
        ("-5d", "a number and its unit"),
        ("1,000 days", "a number and its unit"),
        ("1.000 days", "a number and its unit"),
        ("1.2.3d", "a number and its unit"),
        ("6 fortnights", "a number and its unit"),
        ("6m", "minutes or months"),
        ("0d", "from 4 hours"),
        ("3h", "from 4 hours"),
        ("25y 1d", "to 25 years"),
        ("18446744073709551615y", "to 25 years"),
    ];
    for (text, expected) in table {
        let message = text.parse::<Delay>().expect_err(text).to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn a_wait_is_given_by_its_two_largest_units() {
    const DAY: u64 = 86_400;
    let table = [
        (59, "less than a minute"),
        (3660, "1 hour and 1 minute"),
        (45 * DAY, "1 month and 15 days"),
        (YEAR + 3 * DAY, "1 year"),
        (9 * YEAR + 65 * DAY, "9 years and 2 months"),
    ];
    for (seconds, words) in table {
        assert_eq!(in_words(seconds), words);
    }
}
