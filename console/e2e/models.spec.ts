/** A manager's rules for models. */

import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { ADMIN, Server } from "./server";

const BULLETIN = join(import.meta.dirname, "../../examples/wording/bulletin.txt");

const server = new Server();

test.beforeAll(async () => {
  await server.start();
  server.run("ingest", BULLETIN, "--corpus", "acme");
});
test.afterAll(() => server.remove());

test("keeps a designated document in until that is allowed, and sets a budget and a price", async ({
  page,
}) => {
  const link = (name: string) => page.getByRole("link", { name, exact: true });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const confirm = () => page.getByRole("dialog").locator("button[type=submit]").click();
  const reason = page.getByText("since a manager has designated the document");
  const leave = page.getByLabel("Send designated documents to them too");

  await page.goto(`${server.url}/#token=${ADMIN}&corpus=acme`);
  await link("bulletin.txt").click();
  await button("Designation").click();
  await page.getByLabel("This document is").selectOption("true");
  await page.getByLabel("Reason").fill("By letter.");
  await confirm();
  await expect(reason).toBeVisible();

  await link("Models").click();
  await button("Set the budget").click();
  await page.getByLabel("Dollars").fill("25");
  await confirm();
  await expect(page.getByText("$0.00 of $25.00")).toBeVisible();
  await button("Set a price").click();
  await page.getByPlaceholder("openai/my-model").fill("openai/ours");
  await page.getByLabel("input tokens").fill("2.5");
  await page.getByLabel("output tokens").fill("10");
  await confirm();
  await expect(page.getByRole("row", { name: "openai/ours" })).toContainText("$2.50");
  await leave.click();
  await confirm();
  await expect(leave).toBeChecked();
  await expect(page.getByText("$0.00 of $25.00")).toBeVisible();
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);

  await link("Documents").click();
  await link("bulletin.txt").click();
  await expect(button("Designation")).toBeVisible();
  await expect(reason).toBeHidden();
});
