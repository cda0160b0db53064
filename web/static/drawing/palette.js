// Lane colours. The ramp is viridis: its lightness rises steadily, so it reads in order with any
// kind of colour vision.

const STOPS = [
  [72, 40, 120],
  [59, 82, 139],
  [44, 114, 142],
  [33, 145, 140],
  [40, 174, 128],
  [94, 201, 98],
  [173, 220, 48],
  [253, 231, 37],
];

/** Up to here on the ramp, white text has more contrast than black. */
const DARK_UNTIL = 0.33;

/**
 * Gives an element the colour at `position`, from 0 to 1, and an ink that reads on it.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {number} position
 */
export function paint(element, position) {
  const scaled = position * (STOPS.length - 1);
  const [low, high] = [STOPS[Math.floor(scaled)], STOPS[Math.ceil(scaled)]];
  const channels = low.map((from, index) => Math.round(from + (high[index] - from) * (scaled % 1)));
  element.style.setProperty("--lane", `rgb(${channels.join(" ")})`);
  element.style.setProperty("--lane-ink", position < DARK_UNTIL ? "#fff" : "#000");
  return element;
}
