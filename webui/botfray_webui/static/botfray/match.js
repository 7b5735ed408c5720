import { showReplay } from "../viewer/viewer.js";

const root = document.getElementById("viewer");
const feed = JSON.parse(document.getElementById("feed").textContent);

async function loadChunk(index) {
  const response = await fetch(`chunks/${index}`);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}

try {
  await showReplay(root, { ...feed, board: await import(root.dataset.board), loadChunk });
} catch (error) {
  root.before(`The replay could not be loaded. ${error.message}`);
  throw error;
}
