export default function (pi) {
  const tell = (name, context, more) =>
    send("pi", {
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      title: pi.getSessionName(),
      ...more,
    });

  pi.on("session_start", (_, context) => void tell("SessionStart", context));
  pi.on("before_agent_start", ({ prompt }, context) => void tell("UserPromptSubmit", context, { prompt }));
  pi.on("agent_start", (_, context) => void tell("Working", context));
  pi.on("agent_end", async ({ messages }, context) => {
    const last = messages.findLast((message) => message.role === "assistant");
    const text = (last?.content ?? []).map((part) => part.text ?? "").join("");
    const name = { aborted: "Interrupt", error: "StopFailure" }[last?.stopReason] ?? "Stop";
    await tell(name, context, { last_assistant_message: text, error: last?.errorMessage });
  });
}
