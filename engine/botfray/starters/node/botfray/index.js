// Botfray's SDK for Node.js. docs/languages.md describes it, and it needs no package.
import { readFileSync } from "node:fs";
import { encode, openStream } from "./grpc.js";
import { decode, decodeBytes } from "./protobuf.js";
import { RulesServer, State } from "./rules.js";

export { EVERYTHING, SPECTATOR } from "./rules.js";

// Return this from act() to give up the match.
export const RESIGN = Symbol("resign");

const PROTOCOL_VERSION = 1;
const NOT_AN_ACTION = 2 ** 32 - 1;
const MAX_NOTE_CHARACTERS = 1000;
// One more than the engine keeps, so that it notices the excess and says so in the log.
const MOST_MARKS_SENT = 301;
const MAX_MARK_CHARACTERS = 16;
const schema = JSON.parse(readFileSync(new URL("schema.json", import.meta.url), "utf8"));

const rules = new RulesServer();

const unpack = (any) => decode(schema, any.type_url.split("/").pop(), any.value);

// SplitMix64, so that a bot's play can be repeated from its seed.
function seededRandom(seed) {
  let state = BigInt(seed);
  const mix = (bits, shift, factor) => BigInt.asUintN(64, (bits ^ (bits >> shift)) * factor);
  return () => {
    state = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
    const bits = mix(mix(state, 30n, 0xbf58476d1ce4e5b9n), 27n, 0x94d049bb133111ebn);
    return Number(mix(bits, 31n, 1n) >> 11n) / 2 ** 53;
  };
}

function matchFrom({ setup, seat, limits, bot_seed, params }) {
  const options = setup.options.map((each) => [each.name, each.flag ?? each.number ?? each.choice]);
  const values = (params?.fields ?? []).map(({ key, value }) => [
    key,
    value.number_value ?? value.bool_value ?? value.string_value,
  ]);
  return {
    game: setup.game,
    variant: setup.variant,
    seat,
    sides: setup.sides,
    options: Object.fromEntries(options),
    params: Object.fromEntries(values),
    pack: JSON.parse(setup.pack_json || "null"),
    increment: limits.increment_ms / 1000,
    random: seededRandom(bot_seed),
  };
}

// Coordinates become a name as the games write it. A name or a number stays as it is.
function placeName(place) {
  if (Array.isArray(place)) return `(${place.join(", ")})`;
  return place?.x === undefined ? place : `(${place.x}, ${place.y})`;
}

function markText(value) {
  // Cutting all of a fraction's digits short could lose its exponent.
  const isFraction = typeof value === "number" && !Number.isInteger(value);
  const short = isFraction ? Number(Math.abs(value) < 1000 ? value.toPrecision(4) : value.toFixed(0)) : value;
  return String(short ?? "").slice(0, MAX_MARK_CHARACTERS);
}

class Turn {
  #message;
  #observation;
  #events;
  #descriptions;

  constructor(match, message) {
    this.#message = message;
    this.match = match;
    this.seat = match.seat;
    this.random = match.random;
    this.legalActions = message.legal_actions;
    this.timeLeft = message.time_left_ms / 1000;
    this.notes = [];
    this.marks = [];
  }

  get observation() {
    return (this.#observation ??= unpack(this.#message.observation));
  }

  get events() {
    return (this.#events ??= this.#message.events.map(unpack));
  }

  describe(action) {
    return this.#described(action).text;
  }

  detail(action) {
    return unpack(this.#described(action).detail);
  }

  // A parameter of bot.toml, with the value that it has in this match.
  param(name) {
    if (Object.hasOwn(this.match.params, name)) return this.match.params[name];
    throw new Error(`There is no parameter ${name}. Declare it in bot.toml.`);
  }

  // The recent events, what this seat knows, and each legal action by its number.
  text() {
    return rules.call("turn_text");
  }

  // A whole state that agrees with all that this seat has seen. The rest is drawn at random.
  sampleState() {
    return new State(rules, rules.call("sample"));
  }

  // Plays `count` fresh samples to their ends with random actions, after `action` if it is given.
  playouts(count, action = null) {
    return rules.call("playouts", count, action);
  }

  note(text) {
    this.notes.push(String(text));
  }

  // Draws on a square at this move, for you alone. `place` is its name, number or coordinates.
  mark(place, label, colour) {
    if (this.marks.length < MOST_MARKS_SENT) this.marks.push([placeName(place), label, colour].map(markText));
  }

  #described(action) {
    this.#descriptions ??= new Map(this.#message.described_actions.map((each) => [each.action, each]));
    const found = this.#descriptions.get(action);
    if (!found) throw new Error(`Action ${action} is not legal now, or describedActions is off.`);
    return found;
  }
}

// The numbers are those of the fields in bot.proto.
async function answer(bot, match, message) {
  const turn = new Turn(match, message);
  let action = await bot.act(turn);
  const note = turn.notes.join("\n").slice(0, MAX_NOTE_CHARACTERS);
  const marks = turn.marks.map(([place, label, colour]) => ({ 1: place, 2: label, 3: colour }));
  if (action === RESIGN) return encode({ 3: { 1: message.id, 2: note, 3: marks } });
  if (!(Number.isInteger(action) && action >= 0 && action < NOT_AN_ACTION)) {
    console.error("act() returned", action, "and not one of turn.legalActions.");
    action = NOT_AN_ACTION;
  }
  return encode({ 2: { 1: message.id, 2: action, 3: note, 4: marks } });
}

// Plays the seat that this process was started for. `bot` has act(turn), and may have
// start(match) and end(outcome).
export async function run(bot, { describedActions = true } = {}) {
  const { BOTFRAY_ADDRESS: address, BOTFRAY_SEAT_TOKEN: token } = process.env;
  if (!address) {
    console.error("This is a bot. To watch it play, run: botfray play GAME ITS_FOLDER greedy");
    process.exit(1);
  }
  const stream = openStream(address, "/botfray.v1.BotService/Play");
  stream.send(encode({ 1: { 1: PROTOCOL_VERSION, 2: token, 3: Number(describedActions) } }));
  let match;
  for await (const bytes of stream.messages()) {
    const { start, turn, end } = decodeBytes(schema, "botfray.v1.PlayResponse", bytes);
    if (start) {
      match = matchFrom(start);
      rules.beginMatch(bytes);
      await bot.start?.(match);
    }
    if (turn) {
      rules.beginTurn(bytes);
      stream.send(await answer(bot, match, turn));
    }
    if (end) await bot.end?.(end.outcome);
  }
}
