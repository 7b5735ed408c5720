// The board of a game that has none of its own, or is no longer installed.

export const isText = true;
export const legend = ["This is the position as text, as far as the chosen point of view knows it."];

export function draw({ observation }) {
  const board = document.createElement("pre");
  board.className = "text-board";
  board.tabIndex = 0;
  const fields = Object.entries(observation).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  board.textContent = typeof observation.text === "string" ? observation.text : fields.join("\n");
  return board;
}
