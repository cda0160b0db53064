use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rand::{Rng, SeedableRng};

use super::{BINARY, Background, Cache, request, with};
use crate::harness::{Run, Server, wait_until};

const JSON: [(&str, &str); 1] = [("content-type", "application/json")];

#[test]
fn every_answer_that_was_stored_survives_kill_9() {
    let (cache, mut random) = (Cache::new(), rand_chacha::ChaCha8Rng::seed_from_u64(9));
    let mut stored = Vec::new();
    for round in 0..6 {
        let server = Server::start(&["--db", &cache.db]);
        stored.push((40 * round, server.answer(&request(40 * round))));
        let ask = |number| {
            let reply =
                server.try_send("POST", "/v1/sequences", &JSON, &request(number).to_string());
            reply.ok().map(|reply| (number, reply.json))
        };
        std::thread::scope(|scope| {
            let client =
                |first| scope.spawn(move || Vec::from_iter((first..first + 13).map_while(ask)));
            let clients = [1, 14, 27].map(|first| client(40 * round + first));
            std::thread::sleep(Duration::from_millis(random.random_range(0..150)));
            server.signal("KILL");
            stored.extend(clients.into_iter().flat_map(|client| client.join().unwrap()));
        });
    }
    let server = Server::start(&["--db", &cache.db]);
    for (number, answer) in stored {
        assert_eq!(
            server.answer(&with(request(number), "cache", "only"))["program"],
            answer["program"]
        );
    }
    assert_eq!(cache.sql("PRAGMA integrity_check"), "ok");
}

#[test]
fn a_file_that_cannot_be_used_is_refused_by_name_and_left_untouched() {
    let (corrupt, newer, foreign, text) =
        (Cache::warmed(1), Cache::warmed(1), Cache::new(), Cache::new());
    let whole = fs::read(&corrupt.db).unwrap();
    fs::write(&corrupt.db, &whole[..whole.len() / 2]).unwrap();
    newer.sql("PRAGMA user_version = 2");
    foreign.sql("CREATE TABLE sequences (dna)");
    fs::write(&text.db, "a shopping list\n").unwrap();
    let not_ours = "not a lanewright cache";
    for (cache, cause) in
        [(corrupt, "corrupt"), (newer, "newer"), (foreign, not_ours), (text, not_ours)]
    {
        let before = fs::read(&cache.db).unwrap();
        for command in [
            "serve --listen 127.0.0.1:0",
            "solve --target aie2 --element i8 --mask 1,0",
            "warm --improve",
            "import -",
            "export",
            "cache prune --max-rows 0",
        ] {
            let run = cache.run(command);
            let is_named = run.stderr.contains(&cache.db) && run.stderr.contains(cause);
            assert!(run.status == 3 && is_named, "{command}: {run:?}");
            assert!(fs::read(&cache.db).unwrap() == before, "{command}");
        }
    }
}

#[test]
fn an_edited_row_is_searched_again() {
    let cache = Cache::warmed(2);
    let before = cache.export();
    cache.sql("UPDATE sequences SET program = (SELECT min(program) FROM sequences), cost = 0");
    let server = Server::start(&["--db", &cache.db]);
    for number in 0..2 {
        assert_eq!(
            server.post("/v1/sequences", &with(request(number), "cache", "only")).status,
            404
        );
        assert_eq!(server.answer(&request(number))["cached"], false);
    }
    assert!(server.log().contains("is damaged"), "{}", server.log());
    assert_eq!(cache.export(), before);
}

/// Checks that a server answers a new request, and says what is wrong with its cache.
#[track_caller]
fn assert_degraded(server: &Server, cause: &str) {
    assert_eq!(server.answer(&request(200))["proof"]["result"], "equivalent");
    let ready = server.get("/readyz");
    assert!(ready.status == 503 && ready.text.contains(cause), "{ready:?}");
    assert!(server.log().contains(cause), "{}", server.log());
}

#[test]
fn a_locked_cache_still_gives_answers_and_recovers() {
    let cache = Cache::warmed(1);
    let mut client = Command::new("sqlite3");
    client.arg(&cache.db).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut holder = Background(client.spawn().unwrap());
    writeln!(holder.0.stdin.as_ref().unwrap(), "BEGIN EXCLUSIVE; SELECT 'held';").unwrap();
    BufReader::new(holder.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

    let server = Server::start(&["--db", &cache.db]);
    assert_degraded(&server, "locked");
    assert_eq!(server.answer(&request(0))["cached"], true);
    drop(holder);
    wait_until("it is ready", || server.get("/readyz").status == 200);
    assert_eq!(cache.rows(), 2);
}

#[test]
fn a_cache_that_would_not_open_at_the_start_is_opened_once_it_can_be() {
    let cache = Cache::new();
    let obstacle = cache.folder.path().join("folder");
    fs::write(&obstacle, "a file where the cache's folder should be").unwrap();
    let server = Server::on(&obstacle.join("cache.db"));
    assert_degraded(&server, "disk");
    fs::remove_file(&obstacle).unwrap();
    wait_until("it is ready", || server.get("/readyz").status == 200);
    assert_eq!(
        [0, 0].map(|number| server.answer(&request(number))["cached"] == true),
        [false, true]
    );
}

/// A limit on the size of files stands for a full disk, which only root could make.
fn on_a_full_disk(cache: &Cache, words: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"trap '' XFSZ; ulimit -f 100; exec "$@""#, "sh", BINARY]);
    command.args(words.split(' ')).args(["--db", &cache.db]).current_dir(&cache.folder);
    command
}

#[test]
fn a_full_disk_still_gives_answers_and_spoils_nothing() {
    let cache = Cache::warmed(1);
    let server = Server::spawn(&mut on_a_full_disk(&cache, "serve"));
    (1..5).for_each(|number| drop(server.answer(&request(number))));
    assert_degraded(&server, "disk");
    assert_eq!(server.answer(&request(0))["cached"], true);
    drop(server);

    let run = Run::of(&mut on_a_full_disk(
        &cache,
        "warm --family rotations --target neon --effort quick",
    ));
    assert!(run.status == 3 && run.stderr.contains("disk"), "{run:?}");
    assert_eq!(cache.run("cache verify").status, 0);
}

#[test]
fn a_cache_and_its_snapshot_work_from_a_read_only_folder() {
    let cache = Cache::warmed(1);
    assert_eq!(cache.run("cache snapshot snapshot.db").status, 0);
    let folder = cache.folder.path();
    // Root can write anywhere, so the server then runs as nobody, from a copy that nobody can reach.
    fs::copy(BINARY, folder.join("lanewright")).unwrap();
    let owner = folder.metadata().unwrap().uid();
    fs::set_permissions(folder, Permissions::from_mode(0o555)).unwrap();
    for name in ["cache.db", "snapshot.db"] {
        fs::set_permissions(folder.join(name), Permissions::from_mode(0o444)).unwrap();
        let mut serve = Command::new("sh");
        serve.args(["-c", r#"cd "$0" && exec ./lanewright serve --db "$1""#]).arg(folder).arg(name);
        let server = Server::spawn(serve.uid(if owner == 0 { 65534 } else { owner }));
        assert_eq!(server.answer(&request(0))["cached"], true, "{name}");
        assert_degraded(&server, "read-only");
    }
    fs::set_permissions(folder, Permissions::from_mode(0o700)).unwrap();
}

#[test]
fn a_program_that_beats_a_stored_bound_is_logged_and_counted() {
    let (cache, mut line) = (Cache::new(), super::candidate(5, 1));
    line["request"]["mask"] = [21, 22].into();
    let server = Server::start(&["--db", &cache.db]);
    let versions =
        server.answer(&with(line["request"].clone(), "cache", "bypass"))["versions"].clone();
    line["program"] = serde_json::json!({"result": "v2", "steps": [
        {"id": "v0", "op": "broadcast", "args": ["src1"], "bits": 32, "lane": 5},
        {"id": "v1", "op": "broadcast", "args": ["src1"], "bits": 32, "lane": 6},
        {"id": "v2", "op": "select", "args": ["v0", "v1"], "bits": 32, "mask": "0x2"}]});
    cache.write(
        "false.jsonl",
        with(with(line.clone(), "lower_bound", 2), "versions", versions).to_string(),
    );
    cache.json("import false.jsonl --trust-bounds");

    assert_eq!(server.metric("lanewright_beaten_bounds_total"), 0.0);
    let answer = server.answer(&line["request"]);
    assert!(answer["cost"]["ops"] == 1 && answer["lower_bound"] == 1, "{answer}");
    assert_eq!(server.metric("lanewright_beaten_bounds_total"), 1.0);
    assert!(server.log().contains("beats a lower bound"), "{}", server.log());
}
