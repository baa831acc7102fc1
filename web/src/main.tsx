import { createRoot } from "react-dom/client";
import { App } from "./shell/App";
import { takeOver } from "./shell/served";
import "./shell/theme";
import "./styles/index.css";

const root = document.getElementById("root")!;
takeOver(root);
createRoot(root).render(<App />);
