// What a segment is, and the questions that the rest of the page asks about one.

const LOW_CONFIDENCE = 0.5;

export function newSegment({ source, draft = null }) {
  const blankDraft = { text: "", confidence: 1, warnings: [], origin: "decoder" };
  draft ??= source.text.trim() ? null : blankDraft;
  return {
    source,
    /** The translator's latest text, with its review. Null until the first has come. */
    draft,
    /** The `edition` of the state that the draft was made under. */
    edition: 0,
    /** The first draft's text, which later ones are compared with. */
    first: draft?.text ?? null,
    /** What is shown, copied and downloaded. */
    text: draft?.text ?? "",
    isEdited: false,
    isConfirmed: false,
    /** After a confirmation: "waiting", "learnt", or why the server would not learn it. */
    lesson: "",
    fault: "",
  };
}

export const isBlank = ({ source }) => !source.text.trim();
export const isTouched = ({ isEdited, isConfirmed }) => isEdited || isConfirmed;
export const hasChanged = (segment) => !isTouched(segment) && segment.first !== null && segment.text !== segment.first;

/** Whether the segment waits for a draft. What the user has touched is never translated again. */
export function isStale(segment, edition) {
  if (!segment.draft) return true;
  return segment.edition !== edition && !isTouched(segment) && !isBlank(segment) && segment.source.kind !== "stored";
}

export function needsReview(segment) {
  const { draft } = segment;
  if (segment.isConfirmed || !draft) return false;
  return Boolean(segment.fault) || draft.warnings.length > 0 || draft.confidence < LOW_CONFIDENCE;
}
