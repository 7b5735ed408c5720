// Draws a TechObservation.

const WIDTH = 360;
const BOARD = { left: 28, top: 26, side: 320 };
const PANEL = { top: 374, width: 176, height: 74 };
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
  "A gold frame marks what has just changed, and a gold bar three in a row that has just scored.",
  "Under the board are each seat's score and supply. A star means that it has a bonus action to come.",
];

export function score({ players }) {
  const total = (side) => players.reduce((sum, player) => sum + (player.side === side ? player.score : 0), 0);
  return players.map((player) => total(player.side));
}

export function draw({ observation, events, players }, svg) {
  const grid = gridOf(observation.size);
  const [first, second] = score(observation);
  const progress = `Round ${observation.round} of ${observation.rounds}: ${PHASES[observation.phase]}`;
  const height = PANEL.top + (observation.players.length / 2) * PANEL.height;
  const caption = { y: 10, "dominant-baseline": "central" };
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": `${progress}. The score is ${first} to ${second}.`, "font-size": 13 },
    svg("text", { ...caption, x: BOARD.left, fill: "var(--muted)" }, progress),
    svg(
      "text",
      { ...caption, x: BOARD.left + BOARD.side, "text-anchor": "end", "font-weight": 700, fill: "var(--ink)" },
      `● ${first} : ${second} ■`,
    ),
    squares(svg, grid),
    events.map((event) => underlay(svg, grid, event)),
    observation.pieces.map((piece) => token(svg, piece, grid.centre(piece.square), grid.cell * 0.72)),
    failedPicks(svg, grid, events),
    events.map((event) => overlay(svg, grid, event)),
    observation.players.map((player, seat) => panel(svg, player, seat, players[seat])),
  );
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

function label(svg, [x, y], words, fill, fontSize = 13) {
  return svg("text", { x, y, fill, "font-size": fontSize, "text-anchor": "middle", "dominant-baseline": "central" }, `${words}`);
}

function squares(svg, { size, centre, box }) {
  const cells = Array.from({ length: size * size }, (_, square) => {
    const dark = (Math.floor(square / size) + (square % size)) % 2 === 0;
    return svg("rect", { ...box(square), fill: dark ? "var(--paper)" : "var(--surface)", stroke: "var(--line)" });
  });
  const names = Array.from({ length: size }, (_, index) => [
    label(svg, [BOARD.left - 12, centre(index * size)[1]], index + 1, "var(--muted)"),
    label(svg, [centre(index)[0], BOARD.top + BOARD.side + 11], "abcdefg"[index], "var(--muted)"),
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

function underlay(svg, { cell, centre, box }, { line, origin, target }) {
  if (line.length) {
    const bar = { stroke: "var(--gold)", "stroke-width": cell * 0.22, "stroke-linecap": "round" };
    return svg("path", { d: `M${centre(line[0])}L${centre(line[2])}`, ...bar });
  }
  return [origin, target]
    .filter((square) => square >= 0)
    .map((square) => svg("rect", { ...box(square), fill: "none", stroke: "var(--gold)", "stroke-width": 2.5 }));
}

function overlay(svg, { cell, centre }, { kind, origin, target }) {
  if (origin < 0) return null;
  const [[x, y], [toX, toY]] = [centre(origin), centre(target)];
  const shot = kind === "KIND_KILL";
  const colour = shot || kind === "KIND_CAPTURE" ? "var(--danger)" : "var(--ink)";
  const pen = { fill: "none", stroke: colour, "stroke-width": 3, "stroke-linecap": "round", "stroke-linejoin": "round" };
  const tip = Math.hypot(toX - x, toY - y) - cell * (shot ? 0.24 : 0.4);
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

function panel(svg, player, seat, name) {
  const colour = `var(--seat-${seat})`;
  const [x, y] = [2 + (seat % 2) * (PANEL.width + 4), PANEL.top + Math.floor(seat / 2) * PANEL.height];
  const supply = Object.entries(UNIT_KEYS).map(([unit, key], place) => [
    icon(svg, unit, "var(--muted)", `translate(${18 + place * 52} 55) scale(0.7)`),
    label(svg, [38 + place * 52, 55], player.supply[key], "var(--ink)"),
  ]);
  return svg(
    "g",
    { transform: `translate(${x} ${y})` },
    svg("rect", { width: PANEL.width, height: PANEL.height - 4, rx: 6, fill: "none", stroke: "var(--line)" }),
    svg("rect", { x: 8, y: 6, width: 18, height: 18, rx: seat % 2 ? 3 : 9, fill: colour }),
    label(svg, [17, 15], seat, "var(--on-seat)", 12),
    svg("text", { x: 32, y: 20, fill: colour, "font-weight": 700 }, name.length > 15 ? `${name.slice(0, 14)}…` : name),
    svg("text", { x: 8, y: 39, fill: "var(--ink)" }, `Score ${player.score}`),
    supply,
    player.has_bonus ? label(svg, [PANEL.width - 12, 35], "★", "var(--gold)", 15) : null,
  );
}
