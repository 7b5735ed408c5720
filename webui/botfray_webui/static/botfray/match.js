import { showLive, showReplay } from "../viewer/viewer.js";

const root = document.getElementById("viewer");
const feed = JSON.parse(document.getElementById("feed").textContent);

async function loadChunk(index) {
  const response = await fetch(`chunks/${index}`);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}

function follow(board) {
  const add = showLive(root, { board, match: feed.match });
  const source = new EventSource(feed.live);
  source.addEventListener("message", (event) => add(JSON.parse(event.data)));
  source.addEventListener("end", () => {
    source.close();
    // To the full replay, at its last step.
    history.replaceState(null, "", "#step=end");
    location.reload();
  });
  // A stream that is opened again starts from the first step, so the page does too.
  source.addEventListener("error", () => source.addEventListener("open", () => location.reload()));
}

try {
  const board = await import(root.dataset.board);
  if (feed.live) follow(board);
  else await showReplay(root, { ...feed, board, loadChunk });
} catch (error) {
  root.before(`The replay could not be loaded. ${error.message}`);
  throw error;
}
