// Requests to the server.

const KEY = "topicbtg key";

/** `status` is 0 if the server did not answer. */
export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get isPassing() {
    return [0, 401, 502, 503, 504].includes(this.status);
  }
}

export const hasKey = () => Boolean(sessionStorage.getItem(KEY));

/** The key lasts as long as the tab does. */
export function setKey(key) {
  sessionStorage.setItem(KEY, key);
}

/** Resolves to the answer. Rejects with a `Failure` or, if the `signal` was aborted, with its reason. */
export async function ask(route, body, signal, seconds = 120) {
  const options = {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${sessionStorage.getItem(KEY) ?? ""}`, "Content-Type": "application/json" },
    // Half of an emoji, as a careless paste can leave, is not valid JSON for the server.
    body: body && JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
    signal: AbortSignal.any([signal, AbortSignal.timeout(1000 * seconds)]),
  };
  let response, text;
  try {
    response = await fetch(route, options);
    text = await response.text();
  } catch {
    signal.throwIfAborted();
    throw new Failure("The server does not answer. Is it still running?", 0);
  }
  signal.throwIfAborted();
  const answer = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok && answer) return answer;
  throw new Failure(answer?.error ?? `The server answered with status ${response.status}.`, response.status);
}

export function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(blob.size ? reader.result.slice(reader.result.lastIndexOf(",") + 1) : "");
    reader.onerror = () => reject(new Error(`${blob.name} cannot be read. Choose a file, not a folder.`));
    reader.readAsDataURL(blob);
  });
}

export function fromBase64(text) {
  return new Blob([Uint8Array.from(atob(text), (each) => each.charCodeAt(0))]);
}
