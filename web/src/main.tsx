import { createRoot } from "react-dom/client";
import { App } from "./shell/App";
import "./shell/theme";
import "./styles/index.css";

createRoot(document.getElementById("root")!).render(<App />);
