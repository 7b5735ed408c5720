// Draws a TagRaidObservation, and tells its events. The map comes from the data pack.

const TOP = 34;
const ROW = 17;
const SIDE = 190; // the width of the panels beside the map
const STEPS = [1, 32, 31, -1, -32, -31];
const HEXAGON_STEPS = [34, 95, 61, -34, -95, -61];
const HEXAGON_TILT = 19.1; // degrees between a side of a Hexagon and the direction of that number
// Each unit's name, and its sign within a box from -7 to 7: a part that is filled, and one that is stroked.
const UNITS = {
  TAG: { name: "TAG", solid: "M-3.6-6.4h7.2v7.2h-7.2zM-2.2-4.6v1.8h4.4v-1.8zM-6.8-4.2h2.2v5.6h-2.2zM4.6-4.2h2.2v5.6h-2.2zM-3.2 1.6h2.4V6h-3.6zM3.2 1.6h-2.4V6h3.6z" },
  PROSPECTOR: { name: "Prospector", solid: "M-4-6Q5-7 6 4Q2-2-4-6Z", line: "M2-2.5L-5 5" },
  HACKER: { name: "Hacker", solid: "M2.5-7L-4.5 1H-.8L-2.5 7L4.5-1.5H.8Z" },
  ENGINEER: { name: "Engineer", solid: "M3.4-6.2A4.2 4.2 0 1 0 6.2-3.4L3.4-.8L.8-3.4Z", line: "M0 0L-4.8 4.8" },
  REM: { name: "REM", solid: "M-6.5-3h13l-1.6 4.6h-9.8zM-5.2 4a1.8 1.8 0 1 0 0-.01zM1.6 4a1.8 1.8 0 1 0 0-.01z", line: "M-2.5-3V-6" },
  TURRET: { name: "Automatic gun", solid: "M-6 6V4h1.2A4.3 5.5 0 0 1 3.8 4H5V6Z", line: "M0 1L5.2-5" },
  CHARGE: { name: "D-Charge", solid: "M0-7L1.4-3.2L5-5L3.2-1.4L7 0L3.2 1.4L5 5L1.4 3.2L0 7L-1.4 3.2L-5 5L-3.2 1.4L-7 0L-3.2-1.4L-5-5L-1.4-3.2Z" },
  COVER: { name: "Cover", solid: "M0-6.5Q3-4.5 5.5-4.5V0Q5.5 4.5 0 6.8Q-5.5 4.5-5.5 0V-4.5Q-3-4.5 0-6.5Z" },
};
const DEPLOYABLES = ["TURRET", "CHARGE", "COVER"];
const STATES = { blocked: "Blocked", corrosive: "Corrosive", frozen: "Frozen", slowed: "Slowed" };
const TERRAINS = {
  plain: { tint: "--muted", mark: "" },
  vegetation: { tint: "--good", mark: "M0 .2V-.2M0 .2L-.2-.1M0 .2L.2-.1" },
  rocky: { tint: "--ink", mark: "M-.22.15L0-.18L.22.15" },
  excavation: { tint: "--gold", mark: "M-.22-.12L-.12.14H.12L.22-.12" },
  supplies: { tint: "--accent", mark: "M-.2 0H.2M0-.2V.2" },
};
const ROLLS = { KIND_ATTACK_ROLL: "hits on", KIND_EVADE_ROLL: "evades on", KIND_WILL_ROLL: "passes on", KIND_SAVING_ROLL: "is hurt on" };
const PROMPTS = {
  STEP_CORPORATION: "Pick a Corporation.",
  STEP_N4: "Pick an N4 TAG.",
  STEP_COMPANION: "Pick a companion.",
  STEP_BUY: "Buy a card at the Black Market, or leave.",
  STEP_DEPLOY: "Pick a cell for your {unit}.",
  STEP_PLACE_EXTRACTION: "Pick a cell for an Extraction Point.",
  STEP_PLACE_BEAST: "Pick a hole for the MegaBeast.",
  STEP_ACTIVATE: "Pick a Miner to spend an Order. Orders left: {orders}.",
  STEP_MOVE: "Pick a neighbouring cell to step there, or another to end the Move on it.",
  STEP_EXTRACT: "Your {unit} is at an Extraction Point.",
  STEP_SEARCH: "Your {unit} may take something.",
  STEP_EQUIP: "Your {unit} has found the {tool}",
  STEP_REACT: "Your {unit} may react to the enemy's Order.",
  STEP_SKILL: "Second Skill: pick a target to attack, or a cell to move on to.",
  STEP_AIM: "Pick a target for the next die.",
  STEP_POINT: "Pick where on its path your {unit} attacks the enemy.",
  STEP_DODGE: "Your {unit} has evaded. Pick where it ends.",
  STEP_RESPAWN: "Roll for an Access Point, or pick one and pay 2 Neomaterial.",
  STEP_PAY: "Pick the seat that you pay.",
};
// Decisions that can leave no event behind.
const QUIET_STEPS = {
  STEP_ACTIVATE: "ends its Turn",
  STEP_EXTRACT: "does not extract",
  STEP_SEARCH: "takes nothing",
  STEP_AIM: "aims a die",
  STEP_POINT: "picks the point of its Attack",
};

export const scoreLabel = "Neomaterial";

export const legend = [
  "A disc is a Miner, with its seat in the corner: a robot is a TAG, a pick a Prospector, a bolt a Hacker, a wrench an Engineer and a cart a REM. Its point is its front.",
  "Dots under a Miner are its Wounds. A dashed red ring means a State, which is named in its seat's panel.",
  "A square is a deployed tool: a cannon is an automatic gun, a burst a charge, and a shield cover.",
  "A gold diamond is an Extraction Point, a crossed box a Tool Container, and $ the Loot of a dead Miner.",
  "A small grey block is low scenery, which gives cover. A large solid one is tall, and blocks shots, as the gaps between tiles do.",
  "Dashed cells are Access Points. Each shows its number after AP, and the d20 rolls that lead there.",
  "A cell is (q, r): q grows to the east, and r to the south-east. Each Hexagon's centre shows its own, and a cell that the words name gets a tag.",
  "The spiked disc is the MegaBeast, with its Wounds. Thick red arcs are the sides that it sees from.",
  "Faint marks show terrain: a tuft vegetation, a peak rock, a pit excavation, a plus supplies.",
  "This round, wavy cells are Difficult Terrain, and crossed ones Impassable.",
  "A dotted trail is the Move, a red arrow an attack, and a large cross a death. Dice that count are filled.",
];

export function score(observation) {
  return observation.seats.map((seat) => seat.neomaterial);
}

export function motions({ events }) {
  const moves = new Map();
  for (const { kind, unit, origin, cell } of events) {
    if (!["KIND_STEP", "KIND_DODGE", "KIND_BEAST_MOVE"].includes(kind) || origin === cell) continue;
    const mover = kind === "KIND_BEAST_MOVE" ? "beast" : unit;
    moves.set(mover, [...(moves.get(mover) ?? [origin]), cell]);
  }
  return [...moves.values()].map((cells) => ({ from: placeOf(cells[0]), to: placeOf(cells.at(-1)), via: cells.slice(1, -1).map(placeOf) }));
}

export function moment({ kind, seat, unit, load }) {
  const haul = load ? load.teseum + load.bezoar : 0;
  // The first three ids of a seat are its Miners.
  if (kind === "KIND_DEATH") return unit % 8 < 3 ? `Seat ${seat} loses a Miner` : null;
  if (kind === "KIND_GAIN" || kind === "KIND_LOOT_TAKEN") return haul >= 3 ? `Seat ${seat} gains ${haul} Neomaterial` : null;
  return { KIND_BEAST_ENTRY: "The MegaBeast rises", KIND_BEAST_DEATH: `Seat ${seat} kills the MegaBeast` }[kind] ?? null;
}

export function words({ events, before }) {
  const quiet = QUIET_STEPS[before?.decision?.step];
  if (events.length === 0 && quiet) return [`Seat ${before.decision.seat} ${quiet}.`];
  return events.map(({ kind, text }) => (kind === "KIND_END" ? "The match is over." : text));
}

export function ending({ observation: { seats, round }, events }, { ranks, scores, reason }) {
  const named = (some) => some.map((seat) => `Seat ${seat}`).join(" and ");
  const winners = [...ranks.keys()].filter((seat) => ranks[seat] === 1);
  const result = winners.length === ranks.length ? "It is a draw" : `${named(winners)} ${winners.length === 1 ? "wins" : "share first place"}`;
  const cause = { neomaterial: `Reaching 12 ended the match after round ${round}.`, rounds: `Round ${round} was the last.` }[reason];
  if (!cause) {
    const leavers = events.filter(({ kind }) => kind === "KIND_FORFEIT").map(({ seat }) => seat);
    return `${result}: ${named(leavers)} ${reason === "resignation" ? "resign" : "forfeit"}${leavers.length === 1 ? "s" : ""}.`;
  }
  const bezoar = (seat) => seats[seat].cargo.bezoar + seats[seat].warehouse.bezoar;
  const [first, second] = [winners[0], ranks.indexOf(2)];
  if (winners.length > 1) return `${result}, with ${scores[first]} Neomaterial and ${bezoar(first)} T-Bezoar each. ${cause}`;
  if (scores[first] > scores[second]) return `${result} with ${scores[first]} Neomaterial to ${scores[second]}. ${cause}`;
  return `${result} on T-Bezoar, ${bezoar(first)} to ${bezoar(second)}, with Neomaterial level at ${scores[first]}. ${cause}`;
}

export function prompt({ observation: { decision, units }, setup: { pack } }) {
  const unit = units.find(({ id }) => id === decision.unit);
  const tool = pack.tools.find(({ id }) => id === decision.card);
  const orders = units.reduce((sum, each) => sum + (each.seat === decision.seat ? each.orders : 0), 0);
  const blanks = { unit: unit && UNITS[kindOf(unit)].name, tool: tool && `${tool.name}. ${tool.text}`, orders };
  return PROMPTS[decision.step].replace(/{(\w+)}/g, (_, blank) => blanks[blank]);
}

export function draw({ observation, events, players, setup }, svg) {
  const { pack } = setup;
  const map = pack.maps.find((each) => each.seats === observation.seats.length);
  const species = pack.beasts.find((each) => each.id === observation.beast?.species);
  const layout = layoutOf(map, species?.movement === "exterior");
  const standings = observation.seats.map((seat, index) => `${players[index]} has ${seat.neomaterial}`);
  const busy = [observation.order?.unit, observation.decision?.unit];
  return svg(
    "svg",
    {
      viewBox: `0 0 ${layout.width} ${layout.height}`,
      role: "img",
      "aria-label": `${progress(observation, pack)}. Neomaterial: ${standings.join(", ")}.`,
      "font-size": 11,
      "text-anchor": "middle",
    },
    label(svg, layout.width / 2, 9, progress(observation, pack), { "font-size": 12, "font-weight": 600 }),
    label(svg, layout.width / 2, 24, beastStatus(observation.beast, species), { fill: "var(--muted)" }),
    svg(
      "g",
      { transform: layout.transform, "stroke-width": 0.06, "stroke-linejoin": "round", "stroke-linecap": "round" },
      holesOf(map).map((hole) => on(svg, hole, svg("polygon", { "data-place": placeOf(hole), points: hexagon(0.577), fill: "none" }))),
      map.tiles.map((tile) => tileShape(svg, tile, observation)),
      map.tiles.map((tile) => tileBorder(svg, tile)),
      map.access_points.map((point, number) => accessShape(svg, point, number)),
      tokens(svg, observation),
      beastShape(svg, observation.beast),
      trail(svg, observation.order),
      observation.units
        .filter((unit) => unit.cell)
        .map((unit) => svg("g", { "data-at": placeOf(unit.cell) }, unitShape(svg, unit, busy.includes(unit.id)))),
      events.map((event) => eventMark(svg, event)),
      namedCells(events).map((cell) => cellTag(svg, cell)),
    ),
    observation.seats.map((_, seat) =>
      svg("g", { transform: `translate(${layout.seatAt(seat)})` }, (layout.isWide ? seatPanel : seatRow)(svg, observation, seat, players[seat])),
    ),
    diceRows(svg, events, layout.dice),
  );
}

// A wide screen has the seats and the dice beside the map, and a phone below it.
function layoutOf(map, hasRim) {
  const isWide = matchMedia("(min-width: 48rem)").matches;
  const tiles = map.tiles.flatMap(flower).map(centre);
  const rim = hasRim ? holesOf(map).map(centre) : [];
  const bounds = (axis) => {
    const edges = [...tiles.flatMap((at) => [at[axis] - 0.8, at[axis] + 0.8]), ...rim.flatMap((at) => [at[axis] - 1.1, at[axis] + 1.1])];
    return [Math.min(...edges), Math.max(...edges) - Math.min(...edges)];
  };
  const [[left, across], [top, down]] = [bounds("x"), bounds("y")];
  const scale = isWide ? Math.min(600 / across, 560 / down) : 360 / across;
  const [right, bottom] = [across * scale, TOP + down * scale];
  const transform = `translate(0 ${TOP}) scale(${scale}) translate(${-left} ${-top})`;
  if (isWide) {
    const seatAt = (seat) => [right + 6, TOP + 6 + seat * 66];
    const [x, y] = seatAt(map.seats);
    const height = Math.max(bottom, y + 6 * ROW);
    return { isWide, transform, seatAt, width: right + SIDE + 8, height, dice: { left: x, right: x + SIDE, top: y + 10, bottom: height } };
  }
  const seatAt = (seat) => [0, bottom + 8 + seat * ROW];
  const [, y] = seatAt(map.seats);
  return { isWide, transform, seatAt, width: right, height: y + 1.5 * ROW, dice: { left: 1, right, top: y, bottom: y + 1.5 * ROW } };
}

// The board is drawn with neighbouring cells one unit apart.

function cellAt([q, r]) {
  return 32 * (r + 16) + q + 16;
}

function placeOf(cell) {
  return `(${(cell % 32) - 16}, ${Math.floor(cell / 32) - 16})`;
}

function centre(cell) {
  const r = Math.floor(cell / 32) - 16;
  return { x: (cell % 32) - 16 + r / 2, y: (r * Math.sqrt(3)) / 2 };
}

function flower(tile) {
  return [0, ...STEPS].map((step) => cellAt(tile.at) + step);
}

function polar(degrees, radius) {
  const angle = (degrees * Math.PI) / 180;
  return [radius * Math.cos(angle), radius * Math.sin(angle)].map((each) => +each.toFixed(3));
}

function hexagon(radius) {
  return STEPS.map((_, corner) => polar(30 + 60 * corner, radius)).join(" ");
}

// The Hexagons beside the tiles, where a MegaBeast can be.
function holesOf(map) {
  const tiles = map.tiles.map((tile) => cellAt(tile.at));
  return [...new Set(tiles.flatMap((tile) => HEXAGON_STEPS.map((step) => tile + step)))].filter((each) => !tiles.includes(each));
}

function on(svg, cell, ...children) {
  const { x, y } = centre(cell);
  return svg("g", { transform: `translate(${x} ${y.toFixed(3)})` }, ...children);
}

function label(svg, x, y, content, attributes = {}) {
  return svg("text", { x, y, dy: "0.35em", fill: "var(--ink)", ...attributes }, content);
}

// Browsers lay out text badly below one pixel, so it is set large and scaled down.
function caption(svg, content, size, fill, weight = 700) {
  return label(svg, 0, 0, content, { transform: `scale(${size / 10})`, "font-size": 10, "font-weight": weight, fill });
}

function stroke(svg, d, colour, attributes = {}) {
  return svg("path", { d, fill: "none", stroke: `var(${colour})`, ...attributes });
}

function tileShape(svg, tile, { difficult, impassable }) {
  const { tint, mark } = TERRAINS[tile.terrain];
  const fill = `color-mix(in srgb, var(${tint}) ${tile.terrain === "plain" ? 17 : 27}%, var(--surface))`;
  const cells = flower(tile);
  const special = impassable.includes(cells[0])
    ? "M-.25-.25L.25.25M.25-.25L-.25.25"
    : difficult.includes(cells[0]) && "M-.3 0q.15-.25.3 0t.3 0";
  return cells.map((cell, petal) => {
    const height = Number(tile.heights[petal]);
    const scenery = `color-mix(in srgb, var(--muted) ${height === 2 ? 95 : 32}%, ${fill})`;
    const name = placeOf(cell);
    return on(
      svg,
      cell,
      svg("title", {}, name),
      svg("polygon", { "data-place": name, points: hexagon(0.577), fill, stroke: "var(--surface)", "stroke-width": 0.035 }),
      height ? svg("polygon", { points: hexagon(height === 2 ? 0.46 : 0.38), fill: scenery }) : null,
      special && petal ? stroke(svg, special, "--danger", { opacity: 0.7 }) : null,
      !special && !height && petal % 2 && mark ? stroke(svg, mark, "--muted", { opacity: 0.55, "stroke-width": 0.05 }) : null,
      petal ? null : caption(svg, name.replace(/[() ]/g, ""), 0.32, height === 2 ? "var(--surface)" : "var(--ink)", 400),
    );
  });
}

function tileBorder(svg, tile) {
  return STEPS.map((step, way) => {
    const corners = [-90, -30, 30, 90].map((turn) => polar(60 * way + turn, 0.577));
    return on(svg, cellAt(tile.at) + step, stroke(svg, `M${corners.join("L")}`, "--muted", { "stroke-width": 0.04 }));
  });
}

function accessShape(svg, { cells, rolls }, number) {
  const outline = { points: hexagon(0.5), fill: "var(--surface)", stroke: "var(--accent)", "stroke-dasharray": ".12 .14" };
  const inReadingOrder = cells.map(cellAt).sort((a, b) => a - b);
  const names = [`AP${number}`, "d20", [...new Set(rolls)].join("–")];
  return inReadingOrder.map((cell, index) => {
    const name = cells.length < 3 && index ? names[2] : (names[index] ?? "");
    return on(svg, cell, svg("polygon", outline), caption(svg, name, name.length > 3 ? 0.27 : 0.36, "var(--accent)", index ? 400 : 700));
  });
}

function namedCells(events) {
  return [...new Set(events.filter(({ cell, text }) => cell && text.includes(placeOf(cell))).map(({ cell }) => cell))];
}

function cellTag(svg, cell) {
  const name = placeOf(cell);
  const width = 0.22 * name.length + 0.1;
  const plate = svg("rect", { x: -width / 2, y: -0.27, width, height: 0.54, rx: 0.15, fill: "var(--ink)", opacity: 0.85 });
  return on(svg, cell, svg("g", { transform: "translate(0 -.95)" }, plate, caption(svg, name, 0.38, "var(--surface)", 600)));
}

function tokens(svg, { containers, extraction_points: points, loot }) {
  const box = { x: -0.3, y: -0.3, width: 0.6, height: 0.6, fill: "var(--surface)", stroke: "var(--accent)", "stroke-width": 0.09 };
  const diamond = { points: "0,-.55 .45,0 0,.55 -.45,0", fill: "#f0c14b", stroke: "var(--ink)" };
  const coin = { r: 0.4, fill: "var(--surface)", stroke: "var(--gold)", "stroke-width": 0.11 };
  return [
    ...containers.map((cell) => on(svg, cell, svg("rect", box), stroke(svg, "M-.3-.3L.3.3M.3-.3L-.3.3", "--accent"))),
    ...points.map((cell) => on(svg, cell, svg("polygon", diamond))),
    ...loot.map(({ cell }) => on(svg, cell, svg("circle", coin), caption(svg, "$", 0.62, "var(--gold)"))),
  ];
}

function beastShape(svg, beast) {
  if (!beast?.cell || !beast.wounds) return null;
  const spikes = Array.from({ length: 24 }, (_, index) => polar(15 * index, index % 2 ? 0.68 : 0.95)).join(" ");
  if (!beast.present) {
    return on(svg, beast.cell, svg("polygon", { points: spikes, fill: "none", stroke: "var(--muted)", "stroke-dasharray": ".1 .15" }));
  }
  const arcs = STEPS.map((_, side) => {
    const [from, to] = [-23, 23].map((turn) => polar(HEXAGON_TILT + 60 * side + turn, 1.14));
    const sees = beast.sides_in_view.includes(side);
    return stroke(svg, `M${from}A1.14 1.14 0 0 1 ${to}`, sees ? "--danger" : "--muted", { "stroke-width": sees ? 0.22 : 0.05 });
  });
  const body = svg("polygon", { points: spikes, fill: "var(--danger)" });
  return svg("g", { "data-at": placeOf(beast.cell) }, on(svg, beast.cell, body, arcs, caption(svg, String(beast.wounds), 0.9, "var(--on-seat)")));
}

function kindOf(unit) {
  return unit.kind.replace("KIND_", "");
}

function statesOf(unit) {
  return Object.keys(STATES).filter((state) => unit[state]).map((state) => STATES[state]);
}

function sign(svg, unit, size) {
  const { solid, line } = UNITS[kindOf(unit)];
  return svg(
    "g",
    { transform: `scale(${size / 14})` },
    svg("path", { d: solid, fill: "var(--on-seat)", "fill-rule": "evenodd" }),
    line ? stroke(svg, line, "--on-seat", { "stroke-width": 2 }) : null,
  );
}

function unitShape(svg, unit, isActive) {
  const fill = `var(--seat-${unit.seat})`;
  const title = svg("title", {}, `${placeOf(unit.cell)}: ${UNITS[kindOf(unit)].name} of seat ${unit.seat}`);
  const badge = svg("circle", { r: 0.2, fill: "var(--surface)", stroke: fill, "stroke-width": 0.04 });
  const seat = svg("g", { transform: "translate(-.43 -.43)" }, badge, caption(svg, String(unit.seat), 0.31, "var(--ink)"));
  if (DEPLOYABLES.includes(kindOf(unit))) {
    return on(svg, unit.cell, title, svg("rect", { x: -0.4, y: -0.4, width: 0.8, height: 0.8, rx: 0.1, fill }), sign(svg, unit, 0.6), seat);
  }
  const nose = [polar(-50, 0.5), polar(0, 0.85), polar(50, 0.5)].join(" ");
  const pips = Array.from({ length: unit.sheet.wounds }, (_, index) => {
    const cx = (index - (unit.sheet.wounds - 1) / 2) * 0.28;
    return svg("circle", { cx, cy: 0.56, r: 0.11, fill: index < unit.wounds ? "var(--ink)" : "var(--surface)", stroke: index < unit.wounds ? "var(--surface)" : "var(--ink)", "stroke-width": 0.04 });
  });
  return on(
    svg,
    unit.cell,
    title,
    isActive ? svg("circle", { r: 0.85, fill, opacity: 0.25 }) : null,
    statesOf(unit).length ? svg("circle", { r: 0.68, fill: "none", stroke: "var(--danger)", "stroke-width": 0.1, "stroke-dasharray": ".15 .2" }) : null,
    svg("polygon", { points: nose, fill, transform: `rotate(${60 * unit.facing})` }),
    svg("circle", { r: 0.52, fill }),
    sign(svg, unit, 0.72),
    seat,
    pips,
  );
}

function trail(svg, order) {
  if (!order || order.path.length < 2) return null;
  const d = `M${order.path.map(centre).map(({ x, y }) => `${x} ${y}`).join("L")}`;
  return stroke(svg, d, `--seat-${Math.floor(order.unit / 8)}`, { "stroke-width": 0.2, "stroke-dasharray": ".01 .32" });
}

function arrow(svg, from, to, colour) {
  const [start, end] = [centre(from), centre(to)];
  const degrees = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
  const tip = Math.max(0.65, Math.hypot(end.x - start.x, end.y - start.y) - 0.55);
  const d = `M.4 0H${tip}m-.3-.22l.3.22l-.3.22`;
  return on(svg, from, stroke(svg, d, colour, { "stroke-width": 0.11, transform: `rotate(${degrees})` }));
}

function eventMark(svg, event) {
  switch (event.kind) {
    case "KIND_ATTACK_ROLL":
    case "KIND_BEAST_HIT":
      return arrow(svg, event.origin, event.cell, "--danger");
    case "KIND_BEAST_MOVE":
    case "KIND_DODGE":
      return event.origin === event.cell ? null : arrow(svg, event.origin, event.cell, "--muted");
    case "KIND_DEATH":
    case "KIND_DETONATION":
    case "KIND_BEAST_DEATH":
      return on(svg, event.cell, stroke(svg, "M-.6-.6L.6.6M.6-.6L-.6.6", "--danger", { "stroke-width": 0.16 }));
    default:
      return null;
  }
}

// Around the board.

function progress({ round, events_in_force: inForce }, pack) {
  const names = inForce.map((id) => pack.events.find((event) => event.id === id).name);
  return round ? [`Round ${round}`, ...names].join(" · ") : "Set-up";
}

function beastStatus(beast, species) {
  if (!beast) return "";
  const behavior = species.events.find((event) => event.id === beast.events.discards.at(-1));
  const doing = !beast.wounds ? "dead" : !beast.present ? "away" : (behavior?.name ?? "arriving");
  return `${species.name} (${beast.level}): ${doing}${beast.rage && beast.wounds ? `, rage ${beast.rage}` : ""}`;
}

function clipped(content, most) {
  return content.length > most ? `${content.slice(0, most - 1)}…` : content;
}

// Returns a seat's States, T-Bezoar and Tools, each in a few words.
function factsOf({ seats, units }, index) {
  const { playing, cargo, warehouse } = seats[index];
  if (!playing) return ["has left"];
  const own = units.filter((unit) => unit.seat === index);
  const bezoar = cargo.bezoar + warehouse.bezoar;
  return [
    ...own.flatMap((unit) => statesOf(unit).map((state) => `${UNITS[kindOf(unit)].name} ${state}`)),
    ...(bezoar ? [`${bezoar} T-Bezoar`] : []),
    ...own.flatMap((unit) => unit.tools.filter(Boolean).map((tool) => tool.replaceAll("-", " "))),
  ];
}

function seatBadge(svg, x, y, seat) {
  return [svg("circle", { cx: x, cy: y, r: 7.5, fill: `var(--seat-${seat})` }), label(svg, x, y, String(seat), { fill: "var(--on-seat)", "font-weight": 700 })];
}

function seatRow(svg, observation, index, name) {
  const left = { "text-anchor": "start" };
  return [
    seatBadge(svg, 9, 0, index),
    label(svg, 21, 0, clipped(name, 14), { ...left, fill: `var(--seat-${index})`, "font-weight": 700 }),
    label(svg, 140, 0, String(observation.seats[index].neomaterial), { "text-anchor": "end", "font-weight": 700, "font-size": 13 }),
    label(svg, 148, 0, clipped(factsOf(observation, index).join(", "), 38), { ...left, fill: "var(--muted)", "font-size": 10 }),
  ];
}

function seatPanel(svg, observation, index, name) {
  const [colour, left] = [`var(--seat-${index})`, { "text-anchor": "start" }];
  const { neomaterial } = observation.seats[index];
  const [first = "", ...others] = factsOf(observation, index);
  const fill = `color-mix(in srgb, ${colour} 6%, var(--surface))`;
  const bar = { x: 8, y: 26, height: 4, rx: 2 };
  return [
    svg("rect", { width: SIDE, height: 61, rx: 7, fill, stroke: observation.decision?.seat === index ? colour : "var(--line)" }),
    seatBadge(svg, 15, 14, index),
    label(svg, 28, 14, clipped(name, 16), { ...left, fill: colour, "font-size": 12, "font-weight": 700 }),
    label(svg, SIDE - 8, 14, String(neomaterial), { "text-anchor": "end", "font-weight": 700, "font-size": 16 }),
    svg("rect", { ...bar, width: SIDE - 16, fill: "var(--line)" }),
    svg("rect", { ...bar, width: (SIDE - 16) * Math.min(1, neomaterial / 12), fill: colour }),
    [first, others.join(", ")].map((line, at) => label(svg, 8, 39 + 13 * at, clipped(line, 32), { ...left, fill: "var(--muted)", "font-size": 10 })),
  ];
}

function diceRows(svg, events, { left, right, top, bottom }) {
  let [x, y] = [left, top];
  return events.filter((event) => event.kind in ROLLS).map((event) => {
    const need = `Seat ${event.seat} ${ROLLS[event.kind]} ≤${event.value}`;
    const [start, colour] = [4.9 * need.length + 4, `var(--seat-${event.seat})`];
    const width = start + 15 * event.dice.length + 4;
    if (x + width > right && x > left) [x, y] = [left, y + ROW];
    if (y + 7 > bottom) return null;
    const dice = event.dice.map((die, index) => {
      const counts = die <= event.value;
      const fill = counts ? (event.kind === "KIND_SAVING_ROLL" ? "var(--danger)" : colour) : "none";
      return [
        svg("rect", { x: start + 15 * index, y: -7, width: 13.5, height: 14, rx: 3, fill, stroke: counts ? "none" : "var(--muted)" }),
        label(svg, start + 6.75 + 15 * index, 0, String(die), { "font-size": 9, fill: counts ? "var(--on-seat)" : "var(--muted)" }),
      ];
    });
    const row = svg("g", { transform: `translate(${x} ${y})` }, label(svg, 0, 0, need, { "text-anchor": "start", "font-size": 9, fill: colour }), dice);
    x += width;
    return row;
  });
}
