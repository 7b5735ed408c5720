// The home page's boards: one that plays recent matches, and a picture for each game.
import { SLIDE_MS, prefersStillness, replaceDrawing } from "../viewer/animation.js";
import { html, icon, svg } from "../viewer/elements.js";
import { boxIn, centreIn, isMeasurable, placesOf } from "../viewer/places.js";
import { EVERYTHING, Timeline } from "../viewer/timeline.js";
import { withPlainNames, wordsOf } from "../viewer/words.js";

const STEP_MS = 650;
const BETWEEN_MATCHES_MS = 4000;
// A still board shows the position this far into the steps that it has, when there is most to see.
const STILL_AT = 0.6;
const SQUARES_ACROSS = 10;
const PICTURE_STYLE = `
  svg { display: block; width: 100%; height: 100%; font-weight: normal; }
  pre { text-align: left; display: grid; place-content: safe center; height: 100%; margin: 0; padding: 0 0.5rem; color: var(--ink); font: 0.7rem/1.2 ui-monospace, monospace; white-space: pre-wrap; }`;

const rest = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

// The boards only adorn the page, so what cannot be had is left out.
async function load(address) {
  try {
    const response = await fetch(address);
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

// Returns a feed with its board and a timeline of its first steps, or null.
async function open(address) {
  const feed = await load(address);
  const steps = feed && (feed.steps ?? (await load(`${feed.address}chunks/0`)));
  const board = steps && (await import(feed.board).catch(() => null));
  if (!board) return null;
  const timeline = new Timeline(feed.match);
  timeline.add(steps);
  // With neither a board nor a text of its own, a game is only a list of fields, which is nothing to look at.
  if (board.isText && typeof timeline.observation(0, EVERYTHING).text !== "string") return null;
  return { ...feed, board, timeline, loaded: 1 };
}

async function drawPicture(holder) {
  const { board, timeline } = (await open(holder.dataset.sample)) ?? {};
  if (!board) return;
  const drawing = board.draw({ ...timeline.view(Math.floor(timeline.last * STILL_AT), EVERYTHING), events: [] }, svg);
  drawing.removeAttribute("tabindex");
  // A shadow tree is out of the reach of refresh.js, which would put the page's placeholder back.
  holder.attachShadow({ mode: "open" }).append(html("style", {}, PICTURE_STYLE), drawing);
  if (isMeasurable(drawing) && drawing.querySelector("[data-place]")) closeUp(drawing, holder.clientWidth / holder.clientHeight);
}

// Shows only the part of the board with the most pieces in it. `shape` is the picture's width over its height.
function closeUp(drawing, shape) {
  const squares = [...placesOf(drawing).values()];
  const whole = boxIn(drawing, ...squares);
  const width = Math.min(whole.width, whole.height * shape, SQUARES_ACROSS * boxIn(drawing, squares[0]).width);
  const height = width / shape;
  const weighed = (elements, weight) => [...elements].map((element) => ({ ...centreIn(drawing, element), weight }));
  // Squares count a little, so that a piece on a ragged edge does not leave half of the picture blank.
  const things = [...weighed(drawing.querySelectorAll("[data-at]"), 1), ...weighed(squares, 0.03)];
  // Each counts for more the nearer it is to the middle, and for nothing outside the picture.
  const nearness = (offset, size) => Math.sqrt(Math.max(0, 1 - Math.abs((2 * offset) / size - 1)));
  const inside = (box) => things.reduce((sum, { x, y, weight }) => sum + weight * nearness(x - box.x, width) * nearness(y - box.y, height), 0);
  const shares = Array.from({ length: 11 }, (_, at) => at / 10);
  const corners = shares.flatMap((across) =>
    shares.map((down) => ({ x: whole.x + across * (whole.width - width), y: whole.y + down * (whole.height - height) })),
  );
  const { x, y } = corners.reduce((best, corner) => (inside(corner) > inside(best) ? corner : best));
  drawing.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  drawing.setAttribute("preserveAspectRatio", "xMidYMid slice");
}

class FeaturedBoard {
  // `samples` are the addresses of made-up matches, for a site that has no real one to show.
  constructor(figure, samples) {
    Object.assign(this, { figure, samples, shown: 0 });
    this.picture = html("div", { class: "featured-board" });
    this.link = html("a");
    this.words = html("div", { class: "featured-words muted small" });
    this.button = html("button", { type: "button", click: () => this.setPaused(!this.isPaused) });
    this.setPaused(prefersStillness());
    document.addEventListener("visibilitychange", () => this.wake?.());
  }

  setPaused(isPaused) {
    this.isPaused = isPaused;
    for (const name of ["aria-label", "title"]) this.button.setAttribute(name, isPaused ? "Resume the board" : "Pause the board");
    this.button.replaceChildren(icon(isPaused ? "play" : "pause"));
    this.wake?.();
  }

  // A board that is paused or out of sight asks nothing of the site.
  async wait(milliseconds) {
    await rest(milliseconds);
    while (this.isPaused || document.hidden) await new Promise((wake) => (this.wake = wake));
  }

  async run() {
    while (true) {
      let feed = await open(this.figure.dataset.source);
      for (let left = this.samples.length; left > 0 && !feed; left--) feed = await open(this.samples[this.shown++ % this.samples.length]);
      if (feed) await this.play(feed);
      await this.wait(BETWEEN_MATCHES_MS);
    }
  }

  async play(feed) {
    const { board, timeline, match, address } = feed;
    if (!this.picture.isConnected) this.figure.append(this.picture, html("figcaption", {}, html("div", {}, this.link, this.words), this.button));
    this.link.textContent = feed.caption;
    if (address) this.link.href = address;
    else this.link.removeAttribute("href");
    this.picture.replaceChildren();
    // The first match is joined under way, since an opening position says little about a game.
    const first = this.hasPlayed ? 0 : Math.floor(timeline.last * (this.isPaused ? STILL_AT : 0.25));
    this.hasPlayed = true;
    for (let step = first; step <= timeline.last; step++) {
      if (step === timeline.last && feed.loaded < match.chunks) timeline.add((await load(`${address}chunks/${feed.loaded++}`)) ?? []);
      const view = timeline.view(step, EVERYTHING);
      if (view.events.length === 0 && step > first) continue;
      replaceDrawing(this.picture, board.draw(view, svg), board.motions?.(view) ?? [], SLIDE_MS);
      const isEnd = step === timeline.last && feed.loaded === match.chunks;
      this.words.textContent = isEnd ? `${match.result}.` : withPlainNames(wordsOf(board, view), match.players);
      this.figure.dataset.step = step;
      await this.wait(STEP_MS);
    }
  }
}

const pictures = [...document.querySelectorAll("[data-sample]")];
const figure = document.getElementById("featured");
if (figure) new FeaturedBoard(figure, pictures.map((holder) => holder.dataset.sample)).run();
for (const holder of pictures) drawPicture(holder);
