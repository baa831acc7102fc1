/** Safari ends the composition before it reports the key that ended it. Only this code tells. */
const TAKEN_BY_INPUT_METHOD = 229;

/** The keys that work an input method reach no handler, send no form and close no dialog. */
export function leaveKeysToInputMethod(root: Window | HTMLElement) {
  const guard = (event: Event) => {
    const { isComposing, keyCode, key } = event as KeyboardEvent;
    if (!isComposing && keyCode !== TAKEN_BY_INPUT_METHOD) return;
    event.stopPropagation();
    if (key === "Enter" || key === "Escape") event.preventDefault();
  };
  root.addEventListener("keydown", guard, { capture: true });
}
