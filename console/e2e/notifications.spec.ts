/** The notifications in the corner of the window. */

import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { ADMIN, Server } from "./server";

const server = new Server();

test.beforeAll(async () => {
  await server.start();
  await server.ask(`mutation { createCorpus(name: "acme") { errors { code } } }`);
});
test.afterAll(() => server.remove());

test("a failed upload is named legibly, and with no motion for a user who asks for none", async ({
  page,
}) => {
  await page.route("**/upload?*", (route) => route.abort());
  await page.goto(`${server.url}/#token=${ADMIN}&corpus=acme`);
  await page
    .getByLabel("Files", { exact: true })
    .setInputFiles({ name: "note.txt", mimeType: "", buffer: Buffer.from("A note.") });
  const failure = page.getByRole("alert").filter({ hasText: "1 file could not be uploaded" });
  await expect(failure).toContainText("note.txt");
  await expect(failure).toHaveCSS("opacity", "1");

  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", colorScheme);
    const { violations } = await new AxeBuilder({ page }).withRules("color-contrast").analyze();
    expect
      .soft(
        violations.flatMap(({ nodes }) => nodes.map(({ html }) => html)),
        colorScheme,
      )
      .toEqual([]);
  }
  await expect(failure).toHaveCSS("transition-duration", "0.001s, 0.001s, 0.001s");
});
