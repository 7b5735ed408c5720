// Draws a TechObservation, and tells its events.

const BOARD = { left: 18, top: 22, side: 336 };
const PANEL = { width: 176, height: 42 };
const SQUARES = ["light-dark(#e6d9bb, #2c343f)", "light-dark(#f7f1e1, #394350)"];
const UNIT_KEYS = { TECH_UNIT_SWORDSMAN: "swordsmen", TECH_UNIT_ARCHER: "archers", TECH_UNIT_SHIELD: "shields" };
const PHASES = {
  PHASE_PICK: "secret picks",
  PHASE_RELOCATION: "losers relocate",
  PHASE_ACTION: "actions",
  PHASE_BONUS: "bonus actions",
  PHASE_OVER: "over",
};
// Outlines within a box from -12 to 12.
const ICONS = {
  TECH_UNIT_SWORDSMAN: "M0 -12l3 4V4h-6V-8zM-7 4H7M0 4v8",
  TECH_UNIT_ARCHER: "M-4 -11Q11 0 -4 11zM-10 0H12m-4-4l4 4-4 4",
  TECH_UNIT_SHIELD: "M0 -11q4 3 9 3V0q0 8-9 12Q-9 8 -9 0v-8q5 0 9-3z",
};

export const scoreLabel = "Score of the side";

export const legend = [
  "A blade is a Swordsman, a bow an Archer, and a shield a Shield. A number on a shield is a stack's height.",
  "The corner of a piece gives its seat. Round pieces are one side, and square pieces the other.",
  "Small pieces on a square are the picks that have just clashed there without winning it.",
  "An arrow is a move or a capture, a dashed red arrow a shot, and a cross a kill.",
  "A yellow square has just changed, and a gold bar marks three in a row that has just scored.",
  "By the board are each seat's score and supply. A star means that it has a bonus action to come.",
];

export function score({ players }) {
  const total = (side) => players.reduce((sum, player) => sum + (player.side === side ? player.score : 0), 0);
  return players.map((player) => total(player.side));
}

export function motions({ events, observation: { size } }) {
  return events
    .filter(({ kind }) => ["KIND_MOVE", "KIND_CAPTURE", "KIND_STACK"].includes(kind))
    .map(({ origin, target }) => ({ from: placeOf(origin, size), to: placeOf(target, size) }));
}

export function moment({ kind, seat, points }) {
  if (kind === "KIND_LINE_SCORED") return `Seat ${seat} scores ${points} for a line`;
  if (kind === "KIND_STACK_SCORED") return `Seat ${seat} scores ${points} for a stack`;
  return kind === "KIND_KILL" ? `Seat ${seat}'s Archer kills` : null;
}

export function words({ events }) {
  return events.map(({ kind, text }) => (kind === "KIND_MATCH_OVER" ? "The match is over." : text));
}

export function ending({ observation, events }, { ranks, scores, reason }) {
  const named = (seats) => seats.map((seat) => `Seat ${seat}`).join(" and ");
  const winners = [...ranks.keys()].filter((seat) => ranks[seat] === 1);
  const isDraw = winners.length === ranks.length;
  const result = isDraw ? "It is a draw" : `${named(winners)} win${winners.length === 1 ? "s" : ""}`;
  const cause = { round_limit: "after the last round", no_actions: "as no seat could act" }[reason];
  if (!cause) {
    const leavers = events.filter(({ kind }) => kind === "KIND_LEFT").map(({ seat }) => seat);
    return `${result}: ${named(leavers)} ${reason === "resignation" ? "resign" : "forfeit"}${leavers.length === 1 ? "s" : ""}.`;
  }
  const [high, low] = [Math.max(...scores), Math.min(...scores)];
  if (high > low) return `${result} on points, ${high} to ${low}, ${cause}.`;
  const { pieces, players } = observation;
  const units = [0, 1].map((side) => pieces.reduce((sum, { seat, height }) => sum + (players[seat].side === side ? height : 0), 0));
  const onBoard = `${Math.max(...units)} to ${Math.min(...units)}`;
  if (isDraw) return `${result}, ${cause}: points are level at ${high}, and so are units on the board, ${onBoard}.`;
  return `${result} with more units on the board, ${onBoard}, ${cause}. Points are level at ${high}.`;
}

export function prompt({ observation }) {
  if (observation.phase === "PHASE_PICK") return "Secretly pick a unit and a square.";
  if (observation.phase === "PHASE_RELOCATION") return "Your unit lost the clash. Pick another square for it.";
  return "Pick one of your pieces, or a unit to deploy.";
}

export function draw({ observation, events, players }, svg) {
  const grid = gridOf(observation.size);
  const { width, height, corner } = layoutOf(observation.players.length);
  const [first, second] = score(observation);
  const progress = `Round ${observation.round} of ${observation.rounds}: ${PHASES[observation.phase]}`;
  const caption = { y: 10, "dominant-baseline": "central" };
  const due = observation.phase === "PHASE_PICK" ? observation.queue : observation.queue.slice(0, 1);
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${progress}. The score is ${first} to ${second}.`, "font-size": 13 },
    svg("text", { ...caption, x: BOARD.left, fill: "var(--muted)" }, progress),
    svg(
      "text",
      { ...caption, x: BOARD.left + BOARD.side, "text-anchor": "end", "font-weight": 700, fill: "var(--ink)" },
      `● ${first} : ${second} ■`,
    ),
    squares(svg, grid),
    events.map((event) => highlight(svg, grid, event)),
    events.map((event) => scoredLine(svg, grid, event)),
    observation.pieces.map((piece) =>
      svg("g", { "data-at": placeOf(piece.square, grid.size) }, token(svg, piece, grid.centre(piece.square), grid.cell * 0.72)),
    ),
    failedPicks(svg, grid, events),
    events.map((event) => overlay(svg, grid, event)),
    observation.players.map((player, seat) =>
      svg("g", { transform: `translate(${corner(seat)})` }, panel(svg, player, seat, players[seat], due.includes(seat))),
    ),
  );
}

// A wide screen has the seats' panels beside the board, and a phone below it.
function layoutOf(seats) {
  const [right, bottom] = [BOARD.left + BOARD.side, BOARD.top + BOARD.side];
  if (matchMedia("(min-width: 48rem)").matches) {
    // Partners stand together.
    const top = (seat) => (seat % 2 ? bottom + 4 - (seats / 2) * (PANEL.height + 4) : BOARD.top) + Math.floor(seat / 2) * (PANEL.height + 4);
    return { width: right + PANEL.width + 10, height: bottom + 16, corner: (seat) => [right + 8, top(seat)] };
  }
  const corner = (seat) => [2 + (seat % 2) * (PANEL.width + 4), bottom + 18 + Math.floor(seat / 2) * (PANEL.height + 3)];
  return { width: 360, height: corner(seats)[1], corner };
}

function tint(colour, percent) {
  return `color-mix(in srgb, var(--${colour}) ${percent}%, var(--surface))`;
}

function placeOf(square, size) {
  return `${"abcdefg"[square % size]}${Math.floor(square / size) + 1}`;
}

function gridOf(size) {
  const cell = BOARD.side / size;
  const centre = (square) => [
    BOARD.left + ((square % size) + 0.5) * cell,
    BOARD.top + BOARD.side - (Math.floor(square / size) + 0.5) * cell,
  ];
  const box = (square) => ({ x: centre(square)[0] - cell / 2, y: centre(square)[1] - cell / 2, width: cell, height: cell });
  return { size, cell, centre, box };
}

function label(svg, [x, y], content, fill, fontSize = 13) {
  return svg("text", { x, y, fill, "font-size": fontSize, "text-anchor": "middle", "dominant-baseline": "central" }, `${content}`);
}

function squares(svg, { size, centre, box }) {
  const cells = Array.from({ length: size * size }, (_, square) => {
    const dark = (Math.floor(square / size) + (square % size)) % 2 === 0;
    return svg("rect", { "data-place": placeOf(square, size), ...box(square), fill: SQUARES[dark ? 0 : 1] });
  });
  const names = Array.from({ length: size }, (_, index) => [
    label(svg, [BOARD.left - 9, centre(index * size)[1]], index + 1, "var(--muted)", 11),
    label(svg, [centre(index)[0], BOARD.top + BOARD.side + 8], "abcdefg"[index], "var(--muted)", 11),
  ]);
  return [cells, names];
}

function icon(svg, unit, colour, transform) {
  const pen = { fill: "none", stroke: colour, "stroke-width": 2, "stroke-linecap": "round", "stroke-linejoin": "round" };
  return svg("path", { d: ICONS[unit], transform, ...pen });
}

// Drawn 44 units wide, and scaled to `width`.
function token(svg, { seat, unit, height = 1 }, [x, y], width) {
  const colour = `var(--seat-${seat})`;
  const body = { x: -22, width: 44, height: 44, rx: seat % 2 ? 5 : 22, fill: colour, stroke: "var(--surface)" };
  return svg(
    "g",
    { transform: `translate(${x} ${y}) scale(${width / 44})`, "font-weight": 700 },
    svg("rect", { ...body, y: -20 + (height - 1) * 3, fill: "#000", stroke: "none", opacity: 0.22 }),
    Array.from({ length: height }, (_, level) => svg("rect", { ...body, y: -22 + (height - 1 - level) * 3 })),
    icon(svg, unit, "var(--on-seat)", "scale(1.2)"),
    height > 1 ? label(svg, [0, 0], height, "var(--on-seat)", 14) : null,
    svg("circle", { cx: -18, cy: -18, r: 8, fill: "var(--surface)", stroke: colour, "stroke-width": 1.5 }),
    label(svg, [-18, -18], seat, "var(--ink)", 11),
  );
}

// Each seat has its own corner of the square.
function failedPicks(svg, { cell, centre }, events) {
  return events
    .filter((event) => event.result === "RESULT_LOST" || event.result === "RESULT_TIED")
    .map((pick) => {
      const [x, y] = centre(pick.target);
      const reach = cell * (pick.result === "RESULT_LOST" ? 0.3 : 0.23);
      return token(svg, pick, [x + (pick.seat % 2 ? reach : -reach), y + (pick.seat < 2 ? reach : -reach)], cell * 0.38);
    });
}

function highlight(svg, { box }, { origin, target }) {
  return [origin, target].filter((square) => square >= 0).map((square) => svg("rect", { ...box(square), fill: "#f0c14b", opacity: 0.4 }));
}

function scoredLine(svg, { cell, centre }, { line }) {
  const bar = { stroke: "var(--gold)", "stroke-width": cell * 0.22, "stroke-linecap": "round" };
  return line.length ? svg("path", { d: `M${centre(line[0])}L${centre(line[2])}`, ...bar }) : null;
}

function overlay(svg, { cell, centre }, { kind, origin, target }) {
  if (origin < 0) return null;
  const [[x, y], [toX, toY]] = [centre(origin), centre(target)];
  const shot = kind === "KIND_KILL";
  const colour = shot || kind === "KIND_CAPTURE" ? "var(--danger)" : "var(--ink)";
  const pen = { fill: "none", stroke: colour, "stroke-width": 3, "stroke-linecap": "round", "stroke-linejoin": "round" };
  const tip = Math.hypot(toX - x, toY - y) - cell * (shot ? 0.24 : x !== toX && y !== toY ? 0.58 : 0.4);
  return [
    svg(
      "g",
      { transform: `translate(${x} ${y}) rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})`, ...pen },
      svg("path", { d: `M${shot ? cell * 0.4 : 0} 0H${tip}`, "stroke-dasharray": shot ? "2 7" : null }),
      svg("path", { d: `M${tip - 7} -7l7 7-7 7` }),
    ),
    shot ? svg("path", { d: `M${toX - 9} ${toY - 9}l18 18m0-18l-18 18`, ...pen }) : null,
  ];
}

function panel(svg, player, seat, name, isDue) {
  const colour = `var(--seat-${seat})`;
  const supply = Object.entries(UNIT_KEYS).map(([unit, key], place) => [
    icon(svg, unit, "var(--muted)", `translate(${38 + place * 38} 31) scale(0.55)`),
    label(svg, [53 + place * 38, 31], player.supply[key], "var(--ink)", 12),
  ]);
  return [
    svg("rect", { ...PANEL, rx: 7, fill: tint(`seat-${seat}`, 6), stroke: isDue ? colour : "var(--line)" }),
    svg("rect", { x: 7, y: 5, width: 17, height: 17, rx: seat % 2 ? 3 : 9, fill: colour }),
    label(svg, [15.5, 13.5], seat, "var(--on-seat)", 12),
    svg("text", { x: 31, y: 18, fill: colour, "font-size": 12, "font-weight": 700 }, name.length > 15 ? `${name.slice(0, 14)}…` : name),
    svg("g", { "font-weight": 700 }, label(svg, [PANEL.width - 17, 21], player.score, "var(--ink)", 17)),
    supply,
    player.has_bonus ? label(svg, [15.5, 32], "★", "var(--gold)", 13) : null,
  ];
}
