// Requests to the server. A refusal is thrown, with the mistakes that it points at.

export class Refusal extends Error {
  constructor({ error, mistakes = [] }) {
    super(error);
    this.mistakes = mistakes;
  }
}

async function send(path, query, signal) {
  const options = query ? { method: "POST", body: JSON.stringify(query), signal } : {};
  const response = await fetch(`/api/${path}`, options).catch((error) => {
    throw signal?.aborted ? error : new Refusal({ error: "The studio is not running." });
  });
  if (response.ok) return response;
  const plain = { error: `The studio answered ${response.status}.` };
  throw new Refusal(await response.json().catch(() => plain));
}

export async function ask(path, query) {
  return (await send(path, query)).json();
}

// Yields each interim result of a search, and then the final one.
export async function* results(query, signal) {
  const response = await send("search", query, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unread + chunk.value).split("\n");
    unread = lines.pop();
    for (const result of lines.map((line) => JSON.parse(line))) {
      if (result.error) throw new Refusal(result);
      yield result;
    }
  }
}
