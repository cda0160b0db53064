mod requests;

use lanewright_formats::read::{Item, Options, read_text};

fn options() -> Options {
    let mut options = Options::default();
    options.defaults.insert("target".into(), "aie2p".into());
    options.defaults.insert("element".into(), "i16".into());
    options
}

fn items(text: &str) -> Vec<Item> {
    read_text(text, &options())
}

fn mask(item: &Item) -> Vec<i64> {
    let request = item.request.as_ref().unwrap();
    request.mask.as_ref().unwrap().iter().map(|lane| lane.number()).collect()
}

fn error(item: &Item) -> String {
    item.request.as_ref().unwrap_err().to_string()
}
