// Written by `nyashell integrations install`. It tells nyashell what this agent is doing, and decides nothing.
import { spawn } from "node:child_process";

let queue = Promise.resolve();

// One at a time, so that events arrive in order. A failure is never the agent's problem.
function send(agent, event) {
  const deliver = (done) => {
    const hook = spawn(PROGRAM, [agent], { stdio: ["pipe", "ignore", "ignore"], timeout: 3000 });
    hook.on("error", done).on("close", done);
    hook.stdin.on("error", () => {}).end(JSON.stringify(event));
  };
  return (queue = queue.then(() => new Promise(deliver)).catch(() => {}));
}

