import { Fragment } from "react";
import type { DoubtFragment } from "../gql/graphql";
import { Marked, type Span } from "../parts/Marked";
import { useDocument } from "./DocumentView";

type Props = { text: string; start: number; marks: Span[]; doubts: DoubtFragment[] };

/** Two or more lines, of which most have a tab. */
function isTable(block: string) {
  const rows = block.split("\n");
  return rows.length > 1 && 2 * rows.filter((row) => row.includes("\t")).length > rows.length;
}

/** Split text after each separator, and give each piece its offset, which counts code points. */
function pieces(text: string, start: number, separator: string) {
  let next = start;
  return text.split(separator).map((piece, index, all) => {
    const found = { text: piece, start: next, after: index < all.length - 1 ? separator : "" };
    next += Array.from(piece).length + separator.length;
    return found;
  });
}

/**
 * A span of a document's text, with its tables as grids. Every tab and line end stays in the page, hidden if
 * need be, since a selection's offsets are counted from the page's text.
 */
export function Passages({ text, start, marks, doubts, hasTables }: Props & { hasTables: boolean }) {
  const { certified } = useDocument();
  const blocks =
    hasTables && text.includes("\t") ? pieces(text, start, "\n\n") : [{ text, start, after: "" }];
  return (
    <div className="prose" data-start={start}>
      {blocks.map((block) =>
        hasTables && isTable(block.text) ? (
          <div key={block.start} className="grid">
            <Table text={block.text} start={block.start} marks={marks} doubts={doubts} />
            <span hidden>{block.after}</span>
          </div>
        ) : (
          <Fragment key={block.start}>
            <Marked
              text={block.text}
              spans={marks}
              doubts={doubts}
              certified={certified.nodes}
              offset={block.start}
            />
            {block.after}
          </Fragment>
        ),
      )}
    </div>
  );
}

function Table({ text, start, marks, doubts }: Props) {
  const { certified } = useDocument();
  const rows = pieces(text, start, "\n").map((row) => ({ ...row, cells: pieces(row.text, row.start, "\t") }));
  const width = Math.max(...rows.map((row) => row.cells.length));
  return (
    <table>
      <tbody>
        {rows.map((row) => (
          <tr key={row.start}>
            {row.cells.map((cell) => (
              <td key={cell.start}>
                <Marked
                  text={cell.text}
                  spans={marks}
                  doubts={doubts}
                  certified={certified.nodes}
                  offset={cell.start}
                />
                <span hidden>{cell.after || row.after}</span>
              </td>
            ))}
            {row.cells.length < width && <td colSpan={width - row.cells.length} />}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
