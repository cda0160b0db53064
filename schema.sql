-- The lanewright cache, format 1. lanewright runs this when it creates a cache; docs/cache.md
-- explains keys, canonical terms and checks.
--
-- A SQLite cache has `PRAGMA application_id` 1280202578 ("LNWR") and its format in
-- `PRAGMA user_version`. Refuse a file with any other values.
--
-- A PostgreSQL cache has the same tables, with `COLLATE "C"` for `COLLATE BINARY` and an identity
-- column for `id`. Its format is the one row of the table `lanewright_format`.

-- The best proven program for each problem. This table is a public interface, for reading:
--
--     SELECT program, status FROM sequences WHERE key = ?;
--
-- Write through `lanewright import` or `lanewright verify --store`. A row edited by hand fails its
-- checks and is never served.
CREATE TABLE sequences (
    id INTEGER PRIMARY KEY,
    -- SHA-256 of the canonical problem's text, as 64 lower-case hexadecimal digits.
    key TEXT COLLATE BINARY NOT NULL UNIQUE,
    -- The target's name, as in a request.
    target TEXT NOT NULL,
    -- JSON: the canonical request. Each of its sources is one register.
    request TEXT NOT NULL,

    -- JSON: the program, in the terms of `request`.
    program TEXT COLLATE BINARY NOT NULL,
    -- JSON: how the program was proven, and by which solver.
    proof TEXT NOT NULL,
    -- What the program costs by the request's objective.
    cost BIGINT NOT NULL,
    -- Its instructions.
    ops BIGINT NOT NULL,
    -- 1 if it relies on behaviour that is unconfirmed on hardware, and 0 otherwise.
    unconfirmed BIGINT NOT NULL,
    -- The check of key, request, program, proof, cost, ops and unconfirmed. A check is the first 16
    -- hexadecimal digits of the SHA-256 of those values, each followed by a line feed.
    program_check TEXT NOT NULL,

    -- No program in the search space costs less. 0 claims nothing.
    lower_bound BIGINT NOT NULL,
    -- The version of the target's model that `cost`, `lower_bound`, `gap`, `status` and `effort`
    -- hold for. Under a later one (`GET /v1/targets` gives it) only the program still stands.
    model_version BIGINT NOT NULL,
    -- The check of key, lower_bound and model_version.
    bound_check TEXT NOT NULL,
    -- cost - lower_bound.
    gap BIGINT NOT NULL,
    -- 'optimal' if `gap` is 0, and 'best_known' otherwise.
    status TEXT NOT NULL,

    -- The highest effort that a search completed: 'none', 'quick', 'standard' or 'thorough'.
    effort TEXT COLLATE BINARY NOT NULL,
    -- The version of that search.
    search_version BIGINT NOT NULL,
    -- The check of key, effort and search_version.
    effort_check TEXT NOT NULL,

    -- The work of finding the row again, in the search's units. The least is evicted first.
    work BIGINT NOT NULL,
    -- The instructions of the target's baseline, at the widest lane that fits the problem.
    baseline_ops BIGINT NOT NULL,
    -- Roughly the space that the row takes, its index entries included.
    bytes BIGINT NOT NULL,
    -- How often the row has been asked for. It lags by about a second.
    hits BIGINT NOT NULL,
    -- 1 for a new row, and one more for each improvement.
    revision BIGINT NOT NULL,
    -- When it was last improved, in seconds since 1970.
    updated_at BIGINT NOT NULL
);

-- Each order of browsing has an index that holds its filters, so that no page scans the table.
CREATE INDEX sequences_by_hits ON sequences (hits, id, target, ops, gap);
CREATE INDEX sequences_by_ops ON sequences (ops, id, target, gap);
CREATE INDEX sequences_by_gap ON sequences (gap, id, target, ops);
CREATE INDEX sequences_by_time ON sequences (updated_at, id, target, ops, gap);
CREATE INDEX sequences_totals_by_model
    ON sequences (target, ops, gap, cost, model_version, baseline_ops, bytes);
CREATE INDEX sequences_by_work ON sequences (work, hits, id, bytes);

-- Problems that were asked for and have no row. `lanewright warm --improve` answers them.
CREATE TABLE misses (
    key TEXT COLLATE BINARY NOT NULL PRIMARY KEY,
    target TEXT NOT NULL,
    -- JSON: the canonical request.
    request TEXT NOT NULL,
    -- How often it has been asked for.
    hits BIGINT NOT NULL
);

CREATE INDEX misses_by_hits ON misses (hits);

-- The queue that `lanewright warm` workers share. A job is deleted when it is done.
CREATE TABLE jobs (
    -- Jobs are taken in this order.
    id INTEGER PRIMARY KEY,
    key TEXT COLLATE BINARY NOT NULL UNIQUE,
    -- JSON: the canonical request.
    request TEXT NOT NULL,
    -- The effort to search at.
    effort TEXT COLLATE BINARY NOT NULL,
    -- Where the request came from, for messages.
    origin TEXT NOT NULL,
    -- The instructions of the request's baseline, for summaries.
    baseline_ops BIGINT NOT NULL,
    -- How often the job has been taken. A worker holds the lease only while this is unchanged.
    attempts BIGINT NOT NULL,
    -- When the lease ends, in milliseconds since 1970 by the database's clock. 0 if never taken.
    leased_until BIGINT NOT NULL
);
