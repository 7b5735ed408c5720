// States to search on. docs/rules-in-any-language.md describes them.
import { MessageChannel, Worker, receiveMessageOnPort } from "node:worker_threads";

// A viewer is a seat, or one of these.
export const [SPECTATOR, EVERYTHING] = [-1, -2];

// Calls the rules server. Node cannot block on a pipe, so a thread holds the pipes, and this blocks
// on that thread.
export class RulesServer {
  #unsent = [];
  #port;
  #answered = new Int32Array(new SharedArrayBuffer(4));

  // These keep the engine's messages until a call needs them, so a bot that makes none pays nothing.
  beginMatch(bytes) {
    this.#unsent = [bytes];
  }

  beginTurn(bytes) {
    this.#unsent[1] = bytes;
  }

  call(...call) {
    this.#port ??= this.#launch();
    for (const bytes of this.#unsent.splice(0)) {
      if (bytes) this.#request(["message", bytes.toString("base64")]);
    }
    return this.#request(call);
  }

  #launch() {
    const python = process.env.BOTFRAY_PYTHON;
    if (!python) throw new Error("BOTFRAY_PYTHON is not set. Start the bot with a current Botfray.");
    const { port1, port2: port } = new MessageChannel();
    const workerData = { python, port, answered: this.#answered };
    new Worker(new URL("rules-worker.js", import.meta.url), { workerData, transferList: [port] }).unref();
    return port1;
  }

  #request(call) {
    this.#port.postMessage(JSON.stringify(call));
    let received;
    for (let seen = Atomics.load(this.#answered, 0); !(received = receiveMessageOnPort(this.#port)); ) {
      Atomics.wait(this.#answered, 0, seen);
      seen = Atomics.load(this.#answered, 0);
    }
    const { result, error } = JSON.parse(received.message);
    if (error !== undefined) throw new Error(error);
    return result;
  }
}

// A whole match in progress, which the rules server holds until free() or the next match.
export class State {
  #server;
  #number;
  #latest;

  constructor(server, status) {
    this.#server = server;
    this.#number = status.state;
    this.#latest = status;
  }

  // The seats that are due. There are none when the match is over.
  toAct() {
    return [...this.#status.to_act];
  }

  // Empty for a seat that is not due.
  legalActions(seat) {
    return [...(this.#status.legal_actions[seat] ?? [])];
  }

  // Null, or {ranks, scores, reason} once the match is over.
  get outcome() {
    return this.#status.outcome ?? null;
  }

  // Plays the action, and then all forced ones. An illegal one throws and changes nothing.
  apply(seat, action) {
    this.#latest = this.#call("apply", seat, action);
  }

  clone() {
    return new State(this.#server, this.#call("clone"));
  }

  observe(viewer) {
    return this.#call("observe", viewer);
  }

  text(viewer) {
    return this.#call("text", viewer);
  }

  describe(seat, action) {
    return this.#call("describe", seat, action);
  }

  detail(seat, action) {
    return this.#call("detail", seat, action);
  }

  // Plays `count` clones to their ends with random actions.
  playouts(count) {
    return this.#server.call("playouts", count, null, this.#number);
  }

  free() {
    this.#latest = null;
    this.#call("free");
  }

  get #status() {
    if (!this.#latest) throw new Error("This state has been freed.");
    return this.#latest;
  }

  #call(name, ...numbers) {
    return this.#server.call(name, this.#number, ...numbers);
  }
}
