// The parts of the API that the page reads. /openapi.json describes all of it.

/** @typedef {{target: string, cpu?: string, vector_bits?: number, scalable?: boolean}} Machine */

/**
 * @typedef {object} Request
 * @property {string} target
 * @property {string} [cpu]
 * @property {string} [carrier]
 * @property {string} [result_carrier]
 * @property {string} [profile]
 * @property {string[]} [without]
 * @property {number} [max_vector_registers]
 * @property {number} [max_scalar_registers]
 * @property {string} element
 * @property {number[]} [mask]
 * @property {string} [shape]
 * @property {(number[] | string | undefined)[]} [results]
 * @property {number} [vector_bits]
 * @property {number} [source_lanes]
 * @property {number | {lanes: number}[]} [sources]
 * @property {boolean} [scalable]
 * @property {Record<string, {min: number, max: number}>} [parameters]
 * @property {string} [order]
 * @property {string} [objective]
 * @property {string} [effort]
 * @property {string[]} [emit]
 */

/** @typedef {{steps: {id: string, op: string, args: string[]}[], result: string}} Program */

/**
 * A program and what it answers, as `/v1/verify` takes them.
 * @typedef {object} Candidate
 * @property {Request} request
 * @property {Program} program
 * @property {number[][]} [order]
 * @property {number} [nest]
 */

/** @typedef {{source?: number, register: number, steps: number[]}} Address */

/**
 * @typedef {object} Tile
 * @property {string} key
 * @property {number} source_registers
 * @property {number} result_registers
 * @property {number} uses
 * @property {number} ops
 * @property {string} [status]
 */

/**
 * @typedef {object} Nest
 * @property {number[]} counts
 * @property {Address[]} loads
 * @property {Program} program
 * @property {Address[]} stores
 * @property {Record<string, number>} cost
 * @property {Tile[]} [tiles]
 */

/**
 * @typedef {object} Answer
 * @property {string} key
 * @property {"optimal" | "best_known"} status
 * @property {string} [instruction_set]
 * @property {number} lower_bound
 * @property {boolean} cached
 * @property {string} [effort] The highest that has been searched to its end.
 * @property {Record<string, number>} cost
 * @property {Record<string, number>} [baseline]
 * @property {Program} program Absent in loop form.
 * @property {Nest[]} [loops]
 * @property {Tile[]} [tiles]
 * @property {number[][]} [order]
 * @property {{method: string, solver: string}} proof
 * @property {Record<string, string>} code
 * @property {{name: string}} [shape]
 * @property {string[]} [unconfirmed]
 */

/** @typedef {{cost: number, lower_bound: number}} Progress */

/** @typedef {{value: number, byte: number}} Place */

/**
 * @typedef {object} Value
 * @property {string} name
 * @property {string} [op]
 * @property {string} [constants]
 * @property {number[]} operands
 * @property {{source?: number, constant?: number, from?: Place}[]} bytes
 */

/**
 * @typedef {object} Routing
 * @property {number} register_bytes
 * @property {number} lane_bytes
 * @property {Value[]} values
 * @property {{result: number, first_lane: number, value: number, lanes: number[]}[]} results
 * @property {boolean} sample_indices
 * @property {Schedule} [schedule]
 * @property {{source: number, register: number}[]} source_map What the schedule's `sources` hold.
 */

/**
 * @typedef {object} Schedule
 * @property {string[]} sources
 * @property {string[]} results
 * @property {{bytes: number, instructions: {slot: string, text: string, step?: string}[]}[]} bundles
 */

/**
 * @typedef {object} Target
 * @property {string} name
 * @property {number} vector_bits
 * @property {string} [cpu] If the instructions depend on it.
 * @property {string[]} cpus
 * @property {{name: string, lanes: number, carriers: string[]}[]} elements
 * @property {Record<string, string[]>} profiles
 * @property {string[]} formats
 */

export {};
