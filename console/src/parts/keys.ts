import { type HotkeyItem, useHotkeys } from "@mantine/hooks";

const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=radio])";

/** Shortcuts that hold off while somebody types or a dialog is open, but work on from a checkbox. */
export function useKeys(keys: [string, (event: KeyboardEvent) => unknown][]) {
  const guarded = keys.map(
    ([key, act]): HotkeyItem => [
      key,
      (event) => {
        if ((event.target as Element).closest?.(TYPED_IN) || document.querySelector("[role=dialog]")) return;
        event.preventDefault();
        act(event);
      },
      { preventDefault: false },
    ],
  );
  useHotkeys(guarded, []);
}
