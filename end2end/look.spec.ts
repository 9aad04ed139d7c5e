// Every page, narrow and dark as well as wide and light. With PROCURA_SCREENSHOTS set to a folder,
// it also saves a picture of each.
import { agent, button, expect, expectAccessible, test, tokenOn, WORDS } from "./fixtures";

const looks = [
  { width: 1280, colorScheme: "light" },
  { width: 390, colorScheme: "dark" },
] as const;

for (const { width, colorScheme } of looks) {
  test.describe(`${width} px, ${colorScheme}`, () => {
    test.use({ viewport: { width, height: 844 }, colorScheme });

    test("every page fits and has no serious accessibility finding", async ({
      page,
      server,
      consoleErrors,
    }) => {
      test.slow();
      const inspect = async (name: string, path?: string) => {
        if (path) await page.goto(path);
        await page.waitForLoadState();
        if (!page.url().includes("/simulator/"))
          await page.locator("html[data-hydrated]").waitFor();
        const folder = process.env.PROCURA_SCREENSHOTS;
        if (folder)
          await page.screenshot({ path: `${folder}/${name}-${width}.png`, fullPage: true });
        await page.locator("details").evaluateAll((all) => {
          for (const details of all) details.setAttribute("open", "");
        });
        expect(
          await page.evaluate(() => document.documentElement.scrollWidth),
          name,
        ).toBeLessThanOrEqual(width);
        await expect(page.getByText(/simulator/).first()).toBeVisible();
        await expectAccessible(page);
      };
      await inspect("welcome", "/dashboard");
      await button(page, "Start empty").click();
      await page.getByText("No mandate yet").waitFor();
      for (const name of ["dashboard", "approvals", "wallet", "seller", "operator"]) {
        await inspect(`${name}-empty`, `/${name}`);
      }
      await inspect("landing", "/");
      await button(page, "Watch three carts go through").click();
      await page.waitForURL("**/tour/*");
      await inspect("tour");
      const mandate = page.url().replace("/tour/", "/mandates/");
      await inspect("mandate", mandate);
      const paid = await agent(server.origin, await tokenOn(page)).buy("corner-grocer", "EGGS", {
        wait: 30,
      });
      for (const name of [
        "dashboard",
        "mandates",
        "gate",
        "wallet",
        "seller",
        "operator",
        "verify",
        "break-it",
      ]) {
        await inspect(name, `/${name}`);
      }
      for (const path of [
        "seller/statement",
        "seller/settings",
        "operator/disputes",
        "operator/books",
        "operator/faults",
      ]) {
        await inspect(path.replace("/", "-"), `/${path}`);
      }
      await inspect("purchase", `/purchases/${paid.id}`);
      await inspect("receipt", `/purchases/${paid.id}/receipt`);
      await inspect("editor", "/mandates/new");
      await inspect("editor-filled", `${mandate}/change`);
      await page.getByLabel("What may your agent buy?").fill(WORDS.replace("$60", "$90"));
      await button(page, "Review and sign").click();
      await page.waitForURL("**/review?*");
      await inspect("change");
      await inspect(
        "review",
        `/mandates/review?${new URLSearchParams({ words: WORDS, agentName: "Cook" })}`,
      );
      await inspect("approvals", "/approvals");
      await button(page, "Pay on PayPal's page").click();
      await page.waitForURL("**/simulator/**");
      await inspect("simulator");
      await inspect("not-found", "/nowhere");
      expect(consoleErrors.splice(0)).toEqual([expect.stringContaining("404")]);
    });
  });
}
