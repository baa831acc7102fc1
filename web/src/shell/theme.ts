import { msg } from "@lingui/core/macro";
import { load, save } from "../api/storage";
import { Store } from "../api/store";

export const THEMES = { auto: msg`Like this device`, light: msg`Light`, dark: msg`Dark` };

export const theme = new Store(load<string>("theme") ?? "auto");

theme.subscribe((chosen) => {
  document.documentElement.dataset.theme = chosen;
  save("theme", chosen === "auto" ? undefined : chosen);
});
