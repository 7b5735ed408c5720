// Draws a TacticalTechObservation: the tiles and pieces, and a panel for each seat. Tells its events.

const CELL = 20;
const MARGIN = 16; // holds the coordinates
const PANEL = { height: 50, gap: 4, beside: 200 };
const STATUS_HEIGHT = 20;

// Each piece's name, and its sign within a box from -7 to 7: a part that is filled, and one that is stroked.
const PIECES = {
  ITEM_COMMAND: { name: "Command", solid: "M0-7.5L2-2.6L7.2-2.3L3.2 1.1L4.5 6.2L0 3.4L-4.5 6.2L-3.2 1.1L-7.2-2.3L-2-2.6Z" },
  ITEM_MINER: { name: "Miner", solid: "M-4-6Q5-7 6 4Q2-2-4-6Z", line: "M2-2.5L-5 5" },
  ITEM_BARRICADE: { name: "Barricade", solid: "M-6-5.5h5.4v3h-5.4zM.6-5.5h5.4v3h-5.4zM-6-1.5h2v3h-2zM-2.9-1.5h5.8v3h-5.8zM4-1.5h2v3h-2zM-6 2.5h5.4v3h-5.4zM.6 2.5h5.4v3h-5.4z" },
  ITEM_TURRET: { name: "Turret", solid: "M-6 6V4h1.2A4.3 5.5 0 0 1 3.8 4H5V6Z", line: "M0 1L5.2-5" },
  ITEM_PORTAL: { name: "Portal", solid: "M-2 6V0a2 2 0 0 1 4 0V6Z", line: "M-5 5.3V-.5a5 5 0 0 1 10 0V5.3" },
  ITEM_FIGHTER: { name: "Fighter", solid: "M5.5-5.5L5-2L-.5 3L-3 .5L2-5Z", line: "M-4.5-.3L.3 4.5M-2 2L-4.5 4.5" },
  ITEM_SHOOTER: { name: "Shooter", solid: "M-5.5-4H6.5V-.8H1.5L.8 1.2H-1.4L-2.2 5.2H-5.6L-4.4-.8H-5.5Z" },
  ITEM_MECH: { name: "Mech", solid: "M-3.6-6.2h7.2v7h-7.2zM-2.2-4.4v1.8h4.4v-1.8zM-6.6-4h2v5.4h-2zM4.6-4h2v5.4h-2zM-3.2 1.6h2.4V6.2h-3.6zM3.2 1.6h-2.4V6.2h3.6z" },
};
const CARDS = {
  iron: { name: "Iron", colour: "#c98f6b" },
  silver: { name: "Silver", colour: "#ccd3dc" },
  gold: { name: "Gold", colour: "#f0c14b" },
  uranium: { name: "Uranium", colour: "#8fdc6e" },
  secret_passage: { name: "Passage", colour: "#c9b3f0" },
};
const PHASES = {
  PHASE_SET_UP: "setting up",
  PHASE_ACTIVATION: "activating",
  PHASE_PURCHASE: "buying",
  PHASE_SELL: "selling",
};
const FLOOR = "light-dark(#f3ecd9, #2c343f)";
const WALL = "light-dark(#969ca5, #626c7a)";

export const scoreLabel = "Cost destroyed";

export const legend = [
  "Squares are Structures: a star is the Command, a pick a Miner, a cannon a Turret, bricks a Barricade and an arch a Portal. A seat that loses its Command is out.",
  "Discs are Units: a sword is a Fighter, a pistol a Shooter and a robot a Mech.",
  "A gold frame is a Shield or an Advanced Miner, which takes one hit in place of its piece.",
  "The mark on a piece's edge shows its seat, as in the panels: top, right, bottom or left. (A) and (B) are the teams.",
  "Diamonds are minerals, where Miners are built. Solid grey squares are walls.",
  "A dashed outline is a secret passage: a wall until a card opens it.",
  "Cards I, S, G, U and P are Iron, Silver, Gold, Uranium and Secret Passage. Round ones are Research, and each lets one more Unit act in a turn.",
  "An arrow is a move, and a red line ending in a cross is an attack.",
  "A ring marks the active Unit, or what was just built, sold or opened.",
  "After the last round, the most cost destroyed wins, and then the most cards earned.",
];

export function score(observation) {
  return observation.factions.map((faction) => faction.destroyed);
}

export function motions({ events }) {
  return events.filter(({ kind }) => kind === "KIND_MOVED").map(({ source, target }) => ({ from: placeOf(source), to: placeOf(target) }));
}

export function moment({ kind, seat, victim, victim_kind: piece, lost }) {
  if (kind === "KIND_DEFEATED") return `Seat ${seat} is out`;
  if (kind !== "KIND_ATTACKED") return null;
  if (piece === "ITEM_COMMAND") return lost === piece ? null : `Seat ${victim}'s Command loses its Shield`;
  return ["ITEM_MINER", "ITEM_TURRET", "ITEM_MECH"].includes(lost) ? `Seat ${victim} loses a ${PIECES[lost].name}` : null;
}

// Going on to the next phase has no event, so it is told from the phase that follows.
export function words({ observation: { phase, current_seat: seat }, events }) {
  const next = { PHASE_PURCHASE: "buying", PHASE_SELL: "selling" }[phase];
  if (events.length === 0 && next) return [`Seat ${seat} goes on to ${next}.`];
  return events.map(({ kind, text }) => (kind === "KIND_MATCH_ENDED" ? "The match is over." : text));
}

export function ending({ observation: { factions, round }, events, setup: { sides } }, { ranks, reason }) {
  const named = (seats) => seats.map((seat) => `Seat ${seat}`).join(" and ");
  const seatsAt = (rank) => [...ranks.keys()].filter((seat) => ranks[seat] === rank);
  const winners = seatsAt(1);
  const isShared = winners.some((seat) => sides[seat] !== sides[winners[0]]);
  const verb = isShared ? "share first place" : winners.length === 1 ? "wins" : "win";
  const result = winners.length === ranks.length ? "It is a draw" : `${named(winners)} ${verb}`;
  if (reason === "command_destroyed") {
    const { seat, item, victim } = events.findLast(({ kind }) => kind === "KIND_ATTACKED");
    return `${result}: Seat ${seat}'s ${PIECES[item].name} destroyed the last enemy Command, Seat ${victim}'s, in round ${round}.`;
  }
  if (reason !== "round_limit") {
    const leavers = events.filter(({ kind }) => kind === "KIND_DEFEATED").map(({ seat }) => seat);
    return `${result}: ${named(leavers)} ${reason === "resignation" ? "resign" : "forfeit"}${leavers.length === 1 ? "s" : ""}.`;
  }
  const total = (seat, figure) => factions.reduce((sum, faction, at) => sum + (sides[at] === sides[seat] ? faction[figure] : 0), 0);
  const [destroyed, earned] = [total(winners[0], "destroyed"), total(winners[0], "earned")];
  if (isShared) return `${result} after the last round, level on cost destroyed, at ${destroyed}, and on cards earned, at ${earned}.`;
  const [second] = seatsAt(Math.min(...ranks.filter((rank) => rank > 1)));
  if (destroyed > total(second, "destroyed")) return `${result} on cost destroyed, ${destroyed} to ${total(second, "destroyed")}, after the last round.`;
  return `${result} on cards earned, ${earned} to ${total(second, "earned")}, after the last round. Cost destroyed is level at ${destroyed}.`;
}

export function prompt({ observation: { phase, placing, active_unit: active, activations_left: left } }) {
  const upgrade = { ITEM_SHIELD: "Shield", ITEM_ADVANCED_MINER: "Advanced Miner" }[placing];
  if (placing !== "ITEM_UNSPECIFIED") return `Pick a square for your ${upgrade ?? PIECES[placing].name}.`;
  if (phase === "PHASE_PURCHASE") return "Buy something, or go on.";
  if (phase === "PHASE_SELL") return "Pick a Structure to sell for one card, or end the turn.";
  return `${active ? "Go on with the ringed Unit, or pick another piece" : "Pick a piece to move or attack with"}. Activations left: ${left}.`;
}

export function draw(view, svg) {
  const { terrain, pieces, factions, active_unit: active } = view.observation;
  const layout = layoutOf(terrain[0].length * CELL + MARGIN + 3, terrain.length * CELL + MARGIN + 3, factions.length);
  return svg(
    "svg",
    { viewBox: `0 0 ${layout.width} ${layout.height}`, role: "img", "aria-label": summary(view), "font-size": 12 },
    svg("text", { x: layout.width / 2, y: 13, fill: "var(--muted)", "text-anchor": "middle" }, status(view)),
    svg(
      "g",
      { transform: `translate(${layout.left} ${STATUS_HEIGHT}) scale(${layout.scale}) translate(${MARGIN} ${MARGIN})`, "text-anchor": "middle" },
      ground(view.observation, svg),
      coordinates(terrain, svg),
      pieces.map((piece) => svg("g", { "data-at": placeOf(piece.square) }, pieceShape(piece, ...centre(piece.square), svg))),
      active ? ring(active.square, svg) : null,
      view.events.map((event) => eventMark(event, svg)),
    ),
    factions.map((_, seat) => svg("g", { transform: `translate(${layout.corner(seat)})` }, panel(view, seat, layout.panelWidth, svg))),
  );
}

// Puts the panels beside the map or below it, whichever leaves it larger on this screen.
function layoutOf(mapWidth, mapHeight, seats) {
  const [roomWidth, roomHeight] = matchMedia("(min-width: 48rem)").matches ? [680, 500] : [360, 450];
  const row = PANEL.height + PANEL.gap;
  const panelsHeight = Math.ceil(seats / 2) * row;
  const below = Math.min(roomWidth / mapWidth, (roomHeight - STATUS_HEIGHT - panelsHeight) / mapHeight);
  const beside = Math.min((roomWidth - PANEL.beside) / mapWidth, (roomHeight - STATUS_HEIGHT) / mapHeight);
  const scale = Math.max(below, beside);
  const bottom = STATUS_HEIGHT + mapHeight * scale;
  if (beside > below) {
    const corner = (seat) => [mapWidth * scale + PANEL.gap, STATUS_HEIGHT + MARGIN * scale + seat * row];
    const height = Math.max(bottom, corner(seats)[1]);
    return { scale, corner, left: 0, width: mapWidth * scale + PANEL.beside, height, panelWidth: PANEL.beside - 2 * PANEL.gap };
  }
  const width = Math.max(mapWidth * scale, 360);
  const corner = (seat) => [1 + ((seat % 2) * (width + 2)) / 2, bottom + 2 + Math.floor(seat / 2) * row];
  return { scale, corner, left: (width - mapWidth * scale) / 2, width, height: bottom + panelsHeight, panelWidth: width / 2 - 3 };
}

function placeOf({ x, y }) {
  return `(${x}, ${y})`;
}

function centre(square) {
  return [(square.x + 0.5) * CELL, (square.y + 0.5) * CELL];
}

function ground({ terrain, tile_size: size }, svg) {
  const [tiles, places] = [[], []];
  const paths = { "#": "", "*": "", "+": "", "=": "", ".": "" };
  terrain.forEach((row, y) =>
    [...row].forEach((mark, x) => {
      if (mark === " ") return;
      const [left, top] = [x * CELL, y * CELL];
      const box = (inset, side = CELL - 2 * inset) => `M${left + inset} ${top + inset}h${side}v${side}h${-side}z`;
      places.push(svg("rect", { "data-place": placeOf({ x, y }), x: left, y: top, width: CELL, height: CELL, fill: "none" }));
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
    svg("path", { d: paths["*"], fill: "color-mix(in srgb, var(--gold) 45%, var(--surface))", stroke: "var(--gold)", "stroke-width": 0.8 }),
    svg("path", { d: paths["+"], stroke: "var(--surface)", ...dashed }),
    svg("path", { d: paths["="], stroke: "var(--muted)", ...dashed }),
    svg("path", { d: tiles.join(""), fill: "none", stroke: "var(--muted)", "stroke-width": 0.6 }),
    places,
  ];
}

function coordinates(terrain, svg) {
  const evens = (count) => Array.from({ length: Math.ceil(count / 2) }, (_, index) => index * 2);
  const label = (x, y, number) => svg("text", { x, y }, String(number));
  return svg(
    "g",
    { fill: "var(--muted)", "font-size": 9 },
    evens(terrain[0].length).map((x) => label((x + 0.5) * CELL, -5, x)),
    evens(terrain.length).map((y) => label(-8, (y + 0.5) * CELL + 3, y)),
  );
}

function pieceShape({ seat, kind, upgrade, movement, square }, x, y, svg) {
  const upgraded = upgrade !== "ITEM_UNSPECIFIED";
  const { name, solid, line } = PIECES[kind];
  const half = kind === "ITEM_COMMAND" ? 10.5 : 9;
  const body = (size, paint) =>
    movement ? svg("circle", { r: size + 0.7, ...paint }) : svg("rect", { x: -size, y: -size, width: 2 * size, height: 2 * size, rx: 2.5, ...paint });
  return svg(
    "g",
    { transform: `translate(${x} ${y})` },
    svg("title", {}, `${placeOf(square)}: ${name} of seat ${seat}`),
    upgraded ? body(half + 1.2, { fill: "var(--surface)", stroke: "var(--gold)", "stroke-width": 1.8 }) : null,
    body(upgraded ? half - 0.6 : half, { fill: `var(--seat-${seat})` }),
    seatMark(seat, half, svg),
    svg("path", { d: solid, fill: "var(--on-seat)", "fill-rule": "evenodd" }),
    line ? svg("path", { d: line, fill: "none", stroke: "var(--on-seat)", "stroke-width": 1.7, "stroke-linecap": "round" }) : null,
  );
}

function seatMark(seat, half, svg) {
  return svg("path", { d: `M-3 ${-half - 1.2}h6l-3 3.2z`, fill: "var(--ink)", transform: `rotate(${seat * 90})` });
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

function status({ observation, setup }) {
  const when = observation.round ? `Round ${observation.round} of ${setup.options.round_limit}` : "Set-up";
  const phase = observation.round && PHASES[observation.phase] ? `, ${PHASES[observation.phase]}` : "";
  return `${when}${phase} · deck ${observation.deck_size} · Passage tiles ${observation.passage_tiles_left}`;
}

function panel({ observation, players, setup, viewer }, seat, width, svg) {
  const faction = observation.factions[seat];
  const colour = `var(--seat-${seat})`;
  const isDue = seat === observation.current_seat && observation.phase in PHASES;
  const team = new Set(setup.sides).size < setup.sides.length ? ` (${"AB"[setup.sides[seat]]})` : "";
  const most = Math.floor((width - 36 - 13 * faction.research.length) / 7.5) - team.length;
  const name = players[seat].length > most ? `${players[seat].slice(0, most - 1)}…` : players[seat];
  const hand = observation.all_hands[seat] ?? (viewer === seat ? observation.hand : null);
  const research = faction.research.map((item, at) => {
    const card = CARDS[item.replace("ITEM_RESEARCH_", "").toLowerCase()];
    return chip(width - 16 - at * 13, 4, 12, 6, card.colour, card.name[0], svg);
  });
  const fill = `color-mix(in srgb, ${colour} 6%, var(--surface))`;
  const hidden = faction.departure ? "Out of the match" : `${faction.hand_size} card${faction.hand_size === 1 ? "" : "s"}`;
  return [
    svg("rect", { width, height: PANEL.height, rx: 6, fill, stroke: isDue ? colour : "var(--line)" }),
    svg(
      "g",
      { transform: "translate(14 14)" },
      svg("rect", { x: -8, y: -8, width: 16, height: 16, rx: 2.5, fill: colour }),
      seatMark(seat, 8, svg),
      svg("text", { y: 4, fill: "var(--on-seat)", "font-size": 11, "font-weight": 700, "text-anchor": "middle" }, String(seat)),
    ),
    svg("text", { x: 28, y: 14, fill: colour, "font-weight": 700 }, `${name}${team}`),
    svg("text", { x: 28, y: 27, fill: "var(--muted)", "font-size": 10 }, `destroyed ${faction.destroyed} · earned ${faction.earned}`),
    research,
    hand && faction.hand_size
      ? handShapes(hand, width, svg)
      : svg("text", { x: 6, y: 43, fill: "var(--ink)", "font-size": 11 }, hidden),
  ];
}

function handShapes(hand, width, svg) {
  const held = Object.keys(CARDS).filter((kind) => hand[kind]);
  const step = Math.min(62, (width - 10) / held.length);
  return held.map((kind, at) => {
    const { name, colour } = CARDS[kind];
    return chip(6 + at * step, 32, step - 3, 3, colour, step > 54 ? `${hand[kind]} ${name}` : `${name[0]}×${hand[kind]}`, svg);
  });
}

// A card has the same colour in light and in dark, so its text does too.
function chip(x, y, width, rx, fill, content, svg) {
  return [
    svg("rect", { x, y, width, height: 13, rx, fill }),
    svg("text", { x: x + width / 2, y: y + 10, fill: "#10141a", "font-size": 9.5, "font-weight": 600, "text-anchor": "middle" }, content),
  ];
}

function summary({ observation, players }) {
  const armies = observation.factions.map((faction, seat) => {
    const count = observation.pieces.filter((piece) => piece.seat === seat).length;
    return faction.departure ? `${players[seat]} is out` : `${players[seat]} has ${count} pieces`;
  });
  return `Tactical Tech, ${observation.round ? `round ${observation.round}` : "set-up"}: ${armies.join(", ")}.`;
}
