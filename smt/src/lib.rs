//! Proves or refutes permutation programs with Z3.
//!
//! Sources are free bit-vectors, and Z3 is asked for an input on which a cared-for lane differs.
//! Instructions are defined here a second time, apart from the tables that the search and the
//! replay share, so that one slip cannot pass both. Every call blocks, and reuses its thread's
//! Z3 context.

pub mod bits;
mod claim;
mod encode;
mod explain;

mod parts;
mod run_time;
mod solver;
mod verdict;

use std::time::Duration;

use lanewright_ir::{Circuit, Problem, Program, ProgramError, Question};

use claim::Claim;
pub use encode::Definitions;
use encode::Encoding;
use parts::Prover;
use solver::Session;
pub use solver::name as solver_name;
pub use verdict::{NotProven, Proof, Proven, Refutation};

/// Far more than any program that only moves bytes needs.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Rewriting a program this long as a whole is too quick to need a timer.
const SHORT_STEPS: usize = 256;

/// Makes this thread's Z3 context now, which takes longer than most proofs.
pub fn prepare_thread() {
    z3::Context::thread_local();
}

/// Proves that a circuit in canonical terms is well formed and solves the problem for all inputs.
pub fn prove(problem: &Problem, circuit: &Circuit, timeout: Duration) -> Result<Proven, NotProven> {
    let circuit = problem.circuit(&problem.program(circuit))?;
    let at_length = |problem: &Problem| match problem.run_time() {
        Some(shapes) => run_time::decide(shapes, &circuit, timeout),
        None => decide(&Claim::of_problem(problem), &circuit, timeout),
    };
    let proof = at_longer_lengths(at_length(problem)?, problem.longer(), at_length)?;
    Ok(Proven { key: problem.key(), circuit, proof })
}

/// Proves or refutes a program in the caller's terms.
pub fn verify(
    question: &Question,
    program: &Program,
    timeout: Duration,
) -> Result<Proof, NotProven> {
    let circuit = question.circuit(program)?;
    let proof = match question.run_time() {
        Some(shapes) => run_time::decide(shapes, &circuit, timeout),
        None => decide(&Claim::of_question(question), &circuit, timeout),
    }?;
    at_longer_lengths(proof, question.longer(), |longer| verify(longer, program, timeout))
}

/// Extends the proof of a scalable program from its shortest vector length to the rest.
fn at_longer_lengths<T>(
    mut proof: Proof,
    longer: &[T],
    prove: impl Fn(&T) -> Result<Proof, NotProven>,
) -> Result<Proof, NotProven> {
    longer.iter().try_for_each(|length| prove(length).map(drop))?;
    if !longer.is_empty() {
        proof.method += ", at every vector length";
    }
    Ok(proof)
}

/// The query behind [`verify`] as an SMT-LIB 2 script, which is `unsat` if the program is right.
pub fn smtlib(question: &Question, program: &Program) -> Result<String, ProgramError> {
    let mut scripts = Vec::new();
    for question in question.lengths() {
        let circuit = question.circuit(program)?;
        match question.run_time() {
            Some(shapes) => scripts.extend(run_time::scripts(shapes, &circuit)),
            None => scripts.push(script(Encoding::new(&Claim::of_question(question)), &circuit)),
        }
    }
    Ok(scripts.join("(reset)\n"))
}

fn script(mut encoding: Encoding, circuit: &Circuit) -> String {
    let (script, claim) = (z3::Solver::new(), encoding.claim);
    for (index, node) in circuit.nodes.iter().enumerate() {
        lanewright_ir::checkpoint();
        let term = encoding.execute(node);
        let name = z3::ast::BV::new_const(format!("step{index}"), term.get_size());
        script.assert(name.eq(term));
        encoding.define(name);
    }
    script.assert(encoding.differs(&circuit.outputs, &claim.lanes));
    format!(
        "; Is there an input on which a lane is wrong? `unsat` proves that there is none.\n\
         (set-logic QF_BV)\n{script}(check-sat)\n"
    )
}

fn decide(claim: &Claim, circuit: &Circuit, timeout: Duration) -> Result<Proof, NotProven> {
    let session = Session::new(timeout);
    if !is_plainly_right(&session, claim, circuit)?
        && let Some(wrong) = Prover::new(&session, claim.target, circuit).wrong_lane(claim, &[])?
    {
        return Err(explain::refute(&session, claim, circuit, &claim.lanes[wrong])?.into());
    }
    Ok(Proof::new("z3", solver::name()))
}

/// Whether Z3's rewriter proves the program as a whole, as it does a short one that moves bytes.
fn is_plainly_right(
    session: &Session,
    claim: &Claim,
    circuit: &Circuit,
) -> Result<bool, NotProven> {
    if circuit.nodes.len() > SHORT_STEPS || circuit.outputs.len() > SHORT_STEPS {
        return Ok(false);
    }
    let mut encoding = Encoding::new(claim);
    encoding.run(circuit, &circuit.outputs, session)?;
    session.rewrites_to_false(&encoding.differs(&circuit.outputs, &claim.lanes))
}
