//! Warming's speed, and how lookups and memory scale: `cargo bench --bench cache`.
//! It needs Linux, the `sqlite3` client, and about 1.5 KB of temporary disk for each row.

mod process;
mod rows;

use std::path::Path;
use std::time::{Duration, Instant};

use clap::Parser;
use lanewright_engine::store::{Browse, Sort, Status, Store, StoreOptions};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use process::{lanewright, measure};

#[derive(Parser)]
struct Sizes {
    /// Random masks to warm
    #[arg(long, default_value_t = 1000)]
    masks: usize,
    /// Rows in the large cache; the small one has a tenth
    #[arg(long, default_value_t = 1_000_000)]
    rows: u64,
    /// `warm`, `export` and `import` go through one row in this many
    #[arg(long, default_value_t = 25)]
    one_in: u64,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

const LOOKUP_ROUNDS: usize = 5;
const LOOKUPS_IN_A_ROUND: usize = 2000;

#[tokio::main]
async fn main() {
    let (sizes, folder) = (Sizes::parse(), tempfile::tempdir().unwrap());
    std::env::set_current_dir(&folder).unwrap();
    warming(sizes.masks);
    let caches = [sizes.rows / 10, sizes.rows].map(|rows| (rows, format!("{rows}.db")));
    for (rows, file) in &caches {
        open(file).await.close().await;
        rows::fill(file, *rows);
    }
    lookups(&caches).await;
    memory(&caches, sizes.one_in);
    browsing(&caches[1].1).await;
}

async fn open(file: &str) -> Store {
    Store::open(&Path::new(file).to_owned().into(), &StoreOptions::default()).await.unwrap()
}

fn warming(masks: usize) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut request = |_| {
        let mask: Vec<u32> = (0..16).map(|_| random.random_range(0..32)).collect();
        json!({"target": "aie2p", "element": "i32", "mask": mask, "sources": 2}).to_string() + "\n"
    };
    std::fs::write("masks.jsonl", (0..masks).map(&mut request).collect::<String>()).unwrap();
    let warm = |jobs: u32| {
        let words = format!("warm masks.jsonl --effort quick --jobs {jobs} --db warm{jobs}.db");
        measure(&mut lanewright(&words), u64::MAX).seconds
    };
    let [one, two, again] = [1, 2, 2].map(warm);
    println!("warming {masks} random masks at quick effort");
    println!("  one job    {one:7.2} s");
    println!("  two jobs   {two:7.2} s   {:.2} times the rate (goal: 1.7)", one / two);
    println!("  once more  {again:7.2} s   {:.0} times faster (goal: 20)", two / again);
}

/// The two caches take turns, so that a busy moment slows both.
async fn lookups(caches: &[(u64, String); 2]) {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut best = [Duration::MAX; 2];
    for _ in 0..LOOKUP_ROUNDS {
        for ((rows, file), best) in caches.iter().zip(&mut best) {
            let store = open(file).await;
            let numbers = (0..LOOKUPS_IN_A_ROUND).map(|_| random.random_range(0..*rows));
            let (problems, started) = (Vec::from_iter(numbers.map(rows::problem)), Instant::now());
            for problem in &problems {
                assert!(store.get(problem).await.unwrap().is_some());
            }
            *best = (started.elapsed() / LOOKUPS_IN_A_ROUND as u32).min(*best);
            store.close().await;
        }
    }
    println!("a lookup of a random row, checked and replayed");
    println!("  {:9} rows  {:7.1?}", caches[0].0, best[0]);
    let ratio = best[1].div_duration_f64(best[0]);
    println!("  {:9} rows  {:7.1?}   {ratio:.2} times the cost (goal: 1.5)", caches[1].0, best[1]);
}

fn memory(caches: &[(u64, String); 2], one_in: u64) {
    println!("peak memory in MiB\n  {:>9} {:>9}    warm  export  import", "rows", "lines");
    for (rows, file) in caches {
        let lines = rows / one_in;
        rows::write_inputs("requests.jsonl", "export.jsonl", lines);
        let [warm, export, import] = ["warm requests.jsonl", "export", "import export.jsonl"]
            .map(|words| measure(&mut lanewright(&format!("{words} --db {file}")), lines).peak_mib);
        println!("  {rows:9} {lines:9} {warm:7.1} {export:7.1} {import:7.1}");
    }
}

async fn browsing(file: &str) {
    let store = open(file).await;
    let mut rare = Browse::default();
    (rare.status, rare.sort) = (Some(Status::BestKnown), Sort::Updated);
    println!("browsing the large cache");
    for (name, browse) in [("first page", Browse::default()), ("no match", rare)] {
        let started = Instant::now();
        store.browse(&browse).await.unwrap();
        println!("  {name:10} {:7.0?}", started.elapsed());
    }
    let started = Instant::now();
    store.statistics().await.unwrap();
    println!("  {:10} {:7.0?}", "totals", started.elapsed());
    store.close().await;
}
