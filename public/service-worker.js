// Shows a pushed message, and opens its page when it is tapped. It handles no request and caches
// nothing, so a page is never stale.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("push", (event) => {
  const { title, body, url } = event.data?.json() ?? {};
  const options = { body, data: url, icon: "/icon-192.png", badge: "/badge-96.png" };
  event.waitUntil(worker.registration.showNotification(title ?? "Procura", options));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(worker.clients.openWindow(event.notification.data ?? "/dashboard"));
});
