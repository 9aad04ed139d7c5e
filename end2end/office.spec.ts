import { execFileSync } from "node:child_process";
import { binary } from "../scripts/demo-server.js";
import * as budgets from "./budgets";
import { expectLeft, notice, row, test } from "./budgets";
import { button, expect, hydrated, link, picture } from "./fixtures";
import { equip } from "./household";

test("an office's week, from the invitations to the end of the quarter", async ({
  browser,
  server,
}) => {
  test.setTimeout(300_000);
  const { page: owner } = await budgets.startWeek(browser, server, "Olga");
  const shop = await budgets.openBusyShop(owner);
  await budgets.saveWallet(owner);

  // Before there were budgets, Ana signed a large mandate for herself.
  const ana = await budgets.addMember(browser, owner, "Ana");
  const ownAgent = await equip(ana, server.origin, "$50,000 a month");
  const ownMandate = new URL(ana.url()).pathname;
  const command = ["mandate", "require-budgets", "on", "--json", "--data-dir", server.dataDir];
  const answer = JSON.parse(execFileSync(binary, command, { env: {} }).toString());
  expect(answer).toEqual({ required: true, paused: 1 });
  expect((await ownAgent.buy(shop, "CUMIN")).verdict).toBe("BLOCK");
  await ana.goto(ownMandate);
  await expect(ana.getByTestId("mandate-notice")).toContainText(/operator required.*ask Olga/s);
  await expect(ana.getByText(/^(Resume|Change)$/)).toHaveCount(0);
  await picture(ana, "mandate-needs-budget");

  // Monday. The company's total, two teams under it, and the staff under one of those.
  const company = await budgets.setTotal(owner, "Company", "$3,000 a quarter");
  await budgets.offer(owner, company, ["Lee", "Max", "Typo"], "$400 a month, ask me above $50");
  const [forLee, forMax, mistaken] = await budgets.invite(owner, ["Lee", "Max", "Typo"]);
  const typo = owner.getByTestId("budget-invitation").filter({ hasText: "Typo" });
  await typo.getByRole("button", { name: "Withdraw" }).click();
  await expect(notice(owner)).toContainText("withdrawn");
  for (const url of [mistaken, mistaken.replace("/invitation/", "/join/")]) {
    expect((await ana.request.get(url)).ok(), url).toBe(false);
  }
  const lee = await budgets.joinAndAccept(browser, forLee);
  const max = await budgets.joinAndAccept(browser, forMax);
  await budgets.signAccepted(owner, ["Lee", "Max"]);
  await lee.goto("/budgets");
  await lee.getByTestId("budget-card").getByRole("link", { name: "Lee" }).click();
  await lee.waitForURL(/budgets\/.+/);
  const team = new URL(lee.url()).pathname;

  const ben = await budgets.addMember(browser, owner, "Ben");
  await budgets.offer(lee, team, ["Ana", "Ben"], "$150 a month");
  await expect(lee.getByText("Each person needs an account")).toBeVisible();
  const [forAna] = await budgets.invite(lee, ["Ana"]);
  // Ben's link is lost, so Lee makes another.
  await lee.context().clearCookies({ name: "procura_budget_links" });
  await lee.reload();
  const bens = lee.getByTestId("budget-invitation").filter({ hasText: "Ben" });
  await bens.getByRole("button", { name: "Make a new link" }).click();
  await ben.goto(await bens.getByTestId("link").innerText());
  await button(ben, "Accept as Ben").click();
  await ana.goto(forAna);
  await button(ana, "Accept as Ana").click();
  for (const page of [ana, ben]) await expect(page.getByTestId("unsigned")).toBeVisible();
  await budgets.signAccepted(lee, ["Ana", "Ben"]);
  const kitchen = await budgets.hire(ana, server.origin, "Kitchen", "$150 a month");
  const supplies = await budgets.hire(ben, server.origin, "Supplies", "$150 a month");

  // Tuesday. A large cart waits for the owner, whose budget for the team asked.
  await server.setClock("2041-03-26T10:00:00Z");
  expect((await kitchen.buy(shop, "ASSAM", { quantity: 2, wait: 30 })).state).toBe("paid");
  const large = await supplies.buy(shop, "TEAPOT", { quantity: 3 });
  expect(large.state).toBe("awaiting_approval");
  for (const page of [ana, max]) {
    expect((await page.request.get(`/approvals/${large.id}`)).status()).toBe(404);
  }
  await budgets.approve(owner, large);
  expect((await supplies.get(`/purchase/${large.id}?wait=30`)).state).toBe("paid");
  await expectLeft(owner, company, "$2,917.00");
  await expectLeft(lee, team, "$317.00");
  await expect(lee.getByTestId("purchase-row")).toHaveText([/Ben/, /Ana/]);
  await picture(lee, "budget-team");
  await budgets.expectClosed(lee, company);
  await budgets.expectClosed(max, team);
  await budgets.expectClosed(ana, supplies.path);

  // Wednesday. The owner cuts the team's budget, which binds its agents at once.
  await server.setClock("2041-03-27T10:00:00Z");
  await owner.goto(team);
  await link(owner, "Change").click();
  await hydrated(owner);
  await owner.getByLabel("What may be bought under it?").fill("$90 a month, ask me above $50");
  await button(owner, "Review and sign").click();
  await budgets.sign(owner);
  expect((await kitchen.buy(shop, "ASSAM")).verdict).toBe("BLOCK");
  expect((await kitchen.buy(shop, "CUMIN", { wait: 30 })).state).toBe("paid");

  // Thursday. The company's total names approvers, and Max's agent meets both amounts.
  await server.setClock("2041-03-28T10:00:00Z");
  await owner.goto(company);
  await link(owner, "Change").click();
  await hydrated(owner);
  await owner
    .getByLabel("What may be bought under it?")
    .fill("$3,000 a quarter. Over $20 ask Lee. Over $30 ask any two of me, Lee and Max.");
  await button(owner, "Review and sign").click();
  await budgets.sign(owner);
  await picture(owner, "budget-company");
  const events = await budgets.hire(max, server.origin, "Events", "$400 a month");
  const stateOf = async ({ id }: { id: string }, wait = 30) =>
    (await events.get(`/purchase/${id}?wait=${wait}`)).state;
  const tea = await events.buy(shop, "SENCHA", { quantity: 2 });
  await budgets.approve(lee, tea);
  expect(await stateOf(tea)).toBe("paid");
  const honey = await events.buy(shop, "HONEY", { quantity: 5 });
  await max.goto(`/approvals/${honey.id}`);
  await expect(button(max, /^Approve/)).toHaveCount(0);
  await budgets.approve(lee, honey);
  expect(await stateOf(honey, 0)).toBe("awaiting_approval");
  await budgets.approve(owner, honey);
  expect(await stateOf(honey)).toBe("paid");
  await budgets.expectClosed(lee, events.path);

  // Friday. Ben leaves. His agent stops, and what it bought stays on record.
  await server.setClock("2041-03-29T16:00:00Z");
  await lee.goto(team);
  await row(lee, "Ben").getByRole("link", { name: "Remove" }).click();
  await button(lee, "Revoke for good").click();
  await expect(notice(lee)).toContainText("stay on record");
  await expect(lee.getByTestId("purchase-row")).toHaveText([/Ben.*Paid/s]);
  expect((await supplies.get("/mandate")).stoppedAbove).toBe("revoked");
  await ben.goto(supplies.path);
  await expect(ben.getByTestId("mandate-notice")).toContainText("A budget above it was revoked");

  // The first of April. The quarter and the month start afresh, and the books are exported.
  await server.setClock("2041-04-01T08:00:00Z");
  expect((await supplies.buy(shop, "CUMIN")).verdict).toBe("BLOCK");
  expect((await kitchen.buy(shop, "ASSAM", { wait: 30 })).state).toBe("paid");
  await expectLeft(owner, company, "$2,991.50");
  const paid = (await budgets.csv(owner)).filter((it) => it.state === "paid");
  expect(paid.map((it) => it.member)).toEqual(["Ana", "Max", "Max", "Ana", "Ben", "Ana"]);

  await owner.goto("/operator");
  await picture(owner, "operator-budgets");
  await button(owner, "Stop requiring budgets").click();
  await expect(notice(owner)).toContainText("mandates of their own");
  await ana.goto(ownMandate);
  await button(ana, "Resume").click();
  await expect(notice(ana)).toContainText("Resumed");
});
