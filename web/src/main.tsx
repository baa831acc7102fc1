import { createRoot } from "react-dom/client";
import { leaveKeysToInputMethod } from "./language/inputMethod";
import { App } from "./shell/App";
import { takeOver } from "./shell/served";
import "./shell/theme";
import "./styles/index.css";

const root = document.getElementById("root")!;
// The site may be in a language that runs from right to left. None of the client's own does.
root.dir = "ltr";
takeOver(root);
leaveKeysToInputMethod(window);
createRoot(root).render(<App />);
