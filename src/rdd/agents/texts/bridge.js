// Written by rdd, which keeps it up to date. It passes the agent's events to `rdd hook`.
import { execFile } from "node:child_process";

const [program, ...words] = __RDD__;

// Resolves to {} on any failure: a hook that fails never blocks the agent.
function hook(moment, event) {
  return new Promise((resolve) => {
    const argv = [...words, "hook", moment, "--agent", "__AGENT__"];
    const child = execFile(program, argv, { timeout: 30000 }, (_error, stdout) => {
      try {
        resolve(JSON.parse(stdout) ?? {});
      } catch {
        resolve({});
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  }).catch(() => ({}));
}

async function context(event) {
  return (await hook("session-start", event)).hookSpecificOutput?.additionalContext;
}

async function denial(event) {
  const answer = (await hook("pre-tool", event)).hookSpecificOutput;
  return answer?.permissionDecision === "deny" && answer.permissionDecisionReason;
}

async function nudge(event) {
  const answer = await hook("stop", event);
  return answer.decision === "block" && answer.reason;
}

