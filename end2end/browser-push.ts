// A browser's own push service is on the internet, so the tests stand in for it.

import type { Page } from "@playwright/test";

/** Makes the page's browser get its subscription from `subscribe`, which is given the server's key. */
export async function subscribeWith(page: Page, subscribe: (key: string) => Promise<object>) {
  await page.context().grantPermissions(["notifications"]);
  await page.exposeFunction("subscribeInTest", subscribe);
  await page.addInitScript(`
    PushManager.prototype.getSubscription = async () => null;
    PushManager.prototype.subscribe = (options) => subscribeInTest(options.applicationServerKey);
  `);
}
