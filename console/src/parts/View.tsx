import { Group, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

type Props = { title: string; about?: ReactNode; tools?: ReactNode; below?: ReactNode; children: ReactNode };

/**
 * The frame of every page within a corpus: a title, a subtitle (`about`), buttons (`tools`) and the content.
 */
export function View({ title, about, tools, below, children }: Props) {
  useDocumentTitle(`${title} · Leadline`);
  return (
    <div className="view">
      <header>
        <Group justify="space-between" align="flex-start">
          <div style={{ flex: "1 1 300px", minWidth: 0 }}>
            <Title order={1} lineClamp={1}>
              {title}
            </Title>
            <Text c="dimmed" size="sm" component="div" lineClamp={2}>
              {about}
            </Text>
          </div>
          <Group gap="xs">{tools}</Group>
        </Group>
        {below}
      </header>
      {children}
    </div>
  );
}

/** A scrolling region of a view. It takes focus, so that it can be scrolled from the keyboard. */
export function Pane({
  label,
  className = "",
  ...rest
}: { label: string } & React.ComponentProps<"section">) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it
  return <section aria-label={label} tabIndex={0} className={`pane ${className}`} {...rest} />;
}
