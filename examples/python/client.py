#!/usr/bin/env python3
"""Asks a lanewright service for a few permutations in one batch. Standard library only.

Usage: client.py [URL]   (set LANEWRIGHT_TOKEN if the service wants one)
"""

import json
import os
import sys
import time
import urllib.error
import urllib.request
from typing import Any

Json = dict[str, Any]

ATTEMPTS = 3
BUSY = (429, 503)


class RefusedError(Exception):
    """The service answered with a problem document."""


def post(url: str, body: Json) -> Json:
    """Sends one call, and waits as long as a busy service asks before trying again."""
    headers = {"Content-Type": "application/json"}
    if token := os.environ.get("LANEWRIGHT_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    call = urllib.request.Request(url, json.dumps(body).encode(), headers)
    attempts_left = ATTEMPTS
    while True:
        try:
            with urllib.request.urlopen(call, timeout=120) as reply:
                answer: Json = json.load(reply)
                return answer
        except urllib.error.HTTPError as error:
            attempts_left -= 1
            if error.code not in BUSY or attempts_left == 0:
                raise RefusedError(f"{error.code} {error.read().decode()}") from error
            time.sleep(int(error.headers.get("Retry-After", "1")))


def describe(answer: Json) -> str:
    if problem := answer.get("error"):
        return f"refused ({problem['code']}): {problem['detail']}"
    steps = " ".join(step["op"] for step in answer["program"]["steps"])
    ops, baseline = answer["cost"]["ops"], answer["baseline"]["ops"]
    return f"{ops} ops, {answer['status']}, baseline {baseline}: {steps}"


def main() -> None:
    server = sys.argv[1].rstrip("/") if len(sys.argv) > 1 else "http://127.0.0.1:8080"
    permutations: dict[str, Json] = {
        "swap_pairs": {"element": "i16", "mask": [lane ^ 1 for lane in range(32)]},
        "even_lanes": {"element": "f32", "mask": list(range(0, 32, 2)), "sources": 2},
        "out_of_range": {"element": "i8", "mask": [0, 9]},
    }
    requests = [{"target": "aie2p", "effort": "quick", **each} for each in permutations.values()]
    try:
        answers = post(f"{server}/v1/batch", {"requests": requests})["answers"]
    except (OSError, RefusedError) as error:
        sys.exit(f"{server}: {error}")
    for name, answer in zip(permutations, answers, strict=True):
        print(f"{name}: {describe(answer)}")


if __name__ == "__main__":
    main()
