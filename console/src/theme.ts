import { type CSSVariablesResolver, createTheme } from "@mantine/core";

const closeButtonProps = { "aria-label": "Close" };

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  headings: { fontWeight: "600", sizes: { h1: { fontSize: "1.3rem" }, h2: { fontSize: "1rem" } } },
  defaultRadius: "sm",
  respectReducedMotion: true,
  primaryColor: "ink",
  primaryShade: 7,
  colors: {
    ink: [
      "#edf3fa",
      "#d9e5f2",
      "#b3cbe5",
      "#8cb1d9",
      "#8ab4e0",
      "#4d85bf",
      "#356fab",
      "#24598f",
      "#1b4672",
      "#133455",
    ],
  },
  components: {
    Modal: { defaultProps: { closeButtonProps } },
    Drawer: { defaultProps: { closeButtonProps } },
    Notification: {
      defaultProps: { closeButtonProps },
      // Under a title, Mantine sets the message in a grey that is too faint.
      styles: { description: { color: "var(--mantine-color-text)" } },
    },
  },
});

/** Higher-contrast replacements for Mantine's grey and red, which are too faint for small text. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: { "--mantine-color-dimmed": "#5a626b", "--mantine-color-error": "#b42318" },
  dark: { "--mantine-color-dimmed": "#a6abb2", "--mantine-color-error": "#ff9d94" },
});
