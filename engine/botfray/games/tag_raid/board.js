// Draws a TagRaidObservation. The map comes from the data pack.

const WIDTH = 360;
const TOP = 36;
const ROW = 17;
const STEPS = [1, 32, 31, -1, -32, -31];
const HEXAGON_TILT = 19.1; // degrees between a side of a Hexagon and the direction of that number
const LETTERS = { TAG: "T", PROSPECTOR: "P", HACKER: "H", ENGINEER: "E", REM: "R", TURRET: "g", CHARGE: "d", COVER: "c" };
const DEPLOYABLES = ["TURRET", "CHARGE", "COVER"];
const STATES = { blocked: "Blocked", corrosive: "Corrosive", frozen: "Frozen", slowed: "Slowed" };
const TERRAINS = {
  plain: { tint: "--muted", mark: "" },
  vegetation: { tint: "--good", mark: "M0 .2V-.2M0 .2L-.2-.1M0 .2L.2-.1" },
  rocky: { tint: "--ink", mark: "M-.22.15L0-.18L.22.15" },
  excavation: { tint: "--gold", mark: "M-.22-.12L-.12.14H.12L.22-.12" },
  supplies: { tint: "--accent", mark: "M-.2 0H.2M0-.2V.2" },
};
const ROLLS = { KIND_ATTACK_ROLL: "hits", KIND_EVADE_ROLL: "evades", KIND_WILL_ROLL: "passes", KIND_SAVING_ROLL: "hurt" };

export const scoreLabel = "Neomaterial";

export const legend = [
  "A disc is a Miner, marked with its seat: T TAG, P Prospector, H Hacker, E Engineer, R REM. Its point is its front.",
  "Dots under a Miner are its Wounds. A dashed red ring means a State, which is named below the board.",
  "A square with a letter is a deployed tool: g an automatic gun, d a charge, c cover.",
  "A gold diamond is an Extraction Point, a crossed box a Tool Container, and $ the Loot of a dead Miner.",
  "A small grey block is low scenery, which gives cover. A large solid one is tall, and blocks shots, as the gaps between tiles do.",
  "Dashed cells are Access Points, with the d20 numbers that lead there.",
  "The spiked disc is the MegaBeast, with its Wounds. Thick red arcs are the sides that it sees from.",
  "Faint marks show terrain: a tuft vegetation, a peak rock, a pit excavation, a plus supplies.",
  "This round, wavy cells are Difficult Terrain, and crossed ones Impassable.",
  "A dotted trail is the Move, a red arrow an attack, and a large cross a death. Dice that count are filled.",
];

export function score(observation) {
  return observation.seats.map((seat) => seat.neomaterial);
}

export function draw({ observation, events, players, setup }, svg) {
  const { pack } = setup;
  const map = pack.maps.find((each) => each.seats === observation.seats.length);
  const species = pack.beasts.find((each) => each.id === observation.beast?.species);
  const frame = frameOf(map, species?.movement === "exterior" ? 2.7 : 0.7);
  const seatsTop = TOP + frame.height + 12;
  const diceTop = seatsTop + observation.seats.length * ROW + 2;
  const standings = observation.seats.map((seat, index) => `${players[index]} has ${seat.neomaterial}`);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${diceTop + 2 * ROW}`,
      role: "img",
      "aria-label": `${progress(observation, pack)}. Neomaterial: ${standings.join(", ")}.`,
      "font-size": 11,
      "text-anchor": "middle",
    },
    label(svg, WIDTH / 2, 9, progress(observation, pack), { "font-size": 12, "font-weight": 600 }),
    label(svg, WIDTH / 2, 25, beastStatus(observation.beast, species), { fill: "var(--muted)" }),
    svg(
      "g",
      { transform: frame.transform, "stroke-width": 0.06, "stroke-linejoin": "round", "stroke-linecap": "round" },
      map.tiles.map((tile) => tileShape(svg, tile, observation)),
      map.access_points.map((point) => accessShape(svg, point)),
      tokens(svg, observation),
      beastShape(svg, observation.beast),
      trail(svg, observation.order),
      observation.units.filter((unit) => unit.cell).map((unit) => unitShape(svg, unit, observation.order)),
      events.map((event) => eventMark(svg, event)),
    ),
    observation.seats.map((_, seat) => seatRow(svg, observation, seat, players[seat], seatsTop + seat * ROW)),
    diceRows(svg, events, diceTop),
  );
}

// The board is drawn with neighbouring cells one unit apart.

function cellAt([q, r]) {
  return 32 * (r + 16) + q + 16;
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

function frameOf(map, margin) {
  const points = map.tiles.flatMap(flower).map(centre);
  const [left, right] = [Math.min, Math.max].map((pick) => pick(...points.map((point) => point.x)));
  const [top, bottom] = [Math.min, Math.max].map((pick) => pick(...points.map((point) => point.y)));
  const scale = WIDTH / (right - left + 2 * margin);
  return {
    height: (bottom - top + 2 * margin) * scale,
    transform: `translate(0 ${TOP}) scale(${scale}) translate(${margin - left} ${margin - top})`,
  };
}

function on(svg, cell, ...children) {
  const { x, y } = centre(cell);
  return svg("g", { transform: `translate(${x} ${y.toFixed(3)})` }, ...children);
}

function label(svg, x, y, words, attributes = {}) {
  return svg("text", { x, y, dy: "0.35em", fill: "var(--ink)", ...attributes }, words);
}

// Browsers lay out text badly below one pixel, so it is set large and scaled down.
function caption(svg, words, size, fill) {
  return label(svg, 0, 0, words, { transform: `scale(${size / 10})`, "font-size": 10, "font-weight": 700, fill });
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
  const grounds = cells.map((cell, petal) => {
    const height = Number(tile.heights[petal]);
    const scenery = height === 2 ? "var(--ink)" : "color-mix(in srgb, var(--muted) 75%, var(--surface))";
    return on(
      svg,
      cell,
      svg("polygon", { points: hexagon(0.577), fill, stroke: "var(--surface)", "stroke-width": 0.035 }),
      height ? svg("polygon", { points: hexagon(height === 2 ? 0.48 : 0.36), fill: scenery }) : null,
      special ? stroke(svg, special, "--danger", { opacity: 0.7 }) : null,
      !special && !petal && mark ? stroke(svg, mark, "--muted") : null,
    );
  });
  const borders = STEPS.map((step, way) => {
    const corners = [-90, -30, 30, 90].map((turn) => polar(60 * way + turn, 0.577));
    return on(svg, cells[0] + step, stroke(svg, `M${corners.join("L")}`, "--muted", { "stroke-width": 0.045 }));
  });
  return [...grounds, ...borders];
}

function accessShape(svg, { cells, rolls }) {
  const outline = { points: hexagon(0.46), fill: "none", stroke: "var(--accent)", "stroke-dasharray": ".12 .14" };
  const [first, last] = rolls.map(String);
  const numbers = first === last ? ["", first, ""] : [first, "to", last];
  const inReadingOrder = cells.map(cellAt).sort((a, b) => a - b);
  return inReadingOrder.map((cell, index) => {
    const words = cells.length === 3 ? numbers[index] : index ? "" : [...new Set(rolls)].join("-");
    return on(svg, cell, svg("polygon", outline), caption(svg, words, 0.48, "var(--accent)"));
  });
}

function tokens(svg, { containers, extraction_points: points, loot }) {
  const box = { x: -0.3, y: -0.3, width: 0.6, height: 0.6, fill: "var(--surface)", stroke: "var(--accent)", "stroke-width": 0.09 };
  const diamond = { points: "0,-.55 .45,0 0,.55 -.45,0", fill: "var(--gold)", stroke: "var(--ink)" };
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
  return on(svg, beast.cell, body, arcs, caption(svg, String(beast.wounds), 0.9, "var(--on-seat)"));
}

function kindOf(unit) {
  return unit.kind.replace("KIND_", "");
}

function statesOf(unit) {
  return Object.keys(STATES).filter((state) => unit[state]).map((state) => STATES[state]);
}

function unitShape(svg, unit, order) {
  const fill = `var(--seat-${unit.seat})`;
  const name = caption(svg, LETTERS[kindOf(unit)] + unit.seat, 0.6, "var(--on-seat)");
  if (DEPLOYABLES.includes(kindOf(unit))) {
    return on(svg, unit.cell, svg("rect", { x: -0.42, y: -0.42, width: 0.84, height: 0.84, rx: 0.1, fill }), name);
  }
  const nose = [polar(-50, 0.5), polar(0, 0.85), polar(50, 0.5)].join(" ");
  const isActive = order?.unit === unit.id;
  const pips = Array.from({ length: unit.sheet.wounds }, (_, index) => {
    const cx = (index - (unit.sheet.wounds - 1) / 2) * 0.28;
    return svg("circle", { cx, cy: 0.56, r: 0.11, fill: index < unit.wounds ? "var(--ink)" : "var(--surface)", stroke: index < unit.wounds ? "var(--surface)" : "var(--ink)", "stroke-width": 0.04 });
  });
  return on(
    svg,
    unit.cell,
    isActive ? svg("circle", { r: 0.85, fill, opacity: 0.25 }) : null,
    statesOf(unit).length ? svg("circle", { r: 0.68, fill: "none", stroke: "var(--danger)", "stroke-width": 0.1, "stroke-dasharray": ".15 .2" }) : null,
    svg("polygon", { points: nose, fill, transform: `rotate(${60 * unit.facing})` }),
    svg("circle", { r: 0.52, fill }),
    name,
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

function clipped(words, most) {
  return words.length > most ? `${words.slice(0, most - 1)}…` : words;
}

function seatRow(svg, { seats, units }, index, name, y) {
  const { playing, neomaterial, cargo, warehouse } = seats[index];
  const own = units.filter((unit) => unit.seat === index);
  const bezoar = cargo.bezoar + warehouse.bezoar;
  const facts = [
    ...own.flatMap((unit) => statesOf(unit).map((state) => `${LETTERS[kindOf(unit)]} ${state}`)),
    ...(bezoar ? [`${bezoar} T-Bezoar`] : []),
    ...own.flatMap((unit) => unit.tools.filter(Boolean).map((tool) => tool.replaceAll("-", " "))),
  ];
  const left = { "text-anchor": "start" };
  return [
    svg("circle", { cx: 9, cy: y, r: 7.5, fill: `var(--seat-${index})` }),
    label(svg, 9, y, String(index), { fill: "var(--on-seat)", "font-weight": 700 }),
    label(svg, 21, y, clipped(name, 15), left),
    label(svg, 136, y, String(neomaterial), { "text-anchor": "end", "font-weight": 700, "font-size": 13 }),
    label(svg, 144, y, playing ? clipped(facts.join(", "), 40) : "has left", { ...left, fill: "var(--muted)", "font-size": 10 }),
  ];
}

function diceRows(svg, events, top) {
  let [x, y] = [2, top];
  return events.filter((event) => event.kind in ROLLS).map((event) => {
    const width = 74 + 16 * event.dice.length;
    if (x + width > WIDTH && x > 2) [x, y] = [2, y + ROW];
    if (y > top + ROW) return null;
    const dice = event.dice.map((die, index) => {
      const counts = die <= event.value;
      const fill = counts ? (event.kind === "KIND_SAVING_ROLL" ? "var(--danger)" : `var(--seat-${event.seat})`) : "none";
      return [
        svg("rect", { x: x + 70 + 16 * index, y: y - 7, width: 14.5, height: 14, rx: 3, fill, stroke: counts ? "none" : "var(--muted)" }),
        label(svg, x + 77.2 + 16 * index, y, String(die), { "font-size": 9, fill: counts ? "var(--on-seat)" : "var(--muted)" }),
      ];
    });
    const words = label(svg, x + 67, y, `${event.seat} ${ROLLS[event.kind]} ≤${event.value}`, { "text-anchor": "end", "font-size": 9, fill: `var(--seat-${event.seat})` });
    x += width;
    return svg("g", {}, words, ...dice.flat());
  });
}
