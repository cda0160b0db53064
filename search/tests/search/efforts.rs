use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use lanewright_ir::Effort::{Quick, Standard, Thorough};
use lanewright_ir::Element::{I8, I16, I32};
use lanewright_request::Request;
use lanewright_search::{Options, Simd, Standing};
use lanewright_targets::aarch64::NEON;
use lanewright_targets::aie::{AIE2, AIE2P};

use crate::cases::{planted, request, scramble, seeded};
use crate::{found, found_with};

fn mixed() -> Vec<Request> {
    let rng = &mut seeded(1);
    let mut without_tables = scramble(NEON, I16, 8, rng);
    without_tables.without = vec!["tbl".into(), "tbx".into()];
    vec![
        planted(AIE2P, 6, 2, 1, rng),
        planted(AIE2, 5, 2, 2, rng),
        scramble(AIE2P, I16, 32, rng),
        scramble(AIE2, I8, 128, rng),
        request(AIE2P, I32, 48, (0..48).map(|lane| lane % 16 * 3 + lane / 16)),
        without_tables,
    ]
}

#[test]
fn the_program_is_the_same_on_every_simd_path_and_in_any_order() {
    let run = |simd, request| {
        let mut options = Options::new(Quick);
        options.simd = simd;
        found_with(request, &options)
    };
    let requests = mixed();
    let first: Vec<Standing> =
        requests.iter().map(|request| run(Simd::fastest(), request)).collect();
    for simd in Simd::available() {
        for (request, first) in requests.iter().zip(&first).rev() {
            assert_eq!(&run(simd, request), first, "{simd}");
        }
    }
}

#[test]
fn more_effort_begins_with_all_that_less_effort_does() {
    for request in &mixed()[..3] {
        let reports = Mutex::new(Vec::new());
        let progress = |standing: &Standing| reports.lock().unwrap().push(standing.clone());
        let mut options = Options::new(Standard);
        (options.progress, options.threads) = (&progress, 2);
        let last = found_with(request, &options);
        let reports = reports.lock().unwrap();
        assert!(reports.contains(&found_with(request, &Options::new(Quick))));
        assert!(reports.is_sorted_by(|a, b| a.cost >= b.cost && a.lower_bound <= b.lower_bound));
        assert_eq!((last.completed, reports.last()), (Some(Standard), Some(&last)));
    }
}

#[test]
fn a_stopped_search_gives_its_best_so_far() {
    let request = scramble(AIE2P, I8, 64, &mut seeded(2));
    for (polls, completed) in [(0, None), (500, Some(Quick))] {
        let count = AtomicU32::new(0);
        let stop = || count.fetch_add(1, Ordering::Relaxed) >= polls;
        let mut options = Options::new(Thorough);
        options.stop = &stop;
        let standing = found_with(&request, &options);
        assert_eq!(standing.completed, completed);
        assert!(completed.is_none() || standing.cost <= found(&request, Quick).0);
    }
}
