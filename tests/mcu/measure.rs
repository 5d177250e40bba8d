//! The figures of one build of the example, and of upstream's `ref`.

use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use ckb_sphincs_signer::{HashFamily, ParamSet};

use crate::{
    device::{Device, Outcome, Request},
    image::Image,
    secrets,
    session::Session,
};

/// A way to build the example.
#[derive(Clone, Copy)]
pub struct Build {
    pub set: &'static str,
    /// Cargo's `opt-level`.
    pub level: &'static str,
    pub top_bytes: usize,
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at level {}", self.set, self.level)
    }
}

/// Bytes and instructions.
#[derive(Clone, Copy)]
pub struct Figures {
    pub level: &'static str,
    pub flash: usize,
    /// The statics, and the deepest stack of any request.
    pub ram: usize,
    pub key: u64,
    pub sign: u64,
    pub verify: Option<u64>,
}

/// Fails unless qemu counts a loop of known length exactly.
pub fn check_counting() -> Result<()> {
    let mut device = Device::boot(&Image::known_loop()?)?;
    for turns in [1u32, 1000, 10_000_019] {
        let outcome = device.measure(Request {
            bytes: &turns.to_le_bytes(),
            ..Request::default()
        })?;
        let (counted, known) = (outcome.instructions, 2 * u64::from(turns) + 8);
        ensure!(counted == known, "qemu counted {counted} for {known}");
    }
    Ok(())
}

/// Takes the example through the life of a key, and fails if it differs from the host or leaves a
/// secret behind.
pub fn example(build: Build) -> Result<Figures> {
    let set: ParamSet = build.set.parse()?;
    let image = Image::example(build.set, build.level, build.top_bytes)?;
    check_hashes_in_flash(&image, set)?;

    let mut session = Session::new(&image, set, 1)?;
    let life = life_of_key(&mut session)?;
    let verify = session.verify()?;
    // An `s` set runs the same code as an `f` set, for twenty times as long.
    if !is_slow(build.set) {
        let other_life = life_of_key(&mut Session::new(&image, set, 2)?)?;
        let public = session.public();
        for (one, other) in life.iter().zip(&other_life) {
            secrets::check_alike(&one.stack, &other.stack, &public).context("on the stack")?;
            secrets::check_alike(&one.registers, &other.registers, &public)
                .context("in the registers")?;
        }
        secrets::check_alike(&life[3].statics, &other_life[3].statics, &public)?;
    }

    let [key, sign, ..] = &life;
    Ok(Figures {
        verify: Some(verify.instructions),
        ..figures(&image, build.level, [key, sign], verify.stack.len())
    })
}

/// Makes a key and signs up to the first layer, which runs every kernel at its greatest depth.
pub fn example_in_brief(build: Build) -> Result<Figures> {
    let set: ParamSet = build.set.parse()?;
    let image = Image::example(build.set, build.level, build.top_bytes)?;
    check_hashes_in_flash(&image, set)?;
    let mut session = Session::new(&image, set, 1)?;
    let (key, part) = (session.make_key()?, session.sign_in_part()?);
    check_left_clean(&key, &session)?;
    check_left_clean(&part, &session)?;
    session.start_signing_every_length()?;
    Ok(figures(&image, build.level, [&key, &part], 0))
}

fn check_left_clean(outcome: &Outcome, session: &Session) -> Result<()> {
    secrets::check_wiped(outcome)?;
    secrets::check_only_in_key(outcome, session.secret(), true)
}

/// Makes a key, signs, signs over a link that breaks, and forgets the key.
fn life_of_key(session: &mut Session) -> Result<[Outcome; 4]> {
    let (key, sign, part) = (
        session.make_key()?,
        session.sign()?,
        session.sign_in_part()?,
    );
    for (outcome, request) in [
        (&key, "a key"),
        (&sign, "signing"),
        (&part, "a broken link"),
    ] {
        check_left_clean(outcome, session).with_context(|| format!("after {request}"))?;
    }
    let forgotten = session.forget()?;
    secrets::check_only_in_key(&forgotten, session.secret(), false).context("after forgetting")?;
    Ok([key, sign, part, forgotten])
}

/// `ref` at its best level. That is chosen on the `f` set, which has the same code.
pub fn upstream(set: &str) -> Result<Figures> {
    // `ref` is of round 3.1, whose simple sets make the same hash calls as those of FIPS 205.
    let set = match set.strip_prefix("slh-dsa-") {
        Some(rest) => format!("sphincs-{rest}-simple"),
        None => set.to_owned(),
    };
    let fast = [128, 192, 256].iter().fold(set.clone(), |name, bits| {
        name.replace(&format!("{bits}s"), &format!("{bits}f"))
    });
    let levels = ["O2", "O3", "Os"].map(|level| upstream_at(&fast, level));
    let levels: Vec<Figures> = levels.into_iter().collect::<Result<_>>()?;
    let best = levels.into_iter().min_by_key(|figures| figures.sign);
    let best = best.context("no level")?;
    if is_slow(&set) {
        return upstream_at(&set, best.level);
    }
    Ok(best)
}

fn upstream_at(set: &str, level: &'static str) -> Result<Figures> {
    let image = Image::upstream(set, level)?;
    let mut session = Session::new(&image, set.parse()?, 1)?;
    let (key, sign) = (session.make_key()?, session.sign()?);
    Ok(figures(&image, level, [&key, &sign], 0))
}

fn figures(
    image: &Image,
    level: &'static str,
    [key, sign]: [&Outcome; 2],
    other_stack: usize,
) -> Figures {
    Figures {
        level,
        flash: image.flash,
        ram: image.statics + key.stack.len().max(sign.stack.len()).max(other_stack),
        key: key.instructions,
        sign: sign.instructions,
        verify: None,
    }
}

fn is_slow(set: &str) -> bool {
    ["128s", "192s", "256s"]
        .iter()
        .any(|size| set.contains(size))
}

/// Flash holds the round constants of each hash that `set` needs once, and those of no other.
fn check_hashes_in_flash(image: &Image, set: ParamSet) -> Result<()> {
    let family = set.hash_family();
    let is_sha2 = family == HashFamily::Sha2;
    // Each mark is eight bytes from the start of a table, as the core holds them.
    let hashes: [(&str, u64, bool); 4] = [
        ("SHA-256", 0x7137_4491_428a_2f98, is_sha2),
        ("SHA-512", 0x428a_2f98_d728_ae22, is_sha2 && set.n() > 16),
        ("Keccak", 0x8000_008b_0000_0000, family == HashFamily::Shake),
        (
            "Haraka",
            0xb2c5_fef0_7581_7b9d,
            family == HashFamily::Haraka,
        ),
    ];
    let bytes = fs::read(&image.path)?;
    for (hash, mark, is_needed) in hashes {
        let copies = bytes
            .windows(8)
            .filter(|it| *it == mark.to_le_bytes())
            .count();
        ensure!(
            copies == usize::from(is_needed),
            "flash holds {hash} {copies} times"
        );
    }
    Ok(())
}
