// The thread that starts the rules server as a child of the bot, and passes lines to and from it.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { workerData } from "node:worker_threads";

const { python, port, answered } = workerData;
let failure; // the answer to every call, once the server has gone
let isAwaited = false;

function answer(line) {
  if (!isAwaited) return;
  isAwaited = false;
  port.postMessage(line);
  Atomics.add(answered, 0, 1);
  Atomics.notify(answered, 0);
}

function fail(error) {
  answer((failure ??= JSON.stringify({ error })));
}

const server = spawn(python, ["-P", "-m", "botfray.sdk.rules_server"], { stdio: ["pipe", "pipe", "inherit"] });
server.on("error", (error) => fail(`The rules server could not be started: ${error.message}`));
server.on("close", () => fail("The rules server has stopped. The bot's log may say why."));
server.stdin.on("error", () => {}); // "close" reports it too
createInterface({ input: server.stdout }).on("line", answer);

port.on("message", (line) => {
  isAwaited = true;
  if (failure) answer(failure);
  else server.stdin.write(`${line}\n`);
});
