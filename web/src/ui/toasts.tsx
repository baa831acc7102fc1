import { t } from "@lingui/core/macro";
import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { messageOf } from "../api/errors";
import { Store, useStore } from "../api/store";

const SHOWN_MS = 10_000;

type Toast = { text: string; undo?: () => Promise<unknown>; isError?: boolean };
const current = new Store<Toast | null>(null);

export const toast = (text: string, undo?: Toast["undo"]) => current.set({ text, undo });

/** Runs an action that has no form to show its error in. */
export async function attempt(action: () => unknown) {
  try {
    await action();
  } catch (error) {
    current.set({ text: messageOf(error), isError: true });
  }
}

export function Toasts() {
  const shown = useStore(current);
  return (
    <div className="toasts" role="status">
      {shown && <ToastView key={shown.text} shown={shown} />}
    </div>
  );
}

function ToastView({ shown }: { shown: Toast }) {
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    if (isHeld) return;
    const timer = setTimeout(() => current.set(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown, isHeld]);
  const undo = () => {
    current.set(null);
    void attempt(shown.undo!);
  };
  return (
    <div
      className={shown.isError ? "toast error" : "toast"}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocus={() => setHeld(true)}
    >
      <span>{shown.text}</span>
      {shown.undo && <button onClick={undo}>{t`Undo`}</button>}
      <button aria-label={t`Dismiss`} onClick={() => current.set(null)}>
        <X />
      </button>
    </div>
  );
}
