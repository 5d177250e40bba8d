//! When to come back for what has to wait. A reminder holds a date and a sum, and no key or address.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::Plan;
use ckb_types::H256;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::PATH;
use super::old_wallet::Route;
use crate::Folder;
use crate::folder::{io_error, json_files, read_json, to_json};
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{Tone, ckb, date, notice};

pub const CALENDAR: &str = "get-safe/calendar";
const FOLDER: &str = "waiting";

#[derive(Serialize, Deserialize)]
struct Reminder {
    genesis_hash: H256,
    /// In seconds since 1970.
    come_back: u64,
    /// In shannons.
    remaining: u64,
}

pub fn routes(routes: Routes) -> Routes {
    routes.get(CALENDAR, calendar)
}

fn path_of(folder: &Folder, network: &Network, route: &Route) -> Result<PathBuf> {
    let name = data_hash(&[network.0.as_bytes(), &route.from.lock_args[0]].concat());
    Ok(folder.subfolder(FOLDER)?.join(format!("{name:x}.json")))
}

pub(super) fn forget(folder: &Folder, network: &Network, route: &Route) -> Result<()> {
    let path = path_of(folder, network, route)?;
    match fs::remove_file(&path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(io_error(&path, cause)),
        _ => Ok(()),
    }
}

/// Stores what waits once `plan` is carried out, or forgets the old wallet if nothing does.
pub(super) fn note(folder: &Folder, network: &Network, route: &Route, plan: &Plan) -> Result<()> {
    let Some(come_back) = plan.come_back() else {
        return forget(folder, network, route);
    };
    let reminder = Reminder {
        genesis_hash: network.0.clone(),
        come_back,
        remaining: total(plan.left.iter().map(|(cell, _)| cell)),
    };
    files::replace(&path_of(folder, network, route)?, &to_json(&reminder))
}

/// Those of this chain, the earliest first. Get safe writes a damaged one anew.
fn read(request: &Request) -> Result<Vec<Reminder>> {
    let paths = json_files(&request.app.folder.subfolder(FOLDER)?)?;
    let stored = paths.iter().filter_map(|it| read_json(it).ok()?);
    let mut reminders: Vec<Reminder> = stored.collect();
    if let Some(network) = request.app.network() {
        reminders.retain(|it| it.genesis_hash == network.0);
    }
    reminders.sort_by_key(|it| it.come_back);
    Ok(reminders)
}

pub fn notices(request: &Request) -> Result<Markup> {
    let now = request.app.world.now();
    Ok(html! {
        @for it in read(request)? {
            @let is_due = it.come_back <= now;
            (notice(if is_due { Tone::Warning } else { Tone::Info }, html! {
                (ckb(it.remaining)) " is still in your old wallet. "
                @if is_due {
                    "It is time for the next step, in "
                } @else {
                    "Come back on " (date(it.come_back)) " for the next step, in "
                }
                a href=(PATH) { "Get safe" } "."
            }))
        }
    })
}

/// It names no amount, as calendars are often kept by someone else.
fn calendar(request: &Request) -> Result<Reply> {
    let stamp = |seconds| date_to_text(seconds).replace(['-', ':'], "");
    let mut text = "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//ckb-sphincs-tools//EN\n".to_owned();
    for Reminder { come_back, .. } in read(request)? {
        text += &format!(
            "BEGIN:VEVENT\nUID:{come_back}@ckb-sphincs-tools\nDTSTAMP:{}\nDTSTART:{}\n\
             DURATION:PT1H\nSUMMARY:Open the CKB wallet and choose Get safe\n\
             BEGIN:VALARM\nACTION:DISPLAY\nDESCRIPTION:Get safe\nTRIGGER:PT0S\nEND:VALARM\n\
             END:VEVENT\n",
            stamp(request.app.world.now()),
            stamp(come_back),
        );
    }
    text += "END:VCALENDAR\n";
    let text = text.replace('\n', "\r\n");
    Ok(Reply::download("get-safe.ics", "text/calendar", text))
}
