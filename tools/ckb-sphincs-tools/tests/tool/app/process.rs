//! Starting, killing and quitting the app, beside the command line.

use ckb_sphincs_app::Folder;
use ckb_sphincs_node::key_files;

use super::App;
use crate::support::browser::{Browser, Page};
use crate::support::world::World;
use crate::support::*;

fn start(world: &World) -> App {
    App::start(world.command(""))
}

fn with_key() -> World {
    let world = World::funded();
    let file = key_files::read(&world.path("key.json")).unwrap();
    let folder = Folder::new(&world.path("home"));
    folder.add_key("Savings", &file).unwrap();
    world
}

fn review(world: &World, app: &App) -> Page {
    let to = world.address_of(&world.secp);
    let form = app.browser.open("pay");
    form.submit("Review", &[("to", &to), ("amount", "100")])
}

#[test]
fn a_second_start_leads_to_the_running_app() {
    let world = with_key();
    let mut app = start(&world);
    let report = world.json("app --no-open");
    assert_eq!(report["already_running"], true);
    let second = Browser::launch(report["url"].as_str().unwrap());
    assert_eq!(second.origin, app.browser.origin);
    let overview = second.open("");
    overview.has("Balance 1,900 CKB");
    world.refuses("app --no-open --ckb-rpc other", "with other nodes");

    overview.submit("Quit", &[]).has("The wallet is closed");
    assert!(app.child.wait().unwrap().success());
}

#[test]
fn the_next_start_shows_a_payment_that_was_killed_on_its_way() {
    let world = with_key();
    world.node.state().paused = true;
    let app = start(&world);
    let page = review(&world, &app).submit("Confirm and pay", &[]);
    page.has("On its way");
    drop(app);
    // The node loses it too.
    world.node.state().take_pooled();

    let app = start(&world);
    let page = app
        .browser
        .open("")
        .has("Not through yet")
        .click("Payment to");
    let page = page.submit("Send it again", &[]);
    page.has("On its way");
    world.node.mine();
    page.wait_for("Done");
    app.browser.open("").lacks("Your payments");
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn the_command_line_and_the_app_know_of_each_other() {
    let world = with_key();
    let app = start(&world);
    let page = review(&world, &app);
    // An open review holds no lock, and ends up out of date.
    world.json(&world.transfer("--amount 200"));
    let page = page.submit("Confirm and pay", &[]);
    page.has("Your funds have changed");
    assert_eq!(world.held(&world.secp), [200 * CKB]);

    world.node.state().paused = true;
    page.submit("Confirm and pay", &[]).has("On its way");
    drop(app);
    world.node.mine();
    let rerun = world.text(&world.transfer("--amount 100"));
    assert_has(&rerun, "it is not paid again");
    assert_eq!(world.held(&world.secp), [100 * CKB, 200 * CKB]);
}

#[test]
fn a_node_is_quoted_only_as_text() {
    let world = with_key();
    let app = start(&world);
    let words = "<img src=x onerror=alert(1)>";
    world.node.on("get_cells", move |_, _| {
        server::Fault::Error(-1, words.into())
    });
    let page = app.browser.open("");
    page.has("The network cannot be reached").has(words);
    assert!(!page.html.contains(words));
    world.node.behave();
    page.click("Try again").has("Balance 1,900 CKB");
}
