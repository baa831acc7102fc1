// It shows pushes, and caches nothing. docs/push.md describes what a push holds.

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("push", (event) => event.waitUntil(receive(event.data.json())));
self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(event.notification.data.path));
});

async function receive({ badge, unread, notification }) {
  const shown = await self.registration.getNotifications();
  for (const each of shown) if (unread && !unread.includes(each.tag)) each.close();
  if (notification) {
    const { id, tag, title, body, lang, path } = notification;
    // A repeat replaces the first without a sound.
    const renotify = !shown.some(({ data }) => data?.id === id);
    const options = { tag, body, lang, renotify, icon: "/app-icon.png", data: { id, path } };
    await self.registration.showNotification(title, options);
  }
  await navigator.setAppBadge?.(badge);
}

/** An open page goes there by itself, which keeps what is being typed in it. */
async function openPage(path) {
  const pages = await self.clients.matchAll({ type: "window" });
  const page = pages.find(({ url }) => new URL(url).pathname !== "/graphql");
  if (!page) return self.clients.openWindow(path);
  page.postMessage({ path });
  return page.focus();
}
