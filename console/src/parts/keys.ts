import { type HotkeyItem, useHotkeys } from "@mantine/hooks";

const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=radio])";

/**
 * Bind keyboard shortcuts. They are off in a text field and while a dialog is open, but work on a checkbox.
 */
export function useKeys(keys: [string, (event: KeyboardEvent) => unknown][]) {
  const guarded = keys.map(
    ([key, handler]): HotkeyItem => [
      key,
      (event) => {
        if ((event.target as Element).closest?.(TYPED_IN) || document.querySelector("[role=dialog]")) return;
        event.preventDefault();
        handler(event);
      },
      { preventDefault: false },
    ],
  );
  useHotkeys(guarded, []);
}
