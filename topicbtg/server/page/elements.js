export const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes, so no text is ever read as HTML. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}
