import { load, save } from "../api/storage";
import { Store } from "../api/store";

export const THEMES = { auto: "Like this device", light: "Light", dark: "Dark" };

export const theme = new Store(load<string>("theme") ?? "auto");

const apply = () => (document.documentElement.dataset.theme = theme.get());
apply();
theme.subscribe(() => {
  apply();
  save("theme", theme.get());
});
