import { execFileSync } from "node:child_process";
import { type Browser, test as base, type Page } from "@playwright/test";
import { binary, startServer } from "../scripts/demo-server.js";
import { addAuthenticator, agent, button, expect, link, picture, tokenOn } from "./fixtures";

const test = base.extend<{ server: Awaited<ReturnType<typeof startServer>> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright needs the pattern.
  server: async ({}, use) => {
    const server = await startServer(["--simulator", "--site-dir", "target/site"]);
    await use(server);
    await server.stop();
  },
});

async function join(browser: Browser, url: string) {
  const page = await (await browser.newContext({ baseURL: new URL(url).origin })).newPage();
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  const device = await addAuthenticator(page);
  await page.goto(url);
  await picture(page, "join");
  await button(page, "Create my passkey").click();
  await expect(page.getByTestId("notice")).toContainText("you are signed in");
  expect(errors).toEqual([]);
  return { page, device };
}

async function openShop(page: Page) {
  await page.goto("/seller/shops");
  await page.getByLabel("Shop name").fill("Demo tea");
  await page.getByLabel("Payout address").fill("demo-seller@example.com");
  await page.getByLabel("Catalog file").setInputFiles("crates/catalog/sample.csv");
  await button(page, /^Preview/).click();
  await button(page, /^(Open|Save)/).click();
  await page.waitForURL(/\/seller\/shops\/.+/);
  return page.url().split("/").at(-1) ?? "";
}

/** Follows links from the dashboard on, to one page of each kind. None may be an error. */
async function followEveryLink(page: Page, who: string) {
  const kind = (path: string) => path.replace(/[0-9a-f-]{36}|\?.*/g, "");
  const paths = new Map([["/dashboard", "/dashboard"]]);
  for (const [name, path] of paths) {
    const answer = await page.request.get(path);
    expect(answer.status(), `${who} at ${path}`).toBe(200);
    if (!answer.headers()["content-type"].startsWith("text/html")) continue;
    await page.goto(path);
    if (process.env.PROCURA_SCREENSHOTS) await picture(page, who + name.replaceAll("/", "-"));
    for (const anchor of await page.locator("a[href^='/']").all()) {
      const href = (await anchor.getAttribute("href")) ?? "";
      if (!paths.has(kind(href))) paths.set(kind(href), href);
    }
  }
  expect([...paths.keys()]).toContain("/gate");
}

test("an operator invites a member, who signs, buys and is looked after", async ({
  browser,
  server,
}) => {
  test.slow();
  const words = [
    "account",
    "add",
    "Demo operator",
    "--operator",
    "--json",
    "--data-dir",
    server.dataDir,
  ];
  const { page: operator } = await join(
    browser,
    JSON.parse(execFileSync(binary, words, { env: {} }).toString()).url,
  );
  const shop = await openShop(operator);
  await link(operator, "Operator").click();
  await expect(link(operator, "Faults")).toHaveCount(0);
  await link(operator, "People").click();
  await operator.getByLabel("Name").fill("Demo member");
  await button(operator, "Make an invitation").click();
  const invitation = await operator.getByTestId("invitation").innerText();
  await picture(operator, "people");

  const { page: member, device } = await join(browser, invitation);
  await expect(link(member, "Operator")).toHaveCount(0);
  await member.goto("/wallet");
  await button(member, "Save a PayPal wallet").click();
  await button(member, "Approve").click();
  await member.waitForURL("/wallet");
  await member.goto("/mandates/review?agentName=Helper&words=$50 a month");
  await expect(button(member, "Confirm without a passkey")).toHaveCount(0);
  await button(member, "Sign with a passkey").click();
  const buyer = agent(server.origin, await tokenOn(member));
  const [{ sku }] = (await buyer.get(`/api/sellers/${shop}/catalog`)).products;
  await link(operator, "Operations").click();
  expect((await buyer.buy(shop, sku, { wait: 30 })).state).toBe("paid");
  await expect(operator.getByTestId("purchase-row")).toContainText("Paid");
  await member.goto("/gate");
  await expect(link(member, "Demo tea")).toBeVisible();
  await followEveryLink(member, "member");
  await followEveryLink(operator, "operator");

  await link(member, "Demo member").click();
  await button(member, "Sign out").click();
  await member.goto("/account");
  await picture(member, "sign-in");
  await button(member, "Sign in with a passkey").click();
  await expect(member.getByTestId("session")).toContainText("This browser");

  await button(member, "Add a passkey").click();
  await expect(member.getByRole("alert")).toContainText("has a passkey of yours already");
  // Between showing the first passkey and making the second, the person turns to another device.
  await member.route("**/actions/begin-adding-passkey", async (route) => {
    await device.unplug();
    await addAuthenticator(member);
    await route.continue();
  });
  await button(member, "Add a passkey").click();
  await expect(member.getByTestId("passkey")).toHaveCount(2);
  await picture(member, "account");
  await button(member, "Remove").first().click();
  await expect(member.getByTestId("passkey")).toHaveCount(1);
});
