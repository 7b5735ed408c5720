// Draws a TactigoniumObservation, with the viewer's own side at the bottom, and tells its events.

const COLUMNS = 5;
const ROWS = 9;
const CELL = { width: 60, height: 44 };
const CARD = { width: 48, height: 35 };
const LEFT = 16;
const RIGHT = LEFT + COLUMNS * CELL.width;
const SQUARES = ["light-dark(#e6d9bb, #2c343f)", "light-dark(#f7f1e1, #394350)"];
const BOMB = 0;
const DECOY = 4;
const GENERAL = 10;
const COPIES = [3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1]; // in a pack, by number
const TITLES = { 2: "Scout", 3: "Bombardier", 4: "Decoy", 5: "Maneuver", 6: "Sentry", 8: "Sentinel", 10: "General" };
const SWAPS = ["KIND_SWAP", "KIND_MANEUVER", "KIND_SENTRY_SWAP"];
const LEADERS = { TACTIGONIUM_LEADER_FANTASY: "Fantasy", TACTIGONIUM_LEADER_STEAMPUNK: "Steampunk" };

export const scoreLabel = "Army strength";

export const legend = [
  "Each card points towards the enemy. The higher number wins an attack, and losing the General, the crowned 10, loses the match.",
  "A General that attacks a Bomb or the other General loses the match for its own seat.",
  "A solid card is face up. A pale one is face down, and shows ? if this view may not know it.",
  "A ball with a fuse is a Bomb. A small shield marks a Decoy that can still deflect an attack.",
  "An arrow is the last move, a double arrow a swap, and a red arrow an attack.",
  "A cross shows where a card has just fallen. Fallen cards are listed beside the board.",
  "Rows with a dashed red edge close when this round ends. Crossed-out rows are gone.",
  "An army's strength is the sum of its cards, and decides the match after the last round. With ≈, hidden cards are estimated.",
];

// Nobody leads while the armies are being set up.
export function score(observation) {
  return [0, 1].map((seat) => (observation.round ? strengthOf(observation, seat) : 0));
}

export function motions({ events }) {
  return events.flatMap(({ kind, origin, target, result }) => {
    if (origin < 0 || target < 0) return [];
    const [from, to] = [placeOf(origin), placeOf(target)];
    if (SWAPS.includes(kind)) return [{ from, to }, { from: to, to: from }];
    return ["RESULT_UNSPECIFIED", "RESULT_ATTACKER_WINS"].includes(result) ? [{ from, to }] : [];
  });
}

export function moment({ kind, result, number, other_number: other }) {
  if (kind === "KIND_ROWS_CLOSED") return "Rows close";
  if (kind === "KIND_REVIVE") return "A card is revived";
  const fallen = { RESULT_ATTACKER_WINS: [other], RESULT_DEFENDER_WINS: [number], RESULT_BOTH_FALL: [number, other] }[result];
  const strongest = Math.max(0, ...(kind === "KIND_STRANDED" ? [number] : (fallen ?? [])));
  return strongest < 7 ? null : `${strongest === GENERAL ? "The" : "A"} ${titleOf(strongest)} falls`;
}

export function words({ observation, events }) {
  if (events.length === 0 && observation.phase === "PHASE_PLACEMENT") return ["Both seats secretly pick a Leader."];
  const numbers = new Map([...observation.cards, ...observation.infirmary].map((card) => [card.id, card.number]));
  return events.map((event) => {
    if (event.kind === "KIND_MATCH_OVER") return "The match is over.";
    // Events are public, but this view may know the cards that they leave unnamed.
    const unnamed = [[event.card, event.number], [event.other_card, event.other_number]].filter(([, number]) => number < 0);
    return event.text.replaceAll("face-down card", (hidden) => {
      const number = numbers.get(unnamed.shift()[0]);
      return number >= 0 ? `hidden ${titleOf(number)}` : hidden;
    });
  });
}

export function ending({ events }, { ranks, scores, reason }) {
  const winner = ranks[0] === ranks[1] ? null : ranks.indexOf(1);
  const [won, lost] = [`Seat ${winner}`, `Seat ${1 - winner}`];
  const onStrength = (cause) =>
    winner === null
      ? `It is a draw: ${cause}, and each army has a strength of ${scores[0]}.`
      : `${won} wins with the stronger army, ${scores[winner]} to ${scores[1 - winner]}, as ${cause}.`;
  if (reason === "round_limit") return onStrength("the last round is over");
  if (reason !== "general_defeated") {
    const verb = reason === "resignation" ? "resign" : "forfeit";
    return winner === null ? `It is a draw: both seats ${verb}.` : `${won} wins: ${lost} ${verb}s.`;
  }
  const stranded = events.filter(({ kind, number }) => kind === "KIND_STRANDED" && number === GENERAL);
  if (stranded.length === 2) return onStrength("both Generals were left in the rows that closed");
  if (stranded.length === 1) return `${won} wins: ${lost}'s General was left on ${placeOf(stranded[0].origin)} when its row closed.`;
  const attack = events.findLast(({ result }) => result === "RESULT_BOTH_FALL");
  const defender = attack.other_number === BOMB ? "a Bomb" : "the other General";
  return `${won} wins: ${lost}'s General attacked ${defender} on ${placeOf(attack.target)}, which loses the match.`;
}

export function prompt({ observation, viewer }) {
  if (observation.phase === "PHASE_LEADER") return "Pick your Leader.";
  if (observation.phase === "PHASE_REVIVAL") return "Your General may bring back a fallen card.";
  if (observation.phase === "PHASE_BATTLE") return "Pick a card to move, swap or attack with.";
  return `Pick card ${observation.cards.length / 2 + 1} of 15, for ${placeOf(nextHome(observation, viewer))}.`;
}

export function draw({ observation, events, players, viewer }, svg) {
  const layout = layoutOf(viewer);
  const counts = [0, 1].map((seat) => observation.cards.filter((card) => card.seat === seat).length);
  const label = `${progress(observation)}. ${players[0]} has ${counts[0]} cards, and ${players[1]} has ${counts[1]}.`;
  const isPlacing = observation.phase === "PHASE_PLACEMENT" && viewer >= 0;
  const next = { fill: "none", stroke: "var(--accent)", "stroke-width": 2.5, "stroke-dasharray": "5 4", rx: 5 };
  return svg(
    "svg",
    { viewBox: `0 0 ${layout.width} ${layout.height}`, role: "img", "aria-label": label, "font-size": 13, "text-anchor": "middle" },
    Array.from({ length: ROWS }, (_, row) => boardRow(svg, layout, observation, row)),
    [..."abcde"].map((name, column) => text(svg, layout.centre(column).x, layout.bottom + 8, name, { fill: "var(--muted)", "font-size": 11 })),
    events.map((event) => highlight(svg, layout, event)),
    isPlacing ? svg("rect", { ...layout.box(nextHome(observation, viewer), 4), ...next }) : null,
    observation.cards.map((card) => cardShape(svg, layout, card, observation.acted_cards.includes(card.id))),
    events.map((event) => marks(svg, layout, event)),
    [0, 1].map((seat) => army(svg, layout, observation, seat, players[seat])),
    clock(svg, layout, observation),
  );
}

// A wide screen has the names beside the board, and a phone above and below it.
function layoutOf(viewer) {
  const isWide = matchMedia("(min-width: 48rem)").matches;
  const near = viewer === 1 ? 1 : 0;
  const top = isWide ? 3 : 24;
  const bottom = top + ROWS * CELL.height;
  const centre = (square) => {
    const seen = near ? ROWS * COLUMNS - 1 - square : square;
    return { x: LEFT + ((seen % COLUMNS) + 0.5) * CELL.width, y: bottom - (Math.floor(seen / COLUMNS) + 0.5) * CELL.height };
  };
  const box = (square, inset = 0) => {
    const [width, height] = [CELL.width - 2 * inset, CELL.height - 2 * inset];
    return { x: centre(square).x - width / 2, y: centre(square).y - height / 2, width, height };
  };
  return { isWide, near, top, bottom, centre, box, width: RIGHT + (isWide ? 170 : 56), height: bottom + (isWide ? 16 : 36) };
}

function placeOf(square) {
  return `${"abcde"[square % COLUMNS]}${Math.floor(square / COLUMNS) + 1}`;
}

function nextHome({ cards }, seat) {
  return seat ? ROWS * COLUMNS - 1 - cards.length / 2 : cards.length / 2;
}

function titleOf(number) {
  return number === BOMB ? "Bomb" : `${TITLES[number] ?? "soldier"} (${number})`;
}

function progress({ round }) {
  return round ? `Round ${round} of 120` : "Set-up";
}

function numbersOf(cards, seat) {
  return cards.filter((card) => card.seat === seat).map((card) => card.number);
}

// A hidden card counts as the average of the pack's unseen cards, but one of them is the General.
function strengthOf({ cards, infirmary, round }, seat) {
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const army = numbersOf(cards, seat);
  const known = army.filter((number) => number >= 0);
  const seen = [...known, ...numbersOf(infirmary, seat)];
  const unseen = COPIES.slice(0, GENERAL).map((copies, number) => copies - seen.filter((each) => each === number).length);
  const generals = round && !seen.includes(GENERAL) ? 1 : 0;
  const average = sum(unseen.map((copies, number) => copies * number)) / sum(unseen);
  return Math.round(sum(known) + generals * GENERAL + (army.length - known.length - generals) * average);
}

function text(svg, x, y, content, attributes) {
  return svg("text", { x, y, "dominant-baseline": "central", fill: "var(--ink)", ...attributes }, String(content));
}

function tint(colour, percent) {
  return `color-mix(in srgb, var(--${colour}) ${percent}%, var(--surface))`;
}

function clock(svg, { isWide, top, bottom, width }, observation) {
  const [x, y, muted] = [(RIGHT + width) / 2 + 2, (top + bottom) / 2, { fill: "var(--muted)", "font-size": 11 }];
  if (isWide || !observation.round) return text(svg, x, y, progress(observation), { ...muted, "font-size": 13 });
  return [text(svg, x, y - 17, "Round", muted), text(svg, x, y, observation.round, { "font-size": 17, "font-weight": 700 }), text(svg, x, y + 17, "of 120", muted)];
}

function army(svg, { isWide, near, top, bottom, width }, observation, seat, player) {
  const { kind, used } = observation.leaders[seat];
  const leader = LEADERS[kind] ? `${LEADERS[kind]}${used ? ", used" : " Leader"}` : "";
  const strength = `Strength ${numbersOf(observation.cards, seat).includes(-1) ? "≈" : ""}${strengthOf(observation, seat)}`;
  const isNear = seat === near;
  const name = `${isNear ? "▲" : "▼"} ${player.length > 15 ? `${player.slice(0, 14)}…` : player}`;
  const named = { "text-anchor": "start", "font-weight": 700, fill: `var(--seat-${seat})` };
  const small = { "text-anchor": "start", "font-size": 11.5, fill: "var(--muted)" };
  const fallen = (x, y, perRow, downwards) =>
    numbersOf(observation.infirmary, seat)
      .sort((a, b) => b - a)
      .map((number, at) => fallenCard(svg, seat, number, x + (at % perRow) * 23, y + downwards * Math.floor(at / perRow) * 21));
  if (!isWide) {
    const y = isNear ? bottom + 26 : 11;
    return [
      text(svg, LEFT, y, name, named),
      text(svg, width - 2, y, [leader, strength].filter(Boolean).join(" · "), { ...small, "text-anchor": "end" }),
      isNear ? fallen(RIGHT + 18, bottom - 10, 2, -1) : fallen(RIGHT + 18, top + 10, 2, 1),
    ];
  }
  const isDue = observation.phase === "PHASE_BATTLE" && observation.active_seat === seat;
  return svg(
    "g",
    { transform: `translate(${RIGHT + 10} ${isNear ? bottom - 132 : top})` },
    svg("rect", { width: 158, height: 132, rx: 7, fill: tint(`seat-${seat}`, 6), stroke: isDue ? `var(--seat-${seat})` : "var(--line)" }),
    text(svg, 10, 16, name, named),
    text(svg, 10, 35, strength, { "text-anchor": "start" }),
    text(svg, 10, 52, leader, small),
    fallen(20, 74, 6, 1),
  );
}

function fallenCard(svg, seat, number, x, y) {
  return svg(
    "g",
    { transform: `translate(${x} ${y})` },
    svg("rect", { x: -10.5, y: -9.5, width: 21, height: 19, rx: 4, fill: tint(`seat-${seat}`, 20) }),
    number === BOMB ? bomb(svg, "var(--ink)", 0.55) : text(svg, 0, 0, number, { "font-size": 12 }),
  );
}

function boardRow(svg, { box, centre }, { closed_rows: closed, closing }, row) {
  const depth = Math.min(row, ROWS - 1 - row);
  const cells = Array.from({ length: COLUMNS }, (_, column) => {
    const square = row * COLUMNS + column;
    const { x, y } = box(square);
    const diagonals = `M${x} ${y}l${CELL.width} ${CELL.height}m0 ${-CELL.height}l${-CELL.width} ${CELL.height}`;
    const fill = depth < closed ? tint("line", 30) : SQUARES[square % 2];
    return [
      svg("rect", { "data-place": placeOf(square), ...box(square), fill }),
      depth < closed ? svg("path", { d: diagonals, stroke: "var(--line)" }) : null,
    ];
  });
  const edge = { ...box(row * COLUMNS, 1), x: LEFT + 1, width: COLUMNS * CELL.width - 2 };
  const warning = { fill: "none", stroke: "var(--danger)", "stroke-width": 2, "stroke-dasharray": "6 4" };
  return [
    text(svg, LEFT - 9, centre(row * COLUMNS).y, row + 1, { fill: "var(--muted)", "font-size": 11 }),
    cells,
    closing && depth === closed ? svg("rect", { ...edge, ...warning }) : null,
  ];
}

function cardShape(svg, { centre, near }, { seat, number, square, revealed, shield_spent: spent }, hasActed) {
  const { x, y } = centre(square);
  const [side, end] = [CARD.width / 2, CARD.height / 2];
  const colour = `var(--seat-${seat})`;
  const body = { d: `M${-side} ${end - 1}V${8 - end}L0 ${-end}L${side} ${8 - end}V${end - 1}Z`, "stroke-width": 2, "stroke-linejoin": "round" };
  const turned = seat === near ? "" : "rotate(180)";
  const card = svg(
    "g",
    { transform: `translate(${x} ${y})`, opacity: hasActed ? 0.7 : null },
    svg("title", {}, `${placeOf(square)}: ${number < 0 ? "face-down card" : titleOf(number)}`),
    svg("path", { ...body, transform: `translate(0 1.5) ${turned}`, fill: "#000", stroke: "#000", opacity: 0.2 }),
    svg("path", { ...body, transform: turned || null, fill: revealed ? colour : tint(`seat-${seat}`, 14), stroke: colour }),
    svg("g", { transform: `translate(0 ${turned ? -2 : 2})` }, face(svg, number, spent, revealed ? "var(--on-seat)" : colour)),
  );
  return svg("g", { "data-at": placeOf(square) }, card);
}

function face(svg, number, spent, ink) {
  if (number === BOMB) return bomb(svg, ink, 1);
  const style = { "font-size": 19, "font-weight": 700, fill: ink };
  if (number === GENERAL) {
    return [svg("path", { d: "M-20 5v-11l4 5 3-6 3 6 4-5v11z", fill: ink }), text(svg, 8, 0, number, { ...style, "font-size": 17 })];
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

function highlight(svg, { box }, { origin, target }) {
  return [origin, target].filter((square) => square >= 0).map((square) => svg("rect", { ...box(square), fill: "#f0c14b", opacity: 0.45 }));
}

function marks(svg, { centre }, { kind, origin, target, result }) {
  if (kind === "KIND_STRANDED") return cross(svg, centre(origin));
  if (origin < 0 || target < 0) return null;
  const colour = result === "RESULT_UNSPECIFIED" ? "var(--ink)" : "var(--danger)";
  const bothFall = result === "RESULT_BOTH_FALL";
  return [
    bothFall || result === "RESULT_DEFENDER_WINS" ? cross(svg, centre(origin)) : null,
    bothFall ? cross(svg, centre(target)) : null,
    arrow(svg, centre(origin), centre(target), colour, SWAPS.includes(kind)),
  ];
}

function cross(svg, { x, y }) {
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
