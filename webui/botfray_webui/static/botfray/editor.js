// The editor's page. Ace does the editing, and draft.js the saving.
import { csrfToken, Draft, send } from "./draft.js";

const element = (id) => document.getElementById(id);
const state = JSON.parse(element("draft").textContent);
let shownRefusal = null;
let isLeaving = false;

function showProblem(refusal) {
  shownRefusal = refusal;
  element("problem").hidden = !refusal;
  element("problem").firstElementChild.textContent = refusal?.message ?? "";
  element("log-in").hidden = refusal?.status !== 401;
  element("restore").hidden = refusal?.status !== 404;
  element("conflict").hidden = refusal?.status !== 409;
}

const draft = new Draft(state, (refusal) => {
  if (refusal || draft.isSaved) showProblem(refusal);
  element("saved").textContent = draft.isSaved ? "Saved" : shownRefusal ? "Not saved" : "Saving…";
});

// Files

const editor = ace.edit("code", {
  enableBasicAutocompletion: true,
  // Escape then Tab leaves the editor, for those who use only a keyboard.
  enableKeyboardAccessibility: true,
  textInputAriaLabel: "Code",
  showPrintMargin: false,
});
const dark = matchMedia("(prefers-color-scheme: dark)");
const setTheme = () => editor.setTheme(`ace/theme/${dark.matches ? "github_dark" : "github_light_default"}`);
dark.addEventListener("change", setTheme);
setTheme();

// Each file keeps its own cursor and undo history.
const sessions = new Map();
let current;

function sessionOf(path) {
  if (!sessions.has(path)) {
    const text = draft.files.get(path);
    const session = ace.createEditSession(text ?? "This file is not text. It stays as it was uploaded.");
    session.setUseWorker(false);
    session.setUseWrapMode(true);
    session.setUseSoftTabs(!/^\t/m.test(text ?? ""));
    session.setTabSize(/^ {2}\S/m.test(text ?? "") ? 2 : 4);
    session.on("change", () => {
      draft.files.set(current, session.getValue());
      draft.changed();
    });
    sessions.set(path, session);
  }
  return sessions.get(path);
}

function open(wanted) {
  const paths = [...draft.files.keys()].sort();
  current = [wanted, state.entry, ...paths].find((path) => draft.files.has(path));
  sessionStorage.setItem(`${draft.key}-file`, current);
  element("files").replaceChildren(...paths.map((path) => new Option(path, path, false, path === current)));
  const isBinary = draft.files.get(current) === null;
  editor.setSession(sessionOf(current));
  editor.session.setMode(isBinary ? null : ace.require("ace/ext/modelist").getModeForPath(current).mode);
  editor.setReadOnly(isBinary);
  element("rename").disabled = isBinary;
  element("remove").disabled = paths.length === 1;
}

function askForPath(question, suggestion) {
  const path = prompt(question, suggestion)?.trim().replaceAll("\\", "/");
  if (!draft.files.has(path)) return path;
  if (path !== suggestion) alert(`There is a file named ${path} already.`);
}

function filesChanged(path) {
  open(path);
  editor.focus();
  draft.changed();
  draft.saveQuietly();
}

element("files").addEventListener("change", (event) => open(event.target.value));
element("add").addEventListener("click", () => {
  const path = askForPath("The new file's name", "");
  if (!path) return;
  draft.files.set(path, "");
  filesChanged(path);
});
element("rename").addEventListener("click", () => {
  const path = askForPath(`A new name for ${current}`, current);
  if (!path) return;
  for (const byPath of [draft.files, sessions]) byPath.set(path, byPath.get(current)).delete(current);
  filesChanged(path);
});
element("remove").addEventListener("click", () => {
  if (!confirm(`Delete ${current}?`)) return;
  for (const byPath of [draft.files, sessions]) byPath.delete(current);
  filesChanged();
});

// Trying, submitting and leaving

// Runs `action` once the draft is saved. A second click meanwhile does nothing.
function afterSaving(control, type, action) {
  let isBusy = false;
  control.addEventListener(type, async (event) => {
    event.preventDefault();
    if (isBusy || isLeaving) return;
    isBusy = true;
    try {
      await draft.save();
      await action();
      showProblem(null);
    } catch (refusal) {
      showProblem(refusal);
    }
    setTimeout(() => (isBusy = false), 500);
  });
}

afterSaving(element("try"), "submit", async () => {
  const { url } = await send("try", { revision: draft.revision, opponent: element("try").opponent.value });
  element("no-result").hidden = true;
  // A new frame adds nothing to the history, so the Back button still leaves the page.
  element("result").replaceWith(Object.assign(element("result").cloneNode(), { src: url, hidden: false }));
  element("result").scrollIntoView({ block: "nearest" });
});
afterSaving(element("submit"), "submit", () => {
  element("submit").revision.value = draft.revision;
  element("submit").csrfmiddlewaretoken.value = csrfToken() || element("submit").csrfmiddlewaretoken.value;
  element("submit").submit();
});
afterSaving(element("download"), "click", () => location.assign(element("download").href));

element("take-theirs").addEventListener("click", () => {
  isLeaving = true;
  draft.forget();
  location.reload();
});
element("restore").addEventListener("click", async () => {
  const files = Object.fromEntries([...draft.files].filter(([, text]) => text !== null));
  element("restore").hidden = true;
  try {
    const { game, name, team, contest } = state;
    const { url } = await send("restore", { game, name, team, contest, files });
    isLeaving = true;
    draft.forget();
    location.replace(url);
  } catch (refusal) {
    showProblem(refusal);
    element("restore").hidden = false;
  }
});
element("keep-mine").addEventListener("click", () => draft.overwrite(shownRefusal.revision));

const keys = (key) => ({ win: `Ctrl-${key}`, mac: `Command-${key}` });
editor.commands.addCommands([
  { name: "save", bindKey: keys("S"), exec: () => draft.saveQuietly(), readOnly: true },
  { name: "try", bindKey: keys("Enter"), exec: () => element("try").requestSubmit(), readOnly: true },
]);
document.addEventListener("visibilitychange", () => isLeaving || draft.saveQuietly());
addEventListener("beforeunload", (event) => {
  if (!draft.isSaved && !isLeaving) event.preventDefault();
});

open(sessionStorage.getItem(`${draft.key}-file`));
editor.focus();
draft.saveQuietly();
