// Draws a TactigoniumObservation, with seat 0 at the bottom.

const COLUMNS = 5;
const ROWS = 9;
const CELL = { width: 64, height: 46 };
const CARD = { width: 50, height: 36 };
const LEFT = 26;
const TOP = 66;
const WIDTH = 360;
const BOTTOM = TOP + ROWS * CELL.height;
const BOMB = 0;
const DECOY = 4;
const GENERAL = 10;
const SWAPS = ["KIND_SWAP", "KIND_MANEUVER", "KIND_SENTRY_SWAP"];
const LEADERS = { TACTIGONIUM_LEADER_FANTASY: "Fantasy", TACTIGONIUM_LEADER_STEAMPUNK: "Steampunk" };

export const scoreLabel = "Strength of the enemy's fallen cards";

export const legend = [
  "Each card points towards the enemy: seat 0 plays up the board, and seat 1 down.",
  "The higher number wins an attack. Losing the General, the crowned 10, loses the match.",
  "A General that attacks a Bomb or the other General loses the match for its own seat.",
  "A solid card is face up. A pale one is face down, and shows ? if this view may not know it.",
  "A ball with a fuse is a Bomb. A small shield marks a Decoy that can still deflect an attack.",
  "An arrow is the last move, a double arrow a swap, and a red arrow an attack.",
  "A cross shows where a card has just fallen. Fallen cards are listed beside each player.",
  "Rows with a dashed red edge close when this round ends. Crossed-out rows are gone.",
];

export function score(observation) {
  return [0, 1].map((seat) => fallenOf(observation, 1 - seat).reduce((sum, number) => sum + number, 0));
}

export function draw({ observation, events, players }, svg) {
  const counts = [0, 1].map((seat) => observation.cards.filter((card) => card.seat === seat).length);
  const label = `${progress(observation)}. ${players[0]} has ${counts[0]} cards, and ${players[1]} has ${counts[1]}.`;
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${BOTTOM + 82}`, role: "img", "aria-label": label, "font-size": 13, "text-anchor": "middle" },
    text(svg, WIDTH / 2, 8, progress(observation), { fill: "var(--muted)" }),
    army(svg, observation, 1, players[1], 28),
    Array.from({ length: ROWS }, (_, row) => boardRow(svg, observation, row)),
    [..."abcde"].map((name, column) => text(svg, centre(column).x, BOTTOM + 10, name, { fill: "var(--muted)" })),
    observation.cards.map((card) => cardShape(svg, card)),
    events.map((event) => marks(svg, event)),
    army(svg, observation, 0, players[0], BOTTOM + 36),
  );
}

function progress({ round }) {
  return round ? `Round ${round} of 120` : "Set-up";
}

function fallenOf(observation, seat) {
  return observation.infirmary.filter((card) => card.seat === seat).map((card) => card.number);
}

function centre(square) {
  return {
    x: LEFT + ((square % COLUMNS) + 0.5) * CELL.width,
    y: BOTTOM - (Math.floor(square / COLUMNS) + 0.5) * CELL.height,
  };
}

function text(svg, x, y, words, attributes) {
  return svg("text", { x, y, "dominant-baseline": "central", fill: "var(--ink)", ...attributes }, String(words));
}

function tint(colour, percent) {
  return `color-mix(in srgb, var(--${colour}) ${percent}%, var(--surface))`;
}

function army(svg, observation, seat, name, y) {
  const { kind, used } = observation.leaders[seat];
  const leader = LEADERS[kind] ? `${LEADERS[kind]} Leader${used ? ", used" : ""}` : "";
  const fallen = fallenOf(observation, seat).sort((a, b) => b - a);
  return [
    text(svg, LEFT, y, `${seat ? "▼" : "▲"} ${name.length > 20 ? `${name.slice(0, 19)}…` : name}`, {
      "text-anchor": "start",
      "font-weight": 700,
      fill: `var(--seat-${seat})`,
    }),
    text(svg, WIDTH - 14, y, leader, { "text-anchor": "end", "font-size": 12, fill: "var(--muted)" }),
    fallen.map((number, place) =>
      svg(
        "g",
        { transform: `translate(${LEFT + 10 + place * 21.4} ${y + 21})` },
        svg("rect", { x: -10, y: -10, width: 20, height: 20, rx: 4, fill: tint(`seat-${seat}`, 18) }),
        number === BOMB ? bomb(svg, "var(--ink)", 0.55) : text(svg, 0, 0, number, { "font-size": 12 }),
      ),
    ),
  ];
}

function boardRow(svg, { closed_rows: closed, closing }, row) {
  const depth = Math.min(row, ROWS - 1 - row);
  const y = BOTTOM - (row + 1) * CELL.height;
  const home = depth < 3 ? tint(`seat-${row < 3 ? 0 : 1}`, 5) : "var(--surface)";
  const cells = Array.from({ length: COLUMNS }, (_, column) => {
    const x = LEFT + column * CELL.width;
    const diagonals = `M${x} ${y}l${CELL.width} ${CELL.height}m0 ${-CELL.height}l${-CELL.width} ${CELL.height}`;
    return [
      svg("rect", { x, y, ...CELL, fill: depth < closed ? tint("line", 45) : home, stroke: "var(--line)" }),
      depth < closed ? svg("path", { d: diagonals, stroke: "var(--line)" }) : null,
    ];
  });
  const edge = { x: LEFT + 1, y: y + 1, width: COLUMNS * CELL.width - 2, height: CELL.height - 2 };
  const warning = { fill: "none", stroke: "var(--danger)", "stroke-width": 2, "stroke-dasharray": "6 4" };
  return [
    text(svg, LEFT - 12, y + CELL.height / 2, row + 1, { fill: "var(--muted)" }),
    cells,
    closing && depth === closed ? svg("rect", { ...edge, ...warning }) : null,
  ];
}

function cardShape(svg, { seat, number, square, revealed, shield_spent: spent }) {
  const { x, y } = centre(square);
  const [side, end] = [CARD.width / 2, CARD.height / 2];
  const colour = `var(--seat-${seat})`;
  const ink = revealed ? "var(--on-seat)" : colour;
  return svg(
    "g",
    { transform: `translate(${x} ${y})` },
    svg("path", {
      d: `M${-side} ${end}V${8 - end}L0 ${-end - 1}L${side} ${8 - end}V${end}Z`,
      transform: seat ? "rotate(180)" : null,
      fill: revealed ? colour : tint(`seat-${seat}`, 16),
      stroke: colour,
      "stroke-width": 2,
      "stroke-linejoin": "round",
    }),
    svg("g", { transform: `translate(0 ${seat ? -2 : 2})` }, face(svg, number, spent, ink)),
  );
}

function face(svg, number, spent, ink) {
  if (number === BOMB) return bomb(svg, ink, 1);
  const style = { "font-size": 19, "font-weight": 700, fill: ink };
  if (number === GENERAL) {
    return [svg("path", { d: "M-21 5v-11l4 5 3-6 3 6 4-5v11z", fill: ink }), text(svg, 8, 0, number, style)];
  }
  const shield = svg("path", { d: "M10 -6h10v6q0 5-5 7q-5-2-5-7z", fill: ink });
  return [text(svg, 0, 0, number < 0 ? "?" : number, style), number === DECOY && !spent ? shield : null];
}

function bomb(svg, colour, scale) {
  return svg(
    "g",
    { transform: `scale(${scale})` },
    svg("circle", { cx: -1, cy: 2, r: 8, fill: colour }),
    svg("path", { d: "M3 -3l4-5q3-3 6 0", fill: "none", stroke: colour, "stroke-width": 2.5, "stroke-linecap": "round" }),
  );
}

function marks(svg, { kind, origin, target, result }) {
  if (kind === "KIND_STRANDED") return cross(svg, origin);
  if (kind === "KIND_REVEAL_GENERAL") return outline(svg, origin);
  if (target < 0) return null;
  if (origin < 0) return outline(svg, target);
  const attack = result !== "RESULT_UNSPECIFIED";
  const colour = attack ? "var(--danger)" : "var(--ink)";
  const bothFall = result === "RESULT_BOTH_FALL";
  return [
    outline(svg, origin),
    outline(svg, target),
    bothFall || result === "RESULT_DEFENDER_WINS" ? cross(svg, origin) : null,
    bothFall ? cross(svg, target) : null,
    arrow(svg, centre(origin), centre(target), colour, SWAPS.includes(kind)),
  ];
}

function outline(svg, square) {
  const { x, y } = centre(square);
  const corner = { x: x - CELL.width / 2, y: y - CELL.height / 2 };
  return svg("rect", { ...corner, ...CELL, rx: 3, fill: "none", stroke: "var(--gold)", "stroke-width": 2.5 });
}

function cross(svg, square) {
  const { x, y } = centre(square);
  const d = `M${x - 9} ${y - 9}l18 18m0-18l-18 18`;
  return svg("path", { d, stroke: "var(--danger)", "stroke-width": 4, "stroke-linecap": "round" });
}

// It stops short of both centres, so that the numbers stay readable.
function arrow(svg, from, to, colour, bothWays) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const [start, end] = [12, Math.hypot(across, down) - 12];
  const tail = bothWays ? `M${start + 6} -6l-6 6 6 6` : "";
  const line = { d: `M${start} 0H${end}m-6-6l6 6-6 6${tail}`, fill: "none", "stroke-linecap": "round", "stroke-linejoin": "round" };
  return svg(
    "g",
    { transform: `translate(${from.x} ${from.y}) rotate(${(Math.atan2(down, across) * 180) / Math.PI})` },
    svg("path", { ...line, stroke: "var(--surface)", "stroke-width": 6 }),
    svg("path", { ...line, stroke: colour, "stroke-width": 2.5 }),
  );
}
