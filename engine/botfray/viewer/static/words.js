// Puts the players' names in the place of "Seat 0" in a game's sentences.
import { html } from "./elements.js";

const withoutVersion = (player) => player.replace(/@\d+$/, "");
const withoutOwner = (player) => player.replace(/^[\w.-]+\/(?=[\w.-]+(@\d+)?$)/, "");
const SHORTENINGS = [(player) => withoutOwner(withoutVersion(player)), withoutVersion, withoutOwner];

// Returns the shortest form of "owner/bot@3" that tells this seat from the others.
function nameOf(seat, players) {
  const name = players[seat];
  const isClear = (shorten) => players.every((other) => other === name || shorten(other) !== shorten(name));
  const short = SHORTENINGS.find(isClear)?.(name) ?? name;
  return players.filter((other) => other === name).length > 1 ? `${short} (${seat})` : short;
}

// Returns the text as nodes, with each name in its seat's colour.
export function withNames(text, players) {
  const name = (seat) => html("span", { class: `viewer-name seat-${seat}` }, nameOf(seat, players));
  return text.split(/[Ss]eat (\d)\b/).map((piece, at) => (at % 2 === 0 ? piece : piece in players ? name(piece) : `Seat ${piece}`));
}

export function withPlainNames(text, players) {
  return text.replace(/[Ss]eat (\d)\b/g, (whole, seat) => (seat in players ? nameOf(seat, players) : whole));
}

// A board may give one sentence, a list of them, or nothing.
export function joined(sentences) {
  return [sentences].flat().filter(Boolean).join(" ");
}

export function wordsOf(board, view) {
  return joined(board.words?.(view) ?? view.events.map((event) => event.text));
}
