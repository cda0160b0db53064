//! Chooses the widths of a series of beams.

use crate::methods::incumbent::Incumbent;
use crate::model::meter::Meter;

/// Runs ever wider beams until the meter is out. A wider beam can do worse than a narrower one, so
/// every beam's result is offered.
///
/// `run` says whether a wider beam might do better.
pub(crate) fn widen(
    widest: usize,
    incumbent: &mut Incumbent,
    meter: &mut Meter,
    mut run: impl FnMut(usize, &mut Incumbent, &mut Meter) -> bool,
) {
    let mut width = 1;
    while !incumbent.is_settled() {
        let before = meter.spent();
        let is_promising = run(width, incumbent, meter);
        let affordable = (meter.left() * width as u64 / (meter.spent() - before).max(1)) as usize;
        // The last beam takes all that is left.
        let next =
            if affordable < 16 * width { affordable * 9 / 10 } else { 4 * width }.min(widest);
        if !is_promising || next <= width {
            return;
        }
        width = next;
    }
}
