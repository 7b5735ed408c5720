// The Tactical Tech board: the tiles and pieces, and below them a panel for each seat.

const CELL = 20;
const MARGIN = 20; // holds the coordinates
const NARROWEST = 400;

const LETTERS = {
  ITEM_COMMAND: "C",
  ITEM_MINER: "M",
  ITEM_BARRICADE: "B",
  ITEM_TURRET: "T",
  ITEM_PORTAL: "P",
  ITEM_FIGHTER: "F",
  ITEM_SHOOTER: "S",
  ITEM_MECH: "X",
};
const CARDS = { iron: "Iron", silver: "Silver", gold: "Gold", uranium: "Uranium", secret_passage: "Passage" };
const PHASES = {
  PHASE_SET_UP: "setting up",
  PHASE_ACTIVATION: "activating",
  PHASE_PURCHASE: "buying",
  PHASE_SELL: "selling",
};
const FLOOR = "color-mix(in srgb, var(--ink) 7%, var(--surface))";
const WALL = "color-mix(in srgb, var(--ink) 38%, var(--surface))";

export const scoreLabel = "Cost destroyed";

export const legend = [
  "Squares are Structures: C Command, M Miner, T Turret, B Barricade, P Portal. A seat that loses its Command is out.",
  "Discs are Units: F Fighter, S Shooter, X Mech.",
  "A gold frame is a Shield or an Advanced Miner, which takes one hit in place of its piece.",
  "The mark on a piece's edge shows its seat, as in the panels: top, right, bottom or left.",
  "Diamonds are minerals, where Miners are built. Solid grey squares are walls.",
  "A dashed outline is a secret passage: a wall until a card opens it.",
  "Research I, S, G and U are the Iron, Silver, Gold and Uranium cards. Each lets one more Unit act in a turn.",
  "An arrow is a move, and a red line ending in a cross is an attack.",
  "A ring marks the active Unit, or what was just built, sold or opened.",
];

export function score(observation) {
  return observation.factions.map((faction) => faction.destroyed);
}

export function draw(view, svg) {
  const { terrain, pieces, factions } = view.observation;
  const boardWidth = terrain[0].length * CELL;
  const width = Math.max(boardWidth + MARGIN + 4, NARROWEST);
  // Panels are laid out at the narrowest width and scaled, so their text suits any layout.
  const scale = width / NARROWEST;
  const panelsTop = MARGIN + terrain.length * CELL + 6;
  const height = panelsTop + scale * (24 + factions.length * 38);
  const left = (width - boardWidth + MARGIN - 4) / 2;
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary(view) },
    svg(
      "g",
      { transform: `translate(${left} ${MARGIN})`, "text-anchor": "middle" },
      ground(view.observation, svg),
      coordinates(terrain, svg),
      pieces.map((piece) => pieceShape(piece, ...centre(piece.square), svg)),
      view.observation.active_unit ? ring(view.observation.active_unit.square, svg) : null,
      view.events.map((event) => eventMark(event, svg)),
    ),
    svg(
      "g",
      { transform: `translate(0 ${panelsTop}) scale(${scale})`, "font-size": 12 },
      svg("text", { x: 4, y: 14, fill: "var(--muted)" }, status(view.observation)),
      factions.map((_, seat) => panel(view, seat, svg)),
    ),
  );
}

function centre(square) {
  return [(square.x + 0.5) * CELL, (square.y + 0.5) * CELL];
}

function ground({ terrain, tile_size: size }, svg) {
  const tiles = [];
  const paths = { "#": "", "*": "", "+": "", "=": "", ".": "" };
  terrain.forEach((row, y) =>
    [...row].forEach((mark, x) => {
      if (mark === " ") return;
      const [left, top] = [x * CELL, y * CELL];
      const box = (inset, side = CELL - 2 * inset) => `M${left + inset} ${top + inset}h${side}v${side}h${-side}z`;
      if (x % size === 0 && y % size === 0) tiles.push(box(0, size * CELL));
      paths["#+".includes(mark) ? "#" : "."] += box("#+".includes(mark) ? 0 : 0.5);
      if (mark === "*") paths["*"] += `M${left + 10} ${top + 3}l6 7l-6 7l-6 -7z`;
      if ("+=".includes(mark)) paths[mark] += box(4);
    }),
  );
  const dashed = { fill: "none", "stroke-width": 1.5, "stroke-dasharray": "3 3" };
  return [
    svg("path", { d: paths["."], fill: FLOOR }),
    svg("path", { d: paths["#"], fill: WALL }),
    svg("path", { d: paths["*"], fill: "color-mix(in srgb, var(--accent) 35%, var(--surface))", stroke: "var(--accent)" }),
    svg("path", { d: paths["+"], stroke: "var(--surface)", ...dashed }),
    svg("path", { d: paths["="], stroke: "var(--muted)", ...dashed }),
    svg("path", { d: tiles.join(""), fill: "none", stroke: "var(--muted)" }),
  ];
}

function coordinates(terrain, svg) {
  const evens = (count) => Array.from({ length: Math.ceil(count / 2) }, (_, index) => index * 2);
  const label = (x, y, number) => svg("text", { x, y }, String(number));
  return svg(
    "g",
    { fill: "var(--muted)", "font-size": 11 },
    evens(terrain[0].length).map((x) => label((x + 0.5) * CELL, -6, x)),
    evens(terrain.length).map((y) => label(-10, (y + 0.5) * CELL + 4, y)),
  );
}

function pieceShape(piece, x, y, svg) {
  const upgraded = piece.upgrade !== "ITEM_UNSPECIFIED";
  const half = piece.kind === "ITEM_COMMAND" ? 11 : 9;
  const body = (size, paint) =>
    piece.movement
      ? svg("circle", { r: size + 0.5, ...paint })
      : svg("rect", { x: -size, y: -size, width: 2 * size, height: 2 * size, rx: 2, ...paint });
  return svg(
    "g",
    { transform: `translate(${x} ${y})` },
    upgraded ? body(half + 1.5, { fill: "var(--surface)", stroke: "var(--gold)", "stroke-width": 2 }) : null,
    body(upgraded ? half - 1 : half, { fill: `var(--seat-${piece.seat})` }),
    svg("path", {
      d: `M-3.5 ${-half - 1}h7l-3.5 4z`,
      fill: "var(--ink)",
      transform: `rotate(${piece.seat * 90})`,
    }),
    svg(
      "text",
      { y: half / 2, fill: "var(--on-seat)", "font-size": half * 1.4, "font-weight": 700, "text-anchor": "middle" },
      LETTERS[piece.kind] ?? String(piece.seat),
    ),
  );
}

function ring(square, svg) {
  const [cx, cy] = centre(square);
  return svg("circle", { cx, cy, r: 15, fill: "none", stroke: "var(--ink)", "stroke-width": 2 });
}

function eventMark(event, svg) {
  if (["KIND_PLACED", "KIND_SOLD", "KIND_PASSAGE_OPENED"].includes(event.kind)) return ring(event.target, svg);
  if (event.kind !== "KIND_MOVED" && event.kind !== "KIND_ATTACKED") return null;
  const [[x, y], [toX, toY]] = [centre(event.source), centre(event.target)];
  const length = Math.hypot(toX - x, toY - y);
  const angle = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  const attack = event.kind === "KIND_ATTACKED";
  const d = attack ? `M10 0H${length}m-7 -7l14 14m0 -14l-14 14` : `M0 0H${length - 11}m-6 -5l6 5l-6 5`;
  const line = (stroke, width) => svg("path", { d, stroke, "stroke-width": width });
  return svg(
    "g",
    { transform: `translate(${x} ${y}) rotate(${angle})`, fill: "none", "stroke-linecap": "round" },
    line("var(--surface)", 4.5),
    line(attack ? "var(--danger)" : "var(--ink)", 2.5),
  );
}

function status(observation) {
  const when = observation.round ? `Round ${observation.round}` : "Set-up";
  const discards = Object.values(observation.discards).reduce((sum, count) => sum + count, 0);
  return `${when} · deck ${observation.deck_size} · discards ${discards} · Passage tiles ${observation.passage_tiles_left}`;
}

function panel({ observation, players, setup, viewer }, seat, svg) {
  const faction = observation.factions[seat];
  const due = seat === observation.current_seat && PHASES[observation.phase];
  const team = new Set(setup.sides).size < setup.sides.length ? ` · team ${"AB"[setup.sides[seat]]}` : "";
  const name = players[seat].length > 22 ? `${players[seat].slice(0, 21)}…` : players[seat];
  const research = faction.research.map((item) => CARDS[item.replace("ITEM_RESEARCH_", "").toLowerCase()]);
  const hand = observation.all_hands[seat] ?? (viewer === seat ? observation.hand : null);
  const right = { x: NARROWEST - 8, "text-anchor": "end", fill: "var(--muted)" };
  return svg(
    "g",
    { transform: `translate(0 ${22 + seat * 38})`, fill: "var(--ink)", opacity: faction.departure ? 0.6 : 1 },
    svg("rect", { x: 1, width: NARROWEST - 2, height: 35, rx: 5, fill: FLOOR, stroke: due ? "var(--ink)" : "none" }),
    pieceShape({ seat, upgrade: "ITEM_UNSPECIFIED" }, 17, 17.5, svg),
    svg("text", { x: 33, y: 14, "font-weight": 700 }, `${name}${team}`),
    svg("text", { y: 14, ...right }, `${due ? `${due} · ` : ""}destroyed ${faction.destroyed}`),
    svg("text", { x: 33, y: 29, "font-size": 11 }, faction.departure ? "Out of the match" : handInWords(faction, hand)),
    svg("text", { y: 29, "font-size": 11, ...right }, research.length ? `Research ${research.map((each) => each[0]).join(" ")}` : ""),
  );
}

function handInWords(faction, hand) {
  if (!hand || !faction.hand_size) return `${faction.hand_size} card${faction.hand_size === 1 ? "" : "s"}`;
  const held = Object.keys(CARDS).filter((kind) => hand[kind]);
  return held.map((kind) => `${hand[kind]} ${CARDS[kind]}`).join(", ");
}

function summary({ observation, players }) {
  const armies = observation.factions.map((faction, seat) => {
    const count = observation.pieces.filter((piece) => piece.seat === seat).length;
    return faction.departure ? `${players[seat]} is out` : `${players[seat]} has ${count} pieces`;
  });
  return `Tactical Tech, ${observation.round ? `round ${observation.round}` : "set-up"}: ${armies.join(", ")}.`;
}
