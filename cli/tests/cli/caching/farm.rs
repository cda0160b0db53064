//! Many machines on one PostgreSQL cache.

use serde_json::json;

use super::postgres::Postgres;
use super::{Background, Cache, lines, request, requests, with};
use crate::harness::{Server, wait_until};

fn shared_cache() -> Cache {
    Cache::at(Postgres::shared().database())
}

#[test]
fn two_servers_racing_on_each_row_agree() {
    let cache = shared_cache();
    let flags = ["--db", cache.db.as_str()];
    std::thread::scope(|scope| {
        let servers = [(); 2].map(|()| scope.spawn(|| Server::start(&flags)));
        let [first, second] = servers.map(|server| server.join().unwrap());
        for request in requests(8) {
            let answers = std::thread::scope(|scope| {
                let asking =
                    [&first, &second].map(|server| scope.spawn(|| server.answer(&request)));
                asking.map(|asked| asked.join().unwrap())
            });
            assert_eq!(answers[0]["program"], answers[1]["program"]);
        }
        first.answer(&request(8));
        assert_eq!(second.answer(&with(request(8), "cache", "only"))["cached"], true);
        assert!(!first.log().contains("secret"), "{}", first.log());
    });
    assert_eq!(cache.sql("SELECT count(*), max(revision) FROM sequences"), "9|1");
}

#[test]
fn workers_drain_one_queue_and_the_result_ships_as_sqlite() {
    let (cache, alone) = (shared_cache(), Cache::warmed(20));
    cache.write("in.jsonl", lines(&requests(20)));
    assert_eq!(cache.json("warm in.jsonl --queue-only")["queued"], 20);
    assert_eq!(cache.rows(), 0);
    let searched = std::thread::scope(|scope| {
        let workers = [(); 3].map(|()| scope.spawn(|| cache.json("warm --jobs 1")));
        workers.map(|worker| worker.join().unwrap()["new"].as_u64().unwrap())
    });
    assert_eq!((searched.iter().sum::<u64>(), &cache.json("cache")["queued"]), (20, &json!(0)));
    assert_eq!(cache.export(), alone.export());

    let shipped = Cache::new();
    assert_eq!(cache.run(&format!("cache snapshot {}", shipped.db)).status, 0);
    let back = shared_cache();
    back.write("shipped.jsonl", shipped.export());
    back.json("import shipped.jsonl --trust-bounds");
    assert_eq!(back.export(), alone.export());
}

#[test]
fn a_killed_workers_job_is_taken_up_by_another() {
    let cache = shared_cache();
    cache.json("warm --target aie2 --element i32 --mask 1,1 --effort thorough --queue-only");
    let doomed =
        Background::start(cache.command("warm --lease 1 -j 1").env("LANEWRIGHT_FAULT", "stall"));
    wait_until("the job is leased", || cache.sql("SELECT attempts FROM jobs") == "1");
    let first_end = cache.sql("SELECT leased_until FROM jobs");
    wait_until("the lease is renewed", || cache.sql("SELECT leased_until FROM jobs") != first_end);
    drop(doomed);
    assert_eq!(cache.json("warm")["new"], 1);
    assert_eq!(cache.sql("SELECT count(*) FROM jobs"), "0");
}

#[test]
fn a_job_that_kills_every_worker_is_given_up() {
    let cache = shared_cache();
    cache.write("in.jsonl", lines(&requests(2)));
    cache.json("warm in.jsonl --queue-only");
    cache.sql("UPDATE jobs SET attempts = 50 WHERE origin = 'in.jsonl:2'");
    let run = cache.run("warm");
    assert!(run.status == 3 && run.stderr.contains("in.jsonl:2: given up"), "{run:?}");
    assert_eq!((cache.rows(), cache.sql("SELECT count(*) FROM jobs").as_str()), (1, "0"));
}

#[test]
fn servers_and_workers_outlive_a_restart_of_the_database() {
    let database = Postgres::new();
    let cache = Cache::at(database.database());
    let server = Server::start(&["--db", &cache.db]);
    let _worker = Background::start(&mut cache.command("warm --follow -j 1"));
    cache.write("before.jsonl", lines(&requests(2)));
    cache.json("warm before.jsonl --queue-only");
    wait_until("the worker is at work", || cache.rows() == 2);

    database.stop();
    assert_eq!(server.get("/readyz").status, 503);
    assert_eq!(server.answer(&request(9))["proof"]["result"], "equivalent");
    database.start();

    wait_until("the server is ready", || server.get("/readyz").status == 200);
    assert_eq!(server.answer(&request(0))["cached"], true);
    cache.write("after.jsonl", lines(&[request(5)]));
    cache.json("warm after.jsonl --queue-only");
    wait_until("the worker is back", || cache.rows() == 4);
}

#[test]
fn a_url_that_is_refused_does_not_show_its_password() {
    for url in
        ["postgres://me:secret@127.0.0.1:port/cache", "postgress://me:secret@127.0.0.1/cache"]
    {
        let run = Cache::at(url.to_owned()).run("export");
        assert!(run.status == 2 && run.stderr.contains("--db"), "{run:?}");
        assert!(!run.stderr.contains("secret"), "{run:?}");
    }
}
