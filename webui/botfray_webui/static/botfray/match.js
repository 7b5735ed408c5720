// Feeds the viewer on a match's page. A live match turns into its replay in place, and no outage reloads the page.
import { html } from "../viewer/elements.js";
import { showLive, showReplay } from "../viewer/viewer.js";

const RETRY_MS = 1500;
// What the page says around the viewer, which changes with the match's status.
const PARTS = ["match-heading", "match-details", "match-logs"];

const root = document.getElementById("viewer");
const notice = document.body.appendChild(html("p", { class: "viewer-notice", role: "status" }));

const rest = () => new Promise((wake) => setTimeout(wake, RETRY_MS));
const feedOf = (page) => JSON.parse(page.getElementById("feed")?.textContent ?? "null");
const statusOf = (page) => page.getElementById("live").dataset.status;

// Returns the body of the site's answer, however long it is down or busy. Returns null if it refuses.
async function fetchPatiently(address, headers = {}) {
  while (true) {
    try {
      const response = await fetch(address, { headers });
      if (response.status !== 204 && response.status !== 429 && response.status < 500) {
        const body = response.ok && !response.redirected ? await response.text() : null;
        notice.textContent = "";
        return body;
      }
    } catch {
      // The site is out of reach, which the notice says.
    }
    notice.textContent = "The site does not answer. Trying again…";
    await rest();
  }
}

async function loadChunk(index) {
  const body = await fetchPatiently(`chunks/${index}`);
  if (body === null) throw new Error("The site no longer offers it to you.");
  return JSON.parse(body);
}

class LiveMatch {
  constructor(board) {
    Object.assign(this, { board, attempt: null, add: null, held: 0 });
  }

  // Passes a stream's steps to the viewer, until it ends or breaks.
  listen({ live, match }) {
    const source = new EventSource(live);
    let received = 0;
    source.addEventListener("message", ({ data, lastEventId: attempt }) => {
      if (attempt !== this.attempt) {
        this.add?.stop();
        Object.assign(this, { attempt, add: showLive(root, { board: this.board, match }), held: 0 });
      }
      // Every stream starts from the first step, so one that is opened again repeats what we hold.
      const steps = JSON.parse(data);
      const fresh = steps.slice(Math.max(0, this.held - received));
      received += steps.length;
      this.held += fresh.length;
      if (fresh.length > 0) this.add(fresh);
    });
    return new Promise((resolve) => {
      for (const name of ["end", "error"]) source.addEventListener(name, resolve);
    }).finally(() => source.close());
  }

  // Follows the match through any number of attempts. Returns its replay's feed, or null if it will have none.
  async follow(feed) {
    let status = "running";
    while (status === "running" || status === "queued") {
      if (feed?.live) await this.listen(feed);
      const text = await fetchPatiently(location.pathname, { "Botfray-Refresh": "1" });
      if (text === null) {
        // The site is up, and its own page says why this one is closed now.
        location.reload();
        return null;
      }
      const page = new DOMParser().parseFromString(text, "text/html");
      if (statusOf(page) !== status) for (const id of PARTS) document.getElementById(id).replaceWith(page.getElementById(id));
      [status, feed] = [statusOf(page), feedOf(page)];
      if (status === "queued") notice.textContent = "The match was interrupted, and will be played again.";
      if (status !== "finished") await rest();
    }
    return feed;
  }
}

try {
  const board = await import(root.dataset.board);
  const live = new LiveMatch(board);
  let feed = feedOf(document);
  if (feed.live) feed = await live.follow(feed);
  if (feed) {
    // A step of an attempt that was given up has no place in the replay.
    const isSameAttempt = live.attempt === String(feed.attempt);
    if (!isSameAttempt) live.add?.stop();
    const ending = document.getElementById("ending");
    await showReplay(root, { ...feed, board, loadChunk, ending, live: isSameAttempt ? live.add : null });
  }
} catch (error) {
  notice.textContent = `The replay could not be loaded. ${error.message}`;
  throw error;
}
