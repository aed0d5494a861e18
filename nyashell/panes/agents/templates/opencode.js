export const Nyashell = async ({ client, directory }) => {
  const sessions = new Map();
  const busy = new Set();
  const answers = new Map();
  let order = Promise.resolve();

  // A sub-agent has a session of its own, with a parent. An unknown session is never taken for a root.
  async function identify(id) {
    if (!sessions.has(id)) sessions.set(id, (await client.session.get({ path: { id } })).data);
    const { parentID, title, directory: cwd = directory } = sessions.get(id);
    if (parentID) return { ...(await identify(parentID)), agent_id: id, agent_type: title };
    return { session_id: id, cwd, title: title?.startsWith("New session") ? undefined : title };
  }

  function tell(name, id, more) {
    const deliver = async () => send("opencode", { hook_event_name: name, ...(await identify(id)), ...more });
    order = order.then(deliver).catch(() => sessions.delete(id));
  }

  function observe({ type, properties: about }) {
    const id = about.sessionID;
    if (type === "session.created" || type === "session.updated") {
      sessions.set(about.info.id, about.info);
    } else if (type === "message.part.updated" && about.part.type === "text") {
      answers.set(about.part.sessionID, about.part.text);
    } else if (type === "session.status" && about.status.type !== "idle") {
      if (!busy.has(id)) tell("Working", id);
      busy.add(id);
    } else if (type === "session.status" && busy.delete(id)) {
      tell("Stop", id, { last_assistant_message: answers.get(id) });
      answers.delete(id);
    } else if (type === "session.error" && id) {
      busy.delete(id);
      const name = about.error?.name === "MessageAbortedError" ? "Interrupt" : "StopFailure";
      tell(name, id, { error: about.error?.data?.message ?? about.error?.name });
    } else if (type === "permission.asked") {
      const tool_input = { command: about.patterns?.join(" ") };
      tell("PermissionRequest", id, { request_id: about.id, tool_name: about.permission, tool_input });
    } else if (type === "question.asked") {
      tell("PermissionRequest", id, { request_id: about.id, tool_input: { questions: about.questions } });
    } else if (["permission.replied", "question.replied", "question.rejected"].includes(type)) {
      tell("PostToolUse", id, { request_id: about.requestID });
    } else if (type === "todo.updated") {
      tell("PostToolUse", id, { tool_input: { todos: about.todos } });
    }
  }

  return {
    event: async ({ event }) => observe(event),
    "chat.message": async ({ sessionID }, { parts }) =>
      tell("UserPromptSubmit", sessionID, { prompt: parts.find((part) => part.type === "text")?.text }),
  };
};
