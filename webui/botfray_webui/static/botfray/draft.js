// A draft's files, and keeping the site's copy of them up to date.
const QUIET_MS = 2000;
const LONGEST_MS = 15000;
const RETRY_MS = 10000;

export class Refusal extends Error {
  constructor(status, { detail, revision }) {
    super(detail);
    Object.assign(this, { status, revision });
  }
}

// The cookie's token is still right after a login in another tab, and the page's is not.
export function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "";
}

// Sends JSON to a route below this page. Returns the answer, or throws a Refusal.
export async function send(route, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken() };
  const response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => null);
  if (!response) throw new Refusal(0, { detail: "The site cannot be reached." });
  const type = response.headers.get("Content-Type") ?? "";
  if (response.ok) return response.json();
  if (response.status === 403) throw new Refusal(401, { detail: "You are logged out." });
  if (type.includes("json")) throw new Refusal(response.status, await response.json());
  const detail = type.startsWith("text/plain") ? await response.text() : `The site answered ${response.status}.`;
  throw new Refusal(response.status, { detail });
}

function newRevision() {
  return Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(16)).join("");
}

export class Draft {
  // `report` is called with a Refusal, or with nothing, whenever the state of saving changes.
  constructor({ id, files, revision }, report) {
    Object.assign(this, { key: `draft-${id}`, revision, report, saving: Promise.resolve() });
    // By path. A binary file is null.
    this.files = new Map(files);
    // The revisions that this tab has read or sent. Any other one is another page's work.
    this.follows = [revision];
    this.edits = this.savedEdits = 0;
    // The tab keeps what it has not saved yet, so that a reload loses nothing.
    const unsaved = JSON.parse(sessionStorage.getItem(this.key));
    if (unsaved) {
      Object.assign(this, { files: new Map(unsaved.files), follows: unsaved.follows });
      this.edits = 1;
    }
  }

  get isSaved() {
    return this.edits === this.savedEdits;
  }

  changed() {
    this.edits++;
    this.keepInTab();
    this.report();
    clearTimeout(this.quiet);
    this.quiet = setTimeout(() => this.saveQuietly(), QUIET_MS);
    this.longest ??= setTimeout(() => this.saveQuietly(), LONGEST_MS);
  }

  keepInTab() {
    try {
      sessionStorage.setItem(this.key, JSON.stringify({ files: [...this.files], follows: this.follows }));
    } catch {
      // The storage is full. An older copy must not come back in place of what the site has.
      this.forget();
    }
  }

  forget() {
    sessionStorage.removeItem(this.key);
  }

  saveQuietly() {
    this.save().catch(() => {});
  }

  // Resolves once the site has every edit so far. Saves go one at a time.
  save() {
    this.saving = this.saving.catch(() => {}).then(() => this.sendEdits());
    return this.saving;
  }

  async sendEdits() {
    clearTimeout(this.quiet);
    clearTimeout(this.longest);
    this.longest = null;
    if (this.isSaved) return;
    const edits = this.edits;
    // A save whose answer is lost may still have been made. Repeating it keeps its revision.
    if (this.sent?.edits !== edits) {
      this.sent = { edits, revision: newRevision() };
      this.follows = [this.follows[0], ...this.follows.slice(1).slice(-400), this.sent.revision];
      this.keepInTab();
    }
    const { revision } = this.sent;
    try {
      await send("save", { files: Object.fromEntries(this.files), revision, follows: this.follows });
    } catch (refusal) {
      if (![400, 404, 409, 413].includes(refusal.status)) this.quiet = setTimeout(() => this.saveQuietly(), RETRY_MS);
      this.report(refusal);
      throw refusal;
    }
    Object.assign(this, { revision, follows: [revision], savedEdits: edits });
    if (this.isSaved) this.forget();
    else this.keepInTab();
    this.report();
  }

  // Saves these files in place of the revision that another page made.
  overwrite(revision) {
    this.follows = [revision];
    this.changed();
    this.saveQuietly();
  }
}
