export const Rdd = async ({ client, directory }) => {
  const about = (session_id) => ({ cwd: directory, session_id });
  const contexts = new Map();
  const nudged = new Set();
  const quiet = new Set(); // a sub-agent's sessions
  const stopped = new Set(); // by the user, or by an error

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!contexts.has(sessionID)) contexts.set(sessionID, context(about(sessionID)));
      const text = await contexts.get(sessionID);
      if (text) system.push(text);
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const tool_name = { write: "Write", edit: "Edit", apply_patch: "apply_patch" }[tool];
      if (!tool_name) return;
      const tool_input = args.patchText ? { command: args.patchText } : { file_path: args.filePath };
      const reason = await denial({ ...about(sessionID), tool_name, tool_input });
      if (reason) throw new Error(reason);
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.created" && properties.info.parentID) quiet.add(properties.info.id);
      if (type === "session.error") stopped.add(id);
      if (type !== "session.idle" || quiet.has(id) || stopped.delete(id)) return;
      const text = await nudge({ ...about(id), stop_hook_active: nudged.delete(id) });
      if (!text) return;
      nudged.add(id);
      await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text }] } });
    },
  };
};
