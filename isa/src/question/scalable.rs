//! One program for every vector length: the problem at the shortest, which carries the others.

use super::Question;
use crate::{
    Byte, Layout, MAX_REGISTERS, Problem, Request, RequestError, Source, SourceList, Target,
};

impl Question {
    pub(super) fn scalable(request: &Request) -> Result<Self, RequestError> {
        let lengths: Vec<Target> = Target::lengths(request.target).collect();
        check(request, &lengths)?;
        let mut shortest = Self::new(&at_length(request, &lengths, 0))?;
        let registers = shortest.sources.registers.total();
        if registers.max(shortest.problem.results().len()) > MAX_REGISTERS {
            let detail =
                format!("the sources may fill {MAX_REGISTERS} registers, and so may the results");
            return Err(RequestError::too_large("scalable", detail));
        }
        for index in 1..lengths.len() {
            let blame = |error: RequestError| {
                let detail =
                    format!("at {} bits, {}", 8 * lengths[index].register_bytes(), error.detail);
                let field = request
                    .longer_results
                    .as_ref()
                    .map_or(error.field, |_| format!("longer_results[{}]", index - 1));
                RequestError { field, detail, ..error }
            };
            let longer = Self::new(&at_length(request, &lengths, index)).map_err(blame)?;
            shortest.check_growth(&longer, request.longer_results.is_some()).map_err(blame)?;
            shortest.adopt(longer);
        }
        Ok(shortest)
    }

    /// For a scalable request, the same question at each vector length but the shortest.
    pub fn longer(&self) -> &[Self] {
        &self.longer
    }

    /// A shape whose count stays fixed is probably a mistake, unless it is spelt out again.
    fn check_growth(&self, longer: &Self, is_spelt_out: bool) -> Result<(), RequestError> {
        let scale = longer.source_lanes.total() / self.source_lanes.total();
        let (wanted, given) = (self.problem.results().len(), longer.problem.results().len());
        let mut pairs = self.masks.iter().zip(&longer.masks);
        let detail = match pairs.find(|(short, long)| long.len() != scale * short.len()) {
            Some((short, long)) if !is_spelt_out => format!(
                "a result has {} lanes, not {}; give the results at each length in `longer_results`",
                long.len(),
                scale * short.len()
            ),
            _ if wanted != given => format!("the results fill {given} registers, not {wanted}"),
            _ => return Ok(()),
        };
        Err(RequestError::invalid("scalable", detail))
    }

    /// Adds a length, whose source registers take the numbers that they already have here.
    pub(crate) fn adopt(&mut self, longer: Self) {
        let mut problem = longer.problem.clone();
        let width = problem.target().register_bytes();
        for byte in &mut problem.bytes {
            if let Byte::Source(index) = byte {
                let register = longer.source_map[*index as usize / width];
                if !self.source_map.contains(&register) {
                    self.source_map.push(register);
                }
                let number = self.source_map.iter().take_while(|&&known| known != register).count();
                *index = (number * width + *index as usize % width) as u32;
            }
        }
        self.problem.longer.push(problem);
        self.longer.push(longer);
        let count = self.source_map.len();
        self.problem.source_registers = count;
        self.problem.longer.iter_mut().for_each(|longer| longer.source_registers = count);
    }
}

fn check(request: &Request, lengths: &[Target]) -> Result<(), RequestError> {
    let others = lengths.len() - 1;
    let (field, detail) = match &request.longer_results {
        _ if !request.scalable => ("longer_results", "needs `scalable`".to_owned()),
        _ if others == 0 => ("scalable", format!("{} has only one vector length", request.target)),
        _ if request.vector_bits.is_some_and(|bits| Some(bits) != lengths[0].vector_bits()) => {
            let bits = 8 * lengths[0].register_bytes();
            (
                "vector_bits",
                format!("with `scalable`, lanes are counted at {bits} bits; leave it out"),
            )
        }
        None if request.mask.is_some()
            || request.results.iter().flatten().any(|result| matches!(result, Layout::Mask(_))) =>
        {
            (
                "scalable",
                "a mask has one length; give a `shape`, or add `longer_results`".to_owned(),
            )
        }
        Some(longer) if longer.len() != others => (
            "longer_results",
            format!("needs one list of results for each of {others} longer lengths"),
        ),
        _ => return Ok(()),
    };
    Err(RequestError::invalid(field, detail))
}

/// The plain request that a scalable one makes at one of its lengths.
fn at_length(request: &Request, lengths: &[Target], index: usize) -> Request {
    let scale = (lengths[index].register_bytes() / lengths[0].register_bytes()) as u32;
    let listed = request.listed_sources();
    let mask_lanes =
        request.mask.as_ref().filter(|_| listed.is_none()).map(|mask| mask.len() as u32);
    let source_lanes = request.source_lanes.or(mask_lanes);
    let grown = |&source: &Source| Source { lanes: source.lanes * scale, ..source };
    let listed = listed.map(|sources| SourceList::Each(sources.iter().map(grown).collect()));
    let plain = Request {
        scalable: false,
        longer_results: None,
        vector_bits: lengths[index].vector_bits(),
        source_lanes: if index == 0 {
            request.source_lanes
        } else {
            source_lanes.map(|lanes| lanes * scale)
        },
        sources: listed.or_else(|| request.sources.clone()),
        ..request.clone()
    };
    match request.longer_results.as_ref().filter(|_| index > 0) {
        Some(longer) => {
            Request { mask: None, shape: None, results: Some(longer[index - 1].clone()), ..plain }
        }
        None => plain,
    }
}

impl Problem {
    /// Whether one program must solve it at every vector length. Its own is then the shortest.
    pub fn is_scalable(&self) -> bool {
        !self.longer.is_empty()
    }

    /// For a scalable problem, the plain one at each vector length but the shortest.
    pub fn longer(&self) -> &[Self] {
        &self.longer
    }

    /// The plain problem at its own vector length.
    pub fn shortest(&self) -> Self {
        Self { longer: Vec::new(), ..self.clone() }
    }

    pub(crate) fn longer_results(&self) -> Option<Vec<Vec<Layout>>> {
        let results = |longer: &Self| vec![Layout::from(longer.request().mask.unwrap_or_default())];
        self.is_scalable().then(|| self.longer.iter().map(results).collect())
    }
}
