/** A reviewer edits the figures of a drawing sheet, with the mouse and with the keyboard. */

import { resolve } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { ADMIN, Server } from "./server";

const server = new Server();
const PATENT = resolve("../examples/files/us99000001-watering-stand.pdf");
const FIGURES = `{ documents(corpus: "default") { nodes { id
  images(filter: { page: 2 }) { nodes { label box { x0 y0 x1 y1 } } } } } }`;
const load = async () => (await server.ask(FIGURES)).documents.nodes[0];

test.beforeAll(async () => {
  server.run("ingest", PATENT);
  await server.start();
});
test.afterAll(() => server.remove());

test("a figure is split, resized and labelled, and that is undone", async ({ page }) => {
  async function giveReason(act: string) {
    await page.getByRole("button", { name: act, exact: true }).click();
    await page.getByRole("dialog").getByLabel("Reason").fill("To see that it works.");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden({ timeout: 60_000 });
  }
  const { id, images } = await load();
  await page.goto(`${server.url}/#${new URLSearchParams({ token: ADMIN })}`);
  await expect(page.getByRole("link", { name: /default/ }).first()).toBeVisible();
  await page.goto(`${server.url}/c/default/documents/${id}/figures`);
  await page.getByLabel("Page to edit").fill("2");
  await page.keyboard.press("Enter");

  await page.getByRole("button", { name: "Split top and bottom" }).click();
  await page.getByRole("button", { name: /^FIG. 1: the arrow keys/ }).press("Shift+ArrowUp");
  await page.getByRole("group", { name: "Unlabelled 2" }).getByLabel("Label").fill("9");
  const edge = await page.locator('.figure-box[data-chosen="true"] > .x1.y1').boundingBox();
  await page.mouse.move((edge?.x ?? 0) + 5, (edge?.y ?? 0) + 5);
  await page.mouse.down();
  await page.mouse.move((edge?.x ?? 0) - 100, (edge?.y ?? 0) + 5, { steps: 3 });
  await page.mouse.up();
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter((each) => each.impact === "serious" || each.impact === "critical")).toEqual([]);
  await giveReason("Save");

  const lower = (await load()).images.nodes.find((each: { label: string }) => each.label === "9");
  expect(lower.box.y0).toBeGreaterThan(images.nodes[0].box.y0);
  expect(lower.box.x1).toBeLessThan(images.nodes[0].box.x1 - 0.1);
  await giveReason("Undo");
  expect((await load()).images).toEqual(images);
});
