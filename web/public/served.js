// Runs before a page with content is first drawn. src/shell/served.ts does the rest.

try {
  // Their own view differs from the page, which is the same for all, and the client is in their cache.
  if (localStorage.getItem("readmark:returning")) document.documentElement.dataset.returning = "";
} catch {
  // The browser refuses storage, so each visit is like a first one.
}

document.addEventListener(
  "readystatechange",
  () => {
    const served = document.getElementById("served");
    served.hidden = "returning" in document.documentElement.dataset;
    const target = served.querySelector("[data-target]");
    if (target && target !== served.querySelector(".thread > *")) target.scrollIntoView();
    served.dataset.top = target ? scrollY : 0;
  },
  { once: true },
);
