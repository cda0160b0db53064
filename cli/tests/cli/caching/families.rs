use serde_json::{Value, json};

use super::Cache;

fn is_cached(cache: &Cache, flags: &str) -> bool {
    cache.run(&format!("solve --cache only {flags}")).status == 0
}

#[test]
fn each_family_holds_the_shapes_that_it_is_named_for() {
    let cache = Cache::new();
    let flags = "--target neon --element i16 --effort quick";
    for (family, shapes) in [
        ("reversals", &["reverse(src0)", "gather(src0,[2,1,0,5,4,3])"][..]),
        ("rotations", &["rotate(src0,1)", "rotate(src0,5)"]),
        ("transposes", &["transpose(src0,2,3)", "transpose(src0,3,2)"]),
        ("slices", &["slice(src0,1,2,3)", "slice(src0,3,1,2)"]),
        (
            "interleaves",
            &[
                "interleave(src0,src1)",
                "slice(interleave(src0,src1),6,1,6)",
                "deinterleave(concat(src0,src1,src2),3,1)",
            ],
        ),
    ] {
        let held = |shape| {
            is_cached(&cache, &format!("{flags} --source-lanes 6 --sources 3 --shape {shape}"))
        };
        assert!(!shapes.iter().any(held), "{family}");
        cache.json(&format!("warm --family {family} --lanes 6 {flags}"));
        assert!(shapes.iter().all(held), "{family}");
    }
}

fn requests_in(summary: &Value) -> u64 {
    let counts = ["new", "cached", "duplicates", "other_shards"];
    counts.iter().map(|count| summary[count].as_u64().unwrap()).sum()
}

#[test]
fn the_masks_family_has_every_mask() {
    let cache = Cache::new();
    let family = "warm --family masks --target neon --element i32 --effort quick";
    let four_lanes = "--lanes 4 --sources 2 --dont-care --shard 1/1000";
    assert_eq!(requests_in(&cache.json(&format!("{family} {four_lanes}"))), 6561);
    let short = cache.json(&format!("{family} --max-lanes 2 --zeros --without ext"));
    assert_eq!(requests_in(&short), 2 + 3 * 3);
    let solve = "--target neon --element i32 --mask 1,-2";
    assert!(is_cached(&cache, &format!("{solve} --without ext")) && !is_cached(&cache, solve));
}

#[test]
fn each_carrier_is_warmed_for_the_types_that_it_holds() {
    let flags = "--elements i1,i16,i32 --carriers predicate,accumulator --lanes 2 --effort quick";
    let summary = Cache::new().json(&format!("warm --family reversals --target aie2p {flags}"));
    assert_eq!((&summary["new"], &summary["failed"]), (&json!(2), &json!(0)));
}
