/** What open tabs show, and can still fetch, once their access has been withdrawn. */

import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { type BrowserContext, expect, type Page, test } from "@playwright/test";
import { ADMIN, Server } from "./server";

const server = new Server();

test.beforeAll(async ({ browser }) => {
  // Any PDF has pictures of its pages, and one with no figures is much quicker to ingest.
  const manual = join(server.folder, "sipstand-s2-manual.pdf");
  const printer = await browser.newPage();
  await printer.setContent("<h1>SipStand S2</h1><p>Fill the tank before you stand a pot on it.</p>");
  await printer.pdf({ path: manual });
  await printer.close();
  await server.start();
  server.run("ingest", manual, "--corpus", "acme");
});
test.afterAll(() => server.remove());

const newToken = (name: string) => server.run("token", "create", name, "--grant", "acme=VIEWER").trim();
const picture = (page: Page) => page.getByAltText("Page 1");
const signInForm = (page: Page) => page.getByRole("heading", { name: "Sign in to Leadline" });

async function openManual(context: BrowserContext, token?: string) {
  const page = await context.newPage();
  await page.goto(token ? `${server.url}/#token=${token}&corpus=acme` : `${server.url}/c/acme`);
  await page.getByRole("link", { name: "sipstand-s2-manual.pdf" }).click();
  await expect(picture(page)).not.toHaveJSProperty("naturalWidth", 0);
  return page;
}

async function expectCleared(page: Page) {
  await expect(page.locator("img[src^='/files/']")).toHaveCount(0);
  await expect(page.locator("html")).not.toContainText(/sipstand/i);
}

/** Asks as the page would, and so from the browser's cache if that has the file. */
const statusOf = (page: Page, url: string | null) =>
  page.evaluate(async (path) => (await fetch(path, { cache: "force-cache" })).status, url ?? "");

test("revoking a token clears every tab, and ends the pictures that they had loaded", async ({ context }) => {
  const reader = await openManual(context, newToken("leaver"));
  const url = await picture(reader).getAttribute("src");
  const list = await context.newPage();
  await list.goto(server.url);
  await expect(list.getByRole("link", { name: "acme" })).toBeVisible();
  expect(await statusOf(reader, url)).toBe(200);

  server.run("token", "revoke", "leaver");
  for (const page of [reader, list]) await expect(page.getByText("unknown or revoked")).toBeVisible();
  await expectCleared(reader);
  expect(await statusOf(reader, url)).toBe(403);
});

test("taking a role away clears its corpus, and giving it back shows that again", async ({ context }) => {
  const page = await openManual(context, newToken("mover"));
  const url = await picture(page).getAttribute("src");

  await server.ask(`mutation { revokeRole(corpus: "acme", of: "mover") { errors { code } } }`);
  await expect(page.getByRole("heading", { name: "No access" })).toBeVisible();
  await expectCleared(page);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  await server.ask(`mutation { grantRole(corpus: "acme", to: "mover", role: VIEWER) { errors { code } } }`);
  await expect(picture(page)).not.toHaveJSProperty("naturalWidth", 0);
  expect(await statusOf(page, url), "a URL from the earlier role stays dead").toBe(403);
});

test("signing out ends the other tabs, and signing in starts them again", async ({ context }) => {
  const [one, other] = [await openManual(context, ADMIN), await openManual(context)];
  await one.getByRole("button", { name: "Sign out" }).click();
  for (const page of [one, other]) {
    await expect(signInForm(page)).toBeVisible();
    await expectCleared(page);
  }
  await expect(other.getByText("unknown or revoked")).toBeHidden();

  await one.getByLabel(/^Token/).fill(ADMIN);
  await one.keyboard.press("Enter");
  await expect(picture(other)).toBeVisible();
});

test("a new admin token ends the tabs and the URLs of the old one, and is in the access log", async ({
  context,
}) => {
  const page = await openManual(context, ADMIN);
  const url = await picture(page).getAttribute("src");
  await server.stop();
  await server.start("another-admin-token");
  await expect(page.getByText("unknown or revoked")).toBeVisible();
  await expectCleared(page);
  expect(await statusOf(page, url)).toBe(403);

  await page.goto(`${server.url}/#token=another-admin-token`);
  await page.getByRole("link", { name: "Access log" }).click();
  await page.reload();
  await expect(page.getByRole("row", { name: /Admin token set/ })).toHaveCount(2);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});
