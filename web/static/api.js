// The page's only door to the server. It uses the public API and nothing else.

import { token } from "./token.js";

/** @import { Answer, Candidate, Progress, Request, Routing } from "./types.js" */

/** A problem document, or a failure to get any reply. */
export class Problem extends Error {
  /** @param {{code: string, detail: string, field?: string}} problem */
  constructor({ code, detail, field }) {
    super(detail);
    this.code = code;
    this.field = field ?? "";
  }

  /** Whether asking the same again would fail the same way. */
  get isCallers() {
    return ["invalid_request", "too_large", "infeasible"].includes(this.code);
  }
}

/**
 * A mistake in what the user typed.
 * @param {string} field
 * @param {string} detail
 */
export function mistake(field, detail) {
  return new Problem({ code: "invalid_request", field, detail });
}

/** @returns {never} */
function unreachable() {
  const detail = "The connection failed. Check that “lanewright serve” is still running.";
  throw new Problem({ code: "unreachable", detail });
}

/**
 * Sends a GET, or a POST if there is a body, and throws a `Problem` unless it succeeds.
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
export async function send(path, body, signal) {
  const headers = new Headers(body && { "content-type": "application/json" });
  if (token()) headers.set("authorization", `Bearer ${token()}`);
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal };
  const response = await fetch(path, options).catch(unreachable);
  if (response.ok) return response;
  const fallback = { code: "http", detail: `The server answered ${response.status}.` };
  throw new Problem(await response.json().catch(() => fallback));
}

/**
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  return (await send(path, body)).json().catch(unreachable);
}

/**
 * Gives a request's cached answer, if any. It never searches. In a batch, a miss or a mistake is
 * no HTTP error, so the browser's console stays clean.
 * @param {Request} request
 * @returns {Promise<Answer | undefined>}
 */
export async function lookUp(request) {
  const { answers } = await call("v1/batch", { requests: [{ ...request, cache: "only" }] });
  const [answer] = answers;
  if (!answer.error) return answer;
  const isMiss = ["cache_miss", "store_unavailable"].includes(answer.error.code);
  if (!isMiss) throw new Problem(answer.error);
}

/** A drawing of more steps than this tells nobody anything. */
const MOST_EXPLAINED_STEPS = 512;

/**
 * Where a program moves each byte, unless it is too large for that.
 * @param {Candidate} candidate
 * @param {Record<string, number>} [values] Of the request's run-time parameters.
 * @returns {Promise<Routing | undefined>}
 */
export async function explain(candidate, values) {
  // A program may also be text, which only the service can read.
  if (candidate.program.steps?.length > MOST_EXPLAINED_STEPS) return undefined;
  return call("v1/explain", { ...candidate, arguments: values }).catch((error) => {
    if (error.code !== "too_large") throw error;
  });
}

/**
 * The server-sent events of a response, each with its data parsed.
 * @param {Response} response
 */
async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (reader) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return;
    const blocks = (unfinished + value).split("\n\n");
    unfinished = blocks.pop() ?? "";
    for (const block of blocks) {
      const [name, data] = [/^event: ?(.*)/m, /^data: ?(.*)/ms].map(
        (line) => line.exec(block)?.[1],
      );
      if (data) yield { name, data: JSON.parse(data) };
    }
  }
}

/**
 * Searches, and reports each improvement. Aborting the signal stops the search on the server.
 * @param {Request} request
 * @param {(progress: Progress) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function search(request, onProgress, signal) {
  for await (const { name, data } of events(await send("v1/sequences/stream", request, signal))) {
    if (name === "progress") onProgress(data);
    if (name === "answer") return data;
    if (name === "error") throw new Problem(data);
  }
  return unreachable();
}
