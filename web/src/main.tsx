import { createRoot } from "react-dom/client";
import { leaveKeysToInputMethod } from "./language/inputMethod";
import { App } from "./shell/App";
import { takeOver } from "./shell/served";
import "./shell/theme";
import "./styles/index.css";

const root = document.getElementById("root")!;
takeOver(root);
leaveKeysToInputMethod(window);
createRoot(root).render(<App />);
