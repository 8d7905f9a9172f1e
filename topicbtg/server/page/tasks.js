// Runs the requests that the user waits for: shows them, lets them be cancelled, and reports their failures.

import { hasKey } from "./server.js";
import { askForKey, fail, setActivity } from "./state.js";

/** By name, oldest first. */
const running = new Map();

export const isRunning = (name) => running.has(name);

/**
 * Runs `work(signal)`, in place of any task of the same name. Resolves to the error that ended it, which has been
 * reported unless it was a cancellation, or to null.
 */
export async function run(name, activity, work) {
  const task = { activity, controller: new AbortController() };
  cancel(name);
  running.set(name, task);
  showActivity();
  try {
    await work(task.controller.signal);
    return null;
  } catch (error) {
    if (!task.controller.signal.aborted) report(error);
    return error;
  } finally {
    if (running.get(name) === task) running.delete(name);
    showActivity();
  }
}

export function cancel(name) {
  running.get(name)?.controller.abort();
  running.delete(name);
}

export function cancelAll() {
  for (const name of [...running.keys()]) cancel(name);
}

function showActivity() {
  setActivity([...running.values()].at(-1)?.activity ?? "");
}

function report(error) {
  if (error.status !== 401) return fail(error.message, Boolean(error.isPassing));
  askForKey();
  if (hasKey()) fail("That key is wrong.");
}
