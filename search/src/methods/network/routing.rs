//! Routes lanes through a Beneš network, in coordinates where stage k changes bit k.

use crate::model::meter::Meter;

/// Colourings tried at each level before giving up on a short core.
const TRIALS: u64 = 6;

/// One lane of a result, on its way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    /// Its place among all tokens.
    pub number: u16,
    pub from: u16,
    pub to: u16,
    /// Its coordinates in the middle of the network.
    pub via: u16,
}

/// Chooses each token's way, so that no two meet. The stages from `outer` on are passed only once,
/// which leaves no choice there. With one such stage, every one-to-one map has a routing.
pub(super) fn route(
    tokens: &mut [Token],
    level: usize,
    outer: usize,
    stages: usize,
    meter: &mut Meter,
) -> bool {
    meter.charge(60 + 25 * tokens.len() as u64);
    if level == outer {
        return passes_core(tokens, outer, stages);
    }
    let (sides, chains) = colour(tokens, level, stages);
    let given = tokens.to_vec();
    for trial in 0..TRIALS.min(1 << (chains.max(1) - 1).min(8)) {
        // The first trial flips no chain, and the others spread their flips over all of them.
        let flips =
            if chains > 4 { trial.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20 } else { trial };
        for ((token, original), &(chain, side)) in tokens.iter_mut().zip(&given).zip(&sides) {
            let side = side ^ (flips >> (chain % 40) & 1) as u16;
            *token = Token { via: original.via & !(1 << level) | side << level, ..*original };
        }
        tokens.sort_unstable_by_key(|token| (token.via >> level & 1, token.number));
        let (low, high) =
            tokens.split_at_mut(tokens.partition_point(|token| token.via >> level & 1 == 0));
        if route(low, level + 1, outer, stages, meter)
            && route(high, level + 1, outer, stages, meter)
        {
            return true;
        }
        if meter.is_out() {
            break;
        }
    }
    false
}

/// Tokens that share a switch, going in or coming out, must take different halves. That links them
/// in chains, each with two colourings. Gives each token's chain and half, and the count of chains.
fn colour(tokens: &[Token], level: usize, stages: usize) -> (Vec<(usize, u16)>, usize) {
    let mut at = vec![[None; 2]; 1 << (stages - level)];
    let places = |token: &Token| [token.from, token.to].map(|place| usize::from(place >> level));
    for (index, token) in tokens.iter().enumerate() {
        places(token).into_iter().enumerate().for_each(|(end, place)| at[place][end] = Some(index));
    }
    let (mut sides, mut chains) = (vec![None; tokens.len()], 0);
    let mut stack = Vec::new();
    for first in 0..tokens.len() {
        if sides[first].is_none() {
            // Leaving a token where it is empties the stage whenever that is possible.
            stack.push((first, tokens[first].from >> level & 1));
            chains += 1;
        }
        while let Some((index, side)) = stack.pop() {
            if sides[index].is_none() {
                sides[index] = Some((chains - 1, side));
                let partners = places(&tokens[index])
                    .into_iter()
                    .enumerate()
                    .filter_map(|(end, place)| at[place ^ 1][end]);
                stack.extend(partners.map(|partner| (partner, side ^ 1)));
            }
        }
    }
    (sides.into_iter().flatten().collect(), chains)
}

fn passes_core(tokens: &[Token], outer: usize, stages: usize) -> bool {
    (outer + 1..stages).all(|passed| {
        let (mut taken, arrived) = ([0u64; 8], (1 << passed) - 1);
        tokens.iter().all(|token| {
            let place = usize::from((token.to & arrived | token.from & !arrived) >> outer);
            let is_free = taken[place / 64] >> (place % 64) & 1 == 0;
            taken[place / 64] |= 1 << (place % 64);
            is_free
        })
    })
}

/// A pass that makes as many copies of each lane as there are tokens for it, and points the tokens
/// at their copies. The lanes keep their order as they are packed and spread, so no two meet.
pub(super) fn copy_pass(tokens: &mut [Token]) -> Vec<Token> {
    tokens.sort_unstable_by_key(|token| (token.from, token.number));
    let mut copies = Vec::new();
    for (rank, same) in tokens.chunk_by_mut(|a, b| a.from == b.from).enumerate() {
        for token in same {
            let place = copies.len() as u16;
            copies.push(Token { to: place, via: rank as u16, ..*token });
            token.from = place;
        }
    }
    copies
}
