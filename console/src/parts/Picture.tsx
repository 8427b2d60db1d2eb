import { Tooltip } from "@mantine/core";
import type { CSSProperties, ReactNode } from "react";
import { graphql } from "../gql";
import type { Box, FigureFragment } from "../gql/graphql";

graphql(`
  fragment Box on Box { x0 y0 x1 y1 }
  fragment Figure on Image {
    id url width height title
    numerals { numeral name box { ...Box } }
  }
`);

/** Return the CSS that positions an element over a box, which is given in fractions of its picture. */
export function boxStyle({ x0, y0, x1, y1 }: Box): CSSProperties {
  return {
    left: `${x0 * 100}%`,
    top: `${y0 * 100}%`,
    width: `${(x1 - x0) * 100}%`,
    height: `${(y1 - y0) * 100}%`,
  };
}

/** Highlighted boxes, drawn over a `Picture`. */
export function Regions({ boxes, className = "" }: { boxes: Box[]; className?: string }) {
  return boxes.map((box) => (
    <span key={`${box.x0} ${box.y0} ${box.x1}`} className={`region ${className}`} style={boxStyle(box)} />
  ));
}

type Props = { url: string; alt: string; ratio: number; style?: CSSProperties; children?: ReactNode };

/**
 * An image with optional overlays. Its space is reserved before it loads, so that the layout does not jump.
 */
export function Picture({ url, alt, ratio, style, children }: Props) {
  return (
    <div className="paper" style={{ aspectRatio: ratio, ...style }}>
      <img src={url} alt={alt} loading="lazy" decoding="async" draggable={false} />
      {children}
    </div>
  );
}

export const ratioOf = (image: { width?: number | null; height?: number | null }) =>
  (image.width ?? 4) / (image.height ?? 3);

/** A figure's picture, in which each reference numeral shows its part's name on hover or focus. */
export function Figure({ image, maxHeight = "70vh" }: { image: FigureFragment; maxHeight?: string }) {
  const ratio = ratioOf(image);
  const width = `min(100%, ${maxHeight} * ${ratio}, ${2 * (image.width ?? 300)}px)`;
  return (
    <Picture url={image.url} alt={image.title} ratio={ratio} style={{ width }}>
      {image.numerals.map(({ numeral, name, box }) => {
        const label = name ? `${name} ${numeral}` : `${numeral}: not named in the text`;
        return (
          <Tooltip
            key={`${box.x0} ${box.y0}`}
            label={label}
            events={{ hover: true, focus: true, touch: true }}
          >
            <button type="button" className="region numeral" style={boxStyle(box)} aria-label={label} />
          </Tooltip>
        );
      })}
    </Picture>
  );
}
