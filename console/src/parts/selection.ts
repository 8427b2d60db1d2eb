import { type RefObject, useEffect, useState } from "react";
import type { Span } from "./Marked";

/**
 * Return the text selected inside an element, as a span whose offsets count from the `data-start` attributes
 * there. It is undefined during a drag, so that an earlier selection is never reported.
 */
export function useSelection(within: RefObject<HTMLElement | null>) {
  const [span, setSpan] = useState<Span>();
  useEffect(() => {
    let isDragging = false;
    const follow = () => {
      const now = isDragging || !within.current ? undefined : selectedIn(within.current);
      setSpan((before) => (before?.start === now?.start && before?.end === now?.end ? before : now));
    };
    const listening = new AbortController();
    const on = (type: string, handler: () => void) => document.addEventListener(type, handler, listening);
    on("selectionchange", follow);
    on("mousedown", () => {
      isDragging = true;
    });
    for (const type of ["mouseup", "dragend", "contextmenu"]) {
      on(type, () => {
        isDragging = false;
        follow();
      });
    }
    // A correction earlier in the text moves the selected words, and leaves the selection as it is.
    const moves = new MutationObserver(follow);
    moves.observe(document.body, { subtree: true, attributeFilter: ["data-start"] });
    return () => {
      listening.abort();
      moves.disconnect();
    };
  }, [within]);
  return span;
}

/** Return the selected span within an element. A selection that extends beyond the text is clipped to it. */
function selectedIn(element: HTMLElement): Span | undefined {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return;
  const holders = [element, ...element.querySelectorAll<HTMLElement>("[data-start]")];
  const spans = holders.flatMap(
    (each) => (each.dataset.start && partOf(each, selection.getRangeAt(0))) || [],
  );
  const [first, last] = [spans[0], spans.at(-1)];
  // A page's footnotes may be shown before text that precedes them in the document.
  return first && last && { start: Math.min(first.start, last.start), end: Math.max(first.end, last.end) };
}

/** Return a range's text without the marks of words in doubt, which are not the document's. */
function documentText(range: Range) {
  const copy = range.cloneContents();
  for (const mark of copy.querySelectorAll(".doubt-mark")) mark.remove();
  return copy.textContent;
}

/** Return the part of a range that lies in one `data-start` element, without surrounding white space. */
function partOf(holder: HTMLElement, range: Range): Span | undefined {
  if (!range.intersectsNode(holder)) return;
  const textUpTo = (node: Node, offset: number) => {
    const part = new Range();
    part.setStart(holder, 0);
    part.setEnd(node, offset);
    return documentText(part);
  };
  const whole = textUpTo(holder, holder.childNodes.length);
  const before = holder.contains(range.startContainer)
    ? textUpTo(range.startContainer, range.startOffset)
    : "";
  const through = holder.contains(range.endContainer) ? textUpTo(range.endContainer, range.endOffset) : whole;
  const words = through.slice(before.length).trim();
  const end = Number(holder.dataset.start) + Array.from(through.trimEnd()).length;
  return words ? { start: end - Array.from(words).length, end } : undefined;
}
