// An extension for Pi as a reviewer. Pi caches each request to its end, under a key of that session's own,
// where no other lens can read it. This moves its key and its breakpoints, and adds neither where it has none.
const { key, sharedLength, mayLook } = JSON.parse(process.env.RDD_CACHE);

const partsOf = (content) => (Array.isArray(content) ? content : []);

function placeBreakpoints(messages, breakpoint) {
  const prompts = messages.filter((message) => message.role === "user");
  for (const prompt of prompts) {
    if (typeof prompt.content === "string") prompt.content = [{ type: "text", text: prompt.content }];
  }
  // The turn before this one was cached to its end, and is read from there.
  const cachedToTheEnd = mayLook ? prompts.slice(-2) : prompts.slice(-2, -1);
  for (const prompt of cachedToTheEnd) Object.assign(prompt.content.at(-1), breakpoint);

  const [first] = prompts[0].content;
  if (!sharedLength || !(first.text?.length > sharedLength)) return;
  prompts[0].content.unshift({ type: first.type, text: first.text.slice(0, sharedLength), ...breakpoint });
  first.text = first.text.slice(sharedLength);
}

export default function (pi) {
  pi.on("before_provider_request", ({ payload }, { model }) => {
    if (key && payload.prompt_cache_key) payload.prompt_cache_key = key;

    const messages = payload.messages ?? [];
    const parts = [...partsOf(payload.system), ...messages.flatMap((message) => partsOf(message.content))];
    if (parts.some((part) => part.cache_control)) {
      for (const part of parts) delete part.cache_control;
      placeBreakpoints(messages, { cache_control: { type: "ephemeral" } });
    } else if (model?.api === "openai-responses" && model.compat?.supportsExplicitPromptCacheMode) {
      payload.prompt_cache_options = { mode: "explicit" };
      placeBreakpoints(payload.input, { prompt_cache_breakpoint: { mode: "explicit" } });
    }
    return payload;
  });
}
