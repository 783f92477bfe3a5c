export default function (pi) {
  const about = (ctx) => ({ cwd: ctx.cwd, session_id: ctx.sessionManager.getSessionId() });
  let started = false;
  let nudged = false;

  for (const name of ["session_start", "session_compact"]) {
    pi.on(name, () => void (started = false));
  }

  pi.on("before_agent_start", async (_event, ctx) => {
    if (started) return;
    started = true;
    const content = await context(about(ctx));
    if (content) return { message: { customType: "rdd", content, display: false } };
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const tool_name = { write: "Write", edit: "Edit" }[toolName];
    if (!tool_name) return;
    const reason = await denial({ ...about(ctx), tool_name, tool_input: { file_path: input.path } });
    if (reason) return { block: true, reason };
  });

  pi.on("agent_end", async ({ messages }, ctx) => {
    if (["aborted", "error"].includes(messages.at(-1)?.stopReason)) return;
    const reason = await nudge({ ...about(ctx), stop_hook_active: nudged });
    nudged = Boolean(reason);
    if (reason) pi.sendUserMessage(reason, { deliverAs: "followUp" });
  });
}
